"""Real processes sharing one catalogue."""

import json
import random
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

import flarecat
from flarecat_catalog import duckdb_file, store
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.simulation.publishers import write_mirror
from flarecat_ingest.simulation.sun import simulate_flares
from tests.conftest import ROOT, on_a_file, place
from tests.lists import NGDC_2011, column, content, ngdc_row

COUNT = "select count(*) from flares"


def start(*args, **options):
    command = [sys.executable, "-m", "flarecat", *map(str, args)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    errors = process.communicate(timeout=300)[1]
    assert process.returncode == 0, errors


@contextmanager
def client(program):
    """Another program. Each `ask()` lets it run to its next `say(...)`."""
    prelude = "import duckdb, os\ndef say(x): print(x, flush=True); input()\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", prelude + program], cwd=ROOT, **pipes) as process:
        asked = []

        def ask():
            if asked:
                process.stdin.write("\n")
                process.stdin.flush()
            asked.append(True)
            return process.stdout.readline().strip()

        try:
            yield ask
        finally:
            process.kill()


@pytest.fixture
def job(publisher, db):
    publisher.put(NGDC_2011, ngdc_row())
    return "ingest", "ngdc", "--mirror", publisher.url, "--db", db


@on_a_file
def test_an_open_notebook_does_not_block_the_job_and_keeps_its_snapshot(db, job):
    with duckdb.connect(db, read_only=True) as notebook:
        finish(start(*job))
        assert notebook.sql(COUNT).fetchall() == [(0,)]
        assert column(db, COUNT) == [1]
        with store.writing(db) as session:  # Nor a job in the notebook's own process.
            session.execute("create table mine as select 1")


def test_a_writer_does_not_block_readers(db):
    program = f"""
from flarecat_catalog import store
with store.writing({db!r}) as session:
    session.execute("insert into id_counters values ('probe', 1)")
    say("writing")
say("done")
"""
    with client(program) as ask:
        assert ask() == "writing"
        assert column(db, "select count(*) from id_counters") == [0]
        assert ask() == "done"
        assert column(db, "select count(*) from id_counters") == [1]


def test_two_jobs_and_a_study_at_once_lose_nothing(simulated_db):
    before = column(simulated_db, COUNT)[0]
    for year in ("11", "12"):
        Path(f"{year}.txt").write_text(ngdc_row(f"{year}0607"))
    study = "study", "--methods", "climatology", "--repeats", "2"
    commands = ("import", "11.txt"), ("import", "12.txt"), study
    for process in [start(*command, "--db", simulated_db) for command in commands]:
        finish(process)
    assert column(simulated_db, COUNT) == [before + 2]
    assert column(simulated_db, "select count(*) from studies") == [1]
    assert flarecat.status(db=simulated_db).problems == []


def test_the_same_job_twice_at_once_stores_its_files_once(db, job):
    for process in [start(*job), start(*job)]:
        finish(process)
    assert column(db, "select count(*) from flare_records") == [1]
    assert column(db, "select count(*) from ingest_runs") == [2]


@on_a_file
def test_the_job_waits_for_an_outside_writer(db, job):
    program = f"""
connection = duckdb.connect({db!r})
say("open")
connection.execute("create table mine as select 7")
connection.close()
say("closed")
"""
    with client(program) as ask:
        assert ask() == "open"
        process = start(*job)
        assert "Waiting for another program" in process.stderr.readline()
        assert ask() == "closed"
        finish(process)
    assert column(db, "select * from mine") == [7]
    assert column(db, COUNT) == [1]


@on_a_file
def test_an_outside_writer_that_stays_is_named(db, monkeypatch):
    monkeypatch.setattr(duckdb_file, "OUTSIDE_CLIENT_WAIT_S", 0)
    with client(f"held = duckdb.connect({db!r}); say('open')") as ask:
        assert ask() == "open"
        with pytest.raises(FlarecatError, match="in another program"), store.writing(db):
            pass
    with duckdb.connect(db), pytest.raises(FlarecatError, match="this process"), store.writing(db):
        pass


@on_a_file
def test_an_outside_writer_cannot_slip_in_while_the_copy_is_changed(db):
    program = f"""
try: duckdb.connect({db!r}); say("opened")
except duckdb.IOException: say("locked out")
"""
    with store.writing(db), client(program) as ask:
        assert ask() == "locked out"


@on_a_file
def test_a_dead_clients_log_belongs_to_the_data(db, job):
    with client(
        f"c = duckdb.connect({db!r}); c.sql('create table mine as select 7'); say(1)"
    ) as ask:
        ask()
    assert Path(f"{db}.wal").exists()
    finish(start(*job))
    assert column(db, "select * from mine") == [7]
    assert not Path(f"{db}.wal").exists()


@on_a_file
def test_links_and_permissions_survive(db):
    Path(db).chmod(0o640)
    Path("link.duckdb").symlink_to(db)
    with store.writing("link.duckdb") as session:
        session.execute("create table mine as select 7")
    assert Path("link.duckdb").is_symlink()
    assert Path(db).stat().st_mode & 0o777 == 0o640
    assert column(db, "select * from mine") == [7]


@on_a_file
@pytest.mark.parametrize("room", [0.5, 1.0], ids=["during the copy", "during the commit"])
def test_a_full_disk_leaves_the_catalogue_whole(db, publisher, room):
    write_mirror(simulate_flares(20_000), publisher.root)
    job = "ingest", "ngdc", "--mirror", publisher.url, "--db", db
    before = Path(db).read_bytes()
    limit = int(len(before) * room)
    process = start(
        *job, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit,) * 2)
    )
    errors = process.communicate()[1]
    assert process.returncode == 1 and errors.startswith("Error: ") and "Traceback" not in errors
    assert Path(db).read_bytes() == before
    assert not list(Path(db).parent.glob("*.draft*"))
    finish(start(*job))
    assert column(db, COUNT) == [20_000]


# A fork of a process with everything loaded spends its life on the work, not on imports.
KILLER = """
import json, os, signal, time
import flarecat, flarecat_ingest.storing.rebuilding, flarecat_ingest.storing.records
import pyarrow.csv, pyarrow.dataset, psycopg, requests, filelock
from flarecat_ingest.updating.pull import ingest as pull
while True:
    db, mirror, cache, delay = json.loads(input())
    began = time.monotonic()
    if not (child := os.fork()):
        pull(["ngdc", "srag"], db=db, mirror=mirror, cache=cache, since="2000-01-01")
        os._exit(0)
    if delay is not None:
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
    print(os.waitpid(child, 0)[1], time.monotonic() - began, flush=True)
"""


def test_sigkill_at_50_random_moments(backend, _empty_template, publisher, tmp_path):
    write_mirror(simulate_flares(1500), publisher.root)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    killer = subprocess.Popen([sys.executable, "-c", KILLER], cwd=ROOT, **pipes)

    def run(db, delay=None):
        print(
            json.dumps([db, publisher.url, str(tmp_path / "cache"), delay]),
            file=killer.stdin,
            flush=True,
        )
        status, seconds = killer.stdout.readline().split()
        return int(status), float(seconds)

    rng, kills = random.Random(0), 0
    with killer:
        with place(backend, tmp_path, _empty_template) as db:
            nothing = content(db)
            status, seconds = run(db)
            everything = content(db)
            assert status == 0 and len(everything[0]) == 1501
        while kills < 50:
            shutil.rmtree(tmp_path / "cache")
            with place(backend, tmp_path, _empty_template) as db:
                for _ in range(10):
                    kills += run(db, rng.uniform(0, seconds))[0] == signal.SIGKILL
                    found = content(db)
                    assert found in (nothing, everything)
                    if found == everything:
                        break
                assert run(db)[0] == 0
                assert content(db) == everything
                assert flarecat.status(db=db).problems == []
        killer.kill()

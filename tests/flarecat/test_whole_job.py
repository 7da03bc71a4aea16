import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import flarecat
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.simulation.publishers import write_mirror, write_thermal_table
from flarecat_ingest.simulation.sun import simulate_flares
from tests.conftest import ROOT
from tests.lists import column, rows


@pytest.fixture(scope="module")
def sun():
    return simulate_flares(4000)


def test_run_studies_a_mirror_on_flux_and_timings(db, cli, publisher, sun):
    write_mirror(sun, publisher.root)
    done = cli("run", "--mirror", publisher.root, "--repeats", 2, "--db", db)
    assert done.exit_code == 0
    assert "Not in the mirror: swpc" in done.stderr and "Rows used: 4,000" in done.stderr
    assert "pruned-balanced" in done.stdout
    assert rows(db, "select feature_set, positives from studies") == [("list", 12)]
    assert column(db, "select count(tss) from leaderboard") == [16]
    assert "pruned-balanced" in Path("study-1-report.html").read_text()


def test_run_studies_just_the_thermal_file_it_was_given(simulated_db, one_method):
    write_thermal_table(simulate_flares(3000, seed=5, first_year=2012), Path("mine.json"))
    flarecat.run("mine.json", db=simulated_db, repeats=1)
    assert rows(simulated_db, "select feature_set, row_count, papers_rows from studies") == [
        ("thermal", 3000, False)
    ]


@pytest.mark.parametrize("positives", [0, 2])
def test_run_on_too_few_positives_stores_nothing(cli, sun, positives):
    write_thermal_table(sun, Path("few.json"))
    table = json.loads(Path("few.json").read_text())
    Path("few.json").write_text(
        json.dumps([row | {"CausedSPE": n < positives} for n, row in enumerate(table)])
    )
    done = cli("run", "few.json")
    [message] = done.stderr.splitlines()
    assert done.exit_code == 1 and "few.json" in message and f"({positives} positive)" in message
    assert not Path("flarecat.duckdb").exists()


def test_the_demo_says_it_is_simulated_and_keeps_apart_from_real_data(cli, monkeypatch, publisher):
    with store.writing("real.duckdb"):
        pass
    real = Path("real.duckdb").read_bytes()
    monkeypatch.setenv("FLARECAT_DB", "real.duckdb")
    done = flarecat.demo(flares=4000, repeats=1)
    assert "imulated" in done.report.read_text().partition("</title>")[0]
    assert flarecat.load_model(db="flarecat-demo.duckdb").simulated
    for command in ("results", "status"):
        assert "simulated" in cli(command, "--db", "flarecat-demo.duckdb").stdout
    with pytest.raises(FlarecatError, match="is a real catalogue"):
        flarecat.demo(db="real.duckdb")
    with pytest.raises(FlarecatError, match="is simulated"):
        flarecat.ingest(db="flarecat-demo.duckdb", mirror=publisher.root)
    assert Path("real.duckdb").read_bytes() == real


def test_a_built_wheel_runs_outside_the_checkout(sun, tmp_path):
    def run(*command):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", ROOT)
    venv.create("env")
    python = tmp_path / "env/bin/python"
    [wheel] = Path("dist").iterdir()
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # The dependencies are borrowed; a path file does not run the editable install's own.
    [packages] = Path("env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import flarecat_migrations as m; print(m.__file__)").startswith(
        str(tmp_path)
    )
    write_thermal_table(sun, Path("table.json"))
    assert "baseline" in run("env/bin/flarecat", "run", "table.json", "--repeats", "1")

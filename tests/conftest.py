import gc
import os
import shutil
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import flarecat
from flarecat_catalog import store
from tests.loopback import Publisher

# Read when SciPy is first imported; without it scikit-learn skips its array checks.
os.environ.setdefault("SCIPY_ARRAY_API", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
SIMULATED_FLARES = 8000
EARLY = "start_time < '2005-01-01'"
BACKENDS = ["duckdb", "postgres"]

on_a_file = pytest.mark.parametrize("backend", ["duckdb"], indirect=True)
on_a_server = pytest.mark.parametrize("backend", ["postgres"], indirect=True)

# As the `flarecat` command does: imports and parsing make many objects and almost no cycles.
gc.set_threshold(500_000)

# Parallel workers already fill the cores, and a library's threads would spin while they wait for
# one. DuckDB has no variable of its own for this, but reads SLURM's.
DUCKDB_THREADS = "SLURM_CPUS_ON_NODE"


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    for name in DUCKDB_THREADS, "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":
        os.environ.setdefault(name, "1")


def pytest_collection_finish():
    gc.freeze()


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(autouse=True)
def _own_folder_and_cache(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FLARECAT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("FLARECAT_DB", raising=False)
    monkeypatch.delenv("FLARECAT_MIRROR", raising=False)
    monkeypatch.delenv("FLARECAT_NOTIFY", raising=False)
    if "shared_data" in request.fixturenames:  # Large enough to show a reliance on one thread.
        monkeypatch.delenv(DUCKDB_THREADS, raising=False)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real sample files, which is not part of the repository."""
    path = Path(os.environ.get("FLARECAT_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not path.is_dir():
        unavailable("needs real data: set FLARECAT_TEST_DATA")
    return path


@contextmanager
def postgres_database(template=None):
    server = os.environ.get("FLARECAT_TEST_POSTGRES")
    if not server:
        unavailable("needs PostgreSQL: set FLARECAT_TEST_POSTGRES to a server's URL")
    import psycopg

    name = f"flarecat_test_{uuid.uuid4().hex}"
    source = template.rpartition("/")[2] if template else "template0"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"create database {name} template {source}")
        try:
            yield f"{server.rpartition('/')[0]}/{name}"
        finally:
            admin.execute(f"drop database {name} with (force)")


@contextmanager
def place(backend, folder, template=None):
    """Somewhere for a catalogue: empty, or holding a copy of `template`."""
    if backend == "postgres":
        with postgres_database(template) as url:
            yield url
    else:
        path = folder / "catalogue.duckdb"
        if template:
            shutil.copy(template, path)
        yield str(path)


@pytest.fixture(scope="session", params=BACKENDS)
def backend(request):
    return request.param


def create(db):
    with store.writing(db):
        pass


def simulate(db):
    """8,000 simulated flares of 2000-2010, 24 with an SPE."""
    from flarecat_ingest.simulation import fill_catalogue

    fill_catalogue(db, flares=SIMULATED_FLARES)


def train_early(db):
    flarecat.train(db=db, where=EARLY)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """`built(backend, *steps)` is the catalogue after each `step(db)`, not to be changed.

    A process builds each once, from a copy of the one before its last step.
    """
    with ExitStack() as places:

        @cache
        def built(backend, *steps):
            before = built(backend, *steps[:-1]) if steps else None
            db = places.enter_context(place(backend, tmp_path_factory.mktemp("built"), before))
            (steps[-1] if steps else create)(db)
            return db

        yield built


@pytest.fixture
def copy_of(backend, built, tmp_path_factory):
    """`copy_of(*steps)` is the test's own copy of `built(backend, *steps)`."""
    with ExitStack() as places:

        def copy_of(*steps):
            folder = tmp_path_factory.mktemp("copy")
            places.callback(shutil.rmtree, folder)
            return places.enter_context(place(backend, folder, built(backend, *steps)))

        yield copy_of


@pytest.fixture(scope="session")
def _empty_template(backend, built):
    return built(backend)


@pytest.fixture
def db(backend, _empty_template, tmp_path):
    """An empty catalogue, on each backend."""
    with place(backend, tmp_path, _empty_template) as db:
        yield db


@pytest.fixture
def simulated_db(copy_of):
    return copy_of(simulate)


@pytest.fixture
def trained_db(copy_of):
    """The simulated flares, and a forecaster of those before 2005."""
    return copy_of(simulate, train_early)


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A loopback server of the folder `publisher.root`; pass `publisher.url` as the mirror."""
    monkeypatch.setattr("flarecat_ingest.fetching.download.BACKOFF_S", 0.0)
    with Publisher(tmp_path / "published") as server:
        yield server


@pytest.fixture
def one_method(monkeypatch):
    """`run` with one quick method and no report, for tests of which rows it studies."""
    from flarecat import workflows

    study = workflows.study
    monkeypatch.setattr(workflows, "study", lambda **kw: study(**kw | {"methods": "climatology"}))
    monkeypatch.setattr(workflows, "report", lambda *_: None)


@pytest.fixture
def as_in_a_study():
    from flarecat_analysis.study.experiment import one_thread

    with one_thread():
        yield


@pytest.fixture
def set_clock(monkeypatch):
    """After `set_clock(read)`, flarecat takes `read()` for the present time."""

    def set_clock(read):
        class Clock(datetime):
            @staticmethod
            def now(zone):
                return read().replace(tzinfo=zone)

        monkeypatch.setattr("flarecat_catalog.period.datetime", Clock)

    return set_clock


@dataclass
class Finished:
    exit_code: int
    stdout: str
    stderr: str


@pytest.fixture
def cli(capfd):
    """Run `flarecat ARGS...` in this process."""
    from flarecat.cli import main
    from flarecat_catalog.progress import log

    def run(*args):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        log.handlers.clear()
        return Finished(stop.value.code or 0, *capfd.readouterr())

    return run

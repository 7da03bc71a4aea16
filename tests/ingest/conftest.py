import pytest

from tests.conftest import place
from tests.ingest import well_known
from tests.loopback import Publisher


@pytest.fixture(scope="session")
def _known_template(backend, _empty_template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    with place(backend, folder, _empty_template) as db, Publisher(folder / "mirror") as publisher:
        well_known.fill(db, publisher)
        yield db


@pytest.fixture
def known(backend, _known_template, tmp_path):
    """A catalogue of some well-known flares and events, on each backend."""
    with place(backend, tmp_path, _known_template) as db:
        yield db

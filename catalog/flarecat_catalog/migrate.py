"""Run the Alembic revisions that ship with the package."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import Server


@contextmanager
def connection_to(target: Path | Server) -> Iterator[sa.Connection]:
    """A SQLAlchemy connection inside one transaction that no other writer shares."""
    if isinstance(target, Server):
        from flarecat_catalog import postgres

        engine = sa.create_engine("postgresql+psycopg://", creator=lambda: postgres.connect(target))
    else:
        engine = sa.create_engine(sa.URL.create("duckdb", database=str(target)))
    try:
        with engine.begin() as connection:
            if isinstance(target, Server):
                connection.exec_driver_sql(postgres.WRITE_LOCK)
            yield connection
    except sa.exc.DBAPIError as error:
        raise FlarecatError(f"the schema could not be migrated: {error.orig}") from None
    finally:
        engine.dispose()


def upgrade(target: Path | Server) -> None:
    config = Config()
    config.set_main_option("script_location", "flarecat_migrations:.")
    with connection_to(target) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")

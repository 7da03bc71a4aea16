"""Run the Alembic revisions that ship with the package."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from flarecat_catalog.duckdb_file import attach_draft
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import Server


@contextmanager
def connection_to(target: Path | Server) -> Iterator[sa.Connection]:
    """A SQLAlchemy connection to a server or a draft, in a transaction that no writer shares."""
    if isinstance(target, Server):
        from flarecat_catalog import postgres

        engine = sa.create_engine("postgresql+psycopg://", creator=lambda: postgres.connect(target))
    else:
        engine = sa.create_engine("duckdb:///:memory:")
    try:
        with engine.connect() as connection:
            on_a_file = isinstance(target, Path)
            first = attach_draft(target) if isinstance(target, Path) else postgres.WRITE_LOCK
            execute(connection, first)
            if on_a_file:
                connection.commit()
            yield connection
            connection.commit()
            if on_a_file:
                execute(connection, "checkpoint")
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).strip()
        raise FlarecatError(
            f"the schema could not be migrated, and is as it was: {cause}{_advice(cause)}"
        ) from None
    finally:
        engine.dispose()


def execute(connection: sa.Connection, sql: str) -> sa.CursorResult[Any]:
    """Run SQL as it is: no ":" or "%" in it is a placeholder."""
    return connection.exec_driver_sql(sql, execution_options={"no_parameters": True})


def upgrade(target: Path | Server) -> None:
    config = Config()
    config.set_main_option("script_location", "flarecat_migrations:.")
    with connection_to(target) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def _advice(message: str) -> str:
    if "already exists" in message:
        return ". This flarecat needs that name: rename your own table or view in a SQL client"
    if any(words in message for words in ("must be owner", "permission denied", "read-only")):
        return ". The catalogue's owner upgrades it by running any flarecat command"
    return ""

"""Alembic's entry point. Views hold no data, so each migration drops them and makes them anew."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import context

from flarecat_catalog.duckdb_file import draft_of
from flarecat_catalog.location import locate
from flarecat_catalog.migrate import connection_to
from flarecat_catalog.views import VIEWS


def migrate(connection: sa.Connection, **options: Any) -> None:
    context.configure(connection=connection, **options)
    migration = context.get_context()
    changes_revision = "destination_rev" in migration.opts  # Not so for `check` or `current`.
    if changes_revision and migration.get_current_revision() is not None:
        for view in reversed(VIEWS):
            connection.exec_driver_sql(f"drop view if exists {view.name}")
    context.run_migrations()
    if changes_revision and migration.get_current_revision() == context.get_head_revision():
        for view in VIEWS:
            connection.exec_driver_sql(
                f"create view {view.name} as {view.sql}", execution_options={"no_parameters": True}
            )


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    from flarecat_catalog.schema import (
        Base,  # Only autogenerate needs the models, which are slow to load.
    )

    def is_ours(name: str | None, kind: str, _parents: Any) -> bool:
        """Keep autogenerate away from users' own tables."""
        return kind != "table" or name in Base.metadata.tables

    with ExitStack() as stack:
        target = locate(context.get_x_argument(as_dictionary=True).get("db"))
        if isinstance(target, Path):
            target = stack.enter_context(draft_of(target))
        connection = stack.enter_context(connection_to(target))
        migrate(connection, target_metadata=Base.metadata, include_name=is_ours)

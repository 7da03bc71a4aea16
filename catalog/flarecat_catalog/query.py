"""Users' read-only SQL."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb

from flarecat_catalog import store
from flarecat_catalog.export import export

if TYPE_CHECKING:
    import pandas as pd


def sql(query: str, *, db: store.Database = None) -> pd.DataFrame:
    """Run one read-only query and return its rows."""
    with result_of(query, db=db) as relation:
        return relation.df()


def export_sql(
    query: str,
    output: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    db: store.Database = None,
) -> None:
    """Write one read-only query's rows as csv, json or parquet, to a file or to stdout."""
    with result_of(query, db=db) as relation:
        export(relation, output, format)


@contextmanager
def result_of(query: str, *, db: store.Database = None) -> Iterator[duckdb.DuckDBPyRelation]:
    """The query's result, readable inside the block."""
    # A query on a user's file needs no catalogue.
    with store.reading(db, missing_ok=True) as session:
        try:
            yield session.relation(query)
        except duckdb.CatalogException:
            # The catalogue's absence, if that is the cause, says more than a missing table.
            with store.reading(db):
                raise

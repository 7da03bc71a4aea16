"""The tables that a user hands to a study: DataFrames, queries and files."""

import os
import re
from typing import NamedTuple, TypeAlias

import pandas as pd

from flarecat_catalog import store
from flarecat_catalog.paths import FilePath
from flarecat_catalog.query import sql

# Stands for a DataFrame where a file's path or a query would be written down.
A_FRAME = "<DataFrame>"

_QUERY_START = re.compile(r"[\s(]*(--|/\*|(select|from|with|pivot|values|table)[\s(*'\"])", re.I)


class GivenTable(NamedTuple):
    frame: pd.DataFrame
    origin: str
    """The file's path, the query, or A_FRAME."""


# `flarecat.study` turns a file into a GivenTable, since the file readers belong to ingest.
TableLike: TypeAlias = pd.DataFrame | GivenTable | FilePath


def is_query(text: object) -> bool:
    """Whether `text` is SQL, and not a file with a name such as `table 1.csv`."""
    if not (isinstance(text, str) and _QUERY_START.match(text)):
        return False
    return not os.path.isfile(text)  # noqa: PTH113 (Path.is_file raises on a long name)


def origin_of(table: TableLike | None) -> str | None:
    if isinstance(table, GivenTable):
        return table.origin
    return table if isinstance(table, str | None) else A_FRAME


def frame_of(table: TableLike, db: store.Database) -> pd.DataFrame:
    if isinstance(table, GivenTable):
        return table.frame
    return sql(table, db=db) if isinstance(table, str) else table

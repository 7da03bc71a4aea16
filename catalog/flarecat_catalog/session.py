"""One way to run SQL on either backend. Placeholders are $1, $2, ..."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import duckdb
    import pandas as pd
    import pyarrow as pa

Parameters = Sequence[Any] | Mapping[str, Any]

BATCH_ROWS = 50_000

# What stands before a query whose plan is asked for.
EXPLAIN = re.compile(
    r"(\s|--.*\n)*explain\b(\s+(analy[sz]e|verbose)\b|\s*\((?!\s*(select|from|with)\b)[\w\s,]*\))*",
    re.IGNORECASE,
)


def quote_name(name: str) -> str:
    """Any text as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    """Any text as an SQL string literal."""
    return "'" + text.replace("'", "''") + "'"


class Session(ABC):
    """An open catalogue, inside one transaction."""

    @abstractmethod
    def rows(self, sql: str, *params: Any) -> list[tuple[Any, ...]]:
        """The result as Python tuples."""

    @abstractmethod
    def query(
        self, sql: str, params: Parameters, tables: Mapping[str, pa.Table], *, once: bool = False
    ) -> duckdb.DuckDBPyRelation:
        """The result of one query that changes nothing; any other statement is refused.

        The query can read each of `tables` by its name. A result that will be read only `once`
        need not fit in memory.
        """

    @abstractmethod
    def append(self, table: str, frame: pd.DataFrame) -> None:
        """Insert a whole frame by column name. NaN and NaT become NULL."""

    def relation(self, sql: str, *params: Any) -> duckdb.DuckDBPyRelation:
        """The result of one query that changes nothing; any other statement is refused."""
        return self.query(sql, params, {})

    def watch_files(self) -> Callable[[], list[Path]]:
        """A function that gives the local files that queries have read since this call."""
        return list  # A server reads none, so the function gives an empty list.

    def preferring_sorts(self) -> AbstractContextManager[None]:
        """A hint for a block that joins and groups whole tables by ids, which lie in order."""
        return nullcontext()

    def execute(self, sql: str, *params: Any) -> None:
        self.rows(sql, *params)

    def value(self, sql: str, *params: Any) -> Any:
        """The first cell of the result, or None if it has no rows."""
        rows = self.rows(sql, *params)
        return rows[0][0] if rows else None

    def frame(self, sql: str, *params: Any) -> pd.DataFrame:
        """The result as a DataFrame, with the same dtypes on both backends."""
        return self.relation(sql, *params).df()

    def columns(self) -> dict[str, list[str]]:
        """The columns of each table and view in the catalogue's schema, the users' own too."""
        found: dict[str, list[str]] = {}
        for relation, column in self.rows(
            "select relname, attname from pg_catalog.pg_class c "
            "join pg_catalog.pg_namespace n on n.oid = relnamespace "
            "join pg_catalog.pg_attribute on attrelid = c.oid "
            "where nspname = current_schema() and relkind in ('r', 'v', 'm', 'p', 'f') "
            "and attnum > 0 and not attisdropped order by relname, attnum"
        ):
            found.setdefault(relation, []).append(column)
        return found

    def insert(self, table: str, **row: str | int | datetime | None) -> None:
        """Insert one row."""
        places = ", ".join(f"${n}" for n in range(1, len(row) + 1))
        self.execute(f"insert into {table} ({', '.join(row)}) values ({places})", *row.values())

    def replace(self, table: str, frame: pd.DataFrame) -> None:
        """Make `frame` the whole content of a derived table."""
        self.execute(f"delete from {table}")
        self.append(table, frame)

    def new_ids(self, counter: str, count: int = 1) -> range:
        """Reserve ids that were never issued before, not even to rows since removed."""
        row = f"from id_counters where counter = {quote_text(counter)}"
        last = self.value(f"select last_id {row}") or 0
        self.execute(f"delete {row}")
        self.insert("id_counters", counter=counter, last_id=last + count)
        return range(last + 1, last + count + 1)

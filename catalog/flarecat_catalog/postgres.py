"""A catalogue on a PostgreSQL server. Frames travel as CSV through COPY."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import Server
from flarecat_catalog.session import Session, quote_name

try:
    import psycopg
    from psycopg.sql import Literal
except ImportError:
    raise FlarecatError("PostgreSQL needs flarecat's `postgres` extra; install it") from None

if TYPE_CHECKING:
    import pandas as pd

# Writers take turns. The key is "flarecat" in ASCII.
WRITE_LOCK = "select pg_advisory_xact_lock(7380380986565550452)"

_SETTINGS = (
    "set timezone = 'UTC'; set datestyle = 'ISO'; set standard_conforming_strings = on; "
    "set jit = off"
)
_ARROW_TYPES = {
    "bool": "bool",
    "int2": "int16",
    "int4": "int32",
    "int8": "int64",
    "float4": "float32",
    "float8": "float64",
    "numeric": "float64",
    "date": "date32",
    "timestamp": "timestamp[us]",
}


class PostgresSession(Session):
    def __init__(self, connection: psycopg.Connection) -> None:
        self._connection = connection

    def rows(self, sql: str, *params: Any) -> list[tuple[Any, ...]]:
        cursor = psycopg.RawCursor(self._connection).execute(sql, params or None)
        return cursor.fetchall() if cursor.description else []

    def relation(self, sql: str, *params: Any) -> duckdb.DuckDBPyRelation:
        import pyarrow as pa
        from pyarrow import csv

        if params:  # COPY takes no parameters.
            sql = re.sub(r"\$(\d+)", lambda n: Literal(params[int(n[1]) - 1]).as_string(), sql)
        query = f"(\n{sql.strip().rstrip(';')}\n)"
        # Binary results need the extended protocol, in which a second statement is an error.
        described = self._connection.execute(f"select * from {query} q limit 0", binary=True)
        columns = described.description or []
        types = {str(n): _ARROW_TYPES.get(c.type_display, "string") for n, c in enumerate(columns)}
        text = io.BytesIO((",".join(types) + "\n").encode())
        text.seek(0, io.SEEK_END)
        with self._connection.cursor().copy(f"copy {query} to stdout (format csv)") as copy:
            text.writelines(copy)
        table = csv.read_csv(
            pa.BufferReader(text.getbuffer()),
            parse_options=csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            convert_options=csv.ConvertOptions(
                column_types=types,
                null_values=[""],
                true_values=["t"],
                false_values=["f"],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        names = ", ".join(f"#{n} as {quote_name(c.name)}" for n, c in enumerate(columns, 1))
        return duckdb.connect().from_arrow(table).project(names)

    def append(self, table: str, frame: pd.DataFrame) -> None:
        import pyarrow as pa
        from pyarrow import csv

        if not len(frame):
            return
        names = ", ".join(map(quote_name, frame.columns))
        rows = pa.Table.from_pandas(frame, preserve_index=False)
        with self._connection.cursor().copy(f"copy {table} ({names}) from stdin csv") as copy:
            for batch in rows.to_batches(100_000):
                text = io.BytesIO()
                csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
                copy.write(text.getbuffer())
        # Statistics that lack these rows would have the next join take them pair by pair.
        self.execute(f"analyze {table}")


def connect(server: Server) -> psycopg.Connection:
    defaults: dict[str, Any] = {"connect_timeout": "10", "client_encoding": "utf8"}
    given: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(server.url)
    return psycopg.connect(psycopg.conninfo.make_conninfo(**defaults | given | server.credentials))


@contextmanager
def transaction(server: Server, *, read_only: bool) -> Iterator[Session]:
    """Readers see one snapshot; writers take turns."""
    try:
        with connect(server) as connection:
            if read_only:
                connection.read_only = True
                connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            connection.execute(_SETTINGS)
            if not read_only:
                connection.execute(WRITE_LOCK)
            yield PostgresSession(connection)
    except psycopg.Error as error:
        raise FlarecatError(f"{server}: {str(error).strip()}") from None

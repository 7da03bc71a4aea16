"""A catalogue on a PostgreSQL server. Frames travel as CSV through COPY."""

from __future__ import annotations

import io
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, cast

import duckdb

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import Server
from flarecat_catalog.session import EXPLAIN, Parameters, Session, quote_name

try:
    import psycopg
    from psycopg.sql import Literal
except ImportError:
    raise FlarecatError("PostgreSQL needs flarecat's `postgres` extra; install it") from None

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    import sqlalchemy as sa

_SETTINGS = (
    "set timezone = 'UTC'; set datestyle = 'ISO'; set standard_conforming_strings = on; "
    "set bytea_output = 'hex'; set jit = off; "
    # With the default 4 MB, sorts go to disk, and `in (select ...)` scans its rows for each row.
    "select set_config(name, '64MB', false) from pg_settings "
    "where name = 'work_mem' and cast(setting as bigint) < 65536"
)
_ONE_SNAPSHOT = "set transaction isolation level repeatable read"
_BEGIN_READING = f"{_ONE_SNAPSHOT}, read only; {_SETTINGS}"
BEGIN_PRIVATE = f"{_ONE_SNAPSHOT}, read write; {_SETTINGS}"
# Writers take turns. The key is "flarecat" in ASCII.
_BEGIN_WRITING = f"{_SETTINGS}; select pg_advisory_xact_lock(7380380986565550452)"
# While a migration waits for one client's open transaction, every other client waits behind it.
BEGIN_MIGRATING = f"{_BEGIN_WRITING}; set local lock_timeout = '20s'"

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
# From the start of an Arrow type's name. Anything else travels as text.
_SQL_TYPES = {
    "bool": "boolean",
    "int": "bigint",
    "uint": "bigint",
    "float": "double precision",
    "double": "double precision",
    "decimal": "numeric",
    "date": "date",
    "timestamp": "timestamp",
    "duration": "interval",
}
# Quoted text and names, which are left alone, then comments and placeholders.
_TOKENS = re.compile(
    r"""(?P<quoted>\b[eE]'(\\.|''|[^'\\])*'|'[^']*'|"[^"]*"|(?P<tag>\$([^\W\d]\w*)?\$).*?(?P=tag))"""
    r"|(?P<comment>--[^\n]*|/\*.*?\*/)|(?<![\w$])\$(?P<key>\w+)|\?",
    re.DOTALL,
)


class PostgresSession(Session):
    def __init__(self, connection: psycopg.Connection) -> None:
        self._connection = connection

    @cached_property
    def _results(self) -> duckdb.DuckDBPyConnection:
        """The DuckDB that holds the results. Starting one takes longer than most queries."""
        return duckdb.connect()

    def rows(self, sql: str, *params: Any) -> list[tuple[Any, ...]]:
        cursor = psycopg.RawCursor(self._connection).execute(sql, params or None)
        return cursor.fetchall() if cursor.description else []

    def query(
        self, sql: str, params: Parameters, tables: Mapping[str, pa.Table], *, once: bool = False
    ) -> duckdb.DuckDBPyRelation:
        import pyarrow as pa
        from pyarrow import csv

        explain = EXPLAIN.match(sql)
        query = f"(\n{_as_one_statement(sql[explain.end() :] if explain else sql, params)}\n)"
        if tables:
            named = (f"{quote_name(name)} as ({_rows_of(table)})" for name, table in tables.items())
            query = f"(with {', '.join(named)} select * from {query} q)"
        # Binary results need the extended protocol, in which a second statement is an error.
        described = self._connection.execute(f"select * from {query} q limit 0", binary=True)
        if explain:
            lines = [str(line) for (line,) in self.rows(f"{explain[0]} select * from {query} q")]
            plan = pa.table({"explain_value": ["\n".join(lines)]})
            return self._results.cursor().from_arrow(plan)
        columns = described.description or []
        types = {str(n): _ARROW_TYPES.get(c.type_display, "string") for n, c in enumerate(columns)}
        text = tempfile.TemporaryFile() if once else io.BytesIO()  # noqa: SIM115 (read later)
        text.write((",".join(types) + "\n").encode())
        with self._connection.cursor().copy(f"copy {query} to stdout (format csv)") as copy:
            text.writelines(copy)
        text.seek(0)
        table = (csv.open_csv if once else csv.read_csv)(
            pa.BufferReader(text.getbuffer()) if isinstance(text, io.BytesIO) else text,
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
        # Given a reader itself, DuckDB would read ahead without limit.
        rows = table.__arrow_c_stream__() if once else table
        return self._results.cursor().from_arrow(rows).project(names)

    @contextmanager
    def preferring_sorts(self) -> Iterator[None]:
        self.execute("set local enable_hashjoin = off; set local enable_hashagg = off")
        yield
        self.execute("reset enable_hashjoin; reset enable_hashagg")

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
        # But a large table takes long to analyse, and a few more rows change nothing there.
        known = self.value("select reltuples from pg_class where oid = to_regclass($1)", table)
        if len(frame) > known / 100:
            self.execute(f"analyze {table}")


def _as_one_statement(sql: str, params: Parameters) -> str:
    """The query as COPY takes it: with no closing semicolon, and its parameters as literals."""
    values = params if isinstance(params, Mapping) else {str(n): v for n, v in enumerate(params, 1)}
    positions = count(1)
    # Beside other placeholders, or with no parameters, "?" is an operator.
    takes_marks = values and not any(token["key"] for token in _TOKENS.finditer(sql))

    def spelled(token: re.Match[str]) -> str:
        if token["comment"]:
            return " "
        if token["quoted"] or not (token["key"] or takes_marks):
            return token[0]
        if (key := token["key"] or str(next(positions))) not in values:
            raise FlarecatError(f"no value is given for the parameter ${key}")
        return f"({Literal(values[key]).as_string()})"

    return _TOKENS.sub(spelled, sql).strip().rstrip("; \t\r\n")


def _rows_of(table: pa.Table) -> str:
    """A query that gives a table's rows, since a reader may not be allowed a temporary table."""
    arrays = []
    for column in table.columns:
        kind = next((v for k, v in _SQL_TYPES.items() if str(column.type).startswith(k)), "text")
        arrays.append(f"cast({Literal(column.to_pylist()).as_string()} as {kind}[])")
    names = ", ".join(map(quote_name, table.column_names))
    return f"select * from unnest({', '.join(arrays)}) given({names})"


def connect(server: Server) -> psycopg.Connection:
    defaults: dict[str, Any] = {"connect_timeout": "10", "client_encoding": "utf8"}
    given: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(server.url)
    return psycopg.connect(psycopg.conninfo.make_conninfo(**defaults | given | server.credentials))


def session_of(connection: sa.Connection) -> Session:
    """A session in the transaction that SQLAlchemy has open."""
    return PostgresSession(cast(psycopg.Connection, connection.connection.driver_connection))


@contextmanager
def transaction(server: Server, *, read_only: bool) -> Iterator[Session]:
    """Readers see one snapshot; writers take turns."""
    with connect(server) as connection:
        connection.execute(_BEGIN_READING if read_only else _BEGIN_WRITING)
        yield PostgresSession(connection)

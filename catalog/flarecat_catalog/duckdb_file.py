"""A catalogue in a DuckDB file.

DuckDB lets a file have readers or one writer, never both. So a writer changes a copy and renames
it over the original: readers keep their snapshot, and a killed writer leaves nothing half done.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.output import copy_permissions
from flarecat_catalog.progress import log
from flarecat_catalog.session import EXPLAIN, Parameters, Session, quote_text

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

WRITER_WAIT_S = 600.0
OUTSIDE_CLIENT_WAIT_S = 20.0
# How DuckDB says that another program holds the file: on Unix, and on Windows.
_IS_LOCKED = ("Conflicting lock", "File is already open in")
_NO_LOG = "recovery_mode no_wal_writes"


class DuckDBSession(Session):
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def rows(self, sql: str, *params: Any) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql, params or None).fetchall()

    def query(
        self, sql: str, params: Parameters, tables: Mapping[str, pa.Table], *, once: bool = False
    ) -> duckdb.DuckDBPyRelation:
        explain = EXPLAIN.match(sql)
        if not self._only_reads(sql[explain.end() :] if explain else sql):
            raise FlarecatError("the SQL must be one query that only reads, such as a SELECT")
        for name, table in tables.items():
            self._connection.register(name, table)
        if params:  # A relation with parameters is built row by row, which is many times slower.
            return self._connection.from_arrow(
                self._connection.execute(sql, params).to_arrow_table()
            )
        return self._connection.sql(sql)

    def _only_reads(self, sql: str) -> bool:
        encoded = sql.encode()  # Fails clearly on a file's name that is not UTF-8.
        kinds = [statement.type for statement in self._connection.extract_statements(sql)]
        if len(kinds) > 1:
            # DuckDB turns a PIVOT into several statements, so count those that the text has.
            tokens = bytes(encoded[start] for start, _ in duckdb.tokenize(sql))
            kinds = [] if b";" in tokens.strip(b";") else kinds[-1:]
        return kinds == [duckdb.StatementType.SELECT]

    def watch_files(self) -> Callable[[], list[Path]]:
        self.execute("call enable_logging('FileSystem')")
        opened = "select distinct path from duckdb_logs_parsed('FileSystem')"
        return lambda: [Path(path) for (path,) in self.rows(opened)]

    def insert(self, table: str, **row: str | int | datetime | None) -> None:
        if "pandas" in sys.modules:
            return super().insert(table, **row)
        # To bind a value DuckDB imports pandas, which would double a run that finds nothing new.
        values = ("null" if value is None else quote_text(str(value)) for value in row.values())
        self.execute(f"insert into {table} ({', '.join(row)}) values ({', '.join(values)})")

    def frame(self, sql: str, *params: Any) -> pd.DataFrame:
        return self._connection.execute(sql, params).df() if params else super().frame(sql)

    def append(self, table: str, frame: pd.DataFrame) -> None:
        import pyarrow as pa

        if len(frame):
            rows = pa.Table.from_pandas(frame, preserve_index=False)
            # Given the table itself, DuckDB would load pyarrow.dataset first.
            self._connection.register("appended", rows.__arrow_c_stream__())
            self.execute(f"insert into {table} by name select * from appended")
            self._connection.unregister("appended")


def exists(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


@contextmanager
def read(path: Path | None) -> Iterator[Session]:
    """Open the file read-only; None gives an empty database."""
    connection = duckdb.connect() if path is None else _attach_when_free(path, read_only=True)
    with closing(connection):
        yield DuckDBSession(connection)


@contextmanager
def write(draft: Path) -> Iterator[Session]:
    """One transaction on the private copy that `draft_of` made."""
    try:
        # DuckDB's default format is an older one, which it converts at each open and checkpoint.
        connection = _connect(_attach(draft, f"{_NO_LOG}, storage_version 'v1.2.0'"))
    except duckdb.InvalidInputException:  # The file's owner chose a later format.
        connection = _connect(attach_draft(draft))
    with closing(connection):
        connection.begin()
        yield DuckDBSession(connection)
        connection.commit()
        # Closing checkpoints too, but hides a failure such as a full disk.
        connection.execute("checkpoint")


def attach_draft(draft: Path) -> str:
    """SQL that opens a draft. It needs no log, so only a checkpoint writes its changes."""
    return _attach(draft, _NO_LOG)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield a private copy of the catalogue, which replaces it if the block succeeds."""
    from filelock import FileLock

    path = path.resolve()
    draft = path.with_name(f".{path.name}.draft")
    if path.is_dir():
        raise FlarecatError(f"{path} is a folder, not a catalogue file")
    if not path.parent.is_dir():
        raise FlarecatError(f"{path}: the folder {path.parent} does not exist")
    if not all(os.access(each, os.W_OK) for each in (path, path.parent) if each.exists()):
        raise FlarecatError(f"{path}: the file or its folder is read-only")
    # Whoever may write the catalogue must be able to open its lock, which holds no data.
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=WRITER_WAIT_S, mode=0o666)
    with lock, ExitStack() as held:
        _discard(draft)
        try:
            if exists(path):
                held.enter_context(closing(_keep_outside_writers_away(path)))
                # Closing any handle on the file drops this process's lock, so this one stays open.
                original = held.enter_context(path.open("rb"))
                with draft.open("wb") as copy:
                    copy_permissions(path, draft)
                    shutil.copyfileobj(original, copy, 1 << 22)
            with _without_question_mark(draft) as usable:
                yield usable
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if os.name == "nt":  # Windows cannot rename over an open file.
                held.close()
            draft.replace(path)
        finally:
            _discard(draft)


@contextmanager
def _without_question_mark(draft: Path) -> Iterator[Path]:
    """DuckDB takes "?" for a URL's query and misplaces its log, so such a draft goes elsewhere."""
    if "?" not in str(draft):
        yield draft
        return
    with tempfile.TemporaryDirectory() as folder:
        elsewhere = Path(folder, "draft")
        if draft.exists():
            shutil.copyfile(draft, elsewhere)
        yield elsewhere
        shutil.copyfile(elsewhere, draft)


def _keep_outside_writers_away(path: Path) -> duckdb.DuckDBPyConnection:
    """Hold a read lock on a file whose log has been folded in."""
    guard = _attach_when_free(path, read_only=True)
    if not wal_of(path).exists():
        return guard
    # A client died with committed changes in its log; DuckDB's own recovery keeps them.
    guard.close()
    with closing(_attach_when_free(path, read_only=False)) as recovery:
        recovery.execute("checkpoint")
    return _attach_when_free(path, read_only=True)


def _attach_when_free(path: Path, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    deadline = time.monotonic() + OUTSIDE_CLIENT_WAIT_S
    announced = False
    while True:
        try:
            return _connect(_attach(path, "read_only" if read_only else "read_write"))
        except duckdb.BinderException as error:
            if "file handle conflict" not in str(error):
                raise
            raise FlarecatError(
                f"{path} is open for writing in this process. Close that connection first."
            ) from None
        except duckdb.IOException as error:
            if not any(words in str(error) for words in _IS_LOCKED):
                raise
            if time.monotonic() > deadline:
                raise FlarecatError(
                    f"{path} is open for writing in another program. Close it there, or open it "
                    f"with read_only=True. {error}"
                ) from None
            if not announced:
                log.info("Waiting for another program to close %s", path)
                announced = True
            time.sleep(0.2)


def _attach(path: Path, options: str) -> str:
    # duckdb.connect(path) would return the old snapshot while this process still holds one.
    name = quote_text(str(path.resolve()))
    return f"attach {name} as flarecat (type duckdb, {options}); use flarecat"


def _connect(attach: str) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"python_enable_replacements": False})
    # The setting of that name fails in a notebook without ipywidgets; the pragma does not.
    return connection.execute(f"pragma disable_progress_bar; {attach}")


def wal_of(path: Path) -> Path:
    """DuckDB's log of the changes that it has not yet folded into the file."""
    path = path.resolve()
    return path.with_name(path.name + ".wal")


def _discard(draft: Path) -> None:
    for leftover in draft, wal_of(draft):
        leftover.unlink(missing_ok=True)

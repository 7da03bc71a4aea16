"""A catalogue in a DuckDB file.

DuckDB lets a file have readers or one writer, never both. So a writer changes a copy and renames
it over the original: readers keep their snapshot, and a killed writer leaves nothing half done.
"""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.progress import log
from flarecat_catalog.session import Session, quote_text

if TYPE_CHECKING:
    import pandas as pd

WRITER_WAIT_S = 600.0
OUTSIDE_CLIENT_WAIT_S = 20.0


class DuckDBSession(Session):
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def rows(self, sql: str, *params: Any) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql, params or None).fetchall()

    def relation(self, sql: str, *params: Any) -> duckdb.DuckDBPyRelation:
        statements = self._connection.extract_statements(sql)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise FlarecatError("the SQL must be one query that only reads, such as a SELECT")
        return self._connection.sql(sql)

    def frame(self, sql: str, *params: Any) -> pd.DataFrame:
        # A relation with parameters is materialised row by row, which is many times slower.
        return self._connection.execute(sql, params).df() if params else super().frame(sql)

    def append(self, table: str, frame: pd.DataFrame) -> None:
        import pyarrow as pa

        if len(frame):
            self._connection.register("appended", pa.Table.from_pandas(frame, preserve_index=False))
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
    with closing(_attach(draft, read_only=False)) as connection:
        # The draft needs no log: a commit over this size goes straight into the file.
        connection.execute("set checkpoint_threshold = '64KB'").begin()
        yield DuckDBSession(connection)
        connection.commit()
        # Closing checkpoints too, but hides a failure such as a full disk.
        connection.execute("checkpoint")


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield a private copy of the catalogue, which replaces it if the block succeeds."""
    from filelock import FileLock

    path = path.resolve()
    draft = path.with_name(f".{path.name}.draft")
    if not path.parent.is_dir():
        raise FlarecatError(f"{path}: the folder {path.parent} does not exist")
    if path.exists() and not os.access(path, os.W_OK):
        raise FlarecatError(f"{path}: the file is read-only")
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
                    _copy_permissions(path, draft)
                    shutil.copyfileobj(original, copy, 1 << 22)
            yield draft
            if _wal(draft).exists():
                raise FlarecatError(f"{path}: the changes could not be written; is the disk full?")
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if os.name == "nt":  # Windows cannot rename over an open file.
                held.close()
            draft.replace(path)
        finally:
            _discard(draft)


def _keep_outside_writers_away(path: Path) -> duckdb.DuckDBPyConnection:
    """Hold a read lock on a file whose log has been folded in."""
    guard = _attach_when_free(path, read_only=True)
    if not _wal(path).exists():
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
            return _attach(path, read_only=read_only)
        except duckdb.BinderException as error:
            if "file handle conflict" not in str(error):
                raise
            raise FlarecatError(
                f"{path} is open for writing in this process. Close that connection first."
            ) from None
        except duckdb.IOException as error:
            if "Conflicting lock" not in str(error):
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


def _attach(path: Path, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    # duckdb.connect(path) would return the old snapshot while this process still holds one.
    connection = duckdb.connect(config={"python_enable_replacements": False})
    options = "type duckdb, read_only" if read_only else "type duckdb"
    connection.execute(
        f"set enable_progress_bar = false; "
        f"attach {quote_text(str(path.resolve()))} as flarecat ({options}); use flarecat"
    )
    return connection


def _copy_permissions(original: Path, copy: Path) -> None:
    shutil.copymode(original, copy)
    if hasattr(os, "chown"):
        status = original.stat()
        # Anyone in the group may keep the group; only root may keep another user as owner.
        with suppress(PermissionError):
            os.chown(copy, -1, status.st_gid)
            os.chown(copy, status.st_uid, -1)


def _wal(path: Path) -> Path:
    return path.with_name(path.name + ".wal")


def _discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    _wal(draft).unlink(missing_ok=True)

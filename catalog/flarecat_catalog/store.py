"""Open a catalogue for reading or writing, at the schema revision this package expects."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from flarecat_catalog import duckdb_file
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import Database, Server, locate
from flarecat_catalog.progress import log
from flarecat_catalog.session import Session

# Oldest first. Listed here so that opening a catalogue need not import Alembic.
REVISIONS = tuple(f"{number:04d}" for number in range(1, 16))


@contextmanager
def reading(db: Database = None, *, for_users_sql: bool = False) -> Iterator[Session]:
    """A snapshot of the catalogue. An older one is not changed, but read through an upgraded copy.

    Users' SQL may do with less: no catalogue reads as a database with no tables, and one that
    cannot be copied and upgraded reads as it is.
    """
    place = locate(db)
    with _snapshot(place, for_users_sql) as (session, is_catalogue):
        if not (is_catalogue or for_users_sql):
            raise FlarecatError(
                f"{place}: there is no catalogue here. Make one with `flarecat ingest`, "
                "`flarecat import FILE` or `flarecat demo`, or name another with --db."
            )
        yield session


@contextmanager
def reading_if_any(db: Database = None) -> Iterator[Session | None]:
    """As `reading`, but None if there is no catalogue."""
    with _snapshot(locate(db), for_users_sql=False) as (session, is_catalogue):
        yield session if is_catalogue else None


@contextmanager
def _snapshot(place: Path | Server, for_users_sql: bool) -> Iterator[tuple[Session, bool]]:
    with _explained(place), ExitStack() as stack:
        session = stack.enter_context(_open_read_only(place))
        revision = _revision(session, place)
        if revision is not None and revision != REVISIONS[-1]:
            from flarecat_catalog.older import upgraded_copy

            older = f"{place} has the older schema revision {revision}"
            failures: tuple[type[Exception], ...] = FlarecatError, *_database_errors(place)
            try:
                copy = upgraded_copy(session, place, revision, for_users_sql=for_users_sql)
                session = stack.enter_context(copy)
                _say_once(f"{older}, so it is read through an upgraded copy.")
            except failures as error:
                if not for_users_sql:
                    raise FlarecatError(f"{older}, and no copy can be upgraded: {error}") from None
                log.warning(f"{older} and is read as it is. No copy can be upgraded: {error}")
        yield session, revision is not None


@contextmanager
def writing(db: Database = None) -> Iterator[Session]:
    """One transaction, stored whole or not at all, with the creation or upgrade that it needs.

    Other writers wait meanwhile, so compute first and write last. During an upgrade on a server
    readers wait too, so never open the catalogue again inside the block.
    """
    place = locate(db)
    with _explained(place), ExitStack() as stack:
        target = place
        if isinstance(place, Server):
            from flarecat_catalog import postgres

            transaction = partial(postgres.transaction, place, read_only=False)
        else:
            target = draft = stack.enter_context(duckdb_file.draft_of(place))
            transaction = partial(duckdb_file.write, draft)
        with transaction() as session:
            revision = _revision(session, place)
            is_new_file = revision is None and isinstance(place, Path)
            if revision == REVISIONS[-1] or (is_new_file and _create_from_snapshot(session)):
                yield session
                return
        from flarecat_catalog.migrate import upgrading

        with upgrading(target) as session:
            yield session
    if revision is not None:  # A warning, since scheduled jobs show nothing less.
        log.warning(
            f"{place} was upgraded from schema revision {revision} to {REVISIONS[-1]}. "
            "Everyone who opens it with flarecat needs this version or a later one."
        )


class _Undo(Exception):
    """Leaves a transaction without storing it."""


@contextmanager
def trial(db: Database = None) -> Iterator[Session]:
    """A writer's session whose changes are thrown away. It makes and upgrades no catalogue."""
    place, revision = locate(db), stored_revision(db)
    if isinstance(place, Server) and revision not in (None, REVISIONS[-1]):
        from flarecat_catalog.older import temporary_tables

        # An upgrade would lock the readers out, even if it were taken back.
        with _explained(place), temporary_tables(place) as session:
            yield session
        return
    with (
        TemporaryDirectory() as folder,
        suppress(_Undo),
        writing(place if revision else Path(folder, "trial")) as session,
    ):
        yield session
        raise _Undo


def stored_revision(db: Database = None) -> str | None:
    """The schema revision of the catalogue itself, not of a copy. None if there is no catalogue."""
    place = locate(db)
    with _explained(place), _open_read_only(place) as session:
        return _revision(session, place)


def exists(db: Database = None) -> bool:
    """Whether a catalogue has been created at `db`."""
    return stored_revision(db) is not None


@cache
def _say_once(message: str) -> None:
    log.info(message)


def _create_from_snapshot(session: Session) -> bool:
    from flarecat_catalog.views import VIEWS
    from flarecat_migrations.snapshot import tables_sql

    if (tables := tables_sql()) is None:
        return False
    session.execute(tables + ";".join(f"create view {view.name} as {view.sql}\n" for view in VIEWS))
    session.insert("alembic_version", version_num=REVISIONS[-1])
    return True


def _open_read_only(place: Path | Server) -> AbstractContextManager[Session]:
    if isinstance(place, Server):
        from flarecat_catalog import postgres

        return postgres.transaction(place, read_only=True)
    if place.is_dir():
        raise FlarecatError(f"{place} is a folder, not a catalogue file")
    return duckdb_file.read(place if duckdb_file.exists(place) else None)


def _revision(session: Session, place: Path | Server) -> str | None:
    versioned = session.value(
        "select count(*) from pg_catalog.pg_tables "
        "where tablename = 'alembic_version' and schemaname = current_schema()"
    )
    revision = session.value("select version_num from alembic_version") if versioned else None
    if revision is not None and revision not in REVISIONS:
        raise FlarecatError(
            f"{place} has schema revision {revision}, and this flarecat knows only up to "
            f"{REVISIONS[-1]}. A newer flarecat wrote it: upgrade the package."
        )
    return revision


def _database_errors(place: Path | Server) -> tuple[type[Exception], ...]:
    errors = duckdb.Error, OSError, UnicodeEncodeError
    if isinstance(place, Server):
        from flarecat_catalog.postgres import psycopg

        return *errors, psycopg.Error
    return errors


@contextmanager
def _explained(place: Path | Server) -> Iterator[None]:
    errors = _database_errors(place)
    try:
        yield
    except BrokenPipeError:  # As after `| head`, which is no fault of the catalogue.
        raise
    except errors as error:
        raise FlarecatError(f"{place}: {str(error).strip()}") from error

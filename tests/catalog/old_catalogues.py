"""Plain access to the catalogues that earlier releases wrote."""

import lzma
import re
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

from flarecat_catalog import store

RELEASED = Path(__file__).with_name("released")
of_0_1 = pytest.mark.parametrize("release", ["0002"], indirect=True)
of_0_2 = pytest.mark.parametrize("release", ["0007"], indirect=True)


@contextmanager
def client(db):
    """A plain SQL client, which upgrades nothing."""
    if "://" in db:
        import psycopg

        connection = psycopg.connect(db, autocommit=True)
    else:
        connection = duckdb.connect(db)
    with connection:
        yield connection


def execute(db, sql):
    with client(db) as connection:
        connection.execute(sql)


def fetch(db, query):
    with client(db) as connection:
        cursor = connection.execute(query)
        return [each[0] for each in cursor.description], sorted(cursor.fetchall(), key=repr)


def relations(db):
    """Each table and view, and its kind."""
    query = "select table_name, table_type from information_schema.tables"
    return dict(fetch(db, f"{query} where table_schema = current_schema()")[1])


def state(db):
    """All that a change to the catalogue would alter."""
    if "://" not in db:
        return Path(db).read_bytes()
    kinds = relations(db)
    return kinds, [fetch(db, f"table {name}") for name in sorted(kinds) if kinds[name] != "VIEW"]


def restore(release, backend, db):
    saved = lzma.decompress((RELEASED / f"{release}_{backend}.xz").read_bytes())
    if backend == "duckdb":
        Path(db).write_bytes(saved)
    else:
        execute(db, re.sub(r"(?m)^\\.*", "", saved.decode()))  # Without psql's own commands.


def upgrade(db):
    with store.writing(db):
        pass

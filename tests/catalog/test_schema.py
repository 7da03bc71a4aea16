import os
import shutil
import subprocess
import sys

import duckdb
import pytest
from alembic.script import ScriptDirectory

from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_migrations import snapshot
from tests.conftest import ROOT
from tests.lists import column, content, rows


def alembic(db, *args, root=ROOT):
    command = [sys.executable, "-m", "alembic", "-c", root / "alembic.ini", *args]
    environment = os.environ | {"FLARECAT_DB": db}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_listed_revisions_are_alembics():
    scripts = ScriptDirectory(str(ROOT / "migrations/flarecat_migrations")).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == store.REVISIONS


def test_the_snapshot_of_the_tables_is_up_to_date():
    assert snapshot.SNAPSHOT.read_text() == snapshot.tables_sql_by_migrating(), "run `make schema`"


def test_a_new_file_is_the_same_from_the_snapshot_as_from_the_migrations(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "SNAPSHOT", tmp_path / "tables.sql")
    schemas = []
    for name, text in ("fresh", snapshot.tables_sql_by_migrating()), ("stale", "drop table x"):
        snapshot.SNAPSHOT.write_text(text)
        with store.writing(name):
            pass
        with store.reading(name) as session:
            schemas.append(
                session.rows("select * from information_schema.columns order by all")
                + session.rows("select sql from sqlite_master order by all")
                + session.rows("select * from alembic_version")
            )
    assert schemas[0] == schemas[1]


def test_models_match_the_migrations_which_run_both_ways(db):
    with store.writing(db) as session:
        session.execute("create table mine as select 7 as n")
    for step in ("downgrade base", "upgrade head", "check"):
        alembic(db, *step.split())
    assert rows(db, "select n, (select count(*) from flares) from mine") == [(7, 0)]


def test_a_downgraded_catalogue_keeps_its_flares_and_labels(simulated_db):
    query = "select flare_id, start_time, goes_class, caused_spe from flares order by 1"
    before = rows(simulated_db, query)
    alembic(simulated_db, "downgrade", store.REVISIONS[0])
    assert rows(simulated_db, query) == before
    assert column(simulated_db, "select schema_revision from catalog_info") == [store.REVISIONS[-1]]


def test_a_newer_catalogue_is_refused(db):
    with store.writing(db) as session:
        session.execute("update alembic_version set version_num = '9999'")
    for opening in store.reading, store.writing:
        with pytest.raises(FlarecatError, match=r"revision 9999.*upgrade the package"), opening(db):
            pass


def test_a_later_migration_can_rebuild_a_table_that_others_refer_to(simulated_db, tmp_path):
    shutil.copy(ROOT / "alembic.ini", tmp_path)
    shutil.copytree(ROOT / "migrations", tmp_path / "migrations")
    (tmp_path / "migrations/flarecat_migrations/versions/next.py").write_text(f"""
from alembic import op
revision, down_revision = "next", "{store.REVISIONS[-1]}"
def upgrade():
    op.execute("create table rebuilt as select * from flare_ids")
    op.drop_table("flare_ids")
    op.rename_table("rebuilt", "flare_ids")
    op.alter_column("flare_records", "reported_fluence_jm2", new_column_name="fluence")
""")
    before = content(simulated_db)
    alembic(simulated_db, "upgrade", "head", root=tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "REVISIONS", (*store.REVISIONS, "next"))
        assert content(simulated_db) == before
        assert column(simulated_db, "select count(fluence) from flare_records")[0] > 0


def test_a_plain_client_reads_the_views_whatever_the_file_is_called(tmp_path):
    path = tmp_path / "flares it's.duckdb"
    with store.writing(path):
        pass
    with duckdb.connect(path, read_only=True) as client:
        assert client.sql("select count(*) from labelled_flares, leaderboard").fetchall() == [(0,)]

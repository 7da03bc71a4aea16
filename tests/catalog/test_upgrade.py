"""A catalogue that release 0.1.0 really wrote: see released/make.py."""

import lzma
import re
import uuid
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import flarecat
from flarecat_catalog import duckdb_file, store
from flarecat_catalog.errors import FlarecatError
from tests.catalog.test_schema import alembic
from tests.conftest import place
from tests.ingest.xrs import made
from tests.lists import column, rows

RELEASED = Path(__file__).with_name("released")
on_a_file = pytest.mark.parametrize("backend", ["duckdb"], indirect=True)
on_a_server = pytest.mark.parametrize("backend", ["postgres"], indirect=True)

# What must read the same after an upgrade, in every column that the release had.
KEPT = (
    "flares", "proton_events", "flare_records", "event_records", "flare_ids",
    "thermal_measurements",
    "tebbs_measurements", "imports", "scores", "predictions", "forecasts",
    "my_notes", "my_flares", "my_noted",
)  # fmt: skip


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


def snapshot(db):
    return {name: fetch(db, f"select * from {name}") for name in (*KEPT, "alembic_version")}


@pytest.fixture
def old(backend, tmp_path):
    saved = lzma.decompress((RELEASED / f"0002_{backend}.xz").read_bytes())
    with place(backend, tmp_path) as db:
        if backend == "duckdb":
            Path(db).write_bytes(saved)
        else:
            execute(db, re.sub(r"(?m)^\\.*", "", saved.decode()))  # Without psql's own commands.
        yield db


@pytest.fixture
def role(old):
    """Make a role, and give its name and its way to the catalogue."""
    names = []

    def make():
        names.append(name := f"flarecat_test_{uuid.uuid4().hex}")
        execute(old, f"create role {name}")
        return name, f"{old}?options=-c%20role%3D{name}"

    yield make
    for name in names:
        execute(old, f"drop owned by {name} cascade; drop role {name}")


def test_it_upgrades_whole(old):
    before = snapshot(old)
    assert column(old, "select schema_revision from catalog_info") == [store.REVISIONS[-1]]
    for name in KEPT:
        names, values = before[name]
        assert values, name
        assert fetch(old, f"select {', '.join(names)} from {name}")[1] == values, name
    assert flarecat.status(db=old).problems == []
    assert sorted(flarecat.results(1, db=old).leaderboard.method) == ["climatology", "logistic"]
    alembic(old, "check")


def test_its_model_gives_the_same_probabilities(old):
    expected = pd.read_csv(RELEASED / "0002_probabilities.csv")
    found = flarecat.forecast(db=old, since="2003-01-01", until="2003-12-31")
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False, rtol=1e-9)


def test_it_can_be_written_to_and_its_goes_7_value_is_redone(old, tmp_path):
    frame = made.samples(datetime(1991, 3, 4, 12))
    frame = frame.assign(short=frame.short / 0.85, long=frame.long / 0.7)
    made.write_sdac(path := tmp_path / "go0719910304.fits", frame, "GOES 7")
    execute(old, f"update tebbs_measurements set files = '{path}' where satellite = 7")
    query = "select tmax_mk from flare_tebbs order by satellite"
    assert column(old, query) == pytest.approx([18.2, 20], abs=0.1)
    summary = flarecat.derive(db=old, mirror=tmp_path, response=made.write_response(tmp_path / "r"))
    assert (summary.measured, summary.outdated) == (1, 0)
    assert column(old, query) == pytest.approx([20, 20], abs=0.1)
    flarecat.remove_import(2, db=old)
    assert column(old, "select count(*) from my_flares") == [300]


def test_a_dry_run_changes_nothing(old):
    before = snapshot(old)
    printed = alembic(old, "upgrade", "0001:head", "--sql")
    assert "CREATE TABLE studies" in printed and "create view flares" in printed
    assert snapshot(old) == before


def test_the_dry_runs_sql_is_the_upgrade(old):
    execute(old, "drop view my_noted; drop view my_flares")
    execute(old, alembic(old, "upgrade", "0002:head", "--sql"))
    assert fetch(old, "select schema_revision from catalog_info")[1] == [(store.REVISIONS[-1],)]
    assert flarecat.status(db=old).problems == []


@pytest.mark.parametrize("kind", ["view", "table"])
def test_a_users_name_is_never_taken_and_a_failed_upgrade_loses_nothing(old, kind):
    execute(old, f"create {kind} flare_tebbs as select 7 as n")
    before = snapshot(old)
    with pytest.raises(FlarecatError, match=r"(?s)is as it was.*flare_tebbs.*rename your own"):
        flarecat.sql("select 1", db=old)
    assert (snapshot(old), fetch(old, "select n from flare_tebbs")[1]) == (before, [(7,)])
    execute(old, f"alter {kind} flare_tebbs rename to mine")
    assert column(old, "select n from mine") == [7]


@on_a_file
def test_a_read_only_file_still_reads(old, monkeypatch):
    # The tests may run as root, whom no mode stops.
    monkeypatch.setattr(duckdb_file.os, "access", lambda path, _: path != Path(old))
    before = Path(old).read_bytes()
    assert column(old, "select count(*) from flare_tebbs") == [2]
    with pytest.raises(FlarecatError, match="is read-only"), store.writing(old):
        pass
    assert Path(old).read_bytes() == before


@on_a_server
def test_users_views_and_grants_survive(old, role):
    (reader, as_reader), (guest, as_guest), (job, as_job) = role(), role(), role()
    execute(
        old,
        f"""
        create schema "My Own";
        create materialized view "My Own".large as select flare_id, '50%:' as note from my_noted;
        create unique index large_key on "My Own".large (flare_id);
        create materialized view later as select * from spe_flares with no data;
        create view counted with (security_barrier) as select count(*) as n from "My Own".large;
        comment on view counted is 'It''s mine';
        grant select on all tables in schema public to {reader};
        grant all on all tables in schema public to {job};
        grant select (flare_id) on flares to {guest};
        alter view counted owner to {guest};
        grant select on "My Own".large to {guest};
        """,
    )
    with pytest.raises(FlarecatError, match="owner upgrades it"):
        flarecat.sql("select 1", db=as_reader)
    assert column(old, "select n from counted") == [15]
    execute(old, 'refresh materialized view concurrently "My Own".large')
    details = (
        "select relispopulated, reloptions::text, obj_description(oid) from pg_class "
        "where relname in ('counted', 'later') order by relname"
    )
    assert rows(old, details) == [
        (True, "{security_barrier=true}", "It's mine"),
        (False, None, None),
    ]
    assert rows(as_reader, "select count(*) from flare_tebbs, my_flares") == [(2 * 302,)]
    assert fetch(as_guest, "select count(flare_id), max(n) from flares, counted")[1] == [(302, 15)]
    for hidden in "flares", "flare_tebbs":
        with pytest.raises(Exception, match="permission denied"):
            fetch(as_guest, f"select start_time from {hidden}")
    flarecat.remove_import(2, db=as_job)
    assert flarecat.status(db=as_reader).problems == []


def test_its_imported_event_list_keeps_its_labels_until_imported_again(db):
    flares, events = Path("flares.csv"), Path("events.csv")
    flares.write_text("start,class\n" + "".join(f"2003-10-0{day} 09:51,X1\n" for day in (1, 3, 5)))
    events.write_text(
        "onset_time,flare_time,pfu\n"
        + "".join(f"2003-10-0{day} 12:00,2003-10-0{day} 09:51,50\n" for day in (1, 5))
    )
    flarecat.import_files(flares, db=db, complete=True)
    flarecat.import_files(events, db=db, complete=True)
    alembic(db, "downgrade", "0002")
    execute(db, "update source_files set options = null")  # 0.1.0 had no --complete.
    Path("more.csv").write_text("start,class\n2003-11-01 09:51,M1\n")
    flarecat.import_files("more.csv", db=db)

    def state():
        labels = column(db, "select caused_spe from flares order by start_time limit 3")
        return labels, ["imported by 0.1.0" in each for each in flarecat.status(db=db).notices]

    labels, named = state()
    assert labels == [True, False, True] and sum(named) == 1
    flarecat.import_files(events, db=db)
    labels, named = state()
    assert labels == [True, None, True] and not any(named)

"""Catalogues that releases 0.1.0 (revision 0002) and 0.2.0 (0007) really wrote: see released/."""

from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

import flarecat
from flarecat_catalog import duckdb_file, store
from flarecat_catalog.errors import FlarecatError
from flarecat_migrations.released import RELEASED_VIEWS
from tests.catalog.old_catalogues import (
    RELEASED,
    execute,
    fetch,
    of_0_1,
    of_0_2,
    relations,
    state,
    upgrade,
)
from tests.catalog.test_schema import alembic
from tests.conftest import on_a_file, on_a_server
from tests.ingest.xrs import made
from tests.lists import column, rows

# What must read the same after an upgrade, in every column that the release had.
KEPT = {
    "0002": (
        "flares", "proton_events", "flare_records", "event_records", "flare_ids",
        "thermal_measurements", "tebbs_measurements", "imports", "scores", "predictions",
        "forecasts", "my_notes", "my_flares", "my_noted",
    ),
}  # fmt: skip
KEPT["0007"] = (
    *KEPT["0002"], "cmes", "radio_bursts", "flare_eruptions", "models", "model_estimators",
    "model_flares", "studies", "study_rows",
)  # fmt: skip
YEAR = {"since": "2003-01-01", "until": "2003-12-31"}


def comparable(values):
    """Rows in a fixed order. An upgrade may move a flux onto the bound of its class."""
    rounded = ([f"{x:.12g}" if isinstance(x, float) else x for x in row] for row in values)
    return sorted(rounded, key=repr)


def test_it_upgrades_whole(old, release):
    before = {name: fetch(old, f"select * from {name}") for name in KEPT[release]}
    upgrade(old)
    assert fetch(old, "select schema_revision from catalog_info")[1] == [(store.REVISIONS[-1],)]
    for name, (names, values) in before.items():
        assert values, name
        if "peak_saturated" in names and name != "flare_records":  # Unknown becomes false.
            at = names.index("peak_saturated")
            values = [(*row[:at], bool(row[at]), *row[at + 1 :]) for row in values]
        after = fetch(old, f"select {', '.join(names)} from {name}")[1]
        assert comparable(after) == comparable(values), name
    assert flarecat.status(db=old).problems == []
    assert sorted(flarecat.results(1, db=old).leaderboard.method) == ["climatology", "logistic"]
    alembic(old, "check")


def test_the_views_of_the_release_are_listed(old, release):
    views = {name for name, kind in relations(old).items() if kind == "VIEW"}
    assert views == {*RELEASED_VIEWS[release], "my_flares", "my_noted"}


@of_0_1
def test_its_model_gives_the_same_probabilities(old):
    expected = pd.read_csv(RELEASED / "0002_probabilities.csv")
    found = flarecat.forecast(db=old, **YEAR)
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False, rtol=1e-9)


@of_0_2
def test_its_forecaster_its_method_and_its_model_of_rows_give_the_same_probabilities(old):
    upgrade(old)
    for model, given in pd.read_csv(RELEASED / "0007_probabilities.csv").groupby("model_id"):
        expected = given.drop(columns="model_id").dropna(axis=1).reset_index(drop=True)
        scope = YEAR if "flare_id" in expected else {"rows": expected[["size", "shape"]]}
        found = flarecat.forecast(db=old, model=model, **scope)
        pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False, rtol=1e-9)


@of_0_2
def test_it_takes_new_flares_studies_and_models_and_keeps_what_was_imported(old):
    imported = (
        "select flare_id, goes_class, longitude_deg, caused_spe from flares "
        "where start_time not between '2000-01-01' and '2012-01-01' order by start_time"
    )
    before = sorted(fetch(old, imported)[1])
    assert [row[1:] for row in before if row[1] == "X1.0"] == [
        ("X1.0", 50, True),
        ("X1.0", 55, None),
    ]
    Path("more.csv").write_text("start,class\n2005-11-01 09:51,M1\n")
    flarecat.import_files("more.csv", db=old, mirror=".")
    assert sorted(fetch(old, imported)[1]) == before
    assert column(old, "select count(*) from my_flares") == [308]
    assert flarecat.study(methods="climatology", repeats=2, jobs=1, db=old).study_id == 3
    assert flarecat.train(method="logistic", features="list", db=old).model_id == 4
    flarecat.remove_study(1, db=old)
    assert flarecat.status(db=old).problems == []


@of_0_1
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
    before = state(old)
    printed = alembic(old, "upgrade", "0001:head", "--sql")
    assert "CREATE TABLE studies" in printed and "create view flares" in printed
    assert state(old) == before


def test_the_dry_runs_sql_is_the_upgrade(old, release):
    execute(old, "drop view my_noted; drop view my_flares")
    execute(old, alembic(old, "upgrade", f"{release}:head", "--sql"))
    assert fetch(old, "select schema_revision from catalog_info")[1] == [(store.REVISIONS[-1],)]
    assert flarecat.status(db=old).problems == []


@pytest.mark.parametrize("kind", ["view", "table"])
def test_a_users_name_is_never_taken_and_a_failed_upgrade_loses_nothing(old, release, kind):
    name = {"0002": "flare_tebbs", "0007": "coverage"}[release]
    execute(old, f"create {kind} {name} as select 7 as n")
    before = state(old)
    with pytest.raises(FlarecatError, match=rf"(?s)is as it was.*{name}.*rename your own"):
        upgrade(old)
    with pytest.raises(FlarecatError, match=rf"(?s){name}.*rename your own"):
        flarecat.status(db=old)
    assert flarecat.sql(f"select n from {name}", db=old)["n"].tolist() == [7]
    assert state(old) == before
    execute(old, f"alter {kind} {name} rename to mine")
    upgrade(old)
    assert column(old, "select n from mine") == [7]


@of_0_1
@on_a_file
def test_a_read_only_file_still_reads(old, monkeypatch):
    # The tests may run as root, whom no mode stops.
    monkeypatch.setattr(duckdb_file.os, "access", lambda path, _: path != Path(old))
    before = Path(old).read_bytes()
    assert column(old, "select count(*) from flare_tebbs") == [2]
    with pytest.raises(FlarecatError, match="is read-only"), store.writing(old):
        pass
    assert Path(old).read_bytes() == before


@of_0_1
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
        upgrade(as_reader)
    upgrade(old)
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
    labels = "select caused_spe from flares order by start_time limit 3"
    assert column(db, labels) == [True, False, True]
    assert '{"complete": true, "target": "spe"}' in column(db, "select options from imports")
    flarecat.import_files(events, db=db)
    assert column(db, labels) == [True, None, True]


@of_0_2
def test_coverage_and_class_bounds_hold_before_the_next_merge(old):
    flux_cut = "select count(*) from {} where (peak_flux_wm2 >= 1e-4) <> (goes_class like 'X%')"
    assert fetch(old, flux_cut.format("flares"))[1] != [(0,)]
    upgrade(old)
    for table in "flares", "study_rows", "forecasts":
        assert column(old, flux_cut.format(table)) == [0]
    assert set(column(old, "select kind from coverage")) == {"flare", "event", "cme", "burst"}
    settled = "select count(*) from flares where settled and caused_spe is {} null"
    assert column(old, settled.format("not"))[0] > 290 and column(old, settled.format("")) == [0]

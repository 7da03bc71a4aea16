"""A merge of some stretches gives what a merge of everything would, ids and all."""

import random
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import flarecat
from flarecat_catalog import store
from flarecat_ingest.importing.changes import Changes, Snapshot
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.merge.context import EVERYTHING
from flarecat_ingest.minutes import as_times
from flarecat_ingest.storing import rebuilding
from tests.conftest import on_a_file
from tests.lists import NGDC_2011, ngdc_row, rows

DERIVED = """adopted_flares flare_ids flare_members flare_labels presumed_labels isolated_labels
    adopted_events event_links event_onsets adopted_cmes cme_members adopted_bursts burst_members
    adopted_eruptions watched_spans import_verdicts catalog_sources"""
DAY, HOUR, MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)
ORIGIN = datetime(2004, 3, 1, 1)


def assert_as_if_whole(db):
    def derived(session):
        tables = {name: session.rows(f"select * from {name}") for name in DERIVED.split()}
        return Counter((name, row) for name, found in tables.items() for row in found)

    with store.trial(db) as session:
        in_part = derived(session)
        rebuilding.rebuild(session)
        whole = derived(session)
    assert (list(in_part - whole)[:5], list(whole - in_part)[:5]) == ([], [])


def write(name, header, records):
    pd.DataFrame(records, columns=header.split()).to_csv(name, index=False)
    return name


def flares_from(db, time, count=1, condition="true"):
    return rows(
        db,
        f"select start_time, peak_time from adopted_flares where start_time >= '{time}' "
        f"and {condition} order by 1, 2 limit {count}",
    )


def random_file(rng, db):
    """A few rows, each at a flare where another file's stretch begins, ends or is cut off."""
    days = rng.sample([-61, -31, -30, -15, 0, 1, 14, 29, 30, 60, 400], rng.randint(1, 4))
    sizes = ["true", "peak_flux_wm2 > 1e-5", "caused_spe"]
    flares = [flares_from(db, ORIGIN + day * DAY, 1, rng.choice(sizes))[0] for day in days]

    def one(*values):
        return rng.choice(values)

    tables = {
        "start peak class position region caused_spe": lambda start, peak: (
            start + one(0, 4, 200) * MINUTE,
            peak + 200 * MINUTE * one(0, 0, 1),
            one("C2.0", "X5.0"),
            one("", "N10W10", "S20E70"),
            one("", 10770, 10790),
            one("", "true", "false"),
        ),
        "start position caused_spe": lambda start, _: (start, "N15W60", one("true", "false")),
        "time tmax_mk": lambda start, peak: (one(start, peak), one(12.5, 19.5)),
        "onset_time end_time flare_time pfu": lambda _, peak: (
            peak + one(2, 30, 24 * 50) * HOUR,
            one("", peak + 90 * DAY),
            one("", peak),
            one(15, 4000),
        ),
        "cme_time speed width": lambda _, peak: (peak + 25 * MINUTE, one(300, 1900), one(30, 360)),
        "start burst_type": lambda _, peak: (peak, one("II", "IV")),
    }
    header = one(*tables)
    name = write(one("a.csv", "b.csv", "c.csv"), header, [tables[header](*f) for f in flares])
    return name, one({}, {"override": True}, {"override": True}, {"complete": True})


def take_random_steps(db, seed, count):
    rng, imports = random.Random(seed), []
    for _ in range(count):
        ids = set(rows(db, "select flare_id, start_time, peak_time from adopted_flares"))
        if len(imports) > 1 and rng.random() < 0.3:
            flarecat.remove_import(imports.pop(rng.randrange(len(imports))), db=db)
        else:
            name, options = random_file(rng, db)
            with store.reading(db) as session:
                whole = Snapshot(session)
                whole.take_in(EVERYTHING.times)

            def check_message(session, imported, whole=whole):
                assert not imported[0].is_new or imported[0].changes == Changes.since(
                    whole, session
                )

            [imported] = flarecat.import_files(name, db=db, check=check_message, **options)
            imports += [imported.import_id] if imported.is_new else []
        assert_as_if_whole(db)
        now = rows(db, "select flare_id, start_time, peak_time from adopted_flares")
        assert len(ids.difference(now)) <= 8  # Only the flares that two files name may move or go.


def test_random_imports_corrections_and_removals(simulated_db, backend):
    take_random_steps(simulated_db, seed=1, count={"duckdb": 6, "postgres": 2}[backend])


@pytest.fixture
def rewritten_days(monkeypatch):
    """How many days each merge has rewritten."""
    days, derive = [], rebuilding._derive

    def counting(merge):
        stretches = merge.change.rewritten
        days.append(round((stretches.ends - stretches.starts).sum() / 1440, 0))
        derive(merge)

    monkeypatch.setattr(rebuilding, "_derive", counting)
    return days


def starts(name, *days, **columns):
    frame = pd.DataFrame({"start": [ORIGIN + day * DAY for day in days], **columns})
    frame.to_csv(name, index=False)
    return name


def listed(db, days, **columns):
    name = starts("all.csv", *days, **{"class": "M1.0"}, **columns)
    return flarecat.import_files(name, db=db, complete=True)


@on_a_file
def test_a_correction_of_two_far_flares_rewrites_two_stretches(db, rewritten_days):
    listed(db, range(0, 3000, 20))
    fix = starts("fix.csv", 100, 2900, position="N15W60")
    [imported] = flarecat.import_files(fix, db=db, override=True)
    flarecat.remove_import(imported.import_id, db=db)
    assert imported.changes.altered == {"position": 2}
    assert rewritten_days[1:] == [2 * 61, 2 * 61]


def test_a_far_list_is_judged_anew(db):
    flarecat.import_files(starts("all.csv", *range(0, 300, 5), **{"class": "M1.0"}), db=db)
    parents = starts("parents.csv", *range(0, 50, 5), caused_spe=True)
    [imported] = flarecat.import_files(parents, db=db, kind="flare")
    assert imported.changes.altered["in_population"] == 60
    assert_as_if_whole(db)


@on_a_file
def test_a_tables_only_negative_settles_its_far_labels(db):
    listed(db, [0, 300])
    flarecat.import_files(
        starts("said.csv", 0, 600, caused_spe=[True, False]), db=db, complete=True
    )
    assert rows(db, "select count(*) from flares where settled") == [(0,)]
    flarecat.import_files(starts("more.csv", 600, **{"class": "M1.0"}), db=db)
    assert rows(db, "select count(*) from flares where settled") == [(2,)]


def test_lone_times_are_read_alike_throughout_their_list(db):
    times = [ORIGIN + day * DAY for day in (0, 100, 200, 300)]
    flares = [(time, time + 20 * MINUTE, time + 30 * MINUTE, "M1.0") for time in times]
    flarecat.import_files(write("all.csv", "start peak end class", flares), db=db)
    measured = [(time, 15.5) for time in times[:3]] + [(times[3] + 20 * MINUTE, 15.5)]
    flarecat.import_files(write("hot.csv", "time tmax_mk", measured), db=db)
    # A correction of another period from the same path leaves that list in force.
    earlier = write("hot.csv", "start region", [(ORIGIN - 200 * DAY, 10700)])
    flarecat.import_files(earlier, db=db, override=True)
    flarecat.import_files(
        write("fix.csv", "start region", [(times[3], 10700)]), db=db, override=True
    )
    assert_as_if_whole(db)


@on_a_file
def test_a_region_number_that_runs_for_months_has_one_track(db, publisher):
    places = {1: "N10W07", 2: "N10W20", 3: "N10W33", 4: "S30E80"}
    days = [ORIGIN.replace(2011, 1) + day * DAY for day in (*places, *range(10, 120, 10))]
    region = f"{'':8}11100"
    report = [
        ngdc_row(f"{day:%y%m%d}", place=places.get(n, "N10E10" if n > 12 else ""), rest=region)
        for n, day in enumerate(days, 1)
    ]
    publisher.put(NGDC_2011, "".join(report))
    flarecat.ingest(db=db, mirror=publisher.root)
    tracked = "select count(*) from flares where position_source = 'region track'"
    assert rows(db, tracked) == [(0,)]
    parting = write("fix.csv", "start region", [(days[10] + 316 * MINUTE, 11200)])
    flarecat.import_files(parting, db=db, override=True)
    assert rows(db, tracked) == [(1,)]
    assert_as_if_whole(db)


@on_a_file
def test_a_stated_period_answers_where_the_list_has_no_rows(db):
    listed(db, range(0, 400, 10))
    name = write("bursts.csv", "start burst_type", [(ORIGIN, "II")])
    flarecat.import_files(name, db=db, complete=True, since="2004-03-01", until="2004-12-26")
    assert rows(db, "select count(*) from flares where not type_ii") == [(30,)]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 5)), max_size=6), st.booleans())
@example([(first, 1) for first in range(0, 42, 2)], True)  # Too many for plain ranges.
def test_sql_holds_the_same_times_as_the_spans(stretches, is_endless):
    import duckdb

    pairs = [(first, first + length) for first, length in stretches] + [(44, np.inf)] * is_endless
    spans, times = Spans(*np.reshape(pairs, (-1, 2)).T), np.arange(-1, 50, 0.5)
    held = duckdb.from_df(pd.DataFrame({"t": as_times(times)})).project(spans.sql("t")).fetchall()
    assert [each for (each,) in held] == spans.hold(times).tolist()

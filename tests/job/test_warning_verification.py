from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import flarecat
from flarecat_analysis.models import issuing
from flarecat_catalog import store
from tests.conftest import on_a_server
from tests.lists import rows


def at(hours):
    return datetime(2024, 1, 1) + timedelta(hours=float(hours))


def fill(db, warnings=(), events=(), watched=(), issuing=()):
    """Times are hours. A warning is (flare's end, issued, stage), and the others (start, end)."""
    ids = np.arange(len(warnings)) + 1
    over, issued, stage = ([each[n] for each in warnings] for n in range(3))

    def spans(pairs):
        times = [(at(start), end and at(end)) for start, end in pairs]
        return pd.DataFrame(times, columns=["start_time", "end_time"]).astype("M8[us]")

    tables = {
        "flare_ids": pd.DataFrame({"flare_id": ids, "current_id": ids}).assign(
            start_time=at(0), withdrawn=False
        ),
        "issued_forecasts": pd.DataFrame(
            {"forecast_id": ids, "flare_id": ids, "stage": stage}
            | {"end_time": list(map(at, over)), "issued_at": list(map(at, issued))}
        ).assign(
            model_id=1,
            target="spe",
            start_time=at(0),
            probability=0.5,
            warning=True,
            sensitive_warning=True,
            goes_class="X1.0",
            peak_flux_wm2=1e-4,
        ),
        "adopted_events": spans(events).assign(
            event_id=range(len(events)),
            is_spe=True,
            targets="spe",
            source="a",
            sources="a",
            far_side=False,
            start_is_day=False,
            onset_unseen=False,
        ),
        "watched_spans": spans(watched).assign(kind="event", source="a", watching_for="spe"),
        "issuing_spans": spans(issuing).assign(model_id=1, target="spe"),
    }
    with store.writing(db) as session:
        for name, table in tables.items():
            session.replace(name, table)


def outcomes(db):
    return rows(db, "select outcome, lead_min from warning_outcomes order by forecast_id")


def test_a_hit_shows_at_once_but_is_scored_no_sooner_than_a_false_alarm(db):
    scores = "select hits, false_alarms, unverified from warning_verification"
    warnings, events = [(10, 10, "flare"), (20, 20, "flare")], [(12, 15)]
    fill(db, warnings, events, watched=[(0, 81)])
    assert (outcomes(db), rows(db, scores)) == ([("hit", 120), (None, None)], [(0, 0, 2)])
    fill(db, warnings, events, watched=[(0, 92)])
    assert outcomes(db) == [("hit", 120), ("false alarm", None)]
    assert rows(db, scores) == [(1, 1, 0)]
    fill(db, warnings, events, watched=[(0, 50), (51, 200)])
    assert (outcomes(db), rows(db, scores)) == ([("hit", 120), (None, None)], [(0, 0, 2)])


def test_a_warning_is_not_scored_while_an_event_runs_or_may_run(db):
    warnings = [(10, 10, "flare"), (10, 24, "cme"), (310, 310, "flare")]
    fill(db, warnings, events=[(12, 30), (300, None)], watched=[(0, 500)])
    assert outcomes(db) == [("hit", 120), ("event running", None), (None, None)]


def test_an_onset_is_a_miss_only_while_forecasts_were_issued(db):
    warnings = [(110, 110, "flare"), (210, 220, "flare"), (300, 900, "flare"), (400, 400, "radio")]
    events = [(start, start + 1) for start in (50, 112, 212, 302, 600)]
    fill(db, warnings, events, watched=[(0, 1000)], issuing=[(100, 500)])
    scores = "live, warnings, hits, late, false_alarms, far, onsets, misses, warned_before_onset"
    assert rows(db, f"select {scores}, pod from warning_verification order by live") == [
        (False, 1, 1, 0, 0, 0, None, None, None, None),
        (True, 3, 1, 1, 1, 0.5, 3, 2, 1, pytest.approx(1 / 3)),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_views_agree_with_a_search_of_the_scoreboards_windows(db, seed):
    rng = np.random.default_rng(seed)  # Times are coarse, so that many coincide.
    over = 6 * rng.integers(1, 600, 80)
    stages = rng.choice(["flare", "radio"], 80)
    warnings = list(zip(over, over + 6 * rng.choice([0, 1, 5, 20], 80), stages, strict=True))
    events = [(start, start + 12) for start in 6 * rng.choice(600, 40, replace=False)]
    watched = 6 * np.sort(rng.choice(range(1, 600), 12, replace=False)).reshape(-1, 2)
    fill(db, warnings, events, watched, issuing=[(600, 3000)])

    issued = flarecat.sql("select * from issued_forecasts order by forecast_id", db=db)
    issued = issued.assign(trained_on=False, simulated=False, threshold=0.3)
    windows = [
        [
            (pd.Timestamp(time.rstrip("Z")) - at(0)) / timedelta(hours=1)
            for time in each["sep_forecast_submission"]["forecasts"][0][
                "prediction_window"
            ].values()
        ]
        for each in flarecat.scoreboard(issued)
    ]

    def was_watched(first, last):
        return any(start <= first and last <= end for start, end in watched)

    def outcome(opens, closes, told):
        if any(start < opens < end for start, end in events):
            return "event running"
        if any(opens <= start < told < closes for start, _ in events):
            return "late"
        if any(opens <= start <= closes for start, _ in events):
            return "hit"
        return "false alarm" if was_watched(opens, closes) else None

    settled = rows(db, "select settled from warning_outcomes order by forecast_id")
    assert settled == [(was_watched(*window),) for window in windows]
    assert [found for found, _ in outcomes(db)] == [
        outcome(*w, told) for w, (_, told, _) in zip(windows, warnings, strict=True)
    ]
    live = [(*w, told) for w, (_, told, _) in zip(windows, warnings, strict=True) if told < w[1]]
    query = "select warned, warned_before_onset from onset_outcomes order by onset_time"
    assert rows(db, query) == [
        (
            any(opens <= onset <= closes for opens, closes, _ in live),
            any(max(opens, told) <= onset <= closes for opens, closes, told in live),
        )
        for onset, _ in sorted(events)
        if 600 < onset <= 3000 and was_watched(onset, onset)
    ]


def test_a_new_model_takes_over_and_a_pause_ends_a_span(db):
    with store.writing(db) as session:
        for hour, model_id in (0, 1), (24, 1), (48, 2), (72, 3), (73, 3), (200, 3):
            issuing._note_run(session, model_id, "spe", at(hour))
    assert rows(db, "select model_id, start_time, end_time from issuing_spans order by 2") == [
        (1, at(0), at(48)),
        (2, at(48), at(72)),
        (3, at(72), at(73)),
        (3, at(200), at(200)),
    ]


def rows_handled(db, view):
    """How many rows the steps of PostgreSQL's plan gave or threw away, over all their loops."""

    def handled(step):
        own = sum(n for name, n in step.items() if name.startswith(("Actual Rows", "Rows Removed")))
        return own * step["Actual Loops"] + sum(map(handled, step.get("Plans", ())))

    with store.reading(db) as session:
        [plan] = session.value(f"explain (analyze, timing off, format json) select * from {view}")
    return handled(plan["Plan"])


@on_a_server
def test_postgres_never_loops_over_the_training_flares_for_each_forecast(trained_db):
    flarecat.forecast(db=trained_db)
    [(flares,)] = rows(trained_db, "select count(*) from flares")
    for view in "forecasts", "forecast_verification", "warning_verification":
        assert rows_handled(trained_db, view) < 100 * flares, view


@on_a_server
def test_postgres_does_not_compare_each_warning_with_each_event(db):
    days = range(24, 24 * 2000, 24)
    warnings, pairs = [(h, h, "flare") for h in days], [(h, h + 3) for h in days]
    fill(db, warnings, events=pairs, watched=pairs, issuing=[(1, days[-1])])
    assert rows_handled(db, "warning_verification") < 200 * len(days)

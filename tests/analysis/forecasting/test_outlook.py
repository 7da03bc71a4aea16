import json
import logging
import re
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import flarecat
from flarecat_analysis.features.stretches import Stretches, hours
from flarecat_analysis.models import outlook_fitting, outlooks
from flarecat_analysis.models.staged import StagedModel
from flarecat_analysis.outlook.model import OutlookModel
from flarecat_analysis.outlook.observed import Observed
from flarecat_analysis.outlook.terms import Delay
from flarecat_catalog import store
from flarecat_ingest.sources import swpc_live
from tests.conftest import ROOT, on_a_file, simulate
from tests.lists import change, column, live_feed, rows
from tests.proton_feeds import QUIET, flux_table

HOUR = timedelta(hours=1)
TRAINING = "start_time < '2006-01-01' and extract(year from start_time) <> 2004"


def train_with_a_hole(db):
    flarecat.train(db=db, where=TRAINING)


@pytest.fixture
def trained_db(copy_of):
    return copy_of(simulate, train_with_a_hole)


def at(db, time):
    return flarecat.outlook(db=db, model=1, as_of=time).iloc[0]


def long_event(db):
    """The start, end and parent's peak of an event that came hours after its flare."""
    return rows(
        db,
        "select e.start_time, e.end_time, f.peak_time from proton_events e join flares f "
        "using (flare_id) where e.start_time > f.end_time + interval '2 hours' "
        "and e.end_time > e.start_time + interval '30 hours' and e.start_time > '2001-01-01' "
        "order by f.peak_flux_wm2 desc limit 1",
    )[0]


def test_it_follows_a_flare_and_its_event(trained_db):
    start, end, peak = long_event(trained_db)
    before, after, during = (at(trained_db, t) for t in (peak - HOUR / 60, peak + HOUR, start))
    assert after["probability"] > 2 * before["probability"]
    assert "event_to_come x" in after["driven_by"] and "mainly the " in after["driven_by"]
    assert (after["window_start"], after["window_end"]) == (peak + HOUR, peak + 25 * HOUR)
    assert not after["event_running"]
    assert (during["probability"], during["driven_by"]) == (0.99, "an event is running")
    assert during["event_running"] and np.isnan(during["probability_s2"])
    assert not at(trained_db, end + HOUR)["event_running"]
    assert rows(trained_db, "select * from outlooks") == []


def test_later_data_leaves_an_earlier_outlook_unchanged(trained_db):
    start, _, peak = long_event(trained_db)
    model = flarecat.load_model(db=trained_db)
    for moment in (start + 5 * HOUR, peak + HOUR, peak + HOUR / 60):
        times = pd.date_range(end=moment, periods=40, freq="7h")
        with store.writing(trained_db) as session:
            before = [outlooks.outlooks_at(session, model, times, lead) for lead in (0, 3)]
            later = f"> timestamp '{moment}'"
            for statement in (
                f"delete from adopted_events where start_time {later}",
                f"update adopted_events set end_time = end_time + interval '9 days', "
                f"peak_pfu = 1e5 where end_time {later}",
                "update adopted_events set flare_id = null",
                "delete from event_onsets",
                f"delete from proton_samples where time {later}",
                "update adopted_flares set caused_spe = not caused_spe",
                f"update adopted_flares set peak_flux_wm2 = 1e-3 where peak_time {later}",
                "update adopted_flares set longitude_deg = -80, fluence_jm2 = 2 * fluence_jm2, "
                f"end_time = end_time + interval '1 hour' where end_time {later}",
                "update adopted_eruptions set has_cme = true, cme_speed_kms = 3000, "
                f"cme_width_deg = 360 where cme_known_at {later}",
                f"update adopted_eruptions set type_ii = true where type_ii_known_at {later}",
                f"delete from watched_spans where start_time {later}",
                f"update watched_spans set end_time = '{moment}' where end_time {later}",
            ):
                session.execute(statement)
            after = [outlooks.outlooks_at(session, model, times, lead) for lead in (0, 3)]
        pd.testing.assert_frame_equal(pd.concat(before), pd.concat(after))


def test_an_outlook_is_the_same_alone_as_among_others(trained_db):
    start, _, _ = long_event(trained_db)
    times = pd.date_range(start - 60 * HOUR, periods=4, freq="50h")
    with store.reading(trained_db) as session:
        together = outlooks.outlooks_at(session, flarecat.load_model(db=trained_db), times)
    alone = [at(trained_db, time)["probability"] for time in times]
    assert alone == pytest.approx(together["probability"].tolist(), rel=1e-9)


def test_daily_rows_are_stored_once_marked_and_verified(trained_db):
    days = flarecat.outlook(db=trained_db, since="2003-06-01", until="2005-03-01")
    assert days["day"].tolist() == list(pd.date_range("2003-06-01", "2005-03-01"))
    assert (days["as_of"] == days["day"] - 3 * HOUR).all() and days["new"].all()
    assert (days["window_end"] == days["day"] + 24 * HOUR).all()
    held_out = days["day"].dt.year == 2004
    assert not days["trained_on"][held_out].any() and days["trained_on"][~held_out].mean() > 0.95
    assert not flarecat.outlook(db=trained_db, since="2004-01-01", until="2004-02-01")["new"].any()

    truth = flarecat.sql("select day, had_10_pfu, event_running as ran from days", db=trained_db)
    days = days.merge(truth, on="day")
    assert (days["event_running"] == days["ran"]).all()
    stored = column(trained_db, "select outcome from outlooks order by day")
    assert stored == days["had_10_pfu"].tolist()
    scored = days[~days["trained_on"]]
    found = flarecat.sql("select * from outlook_verification", db=trained_db).set_index(
        "which_days"
    )
    for name, some in {"all": scored, "no event running": scored[~scored["ran"]]}.items():
        had = some["had_10_pfu"].to_numpy(float)
        brier = ((some["probability"] - had) ** 2).mean()
        assert found.loc[name, ["verified", "positives"]].tolist() == [len(some), had.sum()]
        assert found.loc[name, "brier_skill"] == pytest.approx(1 - brier / had.var())
        assert found.loc[name, "persistence_brier"] == pytest.approx((some["ran"] != had).mean())

    flarecat.remove_model(1, db=trained_db)
    assert rows(trained_db, "select * from issued_outlooks") == []


def test_swpc_is_scored_on_the_same_days_and_is_no_input(trained_db, tmp_path):
    before = flarecat.outlook(db=trained_db, since="2004-03-01", until="2004-03-10")
    change(
        trained_db,
        "insert into daily_forecast_records (record_id, file_id, line, row_hash, raw, start_time, "
        "day_1_probability) values (1, 1, 1, '', '', '2004-03-04', 0.5)",
    )
    after = flarecat.outlook(db=trained_db, since="2004-03-01", until="2004-03-10")
    assert after["probability"].equals(before["probability"])
    [had] = column(trained_db, "select had_10_pfu from days where day = '2004-03-05'")
    query = "select verified, swpc_days, swpc_brier, paired_brier from outlook_verification"
    [found] = rows(trained_db, query + " where which_days = 'all'")
    assert found == pytest.approx((10, 1, 0.25, (after["probability"][4] - had) ** 2))


def test_a_job_every_five_minutes_stores_little_and_one_row_a_day(trained_db):
    model, evening = flarecat.load_model(db=trained_db), datetime(2007, 5, 1, 20, 45)
    with store.writing(trained_db) as session:
        stored = [
            len(outlooks.keep_current(session, model, evening + minutes * HOUR / 60))
            for minutes in (0, 5, 10, 17, 22, 27, 7 * 60)
        ]
    assert stored == [2, 0, 0, 1, 0, 0, 1]
    assert rows(trained_db, "select day, as_of from outlooks where day is not null order by 1") == [
        (datetime(2007, 5, 1), datetime(2007, 4, 30, 21)),
        (datetime(2007, 5, 2), datetime(2007, 5, 1, 21)),
    ]
    # A revision with hindsight does not replace the one that was issued in time.
    change(trained_db, "update issued_outlooks set probability = 0.5")
    assert flarecat.outlook(db=trained_db, since="2007-05-01", until="2007-05-02")["new"].all()
    query = "select verified, issued_in_time, brier from outlook_verification"
    assert rows(trained_db, query)[0] == pytest.approx((2, 1, 0.125), abs=1e-3)


def test_what_was_not_watched_is_not_taken_for_quiet(trained_db, caplog):
    quiet = at(trained_db, "2008-06-10")
    assert pd.isna(quiet["missing_inputs"]) and not quiet["event_running"]
    change(trained_db, "update watched_spans set end_time = '2008-06-09' where kind = 'flare'")
    stale = at(trained_db, "2008-06-10")
    assert stale["missing_inputs"] == "flares" and stale["probability"] > quiet["probability"]
    assert "No flare list was watching" in caplog.text
    change(trained_db, "delete from watched_spans where kind <> 'flare'")
    blind = at(trained_db, "2008-06-10")
    assert blind["missing_inputs"] == "flares,events,cmes" and pd.isna(blind["event_running"])
    assert blind["probability"] > stale["probability"]
    assert "Nothing shows whether a proton event was running" in caplog.text


def test_a_flare_that_was_seen_counts_despite_a_hole(trained_db):
    _, _, peak = long_event(trained_db)
    whole = at(trained_db, peak + HOUR)
    change(
        trained_db,
        f"update watched_spans set start_time = '{peak - HOUR}' where kind = 'flare' "
        f"and start_time < '{peak}' and end_time > '{peak}'",
    )
    with_hole = at(trained_db, peak + HOUR)
    assert with_hole["missing_inputs"] == "flares"
    assert with_hole["probability"] > whole["probability"] / 2


def test_an_event_with_no_known_end_is_not_taken_to_be_over(trained_db):
    start, _, _ = long_event(trained_db)
    change(
        trained_db,
        "update adopted_events set end_time = null, peak_time = null, seen_until = null",
        "delete from proton_samples",
        "delete from watched_spans where source = 'flux'",
    )
    row = at(trained_db, start + 2 * HOUR)
    assert pd.isna(row["event_running"]) and row["probability"] > 0.9
    assert row["driven_by"] == "an event was running when last seen"


def test_detected_events_say_what_is_running_whatever_comes_later(trained_db, tmp_path):
    start, model = datetime(2020, 1, 1), flarecat.load_model(db=trained_db)
    storm = [QUIET] * 48 + [40] * 36 + [8] * 18 + [20] * 12 + [5] * 60
    # By sample: before the onset is declared, once it is, in a dip, after it, and after the end.
    expected = {49: False, 50: True, 98: False, 105: True, 130: False, len(storm) - 1: False}
    times, live = [start + n * HOUR / 12 for n in expected], []
    for newest, time in zip(expected, times, strict=True):
        (file := tmp_path / f"{newest}.csv").write_text(flux_table(start, storm[: newest + 1]))
        flarecat.import_files(file, db=trained_db)
        with store.reading(trained_db) as session:
            live.append(outlooks.outlooks_at(session, model, [time]))
        if newest == 105:  # The flux stops in the storm.
            assert at(trained_db, time + HOUR / 4)["event_running"]
            lost = at(trained_db, time + 2 * HOUR)
            assert pd.isna(lost["event_running"]) and lost["probability"] > 0.9
    with store.reading(trained_db) as session:
        with_hindsight = outlooks.outlooks_at(session, model, times)
    assert with_hindsight["event_running"].tolist() == list(expected.values())
    pd.testing.assert_frame_equal(pd.concat(live, ignore_index=True), with_hindsight)


def test_a_gap_in_a_storm_has_the_same_outlook_once_the_flux_is_back(trained_db, tmp_path):
    start, storm, chances = datetime(2020, 1, 1), [QUIET] * 48 + [40] * 36, []
    for flux in storm, storm + [None] * 48 + [40] * 12 + [QUIET] * 48:
        (tmp_path / "flux.csv").write_text(flux_table(start, flux))
        flarecat.import_files("flux.csv", db=trained_db)
        chances.append(at(trained_db, start + 9 * HOUR)["probability"])
    assert chances[0] == chances[1] > 0.9


def test_a_live_feed_that_stays_the_same_is_still_watching(db, publisher, set_clock):
    set_clock(lambda: now)
    first = datetime(2025, 3, 10, 12)
    times = (f"2025-03-05T10:{minute}0:00Z" for minute in range(3))
    publisher.put(swpc_live.URL, live_feed((*times, "C1.0", 1e-6)))
    # A week's feed that still has that flare after a month is stuck, and shows nothing more.
    for later_h, watched_h in {0: 0, 20: 20, 30 * 24: 20}.items():
        now = first + later_h * HOUR
        flarecat.ingest("swpc-live", db=db, mirror=publisher.root)
        with store.reading(db) as session:
            watched = Observed.read(session, now, now).flares_watched
        assert watched.ends.tolist() == [hours(first) + watched_h]


def test_the_documented_study_of_days_has_no_feature_of_the_day_itself(trained_db):
    [query] = re.findall(r'--query "(.*?)"', (ROOT / "docs/outlook.md").read_text(), re.DOTALL)
    before = flarecat.sql(query, db=trained_db).set_index("day")
    day = before.index[before["had_10_pfu"]][5]
    change(
        trained_db,
        "update adopted_flares set goes_class = 'X9.0', peak_flux_wm2 = 9e-4 "
        f"where start_time >= '{day}'",
        f"delete from adopted_events where start_time >= '{day - 3 * HOUR}'",
    )
    after = flarecat.sql(query, db=trained_db).set_index("day")
    assert not after.loc[day, "had_10_pfu"]
    before, after = (each.drop(columns="had_10_pfu") for each in (before, after))
    assert after[:day].equals(before[:day]) and not after.loc[before.index].equals(before)


def test_the_command(trained_db, cli, tmp_path):
    _, _, peak = long_event(trained_db)
    past = cli("outlook", "--db", trained_db, "--as-of", peak + HOUR, "--model", 1)
    assert f"From {peak + HOUR:%Y-%m-%d %H:%M} UTC for 24 hours" in past.stdout
    assert "Driven by: event_to_come x" in past.stdout and "simulated" in past.stderr
    assert "`flarecat ingest`" not in cli("outlook", "--db", trained_db).stderr
    change(trained_db, "update models set simulated = false")
    now = cli("outlook", "--db", trained_db)
    assert "Not watched: flares, events" in now.stdout and "`flarecat ingest`" in now.stderr
    assert column(trained_db, "select day from outlooks") == [None]
    span = "outlook", "--db", trained_db, "--since", "2007-01-01", "--until", "2007-01-03"
    assert cli(*span).stdout.splitlines()[2].startswith("2007-01-01  ")
    assert cli(*span, "--output", "days.csv").exit_code == 0
    assert len(pd.read_csv(tmp_path / "days.csv")[["day", "probability"]].dropna()) == 3
    assert len(json.loads(cli(*span, "--format", "json").stdout)) == 3
    refused = {
        "--as-of takes no --since": (*span, "--as-of", "2007-01-01"),
        "use `replay`": (*span, "--output", "days.png"),
        "days.txt": (*span, "--output", "days.txt"),
        "the next comes at 21:00": (*span[:4], "2199-01-01"),
        "has not come yet": (*span[:3], "--as-of", "2199-01-01"),
    }
    for message, arguments in refused.items():
        done = cli(*arguments)
        assert done.exit_code and message in done.stderr


def test_an_older_model_must_be_trained_again(trained_db):
    [text] = column(trained_db, "select parameters from models")
    older = {"forecaster": json.loads(text)["forecaster"]}
    change(trained_db, f"update models set parameters = '{json.dumps(older)}'")
    with pytest.raises(flarecat.FlarecatError, match="Run `flarecat train` again"):
        flarecat.outlook(db=trained_db)


@on_a_file
class TestOnOneBackend:
    def test_too_few_events_leave_it_out(self, simulated_db, caplog):
        with caplog.at_level(logging.INFO, "flarecat"):
            model = flarecat.train(db=simulated_db, where="start_time < '2001-01-01'")
        assert model.outlook is None and "It has no outlook" in caplog.text

    def test_no_forecast_that_it_learns_from_saw_its_own_label(self, simulated_db, monkeypatch):
        fit, forecast, seen, pairs = StagedModel.fit, outlook_fitting.with_forecasts, [], []

        def noting_fit(inputs, *others):
            seen.append((model := fit(inputs, *others), inputs.index))
            return model

        def noting_forecast(steps, inputs, model):
            (ids,) = (ids for fitted, ids in seen if fitted is model)
            pairs.append((ids, steps["start_time"]))
            return forecast(steps, inputs, model)

        monkeypatch.setattr(StagedModel, "fit", noting_fit)
        monkeypatch.setattr(outlook_fitting, "with_forecasts", noting_forecast)
        assert flarecat.train(db=simulated_db).outlook
        starts = dict(rows(simulated_db, "select flare_id, start_time from flares"))
        assert len(pairs) == 3
        for ids, forecast_starts in pairs:
            assert len(forecast_starts) and not forecast_starts.isin(map(starts.get, ids)).any()

    def test_held_out_events_teach_it_nothing(self, trained_db):
        # In the summer, so that it is no training time's last event.
        change(
            trained_db,
            "update adopted_events set start_time = '2004-06-01', end_time = '2004-08-01' "
            "where start_time = (select max(start_time) from adopted_events)",
        )
        again = flarecat.train(db=trained_db, where=TRAINING)
        assert again.outlook == flarecat.load_model(1, db=trained_db).outlook

    def test_a_filter_that_follows_the_events_hides_none(self, simulated_db):
        model = flarecat.train(db=simulated_db, where="not during_event")
        assert len(model.outlook.periods) == 1

    def test_it_needs_neither_scikit_learn_nor_scipy(self, trained_db):
        code = f"import flarecat, sys; flarecat.outlook(db={trained_db!r}); print(*sys.modules)"
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        assert not done.returncode and not {"sklearn", "scipy"} & set(done.stdout.split())


def test_each_rarer_target_is_a_part_of_the_wider_one():
    rng, count = np.random.default_rng(0), 3000
    names = ["event_to_come", "event_unseen", "activity", "cmes", "last_event", "strong_flares"]
    terms = pd.DataFrame(rng.normal(size=(count, len(names))), columns=names).assign(
        time=48.0 * np.arange(count), lead=3, flares_watched=True, event_running=0.0, still_runs=0
    )
    size = rng.normal(size=count) + terms["activity"].to_numpy()
    outcomes = {"spe": size > 1, "s2": size > 2, "s3": size > 3, "100mev": size > size.max() - 0.1}
    model = OutlookModel.fit(terms, outcomes, Delay(1, 1, 1, 0, 1), [[0, 1]])
    found, _ = model.predict(terms.assign(strong_flares=np.nan))
    assert list(found) == ["spe", "s2", "s3"]  # The last has too few events.
    assert ((found["s3"] < found["s2"]) & (found["s2"] < found["spe"])).all()
    for name, probability in found.items():
        assert probability.sum() == pytest.approx(outcomes[name].sum(), rel=0.1)


@given(
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 6)), max_size=6),
    st.integers(0, 40),
    st.integers(1, 8),
)
def test_stretches_agree_with_counting_hours(pairs, since, length):
    starts, lengths = np.array(pairs, float).reshape(-1, 2).T
    stretches, window = (
        Stretches.union(starts, starts + lengths),
        np.array([[since], [since + length]]),
    )
    instants = {each for start, n in pairs for each in range(start, start + n + 1)}
    whole_hours = {each for start, n in pairs for each in range(start, start + n)}
    asked = set(range(since, since + length))
    assert stretches.touch(*window)[0] == bool(asked & instants)
    assert stretches.cover(*window, but_for_h=1)[0] == (len(asked - whole_hours) <= 1)
    last = max((each for each in instants if each <= since), default=-np.inf)
    assert stretches.hours_since(window[0])[0] == since - last

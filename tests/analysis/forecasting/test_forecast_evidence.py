"""Forecasts as bursts and CMEs come in: live, as of a past time, and on the Scoreboard."""

import json
import re
import shutil
import subprocess
import sys
from datetime import timedelta

import pandas as pd
import pytest

import flarecat
from flarecat_analysis.features.flare_values import flares_by_id
from flarecat_analysis.features.registry import flare_inputs, minutes_until_known, stage_columns
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.period import utc_now
from flarecat_catalog.stages import STAGES
from tests.conftest import EARLY, on_a_file
from tests.lists import change, count

X2 = ["--class", "X2", "--start", "2009-03-01T10:02", "--peak", "10:21", "--end", "10:48"]
MINUTE = timedelta(minutes=1)


@pytest.fixture
def db(trained_db):
    return trained_db


@pytest.fixture
def parent(db):
    """A flare after the training that caused an event, with a type II burst and a CME."""
    query = (
        "select start_time, peak_time, end_time, e.* from adopted_flares "
        f"join flare_eruptions e using (flare_id) where not {EARLY} and caused_spe "
        "and e.type_ii and e.has_cme order by start_time"
    )
    return flarecat.sql(query, db=db).iloc[0]


def test_as_of_uses_nothing_later_and_stores_nothing(db, parent):
    def as_of(time):
        made = flarecat.forecast(db=db, as_of=time)
        assert (made["peak_time"] <= time).all() and "issued_at" not in made
        return made[made["flare_id"] == parent["flare_id"]]

    assert as_of(parent["peak_time"] - MINUTE).empty
    at_peak = as_of(parent["peak_time"]).iloc[0]
    assert at_peak["stage"] == "flare" and at_peak[["end_time", "fluence_jm2"]].isna().all()
    before, after = (as_of(parent["cme_known_at"] + n * MINUTE).iloc[0] for n in (-1, 0))
    assert (before["stage"], after["stage"]) == ("radio", "cme") and pd.isna(before["has_cme"])
    assert count(db, "issued_forecasts") == 0

    time = parent["type_ii_known_at"]
    expected = flarecat.forecast(db=db, as_of=time)
    change(
        db,
        f"delete from adopted_flares where start_time > '{time}'",
        f"update adopted_flares set caused_spe = null where not {EARLY}",
        f"update adopted_flares set fluence_jm2 = 9 where end_time > '{time}'",
        f"update adopted_eruptions set cme_speed_kms = 9 where cme_known_at > '{time}'",
        f"update adopted_eruptions set type_iv = not type_iv where type_iv_known_at > '{time}'",
    )
    pd.testing.assert_frame_equal(flarecat.forecast(db=db, as_of=time), expected)


@on_a_file
def test_as_of_takes_no_model_that_learnt_from_later_flares_unasked(db, caplog):
    flarecat.train(db=db)
    assert set(flarecat.forecast(db=db, as_of="2005-03-01")["model_id"]) == {1}
    with pytest.raises(FlarecatError, match="every model learnt from flares after 2003-03-01"):
        flarecat.forecast(db=db, as_of="2003-03-01")
    assert flarecat.forecast(db=db, model=2, as_of="2003-03-01")["trained_on"].all()
    assert "knows what came later" in caplog.text


def test_a_replay_is_the_forecasts_as_of_each_revision(db, parent, tmp_path):
    day = parent["start_time"].date()
    steps = flarecat.replay(day, day, db=db, output=tmp_path / "replay.png")
    assert steps.dtypes["warning_min"] == "Int64"
    steps = steps[steps["flare_id"] == parent["flare_id"]]
    assert list(steps["stage"].unique()) == ["flare", "radio", "cme"]
    for step in steps.itertuples():
        made = flarecat.forecast(db=db, as_of=step.as_of).set_index("flare_id")
        assert made.loc[step.flare_id, "probability"] == pytest.approx(step.probability)
        assert step.as_of + step.warning_min * MINUTE == step.onset_time
    assert (tmp_path / "replay.png").read_bytes().startswith(b"\x89PNG")


def test_a_live_forecast_is_revised_and_verified_stage_by_stage(db, parent):
    now, flare = utc_now().replace(microsecond=0), f"flare_id = {parent['flare_id']}"
    times = [f"'{now - minutes * MINUTE}'" for minutes in (200, 180, 150, -900)]
    change(
        db,
        f"update adopted_flares set start_time = {times[0]}, peak_time = {times[1]}, "
        f"end_time = {times[2]} where {flare}",
        f"update event_onsets set onset_time = {times[3]} where {flare}",
    )

    def report(values):
        change(db, f"update adopted_eruptions set {values} where {flare}")
        return flarecat.forecast(db=db, since=now - timedelta(days=1))

    unknown = "type_ii = null, type_iv = null, cme_speed_kms = null, cme_width_deg = null"
    first = report(f"{unknown}, has_cme = false, cme_known_at = {times[3]}").iloc[0]
    assert first["stage"] == "flare" and pd.isna(first["has_cme"])
    second = report("type_ii = true").iloc[0]
    assert second["stage"] == "radio" and second["probability"] >= first["probability"]
    halo = "has_cme = true, cme_speed_kms = 2000, cme_width_deg = 360"
    third = report(f"{halo}, cme_first_seen_time = {times[2]}")
    assert list(third.loc[0, ["stage", "revisions", "warning"]]) == ["cme", 2, True]
    body = flarecat.scoreboard(third)[0]["sep_forecast_submission"]
    assert body["mode"] == "forecast" and body["triggers"][1]["cme"]["speed"] == 2000

    scores = flarecat.sql("select * from forecast_verification", db=db).set_index("stage")
    for made in (first, second, third.iloc[0]):
        assert scores.loc[made["stage"], "brier"] == pytest.approx((1 - made["probability"]) ** 2)
    assert scores.loc["cme", "warned_before_onset"] == 1


def test_each_target_has_its_own_forecasts_and_scores(db):
    both = [flarecat.forecast(db=db, target=name) for name in ("spe", "s2")]
    assert list(both[0]["probability_s2"]) == list(both[1]["probability"])
    assert (both[0]["probability_s2"] <= both[0]["probability"]).all() and both[1]["new"].all()
    query = "select target, tp + fn as events from forecast_verification where stage = 'flare'"
    assert dict(flarecat.sql(query, db=db).to_numpy()) == {
        name: count(db, f"flares where caused_{name} and not {EARLY}") for name in ("spe", "s2")
    }


@on_a_file
def test_a_flare_in_the_future_does_not_move_the_window(db):
    flarecat.forecast(db=db)
    week = list(flarecat.forecast(db=db)["flare_id"])
    far = "start_time = '2090-01-01', peak_time = null, end_time = null"
    change(db, f"update adopted_flares set {far} where flare_id = 1")
    assert list(flarecat.forecast(db=db)["flare_id"]) == week


@on_a_file
def test_flares_outside_the_population_change_no_model_and_no_score(db, tmp_path):
    shutil.copy(db, without := tmp_path / "without.duckdb")
    chosen = "peak_flux_wm2 > 1e-5 and flare_id % 3 = 0"
    change(db, f"update adopted_flares set in_population = false where {chosen}")
    change(without, f"delete from adopted_flares where {chosen}")
    assert flarecat.train(db=db, where=EARLY).model == flarecat.train(db=without, where=EARLY).model
    assert len(flarecat.forecast(db=db)) > len(flarecat.forecast(db=without))
    query = "select * from forecast_verification order by stage"
    pd.testing.assert_frame_equal(flarecat.sql(query, db=db), flarecat.sql(query, db=without))


@on_a_file
def test_a_typed_flare_sharpens_with_its_evidence(db, cli):
    def forecast(*evidence):
        done = cli("forecast", *X2, "--position", "W50", *evidence, "--format", "json", "--db", db)
        (row,) = json.loads(done.stdout)
        return row["stage"], row["probability"]

    stages, chances = zip(
        forecast("--no-type-ii", "--no-type-iv", "--no-cme"),
        forecast("--no-type-ii", "--no-type-iv"),
        forecast(),
        forecast("--type-ii"),
        forecast("--type-ii", "--cme-speed", 1800, "--cme-width", "halo"),
        strict=True,
    )
    assert stages == ("cme", "radio", "flare", "radio", "cme") and list(chances) == sorted(chances)


@on_a_file
def test_the_scoreboard_keeps_to_what_the_ccmcs_writer_accepts(db, cli, tmp_path):
    def submission(*options):
        done = cli("forecast", *X2, *options, "--format", "scoreboard", "--db", db)
        return json.loads(done.stdout)["sep_forecast_submission"]

    old = ["--start", "2001-04-18T10:02", "--region", 9415, "--position", "S20W115"]
    body = submission(*old, "--cme-speed", 2465, "--cme-width", 360, "--cme-time", "10:54")
    flare, cme = body["triggers"]
    assert not {"location", "noaa_region"} & set(flare["flare"])
    assert cme == {"cme": {"start_time": "2001-04-18T10:54:00Z", "half_width": 180, "speed": 2465}}
    low, high = body["forecasts"]
    assert [each["energy_channel"]["min"] for each in (low, high)] == [10, 100]
    assert [each["threshold"] for each in low["probabilities"]][:2] == [10, 100]
    assert low["prediction_window"]["start_time"] == "2001-04-18T10:54:00Z"

    # It takes an all-clear only at 10 pfu above 10 MeV, and at 1 pfu above 100 MeV.
    assert "all_clear" not in submission("--target", "s2")["forecasts"][0]
    assert submission("--target", "100mev")["forecasts"][0]["all_clear"]["threshold"] == 1
    (folder := tmp_path / "out").mkdir()
    cli(
        "forecast",
        "--as-of",
        "2005-03-01",
        "--format",
        "scoreboard",
        "--output",
        folder,
        "--db",
        db,
    )
    for path in (paths := list(folder.iterdir())):
        assert re.fullmatch(r"flarecat_SIMULATED_1(\.[\dT-]+Z){2}\.\d+\.json", path.name)
        body = json.loads(path.read_text())["sep_forecast_submission"]
        assert body["mode"] == "historical" and body["issue_time"] > "2020"
    assert paths


@on_a_file
def test_forecasting_imports_no_fitting_library(db):
    program = f"import sys, flarecat; flarecat.forecast(db={db!r}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert not {"scipy", "sklearn", "skops", "sqlalchemy"} & set(done.stdout.decode().split())


@on_a_file
def test_a_cme_from_a_list_of_chosen_ones_is_used_but_not_scored(db, parent):
    flare, day = f"flare_id = {parent['flare_id']}", parent["start_time"].date()
    change(db, f"update adopted_eruptions set cme_known_at = null where {flare}")
    made = flarecat.forecast(db=db, since=day, until=day).query(flare.replace("=", "=="))
    assert made["stage"].item() == "cme"
    events = flarecat.sql("select stage, tp + fn from forecast_verification", db=db)
    assert {stage for stage, scored in events.to_numpy() if scored} == {"flare", "radio"}


@on_a_file
def test_an_estimated_end_counts_as_unknown(db, parent):
    flare, day = f"flare_id = {parent['flare_id']}", parent["start_time"].date()
    change(db, f"update adopted_flares set end_time_source = 'estimated' where {flare}")
    made = flarecat.forecast(db=db, since=day, until=day).query(flare.replace("=", "==")).iloc[0]
    assert pd.isna(made["end_time"]) and "decay" in made["missing_inputs"]
    row = flarecat.sql(f"select * from flares where {flare}", db=db)
    assert flarecat.load_model(db=db).predict_proba(row)[0, 1] == pytest.approx(made["probability"])


@on_a_file
def test_a_past_forecast_and_a_study_agree_on_when_each_input_was_known(db, parent):
    with store.reading(db) as session:
        flare = flares_by_id(session, [parent["flare_id"]])
        final = flare_inputs(session, flare, stage_columns("cme"))
        for stage in STAGES:
            columns = list(stage_columns(stage))
            (wait,) = minutes_until_known(flare, columns)
            time = parent["end_time"] + wait * MINUTE
            then, earlier = (
                flare_inputs(session, flare, columns, as_of=each) for each in (time, time - MINUTE)
            )
            pd.testing.assert_frame_equal(then, final[columns])
            assert earlier.count(axis=1).item() < then.count(axis=1).item()
    assert final["temperature"].notna().item()

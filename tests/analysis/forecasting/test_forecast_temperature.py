"""A temperature is judged against its own satellite's, from when it could be known."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import flarecat
from flarecat_analysis.features.flare_values import flares_by_id
from flarecat_analysis.features.registry import flare_inputs
from flarecat_analysis.features.temperature import deviations
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from tests.analysis.forecasting.test_forecast_evidence import X2
from tests.conftest import EARLY, on_a_file, simulate
from tests.lists import change

MINUTE = timedelta(minutes=1)


def measured(*runs, seed=0):
    """Runs of (count, origin, satellite, offset in log Tmax), and their true deviations."""
    rng = np.random.default_rng(seed)
    origin, satellite, offset = zip(*(run[1:] for run in runs for _ in range(run[0])), strict=True)
    flux, truth = -5 + rng.exponential(0.4, len(origin)), rng.normal(size=len(origin)).clip(-3, 3)
    start = pd.date_range("2001-01-01", periods=len(origin))
    flares = {
        "start_time": start,
        "over": start + 30 * MINUTE,
        "peak_flux_wm2": 10**flux,
        "tmax_mk": 10 ** (1.95 + 0.16 * flux + np.array(offset) + 0.06 * truth),
        "thermal_origin": origin,
        "thermal_satellite": pd.array(satellite, "Int64"),
    }
    return pd.DataFrame(flares), truth


def judged(flares):
    return deviations(flares, flares, "tmax_mk")


@pytest.mark.parametrize("second", [("tebbs", 16), ("njit", 15), ("import:mine", None)])
def test_an_instruments_calibration_is_no_signal(second):
    flares, truth = measured((300, "tebbs", 15, 0), (300, *second, -0.15))
    errors = judged(flares) - truth
    for settled in errors[100:300], errors[400:]:
        assert settled.count() == len(settled) and settled.abs().mean() < 0.2


def test_a_new_satellite_starts_from_its_origin_at_half_weight_and_a_new_origin_waits():
    flares, truth = measured((500, "tebbs", 15, 0.1), (1, "tebbs", 16, 0.1), (6, "njit", 16, 0))
    found = judged(flares)
    assert abs(truth[500]) > 0.5 and found[500] == pytest.approx(truth[500] / 2, abs=0.05)
    assert list(found[501:].notna()) == [False] * 5 + [True]


@pytest.mark.parametrize("seed", range(4))
def test_later_flares_and_the_others_that_are_asked_about_change_nothing(seed):
    flares, _ = measured((20, "tebbs", 8, 0), (9, "njit", 8, 0.1), (20, "tebbs", 12, 0), seed=seed)
    for row in np.random.default_rng(seed).choice(len(flares), 5):
        alone = deviations(flares.loc[[row]], flares[:row], "tmax_mk")
        assert alone.item() == pytest.approx(judged(flares)[row], nan_ok=True)


def train_and_measure(db):
    """The simulated table's values, which train the model, become those of `derive`."""
    change(db, "update flare_records set tmax_mk = tmax_mk * 0.8 where stated_spe")
    flarecat.train(db=db, where=EARLY)
    change(
        db,
        "insert into tebbs_measurements (flare_id, start_time, tmax_mk, rise_tmax_mk, emmax_1e49, "
        "satellite, censored, provisional) select flare_id, start_time, tmax_mk * 1.3, tmax_mk, 1, "
        "16, false, false from flares where tmax_mk is not null",
        "update flare_records set tmax_mk = null, emmax_1e49 = null, is_thermal = false",
    )


@pytest.fixture
def db(copy_of):
    return copy_of(simulate, train_and_measure)


@pytest.fixture
def flare(db):
    query = f"select * from flares where not {EARLY} and goes_class like 'X%' and tmax_mk > 0"
    return flarecat.sql(f"{query} order by start_time", db=db).iloc[0]


def forecast_of(db, flare, **options):
    day = flare["start_time"].date()
    made = flarecat.forecast(db=db, since=day, until=day, **options)
    return made[made["flare_id"] == flare["flare_id"]].iloc[0]


def remeasure(db, flare, values):
    change(db, f"update tebbs_measurements set {values} where flare_id = {flare['flare_id']}")
    return forecast_of(db, flare)


def test_another_origin_needs_no_training_and_a_revised_temperature_revises(db, flare):
    first = forecast_of(db, flare)
    assert (first["tmax_mk"], first["tmax_kind"]) == (flare["tmax_mk"], "final")
    hot, cool = (remeasure(db, flare, f"tmax_mk = {tmax}") for tmax in (50, 15))
    assert (cool["new"], cool["revisions"], cool["tmax_mk"]) == (True, 2, 15)
    assert (hot["relative_temperature"], cool["relative_temperature"]) == (3, -3)
    assert cool["flare_probability"] > first["flare_probability"] > hot["flare_probability"]
    assert "temperature x" in cool["moved_by"] and "temperature /" in hot["moved_by"]
    row = flarecat.sql(f"select * from flares where flare_id = {flare['flare_id']}", db=db)
    assert flarecat.load_model(db=db).predict_proba(row)[0, 1] == pytest.approx(cool["probability"])


@on_a_file
def test_the_rise_is_known_at_the_peak_and_the_whole_at_the_end(db, flare):
    peak, end, day = flare["peak_time"], flare["end_time"], flare["start_time"].date()
    early, late = (forecast_of(db, flare, as_of=time) for time in (peak, end))
    assert early["tmax_mk"] == pytest.approx(flare["tmax_mk"] / 1.3)
    assert (early["tmax_kind"], late["tmax_kind"]) == ("provisional", "final")
    # Each is judged against its own kind, so the factor between them is no signal.
    assert early["relative_temperature"] == pytest.approx(late["relative_temperature"], abs=0.05)
    replayed = flarecat.replay(day, day, db=db).set_index(["flare_id", "as_of"])["probability"]
    for made in early, late:
        assert replayed[made["flare_id"], made["as_of"]] == pytest.approx(made["probability"])
    with store.reading(db) as session:
        known = flares_by_id(session, [flare["flare_id"]])
        rising = flare_inputs(session, known, ["relative_temperature"], as_of=peak - MINUTE)
    assert rising.isna().all(axis=None)

    for unfinished in "provisional = true, emmax_1e49 = null", "failure = 'gap', tmax_mk = null":
        live = remeasure(db, flare, unfinished)
        names = ["tmax_mk", "tmax_kind", "relative_temperature"]
        assert list(live[names]) == list(early[names])


@on_a_file
def test_a_censored_value_can_show_heat_but_not_coolness(db, flare):
    unmeasured = remeasure(db, flare, "tmax_mk = null, rise_tmax_mk = null")
    low, high = (remeasure(db, flare, f"censored = true, tmax_mk = {tmax}") for tmax in (15, 50))
    assert low["probability"] == unmeasured["probability"] > high["probability"]
    assert "temperature" in low["missing_inputs"] and high["tmax_kind"] == "censored"


@on_a_file
def test_a_typed_temperature_is_judged_against_the_last_instrument(db, cli):
    plain, cool = (cli("forecast", "--db", db, *X2, *tmax) for tmax in ([], ["--tmax", "18"]))
    assert "tebbs on GOES-16" in cool.stderr and "temperature x" in cool.stdout
    assert "judged" not in plain.stderr and "temperature x" not in plain.stdout
    stored = flarecat.sql("select tmax_mk from forecasts order by forecast_id", db=db)
    assert list(stored["tmax_mk"].fillna(0)) == [0, 18]
    change(db, "delete from tebbs_measurements")
    assert "no use of --tmax" in cli("forecast", "--db", db, *X2, "--tmax", "18").stderr


@on_a_file
def test_a_temperature_that_is_not_used_is_not_said_to_be_judged(db, cli):
    def stderr(model):
        return cli("forecast", "--db", db, "--model", model, *X2, "--tmax", "18").stderr

    without = flarecat.train(db=db, method="forecaster:temperature=false", where=EARLY)
    other = flarecat.train(db=db, method="logistic", features="flux", where=EARLY)
    said = [stderr(without.model_id), stderr(other.model_id)]
    few = "select flare_id from flares where goes_class like 'X%' order by start_time limit 2"
    change(db, f"delete from tebbs_measurements where flare_id not in ({few})")
    for text in [*said, stderr(1)]:
        assert "no use of --tmax" in text and "judged" not in text


@on_a_file
def test_a_typed_temperature_far_from_the_usual_is_queried(db, cli):
    usual, logarithm = (cli("forecast", "--db", db, *X2, "--tmax", t) for t in ("22", "7.3"))
    assert "standard deviations" in logarithm.stderr and "deviations" not in usual.stderr


@pytest.mark.parametrize("tmax", [1.8e7, 1.5, float("nan"), "hot"])
def test_a_typed_temperature_is_in_megakelvin(tmax):
    with pytest.raises(UsageError, match="--tmax"):
        flarecat.typed_flare("X2", "2025-03-01 10:02", tmax=tmax)

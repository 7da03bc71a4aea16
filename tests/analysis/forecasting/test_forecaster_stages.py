import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from flarecat_analysis.models.estimator import Forecaster
from flarecat_analysis.models.explanation import moved_by, odds_factors
from flarecat_analysis.models.staged import StagedModel
from tests.analysis.forecasting.test_forecaster_model import draw, without

CME = ["has_cme", "cme_speed_kms", "cme_width_deg", "cme_westward"]
BURSTS = ["type_ii", "type_iv"]


def erupting(count, seed):
    """Complete inputs of every stage, labels by target, and the true probabilities of `spe`."""
    inputs, rng = draw(count, seed)[0], np.random.default_rng(seed + 100)
    size = inputs["fluence"] + 1.6
    seen = rng.random(count) < expit(0.5 + 1.5 * size)
    speed = 10 ** (2.8 + 0.15 * size + rng.normal(0, 0.17, count))
    width = np.minimum(130 * speed / 650 * rng.lognormal(0, 0.5, count), 360)
    eruption = seen * np.log10(speed / 300).clip(0) * np.log10(width / 30).clip(0)
    connection = -(((inputs["longitude"] - 55) / 90) ** 2)
    log_odds = (-5 + 2 * size + 7 * eruption + 2 * connection).to_numpy()
    drawn = log_odds + rng.logistic(size=count)
    inputs = inputs.assign(
        has_cme=seen * 1.0,
        cme_speed_kms=seen * speed,
        cme_width_deg=seen * width,
        cme_westward=seen * np.sin(np.radians(inputs["longitude"])),
        **{name: 1.0 * (rng.random(count) < expit(-2.5 + 6 * eruption)) for name in BURSTS},
    )
    labels = {name: 1.0 * (drawn > cut) for name, cut in {"spe": 0, "s2": 2, "s3": 4}.items()}
    return inputs, labels, expit(log_odds)


@pytest.fixture(scope="module")
def model():
    inputs, labels, _ = erupting(10_000, 0)
    unwatched = np.arange(10_000) % 5
    inputs = without(without(inputs, CME, unwatched == 0), BURSTS, unwatched < 2)
    return StagedModel.fit(inputs, labels)


@pytest.fixture(scope="module")
def fresh():
    return erupting(10_000, 1)


def test_every_stage_is_calibrated_and_sharper_than_the_last(model, fresh):
    inputs, _, truth = fresh
    errors = []
    for stage in ("flare", "radio", "cme"):
        probability = model.probability(inputs, "spe", stage)
        for rows in (probability > 0.3, probability <= 0.3):
            assert probability[rows].mean() == pytest.approx(truth[rows].mean(), rel=0.12)
        errors.append(((probability - truth) ** 2).mean())
    assert errors[0] > errors[1] > 10 * errors[2]


@pytest.mark.parametrize("gaps", [["type_iv"], ["cme_width_deg"], ["cme_speed_kms"], BURSTS])
def test_what_is_not_yet_known_is_averaged_over(model, fresh, gaps):
    inputs = without(fresh[0], CME) if gaps == ["type_iv"] else fresh[0]
    inputs = inputs[inputs["has_cme"] != 0]
    whole, averaged = (model.probability(each, "spe") for each in (inputs, without(inputs, gaps)))
    assert averaged.mean() == pytest.approx(whole.mean(), rel=0.08)
    assert not np.allclose(whole, averaged, rtol=0.02)


def test_no_cme_yet_is_not_no_cme(model, fresh):
    waiting = without(fresh[0][:500], [*CME, *BURSTS])
    assert set(model.stage_of(waiting)) == {"flare"}
    not_yet = model.probability(waiting, "spe")
    assert np.array_equal(not_yet, model.probability(fresh[0][:500], "spe", "flare"))
    assert (model.probability(waiting.assign(**dict.fromkeys(CME, 0.0)), "spe") < not_yet).all()


def test_no_cme_never_raises_a_forecast(model, fresh):
    # Far below the training flares, the stages' different slopes make them cross.
    small = without(fresh[0][:500], CME)
    small = small.assign(flux=small["flux"] - 3, fluence=small["fluence"] - 4)
    for flares in small, without(small, BURSTS):
        after = model.probability(flares.assign(**dict.fromkeys(CME, 0.0)), "spe")
        assert (after <= model.probability(flares, "spe")).all()


def test_more_evidence_of_an_eruption_never_lowers_a_forecast(model, fresh):
    flares = without(fresh[0][:300], [*CME, *BURSTS])
    answers = [(0, 0), (0, np.nan), (np.nan, np.nan), (1, np.nan), (1, 1)]
    by_bursts = [model.probability(flares.assign(type_ii=a, type_iv=b), "spe") for a, b in answers]
    by_speed = [
        model.probability(flares.assign(has_cme=1.0, cme_speed_kms=speed), "spe")
        for speed in (100, 400, 900, 1800, 3000)
    ]
    assert (np.diff(by_bursts, axis=0) >= 0).all()
    assert (np.diff(by_speed, axis=0) >= -1e-12).all()
    assert by_bursts[0].mean() < by_bursts[2].mean() < by_bursts[3].mean()


def test_an_earlier_stage_knows_nothing_of_a_later_one(model, fresh):
    inputs = fresh[0][:500]
    radio = model.probability(inputs, "spe", "radio")
    assert np.array_equal(radio, model.probability(without(inputs, CME), "spe"))


def test_a_cmes_direction_places_only_a_flare_without_a_position(model, fresh):
    located = fresh[0].query("has_cme == 1")[:50]
    for flares, placed in (located, False), (without(located, ["longitude"]), True):
        east, west = (model.probability(flares.assign(cme_westward=x), "spe") for x in (-1, 1))
        assert (west > east).all() == placed and np.array_equal(west, east) != placed


def test_larger_events_are_calibrated_and_never_likelier(model, fresh):
    inputs, labels, _ = fresh
    extreme = inputs.assign(flux=inputs["flux"] + np.linspace(-4, 4, len(inputs)), rise=-5.0)
    for stage in model.stages:
        for name, label in labels.items():
            # The counts of both the training draw and this one scatter.
            expected = pytest.approx(label.sum(), abs=3 * np.sqrt(2 * label.sum()))
            assert model.probability(inputs, name, stage).sum() == expected
        chances = [model.probability(extreme, name, stage) for name in labels]
        assert (np.diff(chances, axis=0) <= 0).all()


def test_the_factors_lead_from_the_base_rate_to_the_forecast(model, fresh):
    inputs = without(fresh[0][:200], ["decay", "type_iv"])
    factors = odds_factors(model, inputs, "spe", 0.05)
    expected = logit(model.probability(inputs, "spe")) - logit(0.05)
    assert list(np.log(factors).sum(axis=1)) == pytest.approx(list(expected))
    assert (factors["type_iv"] == 1).all()
    flare = inputs[:1].assign(flux=-4.0, fluence=-0.8, longitude=-80.0, type_ii=1.0)
    fast = flare.assign(has_cme=1.0, cme_speed_kms=2500.0, cme_width_deg=360.0)
    none = flare.assign(**dict.fromkeys(CME, 0.0))
    with_cme, no_cme = moved_by(model, pd.concat([fast, none]), "spe", 0.05)
    assert all(part in with_cme for part in ("cme_speed x", "longitude /", "type_ii x"))
    assert "no_cme /" in no_cme and "cme_speed" not in no_cme


def test_json_keeps_every_stage(model, fresh):
    inputs = without(fresh[0][:200], ["type_iv", "cme_width_deg"])
    loaded = StagedModel.from_numbers(json.loads(json.dumps(asdict(model)["models"])))
    assert np.array_equal(loaded.probability(inputs, "s2"), model.probability(inputs, "s2"))


def test_a_stage_that_nothing_watched_is_left_out_or_refused():
    inputs, labels, _ = erupting(1500, 2)
    assert StagedModel.fit(without(inputs, BURSTS), labels).stages == ["flare", "cme"]
    assert StagedModel.fit(without(inputs, CME), labels).stages == ["flare", "radio"]
    with pytest.raises(ValueError, match="list of CMEs was watching"):
        Forecaster(stage="cme").fit(without(inputs, CME), labels["spe"])

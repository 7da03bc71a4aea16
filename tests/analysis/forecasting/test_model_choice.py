"""Which model forecasts, which flares it may be asked about, and removing it."""

from pathlib import Path

import pandas as pd
import pytest

import flarecat
from flarecat_catalog.errors import FlarecatError, UsageError
from tests.catalog.test_schema import alembic
from tests.conftest import EARLY, on_a_file
from tests.lists import change, count

YEAR = {"since": "2005-01-01", "until": "2005-12-31"}
MONTH = {"since": "2005-01-01", "until": "2005-01-31"}


def test_a_removed_model_takes_its_forecasts_along_and_its_id_is_not_reused(simulated_db):
    db, options = simulated_db, {"method": "logistic", "features": "list", "where": EARLY}
    for _ in range(2):
        flarecat.train(db=db, **options)
        issued = len(flarecat.forecast(db=db, **MONTH))
    flarecat.remove_model(2, db=db)
    assert count(db, "issued_forecasts") == issued > 0
    assert set(flarecat.forecast(db=db, **MONTH)["model_id"]) == {1}
    assert flarecat.status(db=db).problems == []
    with pytest.raises(FlarecatError, match="no model 2"):
        flarecat.remove_model(2, db=db)
    assert flarecat.train(db=db, **options).model_id == 3


def test_a_forecaster_needs_no_labels_for_the_other_targets():
    flarecat.import_files(Path(__file__).with_name("cases") / "labelled_flares.csv")
    assert list(flarecat.train().estimator.models) == ["spe"]


def test_a_sensitive_forecaster_warns_at_its_own_threshold(simulated_db):
    db = simulated_db
    plain = flarecat.train(db=db, where=EARLY)
    flarecat.train(db=db, where=EARLY, method="forecaster-sensitive")
    made = flarecat.forecast(db=db, **YEAR)
    expected = flarecat.forecast(db=db, model=1, **YEAR)
    assert list(made["warning"]) == list(expected["sensitive_warning"]) != list(expected["warning"])

    # As release 0.2.0 stored it.
    change(db, "update model_thresholds set threshold = 0.3 where model_id = 2")
    alembic(db, "downgrade", "0008")
    stored = [flarecat.load_model(number, db=db).thresholds for number in (1, 2)]
    assert stored[0] == plain.thresholds
    assert all(each.threshold == each.sensitive_threshold for each in stored[1].values())


def test_a_trial_replaces_no_forecaster_and_keeps_to_flares_like_its_own(trained_db, caplog):
    db = trained_db
    large = f"{EARLY} and peak_flux_wm2 >= 1e-5"
    flarecat.train(db=db, where=large, method="logistic", features="list")
    every = flarecat.forecast(db=db, **YEAR)
    assert set(every["model_id"]) == {1}

    with caplog.at_level("INFO", "flarecat"):
        made = flarecat.forecast(db=db, model=2, **YEAR)
    is_large = every["goes_class"].str[0].isin(["M", "X"])
    assert list(made["flare_id"]) == list(every["flare_id"][is_large]) != []
    assert f"no flare below M1.0. Such flares passed over: {(~is_large).sum():,}," in caplog.text
    with pytest.raises(UsageError, match=r"trained on no flare below M1\.0"):
        small = flarecat.typed_flare("B5", "2005-03-01 10:00", peak="10:10", end="10:20")
        flarecat.forecast(db=db, model=2, flare=small)
    rows = flarecat.forecast(db=db, model=2, query=f"select * from flares where not {EARLY}")
    assert list(rows["probability"].notna()) == list(rows["goes_class"].str[0].isin(["M", "X"]))


@on_a_file
@pytest.mark.parametrize(
    "like_them", ["peak_flux_wm2 < 1e-4", "longitude_deg > 0", "type_ii", "duration_min > 20"]
)
def test_any_cut_of_the_training_flares_limits_the_model(simulated_db, like_them):
    db = simulated_db
    flarecat.train(db=db, where=like_them)
    made = set(flarecat.forecast(db=db, since="2002-01-01", until="2003-12-31")["flare_id"])
    query = (
        f"select flare_id, {like_them} as alike from flares where year(start_time) in (2002, 2003)"
    )
    alike = flarecat.sql(query + " and caused_spe is not null", db=db).dropna()
    assert list(alike["flare_id"].isin(made)) == list(alike["alike"])
    assert 0 < alike["alike"].sum() < len(alike)


@on_a_file
def test_the_forecaster_forecasts_a_flare_that_breaks_every_record(trained_db):
    evidence = {"position": "W115", "cme_speed": 4900, "cme_width": "halo"}
    flare = flarecat.typed_flare("X90", "2009-03-01 10:00", peak="14:00", end="23:00", **evidence)
    assert flarecat.forecast(db=trained_db, flare=flare)["warning"].item()


@on_a_file
def test_a_catalogue_that_stopped_long_ago_says_so(simulated_db, cli):
    flarecat.train(db=simulated_db)
    newest = flarecat.sql("select max(start_time) from flares", db=simulated_db).iloc[0, 0]
    for options in ([], ["--since", "2024-01-01"], ["--as-of", "2024-01-01"]):
        done = cli("forecast", *options, "--output", "out.csv", "--db", simulated_db)
        assert f"newest flare is of {newest:%Y-%m-%d}" in done.stderr


@on_a_file
def test_a_replay_takes_the_users_own_features(simulated_db, cli):
    db = simulated_db
    extra = flarecat.sql("select flare_id, ln(peak_flux_wm2) as mine from flares", db=db)
    extra.to_csv("mine.csv", index=False)
    flarecat.train(db=db, method="logistic", features="list", extra=extra, where=EARLY)
    steps = flarecat.replay(**MONTH, db=db, extra="mine.csv")
    made = flarecat.forecast(**MONTH, db=db, extra=extra)
    pd.testing.assert_series_equal(steps["probability"], made["probability"])
    assert list(steps["as_of"]) == list(made["end_time"])
    days = ["--since", "2005-01-01", "--until", "2005-01-02"]
    assert cli("replay", *days, "--extra", "mine.csv", "--db", db).exit_code == 0

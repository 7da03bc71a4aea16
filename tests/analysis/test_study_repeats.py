"""An author's own split, features by time, and a study repeated from what it stored."""

import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import flarecat
from flarecat_analysis.features.extra import extra_features
from flarecat_analysis.features.flare_values import given_flares
from flarecat_analysis.features.registry import flare_inputs
from flarecat_catalog import store
from tests.analysis.studies import notes, numbers
from tests.conftest import on_a_file

QUICK = {"label": "y", "methods": "logistic", "jobs": 1}


def table(rows, seed, first_patient=0):
    random = np.random.default_rng(seed)
    x, patient = random.normal(size=rows), first_patient + np.arange(rows) // 4
    guard = random.choice(["none", "1.0", "steel"], rows)
    label = np.where(x + random.normal(size=rows) > 1, "high", "low")
    return pd.DataFrame({"patient": patient, "x": x, "guard": guard, "y": label})


def test_a_test_file_is_read_as_the_training_rows_are(cli):
    table(200, 0).to_csv("train.csv", index=False)
    test = table(80, 1, first_patient=50).assign(guard="1.0")
    test.assign(y=test["y"] + ".")[["y", "guard", "x", "patient"]].to_csv("test.csv", index=False)
    study = flarecat.study(rows="train.csv", test="test.csv", **QUICK)
    rows, ((trained, tested),) = study.rows, study.splits
    assert len(trained) == 200 and set(rows["guard"][tested]) == {"1.0"}
    assert sorted(rows["x"][tested]) == pytest.approx(sorted(test["x"]))
    assert "test rows" not in notes(study)
    assert not cli(*shlex.split(study.command)[1:]).exit_code
    assert numbers(flarecat.results()).equals(numbers(study))


def test_test_rows_that_share_groups_or_copies_draw_a_caution():
    rows = table(200, 0)
    shared = flarecat.study(rows=rows, test=table(80, 1, first_patient=45), **QUICK)
    assert "20 of the 80 test rows share their patient" in notes(shared)
    rows = rows.drop(columns="patient").assign(z=rows["x"] ** 2, w=np.sin(9 * rows["x"]))
    assert "60 of the 60 test rows are copies" in notes(
        flarecat.study(rows=rows, test=rows[:60], **QUICK)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": table(40, 1).drop(columns="x")}, "lacks columns of the training rows: x"),
        ({"test": table(40, 1).assign(x="big")}, "--test: row 1 has 'big' for x"),
        ({"test": table(40, 1).assign(y="low")}, "test rows must have both"),
        ({"test": table(40, 1), "split": "years"}, "split of its own"),
        ({"test": table(40, 1), "repeats": 3}, "--repeats goes with"),
        ({"again": 1}, "takes no option that changes it"),
    ],
)
def test_a_bad_test_table_or_repeat_is_refused(options, message):
    with pytest.raises(flarecat.UsageError, match=message):
        flarecat.study(rows=table(100, 0), **QUICK, **options)


@pytest.mark.parametrize("split", ["random", "forward"])
def test_a_table_is_repeated_without_the_table(split):
    rows = table(300, 0).assign(when=pd.date_range("2020-01-01", periods=300, freq="3D"))
    options = {"feature_sets": ["x", "x,guard"], "time": "when", "split": split}
    study = flarecat.study(rows=rows, **QUICK, **options, repeats=2 if split == "random" else None)
    again = flarecat.study(again=study.study_id, jobs=1)
    assert numbers(again).equals(numbers(study)) and "scores are the same" in notes(again)
    assert again.rows.equals(study.rows)
    assert notes(flarecat.study(again=again.study_id, jobs=1)).count("Repeat of") == 2


def test_an_estimator_of_ones_own_must_be_given_again():
    options = {"methods": {"mine": GaussianNB()}, "jobs": 1}
    study = flarecat.study(rows=table(100, 0), label="y", repeats=2, **options)
    with pytest.raises(flarecat.UsageError, match="give the study's methods again"):
        flarecat.study(again=study.study_id)
    assert numbers(flarecat.study(again=study.study_id, **options)).equals(numbers(study))


def test_a_repeat_outlives_changes_to_the_catalogue_and_counts_them(simulated_db):
    options = {"db": simulated_db, "jobs": 1}
    study = flarecat.study(methods="logistic,forecaster", features="list", repeats=1, **options)
    with store.writing(simulated_db) as session:
        ids = [
            each
            for (each,) in session.rows(
                "select flare_id from flares where not caused_spe order by 1 limit 6"
            )
        ]
        for change, (first, last) in {
            "caused_spe = true": ids[:2],
            "caused_spe = null": (ids[2], ids[2]),
            "peak_flux_wm2 = 1e-3": (ids[3], ids[5]),
        }.items():
            session.execute(
                f"update adopted_flares set {change} where flare_id between {first} and {last}"
            )
    again = flarecat.study(again=study.study_id, **options)
    assert numbers(again).equals(numbers(study))
    changes = "flares gone, 1; labels changed, 2; flares with other features, 3."
    assert changes in notes(again)


SHARP = pd.DataFrame(
    {
        "T_REC": [
            f"2011.02.{when}:00:00_TAI" for when in ("14_00", "15_00", "15_02", "15_01", "15_01")
        ],
        "HARPNUM": [377, 377, 377, 380, 390],
        "NOAA_AR": [11158, 11158, 11158, 1161, 0],
        "USFLUX": [1.0, 2.0, 3.0, 4.0, 5.0],
    }
)


@on_a_file
def test_a_flare_gets_its_regions_latest_earlier_row(db):
    starts = pd.to_datetime(["2011-02-15 02:00"] * 4 + ["2011-02-16 03:00", "2011-02-13 00:00"])
    regions = [11158, 11161, 11162, None, 11158, 11158]
    flares = given_flares(pd.DataFrame({"start_time": starts, "active_region": regions}))

    def joined(table, max_age_h=None):
        with store.reading(db) as session:
            extra, _ = extra_features(session, table, max_age_h=max_age_h)
            return flare_inputs(session, flares, "extra", extra=extra).fillna(0).to_dict("list")

    assert joined(SHARP) == {"USFLUX": [2, 4, 0, 0, 0, 0]}
    assert joined(SHARP, max_age_h=48) == {"USFLUX": [2, 4, 0, 0, 3, 0]}
    assert joined(SHARP[:3].drop(columns="NOAA_AR")) == {"USFLUX": [2, 2, 2, 2, 0, 0]}
    with pytest.raises(flarecat.FlarecatError, match="row 5 repeats the time of an earlier row"):
        joined(SHARP.drop(columns="NOAA_AR"))


@on_a_file
def test_features_by_region_group_the_flares_and_a_model_keeps_their_age(simulated_db):
    by_region = flarecat.sql(
        "select distinct start_time - interval 30 hour as time, active_region, "
        "sin(active_region) as shear from flares where active_region is not null",
        db=simulated_db,
    )
    by_region.to_csv("sharp.csv", index=False)
    options = {"db": simulated_db, "features": "list", "extra": "sharp.csv", "extra_age": 31}
    study = flarecat.study(**options, methods="logistic", repeats=1, jobs=1)
    assert "the 31 hours before it. Rows with the same active_region" in notes(study)
    model = flarecat.train(**options, method="logistic")
    made = flarecat.forecast(
        db=simulated_db, model=model, extra="sharp.csv", as_of="2005-01-01", since="2004-01-01"
    )
    with_region = made[made["active_region"].notna()]
    assert len(with_region) > 50 and with_region["missing_inputs"].isna().all()


def test_a_repeat_ends_with_whether_it_has_the_same_scores(cli):
    flarecat.study(rows=table(200, 0), **QUICK, repeats=1)
    assert cli("study", "--again", 1).stdout.endswith("every method's scores are the same.\n")

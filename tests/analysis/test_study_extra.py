"""Does my feature help? Extra columns, and several feature sets in one study."""

import shlex

import numpy as np
import pandas as pd
import pytest

import flarecat
from flarecat_analysis.features.extra import extra_features
from flarecat_analysis.features.registry import read_features
from flarecat_catalog import store
from tests.conftest import on_a_file

QUICK = {"methods": "logistic", "split": "years", "jobs": 1}


@pytest.fixture
def mine(simulated_db):
    flares = flarecat.sql("select flare_id, caused_spe from flares order by 1", db=simulated_db)
    noise = np.random.default_rng(0).normal(size=(2, len(flares)))
    return flares[["flare_id"]].assign(shear=noise[0] + 4 * flares["caused_spe"], noise=noise[1])


def test_a_useful_feature_is_told_from_noise_on_the_same_rows(simulated_db, mine):
    mine.loc[mine.index % 20 == 0, "noise"] = np.nan
    sets = ["list", "list,shear", ["list", "noise"]]
    methods = "logistic,flux-threshold,forecaster"
    options = QUICK | {"methods": methods, "feature_sets": sets, "extra": mine}
    study = flarecat.study(db=simulated_db, **options)
    names = ["logistic [list]", "logistic [list,shear]", "logistic [list,noise]"]
    assert set(study.leaderboard["method"]) == {*names, "flux-threshold", "forecaster"}
    assert study.best("average_precision") == "logistic"
    tested = flarecat.sql("select count(*) as n from predictions group by method", db=simulated_db)
    assert list(tested["n"]) == [mine["noise"].count()] * 5
    pairs = study.comparisons.query("metric == 'average_precision'")
    pairs = pairs.set_index(["method", "other_method"])
    assert pairs.loc[(names[1], names[0]), "difference_low"] > 0
    assert not pairs.loc[(names[2], names[0]), "distinguishable"]
    table = study.table("csv", "differences").splitlines()
    assert len(table) == 1 + 2 + 3 and table[-1].startswith('"logistic [list,noise]",forecaster,')
    page = flarecat.report(db=simulated_db).read_text()
    assert "With list,shear in place of list, logistic is significantly better in" in page


@on_a_file
def test_a_set_scores_as_it_does_alone_and_the_command_repeats_it(simulated_db, mine, cli):
    mine.to_csv("mine.csv", sep=";", decimal=",")
    alone = flarecat.study(
        db=simulated_db, features="list", extra=mine.set_index("flare_id"), **QUICK
    )
    assert alone.specification["feature_columns"][-2:] == ["shear", "noise"]
    both = flarecat.study(
        db=simulated_db, feature_sets=["list", "list,extra"], extra="mine.csv", **QUICK
    )
    assert both.left_out_columns == {"Unnamed: 0": "it is an identifier"}
    scores = both.leaderboard.set_index("feature_set")["average_precision"]
    assert scores["list,extra"] == pytest.approx(alone.leaderboard["average_precision"][0])
    done = cli(*shlex.split(both.command)[1:], "--db", simulated_db)
    assert both.table(table="differences") in done.stdout


@on_a_file
def test_a_column_with_one_of_our_names_stays_the_users(simulated_db, mine):
    mine = mine.rename(columns={"shear": "temperature", "noise": "duration_min"})
    study = flarecat.study(db=simulated_db, extra=mine, features="list,temperature", **QUICK)
    areas = study.features.set_index("feature")["roc_auc"]
    assert areas["extra.temperature"] > 0.95 and areas["duration_min"] > 0.7
    assert list(study.left_out_columns) == ["extra.duration_min"]


@on_a_file
def test_a_column_known_mostly_for_one_class_is_named(simulated_db, mine):
    patchy = mine[(mine["shear"] > 1.5) | (mine.index % 4 == 0)][["flare_id", "noise"]]
    for gaps in ("drop", "keep"):
        study = flarecat.study(db=simulated_db, extra=patchy, gaps=gaps, **QUICK)
        assert "noise is known for 100% of the positives and 30%" in study.cautions()[0]


def test_a_merged_id_gives_its_value_to_the_flare_it_became(simulated_db):
    with store.writing(simulated_db) as session:
        kept, other = (each for (each,) in session.rows("select flare_id from flares limit 2"))
        merged = session.frame(f"select * from flare_ids where flare_id = {kept}")
        session.append("flare_ids", merged.assign(flare_id=10**6))
        extra, _ = extra_features(session, pd.DataFrame({"flare_id": [10**6], "x": [7]}))
        found = read_features(session, "x", [other, kept], extra=extra)
        assert found["x"].fillna(0).tolist() == [0, 7]
        with pytest.raises(flarecat.FlarecatError, match=f"merged into the flare {kept}"):
            extra_features(session, pd.DataFrame({"flare_id": [10**6, kept], "x": [7, 8]}))


EVENTS = "flares left join (select flare_id, peak_pfu from proton_events) e using (flare_id)"


@on_a_file
@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("select 1 as id, 2 as x", "needs one column flare_id"),
        ("select 99999999 as flare_id, 2 as x", "row 1 has the flare_id 99999999"),
        ("select flare_id, n as x from flares, range(2) r(n)", "repeats the flare_id"),
        ("select flare_id, caused_spe from flares", "it is a label"),
        ("select flare_id, not caused_spe as x from flares", "x gives the label away"),
        (f"select flare_id, peak_pfu from {EVENTS}", "comes from the proton lists"),
        (f"select flare_id, peak_pfu as x from {EVENTS}", "only positives have a value"),
        (f"select flare_id, coalesce(peak_pfu, 0) as x from {EVENTS}", "only for the parents"),
    ],
)
def test_a_bad_extra_is_refused(simulated_db, extra, message):
    with pytest.raises(flarecat.FlarecatError, match=message):
        flarecat.study(db=simulated_db, extra=extra, **QUICK)


@on_a_file
def test_a_query_cannot_rename_what_a_proton_list_says(simulated_db):
    query = f"select flare_id, caused_spe, coalesce(peak_pfu, 0) as x from {EVENTS}"
    with pytest.raises(flarecat.UsageError, match="x gives the label away"):
        flarecat.study(db=simulated_db, query=query, label="caused_spe")

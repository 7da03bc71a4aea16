import json
import shlex
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import LinearSVC

import flarecat
from flarecat_analysis.methods.registry import PAPER_METHODS
from flarecat_analysis.study.results import STUDY_TABLES
from flarecat_analysis.study.stored_rows import stored_features
from flarecat_catalog import store
from flarecat_catalog.schema import Base
from flarecat_ingest.simulation import fill_catalogue
from tests.analysis.studies import numbers
from tests.catalog.test_schema import alembic
from tests.conftest import SIMULATED_FLARES, on_a_file, on_a_server

QUICK = {"methods": "pruned-balanced,flux-threshold", "repeats": 2}


def test_a_default_study_stores_calls_that_give_its_scores(simulated_db):
    study = flarecat.study(db=simulated_db, repeats=2)
    assert set(study.leaderboard["method"]) == {
        *PAPER_METHODS,
        "flux-threshold",
        "flux-threshold:goal=hss",
        "climatology",
    }
    assert study.simulated
    scores = flarecat.sql("select * from scores", db=simulated_db).set_index(["method", "split"])
    calls = flarecat.sql(
        "select p.*, caused_spe from predictions p join flares using (flare_id)", db=simulated_db
    )
    assert (calls["label"] == calls["caused_spe"]).all()
    assert len(scores) == 28 == len(calls.groupby(["method", "split"]))
    for key, rows in calls.groupby(["method", "split"]):
        label, yes, stored = rows["label"], rows["predicted"], scores.loc[key]
        counts = [(a & b).sum() for a in (yes, ~yes) for b in (label, ~label)]
        assert counts == list(stored[["tp", "fp", "fn", "tn"]])
        precision = average_precision_score(label, rows["probability"])
        assert stored["average_precision"] == pytest.approx(precision)
    board = study.leaderboard.set_index("method")
    assert board["tss"].to_dict() == pytest.approx(scores.groupby("method")["tss"].mean().to_dict())
    assert (board["tss_low"] <= board["tss"]).all() and (board["tss"] <= board["tss_high"]).all()
    assert board.loc["climatology", ["tss", "brier_skill"]].tolist() == [0, 0]
    assert scores.loc[("edge", 1), "edge_feature"] in study.specification["feature_columns"]
    assert "climatology" not in study.ties("tss") and len(study.ties("tss")) > 1
    stored_calls = flarecat.sql("select count(*) from study_calls", db=simulated_db).iloc[0, 0]
    assert stored_calls < len(calls) / 2


def test_views_of_pooled_calls_add_up_to_the_leaderboard(simulated_db):
    (board,) = flarecat.study(
        db=simulated_db, methods="undersample", split="years"
    ).leaderboard.iloc

    def read(view):
        return flarecat.sql(f"select * from {view}", db=simulated_db)

    calls, cycles = read("predictions"), read("scores_by_cycle").set_index("solar_cycle")
    assert calls["flare_id"].is_unique
    assert board["roc_auc"] == pytest.approx(roc_auc_score(calls["label"], calls["probability"]))
    misses = calls[calls["label"] & ~calls["predicted"]]
    classes = read("scores_by_class").set_index("goes_class")
    assert classes["fn"][lambda n: n > 0].to_dict() == Counter(misses["goes_class"].str[0])
    for by in (classes, cycles):
        tp, fp, fn, tn = by[["tp", "fp", "fn", "tn"]].sum()
        assert board["tss"] == pytest.approx(tp / (tp + fn) - fp / (fp + tn))
    tp, fp, fn, tn, hss = cycles.loc[23, ["tp", "fp", "fn", "tn", "hss"]]
    chance = ((tp + fn) * (tp + fp) + (tn + fn) * (tn + fp)) / (tp + fp + fn + tn)
    assert hss == pytest.approx((tp + tn - chance) / (tp + fp + fn + tn - chance))
    bins = read("reliability")
    assert (bins["calls"] * bins["observed_frequency"]).sum() == pytest.approx(calls["label"].sum())
    assert (bins["mean_probability"] - bins["bin_start"]).between(-1e-6, 0.1 + 1e-6).all()
    events = read("lead_times")
    in_time = events[~(events["lead_min"] < 0)]
    assert 0 < len(in_time) < len(events)
    assert board["pod_without_early"] == pytest.approx(in_time["warnings"].mean())


def test_backend_ids_and_jobs_do_not_change_the_numbers(simulated_db, tmp_path):
    other = tmp_path / "other.duckdb"
    with store.writing(other) as session:
        session.new_ids("flare", 1234)
    fill_catalogue(other, flares=SIMULATED_FLARES)
    options = {"methods": "edge,smote+logistic,boosting,flux-threshold", "repeats": 2}
    here = flarecat.study(db=simulated_db, jobs=1, **options)
    there = flarecat.study(db=other, jobs=3, **options)
    pd.testing.assert_frame_equal(numbers(here), numbers(there), check_exact=True)
    query = "select row_fingerprint, (select min(flare_id) from study_rows) as id from studies"
    first, second = (flarecat.sql(query, db=db).iloc[0] for db in (simulated_db, other))
    assert first["row_fingerprint"] == second["row_fingerprint"] and first["id"] != second["id"]


@on_a_file
def test_the_stored_command_repeats_the_study(simulated_db, cli):
    where = "goes_class not like 'B%' -- small flares"
    first = flarecat.study(db=simulated_db, where=where, seed=3, min_pfu=12, **QUICK)
    done = cli(*shlex.split(first.command)[1:], "--db", simulated_db)
    assert done.exit_code == 0 and "simulated" in done.stdout and "Left out" in done.stderr
    assert numbers(flarecat.results(db=simulated_db)).equals(numbers(first))
    assert cli("results", 2, "--db", simulated_db).stdout == done.stdout
    reseeded = flarecat.study(db=simulated_db, where=where, seed=4, min_pfu=12, **QUICK)
    assert not numbers(reseeded).equals(numbers(first))


@on_a_file
def test_any_scikit_learn_estimator_can_be_studied(simulated_db):
    on_flux = make_column_transformer((QuantileTransformer(), ["peak_flux_wm2"]))
    methods = {
        "pipeline": make_pipeline(on_flux, ExtraTreesClassifier(5)),
        "no probabilities": make_pipeline(on_flux, LinearSVC(class_weight="balanced", dual=True)),
        "bagging": BaggingClassifier(n_estimators=2),
        "broken": LogisticRegression(solver="none"),
        "reference": "flux-threshold",
    }
    options = {"db": simulated_db, "methods": methods, "features": "list", "repeats": 2}
    study = flarecat.study(jobs=2, **options)
    board = study.leaderboard.set_index("method")
    assert board.loc["no probabilities", "tss"] > 0.5 and board.loc["pipeline", "mean_leaves"] > 1
    assert board.loc["no probabilities", "roc_auc"] == pytest.approx(
        board.loc["reference", "roc_auc"], abs=0.01
    )
    assert set(study.failures["method"]) == {"broken"}
    assert "ExtraTreesClassifier(n_estimators=5)" in study.command
    assert numbers(flarecat.study(jobs=1, **options)).equals(numbers(study))
    assert not hasattr(methods["bagging"], "classes_")


def test_a_study_keeps_its_rows_and_can_be_removed(simulated_db):
    extra = "select flare_id, flare_id % 3 as mine, start_time from flares"
    options = {"db": simulated_db, "feature_sets": ["thermal", "list,mine"], "extra": extra}
    kept, removed = (flarecat.study(**options, **QUICK) for _ in "12")
    measured = flarecat.sql("select * from thermal_measurements", db=simulated_db)
    assert flarecat.sql("select studies from method_ranking", db=simulated_db).iloc[0, 0] == 2
    flarecat.remove_study(removed.study_id, db=simulated_db)
    flarecat.remove_import(1, db=simulated_db)
    with store.reading(simulated_db) as session:
        for table in STUDY_TABLES:
            # It has nothing to note, and no method that reads inputs of its own.
            left = [] if table in ("study_notes", "study_inputs") else [(kept.study_id,)]
            assert session.rows(f"select distinct study_id from {table}") == left
        rows = session.frame("select * from study_rows order by row_number")
        features = stored_features(session, kept.study_id, list(rows["row_number"]))
        ranking = session.frame("select * from study_features order by feature_number")
        versions = json.loads(session.value("select package_versions from studies"))
    measured = measured.set_index("flare_id").loc[rows["flare_id"]]
    measured = measured.assign(mine=measured.index % 3, peak_flux_wm2=list(rows["peak_flux_wm2"]))
    expected = measured[features.columns]
    assert np.array_equal(features, expected)
    assert list(ranking["f_score"]) == pytest.approx(f_classif(features, rows["label"])[0])
    areas = [roc_auc_score(rows["label"], features[name]) for name in features]
    assert list(ranking["roc_auc"]) == pytest.approx(areas)
    assert versions["numpy"] == np.__version__
    assert flarecat.study(db=simulated_db, **QUICK).study_id == removed.study_id + 1


def test_a_study_of_categories_survives_a_downgrade_and_an_upgrade(db):
    rows = pd.DataFrame({"kind": list("abc") * 40, "y": np.arange(120) % 12 == 0})
    before = flarecat.study(db=db, rows=rows, label="y", methods="logistic", importance=True)
    alembic(db, "downgrade", "0005")
    assert flarecat.results(db=db).table() == before.table()


def test_removal_knows_every_table_of_a_study():
    tables = Base.metadata.tables
    assert set(STUDY_TABLES) == {name for name in tables if "study_id" in tables[name].columns}


@on_a_file
def test_auto_records_its_choice_and_ignores_earlier_results(simulated_db):
    options = {"db": simulated_db, "features": "list", "repeats": 1}
    first = flarecat.study(methods="auto", **options)
    flarecat.study(methods="logistic,undersample,boosting,pruned-balanced", **options)
    second = flarecat.study(methods="auto", **options)
    assert numbers(first).equals(numbers(second))
    fit = flarecat.sql("select * from scores where method = 'auto'", db=simulated_db).iloc[0]
    profile = json.loads(fit["choice_profile"])
    assert set(fit["choice"].split(", ")) <= set(profile["candidates"]) and 0 < fit["threshold"] < 1
    assert sum(profile["weights"].values()) == pytest.approx(1)


BAD_OPTIONS = [
    (["--methods", "nope"], 2, "no method 'nope'"),
    (["--features", "nope"], 2, "no feature 'nope'"),
    (["--features", "list,peak_pfu"], 2, "gives the label away"),
    (["--labels", "nope"], 2, "srag"),
    (["--thermal-origin", "nope"], 2, "import:"),
    (["--min-pfu", "1"], 2, "at least 10"),
    (["--repeats", "0"], 2, "--repeats"),
    (["--split", "years", "--repeats", "3"], 2, "--repeats"),
    (["--split", "forward", "--test-from", "soon"], 2, "--test-from"),
    (["--label", "x"], 2, "--query"),
    (["--query", "select 1 as x"], 2, "--label"),
    (["--query", "select 1 as x", "--label", "y"], 2, "no column 'y'"),
    (["--query", "selec 1", "--label", "y"], 1, "selec"),
    (["--query", "delete from adopted_flares", "--label", "y"], 1, ""),
    (["--where", "nope > 1"], 1, "nope"),
    (["--where", "true); delete from adopted_flares where (true"], 1, ""),
    (["--where", "not caused_spe"], 1, "at least 4 positive"),
    (["--where", "false"], 1, "Rows used: 0"),
    (["--min-pfu", "1e9"], 1, "at least 4 positive"),
    (["--methods", "smote:neighbours=99", "--repeats", "1"], 1, "fewer neighbours"),
]


def test_bad_input_gets_one_message_and_stores_nothing(simulated_db, cli):
    for options, exit_code, message in BAD_OPTIONS:
        done = cli("study", *options, "--db", simulated_db)
        assert (done.exit_code, done.stdout) == (exit_code, ""), options
        assert done.stderr.count("Error: ") >= 1 and message in done.stderr, options
    assert "holds no study" in cli("results", "--db", simulated_db).stderr
    assert len(flarecat.sql("select 1 from flares", db=simulated_db)) == SIMULATED_FLARES


@on_a_file
def test_the_standin_study_agrees_with_the_reference(db, shared_data):
    flarecat.import_files(shared_data / "samples/flares/tebbs_layout_standin.json", db=db)
    study = flarecat.study(db=db, methods="paper")
    assert study.describe_population() == "Rows used: 18,577 (158 positive)."
    assert not flarecat.sql("select papers_rows or simulated from studies", db=db).iloc[0, 0]
    reference = pd.read_csv(shared_data / "reference/standin_sklearn_1.1.1.csv", index_col="method")
    board = study.leaderboard.set_index("method").loc[reference.index]
    for name in ("tss", "hss"):
        error = reference[f"{name}_sd"] * np.sqrt(2 / 20)
        assert ((board[name] - reference[f"{name}_mean"]).abs() <= 3 * error).all()


@on_a_server
def test_postgresql_reads_each_row_of_a_view_a_few_times_only(simulated_db):
    def rows_handled(node):
        rows = node["Actual Rows"] + sum(n for key, n in node.items() if "Rows Removed" in key)
        return rows * node["Actual Loops"] + sum(map(rows_handled, node.get("Plans", [])))

    flarecat.study(db=simulated_db, methods="undersample", split="years")
    flarecat.study(db=simulated_db, methods="baseline,pruned", repeats=5)
    with store.reading(simulated_db) as session:
        calls = session.value("select count(*) from predictions")
        for view in ("predictions", "lead_times", "reliability", "scores_by_class"):
            for where in ("true", "study_id = 2"):
                query = f"explain (analyze, format json) select * from {view} where {where}"
                assert rows_handled(session.value(query)[0]["Plan"]) < 20 * calls, query

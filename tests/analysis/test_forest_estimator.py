"""The forest as a scikit-learn estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from flarecat_analysis.forest.estimator import BLOCK_ROWS, RareForestClassifier
from flarecat_analysis.forest.reference import SklearnForestClassifier

X, Y = make_classification(1_200, 9, weights=[0.93], flip_y=0.02, random_state=0)
TRAIN, LABELS, TEST = X[:600], Y[:600], X[600:]


def expected_failures(forest):
    # scikit-learn declares the same of its own forests.
    reason = "A uniform bootstrap draws a row of weight 2 half as often as two copies of it."
    return {"check_sample_weight_equivalence_on_dense_data": reason} if forest.bootstrap else {}


@parametrize_with_checks(
    [RareForestClassifier(), RareForestClassifier(bootstrap=False)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def assert_alike(ours, theirs):
    """Within the sampling error of 400 trees."""
    assert ours.mean_leaves_ == pytest.approx(theirs.mean_leaves_, rel=0.04)
    assert ours.mean_depth_ == pytest.approx(theirs.mean_depth_, rel=0.05)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=0.04)
    assert np.abs(ours.predict_proba(TEST) - theirs.predict_proba(TEST)).mean() < 0.015


@pytest.mark.parametrize(
    "parameters",
    [{}, {"class_weight": {0: 1, 1: 16}}, {"class_weight": "balanced", "ccp_alpha": 0.01}],
)
def test_forests_agree_with_scikit_learns_trees(parameters):
    ours, theirs = (
        learner(400, random_state=0, **parameters).fit(TRAIN, LABELS)
        for learner in (RareForestClassifier, SklearnForestClassifier)
    )
    assert_alike(ours, theirs)


def test_repeats_act_as_rows_written_out():
    repeats = np.random.default_rng(0).poisson(np.where(LABELS, 40, 3))
    ours, theirs = (
        learner(400, random_state=0).fit(TRAIN, LABELS, repeats=repeats)
        for learner in (RareForestClassifier, SklearnForestClassifier)
    )
    assert_alike(ours, theirs)


@pytest.mark.parametrize("max_features", ["sqrt", "log2", 1, 7, 0.3])
def test_features_are_sampled_as_in_scikit_learn_when_most_are_constant(max_features):
    rows = np.hstack([TRAIN, np.zeros((len(TRAIN), 16))])
    shared = {"n_estimators": 200, "max_features": max_features, "random_state": 0}
    theirs = RandomForestClassifier(**shared).fit(rows, LABELS)
    ours = RareForestClassifier(**shared).fit(rows, LABELS)
    assert ours.mean_leaves_ == pytest.approx(np.mean([t.get_n_leaves() for t in theirs]), rel=0.06)
    assert not ours.feature_importances_[9:].any()


@pytest.mark.parametrize("learner", [RareForestClassifier, SklearnForestClassifier])
def test_class_weights_leave_the_bootstrap_uniform(learner):
    # One positive in 50 is missed by 36% of uniform bootstraps, whatever it weighs.
    rows = np.arange(50.0)[:, np.newaxis]
    forest = learner(400, class_weight="balanced", random_state=0).fit(rows, rows[:, 0] == 49)
    assert forest.predict_proba([[49]])[0, 1] == pytest.approx(1 - 0.98**50, abs=0.07)


@pytest.mark.parametrize("learner", [RareForestClassifier, SklearnForestClassifier])
def test_units_as_small_as_fluxes_change_nothing(learner):
    plain, tiny = (
        learner(20, random_state=0).fit(TRAIN * unit, LABELS).predict_proba(TEST * unit)
        for unit in (1, 2.0**-30)
    )
    assert np.array_equal(plain, tiny)


@pytest.mark.parametrize("repeats", [None, 1 + 9 * LABELS])
def test_results_do_not_depend_on_the_number_of_workers(repeats):
    rows = np.random.default_rng(0).normal(size=(3 * BLOCK_ROWS + 5, X.shape[1]))
    alone, *others = (
        RareForestClassifier(30, ccp_alpha=0.002, n_jobs=jobs, random_state=1).fit(
            TRAIN, LABELS, repeats=repeats
        )
        for jobs in (None, 2, 7, 64, -1)
    )
    for forest in others:
        assert np.array_equal(forest.predict_proba(rows), alone.predict_proba(rows))
        assert np.array_equal(forest.feature_importances_, alone.feature_importances_)
    assert np.array_equal(alone.predict_proba(rows)[-9:], alone.predict_proba(rows[-9:]))


def test_rows_of_zero_weight_are_left_out():
    kept = np.arange(len(TRAIN)) % 3 > 0
    weighted = RareForestClassifier(random_state=0).fit(TRAIN, LABELS, kept.astype(float))
    cut = RareForestClassifier(random_state=0).fit(TRAIN[kept], LABELS[kept])
    assert np.array_equal(weighted.predict_proba(TEST), cut.predict_proba(TEST))


def test_weights_of_any_size_give_probabilities():
    weights = 10.0 ** np.random.default_rng(0).integers(-300, 300, len(TRAIN))
    forest = RareForestClassifier(class_weight={0: 1e295, 1: 1e300}, random_state=0)
    probabilities = forest.fit(TRAIN, LABELS, weights).predict_proba(TEST)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert forest.feature_importances_.sum() == pytest.approx(1)


def test_a_searched_pipeline_survives_pickling():
    frame = pd.DataFrame(TRAIN, columns=list("abcdefghi"))
    pipeline = make_pipeline(StandardScaler(), RareForestClassifier(20, random_state=0))
    grid = {"rareforestclassifier__ccp_alpha": [1.0, 0.001]}
    search = GridSearchCV(pipeline, grid, scoring="roc_auc")
    search.fit(frame, np.where(LABELS, "event", "quiet"))
    assert search.best_params_ == {"rareforestclassifier__ccp_alpha": 0.001}
    restored = pickle.loads(pickle.dumps(search))
    assert np.array_equal(restored.predict_proba(frame), search.predict_proba(frame))
    assert np.mean((restored.predict(frame) == "event") == LABELS) > 0.97


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({}, {"y": np.zeros(600)}, "one class"),
        ({}, {"y": np.arange(600) % 3}, "3 classes"),
        ({}, {"X": np.where(TRAIN > 3, np.nan, TRAIN)}, "NaN"),
        ({}, {"sample_weight": -np.ones(600)}, "Negative"),
        ({}, {"repeats": np.zeros(600, int)}, "zero"),
        ({}, {"repeats": np.ones(599, int)}, "600 integers"),
        ({}, {"repeats": np.full(600, 1.5)}, "600 integers"),
        ({}, {"repeats": np.full(600, 2**62)}, "at most"),
        ({"class_weight": {0: 1, 1: -1}}, {}, "not negative"),
        ({"class_weight": {0: 1, 2: 5}}, {}, "class_weight"),
        ({"max_features": "half"}, {}, "max_features"),
        ({"n_estimators": 0}, {}, "n_estimators"),
        ({"n_jobs": 0}, {}, "n_jobs"),
    ],
)
def test_bad_input_is_named(parameters, arguments, message):
    with pytest.raises(ValueError, match=message):
        RareForestClassifier(**parameters).fit(**{"X": TRAIN, "y": LABELS, **arguments})

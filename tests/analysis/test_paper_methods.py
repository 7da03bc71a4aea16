"""The paper's eleven methods: their definitions, and their scores on the stand-in table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.forest import FEATURES, read_paper_table, split_table
from flarecat_analysis.forest.estimator import RareForestClassifier
from flarecat_analysis.methods.edge import find_edge
from flarecat_analysis.methods.paper import PaperForest
from flarecat_analysis.methods.registry import PAPER_METHODS

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.lognormal(size=(1_000, 4))
LABELS = ROWS[:, 2] * RANDOM.lognormal(sigma=0.7, size=1_000) > 9


@parametrize_with_checks(
    [
        PaperForest(n_estimators=20),
        PaperForest(n_estimators=20, draw="large", weights="balanced"),
        PaperForest(n_estimators=20, edge=True, pruned=True, weights="opposite"),
        PaperForest(n_estimators=3, draw="small", learner="sklearn"),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def fit_and_see_repeats(monkeypatch, method):
    seen, fit = [], RareForestClassifier.fit

    def spy(self, X, y, *, repeats):
        seen.append(repeats)
        return fit(self, X, y, repeats=repeats)

    monkeypatch.setattr(RareForestClassifier, "fit", spy)
    return PaperForest(**PAPER_METHODS[method], random_state=0).fit(ROWS, LABELS), seen[0]


@pytest.mark.parametrize(("method", "size"), [("undersample", LABELS.sum()), ("oversample", 7_500)])
def test_draws_take_as_many_from_each_class_with_replacement(monkeypatch, method, size):
    _, repeats = fit_and_see_repeats(monkeypatch, method)
    assert repeats[LABELS].sum() == repeats[~LABELS].sum() == size
    assert repeats[LABELS].min() < repeats[LABELS].max()


def test_the_edge_trains_on_rows_above_its_threshold(monkeypatch):
    model, repeats = fit_and_see_repeats(monkeypatch, "edge")
    assert (model.edge_feature_, model.edge_keeps_above_) == (2, True)
    assert np.array_equal(repeats, ROWS[:, 2] > model.edge_threshold_)


@pytest.mark.parametrize("learner", ["exact", "sklearn"])
def test_balanced_weights_see_the_cut_and_opposite_ones_do_not(learner):
    # Above the edge lie 10 positives and 30 negatives that no split can part.
    rows = np.array([0.0] * 960 + [5.0] * 40)[:, np.newaxis]
    labels = np.arange(1_000) >= 990
    for weights, share in [(None, 0.25), ("balanced", 0.5), ("opposite", 990 / (990 + 30))]:
        model = PaperForest(edge=True, weights=weights, learner=learner, random_state=0)
        assert model.fit(rows, labels).predict_proba([[5]])[0, 1] == pytest.approx(share, abs=0.03)


def test_the_edge_is_the_common_classs_last_inlier_and_mirrors():
    # The quartiles are at positions 2 and 6: 3 and 7. So 13 is just inside and 14 outside.
    common = [1, 2, 3, 4, 5, 6, 7, 13, 14]
    rows = np.column_stack([np.full(12, 0.1), [*common, 12, 30, 31]])
    is_rare = np.arange(12) >= 9
    assert find_edge(rows, is_rare) == (1, 13, True)
    assert find_edge(-rows, is_rare) == (1, -13, False)
    for signed in (rows, -rows):
        assert np.flatnonzero(find_edge(signed, is_rare).keeps(signed)).tolist() == [8, 10, 11]


@pytest.mark.parametrize("seed", range(10))
def test_the_edge_feature_has_the_highest_f_score(seed):
    random = np.random.default_rng(seed)
    rows = random.lognormal(size=(200, 8)) * 10.0 ** random.integers(-9, 9, 8)
    is_rare = random.random(200) < 0.1
    assert find_edge(rows, is_rare).feature == f_classif(rows, is_rare)[0].argmax()


@pytest.mark.parametrize("learner", ["exact", "sklearn"])
@pytest.mark.parametrize("method", ["edge", "edge-pruned-balanced", "edge-pruned-opposite"])
def test_an_edge_that_leaves_one_class_or_no_row(method, learner):
    model = PaperForest(**PAPER_METHODS[method], learner=learner, n_estimators=5, random_state=0)
    values = np.arange(100.0)[:, np.newaxis]
    assert model.fit(values, values[:, 0] >= 90).predict(values).all()
    assert model.edge_threshold_ == 89
    model.fit(values % 2, (values[:, 0] % 2 == 1) & (values[:, 0] > 60))
    assert np.isnan(model.edge_threshold_)
    assert model.predict_proba([[0]])[0, 1] < model.predict_proba([[1]])[0, 1]


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_methods_do_not_depend_on_workers_or_the_names_of_the_classes(method):
    plain = PaperForest(**PAPER_METHODS[method], random_state=3).fit(ROWS, LABELS)
    named = PaperForest(**PAPER_METHODS[method], random_state=3, n_jobs=2)
    named.fit(pd.DataFrame(ROWS), np.where(LABELS, "yes", "no"))
    assert np.array_equal(plain.predict_proba(ROWS), named.predict_proba(ROWS))
    assert np.array_equal(plain.predict(ROWS), named.predict(ROWS) == "yes")


def scores(model, split):
    called = model.fit(split.train, split.train_labels).predict(split.test)
    tn, fp, fn, tp = np.bincount(2 * split.test_labels + called, minlength=4)
    return {
        "depth": model.mean_depth_,
        "leaves": model.mean_leaves_,
        "tss": tp / (tp + fn) - fp / (fp + tn),
        "hss": 2 * (tp * tn - fn * fp) / ((tp + fn) * (fn + tn) + (tp + fp) * (tn + fp)),
    }


@pytest.fixture(scope="module")
def standin(shared_data):
    return read_paper_table(shared_data / "samples/flares/tebbs_layout_standin.json")


@pytest.mark.parametrize(
    ("method", "learner", "n_splits"),
    [*((method, "exact", 20) for method in PAPER_METHODS), ("pruned-balanced", "sklearn", 2)],
)
def test_means_agree_with_the_reference_table(shared_data, standin, method, learner, n_splits):
    path = shared_data / "reference/standin_sklearn_1.1.1.csv"
    reference = pd.read_csv(path, index_col="method").loc[method]
    if method in ("balanced", "opposite"):
        # With fractional weights, scikit-learn 1.1.1 also split pure nodes.
        reference["leaves_mean"] = 111
    model = PaperForest(**PAPER_METHODS[method], learner=learner)
    means = pd.DataFrame(
        scores(model.set_params(random_state=seed), split_table(*standin, seed))
        for seed in range(n_splits)
    ).mean()
    for name, mean in means.items():
        error = reference[f"{name}_sd"] * np.sqrt(1 / n_splits + 1 / 20)
        assert abs(mean - reference[f"{name}_mean"]) <= 3.5 * error, name


def test_the_edge_of_the_standin_table_is_in_peak_flux(standin):
    model = PaperForest(edge=True, n_estimators=1).fit(*standin)
    assert (FEATURES[model.edge_feature_], model.edge_keeps_above_) == ("PrecisePeak", True)

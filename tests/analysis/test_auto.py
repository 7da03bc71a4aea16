"""`auto`, and the learners that it blends."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from flarecat_analysis.forest.extra_trees import grow_extra_trees
from flarecat_analysis.forest.voting import sum_rare_shares
from flarecat_analysis.methods import candidates
from flarecat_analysis.methods.auto import Auto, suitable_candidates
from flarecat_analysis.methods.folds import Grouping
from flarecat_analysis.methods.leave_one_out import fit_ridge_logistic
from flarecat_analysis.methods.screening import screen_columns
from flarecat_analysis.models.safe_format import from_text, to_text

pytestmark = pytest.mark.usefixtures("as_in_a_study")


def table(log_odds, rows=1500, columns=4, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, columns))
    return values, (random.logistic(size=rows) < log_odds(values)).astype(int)


def straight(values):
    return 2 * values[:, 0] - values[:, 1] - 4.5


def ring(values):
    return 4 - 14 * np.abs(np.hypot(values[:, 0], values[:, 1]) - 1.8)


@pytest.mark.parametrize("seed", range(20))
def test_extra_trees_part_every_pair_of_rows_that_differ(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(3, size=(random.integers(1, 80), random.integers(1, 6))) * 1e-9
    label = random.integers(2, size=len(rows))
    trees = grow_extra_trees(rows, label, random.integers(2**64, size=3, dtype=np.uint64))
    among_equal_rows = [label[(rows == row).all(axis=1)].mean() for row in rows]
    assert sum_rare_shares(trees, rows) / 3 == pytest.approx(among_equal_rows)


def test_extra_trees_agree_with_scikit_learns():
    (rows, label), (new, _) = table(ring, 600), table(ring, 300, seed=1)
    ours = grow_extra_trees(rows, label, np.arange(400, dtype=np.uint64))
    theirs = ExtraTreesClassifier(400, random_state=0).fit(rows, label)
    nodes = np.mean([tree.tree_.node_count for tree in theirs])
    assert ours.sizes.mean() == pytest.approx(nodes, rel=0.03)
    difference = sum_rare_shares(ours, new) / 400 - theirs.predict_proba(new)[:, 1]
    assert np.abs(difference).mean() < 0.025


def test_one_logistic_fit_predicts_what_leaving_each_row_out_gives():
    rows, label = table(lambda values: values[:, 0] - 1, rows=80, columns=8)
    fit = fit_ridge_logistic(rows, label, np.ones(80), penalty=2.0)
    model = LogisticRegression(C=0.5)
    fitted = model.fit(rows, label).decision_function(rows)
    assert fit.coefficients[:-1] == pytest.approx(model.coef_[0], abs=0.05)
    refitted = [
        model.fit(np.delete(rows, row, 0), np.delete(label, row)).decision_function(rows)[row]
        for row in range(80)
    ]
    assert np.abs(fit.left_out - refitted).mean() < np.abs(fitted - refitted).mean() / 4


@pytest.mark.parametrize("columns", [5, 300])
def test_held_out_scores_know_nothing_of_their_own_labels(columns):
    rows, label = table(lambda values: -2, rows=900, columns=columns)
    linear, others = suitable_candidates(label.sum(), 900 - label.sum(), columns)
    for name, learner in (linear | others).items():
        held_out = learner.fit_held_out(
            rows, label, Grouping.of(rows, label), np.random.default_rng(0)
        )
        assert roc_auc_score(label, held_out) < 0.59, name


def test_rows_beyond_the_cap_are_scored_too(monkeypatch):
    monkeypatch.setattr(candidates, "MOST_FITTED", 200)
    rows, label = table(straight, rows=3000)
    for learner in (candidates.Logistic(), candidates.KernelLogistic(), candidates.RotatedTrees()):
        held_out = learner.fit_held_out(
            rows, label, Grouping.of(rows, label), np.random.default_rng(0)
        )
        assert roc_auc_score(label, held_out) > 0.87, learner


@pytest.mark.parametrize(("truth", "is_linear"), [(straight, True), (ring, False)])
def test_auto_follows_the_shape_of_the_truth_and_is_calibrated(truth, is_linear):
    model = Auto(random_state=0).fit(*table(truth))
    weights = model.profile_["weights"]
    assert (weights.get("logistic", 0) > 0.5) == is_linear
    assert model.choice_.split(", ") == sorted(weights, key=weights.get, reverse=True)
    assert sum(weights.values()) == pytest.approx(1)
    new, label = table(truth, 6000, seed=1)
    probability = model.predict_proba(new)[:, 1]
    assert roc_auc_score(label, probability) > roc_auc_score(label, truth(new)) - 0.03
    assert probability.mean() == pytest.approx(label.mean(), rel=0.2)
    assert np.array_equal(model.predict(new), probability > model.threshold_)


def test_the_goal_sets_the_threshold_whichever_class_is_rare():
    rows, label = table(straight)
    by_tss, by_hss, mirrored = (
        Auto(goal=goal, random_state=0).fit(rows, each)
        for goal, each in [("tss", label), ("hss", label), ("hss", 1 - label)]
    )
    assert by_tss.threshold_ == pytest.approx(label.mean(), rel=0.4)
    assert by_hss.threshold_ > 2 * by_tss.threshold_
    assert (mirrored.predict(rows) != by_hss.predict(rows)).mean() > 0.995


@pytest.mark.parametrize("rows", [np.zeros((40, 3)), np.eye(40, 300), np.arange(40.0)[:, None]])
@pytest.mark.parametrize("positives", [2, 20])
def test_auto_copes_with_the_least_of_tables(rows, positives):
    model = Auto(random_state=0).fit(rows, np.arange(40) < positives)
    assert np.isfinite(model.predict_proba(rows + 1e300)).all()


def test_the_candidates_suit_the_table():
    def names(*shape):
        linear, others = suitable_candidates(*shape)
        return {*linear, *others}

    assert {"smote+logistic", "random-under+logistic", "forest"} <= names(50, 5000, 10)
    assert "smote+logistic" not in names(5, 5000, 10)
    assert "random-under+logistic" not in names(500, 600, 10)
    assert "boosting" in (names(500, 600, 10) & names(50, 5000, 100)) - names(50, 5000, 10)


def product(values):
    return 4 * values[:, 0] * values[:, 1] - 5


def difference(values):
    """The second column says nothing alone, but the first hides the signal without it."""
    signal = values[:, 0].copy()
    values[:, 0] += 2 * values[:, 1]
    return 5 * signal - 9


def standardised(rows):
    return (rows - rows.mean(axis=0)) / rows.std(axis=0)


@pytest.mark.parametrize("truth", [straight, ring, product, difference])
def test_screening_keeps_the_columns_that_matter_and_little_else(truth):
    rows, label = table(truth, columns=1000)
    kept = screen_columns(standardised(rows), label).kept
    assert {0, 1} <= set(kept) and len(kept) < 10


def test_screening_is_not_carried_away_by_repeated_rows():
    rows, label = table(straight, rows=600, columns=300)
    kept = screen_columns(standardised(rows).repeat(5, axis=0), label.repeat(5)).kept
    assert 0 in kept and len(kept) < 10


@pytest.mark.parametrize("truth", [straight, product])
def test_noise_columns_cost_auto_little_and_leave_it_calibrated(truth):
    model = Auto(random_state=0).fit(*table(truth, columns=400))
    new, label = table(truth, 4000, columns=400, seed=1)
    probability = model.predict_proba(new)[:, 1]
    assert roc_auc_score(label, probability) > roc_auc_score(label, truth(new)) - 0.03
    assert probability.mean() == pytest.approx(label.mean(), rel=0.2)
    loaded = from_text(to_text(model)[0])
    assert np.array_equal(loaded.predict_proba(new)[:, 1], probability)


def test_screening_finds_every_term_of_a_rule_among_sparse_flags():
    flags = (np.random.default_rng(0).random((1500, 400)) < 1 / 6).astype(float)
    label = (flags[:, 0] * (1 - flags[:, 1:4].max(axis=1))).astype(int)
    assert {0, 1, 2, 3} <= set(screen_columns(standardised(flags), label).kept)

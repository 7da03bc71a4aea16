"""Single trees against scikit-learn's, and the bootstrap against its distribution."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from flarecat_analysis.forest.bootstrap import Bootstrap
from flarecat_analysis.forest.coding import code_training_set, whole_weights
from flarecat_analysis.forest.estimator import RareForestClassifier
from flarecat_analysis.forest.growth import Limits, grow_trees
from flarecat_analysis.forest.kernels import LEAF
from flarecat_analysis.forest.pruning import finish_trees


def awkward_data(seed, n_rows, share, n_features=5):
    """Ties, a constant column and uneven weights, all exact in scikit-learn's float32."""
    random = np.random.default_rng(seed)
    levels = random.choice([2, 5, 30, 100_000], n_features)
    rows = (random.integers(levels, size=(n_rows, n_features)) - levels // 2) / 4
    score = rows[:, 0] / levels[0] + random.normal(scale=0.1, size=n_rows)
    labels = score.argsort().argsort() < max(1, int(share * n_rows))
    rows = np.insert(rows, random.integers(n_features), 7.0, axis=1)
    return rows, labels, random.integers(1, 4096, n_rows) / 64


def one_tree(**parameters):
    return RareForestClassifier(1, bootstrap=False, max_features=None, **parameters)


def walk(nodes, rows):
    """Each node with a mask of the rows that reach it."""
    waiting = [(0, np.ones(len(rows), bool))]
    while waiting:
        position, reached = waiting.pop()
        node = nodes[position]
        yield node, reached
        if node["feature"] != LEAF:
            left = rows[:, node["feature"]] <= node["threshold"]
            waiting += [(node["left"], reached & left), (node["left"] + 1, reached & ~left)]


def risk(labels, weights):
    return 2 * weights[labels].sum() * weights[~labels].sum() / weights.sum()


def leaf_risk(tree):
    leaves = tree.tree_.children_left == -1
    return tree.tree_.impurity[leaves] @ tree.tree_.weighted_n_node_samples[leaves]


def best_splits_are_unique(tree, rows, labels, weights):
    """By trying every cut: do the best ones of each node all part its rows alike?"""
    paths = tree.decision_path(rows).toarray().T.astype(bool)
    for reached in paths[tree.tree_.children_left != -1]:
        here, y, w = rows[reached], labels[reached], weights[reached]
        cuts = [column <= value for column in here.T for value in np.unique(column)[:-1]]
        risks = np.array([risk(y[cut], w[cut]) + risk(y[~cut], w[~cut]) for cut in cuts])
        best = np.array(cuts)[risks <= risks.min() + 1e-9]
        if len(np.unique(best == best[:, :1], axis=0)) > 1:
            return False
    return True


def assert_every_split_is_best(rows, labels, weights, least_share=0.0):
    forest = one_tree(min_weight_fraction_leaf=least_share, random_state=0)
    nodes = forest.fit(rows, labels, weights).trees_.nodes
    expected = np.empty(len(rows))
    for node, reached in walk(nodes, rows):
        here, y, w = rows[reached], labels[reached], weights[reached]
        assert node["risk"] * weights.sum() == pytest.approx(risk(y, w))
        least_here = least_share * weights.sum() / w.sum()
        stump = DecisionTreeClassifier(max_depth=1, min_weight_fraction_leaf=min(least_here, 0.5))
        stump.fit(here, y, w)
        if node["feature"] == LEAF:
            assert least_here > 0.5 or stump.get_n_leaves() == 1
            expected[reached] = w[y].sum() / w.sum()
            continue
        values = here[:, node["feature"]]
        left = values <= node["threshold"]
        assert node["threshold"] == (values[left].max() + values[~left].min()) / 2
        reached_risk = risk(y[left], w[left]) + risk(y[~left], w[~left])
        assert reached_risk == pytest.approx(leaf_risk(stump), abs=1e-7)
    assert forest.predict_proba(rows)[:, 1] == pytest.approx(expected)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(
    seed=st.integers(0, 10_000),
    n_rows=st.integers(2, 200),
    n_features=st.integers(1, 7),
    share=st.sampled_from([0.02, 0.2, 0.5, 0.95]),
    weighted=st.booleans(),
    least_share=st.sampled_from([0.0, 0.0, 0.0503]),
)
def test_every_split_is_a_best_one(seed, n_rows, n_features, share, weighted, least_share):
    rows, labels, weights = awkward_data(seed, n_rows, share, n_features)
    assert_every_split_is_best(rows, labels, weights if weighted else weights**0, least_share)


def test_splits_are_best_with_thousands_of_codes():
    random = np.random.default_rng(0)
    rows = random.integers(100_000, size=(9_000, 3)).astype(float)
    labels = rows[:, 0] + rows[:, 1] + random.normal(scale=2_000, size=len(rows)) > 100_000
    assert_every_split_is_best(rows, labels, random.integers(1, 5, len(rows)).astype(float))


@pytest.mark.parametrize("class_weight", [None, {False: 0.25, True: 3.0}])
def test_pruned_trees_match_scikit_learn_where_the_best_split_is_unique(class_weight):
    compared, sizes = 0, set()
    for seed in range(30):
        rows, labels, weights = awkward_data(seed, 120, [0.1, 0.3, 0.8][seed % 3])
        full = DecisionTreeClassifier(class_weight=class_weight, random_state=0)
        full.fit(rows, labels, weights)
        effective = weights * (np.where(labels, 3.0, 0.25) if class_weight else 1)
        if not best_splits_are_unique(full, rows, labels, effective):
            continue
        compared += 1
        for alpha in (0.0, 0.001, 0.004, 0.01, 0.03, 0.5):
            theirs = full.set_params(ccp_alpha=alpha).fit(rows, labels, weights)
            ours = one_tree(class_weight=class_weight, ccp_alpha=alpha, random_state=seed)
            nodes = ours.fit(rows, labels, weights).trees_.nodes
            assert ours.mean_leaves_ == theirs.get_n_leaves()
            assert ours.mean_depth_ == theirs.get_depth()
            our_risk = nodes["risk"][nodes["feature"] == LEAF].sum() * effective.sum()
            assert our_risk == pytest.approx(leaf_risk(theirs), abs=1e-7)
            assert ours.predict_proba(rows) == pytest.approx(theirs.predict_proba(rows))
            sizes.add(ours.mean_leaves_)
    assert compared >= 20
    assert len(sizes) >= 10


def test_importances_and_unseen_rows_match_scikit_learn():
    # Leaves this large leave no two features tied.
    rows, labels, weights = awkward_data(1, 4_000, 0.3)
    rows += np.random.default_rng(1).integers(64, size=rows.shape) / 64
    shared = {"min_weight_fraction_leaf": 0.02, "ccp_alpha": 1e-5, "random_state": 0}
    train, test = slice(2_000), rows[2_000:]
    ours = one_tree(**shared).fit(rows[train], labels[train], weights[train])
    theirs = DecisionTreeClassifier(**shared).fit(rows[train], labels[train], weights[train])
    assert np.count_nonzero(theirs.feature_importances_) > 2
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert ours.predict_proba(test) == pytest.approx(theirs.predict_proba(test))


@pytest.mark.parametrize("alpha", [0.001, 0.005, 0.02])
def test_leaving_nodes_ungrown_gives_the_same_pruned_trees(alpha):
    rows, labels, weights = awkward_data(3, 1_000, 0.2)
    data = code_training_set(rows, labels, labels, *whole_weights(weights, labels, len(rows)))
    seeds = np.arange(50, dtype=np.uint64)
    counts = Bootstrap(np.ones(len(rows), np.int64), np.arange(len(rows), dtype=np.uint32)).draw(
        seeds + np.uint64(100)
    )
    full, spared = (grow_trees(data, Limits(2, 0.0, a), counts, seeds) for a in (0.0, alpha))
    assert len(spared[0]) < len(full[0])
    full, spared = (finish_trees(*grown, rows.shape[1], alpha) for grown in (full, spared))
    assert full.nodes.tolist() == spared.nodes.tolist()


@pytest.mark.parametrize(
    "values",
    [
        (1e-9, 2e-9),
        (1.0, np.nextafter(1, 2)),
        (1e308, 1.7e308),
        (-5e-324, 0.0),
        (2.0**53, 2.0**53 + 2),
    ],
)
def test_any_two_distinct_values_can_be_parted(values):
    rows = np.array(values)[:, np.newaxis]
    assert one_tree().fit(rows, [0, 1]).predict(rows).tolist() == [0, 1]


def test_a_leaf_may_have_just_the_least_weight():
    for n_rows in range(7, 100):
        rows = np.arange(n_rows)[:, np.newaxis]
        tree = one_tree(min_weight_fraction_leaf=3 / n_rows).fit(rows, rows[:, 0] < 3)
        assert tree.trees_.nodes["threshold"][0] == 2.5


def test_a_very_deep_tree_is_grown_and_followed():
    rows, labels = np.arange(3_000.0)[:, np.newaxis], np.arange(3_000) % 2
    tree = one_tree().fit(rows, labels)
    assert tree.mean_depth_ == DecisionTreeClassifier().fit(rows, labels).get_depth() == 2_999
    assert (tree.predict(rows) == labels).all()


@pytest.mark.parametrize("copies", [[1] * 9, [2, 1], [1, 2, 7, 31, 32, 33, 64, 900]])
def test_the_bootstrap_is_multinomial(copies):
    copies = np.array(copies)
    total, shares = copies.sum(), copies / copies.sum()
    counts = Bootstrap(copies, np.arange(len(copies), dtype=np.uint32)).draw(
        np.arange(40_000, dtype=np.uint64)
    )
    assert (counts.sum(axis=1) == total).all()
    random = np.random.default_rng(0)
    # Each row, and the first half together, is binomial: so its jittered quantile is uniform.
    half = len(copies) // 2
    margins = [*zip(counts.T, shares, strict=True), (counts[:, :half].sum(1), shares[:half].sum())]
    for drawn, share in margins:
        law = stats.binom(total, share)
        quantiles = law.cdf(drawn) - random.random(len(drawn)) * law.pmf(drawn)
        assert stats.kstest(quantiles, "uniform").pvalue > 1e-3

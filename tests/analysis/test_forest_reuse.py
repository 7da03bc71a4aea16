"""Work that the forest spares itself changes no result."""

import numpy as np
import pytest

from flarecat_analysis.forest import estimator
from flarecat_analysis.forest.duplicates import distinct_rows
from flarecat_analysis.forest.estimator import RareForestClassifier
from flarecat_analysis.forest.reuse import reusing_trees
from flarecat_analysis.methods.paper import PaperForest
from flarecat_analysis.methods.registry import PAPER_METHODS

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.lognormal(size=(2_000, 3)).round()
LABELS = ROWS[:, 2] * RANDOM.lognormal(sigma=0.7, size=2_000) > 6


@pytest.mark.parametrize("seed", range(20))
def test_rows_are_grouped_exactly_when_they_are_equal(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([1e-300, 1.0, 2.0], (random.integers(1, 300), random.integers(1, 6)))
    tags = random.integers(2, size=len(rows))
    firsts, groups = distinct_rows(rows, tags)
    tagged = np.column_stack([rows, tags])
    assert np.array_equal(tagged[firsts][groups], tagged)
    assert len(firsts) == len(np.unique(tagged, axis=0))


@pytest.mark.parametrize("bootstrap", [True, False])
@pytest.mark.parametrize("repeats", [None, RANDOM.integers(4, size=2_000)])
def test_merging_equal_rows_changes_no_tree(monkeypatch, bootstrap, repeats):
    def fitted():
        forest = RareForestClassifier(20, bootstrap=bootstrap, random_state=0)
        forest.fit(ROWS, LABELS, 1 + np.arange(2_000) % 2, repeats=repeats)
        return forest.trees_.nodes.tolist(), forest.predict_proba(ROWS).tolist()

    merged = fitted()
    apart = np.arange(2_000, dtype=np.uint32)
    monkeypatch.setattr(estimator, "distinct_rows", lambda rows, _: (apart[: len(rows)],) * 2)
    assert fitted() == merged


def test_forests_that_share_trees_are_those_grown_apart(monkeypatch):
    def forests():
        return [
            PaperForest(**options, n_estimators=10, random_state=seed).fit(ROWS, label)
            for seed, label in [(0, LABELS), (1, LABELS), (1, LABELS[::-1])]
            for options in PAPER_METHODS.values()
        ]

    apart, grown, grow = forests(), [], estimator.grow_trees
    monkeypatch.setattr(estimator, "grow_trees", lambda *given: grown.append(1) or grow(*given))
    with reusing_trees():
        shared = forests()
    assert len(grown) <= len(apart) - 12
    for one, other in zip(apart, shared, strict=True):
        assert one.forest_.trees_.nodes.tolist() == other.forest_.trees_.nodes.tolist()
        assert np.array_equal(one.feature_importances_, other.feature_importances_)

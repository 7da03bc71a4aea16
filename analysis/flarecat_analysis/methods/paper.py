"""The eleven forests of O'Keefe et al. 2022, "Handling Highly Imbalanced Data in Machine
Learning Applications", as one estimator."""

from collections.abc import Hashable, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_random_state

from flarecat_analysis.forest.base import BinaryClassifier
from flarecat_analysis.forest.estimator import RareForestClassifier
from flarecat_analysis.forest.parameters import COUNT, FLAG, JOBS, SEED, Rule, instance_of, one_of
from flarecat_analysis.methods.edge import find_edge

PRUNING_ALPHA = 0.01
LARGE_DRAW = 7.5  # from each class, times the training rows


class PaperForest(BinaryClassifier):
    """A Gini forest with square-root feature sampling, and the paper's remedies for imbalance.

    draw: train on rows drawn with replacement. From each class, "small" takes as many as the
        rarer class has, and "large" 7.5 times the training rows.
    weights: "balanced" is inverse to the class frequencies of the rows that the forest gets.
        With "opposite" each class weighs the other's share of all training rows.
    pruned: minimal cost-complexity pruning with alpha 0.01.
    edge: train only on the rows beyond the edge (see `find_edge`). If those are of one class,
        the forest always predicts that class. If there are none, no row is cut.
    edge_ignores: columns in which no edge is sought, such as a category's indicators.
    learner: "exact" grows `RareForestClassifier`, "sklearn" scikit-learn's trees.

    Fitting sets `forest_`, `mean_depth_`, `mean_leaves_` and `feature_importances_`; with
    `edge`, also `edge_feature_` (a column index), `edge_threshold_` (NaN if no row was cut)
    and `edge_keeps_above_`.
    """

    parameter_rules: ClassVar[dict[str, Rule]] = {
        "draw": one_of("small", "large", None),
        "weights": one_of("balanced", "opposite", None),
        "pruned": FLAG,
        "edge": FLAG,
        "edge_ignores": instance_of(list | tuple, "a list of column numbers"),
        "learner": one_of("exact", "sklearn"),
        "n_estimators": COUNT,
        "n_jobs": JOBS,
        "random_state": SEED,
    }

    def __init__(
        self,
        *,
        draw: str | None = None,
        weights: str | None = None,
        pruned: bool = False,
        edge: bool = False,
        edge_ignores: Sequence[int] = (),
        learner: str = "exact",
        n_estimators: int = 100,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.draw = draw
        self.weights = weights
        self.pruned = pruned
        self.edge = edge
        self.edge_ignores = edge_ignores
        self.learner = learner
        self.n_estimators = n_estimators
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the rows and weights from X and y alone, and grow the forest."""
        rows, labels = self._training_rows(X, y)
        random = check_random_state(self.random_state)
        class_sizes = np.bincount(labels)
        repeats = np.ones(len(rows), np.int64)
        if self.edge and len(self.edge_ignores) < rows.shape[1]:
            rare_label = 1 if class_sizes[1] <= class_sizes[0] else 0
            repeats *= self._cut(rows, labels == rare_label)
        if self.draw:
            size = class_sizes.min() if self.draw == "small" else int(LARGE_DRAW * len(rows))
            repeats = _draw_from_each_class(labels, repeats > 0, size, random)
        class_weight: str | dict[int, float] | None = self.weights
        if self.weights == "opposite":
            # On all the rows these are the balanced weights, so a study can share their trees.
            opposite = dict(enumerate(class_sizes[::-1] / len(rows)))
            class_weight = "balanced" if (repeats == 1).all() else opposite
        self.forest_ = self._learner_class()(
            self.n_estimators,
            class_weight=class_weight,
            ccp_alpha=PRUNING_ALPHA if self.pruned else 0.0,
            n_jobs=self.n_jobs,
            random_state=random.randint(2**31 - 1),
        ).fit(rows, labels, repeats=repeats)
        self.mean_depth_ = self.forest_.mean_depth_
        self.mean_leaves_ = self.forest_.mean_leaves_
        self.feature_importances_ = self.forest_.feature_importances_
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The forest's probabilities, for rows on either side of the edge."""
        rows = self._test_rows(X)
        return self.forest_.predict_proba(rows)

    def tree_family(self) -> Hashable:
        """Forests of one family mostly grow the same trees on the same rows, before pruning."""
        weights = "balanced" if self.weights and not self.edge else self.weights
        return self.draw, self.edge, weights

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.edge  # It may cut off a whole class.
        return tags

    def _cut(self, rows: np.ndarray, is_rare: np.ndarray) -> np.ndarray:
        edge = find_edge(rows, is_rare, self.edge_ignores)
        self.edge_feature_, self.edge_threshold_, self.edge_keeps_above_ = edge
        kept = edge.keeps(rows)
        if kept.any():
            return kept
        self.edge_threshold_ = np.nan
        return np.ones(len(rows), bool)

    def _learner_class(self) -> type[BinaryClassifier]:
        if self.learner == "exact":
            return RareForestClassifier
        from flarecat_analysis.forest.reference import SklearnForestClassifier  # a slow import

        return SklearnForestClassifier


def _draw_from_each_class(
    labels: np.ndarray, eligible: np.ndarray, size: int, random: np.random.RandomState
) -> np.ndarray:
    """How often each row comes up in `size` draws with replacement from its class."""
    repeats = np.zeros(len(labels), np.int64)
    for label in (0, 1):
        members = np.flatnonzero(eligible & (labels == label))
        if len(members):
            repeats[members] = random.multinomial(size, np.full(len(members), 1 / len(members)))
    return repeats

"""The same forest from scikit-learn's own trees: the oracle in tests, and a learner to choose."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import BaggingClassifier
from sklearn.preprocessing import RobustScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_class_weight

from flarecat_analysis.forest.base import BinaryClassifier, mean_importances


class SklearnForestClassifier(BinaryClassifier):
    """Bagged scikit-learn trees with a uniform bootstrap and class weights in the impurity.

    `RandomForestClassifier` did that in the paper's time; in 1.9 its class weights draw the
    bootstrap instead. Parameters and fitted attributes are as in `RareForestClassifier`.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        class_weight: str | dict[Any, float] | None = None,
        ccp_alpha: float = 0.0,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, *, repeats: ArrayLike | None = None) -> Self:
        """Grow the forest on the rows, each written out `repeats` times."""
        rows, labels = self._training_rows(X, y)
        if repeats is not None:
            times = np.asarray(repeats)
            rows, labels = rows.repeat(times, axis=0), labels.repeat(times)
        present = self.classes_[np.unique(labels)]
        weights = compute_class_weight(self.class_weight, classes=present, y=self.classes_[labels])
        tree = DecisionTreeClassifier(
            max_features="sqrt", class_weight=dict(enumerate(weights)), ccp_alpha=self.ccp_alpha
        )
        # scikit-learn's trees take values within 1e-7 as equal, which fluxes in W/m2 often are.
        self.scaler_ = RobustScaler(with_centering=False).fit(rows)
        self.bagging_ = BaggingClassifier(
            tree, self.n_estimators, n_jobs=self.n_jobs, random_state=self.random_state
        ).fit(self.scaler_.transform(rows), labels)
        trees = self.bagging_.estimators_
        self.mean_depth_ = float(np.mean([tree.get_depth() for tree in trees]))
        self.mean_leaves_ = float(np.mean([tree.get_n_leaves() for tree in trees]))
        self.feature_importances_ = mean_importances(
            np.array([tree.feature_importances_ for tree in trees])
        )
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The mean over the trees of each class's share of the weight in the row's leaf."""
        rows = self._test_rows(X)
        shares = np.zeros((len(rows), 2))
        shares[:, self.bagging_.classes_] = self.bagging_.predict_proba(
            self.scaler_.transform(rows)
        )
        return shares

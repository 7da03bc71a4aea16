"""What every two-class forest here does alike: check its input, and call the likelier class."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses add `fit` and `predict_proba`."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The second class where its probability is above 0.5, else the first."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Check parameters and input, set `classes_`, and return X and labels of 0 and 1."""
        self._validate_params()
        rows, target = validate_data(self, X, y, dtype=np.float64)
        if target.dtype.kind not in "biu":  # Whole numbers always pass, and the check is slow.
            check_classification_targets(target)
        classes = np.unique(target)
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported; y has {len(classes)} classes."
            )
        if len(classes) < 2:
            raise ValueError(f"y has one class only ({classes[0]}); two are needed.")
        self.classes_ = classes
        return rows, (target == classes[1]).astype(np.intp)

    def _test_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def mean_importances(by_tree: np.ndarray) -> np.ndarray:
    """Average the trees' normalised importances; all zero if no tree has a split."""
    by_tree = np.maximum(by_tree, 0)  # A split that gains nothing can round below zero.
    totals = by_tree.sum(axis=1, keepdims=True)
    summed = (by_tree / np.where(totals > 0, totals, 1)).sum(axis=0)
    return summed / (summed.sum() or 1)

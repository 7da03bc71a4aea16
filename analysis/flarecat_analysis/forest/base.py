"""What every two-class estimator here shares: checking its input, and a plain `predict`."""

from typing import ClassVar, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from flarecat_analysis.forest.parameters import Rule, check_parameters


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses add `fit` and `predict_proba`."""

    parameter_rules: ClassVar[dict[str, Rule]] = {}

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The second class where its probability is above 0.5, else the first."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Check parameters and input, set `classes_`, and return X and labels of 0 and 1."""
        check_parameters(self, self.parameter_rules)
        if self._needs_no_checks(X) and isinstance(y, np.ndarray) and y.shape == X.shape[:1]:
            self.n_features_in_ = X.shape[1]
            return X, self._training_labels(y)
        rows, target = validate_data(self, X, y, dtype=np.float64)
        return rows, self._training_labels(target)

    def _training_labels(self, y: ArrayLike) -> np.ndarray:
        """Set `classes_`, and return labels of 0 and 1."""
        target = np.asarray(y)
        if target.ndim != 1 or target.dtype.kind not in "biu":  # These checks are slow.
            target = column_or_1d(y, warn=True)
            assert_all_finite(target, input_name="y")
            check_classification_targets(target)
        ordered = np.sort(target)  # NumPy's `unique` hashes integers, which is far slower.
        classes = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported; y has {len(classes)} classes."
            )
        if len(classes) < 2:
            raise ValueError(f"y has one class or none ({classes.tolist()}); two are needed.")
        self.classes_ = classes
        return (target == classes[1]).astype(np.intp)

    def _test_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        if self._needs_no_checks(X) and X.shape[1] == self.n_features_in_:
            return X
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _needs_no_checks(self, X: ArrayLike) -> TypeGuard[np.ndarray]:
        """scikit-learn's checks of such an array find nothing, and take longer than a small fit."""
        plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
        return plain and not hasattr(self, "feature_names_in_") and bool(np.isfinite(X).all())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def both_classes(probability: np.ndarray) -> np.ndarray:
    """The two columns of `predict_proba`, from the second."""
    return np.column_stack([1 - probability, probability])


def mean_importances(by_tree: np.ndarray) -> np.ndarray:
    """Average the trees' normalised importances; all zero if no tree has a split."""
    by_tree = np.maximum(by_tree, 0)  # A split that gains nothing can round below zero.
    totals = by_tree.sum(axis=1, keepdims=True)
    summed = (by_tree / np.where(totals > 0, totals, 1)).sum(axis=0)
    return summed / (summed.sum() or 1)

"""Any imbalanced-learn sampler before any learner."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from flarecat_analysis.methods.scaling import LogScaler


class Resampled(ClassifierMixin, BaseEstimator):
    """Fit `learner` on resampled training rows; rows to predict are never resampled.

    The sampler looks for neighbours on a log scale, and the learner gets the original units.
    """

    def __init__(self, sampler: BaseEstimator, learner: BaseEstimator) -> None:
        self.sampler = sampler
        self.learner = learner

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.learner_ = clone(self.learner).fit(*self.resample(X, y))
        self.classes_ = self.learner_.classes_
        return self

    def resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that the learner would be fitted on."""
        scaler, sampler = LogScaler(), clone(self.sampler)
        scaled, labels = sampler.fit_resample(scaler.fit_transform(X), y)
        return scaler.inverse_transform(scaled), labels

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.learner_.predict_proba(validate_data(self, X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.learner_.predict(validate_data(self, X, reset=False))

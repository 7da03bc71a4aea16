"""Any imbalanced-learn sampler before any learner."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import pairwise_distances_argmin

from flarecat_analysis.forest.base import BinaryClassifier
from flarecat_analysis.methods.scaling import LogScaler


class Resampled(BinaryClassifier):
    """Fit `learner` on resampled training rows; rows to predict are never resampled.

    The sampler looks for neighbours on a log scale, and the learner gets the original units.
    Columns of 0 and 1, such as a category's indicators, are never interpolated: a new row takes
    them all from one real row of its class.
    """

    def __init__(self, sampler: BaseEstimator, learner: BaseEstimator) -> None:
        self.sampler = sampler
        self.learner = learner

    def fit(self, X: Any, y: Any) -> Self:
        rows, labels = self.resample(*self._training_rows(X, y))
        self.learner_ = clone(self.learner).fit(rows, labels)
        return self

    def resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that the learner would be fitted on."""
        scaler, sampler = LogScaler(), clone(self.sampler)
        scaled, labels = sampler.fit_resample(scaler.fit_transform(X), y)
        if hasattr(sampler, "sample_indices_"):
            return X[sampler.sample_indices_], labels
        # A sampler that makes rows puts them after those it was given.
        rows = np.vstack([X, scaler.inverse_transform(scaled)[len(X) :]])
        flags = np.flatnonzero(scaler.is_flag_)
        for label in np.unique(labels[len(X) :]) if len(flags) else []:
            real = np.unique(X[np.ix_(y == label, flags)], axis=0)
            made = np.ix_(len(X) + np.flatnonzero(labels[len(X) :] == label), flags)
            rows[made] = real[pairwise_distances_argmin(rows[made], real)]
        return rows, labels

    def predict_proba(self, X: Any) -> np.ndarray:
        rows = self._test_rows(X)
        return self.learner_.predict_proba(rows)

    def predict(self, X: Any) -> np.ndarray:
        rows = self._test_rows(X)
        return self.classes_[self.learner_.predict(rows)]

"""The trivial forecasts that a method has to beat."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from flarecat_analysis.forest.base import BinaryClassifier, both_classes
from flarecat_analysis.forest.parameters import Rule
from flarecat_analysis.methods.thresholds import GOALS, Goal, best_threshold, fit_logistic_curve


class Climatology(BinaryClassifier):
    """Give every row the training rows' share of each class."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        _, labels = self._training_rows(X, y)
        self.shares_ = np.bincount(labels) / len(labels)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        rows = self._test_rows(X)
        return np.tile(self.shares_, (len(rows), 1))


class FluxThreshold(BinaryClassifier):
    """Say yes above the flux, in the first column, that gives the best `goal` in training.

    The probability is a logistic curve in log flux. Zero means unknown, and counts as the median.
    """

    parameter_rules: ClassVar[dict[str, Rule]] = {"goal": GOALS}

    def __init__(self, *, goal: Goal = "tss") -> None:
        self.goal = goal

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = self._training_rows(X, y)
        known = rows[rows[:, 0] > 0, 0]
        if not len(known):
            raise ValueError("no training row has a peak flux above zero")
        self.median_ = np.median(known)
        flux = self._flux(rows)
        self.threshold_, _ = best_threshold(labels, flux, self.goal)
        self.curve_ = fit_logistic_curve(labels, np.log(flux))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        flux = self._flux(self._test_rows(X))
        return both_classes(self.curve_(np.log(flux)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        above = self._flux(self._test_rows(X)) > self.threshold_
        return self.classes_[above.astype(int)]

    def _flux(self, rows: np.ndarray) -> np.ndarray:
        return np.where(rows[:, 0] > 0, rows[:, 0], self.median_)

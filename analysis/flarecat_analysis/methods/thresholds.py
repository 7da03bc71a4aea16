"""Turning a score into a yes or no, and into a probability."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils._param_validation import StrOptions

from flarecat_analysis.evaluation.metrics import confusion_scores

Goal = Literal["tss", "hss"]
GOALS = StrOptions(set(get_args(Goal)))


def best_threshold(label: np.ndarray, value: np.ndarray, goal: Goal) -> tuple[float, float]:
    """The threshold at which `value > threshold` scores best, and that score.

    It lies midway between two values; of equally good ones, it is the lowest.
    """
    levels, level = np.unique(value, return_inverse=True)
    fn = np.bincount(level, label).cumsum()
    tn = np.bincount(level).cumsum() - fn
    scores = confusion_scores(fn[-1] - fn, tn[-1] - tn, fn, tn)[goal]
    best = int(np.argmax(scores))
    return float(levels[best : best + 2].mean()), float(scores[best])


@dataclass(frozen=True)
class LogisticCurve:
    """A probability as a logistic function of one value."""

    slope: float
    intercept: float

    def __call__(self, value: np.ndarray) -> np.ndarray:
        return expit(self.slope * value + self.intercept)

    def both_classes(self, value: np.ndarray) -> np.ndarray:
        """The two columns of `predict_proba`."""
        return np.column_stack([1 - self(value), self(value)])


def fit_logistic_curve(label: np.ndarray, value: np.ndarray) -> LogisticCurve:
    """Platt's calibration of `value` against the labels."""
    mean, spread = value.mean(), value.std() or 1.0
    standardised = ((value - mean) / spread).reshape(-1, 1)
    fitted = LogisticRegression(solver="newton-cholesky").fit(standardised, label)
    slope = fitted.coef_.item() / spread
    return LogisticCurve(slope, fitted.intercept_.item() - slope * mean)

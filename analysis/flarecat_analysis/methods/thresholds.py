"""Turning a score into a yes or no, and into a probability."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import scipy

from flarecat_analysis.evaluation.metrics import confusion_scores
from flarecat_analysis.forest.parameters import one_of

RARE_FOR_EVEN_TRUST = 200
LEAST_SLOPE = 0.01  # in log odds for one standard deviation

Goal = Literal["tss", "hss"]
GOALS = one_of(*get_args(Goal))


def best_threshold(
    label: np.ndarray, value: np.ndarray, goal: Goal, counts: np.ndarray | None = None
) -> tuple[float, float]:
    """The threshold at which `value > threshold` scores best, and that score.

    It lies midway between two values; of equally good ones, it is the lowest. `counts` says how
    many rows each stands for.
    """
    levels, level = np.unique(value, return_inverse=True)
    fn = np.bincount(level, label if counts is None else label * counts).cumsum()
    tn = np.bincount(level, counts).cumsum() - fn
    scores = confusion_scores(fn[-1] - fn, tn[-1] - tn, fn, tn)[goal]
    best = int(np.argmax(scores))
    return float(levels[best : best + 2].mean()), float(scores[best])


def steady_threshold(
    label: np.ndarray, value: np.ndarray, probability: np.ndarray, goal: Goal, rarer: int
) -> float:
    """The best threshold when each row counts partly by its label and partly by its probability.

    With few positives the labels give a jagged score, whose peak is mostly chance. Probabilities
    give a smooth one, which is wrong wherever they are. So labels count for more as they grow:
    `rarer` is the number of independent rows in the rarer class.
    """
    trust = rarer / (rarer + RARE_FOR_EVEN_TRUST)
    return best_threshold(trust * label + (1 - trust) * probability, value, goal)[0]


@dataclass(frozen=True)
class LogisticCurve:
    """A probability as a logistic function of one value."""

    slope: float
    intercept: float

    def __call__(self, value: np.ndarray) -> np.ndarray:
        return scipy.special.expit(self.log_odds(value))

    def log_odds(self, value: np.ndarray) -> np.ndarray:
        return self.slope * value + self.intercept


def fit_logistic_curve(
    label: np.ndarray, value: np.ndarray, *, rising: bool = False
) -> LogisticCurve:
    """Platt's calibration of `value` against the labels. A `rising` one keeps their order."""
    from sklearn.linear_model import LogisticRegression  # `train` does without this import.

    mean, spread = value.mean(), value.std() or 1.0
    standardised = ((value - mean) / spread).reshape(-1, 1)
    fitted = LogisticRegression(solver="newton-cholesky").fit(standardised, label)
    slope, least_slope = fitted.coef_.item() / spread, LEAST_SLOPE / spread
    if rising and slope < least_slope:
        return LogisticCurve(least_slope, scipy.special.logit(label.mean()) - least_slope * mean)
    return LogisticCurve(slope, fitted.intercept_.item() - slope * mean)

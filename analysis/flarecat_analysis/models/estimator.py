"""The forecaster as a method that a study can fit."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from flarecat_analysis.methods.thresholds import GOALS, Goal, best_threshold
from flarecat_analysis.models.model import Model


def warning_threshold(probability: np.ndarray, goal: Goal) -> float:
    """The threshold of best expected score on the training flares.

    Each flare counts as a positive by its probability. With so few events, the score on the labels
    themselves is jagged, and its highest point is mostly chance.
    """
    return best_threshold(probability, probability, goal)[0]


class Forecaster(ClassifierMixin, BaseEstimator):
    """Takes the columns of `flare_inputs` and labels of 0 and 1, and warns for the best `goal`."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"goal": [GOALS]}

    def __init__(self, *, goal: Goal = "hss") -> None:
        self.goal = goal

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        self.classes_ = np.array([0, 1])
        self.model_ = Model.fit(X, np.asarray(y, dtype=bool))
        self.threshold_ = warning_threshold(self.model_.probability(X), self.goal)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        probability = self.model_.probability(X)
        return np.column_stack([1 - probability, probability])

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return (self.model_.probability(X) > self.threshold_).astype(int)

"""The forecaster as a method that a study can fit."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from flarecat_analysis.features.registry import stage_columns
from flarecat_analysis.forest.base import both_classes
from flarecat_analysis.forest.parameters import FLAG, check_parameters, one_of
from flarecat_analysis.methods.thresholds import GOALS, Goal
from flarecat_analysis.models.forecaster_fitting import best_thresholds, heeded
from flarecat_analysis.models.staged import FEWEST_EVENTS, StagedModel
from flarecat_catalog.stages import STAGE_DEFINITIONS, STAGES, Stage

# In a study the model is not told which target its labels are of.
_TARGET = "label"


class Forecaster(ClassifierMixin, BaseEstimator):
    """Takes the columns `training_sets` and labels of 0 and 1, and warns for the best `goal`.

    Each flare is forecast at the latest stage that it has evidence for, up to `stage`. Without
    `temperature` it ignores that input, for a study of what it adds.
    """

    parameter_rules: ClassVar = {
        "goal": GOALS,
        "stage": one_of(*STAGES),
        "temperature": FLAG,
    }

    def __init__(
        self, *, goal: Goal = "hss", stage: Stage = "flare", temperature: bool = True
    ) -> None:
        self.goal = goal
        self.stage = stage
        self.temperature = temperature

    @property
    def feature_sets(self) -> tuple[str, ...]:
        """The columns that it knows of a flare that it forecasts."""
        return stage_columns(self.stage)

    @property
    def training_sets(self) -> tuple[str, ...]:
        """The columns that it learns from. The training flares' CMEs teach the radio stage too."""
        return stage_columns(self.stage if self.stage == "flare" else STAGES[-1])

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        check_parameters(self, self.parameter_rules)
        self.classes_ = np.array([0, 1])
        X, label = heeded(X, self.temperature), np.asarray(y)
        self.model_ = StagedModel.fit(X, {_TARGET: label}, self.stage)
        if self.stage not in self.model_.stages:
            raise ValueError(
                f"the stage {self.stage} needs {FEWEST_EVENTS} training events for which a list of "
                f"{STAGE_DEFINITIONS[self.stage].reports} was watching"
            )
        thresholds = best_thresholds(self.model_, X, [label], self.goal)
        self.thresholds_ = {stage: threshold for (_, stage), [threshold] in thresholds.items()}
        self.threshold_ = self.thresholds_[self.stage]
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return both_classes(self.model_.probability(X, _TARGET))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        threshold = [self.thresholds_[stage] for stage in self.model_.stage_of(X)]
        return (self.model_.probability(X, _TARGET) > threshold).astype(int)

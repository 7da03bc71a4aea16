"""The forecaster as a method that a study can fit."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from flarecat_analysis.features.eruptions import CME, RADIO
from flarecat_analysis.features.forecaster import FORECASTER
from flarecat_analysis.forest.base import both_classes
from flarecat_analysis.forest.parameters import check_parameters, one_of
from flarecat_analysis.methods.thresholds import GOALS, Goal, best_threshold
from flarecat_analysis.models.staged import FEWEST_EVENTS, StagedModel
from flarecat_catalog.stages import STAGES, Stage, stages_up_to

_COLUMNS = {"flare": FORECASTER.all_columns, "radio": RADIO.all_columns, "cme": CME.all_columns}
# In a study the model is not told which target its labels are of.
_TARGET = "label"


def stage_thresholds(
    model: StagedModel, inputs: pd.DataFrame, target: str, goals: Sequence[Goal]
) -> dict[Stage, list[float]]:
    """For each stage and goal, the threshold of best expected score on the training flares.

    Each flare counts as a positive by its probability. With so few events, the score on the labels
    themselves is jagged, and its highest point is mostly chance.
    """
    by_stage = {stage: model.probability(inputs, target, stage) for stage in model.stages}
    return {
        stage: [best_threshold(p, p, goal)[0] for goal in goals] for stage, p in by_stage.items()
    }


class Forecaster(ClassifierMixin, BaseEstimator):
    """Takes the columns `training_sets` and labels of 0 and 1, and warns for the best `goal`.

    Each flare is forecast at the latest stage that it has evidence for, up to `stage`.
    """

    def __init__(self, *, goal: Goal = "hss", stage: Stage = "flare") -> None:
        self.goal = goal
        self.stage = stage

    @property
    def feature_sets(self) -> tuple[str, ...]:
        """The columns that it knows of a flare that it forecasts."""
        return tuple(name for stage in stages_up_to(self.stage) for name in _COLUMNS[stage])

    @property
    def training_sets(self) -> tuple[str, ...]:
        """The columns that it learns from. The training flares' CMEs teach the radio stage too."""
        return (*self.feature_sets, *(CME.all_columns if self.stage == "radio" else ()))

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        check_parameters(self, {"goal": GOALS, "stage": one_of(*STAGES)})
        self.classes_ = np.array([0, 1])
        self.model_ = StagedModel.fit(X, {_TARGET: np.asarray(y)}, self.stage)
        if self.stage not in self.model_.stages:
            raise ValueError(
                f"the stage {self.stage} needs {FEWEST_EVENTS} training events for which a list of "
                f"{'CMEs' if self.stage == 'cme' else 'radio bursts'} was watching"
            )
        by_stage = stage_thresholds(self.model_, X, _TARGET, [self.goal])
        self.thresholds_ = {stage: threshold for stage, (threshold,) in by_stage.items()}
        self.threshold_ = self.thresholds_[self.stage]
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return both_classes(self.model_.probability(X, _TARGET))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        threshold = [self.thresholds_[stage] for stage in self.model_.stage_of(X)]
        return (self.model_.probability(X, _TARGET) > threshold).astype(int)

"""The forecaster: a model for each stage and target, and the choice among them for each flare."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from flarecat_analysis.features.flare_values import in_parts
from flarecat_analysis.features.registry import stage_columns
from flarecat_analysis.models.distribution import InputDistribution
from flarecat_analysis.models.evidence import TooLittleEvidence, has_evidence
from flarecat_analysis.models.logistic_stage import LogisticStage
from flarecat_analysis.models.thinning import flare_counts
from flarecat_catalog.stages import STAGE_DEFINITIONS, STAGES, Stage, stages_up_to

# With fewer, a later stage would know less than the flare stage learnt from all the events.
FEWEST_EVENTS = 8
# What a forecaster of `spe` gives besides.
OTHER_TARGETS = ("s2", "s3", "100mev")
# Each of these events is also one of the other kinds, and so is never likelier.
_PART_OF = {"s2": ("spe",), "s3": ("s2", "spe")}


@dataclass(frozen=True)
class StagedModel:
    models: dict[str, dict[Stage, LogisticStage]]
    """By target and then by stage, earliest first. Every target has the same stages."""

    # As for a MethodModel. It takes every stage's columns, and can do without any of them.
    features: ClassVar = stage_columns(STAGES[-1])
    numbers: ClassVar = ()
    categories: ClassVar = ()
    required: ClassVar = ()
    thermal_origin: ClassVar = None

    @classmethod
    def fit(
        cls, inputs: pd.DataFrame, labels: Mapping[str, np.ndarray], last_stage: Stage = "cme"
    ) -> Self:
        """`labels` has an array for each target, and all but the first may have NaN.

        A stage for which too few of the events have evidence is left out.
        """
        distribution, counts = InputDistribution.fit(inputs), flare_counts(inputs, labels.values())
        kept = counts > 0
        (_, label), *others = ((name, each[kept].astype(float)) for name, each in labels.items())
        inputs, counts = inputs[kept], counts[kept]
        stages = _fit_stages(inputs, label, counts, distribution, last_stage)
        models = {name: dict(stages) for name in labels}
        if not others:
            return cls(models)
        for stage, model in stages.items():
            rows = has_evidence(inputs, stage)
            terms = model.terms(inputs[rows])
            for other, label in others:
                models[other][stage] = model.fit_nearby(terms, label[rows], counts[rows])
        return cls(models)

    @property
    def stages(self) -> list[Stage]:
        return list(self._first_target)

    @property
    def uses_temperature(self) -> bool:
        """Whether it has learnt what a temperature means, whichever origin measured it."""
        return "relative_temperature" in self._first_target["flare"].coefficients

    def stage_of(self, inputs: pd.DataFrame) -> np.ndarray:
        """For each flare, the latest stage that its evidence allows."""
        stage = np.full(len(inputs), STAGES[0], object)
        for each in self.stages:
            stage[has_evidence(inputs, each)] = each
        return stage

    def probabilities(
        self, inputs: pd.DataFrame, targets: Iterable[str] | None = None
    ) -> dict[str, dict[Stage, np.ndarray]]:
        """By target and stage, each flare's forecast from its evidence up to that stage."""
        wanted = set(self.models if targets is None else targets)
        wanted |= {wider for target in wanted for wider in _PART_OF.get(target, ())}
        parts = [self._probabilities(part, wanted) for part in in_parts(inputs)]
        return {
            target: {s: np.concatenate([part[target][s] for part in parts]) for s in self.stages}
            for target in parts[0]
        }

    def _probabilities(
        self, inputs: pd.DataFrame, targets: set[str]
    ) -> dict[str, dict[Stage, np.ndarray]]:
        found: dict[str, dict[Stage, np.ndarray]] = {t: {} for t in self.models if t in targets}
        latest = {target: np.full(len(inputs), np.nan) for target in found}
        for stage, model in self._first_target.items():
            rows = has_evidence(inputs, stage)
            reached = inputs[rows]
            terms = model.terms(reached)
            may_fall, may_rise = _allowed_moves(reached, stage)
            for target in found:
                before = latest[target][rows]
                own = self.models[target][stage].probability(terms)
                latest[target][rows] = own.clip(
                    np.where(may_fall, 0, before), np.where(may_rise, 1, before)
                )
            for target, by_stage in found.items():
                wider = [latest[each] for each in _PART_OF.get(target, ()) if each in found]
                by_stage[stage] = np.min([latest[target], *wider], axis=0)
        return found

    def probability(
        self, inputs: pd.DataFrame, target: str, last_stage: Stage = STAGES[-1]
    ) -> np.ndarray:
        by_stage = self.probabilities(inputs, [target])[target]
        return by_stage[[each for each in stages_up_to(last_stage) if each in by_stage][-1]]

    def uncertainty(self, inputs: pd.DataFrame, target: str) -> np.ndarray:
        result, stage = np.empty(len(inputs)), self.stage_of(inputs)
        for each, model in self.models[target].items():
            if (rows := stage == each).any():
                result[rows] = model.uncertainty(inputs[rows])
        return result

    def missing(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Which inputs each flare lacks, of those that its stage could use."""
        missing, stage = self._first_target["flare"].missing(inputs), self.stage_of(inputs)
        for number, definition in enumerate(STAGE_DEFINITIONS.values()):
            for column, name in definition.answers.items():
                missing[name] = inputs[column].isna() & np.isin(stage, STAGES[number:])
        return missing

    @classmethod
    def from_numbers(cls, models: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`, for the field `models`."""

        def by_stage(stored: dict[str, Any]) -> dict[Stage, LogisticStage]:
            stages = [stage for stage in STAGES if stage in stored]
            return {stage: LogisticStage.from_numbers(stored[stage]) for stage in stages}

        return cls({target: by_stage(stored) for target, stored in models.items()})

    @property
    def _first_target(self) -> dict[Stage, LogisticStage]:
        return next(iter(self.models.values()))


def _allowed_moves(inputs: pd.DataFrame, stage: Stage) -> tuple[np.ndarray, np.ndarray]:
    """For each flare, whether the stage's evidence may lower its forecast, and may raise it.

    A burst never lowers one, and the lack of a burst or of a CME never raises one. The stages are
    fitted apart, so for a few flares they would.
    """
    always = np.ones(len(inputs), bool)
    if stage == "radio":
        bursts = inputs[["type_ii", "type_iv"]].to_numpy()
        return (bursts == 0).any(axis=1), (bursts == 1).any(axis=1)
    may_rise = inputs["has_cme"].to_numpy() != 0 if stage == "cme" else always
    return always, may_rise


def _fit_stages(
    inputs: pd.DataFrame,
    label: np.ndarray,
    counts: np.ndarray,
    distribution: InputDistribution,
    last_stage: Stage,
) -> dict[Stage, LogisticStage]:
    models = {STAGES[0]: LogisticStage.fit(inputs, label, "flare", distribution, counts)}
    if last_stage == "flare":
        return models
    for stage in reversed(STAGES[1:]):
        rows = has_evidence(inputs, stage)
        if min(label[rows].sum(), (1 - label[rows]).sum()) < FEWEST_EVENTS:
            continue
        taught = label.copy()
        if "cme" in models:
            # The radio stage learns from the CME stage's probabilities. Fast CMEs are several
            # times as common as events, so they say more than the labels do about a burst.
            both = rows & has_evidence(inputs, "cme")
            taught[both] = models["cme"].probability(inputs[both])
        try:
            models[stage] = LogisticStage.fit(
                inputs[rows], taught[rows], stage, distribution, counts[rows]
            )
        except TooLittleEvidence:
            continue
    return {stage: models[stage] for stage in stages_up_to(last_stage) if stage in models}

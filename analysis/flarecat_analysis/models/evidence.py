"""The terms that radio bursts and a CME add to the model, and what unreported ones may be.

No label is used. A type IV burst that is not yet reported, or a width that is not yet measured, is
averaged over what training flares of that size had.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from flarecat_analysis.features.history import LARGE_LOG_FLUX
from flarecat_analysis.models.cases import DEVIATE_WEIGHTS, DEVIATES, Cases
from flarecat_analysis.models.distribution import FEWEST_FLARES, straight_line
from flarecat_analysis.outlook.newton import most_probable
from flarecat_catalog.stages import STAGE_DEFINITIONS, Stage

# A slower or narrower CME drives no shock, and adds nothing to the forecast.
SLOW_KMS = 300
NARROW_DEG = 30
_HALO_DEG = 360
# Where a flare is taken to lie if it has no position and its CME heads due west.
_WESTWARD_LONGITUDE_DEG = 60

# Neither burst, type II alone, type IV alone, and both.
_TYPE_II, _TYPE_IV = np.array([0.0, 1, 0, 1]), np.array([0.0, 0, 1, 1])
_OTHER_MEASURE = {"speed": "width", "width": "speed"}
_PRIOR_WIDTH, _INTERCEPT_PRIOR_WIDTH = 1.0, 1000.0


class TooLittleEvidence(ValueError):
    """The training flares have too few bursts or CMEs for a stage."""


def has_evidence(inputs: pd.DataFrame, stage: Stage) -> np.ndarray:
    """Which flares have an answer, even "none", to the question that `stage` adds."""
    if not (answers := list(STAGE_DEFINITIONS[stage].answers)):
        return np.ones(len(inputs), bool)
    return inputs[answers].notna().to_numpy().any(axis=1)


@dataclass(frozen=True)
class EruptionTerms:
    """What the stage `radio` or `cme` knows beyond the flare's X-rays."""

    stage: Stage
    burst_odds: list[list[float]]
    """For each combination of bursts, the coefficients of its log odds. Empty if none was seen."""
    cme_lines: dict[str, list[float]]
    """For log speed and log width, the intercept, slopes on flux and on the other, and scatter."""

    @classmethod
    def fit(cls, stage: Stage, inputs: pd.DataFrame, sizes: np.ndarray, counts: np.ndarray) -> Self:
        """`sizes` has a row for each flare: its flux and fluence, less their means."""
        predictors, cme_lines = sizes, {}
        if stage == "cme":
            measures = _cme_measures(inputs)
            predictors = np.column_stack([sizes, _eruption(**measures)])
            cmes = pd.DataFrame(measures | {"flux": inputs["flux"].to_numpy()})
            cmes = cmes.take(cmes.index.repeat(counts * (inputs["has_cme"].to_numpy() == 1)))
            for name, other in _OTHER_MEASURE.items():
                if not (line := straight_line(cmes, name, ["flux", other])):
                    raise TooLittleEvidence(
                        f"fewer than {FEWEST_FLARES} flares have a measured CME"
                    )
                cme_lines[name] = line
        combination = (inputs["type_ii"] + 2 * inputs["type_iv"]).to_numpy()
        known = ~np.isnan(combination + predictors.sum(axis=1))
        burst_odds = _fit_burst_odds(predictors[known], combination[known], counts[known])
        if stage == "radio" and not burst_odds:
            raise TooLittleEvidence("no flare has a radio burst")
        return cls(stage, burst_odds, cme_lines)

    @property
    def names(self) -> list[str]:
        names = ["eruption"] if self.stage == "cme" else []
        return [*names, "bursts"] if self.burst_odds else names

    def cases(self, inputs: pd.DataFrame, sizes: np.ndarray) -> Cases:
        """The flares' cases, with a value for each of `names`, and a longitude that may be NaN."""
        values = {name: inputs[name].to_numpy(float) for name in ("longitude", "flux")}
        if self.stage == "cme":
            toward = _WESTWARD_LONGITUDE_DEG * inputs["cme_westward"].to_numpy(float)
            placed = np.isnan(values["longitude"]) & (inputs["has_cme"].to_numpy() == 1)
            values["longitude"] = np.where(placed, toward, values["longitude"])
            cases = self._with_cme(Cases.one_each(values | _cme_measures(inputs), len(inputs)))
            predictors = np.column_stack([sizes[cases.flare], cases.values["eruption"]])
        else:
            cases, predictors = Cases.one_each(values, len(inputs)), sizes
        return self._with_bursts(cases, inputs, predictors) if self.burst_odds else cases

    def _with_cme(self, cases: Cases) -> Cases:
        for name, other in _OTHER_MEASURE.items():
            intercept, by_flux, by_other, scatter = self.cme_lines[name]
            flux = np.nan_to_num(cases.values["flux"], nan=LARGE_LOG_FLUX)
            expected = intercept + by_flux * flux + by_other * cases.values[other]
            cases = cases.fill(name, expected[:, None] + scatter * DEVIATES, DEVIATE_WEIGHTS)
        cases.values["eruption"] = _eruption(cases.values["speed"], cases.values["width"])
        return cases

    def _with_bursts(self, cases: Cases, inputs: pd.DataFrame, predictors: np.ndarray) -> Cases:
        odds = np.array(self.burst_odds)
        chances = np.exp(odds[:, 0] + predictors @ odds[:, 1:].T)
        for name, has_it in {"type_ii": _TYPE_II, "type_iv": _TYPE_IV}.items():
            reported = inputs[name].to_numpy(float)[cases.flare, None]
            chances *= np.isnan(reported) | (reported == has_it)
        # The second kind of burst adds less than the first, since both tell of one eruption.
        bursts = np.sqrt(_TYPE_II + _TYPE_IV)
        return cases.split(chances / chances.sum(axis=1, keepdims=True), bursts=bursts)


def eruption_size(inputs: pd.DataFrame) -> np.ndarray:
    """The CME stage's term for each flare; NaN until its CME is measured, or known to be none."""
    return _eruption(**_cme_measures(inputs))


def _cme_measures(inputs: pd.DataFrame) -> dict[str, np.ndarray]:
    """Log speed and log width. A flare without a CME has the least of both."""
    without = inputs["has_cme"].to_numpy() == 0
    return {
        name: np.log10(np.where(without, 1, inputs[column].to_numpy(float).clip(1)))
        for name, column in {"speed": "cme_speed_kms", "width": "cme_width_deg"}.items()
    }


def _eruption(speed: np.ndarray, width: np.ndarray) -> np.ndarray:
    """A product of the two logarithms, since a CME must be both fast and wide to matter."""
    fast = np.maximum(speed - np.log10(SLOW_KMS), 0)
    return fast * np.clip(width - np.log10(NARROW_DEG), 0, np.log10(_HALO_DEG / NARROW_DEG))


def _fit_burst_odds(
    predictors: np.ndarray, combination: np.ndarray, counts: np.ndarray
) -> list[list[float]]:
    """A multinomial regression: for each combination, the intercept and slopes of its log odds."""
    if not combination.any():
        return []
    # One made-up flare of average size for each combination, so that none is held impossible.
    kinds = np.arange(len(_TYPE_II))
    predictors = np.vstack([predictors, np.zeros((len(kinds), predictors.shape[1]))])
    design = np.vstack([np.ones(len(predictors)), predictors.T])
    weighted = design * np.append(counts, np.ones(len(kinds)))
    seen = np.append(combination, kinds) == kinds[:, None]

    def likelihood(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        log_p = beta.reshape(len(kinds), -1) @ design
        log_p -= log_p.max(axis=0)
        log_p -= np.log(np.exp(log_p).sum(axis=0))
        p = np.exp(log_p)
        blocks = [[weighted * (p[a] * ((a == b) - p[b])) @ design.T for b in kinds] for a in kinds]
        gradient = ((seen - p) @ weighted.T).ravel()
        return (seen * log_p).sum(axis=0) @ weighted[0], gradient, np.block(blocks)

    width = np.tile([_INTERCEPT_PRIOR_WIDTH, *[_PRIOR_WIDTH] * predictors.shape[1]], len(kinds))
    zeros = np.zeros(len(width))
    return most_probable(likelihood, zeros, width, zeros)[0].reshape(len(kinds), -1).tolist()

"""A logistic model whose probability is averaged over whatever inputs are missing.

The same average is what training maximises, so a gap never has a coefficient of its own.
"""

from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from flarecat_analysis.models.cases import DEVIATE_WEIGHTS, DEVIATES, Cases
from flarecat_analysis.models.distribution import InputDistribution
from flarecat_analysis.models.evidence import Evidence
from flarecat_catalog.stages import Stage

BEST_CONNECTED_DEG = 55  # Where the Parker spiral through Earth leaves the Sun.

# Every coefficient has a normal prior about zero, with this standard deviation.
_PRIOR_WIDTH = 2.0
_OTHER_PRIOR_WIDTHS = {"intercept": 100.0, "temperature": 0.5, "eruption": 4.0}
# Once the CME is measured, the flare's fluence says nearly all that its shape did.
_CME_PRIOR_WIDTHS = dict.fromkeys(["flux", "rise", "decay", "region_activity"], 0.3)
_CME_PRIOR_WIDTHS |= {"bursts": 1.0}
# For a rarer target, the prior lies about the coefficients of a commoner one.
_NEAR_WIDTH = 0.5
_NEAR_INTERCEPT_WIDTH = 3.0

# Quadrature over the visible disc.
_DISC, _DISC_WEIGHTS = np.polynomial.legendre.leggauss(5)
_NEVER_SURE = 1e-12
# So few flares' arrays stay in the processor's cache.
_FLARES_IN_A_BLOCK = 2048


@dataclass(frozen=True)
class Model:
    """One stage of a fitted forecaster, for one target. It is plain numbers throughout."""

    distribution: InputDistribution
    coefficients: dict[str, float]
    coefficient_covariance: list[list[float]]
    evidence: Evidence | None = None

    @classmethod
    def fit(
        cls,
        inputs: pd.DataFrame,
        label: np.ndarray,
        stage: Stage = "flare",
        distribution: InputDistribution | None = None,
    ) -> Self:
        """A label may be a probability. Every flare must have evidence for `stage`."""
        distribution = distribution or InputDistribution.fit(inputs)
        evidence = None
        if stage != "flare":
            sizes = distribution.sizes(distribution.complete(inputs)[0])
            evidence = Evidence.fit(stage, inputs, sizes)
        widths = _OTHER_PRIOR_WIDTHS
        if stage == "cme" and "fluence" in distribution.names:
            widths = widths | _CME_PRIOR_WIDTHS
        names = _term_names(distribution, evidence)
        width = np.array([widths.get(name, _PRIOR_WIDTH) for name in names])
        start = np.where(np.array(names) == "intercept", np.log(label.mean()), 0)
        flares = _Flares(distribution, evidence, inputs)
        beta, covariance = _most_probable(flares, label, np.zeros(len(names)), width, start)
        return cls(distribution, dict(zip(names, beta, strict=True)), covariance, evidence)

    def fit_nearby(self, inputs: pd.DataFrame, label: np.ndarray) -> "Model":
        """A model of a related target, whose few events need only say how it differs."""
        names = _term_names(self.distribution, self.evidence)
        width = np.where(np.array(names) == "intercept", _NEAR_INTERCEPT_WIDTH, _NEAR_WIDTH)
        beta, covariance = _most_probable(
            self._flares(inputs), label, self._beta, width, self._beta
        )
        coefficients = dict(zip(names, beta, strict=True))
        return Model(self.distribution, coefficients, covariance, self.evidence)

    def probability(self, inputs: pd.DataFrame) -> np.ndarray:
        blocks, beta = self._flares(inputs).blocks(), self._beta
        return np.concatenate([b.probability(b.possible_probabilities(beta)) for b in blocks])

    def uncertainty(self, inputs: pd.DataFrame) -> np.ndarray:
        """The probability's standard deviation over the gaps and the coefficients' errors."""
        flares = self._flares(inputs)
        p, slopes = flares.probability_and_slopes(self._beta)
        errors = flares.possible_probabilities(self._beta) - p[flares.cases.flare, None]
        from_gaps = flares.cases.average(errors**2 @ DEVIATE_WEIGHTS)
        return np.sqrt(from_gaps + (slopes @ self.coefficient_covariance * slopes).sum(axis=1))

    def missing(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Which of the flare's own inputs, among this model's, each flare lacks."""
        values = np.column_stack([self.distribution.anomalies(inputs), inputs["longitude"]])
        return pd.DataFrame(np.isnan(values), inputs.index, [*self.distribution.names, "longitude"])

    @classmethod
    def from_numbers(cls, stored: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""
        model = cls(
            InputDistribution(**stored["distribution"]),
            stored["coefficients"],
            stored["coefficient_covariance"],
            Evidence(**stored["evidence"]) if stored.get("evidence") else None,
        )
        if not np.isfinite(model._beta).all():
            raise ValueError("a coefficient is no number")
        return model

    @property
    def _beta(self) -> np.ndarray:
        names = _term_names(self.distribution, self.evidence)
        return np.array([self.coefficients[name] for name in names], dtype=float)

    def _flares(self, inputs: pd.DataFrame) -> "_Flares":
        return _Flares(self.distribution, self.evidence, inputs)


def _term_names(distribution: InputDistribution, evidence: Evidence | None) -> list[str]:
    return [*distribution.names, "intercept", "connection", *(evidence.names if evidence else [])]


def _connection(longitude: np.ndarray) -> np.ndarray:
    """0 on the best-connected field line and -1 at 90 degrees from it: a bell curve in the odds."""
    return -(((longitude - BEST_CONNECTED_DEG) / 90) ** 2)


class _Flares:
    """The terms of each of the flares' cases, with what the gaps in their X-rays leave open."""

    def __init__(
        self, distribution: InputDistribution, evidence: Evidence | None, inputs: pd.DataFrame
    ) -> None:
        values, covariances, pattern = distribution.complete(inputs)
        if evidence:
            cases = evidence.cases(inputs, distribution.sizes(values))
        else:
            cases = Cases.one_each({"longitude": inputs["longitude"].to_numpy(float)}, len(inputs))
        self.cases = cases = cases.fill("longitude", 90 * _DISC, _DISC_WEIGHTS / 2)
        others = [np.ones(len(cases.flare)), _connection(cases.values["longitude"])]
        others += [cases.values[name] for name in evidence.names] if evidence else []
        self.terms = np.column_stack([values[cases.flare], *others])
        self.pattern = pattern[cases.flare]
        self.covariances = np.pad(covariances, [(0, 0), (0, len(others)), (0, len(others))])

    def blocks(self) -> list[Self]:
        flare, weight = self.cases.flare, self.cases.weight
        firsts = np.arange(_FLARES_IN_A_BLOCK, flare.max(initial=0), _FLARES_IN_A_BLOCK)
        blocks = []
        for a, b in pairwise([0, *np.searchsorted(flare, firsts), len(flare)]):
            blocks.append(block := copy(self))
            block.cases = Cases(flare[a:b], weight[a:b], {})
            block.terms, block.pattern = self.terms[a:b], self.pattern[a:b]
        return blocks

    def possible_probabilities(self, beta: np.ndarray) -> np.ndarray:
        """Each case's probability at each node of the normal inputs' summed effect."""
        log_odds = (self.terms @ beta)[:, None] + np.outer(self._spread(beta), DEVIATES)[
            self.pattern
        ]
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-log_odds))

    def probability(self, possible: np.ndarray) -> np.ndarray:
        return self.cases.average(possible @ DEVIATE_WEIGHTS).clip(_NEVER_SURE, 1 - _NEVER_SURE)

    def probability_and_slopes(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The averaged probability, and its derivative by each coefficient."""
        possible = self.possible_probabilities(beta)
        steepness = possible * (1 - possible)
        spread_slopes = self.covariances @ beta / self._spread(beta)[:, None]
        slopes = (steepness @ DEVIATE_WEIGHTS)[:, None] * self.terms
        slopes += (steepness @ (DEVIATE_WEIGHTS * DEVIATES))[:, None] * spread_slopes[self.pattern]
        return self.probability(possible), self.cases.average(slopes)

    def _spread(self, beta: np.ndarray) -> np.ndarray:
        """For each pattern of gaps, the standard deviation that it leaves in the log odds."""
        return np.sqrt(np.maximum(self.covariances @ beta @ beta, _NEVER_SURE))


def _most_probable(
    flares: _Flares, label: np.ndarray, centre: np.ndarray, width: np.ndarray, start: np.ndarray
) -> tuple[list[float], list[list[float]]]:
    """The coefficients and their covariance, by Fisher scoring within a trust region."""
    from scipy import optimize  # Forecasting does without this import.

    label, precision = label.astype(float), np.diag(width**-2.0)
    blocks = flares.blocks()

    @lru_cache(maxsize=1)  # The loss and the information are asked for at the same points.
    def evaluate(*beta: float) -> tuple[np.ndarray, np.ndarray]:
        parts = (block.probability_and_slopes(np.array(beta)) for block in blocks)
        p, slopes = map(np.concatenate, zip(*parts, strict=True))
        return p, slopes

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        p, slopes = evaluate(*beta)
        pull = precision @ (beta - centre)
        value = (beta - centre) @ pull / 2 - label @ np.log(p) - (1 - label) @ np.log(1 - p)
        return value, pull - (label - p) / (p * (1 - p)) @ slopes

    def information(beta: np.ndarray) -> np.ndarray:
        p, slopes = evaluate(*beta)
        return precision + slopes.T / (p * (1 - p)) @ slopes

    options = {"gtol": 1e-4, "initial_trust_radius": 10}
    best = optimize.minimize(
        loss, start, method="trust-exact", jac=True, hess=information, options=options
    )
    covariance = np.linalg.inv(best.hess)
    # Rounding can stop the search short of `gtol`; a hundredth of a standard error will do.
    if not best.jac @ covariance @ best.jac < 0.01**2:
        raise ValueError(f"the fit did not converge: {best.message}")
    return best.x.tolist(), covariance.tolist()

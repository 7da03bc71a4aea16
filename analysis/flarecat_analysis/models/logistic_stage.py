"""A logistic model whose probability is averaged over whatever inputs are missing.

The same average is what training maximises, so a gap never has a coefficient of its own.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from flarecat_analysis.features.history import LARGE_LOG_FLUX
from flarecat_analysis.models.cases import DEVIATE_WEIGHTS
from flarecat_analysis.models.distribution import InputDistribution
from flarecat_analysis.models.evidence import EruptionTerms
from flarecat_analysis.models.terms import Terms
from flarecat_analysis.outlook.newton import Likelihood, most_probable
from flarecat_catalog.stages import Stage

# Every coefficient has a normal prior about zero, with this standard deviation.
_PRIOR_WIDTH = 2.0
_OTHER_PRIOR_WIDTHS = {"intercept": 100.0, "relative_temperature": 1.0, "eruption": 4.0}
# Once the CME is measured, the flare's fluence says nearly all that its shape did.
_CME_PRIOR_WIDTHS = dict.fromkeys(["flux", "rise", "decay", "region_activity"], 0.3)
_CME_PRIOR_WIDTHS |= {"bursts": 1.0}
# For a rarer target, the prior lies about the coefficients of a commoner one.
_NEAR_WIDTH = 0.5
_NEAR_INTERCEPT_WIDTH = 3.0


@dataclass(frozen=True)
class LogisticStage:
    """One stage of a fitted forecaster, for one target. It is plain numbers throughout."""

    distribution: InputDistribution
    coefficients: dict[str, float]
    coefficient_covariance: list[list[float]]
    evidence: EruptionTerms | None = None

    @classmethod
    def fit(
        cls,
        inputs: pd.DataFrame,
        label: np.ndarray,
        stage: Stage = "flare",
        distribution: InputDistribution | None = None,
        counts: np.ndarray | None = None,
    ) -> Self:
        """A label may be a probability. Every flare must have evidence for `stage`.

        `counts` says how many flares each row stands for.
        """
        distribution = distribution or InputDistribution.fit(inputs)
        counts = np.ones(len(inputs), int) if counts is None else counts
        evidence = None
        if stage != "flare":
            sizes = distribution.sizes(distribution.complete(inputs)[0])
            evidence = EruptionTerms.fit(stage, inputs, sizes, counts)
        widths = _OTHER_PRIOR_WIDTHS
        if stage == "cme" and "fluence" in distribution.names:
            widths = widths | _CME_PRIOR_WIDTHS
        names = _term_names(distribution, evidence)
        width = np.array([widths.get(name, _PRIOR_WIDTH) for name in names])
        base_rate = np.average(label, weights=counts)
        start = np.where(np.array(names) == "intercept", np.log(base_rate), 0)
        likelihood = _likelihood(Terms(distribution, evidence, inputs), label, counts)
        beta, covariance = most_probable(likelihood, np.zeros(len(names)), width, start)
        coefficients = dict(zip(names, beta.tolist(), strict=True))
        return cls(distribution, coefficients, covariance.tolist(), evidence)

    def fit_nearby(self, terms: Terms, label: np.ndarray, counts: np.ndarray) -> Self:
        """A model of a related target, whose few events need only say how it differs."""
        names = _term_names(self.distribution, self.evidence)
        width = np.where(np.array(names) == "intercept", _NEAR_INTERCEPT_WIDTH, _NEAR_WIDTH)
        likelihood = _likelihood(terms, label, counts)
        beta, covariance = most_probable(likelihood, self._beta, width, self._beta)
        coefficients = dict(zip(names, beta.tolist(), strict=True))
        return replace(self, coefficients=coefficients, coefficient_covariance=covariance.tolist())

    def terms(self, inputs: pd.DataFrame) -> Terms:
        """They serve every model that was fitted nearby, too."""
        return Terms(self.distribution, self.evidence, inputs)

    def probability(self, flares: pd.DataFrame | Terms) -> np.ndarray:
        terms = flares if isinstance(flares, Terms) else self.terms(flares)
        return terms.probability(terms.possible_probabilities(self._beta))

    def uncertainty(self, inputs: pd.DataFrame) -> np.ndarray:
        """The probability's standard deviation over the gaps and the coefficients' errors."""
        terms = self.terms(inputs)
        p, slopes = terms.probability_and_slopes(self._beta)
        errors = terms.possible_probabilities(self._beta) - p[terms.cases.flare]
        from_gaps = terms.cases.average(DEVIATE_WEIGHTS @ errors**2)
        return np.sqrt(from_gaps + (self.coefficient_covariance @ slopes * slopes).sum(axis=0))

    def missing(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Which of the flare's own inputs, among this model's, each flare lacks."""
        values = np.column_stack([self.distribution.anomalies(inputs), inputs["longitude"]])
        names = [*self.distribution.names, "longitude"]
        missing = pd.DataFrame(np.isnan(values), inputs.index, names)
        if "relative_temperature" in missing:
            missing["relative_temperature"] &= inputs["flux"] >= LARGE_LOG_FLUX
        return missing.rename(columns={"relative_temperature": "temperature"})

    @classmethod
    def from_numbers(cls, stored: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""
        model = cls(
            InputDistribution(**stored["distribution"]),
            stored["coefficients"],
            stored["coefficient_covariance"],
            EruptionTerms(**stored["evidence"]) if stored.get("evidence") else None,
        )
        if not np.isfinite(model._beta).all():
            raise ValueError("a coefficient is no number")
        return model

    @property
    def _beta(self) -> np.ndarray:
        names = _term_names(self.distribution, self.evidence)
        return np.array([self.coefficients[name] for name in names], dtype=float)


def _term_names(distribution: InputDistribution, evidence: EruptionTerms | None) -> list[str]:
    return [*distribution.names, "intercept", "connection", *(evidence.names if evidence else [])]


def _likelihood(terms: Terms, label: np.ndarray, counts: np.ndarray) -> Likelihood:
    """A flare whose label is NaN does not count."""
    label = label.astype(float)
    yes, no = np.nan_to_num(counts * label), np.nan_to_num(counts * (1 - label))

    def likelihood(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        p, slopes = terms.probability_and_slopes(beta)
        information = slopes * ((yes + no) / (p * (1 - p))) @ slopes.T
        return yes @ np.log(p) + no @ np.log(1 - p), slopes @ (yes / p - no / (1 - p)), information

    return likelihood

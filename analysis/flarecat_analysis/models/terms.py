"""The terms of the logistic model for a set of flares, and the probabilities that they give."""

import numpy as np
import pandas as pd

from flarecat_analysis.features.history import LARGE_LOG_FLUX
from flarecat_analysis.models.cases import DEVIATE_WEIGHTS, DEVIATES, Cases
from flarecat_analysis.models.distribution import InputDistribution
from flarecat_analysis.models.evidence import EruptionTerms

BEST_CONNECTED_DEG = 55  # Where the Parker spiral through Earth leaves the Sun.
_X1_LOG_FLUX = -4

# Quadrature over the visible disc.
_DISC, _DISC_WEIGHTS = np.polynomial.legendre.leggauss(5)
_NEVER_SURE = 1e-12


def _connection(longitude: np.ndarray) -> np.ndarray:
    """0 on the best-connected field line and -1 at 90 degrees from it: a bell curve in the odds."""
    return -(((longitude - BEST_CONNECTED_DEG) / 90) ** 2)


def _temperature_weight(flux: np.ndarray) -> np.ndarray:
    """A third at M1, and 1 from X1: the larger the flare, the more its temperature tells."""
    return np.interp(flux, [LARGE_LOG_FLUX, _X1_LOG_FLUX], [1 / 3, 1], left=0).round(2)


class Terms:
    """The flares' terms, with what the gaps in their X-rays leave open.

    The X-rays and the intercept have a value for each flare, and the other terms for each case.
    """

    def __init__(
        self, distribution: InputDistribution, evidence: EruptionTerms | None, inputs: pd.DataFrame
    ) -> None:
        values, covariances, pattern = distribution.complete(inputs)
        if "relative_temperature" in distribution.names:
            column = distribution.names.index("relative_temperature")
            weight = _temperature_weight(inputs["flux"].fillna(distribution.median_flux).to_numpy())
            values[:, column] *= weight
            # What a gap leaves open grows with the weight, so each weight makes its own pattern.
            _, examples, refined = np.unique(
                2 * pattern + weight, return_index=True, return_inverse=True
            )
            covariances, pattern = covariances[pattern[examples]], refined
            covariances[:, column, :] *= weight[examples, None]
            covariances[:, :, column] *= weight[examples, None]
        if evidence:
            cases = evidence.cases(inputs, distribution.sizes(values))
        else:
            cases = Cases.one_each({"longitude": inputs["longitude"].to_numpy(float)}, len(inputs))
        self.cases = cases = cases.fill("longitude", 90 * _DISC, _DISC_WEIGHTS / 2)
        others = [cases.values[name] for name in evidence.names] if evidence else []
        self.of_flares = np.vstack([values.T, np.ones(len(values))])
        self.of_cases = np.vstack([_connection(cases.values["longitude"]), *others])
        self.pattern, self.case_pattern = pattern, pattern[cases.flare]
        padding = 0, 1 + len(self.of_cases)
        self.covariances = np.pad(covariances, [(0, 0), padding, padding])

    def possible_probabilities(self, beta: np.ndarray) -> np.ndarray:
        """At each node of the normal inputs' summed effect, a row of the cases' probabilities."""
        for_flares, for_cases = np.split(beta, [len(self.of_flares)])
        log_odds = (for_flares @ self.of_flares)[self.cases.flare] + for_cases @ self.of_cases
        # In place, since most of a fit's time is spent here.
        result = np.outer(-DEVIATES, self._spread(beta)).take(self.case_pattern, axis=1)
        result -= log_odds
        with np.errstate(over="ignore"):
            np.exp(result, out=result)
        result += 1
        return np.reciprocal(result, out=result)

    def probability(self, possible: np.ndarray) -> np.ndarray:
        return self.cases.average(DEVIATE_WEIGHTS @ possible).clip(_NEVER_SURE, 1 - _NEVER_SURE)

    def probability_and_slopes(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The averaged probability, and a row of its derivatives for each coefficient."""
        possible, average = self.possible_probabilities(beta), self.cases.average
        probability = self.probability(possible)
        possible *= 1 - possible
        steepness, by_spread = [DEVIATE_WEIGHTS, DEVIATE_WEIGHTS * DEVIATES] @ possible
        of_cases = [average(steepness * term) for term in self.of_cases]
        slopes = np.vstack([average(steepness) * self.of_flares, *of_cases])
        spread_slopes = (self.covariances @ beta).T / self._spread(beta)
        slopes += average(by_spread) * spread_slopes.take(self.pattern, axis=1)
        return probability, slopes

    def _spread(self, beta: np.ndarray) -> np.ndarray:
        """For each pattern of gaps, the standard deviation that it leaves in the log odds."""
        return np.sqrt(np.maximum(self.covariances @ beta @ beta, _NEVER_SURE))

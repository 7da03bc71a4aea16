"""A logistic model whose probability is averaged over whatever inputs are missing.

The same average is what training maximises, so a gap never has a coefficient of its own.
"""

import json
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.special import expit, logit

from flarecat_analysis.models.distribution import InputDistribution

# Raise it whenever the stored numbers, or the inputs they apply to, change their meaning.
FORMAT_VERSION = 1

BEST_CONNECTED_DEG = 55  # Where the Parker spiral through Earth leaves the Sun.

# Every coefficient has a normal prior about zero, with this standard deviation.
_PRIOR_WIDTH = 2.0
_OTHER_PRIOR_WIDTHS = {"intercept": 100.0, "temperature": 0.5}

# Quadrature over the normal inputs' summed effect, and over the visible disc.
_NORMAL, _NORMAL_WEIGHTS = np.polynomial.hermite_e.hermegauss(5)
_DISC, _DISC_WEIGHTS = np.polynomial.legendre.leggauss(5)
_WEIGHTS = np.outer(_NORMAL_WEIGHTS / _NORMAL_WEIGHTS.sum(), _DISC_WEIGHTS / 2).ravel()
_DEVIATES = np.repeat(_NORMAL, len(_DISC))
_LONGITUDES = np.tile(90 * _DISC, len(_NORMAL))
_NEVER_SURE = 1e-12


@dataclass(frozen=True)
class Model:
    """A fitted forecaster. It is plain numbers throughout."""

    distribution: InputDistribution
    coefficients: dict[str, float]
    coefficient_covariance: list[list[float]]

    @classmethod
    def fit(cls, inputs: pd.DataFrame, label: np.ndarray) -> Self:
        """The most probable coefficients, by Fisher scoring within a trust region."""
        distribution = InputDistribution.fit(inputs)
        flares = _Flares(distribution, inputs)
        names = [*distribution.names, "intercept", "connection"]
        precision = np.diag([_OTHER_PRIOR_WIDTHS.get(name, _PRIOR_WIDTH) ** -2 for name in names])

        def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
            p, slopes = flares.probability_and_slopes(beta)
            value = beta @ precision @ beta / 2 - np.log(np.where(label, p, 1 - p)).sum()
            return value, precision @ beta - (label - p) / (p * (1 - p)) @ slopes

        def information(beta: np.ndarray) -> np.ndarray:
            p, slopes = flares.probability_and_slopes(beta)
            return precision + slopes.T / (p * (1 - p)) @ slopes

        start = np.where(np.array(names) == "intercept", logit(label.mean()), 0)
        options = {"gtol": 1e-4, "initial_trust_radius": 10}
        best = optimize.minimize(
            loss, start, method="trust-exact", jac=True, hess=information, options=options
        )
        covariance = np.linalg.inv(best.hess)
        # Rounding can stop the search short of `gtol`; a hundredth of a standard error will do.
        if not best.jac @ covariance @ best.jac < 0.01**2:
            raise ValueError(f"the fit did not converge: {best.message}")
        coefficients = dict(zip(names, best.x.tolist(), strict=True))
        return cls(distribution, coefficients, covariance.tolist())

    def probability(self, inputs: pd.DataFrame) -> np.ndarray:
        return _Flares(self.distribution, inputs).probability_and_slopes(self._beta)[0]

    def uncertainty(self, inputs: pd.DataFrame) -> np.ndarray:
        """The probability's standard deviation over the gaps and the coefficients' errors."""
        flares = _Flares(self.distribution, inputs)
        p, slopes = flares.probability_and_slopes(self._beta)
        from_gaps = (flares.possible_probabilities(self._beta) - p[:, None]) ** 2 @ _WEIGHTS
        return np.sqrt(from_gaps + (slopes @ self.coefficient_covariance * slopes).sum(axis=1))

    def missing(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Which of this model's inputs each flare lacks."""
        return self.distribution.anomalies(inputs).assign(longitude=inputs["longitude"]).isna()

    def as_json(self) -> str:
        return json.dumps(asdict(self), allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        model = cls(InputDistribution(**stored.pop("distribution")), **stored)
        if not np.isfinite(model._beta).all():
            raise ValueError("a coefficient is no number")
        return model

    @property
    def _beta(self) -> np.ndarray:
        names = [*self.distribution.names, "intercept", "connection"]
        return np.array([self.coefficients[name] for name in names], dtype=float)


def _connection(longitude: np.ndarray) -> np.ndarray:
    """0 on the best-connected field line and -1 at 90 degrees from it: a bell curve in the odds."""
    return -(((longitude - BEST_CONNECTED_DEG) / 90) ** 2)


class _Flares:
    """Flares' terms, in the order of the coefficients, with what their gaps leave open."""

    def __init__(self, distribution: InputDistribution, inputs: pd.DataFrame) -> None:
        values, covariances, self.pattern = distribution.complete(inputs)
        connection = _connection(inputs["longitude"].to_numpy(float))
        self.unlocated = np.isnan(connection)
        self.terms = np.column_stack([values, np.ones(len(values)), np.nan_to_num(connection)])
        self.covariances = np.pad(covariances, [(0, 0), (0, 2), (0, 2)])

    def possible_probabilities(self, beta: np.ndarray) -> np.ndarray:
        """Each flare's probability at each quadrature node."""
        spread = self._spread(beta)[self.pattern]
        factors = np.column_stack([self.terms @ beta, spread, self.unlocated * beta[-1]])
        return expit(factors @ [np.ones_like(_DEVIATES), _DEVIATES, _connection(_LONGITUDES)])

    def probability_and_slopes(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The averaged probability, and its derivative by each coefficient."""
        possible = self.possible_probabilities(beta)
        steepness = possible * (1 - possible)
        spread_slopes = self.covariances @ beta / self._spread(beta)[:, None]
        slopes = (steepness @ _WEIGHTS)[:, None] * self.terms
        slopes += (steepness @ (_WEIGHTS * _DEVIATES))[:, None] * spread_slopes[self.pattern]
        slopes[:, -1] += self.unlocated * (steepness @ (_WEIGHTS * _connection(_LONGITUDES)))
        return (possible @ _WEIGHTS).clip(_NEVER_SURE, 1 - _NEVER_SURE), slopes

    def _spread(self, beta: np.ndarray) -> np.ndarray:
        """For each pattern of gaps, the standard deviation that it leaves in the log odds."""
        return np.sqrt(np.maximum(self.covariances @ beta @ beta, _NEVER_SURE))

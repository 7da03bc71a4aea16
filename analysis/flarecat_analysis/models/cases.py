"""The ways that flares' unknown inputs may have been, each with its probability."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Quadrature over a standard normal distribution.
DEVIATES, _weights = np.polynomial.hermite_e.hermegauss(5)
DEVIATE_WEIGHTS = _weights / _weights.sum()


@dataclass(frozen=True)
class Cases:
    """One element for each case. The weights of a flare's cases add up to 1."""

    flare: np.ndarray
    """The flare's position among the inputs."""
    weight: np.ndarray
    values: dict[str, np.ndarray]

    @classmethod
    def one_each(cls, values: dict[str, np.ndarray], count: int) -> Self:
        return cls(np.arange(count), np.ones(count), values)

    def split(self, chances: np.ndarray, **alternatives: np.ndarray) -> "Cases":
        """Split each case by its row of `chances`, which has a column for each alternative."""
        case, choice = np.nonzero(chances)
        values = {name: column[case] for name, column in self.values.items()}
        for name, options in alternatives.items():
            values[name] = np.broadcast_to(options, chances.shape)[case, choice]
        return Cases(self.flare[case], self.weight[case] * chances[case, choice], values)

    def fill(self, name: str, options: np.ndarray, weights: np.ndarray) -> "Cases":
        """Split the cases that lack `name` into one for each of its `options`."""
        known = self.values[name][:, None]
        if not np.isnan(known).any():
            return self
        chances = np.where(np.isnan(known), weights, np.arange(len(weights)) == 0)
        return self.split(chances, **{name: np.where(np.isnan(known), options, known)})

    def average(self, by_case: np.ndarray) -> np.ndarray:
        """Each flare's mean of a value."""
        return np.bincount(self.flare, by_case * self.weight)

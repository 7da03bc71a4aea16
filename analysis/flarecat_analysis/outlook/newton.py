"""The most probable coefficients of a model with normal priors, by Newton's method."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

Likelihood: TypeAlias = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]
"""From coefficients to the log likelihood, its gradient, and the Fisher information."""

_MOST_TRIALS = 500
_LONGEST_STEP = 10
# The distance left to the optimum, in standard errors. Rounding may stop the search short of the
# first, and then the second will do.
_NEAR, _NEAR_ENOUGH = 1e-5, 0.01


def most_probable(
    likelihood: Likelihood, centre: np.ndarray, width: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and their covariance. The prior has a `centre` and a `width` for each."""
    precision = np.diag(width**-2.0)
    beta, best, step, distance = start, -np.inf, np.zeros(len(start)), np.inf
    for _ in range(_MOST_TRIALS):
        value, gradient, information = likelihood(trial := beta + step)
        pull = precision @ (trial - centre)
        value -= (trial - centre) @ pull / 2
        if value > best:
            beta, best, covariance = trial, value, np.linalg.inv(information + precision)
            step = covariance @ (gradient - pull)
            distance = np.sqrt(step @ (gradient - pull))
            if distance < _NEAR:
                return beta, covariance
            step /= max(1, np.linalg.norm(step) / _LONGEST_STEP)
        elif distance < _NEAR_ENOUGH:
            return beta, covariance
        else:  # With a rare outcome, a whole step can overshoot by far.
            step /= 2
    raise ValueError("the fit did not converge")

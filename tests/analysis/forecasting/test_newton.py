"""The search for the most probable coefficients, and that a plain `train` needs no other."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from flarecat_analysis.models.evidence import _fit_burst_odds
from flarecat_analysis.outlook.newton import most_probable
from tests.conftest import on_a_file


def poisson(counts):
    """A likelihood whose whole Newton step from far below overshoots by far."""
    return lambda b: (counts @ b - np.exp(b).sum(), counts - np.exp(b), np.diag(np.exp(b)))


@pytest.mark.parametrize("start", [-30.0, 0.0, 30.0])
def test_it_finds_the_mode_and_its_covariance_from_any_start(start):
    counts = np.array([2.0, 500.0])
    beta, covariance = most_probable(
        poisson(counts), np.zeros(2), np.full(2, 1e4), np.full(2, start)
    )
    assert beta == pytest.approx(np.log(counts), abs=1e-4)
    assert covariance == pytest.approx(np.diag(1 / counts), rel=1e-4)


def test_a_likelihood_that_is_no_number_is_refused():
    with pytest.raises(ValueError, match="did not converge"):
        most_probable(poisson(np.array([np.nan])), np.zeros(1), np.ones(1), np.zeros(1))


@pytest.mark.parametrize("seed", range(3))
def test_the_odds_of_bursts_are_those_of_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    sizes, counts = rng.normal(size=(300, 2)), rng.integers(1, 20, 300)
    combination = (sizes[:, 0] + rng.normal(size=300)).clip(0, 2).round()  # One is never seen.
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(
        np.vstack([sizes, np.zeros((4, 2))]), [*combination, 0, 1, 2, 3], [*counts, 1, 1, 1, 1]
    )
    expected = np.column_stack([theirs.intercept_, theirs.coef_])
    assert np.array(_fit_burst_odds(sizes, combination, counts)) == pytest.approx(
        expected, abs=1e-3
    )


@on_a_file
def test_a_plain_train_loads_no_fitting_library(simulated_db):
    code = (
        "import flarecat, sys; assert flarecat.train(db=sys.argv[1]).outlook; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, simulated_db], text=True).split()
    assert not {"sklearn", "numba", "scipy.optimize", "scipy.sparse"} & set(loaded)

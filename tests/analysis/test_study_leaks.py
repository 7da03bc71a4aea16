"""Two guards against leaks, over every method in the registry."""

from importlib.util import find_spec

import numpy as np
import pytest

from flarecat_analysis.evaluation.splits import random_splits
from flarecat_analysis.methods.naming import resolve_methods
from flarecat_analysis.methods.registry import LEARNERS, SAMPLERS
from flarecat_analysis.study.experiment import Experiment
from flarecat_analysis.study.preparation import prepare
from flarecat_analysis.study.specification import Specification
from flarecat_ingest.simulation import fill_catalogue
from tests.conftest import unavailable


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    db = tmp_path_factory.mktemp("leaks") / "sun.duckdb"
    fill_catalogue(db, flares=1500)
    return db


@pytest.fixture(scope="module", params=[*LEARNERS, *SAMPLERS])
def case(request, catalogue):
    """A method, its inputs, and a label common enough for tight errors: the brightest tenth."""
    if request.param == "network" and not find_spec("torch"):
        unavailable("needs the `nn` extra")
    (method,) = resolve_methods(request.param)
    prepared = prepare(catalogue, Specification(features="list"), [method])
    flux = prepared.selection.rows.facts["peak_flux_wm2"].to_numpy()
    blurred = flux * np.random.default_rng(0).lognormal(0, 0.5, len(flux))
    return method, prepared.entries[0].inputs.columns, blurred > np.quantile(blurred, 0.9)


def fit(method, inputs, label, split):
    zeros = np.zeros(len(label), int)
    fitted = Experiment(label, zeros, np.ones((1, 1)), 0, True).fit(method, inputs, split)
    assert fitted.result, fitted.details
    return fitted


def test_shuffled_labels_leave_no_skill(case):
    method, inputs, label = case
    shuffled = np.random.default_rng(1).permutation(label)
    (split,) = random_splits(shuffled, 1, seed=0)
    scores = fit(method, inputs, shuffled, split).result.scores
    error = np.sqrt(1 / (scores["tp"] + scores["fn"]) + 1 / (scores["fp"] + scores["tn"]))
    assert abs(scores["tss"]) < 3 * error / 2
    assert abs(scores["roc_auc"] - 0.5) < 3 * error / np.sqrt(12)


def test_changing_test_rows_changes_nothing_that_was_fitted(case):
    method, inputs, label = case
    (split,) = random_splits(label, 1, seed=0)
    before = fit(method, inputs, label, split)
    # Every test label flips, and every second test row becomes a copy of a positive.
    flipped, sources = label.copy(), np.arange(len(label))
    flipped[split.test] ^= True
    sources[split.test[1::2]] = np.flatnonzero(label)[0]
    after = fit(method, inputs.take(sources), flipped, split)
    assert (after.details, after.importances) == (before.details, before.importances)
    assert (after.probability[::2] == before.probability[::2]).all()
    assert (after.predicted[::2] == before.predicted[::2]).all()
    if method.name != "climatology":
        assert before.result.scores["roc_auc"] > 0.8

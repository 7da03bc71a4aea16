"""scikit-learn's own checks, over every method that takes a plain table of numbers."""

import re
from importlib.util import find_spec

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from flarecat_analysis.methods.calibration import Calibrated
from flarecat_analysis.methods.naming import make_method, seeded
from flarecat_analysis.methods.registry import LEARNERS, SAMPLERS
from flarecat_analysis.methods.scaling import LogScaler
from flarecat_analysis.study.experiment import one_thread
from tests.conftest import unavailable

pytestmark = pytest.mark.filterwarnings("ignore")

QUICK = {"n_estimators": 20, "steps": 30, "learning_rate": 0.1, "batch_size": 32}
# Some checks' tables are too small, or too cleanly parted, for a sampler that needs neighbours.
SAMPLER_REFUSAL = re.compile("Expected n_neighbors|belong to the majority class|No samples will be")
FOREIGN = ("logistic", "boosting", "balanced-forest")
OWN_CUT = {"check_classifiers_train": "predict cuts at a fitted threshold, not at 0.5"}
EXPECTED_FAILURES = {
    "climatology": {"check_classifiers_train": "a reference need not be accurate"},
    "flux-threshold": OWN_CUT,
    "auto": OWN_CUT,
}


def run_checks(estimator, expected=None):
    with one_thread():
        results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    errors = [each["exception"] for each in results if each["status"] == "failed"]
    failed = [error for error in errors if not SAMPLER_REFUSAL.search(f"{error} {error.__cause__}")]
    assert len(results) > 40 and not failed


# Other libraries check their own classes, and the forecaster takes only named inputs.
OURS = [n for n in LEARNERS if not LEARNERS[n].reads_own_inputs and n not in FOREIGN]


@pytest.mark.parametrize("name", [*OURS, *SAMPLERS])
def test_every_method_passes(name):
    if name == "network" and not find_spec("torch"):
        unavailable("needs the `nn` extra")
    estimator = make_method(name)
    if isinstance(estimator, Pipeline):  # It fits its steps in place, which the checks forbid.
        estimator = estimator[-1]
    quick = {
        key: QUICK[last]
        for key in estimator.get_params()
        if (last := key.rpartition("__")[2]) in QUICK
    }
    run_checks(seeded(estimator.set_params(**quick), 0), EXPECTED_FAILURES.get(name))


@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        (LogScaler(), None),
        (Calibrated(LogisticRegression(), goal="hss"), OWN_CUT),
        (Calibrated(LinearSVC(), calibration="isotonic"), OWN_CUT),
    ],
    ids=["scaler", "goal", "isotonic"],
)
def test_the_wrappers_pass(estimator, expected):
    run_checks(estimator, expected)

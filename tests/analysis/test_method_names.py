import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from flarecat_analysis.methods.naming import make_method, resolve_methods, seeded
from flarecat_analysis.methods.references import FluxThreshold
from flarecat_analysis.methods.resampled import Resampled
from flarecat_catalog.errors import UsageError

pytestmark = pytest.mark.usefixtures("as_in_a_study")


def flux_like_rows(rows=900, seed=0):
    """The label depends on the first column, which is far smaller than the second."""
    random = np.random.default_rng(seed)
    label = random.random(rows) < 0.06
    flux = 10 ** random.normal(-9 + 1.2 * label, 0.4)
    return np.column_stack([flux, random.exponential(100, rows).round()]), label


def test_a_name_sets_the_samplers_and_the_learners_parameters():
    method = make_method("adasyn:ratio=0.2:neighbours=3+logistic:C=1e+3:fit_intercept=false")
    assert (method.sampler.sampling_strategy, method.sampler.n_neighbors) == (0.2, 3)
    assert (method.learner[-1].C, method.learner[-1].fit_intercept) == (1000, False)
    assert make_method("smote").learner.get_params() == make_method("baseline").get_params()
    assert make_method("pruned:learner=sklearn").learner == "sklearn"


def test_groups_expand_and_repeats_collapse():
    assert len(resolve_methods("default, baseline,samplers")) == 20


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ("smot", "no method 'smot'.*smote"),
        ("smote:k=3", "no parameter 'k'.*neighbours"),
        ("smote:ratio", "NAME=VALUE"),
        ("smote:ratio=7", "smote: .*Got 7"),
        ("logistic+smote", "one sampler and then one learner"),
        ("logistic+boosting", "one sampler and then one learner"),
        ("smote+auto", "takes no sampler"),
        ("flux-threshold:goal=f1", "goal"),
        ("smote:goal=f1", "goal must be 'tss' or 'hss'"),
        ("logistic:calibration=yes", "calibration must be 'sigmoid'"),
        ("logistic:C=-1", "logistic: .*Got -1"),
        ("baseline:n_estimators=0", "n_estimators.*at least 1. Got 0"),
        (",", "at least one"),
        ([LogisticRegression], "instance"),
        (LogisticRegression, "instance"),
        ([LogisticRegression(), LogisticRegression(C=2)], "dict"),
        ({"smote": LogisticRegression()}, "another name"),
        ({"baseline": "logistic"}, "another name"),
    ],
)
def test_a_wrong_name_says_what_is_wrong(methods, message):
    with pytest.raises(UsageError, match=message):
        resolve_methods(methods)


def test_only_unset_seeds_are_filled_in():
    method = seeded(make_method("smote:random_state=5+logistic"), 9)
    assert (method.sampler.random_state, method.learner[-1].random_state) == (5, 9)


def test_samplers_see_a_log_scale_and_learners_the_original_units():
    rows, label = flux_like_rows()
    sampled, labels = Resampled(make_method("smote:random_state=0").sampler, None).resample(
        rows, label
    )
    assert sampled[:900] / rows.mean(axis=0) == pytest.approx(rows / rows.mean(axis=0))
    assert labels.mean() == 0.5
    made, real = np.log10(sampled[900:, 0]), np.log10(rows[label, 0])
    assert made.mean() == pytest.approx(real.mean(), abs=0.05)


@pytest.mark.parametrize("name", ["balanced-forest", "logistic", "smote", "boosting"])
def test_a_feature_of_tiny_values_is_not_lost(name):
    rows, label = flux_like_rows()
    new_rows, new_label = flux_like_rows(seed=1)
    probability = seeded(make_method(name), 0).fit(rows, label).predict_proba(new_rows)[:, 1]
    assert probability[new_label].mean() > 5 * probability[~new_label].mean()


def test_flux_threshold_aims_at_its_goal():
    rows, label = flux_like_rows(5000)
    by_tss, by_hss = (FluxThreshold(goal=goal).fit(rows, label) for goal in ("tss", "hss"))
    assert np.log10(by_tss.threshold_) == pytest.approx(-8.4, abs=0.15)
    assert by_hss.threshold_ > 1.5 * by_tss.threshold_
    assert (by_tss.predict(rows) == (rows[:, 0] > by_tss.threshold_)).all()

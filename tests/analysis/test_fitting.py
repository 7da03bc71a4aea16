"""Every method on a table with categories and gaps, as studies and stored models fit it."""

import json
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from flarecat_analysis.evaluation.splits import random_splits
from flarecat_analysis.methods.calibration import Calibrated
from flarecat_analysis.methods.encoding import MOST_INDICATORS, TableEncoder
from flarecat_analysis.methods.fitting import fit_method
from flarecat_analysis.methods.naming import make_method, resolve_methods, seeded
from flarecat_analysis.methods.registry import LEARNERS, SAMPLERS
from flarecat_analysis.study.experiment import Experiment
from tests.conftest import unavailable

ON_ANY_TABLE = [
    name
    for name, learner in LEARNERS.items()
    if not (learner.reads_own_inputs or learner.on_peak_flux or name == "climatology")
]

pytestmark = pytest.mark.usefixtures("as_in_a_study")


def table(rows=800, seed=0):
    """Only the colour matters."""
    random = np.random.default_rng(seed)
    colour = random.choice(["red", "green", "blue", None], rows, p=[0.12, 0.4, 0.4, 0.08])
    size = np.where(random.random(rows) < 0.2, np.nan, random.lognormal(size=rows))
    frame = pd.DataFrame({"size": size, "colour": pd.Categorical(colour)})
    return frame, random.random(rows) < np.where(colour == "red", 0.7, 0.01)


def fit(method, frame, label, **options):
    return fit_method(resolve_methods(method)[0], frame, label, **options)


def study_fit(method, frame, label, **options):
    zeros = np.zeros(len(label), int)
    experiment = Experiment(label, zeros, np.ones((1, 1)), 0, True, **options)
    return experiment.fit(resolve_methods(method)[0], frame, random_splits(label, 1, 0)[0])


def tss(label, predicted):
    return predicted[label].mean() - predicted[~label].mean()


@pytest.mark.parametrize("name", [*ON_ANY_TABLE, *SAMPLERS, "smote:goal=hss:calibration=isotonic"])
def test_every_method_finds_a_category_and_survives_storing(name):
    if name == "network" and not find_spec("torch"):
        unavailable("needs the `nn` extra")
    model = fit(name, *table())
    new, label = table(seed=1)
    probability = model.predict_proba(new)
    assert roc_auc_score(label, probability[:, 1]) > 0.8
    stored = skops.io.dumps(model)
    loaded = skops.io.loads(stored, trusted=skops.io.get_untrusted_types(data=stored))
    as_text = new.astype({"colour": "str"}).assign(unused=1)[["unused", "colour", "size"]]
    assert np.array_equal(loaded.predict_proba(as_text), probability)
    assert np.array_equal(loaded.predict(as_text), model.predict(new))
    assert np.isfinite(loaded.predict_proba(new.assign(colour="mauve", size=None))).all()


def test_the_encoding_comes_from_the_training_rows():
    train = pd.DataFrame({"x": [1, np.nan, 3, 8], "y": 1.0, "kind": pd.Categorical([1, 2, 2, 1])})
    train["kind"] = train["kind"].cat.add_categories(3)
    encoder = TableEncoder()
    encoder.fit_transform(train, np.array([0, 1, 0, 1]))
    new = pd.DataFrame({"x": [np.inf, 100], "y": [np.nan, 5], "kind": [2.0, 3.0]})
    assert encoder.transform(new).to_dict("list") == {
        "x": [3, 100],
        "y": [1, 5],
        "x=(missing)": [1, 0],
        "kind=1": [0, 0],
        "kind=2": [1, 0],
    }


def test_categories_left_to_the_estimator_keep_their_place():
    frame, label = table()
    encoded = TableEncoder(encode_categories=False).fit_transform(frame[["colour", "size"]], label)
    assert list(encoded) == ["colour", "size", "size=(missing)"]
    assert encoded["colour"].value_counts().equals(frame["colour"].value_counts())


def test_rows_to_predict_name_the_column_that_is_wrong():
    frame, label = table()
    model = fit("logistic", frame, label)
    with pytest.raises(ValueError, match=r"lack .*: colour"):
        model.predict(frame[["size"]])
    with pytest.raises(ValueError, match="size held numbers"):
        model.predict(frame.assign(size="large"))


def test_many_categories_stay_bounded_keep_their_signal_and_leak_nothing():
    random = np.random.default_rng(0)
    town = random.integers(300, size=9000)
    label = random.random(9000) < np.where(town % 10 == 0, 0.6, 0.01)
    frame = pd.DataFrame({"town": town, "id": range(9000)}).astype("category")
    model = fit("logistic", frame[:6000], label[:6000])
    assert len(model.encoder_.sources_) == 2 * (MOST_INDICATORS + 1)
    assert roc_auc_score(label[6000:], model.predict_proba(frame[6000:])[:, 1]) > 0.85
    encoded = TableEncoder().fit_transform(frame, label.astype(int))
    assert roc_auc_score(label, encoded["id (rate)"]) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("name", SAMPLERS)
def test_samplers_never_invent_a_category(name):
    frame, _ = table()
    label = (np.random.default_rng(5).random(len(frame)) < 0.25) & (frame["colour"] != "blue")
    label = label.to_numpy(int)
    rows = TableEncoder().fit_transform(frame, label).to_numpy()
    sampled, labels = seeded(make_method(name), 0).resample(rows, label)
    assert labels.mean() > 0.33
    for each in (0, 1):
        real = set(map(tuple, rows[label == each, 1:]))
        assert set(map(tuple, sampled[labels == each, 1:])) <= real


OWN_ENCODING = make_column_transformer(
    (OneHotEncoder(), ["colour"]), (SimpleImputer(strategy="constant", fill_value=-7), ["size"])
)


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        LinearSVC(),
        StackingClassifier([("only", LogisticRegression())], cv=2),
        HistGradientBoostingClassifier(max_iter=10),
        HistGradientBoostingClassifier(max_iter=10, categorical_features=["colour"]),
        make_pipeline(SimpleImputer(), LogisticRegression()),
        make_pipeline(OWN_ENCODING, LogisticRegression()),
        Calibrated(make_pipeline(OWN_ENCODING, LinearSVC()), goal="tss"),
    ],
)
@pytest.mark.parametrize("calibrate", [False, True])
def test_a_users_estimator_gets_what_it_can_handle(estimator, calibrate):
    new, label = table(seed=1)
    model = fit(estimator, *table(), calibrate=calibrate)
    assert roc_auc_score(label, model.predict_proba(new)[:, 1]) > 0.85


@pytest.mark.parametrize("calibration", ["sigmoid", "isotonic"])
def test_calibration_mends_the_probabilities_and_leaves_the_yes_or_no(calibration):
    new, label = table(4000, seed=1)
    plain = fit("random-under+logistic", *table(2000))
    mended = fit(f"random-under+logistic:calibration={calibration}", *table(2000))
    before, after = (model.predict_proba(new)[:, 1] for model in (plain, mended))
    assert after.mean() == pytest.approx(label.mean(), abs=0.015) != before.mean()
    assert brier_score_loss(label, after) < 0.8 * brier_score_loss(label, before)
    assert np.array_equal(mended.predict(new), plain.predict(new))
    assert np.array_equal(mended.predict(new), after > mended.threshold_)


def test_a_goal_moves_the_threshold_and_leaves_the_probabilities():
    random = np.random.default_rng(0)
    label = random.random(8000) < 0.03
    frame = pd.DataFrame(random.normal(size=(8000, 2)) + label[:, None], columns=["a", "b"])
    plain, by_tss, by_hss = (
        fit(f"logistic{goal}", frame[:4000], label[:4000])
        for goal in ("", ":goal=tss", ":goal=hss")
    )
    new, label = frame[4000:], label[4000:]
    assert np.array_equal(by_tss.predict_proba(new), plain.predict_proba(new))
    assert tss(label, by_tss.predict(new)) > 0.45 > 0.1 > tss(label, plain.predict(new))
    assert by_tss.threshold_ == pytest.approx(0.03, abs=0.015)
    assert by_hss.threshold_ > 2 * by_tss.threshold_


def test_a_fit_records_what_a_search_chose():
    search = GridSearchCV(LogisticRegression(), {"C": np.array([1e-9, 1.0])}, scoring="f1", cv=2)
    for method in (search, Calibrated(search)):
        assert json.loads(study_fit(method, *table()).details["parameters"]) == {"C": 1.0}


def test_importances_are_by_the_tables_own_columns():
    fitted = study_fit("pruned-balanced", *table(), permute=True)
    assert set(fitted.importances) == {"size", "colour"}
    assert sum(fitted.importances.values()) == pytest.approx(1)
    falls = fitted.permutation_importances
    assert falls["colour"] > 0.4 and abs(falls["size"]) < 0.15
    assert not study_fit("pruned-balanced", *table()).permutation_importances


@pytest.mark.parametrize("name", SAMPLERS)
def test_samplers_keep_whole_numbers_whole_and_levels_on_their_scale(name):
    random = np.random.default_rng(0)
    label = (random.random(400) < 0.2).astype(int)
    count = random.integers(-40, 900, 400).astype(float)
    count[:2] = np.nan
    frame = pd.DataFrame({"count": count, "stars": random.integers(11, size=400) / 2})
    frame["length"] = random.normal(size=400)
    rows = TableEncoder().fit_transform(frame, label).to_numpy()
    made = seeded(make_method(name), 0).resample(rows, label)[0]
    assert (made[:, 0] % 1 == 0)[made[:, 0] != np.nanmedian(count)].all()
    assert set(made[:, 1]) == set(frame["stars"])
    assert (len(set(made[:, 2])) > 450) == ("random" not in name)

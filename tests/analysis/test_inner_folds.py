"""Whatever a method holds out keeps groups, copies and neighbours in time together."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline as with_sampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn import model_selection as selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import flarecat
from flarecat import Calibrated, RareForestClassifier, make_method
from flarecat_analysis.evaluation.copies import copy_groups
from flarecat_analysis.methods import candidates
from flarecat_analysis.methods.auto import Auto, suitable_candidates
from flarecat_analysis.methods.encoding import TableEncoder
from flarecat_analysis.methods.fitting import fit_method
from flarecat_analysis.methods.folds import Grouping, inner_folds
from flarecat_analysis.methods.naming import resolve_methods, seeded
from flarecat_analysis.models.safe_format import from_text, to_text

BASE_RATE = 0.2

pytestmark = pytest.mark.usefixtures("as_in_a_study")


def noise(groups=150, size=4, jitter=0.02, columns=6, seed=0):
    """Shuffled rows whose features tell their group, and nothing of its label."""
    random = np.random.default_rng(seed)
    group = random.permutation(np.arange(groups).repeat(size))
    rows = random.normal(size=(groups, columns))[group]
    rows += jitter * random.normal(size=rows.shape)
    return pd.DataFrame(rows).add_prefix("x"), (group < BASE_RATE * groups).astype(int), group


def fit(method, rows, label, **options):
    return fit_method(resolve_methods(method)[0], rows, label, **options)


def distance_from_base_rate(model):
    return np.abs(model.predict_proba(noise(seed=1)[0])[:, 1] - BASE_RATE).mean()


@pytest.mark.parametrize("seed", range(30))
def test_folds_part_no_group_and_train_on_both_classes(seed):
    random = np.random.default_rng(seed)
    group = np.append(random.zipf(1.5, 200) % random.integers(4, 90), [0, 1, 2, 3])
    label = np.append(random.random(200) < random.choice([0, 0.03, 0.5, 1]), [0, 0, 1, 1])
    times = random.integers(50, size=204) if seed % 2 else None
    grouping = Grouping.of(None, label, group, times)
    folds = inner_folds(label, grouping, random.integers(2, 9), random if seed % 3 else None)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(204))
    for train, test in folds:
        assert len(test) and len(train) + len(test) == 204
        assert not set(group[train]) & set(group[test])
        assert set(label[train]) == {0, 1}


@pytest.mark.parametrize("seed", range(10))
def test_folds_of_independent_rows_are_scikit_learns(seed):
    label = (np.random.default_rng(seed).random(103) < 0.3).astype(int)
    ours = inner_folds(label, Grouping(np.arange(103)))
    theirs = selection.StratifiedKFold(5).split(label, label)
    assert [list(test) for _, test in ours] == [list(test) for _, test in theirs]


def test_folds_are_stretches_of_time_whatever_the_rows_order():
    random = np.random.default_rng(0)
    day, label = random.permutation(1000) // 3, (random.random(1000) < 0.05).astype(int)
    times = pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(day, "D")
    folds = inner_folds(label, Grouping.of(None, label, np.arange(1000), times))
    assert not any(set(day[train]) & set(day[test]) for train, test in folds)
    beside_training = sum(np.isin(day[test] + 1, day[train]).sum() for train, test in folds)
    assert beside_training < 75


def test_a_class_in_one_group_cannot_be_held_out():
    rows, label, group = noise()
    with pytest.raises(ValueError, match="each class, in different groups"):
        Auto().fit(rows, label, groups=np.where(label, -1, group))
    with pytest.raises(ValueError, match=r"groups has the shape \(3,\), for 600 rows"):
        Calibrated(LogisticRegression()).fit(rows, label, groups=[1, 2, 3])


def test_rows_that_are_equal_by_chance_are_no_copies():
    rows, _, group = noise(jitter=0)
    assert np.array_equal(copy_groups(rows.assign(x0=np.nan, x1="a")), pd.factorize(group)[0])
    assert np.array_equal(copy_groups(rows[["x0", "x1", "x2"]] > 0), np.arange(600))


@pytest.mark.parametrize(
    "name", ["auto", "baseline:calibration=sigmoid", "smote:calibration=sigmoid"]
)
@pytest.mark.parametrize("told", ["copies", "groups", "times"])
def test_probabilities_for_noise_stay_near_the_base_rate(name, told):
    rows, label, group = noise(200, 3, jitter=0) if told == "copies" else noise(100, 10)
    moments = np.random.default_rng(0).permutation(100)[group % 100] + rows["x0"] / 1000
    given = {"groups": {"groups": [f"AR {each}" for each in group]}, "times": {"times": moments}}
    model = seeded(make_method(name), 0)
    assert distance_from_base_rate(model.fit(rows, label, **given.get(told, {}))) < 0.06
    assert distance_from_base_rate(model.fit(rows, label, groups=range(len(rows)))) > 0.09


def test_the_threshold_of_best_tss_is_near_the_base_rate():
    rows, label, group = noise(300, 10)
    rows["x0"] += 1.5 * label
    method = "baseline:n_estimators=40:goal=tss"
    assert fit(method, rows, label, groups=group).threshold_ == pytest.approx(BASE_RATE, abs=0.08)
    assert fit(method, rows, label).threshold_ > BASE_RATE + 0.12


@pytest.mark.parametrize(("columns", "most_fitted"), [(6, 8000), (6, 100), (80, 8000)])
def test_no_candidate_of_auto_recognises_a_group(columns, most_fitted, monkeypatch):
    monkeypatch.setattr(candidates, "MOST_FITTED", most_fitted)
    rows, label, group = noise(250, 4, columns=columns)
    # Chance gives 0.5 with a spread of 0.07. A leak gives 0.8 or more.
    linear, others = suitable_candidates(label.sum(), 1000 - label.sum(), columns)
    for name, learner in (linear | others).items():
        random = np.random.default_rng(0)
        held_out = learner.fit_held_out(rows.to_numpy(), label, Grouping(group), random)
        assert roc_auc_score(label, held_out) < 0.67, name


def test_a_categorys_rate_comes_from_other_groups():
    _, label, group = noise()
    table = pd.DataFrame({"site": pd.Categorical(group)})
    rate = TableEncoder().fit_transform(table, label, group)["site (rate)"]
    assert roc_auc_score(label, rate) < 0.55


def search(cv=None, kind=selection.GridSearchCV, **options):
    """One neighbour is perfect wherever a fold parts a group."""
    grid = {"n_neighbors": [1, 3]}
    return kind(KNeighborsClassifier(), grid, scoring="roc_auc", cv=cv, **options)


def best_scores(fitted):
    """Of every fitted search, however deep."""
    if isinstance(fitted, list | tuple):
        return [score for part in fitted for score in best_scores(part)]
    parts = list(getattr(fitted, "__dict__", {}).values())
    return [fitted.best_score_] if hasattr(fitted, "best_score_") else best_scores(parts)


SEARCHES = {
    "default": search(),
    "number": search(3),
    "shuffled": search(selection.StratifiedKFold(4, shuffle=True, random_state=0)),
    "repeated": search(selection.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0)),
    "by group": search(selection.GroupKFold(3)),
    "in time": search(selection.TimeSeriesSplit(3)),
    "randomised": search(kind=selection.RandomizedSearchCV, n_iter=2),
    "in a pipeline": make_pipeline(StandardScaler(), "passthrough", search(selection.GroupKFold())),
    "after smote": with_sampler(StandardScaler(), SMOTE(), search()),
    "after oversampling": with_sampler(RandomOverSampler(), search(selection.GroupKFold(3))),
    "after undersampling": with_sampler(RandomUnderSampler(), search()),
    "after our sampler": make_method("smote").set_params(learner=search(3)),
    "in ours": Calibrated(make_pipeline(StandardScaler(), search(2))),
    "in a calibration": CalibratedClassifierCV(make_pipeline(StandardScaler(), search(2)), cv=2),
    "in a stack": StackingClassifier([("a", search(selection.GroupKFold(2)))], cv=2, n_jobs=2),
    "in a vote": VotingClassifier([("a", search(2))], voting="soft"),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_users_search_finds_no_skill_in_grouped_noise(name):
    rows, label, group = noise()
    described = repr(SEARCHES[name])
    model = fit(SEARCHES[name], rows, label, groups=group)
    assert best_scores(model) and max(best_scores(model)) < 0.66
    assert repr(SEARCHES[name]) == described


def test_a_search_keeps_copies_together_and_survives_storing():
    rows, label, _ = noise(jitter=0)
    model = fit(search(selection.KFold(3)), rows, label)
    assert best_scores(model)[0] < 0.66
    assert best_scores(fit(search(), rows, label, groups=range(600)))[0] > 0.95
    loaded = from_text(to_text(model)[0])
    assert np.array_equal(loaded.predict_proba(rows), model.predict_proba(rows))


def test_our_estimators_get_the_groups_inside_a_users():
    rows, label, group = noise(100, 10)
    ours = Calibrated(RareForestClassifier(20))
    searched = selection.GridSearchCV(ours, {"goal": [None]}, cv=2)
    for method in (make_pipeline(StandardScaler(), ours), searched):
        assert distance_from_base_rate(fit(method, rows, label, groups=group)) < 0.06


class Watched(LogisticRegression):
    spans: ClassVar[list] = []

    def fit(self, X, y):
        self.last_ = X["time"].max()
        return super().fit(X[["x0"]], y)

    def score(self, X, y):
        self.spans.append((self.last_, X["time"].min()))
        return 0


def test_a_split_in_time_trains_on_the_past():
    rows, label, _ = noise()
    rows["time"] = np.random.default_rng(0).permutation(600)
    method = selection.GridSearchCV(Watched(), {"C": [1]}, cv=selection.TimeSeriesSplit(2, gap=10))
    fit(method, rows, label, times=rows["time"])
    assert Watched.spans == [(189, 200), (389, 400)]


@pytest.mark.parametrize(
    "method",
    [
        "boosting:early_stopping=true:max_depth=none",
        make_pipeline(StandardScaler(), HistGradientBoostingClassifier(early_stopping=True)),
    ],
)
def test_boosting_stops_early_on_grouped_noise(method):
    rows, label, group = noise(100, 10)
    fitted = (fit(method, rows, label, groups=each).estimator_ for each in (group, None))
    grouped, ungrouped = (getattr(each, "_final_estimator", each).n_iter_ for each in fitted)
    assert grouped < 25 and ungrouped > 50


def test_a_study_hands_over_its_groups_for_any_jobs_and_so_does_train(tmp_path):
    rows, label, group = noise()
    options = {"rows": rows.assign(y=label, site=group), "label": "y", "group": "site"}
    options["db"] = tmp_path / "noise.duckdb"
    methods = {
        "searched": search(selection.GroupKFold(3)),
        "mended": "baseline:calibration=sigmoid",
    }
    one, two = (flarecat.study(methods=methods, repeats=2, jobs=n, **options) for n in (1, 2))
    pd.testing.assert_frame_equal(
        *(each.leaderboard.drop(columns="study_id", errors="ignore") for each in (one, two))
    )
    assert one.leaderboard.set_index("method")["brier_skill"]["mended"] > -0.05
    trained = flarecat.train(method="baseline", **options)
    assert distance_from_base_rate(trained.model.estimator) < 0.06

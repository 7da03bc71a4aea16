"""`auto`: a blend of learners, weighted, calibrated and cut by held-out training rows."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import check_random_state

from flarecat_analysis.forest.base import BinaryClassifier, both_classes
from flarecat_analysis.forest.estimator import RareForestClassifier
from flarecat_analysis.forest.parameters import SEED, Rule
from flarecat_analysis.methods import candidates
from flarecat_analysis.methods.folds import Grouping, inner_folds
from flarecat_analysis.methods.leave_one_out import log_loss
from flarecat_analysis.methods.naming import make_method
from flarecat_analysis.methods.scaling import SkewScaler
from flarecat_analysis.methods.screening import Screens
from flarecat_analysis.methods.thresholds import GOALS, Goal, fit_logistic_curve, steady_threshold

IMBALANCED_RATIO = 3
RARE_FOR_SMOTE = 15
SMOTE_NEIGHBOURS = 5
RARE_FOR_BOOSTING = 150
MANY_COLUMNS = 50
LEAST_WEIGHT = 0.05


class Auto(BinaryClassifier):
    """Blend a linear model, a kernel model and two kinds of trees, and say yes for the best `goal`.

    On a wide table they also fit the few columns that stand out from noise.

    With a few dozen positives, picking one winner mostly picks noise. So each learner is weighted
    by its held-out log loss, and the weights even out as the evidence thins.

    Fitting sets `choice_`, the learners that it uses, heaviest first; `profile_`, with their
    weights and every candidate's loss; and `threshold_`, the probability above which it says yes.
    """

    parameter_rules: ClassVar[dict[str, Rule]] = {"goal": GOALS, "random_state": SEED}

    def __init__(self, *, goal: Goal = "tss", random_state: int | None = None) -> None:
        self.goal = goal
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """No fold parts rows of one group, or neighbours in time. Copies are a group by default."""
        rows, label = self._training_rows(X, y)
        rarer, commoner = sorted(np.bincount(label).tolist())
        grouping = Grouping.of(X, y, groups, times)
        # The candidates take the rarer class as 1; the sign turns their scores back.
        self.sign_ = 1 if label.sum() == rarer else -1
        is_rare = label if self.sign_ == 1 else 1 - label
        fewest_fitted = min(is_rare[train].sum() for train, _ in inner_folds(is_rare, grouping, 3))
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.scaler_ = SkewScaler().fit(rows)
        rows = self.scaler_.transform(rows)

        linear, others = suitable_candidates(rarer, commoner, rows.shape[1], fewest_fitted)
        learners, curves, held_out = linear | others, {}, {}
        for name, learner in learners.items():
            score = self.sign_ * learner.fit_held_out(rows, is_rare, grouping, random)
            curves[name] = fit_logistic_curve(label, score, rising=True)
            held_out[name] = curves[name].log_odds(score)
        losses = {name: log_loss(label, each).sum() for name, each in held_out.items()}
        simplest = min(linear, key=losses.__getitem__)
        if not _clearly_better(label, grouping, held_out[simplest], held_out["logistic"]):
            simplest = "logistic"
        # A difference in loss has about this standard error: for single rows, the root of `rarer`.
        error = float(np.linalg.norm(np.bincount(grouping.groups, is_rare)))
        weights = _weights({name: losses[name] for name in (simplest, *others)}, error)
        blended = np.sum([weight * held_out[name] for name, weight in weights.items()], axis=0)
        leads = simplest == max(weights, key=weights.__getitem__)
        if leads and not _clearly_better(label, grouping, blended, held_out[simplest]):
            weights, blended = {simplest: 1.0}, held_out[simplest]

        self.members_ = [(learners[name], curves[name], weights[name]) for name in weights]
        self.curve_ = fit_logistic_curve(label, blended, rising=True)
        probability = self.curve_(blended)
        self.threshold_ = steady_threshold(
            label, probability, probability, self.goal, grouping.rarer_groups(label)
        )
        self.choice_ = ", ".join(weights)
        self.profile_ = {
            "rarer_class_rows": rarer,
            "class_ratio": commoner / rarer,
            "candidates": list(learners),
            "log_loss": {name: float(loss / len(label)) for name, loss in losses.items()},
            "weights": weights,
        }
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        rows = self._test_rows(X)
        rows = self.scaler_.transform(rows)
        blended = np.zeros(len(rows))
        for learner, curve, weight in self.members_:
            blended += weight * curve.log_odds(self.sign_ * learner.score(rows))
        return both_classes(self.curve_(blended))

    def predict(self, X: ArrayLike) -> np.ndarray:
        above = self.predict_proba(X)[:, 1] > self.threshold_
        return self.classes_[above.astype(int)]


def suitable_candidates(
    rarer: int, commoner: int, columns: int, fewest_fitted: float = np.inf
) -> tuple[dict[str, Any], dict[str, Any]]:
    """For so many rows of each class: the linear candidates, of which one is used, and the rest.

    `fewest_fitted` is the least number of rare rows that a fold leaves to train on.
    """
    is_wide = columns > MANY_COLUMNS
    linear: dict[str, Any] = {"logistic": candidates.Logistic()}
    if commoner >= IMBALANCED_RATIO * rarer and not is_wide:
        suits_smote = rarer >= RARE_FOR_SMOTE and fewest_fitted > SMOTE_NEIGHBOURS
        for sampler in ["random-under", "smote"] if suits_smote else ["random-under"]:
            sampled = make_method(sampler).set_params(learner=_plain_logistic())
            linear[f"{sampler}+logistic"] = candidates.CrossValidated(
                sampled, folds=3, most_rows=2000
            )
    others: dict[str, Any] = {
        "kernel-logistic": candidates.KernelLogistic(),
        "rotated-trees": candidates.RotatedTrees(rounds=6 if is_wide else None),
    }
    if rarer < RARE_FOR_BOOSTING and not is_wide:
        # Trying a third of the columns at each node finds the few that matter among many.
        forest = RareForestClassifier(50, max_features=max(1, columns // 3))
        others["forest"] = candidates.CrossValidated(forest, folds=5, most_rows=4000)
    else:
        others["boosting"] = candidates.CrossValidated(
            _boosting(rarer, columns), folds=3, most_rows=None
        )
    if is_wide and fewest_fitted >= 2:
        screens = Screens()
        screened = {
            "logistic": _plain_logistic(),
            "kernel-logistic": candidates.KernelLogistic(),
            "rotated-trees": candidates.RotatedTrees(rounds=2),
        }
        for name, learner in screened.items():
            others[f"screened-{name}"] = candidates.Screened(learner, screens)
        if rarer < RARE_FOR_BOOSTING:
            forest = RareForestClassifier(30, max_features=0.7)
            others["screened-forest"] = candidates.Screened(forest, screens, runners_up=True)
    return linear, others


def _plain_logistic() -> BaseEstimator:
    return LogisticRegression(solver="newton-cholesky", max_iter=500)


def _boosting(rarer: int, columns: int) -> BaseEstimator:
    """On a wide table, it gets the columns that a quick forest finds most useful."""
    leaves = int(np.clip(rarer // 25, 6, 31))
    boosting = make_method("boosting").set_params(
        max_depth=None,
        max_leaf_nodes=leaves,
        min_samples_leaf=5,
        max_iter=min(10 * leaves, 120),
        learning_rate=0.15,
        max_features=0.5,
        max_bins=8 * leaves,
    )
    kept = max(rarer // 4, 20)
    if columns <= max(kept, MANY_COLUMNS):
        return boosting
    trees = 50 if rarer < RARE_FOR_BOOSTING else 30  # More rare rows make each tree steadier.
    screen = RareForestClassifier(trees, max_features=0.2, ccp_alpha=0.002, class_weight="balanced")
    return make_pipeline(SelectFromModel(screen, threshold=0, max_features=kept), boosting)


def _weights(losses: dict[str, float], error: float) -> dict[str, float]:
    """Heaviest first. A loss that is higher by `error` divides the weight by e."""
    ranked = sorted(losses, key=losses.__getitem__)
    odds = np.exp([(losses[ranked[0]] - losses[name]) / error for name in ranked])
    odds = odds[odds >= LEAST_WEIGHT * odds.sum()]
    return dict(zip(ranked, (odds / odds.sum()).tolist(), strict=False))


def _clearly_better(
    label: np.ndarray, grouping: Grouping, log_odds: np.ndarray, other: np.ndarray
) -> bool:
    """Whether the loss is lower by two standard errors of the paired difference."""
    gain = np.bincount(grouping.groups, log_loss(label, other) - log_loss(label, log_odds))
    return bool(gain.mean() > 2 * gain.std() / np.sqrt(len(gain)))

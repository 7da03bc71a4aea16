"""`auto`: choose the sampler, learner and threshold from the training rows."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import check_random_state

from flarecat_analysis.forest.base import BinaryClassifier, both_classes
from flarecat_analysis.forest.parameters import (
    SEED,
    Rule,
)
from flarecat_analysis.methods.naming import make_method, seeded
from flarecat_analysis.methods.thresholds import GOALS, Goal, best_threshold, fit_logistic_curve
from flarecat_catalog.store import Session

FOLDS = 5
IMBALANCED_RATIO = 3
POSITIVES_FOR_SMOTE = 15
AUC_FOR_EDGE = 0.85


class Auto(BinaryClassifier):
    """The candidate, and its threshold, with the best `goal` in cross-validation.

    Candidates with a higher `standing` are tried first, so that the others can be given up
    sooner. One is given up only when it cannot win, so the order never changes the choice.
    """

    parameter_rules: ClassVar[dict[str, Rule]] = {"goal": GOALS, "random_state": SEED}

    def __init__(
        self,
        *,
        goal: Goal = "tss",
        standing: dict[str, float] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.goal = goal
        self.standing = standing
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, label = self._training_rows(X, y)
        self.profile_ = self._profile(rows, label)
        if self.profile_["rarer_class_rows"] < 2:
            raise ValueError("cross-validation needs two training rows of each class")
        # Unshuffled: a study's rows are in time order, so neighbouring flares stay together.
        folding = StratifiedKFold(min(FOLDS, self.profile_["rarer_class_rows"]))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        candidates = suitable_candidates(self.profile_)
        standing = self.standing or {}
        # Ties go to the earlier candidate, whichever is tried first.
        best = (-np.inf, 0)
        self.inner_fits_ = 0
        for name in sorted(candidates, key=lambda name: -standing.get(name, 0.5)):
            estimator = seeded(make_method(name), seed)
            # Folds not yet run count as perfectly ranked, so the score can only fall.
            held_out = np.where(label, 2.0, -1.0)
            for train, test in folding.split(rows, label):
                estimator.fit(rows[train], label[train])
                held_out[test] = estimator.predict_proba(rows[test])[:, 1]
                self.inner_fits_ += 1
                cut, reachable = best_threshold(label, held_out, self.goal)
                merit = (reachable, -candidates.index(name))
                if merit < best:
                    break
            else:
                best, self.choice_, self.cut_, winners_calls = merit, name, cut, held_out
        self.learner_ = seeded(make_method(self.choice_), seed).fit(rows, label)
        self.curve_ = fit_logistic_curve(label, _log_odds(winners_calls))
        self.threshold_ = float(self.curve_(_log_odds(np.array(self.cut_))))
        self.profile_ |= {"candidates": candidates, f"inner_{self.goal}": best[0]}
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The winner's probabilities, calibrated on its cross-validated ones."""
        log_odds = _log_odds(self._uncalibrated(X))
        return both_classes(self.curve_(log_odds))

    def predict(self, X: ArrayLike) -> np.ndarray:
        above = self._uncalibrated(X) > self.cut_
        return self.classes_[above.astype(int)]

    def _uncalibrated(self, X: ArrayLike) -> np.ndarray:
        rows = self._test_rows(X)
        return self.learner_.predict_proba(rows)[:, 1]

    def _profile(self, rows: np.ndarray, label: np.ndarray) -> dict[str, Any]:
        rarer, commoner = sorted(np.bincount(label).tolist())
        names = getattr(self, "feature_names_in_", range(self.n_features_in_))
        return {
            "rarer_class_rows": rarer,
            "class_ratio": commoner / rarer,
            "feature_auc": {
                str(name): float(roc_auc_score(label, column))
                for name, column in zip(names, rows.T, strict=True)
            },
        }


def suitable_candidates(profile: dict[str, Any]) -> list[str]:
    """The methods worth trying on rows of this profile, simplest first."""
    if profile["class_ratio"] < IMBALANCED_RATIO:
        return ["logistic", "boosting", "baseline"]
    candidates = ["logistic", "logistic:class_weight=balanced", "random-under+logistic"]
    candidates += ["pruned-balanced", "undersample", "boosting"]
    if profile["rarer_class_rows"] >= POSITIVES_FOR_SMOTE:
        candidates += ["smote+logistic", "smote+pruned"]
    if any(max(auc, 1 - auc) >= AUC_FOR_EDGE for auc in profile["feature_auc"].values()):
        candidates += ["edge-pruned-opposite"]
    return candidates


def past_standing(session: Session) -> dict[str, Any]:
    """`Auto`'s parameter `standing`, from the stored studies."""
    return {"standing": dict(session.rows("select method, tss_standing from method_ranking"))}


def _log_odds(probability: np.ndarray) -> np.ndarray:
    """Finite at 0 and 1, which a forest often gives, and in the same order."""
    return logit(0.0005 + 0.999 * probability)

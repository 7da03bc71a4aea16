"""What a fitted method chose, and which columns it depends on."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.pipeline import Pipeline

from flarecat_analysis.evaluation.metrics import confusion_scores
from flarecat_analysis.methods.calibration import Calibrated
from flarecat_analysis.methods.fitting import TableClassifier
from flarecat_analysis.methods.resampled import Resampled

SHUFFLES = 3

Predict = Callable[[pd.DataFrame], tuple[np.ndarray, np.ndarray]]


def describe(fitted: TableClassifier) -> tuple[dict[str, Any], dict[str, float]]:
    """Columns of `study_fits`, and the estimator's own importance of each input column."""
    details: dict[str, Any] = {}
    if isinstance(fitted.threshold_, float):
        details["threshold"] = fitted.threshold_
    inputs = {name: name for name in fitted.feature_names_in_}
    sources = fitted.encoder_.sources_ if fitted.encoder_ else inputs
    model, columns, searched = _innermost(fitted.estimator_, list(sources))
    if searched:
        details["parameters"] = json.dumps(searched, default=_as_json)
    if hasattr(model, "choice_") and hasattr(model, "profile_"):
        details |= {"choice": model.choice_, "choice_profile": json.dumps(model.profile_)}
    if hasattr(model, "mean_depth_"):
        details |= {"mean_depth": model.mean_depth_, "mean_leaves": model.mean_leaves_}
    elif trees := [tree for tree in getattr(model, "estimators_", []) if hasattr(tree, "tree_")]:
        details["mean_depth"] = np.mean([tree.get_depth() for tree in trees])
        details["mean_leaves"] = np.mean([tree.get_n_leaves() for tree in trees])
    if columns and hasattr(model, "edge_feature_"):
        details["edge_feature"] = columns[model.edge_feature_]
        details["edge_threshold"] = model.edge_threshold_
        details["edge_keeps_above"] = model.edge_keeps_above_
    importances: dict[str, float] = {}
    for column, value in zip(columns, getattr(model, "feature_importances_", []), strict=False):
        source = sources.get(column, column)
        importances[source] = importances.get(source, 0.0) + value
    return details, importances


def permutation_importances(
    predict: Predict, rows: pd.DataFrame, label: np.ndarray, seed: int
) -> dict[str, dict[str, float]]:
    """By column and score, the mean fall in the score when that column alone is shuffled.

    `predict` gives probabilities and yes or no. Rows of one class have no scores, so no falls.
    """
    if label.all() or not label.any():
        return {}
    random = np.random.default_rng(seed)
    orders = [random.permutation(len(rows)) for _ in range(SHUFFLES)]
    intact = _scores(label, *predict(rows))
    falls = {}
    for name in rows:
        by_shuffle = []
        for order in orders:
            shuffled = rows.copy(deep=False)
            shuffled[name] = rows[name].array.take(order)
            by_shuffle.append(intact - _scores(label, *predict(shuffled)))
        falls[name] = pd.DataFrame(by_shuffle).mean().to_dict()
    return falls


def _scores(label: np.ndarray, probability: np.ndarray, predicted: np.ndarray) -> pd.Series:
    tn, fp, fn, tp = np.bincount(2 * label + predicted, minlength=4)
    counted = confusion_scores(tp, fp, fn, tn)
    return pd.Series(
        {
            "tss": float(counted["tss"]),
            "hss": float(counted["hss"]),
            "roc_auc": roc_auc_score(label, probability),
            "average_precision": average_precision_score(label, probability),
        }
    )


def _innermost(model: Any, columns: list[str]) -> tuple[Any, list[str], dict[str, Any]]:
    """The estimator inside any wrappers, the columns it sees, and what searches chose for it."""
    searched: dict[str, Any] = {}
    while True:
        searched |= getattr(model, "best_params_", {})
        if isinstance(model, Calibrated):
            model = model.estimator_
        elif isinstance(model, Resampled):
            model = model.learner_
        elif hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif isinstance(model, Pipeline):
            # Its last step's columns are known only if the steps before say what they give.
            try:
                columns = list(model[:-1].get_feature_names_out(columns))
            except (AttributeError, IndexError, ValueError):
                columns = []
            model = model[-1]
        else:
            return model, columns, searched


def _as_json(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else repr(value)

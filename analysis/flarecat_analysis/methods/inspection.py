"""What a fitted method chose, and which columns it depends on."""

import json
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.pipeline import Pipeline

from flarecat_analysis.methods.calibration import Calibrated
from flarecat_analysis.methods.fitting import TableClassifier
from flarecat_analysis.methods.resampled import Resampled

SHUFFLES = 3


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
    fitted: TableClassifier, rows: pd.DataFrame, label: np.ndarray, seed: int
) -> dict[str, float]:
    """By column, the mean fall in average precision when that column alone is shuffled.

    Rows of one class have no such score, and give no importances.
    """
    from sklearn.inspection import permutation_importance  # a slow import

    if label.all() or not label.any():
        return {}
    falls = permutation_importance(
        fitted, rows, label.astype(int), scoring=_precision, n_repeats=SHUFFLES, random_state=seed
    )
    return dict(zip(rows, falls.importances_mean.tolist(), strict=True))


def _precision(fitted: TableClassifier, rows: pd.DataFrame, label: np.ndarray) -> float:
    return average_precision_score(label, fitted.predict_proba(rows)[:, 1])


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

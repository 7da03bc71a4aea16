"""A study's fits as the frames of the result tables, by table name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from flarecat_analysis.evaluation.metrics import warning_scores
from flarecat_analysis.evaluation.resampling import RESAMPLED_METRICS, interval
from flarecat_analysis.study.experiment import Experiment, Fit, Result
from flarecat_analysis.study.preparation import Entry, is_reference

Tables = dict[str, pd.DataFrame]

COUNTS = ["tp", "fp", "fn", "tn"]
TREE_SIZES = ["mean_depth", "mean_leaves"]
RANKING_METRICS = ("roc_auc", "average_precision")


def fit_tables(experiment: Experiment, entries: Sequence[Entry], fits: Sequence[Fit]) -> Tables:
    """Each fit's scores and predictions, and the leaderboard."""
    warning_min = {entry.method.name: entry.inputs.warning_min for entry in entries}
    fits = [_with_warning_scores(experiment, fit, warning_min[fit.method]) for fit in fits]
    fit_rows, stored = [], []
    for number, fit in enumerate(fits, 1):
        row = {"fit_number": number, "method": fit.method, "split": fit.split.number, **fit.details}
        if fit.result:
            usual, others = _unusual_predictions(fit, number)
            row |= fit.result.scores | {"usual_probability": usual}
            stored.append(others)
        fit_rows.append(row)
    columns = {name: np.concatenate([each[name] for each in stored]) for name in stored[0]}
    tested = np.zeros(len(experiment.label), bool)
    for split in {fit.split.number: fit.split for fit in fits}.values():
        tested[split.test] = True
    return {
        "study_fits": pd.DataFrame(fit_rows).astype(dict.fromkeys(COUNTS, "Int64")),
        "study_calls": pd.DataFrame(columns, copy=False),
        "study_importances": _importances(entries, fits),
        "study_warnings": pd.DataFrame(
            [
                (method, row + 1, minutes[row])
                for method, minutes in warning_min.items()
                for row in np.flatnonzero(tested & ~np.isnan(minutes))
            ],
            columns=["method", "row_number", "warning_min"],
        ),
        **_leaderboard_tables(experiment, entries, fits),
    }


def _with_warning_scores(experiment: Experiment, fit: Fit, warning_min: np.ndarray) -> Fit:
    if not fit.result:
        return fit
    rows = fit.split.test
    scores = warning_scores(experiment.label[rows], fit.predicted, warning_min[rows])
    return replace(fit, result=replace(fit.result, scores=fit.result.scores | scores))


def _importances(entries: Sequence[Entry], fits: Sequence[Fit]) -> pd.DataFrame:
    """Both kinds of importance, as means over the splits."""
    references = {entry.method.name for entry in entries if is_reference(entry.method)}
    kinds = ["importance", "permutation_importance"]
    by_split = pd.DataFrame(
        [
            (fit.method, name, fit.importances.get(name), fit.permutation_importances.get(name))
            for fit in fits
            for name in fit.importances | fit.permutation_importances
            if fit.method not in references
        ],
        columns=["method", "feature", *kinds],
    ).astype(dict.fromkeys(kinds, float))
    means = by_split.groupby(["method", "feature"], as_index=False).mean()
    return means.dropna(subset=kinds, how="all")


def _unusual_predictions(fit: Fit, number: int) -> tuple[float, dict[str, np.ndarray]]:
    """The commonest probability, and the predictions that are anything but a no at it.

    A forest gives most flares one and the same probability, which is then stored once.
    """
    values, counts = np.unique(fit.probability, return_counts=True)
    usual = values[counts.argmax()]
    unusual = np.flatnonzero((fit.probability != usual) | fit.predicted)
    return usual, {
        "fit_number": np.full(len(unusual), number, np.int32),
        "row_number": fit.split.test[unusual] + 1,
        "probability": fit.probability[unusual],
        "predicted": fit.predicted[unusual],
    }


def _leaderboard_tables(
    experiment: Experiment, entries: Sequence[Entry], fits: Sequence[Fit]
) -> Tables:
    board, results, scored_splits = [], {}, {}
    for entry in entries:
        method = entry.method.name
        attempts = [fit for fit in fits if fit.method == method]
        scored = [fit for fit in attempts if fit.result]
        row: dict[str, Any] = {
            "method": method,
            "base_method": entry.base_method,
            "feature_set": entry.feature_set,
            "scored_splits": len(scored),
            "failed_splits": len(attempts) - len(scored),
        }
        if scored:
            result = _pooled(experiment, entry, scored) if experiment.pooled else _averaged(scored)
            results[method], scored_splits[method] = result, [fit.split.number for fit in scored]
            row |= {name: value for name, value in result.scores.items() if name not in COUNTS}
            for name in TREE_SIZES:
                row[name] = float(_mean([fit.details.get(name, np.nan) for fit in scored]))
            for name, resampled in result.resampled.items():
                row[f"{name}_low"], row[f"{name}_high"] = interval(resampled)
        board.append(row)
    comparisons = [
        (
            metric,
            one,
            other,
            results[one].scores[metric] - results[other].scores[metric],
            *interval(results[one].resampled[metric] - results[other].resampled[metric]),
        )
        for one, other in permutations(results, 2)
        if scored_splits[one] == scored_splits[other]
        for metric in RESAMPLED_METRICS
    ]
    columns = ["metric", "method", "other_method", "difference", "difference_low"]
    return {
        "study_methods": pd.DataFrame(board),
        "study_comparisons": pd.DataFrame(
            comparisons, columns=[*columns, "difference_high"]
        ).dropna(),
    }


def _pooled(experiment: Experiment, entry: Entry, fits: Sequence[Fit]) -> Result:
    """The scores of all the splits' predictions together."""
    splits = [fit.split for fit in fits]
    rows = np.concatenate([split.test for split in splits])
    probability = np.concatenate([fit.probability for fit in fits])
    predicted = np.concatenate([fit.predicted for fit in fits])
    result = experiment.evaluate(splits, probability, predicted, experiment.weights)
    scores = result.scores | warning_scores(
        experiment.label[rows], predicted, entry.inputs.warning_min[rows]
    )
    if any(np.ptp(fit.probability) for fit in fits):
        return Result(scores, result.resampled)
    # A constant forecast ranks nothing. Pooled, it would seem to rank backwards, since the fold
    # with the most events to test has the fewest to train on, and so the lowest constant.
    tied = experiment.evaluate(splits, np.zeros_like(probability), predicted, experiment.weights)
    return Result(
        scores | {name: tied.scores[name] for name in RANKING_METRICS},
        result.resampled | {name: tied.resampled[name] for name in RANKING_METRICS},
    )


def _averaged(fits: Sequence[Fit]) -> Result:
    results = [fit.result for fit in fits if fit.result]
    return Result(
        {name: float(_mean([each.scores[name] for each in results])) for name in results[0].scores},
        {name: _mean([each.resampled[name] for each in results]) for name in RESAMPLED_METRICS},
    )


def _mean(by_split: list) -> np.ndarray:
    """The mean over the splits in which a value is defined; NaN if there are none."""
    values = np.array(by_split, dtype=float)
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)

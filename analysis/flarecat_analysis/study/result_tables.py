"""A study's rows and fits as the frames of the result tables, by table name."""

from collections.abc import Sequence
from itertools import groupby, permutations

import numpy as np
import pandas as pd

from flarecat_analysis.evaluation.resampling import RESAMPLED_METRICS, interval
from flarecat_analysis.evaluation.splits import Split
from flarecat_analysis.features.rows import Rows
from flarecat_analysis.study.experiment import Experiment, Fit, Result

Tables = dict[str, pd.DataFrame]

COUNTS = ["tp", "fp", "fn", "tn"]
TREE_SIZES = ["mean_depth", "mean_leaves"]


def row_tables(rows: Rows, splits: Sequence[Split]) -> Tables:
    """The rows as they were, so that the results outlive changes to the catalogue."""
    row_count, feature_count = rows.features.shape
    row_numbers = np.arange(1, row_count + 1, dtype=np.int32)
    feature_numbers = np.arange(1, feature_count + 1, dtype=np.int32)
    values = {
        "feature_number": np.repeat(feature_numbers, row_count),
        "row_number": np.tile(row_numbers, feature_count),
        "value": rows.features.to_numpy().ravel(order="F"),
    }
    test_rows = {
        "split": np.repeat([each.number for each in splits], [len(each.test) for each in splits]),
        "row_number": np.concatenate([each.test for each in splits]) + 1,
    }
    return {
        "study_population": rows.population,
        "study_rows": rows.facts.assign(row_number=row_numbers),
        "study_features": _feature_ranking(rows).assign(feature_number=feature_numbers),
        "study_values": pd.DataFrame(values, copy=False),
        "study_test_rows": pd.DataFrame(test_rows, copy=False),
    }


def fit_tables(experiment: Experiment, fits: Sequence[Fit]) -> Tables:
    """Each fit's scores and calls, and the leaderboard. A method's fits must be adjacent."""
    fit_rows, calls = [], []
    for number, fit in enumerate(fits, 1):
        row = {"fit_number": number, "method": fit.method, "split": fit.split.number, **fit.details}
        if fit.result:
            usual, others = _unusual_calls(fit, number)
            row |= fit.result.scores | {"usual_probability": usual}
            calls.append(others)
        fit_rows.append(row)
    columns = {name: np.concatenate([each[name] for each in calls]) for name in calls[0]}
    importances = pd.DataFrame(
        [(fit.method, *pair) for fit in fits for pair in fit.importances.items()],
        columns=["method", "feature", "importance"],
    ).dropna()
    return {
        "study_fits": pd.DataFrame(fit_rows).astype(dict.fromkeys(COUNTS, "Int64")),
        "study_calls": pd.DataFrame(columns, copy=False),
        "study_importances": importances.groupby(["method", "feature"], as_index=False).mean(),
        **_leaderboard_tables(experiment, fits),
    }


def _feature_ranking(rows: Rows) -> pd.DataFrame:
    features, label = rows.features, rows.label
    positives, negatives = features[label], features[~label]
    pairs = len(positives) * len(negatives)
    between = pairs / len(label) * (positives.mean() - negatives.mean()) ** 2
    within = sum(part.var(ddof=0) * len(part) for part in (positives, negatives))
    f_score = (between / within * (len(label) - 2)).where(features.max() > features.min())
    rank_sum = features.rank()[label].sum()
    ranking = {
        "f_score": f_score,
        "rank": f_score.rank(ascending=False, method="first", na_option="bottom").astype(int),
        "roc_auc": (rank_sum - len(positives) * (len(positives) + 1) / 2) / pairs,
        "positive_median": positives.median(),
        "negative_median": negatives.median(),
    }
    return pd.DataFrame(ranking).reset_index(names="feature")


def _unusual_calls(fit: Fit, number: int) -> tuple[float, dict[str, np.ndarray]]:
    """The commonest probability, and the calls that are anything but a no at that probability.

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


def _leaderboard_tables(experiment: Experiment, fits: Sequence[Fit]) -> Tables:
    board, results, scored_splits = [], {}, {}
    for method, grouped in groupby(fits, lambda fit: fit.method):
        attempts = list(grouped)
        scored = [fit for fit in attempts if fit.result]
        failed = len(attempts) - len(scored)
        row = {"method": method, "scored_splits": len(scored), "failed_splits": failed}
        if scored:
            result = results[method] = _over_all_splits(experiment, scored)
            scored_splits[method] = [fit.split.number for fit in scored]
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


def _over_all_splits(experiment: Experiment, fits: Sequence[Fit]) -> Result:
    if experiment.pooled:
        return experiment.evaluate(
            [fit.split for fit in fits],
            np.concatenate([fit.probability for fit in fits]),
            np.concatenate([fit.predicted for fit in fits]),
            experiment.weights,
        )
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

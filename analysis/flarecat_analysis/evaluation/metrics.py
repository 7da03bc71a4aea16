"""Forecast scores, for the rows as they are and for weighted resamples of them.

docs/studies.md gives the formulas. An undefined score is NaN.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # Its submodules load on first use, and `train` does without them.

# Resamples are scored in batches, so that no array has more cells than this.
BATCH_CELLS = 2_000_000

Scores = dict[str, np.ndarray]


@dataclass(frozen=True)
class Predictions:
    """A method's predictions for some test rows, one element per row."""

    label: np.ndarray
    probability: np.ndarray
    predicted: np.ndarray
    base_rate: np.ndarray
    """The share of positives among the rows that trained the model: Brier skill's reference."""
    block: np.ndarray
    """The resampling block."""


def confusion_scores(tp: np.ndarray, fp: np.ndarray, fn: np.ndarray, tn: np.ndarray) -> Scores:
    """Every score of a confusion matrix, element by element."""
    tp, fp, fn, tn = (np.asarray(count, dtype=float) for count in (tp, fp, fn, tn))
    determinant = tp * tn - fn * fp
    with np.errstate(invalid="ignore"):
        pod, false_alarm_rate = tp / (tp + fn), fp / (fp + tn)
        return {
            "accuracy": (tp + tn) / (tp + fp + fn + tn),
            "balanced_accuracy": (pod + 1 - false_alarm_rate) / 2,
            "tss": pod - false_alarm_rate,
            "hss": 2 * determinant / ((tp + fn) * (fn + tn) + (tp + fp) * (tn + fp)),
            "pod": pod,
            "far": fp / (tp + fp),
            "precision": tp / (tp + fp),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "mcc": determinant / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        }


def score(tested: Predictions, weights: np.ndarray) -> Scores:
    """The counts and scores under each column of `weights`, which has a row per block."""
    label, predicted = tested.label, tested.predicted
    probability = tested.probability.astype(float)
    per_row = [
        label & predicted,
        ~label & predicted,
        label & ~predicted,
        ~label & ~predicted,
        (probability - label) ** 2,
        (tested.base_rate.astype(float) - label) ** 2,
    ]
    per_block = [np.bincount(tested.block, each, len(weights)) for each in per_row]
    # A sparse product adds in one fixed order. BLAS's order depends on the processor.
    totals = scipy.sparse.csr_array(np.array(per_block)) @ weights
    tp, fp, fn, tn, error, reference_error = totals
    batch = max(1, BATCH_CELLS // (label.sum() + 1))
    ranking = _Ranking(tested, len(weights))
    roc_auc, average_precision = np.hstack(
        [ranking.areas(weights[:, at : at + batch]) for at in range(0, weights.shape[1], batch)]
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "tp": tp,
            "fp": fp,
            "fn": fn,
            "tn": tn,
            **confusion_scores(tp, fp, fn, tn),
            "roc_auc": roc_auc,
            "average_precision": average_precision,
            "brier": error / (tp + fp + fn + tn),
            "brier_skill": np.where(reference_error > 0, 1 - error / reference_error, np.nan),
        }


def warning_scores(
    label: np.ndarray, predicted: np.ndarray, warning_min: np.ndarray
) -> dict[str, float]:
    """Skill on the events that had not yet begun, and the median warning given of them.

    `warning_min` runs from when the method's inputs were known to the onset; NaN if unknown.
    """
    counted = ~(warning_min < 0)
    counts = [
        (yes & true & counted).sum() for yes in (predicted, ~predicted) for true in (label, ~label)
    ]
    in_time = confusion_scores(*counts)
    given = warning_min[predicted & (warning_min >= 0)]
    return {
        **{f"{name}_without_early": float(in_time[name]) for name in ("tss", "hss", "pod")},
        "median_warning_min": np.median(given) if len(given) else np.nan,
    }


def reliability(label: np.ndarray, probability: np.ndarray) -> float:
    """How much of the Brier score a monotone recalibration would remove; 0 is perfect."""
    values, level, rows = np.unique(probability, return_inverse=True, return_counts=True)
    observed = np.bincount(level, label) / rows
    calibrated = scipy.optimize.isotonic_regression(observed, weights=rows).x
    removed = (values - observed) ** 2 - (calibrated - observed) ** 2
    return float(np.average(removed, weights=rows))


class _Ranking:
    """Rows counted by block and by their place among the positives' probabilities.

    Both areas change only at a positive's probability, so the many negatives between two such
    levels are one count, and no resample needs a sort.
    """

    def __init__(self, tested: Predictions, blocks: int) -> None:
        label, falling = tested.label, -tested.probability
        levels = np.append(np.unique(falling[label]), np.inf)
        level = np.searchsorted(levels, falling)
        # Three tables in one: the positives, the negatives tied with a level, and the others.
        table = np.select([label, levels[level] == falling], [0, 1], 2)
        self.counts = scipy.sparse.csr_array(
            (np.ones(len(label)), (table * len(levels) + level, tested.block)),
            shape=(3 * len(levels), blocks),
        )

    def areas(self, weights: np.ndarray) -> np.ndarray:
        """ROC AUC and average precision under each column of `weights`."""
        positives, tied, untied = (self.counts @ weights).reshape(3, -1, weights.shape[1])
        tp, fp = positives.cumsum(axis=0), (tied + untied).cumsum(axis=0)
        misordered = (positives * (fp - tied / 2)).sum(axis=0)
        precisions = (positives * tp / np.maximum(tp + fp, 1)).sum(axis=0)
        with np.errstate(invalid="ignore"):
            return np.array([1 - misordered / (tp[-1] * fp[-1]), precisions / tp[-1]])

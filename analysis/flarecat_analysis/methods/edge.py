"""The paper's edge: a threshold in one feature that cuts off the bulk of the common class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Edge(NamedTuple):
    feature: int
    threshold: float
    keeps_above: bool

    def keeps(self, rows: np.ndarray) -> np.ndarray:
        """Which rows lie strictly beyond the threshold, on the rare class's side."""
        values = rows[:, self.feature]
        return values > self.threshold if self.keeps_above else values < self.threshold


def find_edge(rows: np.ndarray, is_rare: np.ndarray, ignored: Sequence[int] = ()) -> Edge:
    """The common class's last value, outliers aside, in the feature of highest ANOVA F score."""
    scores = _variance_explained(rows, is_rare)
    scores[list(ignored)] = -1
    feature = int(scores.argmax())
    common, rare = rows[~is_rare, feature], rows[is_rare, feature]
    inliers = _distinct_inliers(common)
    if inliers.mean() <= _distinct_inliers(rare).mean():
        return Edge(feature, float(inliers[-1]), keeps_above=True)
    return Edge(feature, float(-_distinct_inliers(-common)[-1]), keeps_above=False)


def _variance_explained(rows: np.ndarray, is_rare: np.ndarray) -> np.ndarray:
    """Ranks features as F does, and is defined for constant and perfectly separating ones."""
    shifted = rows - rows[0]  # A constant feature becomes exactly zero.
    centred = shifted - shifted.mean(axis=0)
    total = np.einsum("ij,ij->j", centred, centred)
    return centred[is_rare].sum(axis=0) ** 2 / np.where(total > 0, total, 1)


def _distinct_inliers(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    lower, upper = ordered[len(ordered) // 4], ordered[3 * len(ordered) // 4]
    reach = 1.5 * (upper - lower)
    return np.unique(ordered[(ordered >= lower - reach) & (ordered <= upper + reach)])

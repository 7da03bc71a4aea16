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
    # With two classes F rises with the size of the correlation, which unlike F is defined for a
    # feature that parts them perfectly. The shift makes a constant feature exactly zero.
    shifted = rows - rows[0]
    squares = np.einsum("ij,ij->j", shifted, shifted) - np.einsum("ij->j", shifted) ** 2 / len(rows)
    with np.errstate(invalid="ignore", divide="ignore"):
        scores = np.abs((is_rare - is_rare.mean()) @ shifted) / np.sqrt(squares)
    scores[~np.isfinite(scores)] = 0
    scores[list(ignored)] = -1
    feature = int(scores.argmax())
    common, rare = rows[~is_rare, feature], rows[is_rare, feature]
    inliers = _distinct_inliers(common)
    if inliers.mean() <= _distinct_inliers(rare).mean():
        return Edge(feature, float(inliers[-1]), keeps_above=True)
    return Edge(feature, float(-_distinct_inliers(-common)[-1]), keeps_above=False)


def _distinct_inliers(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    lower, upper = ordered[len(ordered) // 4], ordered[3 * len(ordered) // 4]
    reach = 1.5 * (upper - lower)
    return np.unique(ordered[(ordered >= lower - reach) & (ordered <= upper + reach)])

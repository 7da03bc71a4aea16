"""Code each feature once per fit, so that a node's split search needs no sort.

A feature with P distinct anchor values gets 2P+1 codes: 2k+1 for a value equal to anchor k,
and 2k for one between anchors k-1 and k. A row's *slot* is twice its code, plus one if the
row is of the rare class: its place in a histogram that interleaves the two classes.
"""

from typing import NamedTuple

import numpy as np

from flarecat_analysis.forest.kernels import kernel


class TrainingSet(NamedTuple):
    columns: np.ndarray  # features by rows, like slots
    slots: np.ndarray
    code_counts: np.ndarray  # by feature
    is_rare: np.ndarray
    weights: np.ndarray  # of one draw of each row, in whole units of its class
    units: tuple[float, float]  # of the common and the rare class


def whole_weights(
    weights: np.ndarray, is_rare: np.ndarray, draws: int
) -> tuple[np.ndarray, tuple[float, float]]:
    """Positive weights as integers, and the unit of the common and of the rare class.

    A class's heaviest row gets the most units with which no sum of `draws` weights can overflow.
    """
    common, rare = (float(weights.max(where=side, initial=0)) for side in (~is_rare, is_rare))
    whole = weights / np.where(is_rare, rare, common) * 2.0 ** (62 - draws.bit_length())
    return whole.clip(1).astype(np.int64), (common / max(common, rare), rare / max(common, rare))


def code_training_set(
    rows: np.ndarray,
    is_rare: np.ndarray,
    is_anchor: np.ndarray,
    weights: np.ndarray,
    units: tuple[float, float],
) -> TrainingSet:
    """Code the features by the anchor rows' values. The weights are those of `whole_weights`."""
    columns = np.require(rows.T, requirements=["C", "W"])  # One array type, one compilation.
    slots = np.empty(columns.shape, np.uint32)
    code_counts = np.empty(len(columns), np.int64)
    anchors = columns.compress(is_anchor, axis=1)
    anchors.sort()
    _fill_slots(columns, is_rare, anchors, np.empty(anchors.shape[1] + 1), slots, code_counts)
    return TrainingSet(columns, slots, code_counts, is_rare, weights, units)


@kernel
def _fill_slots(
    columns: np.ndarray,
    is_rare: np.ndarray,
    anchors: np.ndarray,
    distinct: np.ndarray,
    slots: np.ndarray,
    code_counts: np.ndarray,
) -> None:
    for feature in range(len(columns)):
        count = 0
        for anchor in anchors[feature]:
            if count == 0 or anchor != distinct[count - 1]:
                distinct[count] = anchor
                count += 1
        distinct[count] = np.inf
        code_counts[feature] = 2 * count + 1

        # One step of every row's binary search at a time: no branch, and no waiting on a load.
        values, below = columns[feature], slots[feature]
        for row in range(len(values)):
            below[row] = 0
        span = count + 1
        while span > 1:
            half = span // 2
            probes = distinct[half - 1 :]
            for row in range(len(values)):
                below[row] += half * (probes[below[row]] < values[row])
            span -= half
        for row in range(len(values)):
            code = 2 * below[row] + (distinct[below[row]] == values[row])
            below[row] = 2 * code + is_rare[row]

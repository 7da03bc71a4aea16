"""Send blocks of rows down the trees, a node at a time."""

from collections.abc import Callable

import numpy as np

from flarecat_analysis.forest.kernels import LEAF, ONE, kernel
from flarecat_analysis.forest.pruning import Trees

BLOCK_ROWS = 2**13  # rows that go down the trees together


def in_blocks(score: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
    """Score a block of rows at a time, so that the work on it stays in the processor's cache."""
    starts = range(0, len(rows), BLOCK_ROWS)
    return np.concatenate([score(rows[start : start + BLOCK_ROWS]) for start in starts])


def sum_rare_shares(trees: Trees, block: np.ndarray) -> np.ndarray:
    """For each row, the rare class's share of the leaves it reaches, summed in tree order."""
    sums = np.zeros(len(block))
    rows = np.empty((2, len(block)), np.uint32)
    stack = np.empty((trees.depths.max() + 2, 4), np.int64)
    _vote(trees.nodes, trees.sizes, np.array(block.T, order="C"), rows, stack, sums)
    return sums


@kernel
def _vote(
    nodes: np.ndarray,
    sizes: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    stack: np.ndarray,
    sums: np.ndarray,
) -> None:
    root = 0
    for size in sizes:
        for row in range(len(sums)):
            rows[0, row] = row
        position, side, start, stop = 0, 0, 0, len(sums)
        waiting = 0
        while True:
            node, here = nodes[root + position], rows[side][start:stop]
            if node.feature != LEAF and start < stop:
                side = 1 - side
                values, threshold, moved = columns[node.feature], node.threshold, rows[side]
                front, back = np.uint64(start), np.uint64(stop - 1)
                for row in here:
                    moved[front] = moved[back] = row
                    goes_left = np.uint64(values[row] <= threshold)
                    front += goes_left
                    back += goes_left - ONE
                right = stack[waiting]
                right[0], right[1], right[2], right[3] = node.left + 1, side, front, stop
                waiting += 1
                position, stop = node.left, int(np.int64(front))
                continue
            share = node.rare_share
            if share > 0:  # Most rows end in a leaf of the common class alone.
                for row in here:
                    sums[row] += share
            if waiting == 0:
                break
            waiting -= 1
            right = stack[waiting]
            position, side, start, stop = right[0], right[1], right[2], right[3]
        root += size

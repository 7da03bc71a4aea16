"""Minimal cost-complexity pruning, and what the finished trees measure."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from flarecat_analysis.forest.kernels import LEAF, helper, kernel


class Trees(NamedTuple):
    """Trees end to end in `nodes`; the other arrays have one entry for each tree."""

    nodes: np.ndarray
    sizes: np.ndarray
    depths: np.ndarray
    risk_removed: np.ndarray  # trees by features


def finish_trees(nodes: np.ndarray, sizes: np.ndarray, n_features: int, alpha: float) -> Trees:
    """Cut each tree to its smallest subtree of least risk + alpha * leaves. Zero cuts nothing."""
    trees = Trees(
        np.empty_like(nodes),
        np.empty_like(sizes),
        np.zeros_like(sizes),
        np.zeros((len(sizes), n_features)),
    )
    largest = sizes.max()
    _finish_trees(nodes, sizes, alpha, np.empty(largest), np.empty(largest, np.int64), trees)
    return trees._replace(nodes=trees.nodes[: trees.sizes.sum()])


def join_trees(batches: Iterable[Trees]) -> Trees:
    return Trees(*map(np.concatenate, zip(*batches, strict=True)))


@kernel
def _finish_trees(
    nodes: np.ndarray,
    sizes: np.ndarray,
    alpha: float,
    costs: np.ndarray,
    depths: np.ndarray,
    trees: Trees,
) -> None:
    read = written = 0
    for tree in range(len(sizes)):
        grown, kept = nodes[read : read + sizes[tree]], trees.nodes[written:]
        if alpha > 0:
            _prune(grown, alpha, costs)
        # Copy what the root still reaches, level by level.
        kept[0], depths[0] = grown[0], 0
        position, size = 0, 1
        while position < size:
            node = kept[position]
            if node.feature != LEAF:
                left, right = grown[node.left], grown[node.left + 1]
                kept[size], kept[size + 1], node.left = left, right, size
                depths[size] = depths[size + 1] = depths[position] + 1
                trees.risk_removed[tree, node.feature] += node.risk - left.risk - right.risk
                size += 2
            position += 1
        trees.sizes[tree], trees.depths[tree] = size, depths[size - 1]
        read += sizes[tree]
        written += size


@helper
def _prune(nodes: np.ndarray, alpha: float, costs: np.ndarray) -> None:
    for position in range(len(nodes) - 1, -1, -1):  # Children come after their parent.
        node = nodes[position]
        costs[position] = node.risk + alpha
        if node.feature != LEAF:
            split_cost = costs[node.left] + costs[node.left + 1]
            if split_cost < costs[position]:
                costs[position] = split_cost
            else:
                node.feature, node.left, node.threshold = LEAF, 0, 0.0

"""Grow trees depth first, leaving out the nodes that pruning is sure to remove."""

from typing import Any, NamedTuple

import numpy as np

from flarecat_analysis.forest.coding import TrainingSet
from flarecat_analysis.forest.kernels import LEAF, NODE, ONE, helper, kernel, random_bits
from flarecat_analysis.forest.splitting import Pair, Search, Units, best_split, new_search

# A node that waits for its split. Its rows are rows[side, start:stop], and a split moves them
# to the other side.
TASK = np.dtype(
    [(name, np.int64) for name in ("side", "start", "stop", "node", "common", "rare")]
    + [("seed", np.uint64)],
    align=True,
)


class Limits(NamedTuple):
    max_features: int
    min_leaf_share: float
    alpha: float


class _Workspace(NamedTuple):
    search: Search
    rows: np.ndarray
    stack: np.ndarray


def grow_trees(
    data: TrainingSet, limits: Limits, counts: np.ndarray, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Grow a tree for each seed and row of draw counts; return all nodes and the trees' sizes."""
    room = counts.shape[1] + 1
    search = new_search(data.slots, data.code_counts, limits.max_features, limits.min_leaf_share)
    work = _Workspace(search, np.empty((2, room), np.uint32), np.empty(room, TASK))
    nodes = np.empty(2 * counts.size, NODE)  # Pages that no node reaches are never touched.
    sizes = np.empty(len(seeds), np.int64)
    _grow_trees(data, work, limits.alpha, counts, seeds, nodes, sizes)
    return nodes[: sizes.sum()], sizes


@kernel
def _grow_trees(
    data: TrainingSet,
    work: _Workspace,
    alpha: float,
    counts: np.ndarray,
    seeds: np.ndarray,
    all_nodes: np.ndarray,
    sizes: np.ndarray,
) -> None:
    first, zero = 0, np.int64(0)  # A literal 0 would compile the helpers a second time.
    for tree in range(len(seeds)):
        nodes = all_nodes[first:]
        drawn, totals = _take_sample(data, counts[tree], work.rows[0], work.search.weights)
        tree_weight = totals[0] * data.units[0] + totals[1] * data.units[1]
        units = (data.units[0] / tree_weight, data.units[1] / tree_weight)
        _make_leaf(nodes[0], totals, units)
        _make_task(work.stack[0], (zero, zero, drawn), zero, totals, seeds[tree])
        size, waiting = 1, 1
        while waiting:
            waiting -= 1
            task = work.stack[waiting]
            node, totals, seed = nodes[task.node], (task.common, task.rare), task.seed
            start, stop, side = task.start, task.stop, 1 - task.side
            if node.risk <= alpha:
                continue
            rows, moved = work.rows[task.side][start:stop], work.rows[side][start:stop]
            feature, code, left = best_split(work.search, rows, totals, units, seed)
            if feature == LEAF:
                continue
            right = (totals[0] - left[0], totals[1] - left[1])
            left_risk = _make_leaf(nodes[size], left, units)
            right_risk = _make_leaf(nodes[size + 1], right, units)
            # However it grows, a child costs at least its own risk or one more leaf.
            if alpha > 0 and node.risk <= alpha + min(left_risk, alpha) + min(right_risk, alpha):
                continue

            n_left = _partition(data.slots[feature], 2 * code + 1, rows, moved)
            node.feature, node.left = feature, size
            node.threshold = _midpoint(data.columns[feature], moved[:n_left], moved[n_left:])
            # Seeds descend from parent to child, so a node left ungrown changes no other node.
            middle, seed = start + n_left, random_bits(~seed, zero)
            _make_task(work.stack[waiting], (side, middle, stop), size + 1, right, seed + ONE)
            _make_task(work.stack[waiting + 1], (side, start, middle), size, left, seed)
            size += 2
            waiting += 2
        sizes[tree] = size
        first += size


@helper
def _take_sample(
    data: TrainingSet, counts: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> tuple[int, Pair]:
    """List the drawn rows and weigh them; return their number and the classes' weights."""
    drawn = total = rare = 0
    for row in range(len(counts)):
        weights[row] = weight = counts[row] * data.weights[row]
        total += weight
        rare += weight * data.is_rare[row]
    for row in range(len(counts)):
        rows[np.uint64(drawn)] = row
        drawn += counts[row] > 0
    return drawn, (total - rare, rare)


@helper
def _make_task(
    task: Any, place: tuple[int, int, int], node: int, totals: Pair, seed: np.uint64
) -> None:
    task.side, task.start, task.stop = place
    task.common, task.rare = totals
    task.node, task.seed = node, seed


@helper
def _make_leaf(node: Any, totals: Pair, units: Units) -> float:
    common, rare = totals[0] * units[0], totals[1] * units[1]
    node.feature, node.left, node.threshold = LEAF, 0, 0.0
    node.rare_share = rare / (common + rare)
    node.risk = 2 * common * node.rare_share
    return node.risk


@helper
def _partition(slots: np.ndarray, last_left_slot: int, rows: np.ndarray, moved: np.ndarray) -> int:
    """Write the left rows from the front and the right ones from the back, without a branch."""
    front, back = np.uint64(0), np.uint64(len(rows) - 1)
    for position in range(len(rows)):
        moved[front] = moved[back] = row = rows[position]
        goes_left = np.uint64(slots[row] <= last_left_slot)
        front += goes_left
        back += goes_left - ONE
    return int(np.int64(front))


@helper
def _midpoint(values: np.ndarray, left_rows: np.ndarray, right_rows: np.ndarray) -> float:
    low, high = -np.inf, np.inf
    for row in left_rows:
        low = values[row] if values[row] > low else low
    for row in right_rows:
        high = values[row] if values[row] < high else high
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low  # Neighbouring floats have none between.

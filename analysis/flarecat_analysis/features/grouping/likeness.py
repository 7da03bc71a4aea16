"""Near-copies: many small clumps of rows, each set well apart from the others."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

# A column with fewer values than this sorts rows into categories, which are no clumps.
FEWEST_VALUES = 12
# So many columns of a few grades, as in a questionnaire, can stand in for measurements.
FEWEST_GRADED_COLUMNS = 10
# Fewer or larger clumps than this are the shape of the data, such as its classes.
FEWEST_CLUMPS = 10
LARGEST_SHARE = 0.25
# Rows are near-copies if this share of them, or of the rarer class, lies in clumps set apart.
SHARE_SET_APART = 0.4
# A row is linked to so many neighbours, if within so many times their own neighbours' distance.
LINKS = tuple(product((8, 4, 2, 1), (2.5, 1.3)))
# Neighbours are sought within cells of a large table, cut in several ways.
_SEARCHED_WHOLE = 4096
_CELL_ROWS = 512
_CUTTINGS = 3
_PROBES = 200
_FAR = slice(24, 32)
# Series are sought in a table of so many rows, among so many neighbours of each.
_FEWEST_IN_SERIES, _SERIES_LINKS = 100, 16
_STRETCHES = 25


class Neighbours(NamedTuple):
    """For each point, other points, nearest first."""

    position: np.ndarray
    squared_distance: np.ndarray


def as_points(features: pd.DataFrame) -> np.ndarray | None:
    """The measured columns on one scale; None if there are too few to judge likeness by."""
    numbers = features.select_dtypes("number")
    values = numbers.nunique()
    for fewest_values, fewest_columns in (FEWEST_VALUES, 2), (3, FEWEST_GRADED_COLUMNS):
        if len(names := values.index[values >= fewest_values]) >= fewest_columns:
            return np.column_stack([_evened(numbers[name]) for name in names])
    return None


def likeness_groups(points: np.ndarray, is_rare: np.ndarray) -> np.ndarray | None:
    """A code for each row, shared by near-copies; None unless the rows plainly are such.

    When near neighbours are linked, independent rows form one large clump, or clumps that touch.
    """
    point_of, first_rows = _distinct(points)
    points = points[first_rows]
    neighbours = _nearest(points, LINKS[0][0])
    # Whole numbers coincide by chance, so no clump counts as tighter than their rounding error.
    rounding = sum(1 / (12 * len(pd.unique(axis)) ** 2) for axis in points.T)
    best, best_share = None, SHARE_SET_APART
    for count, slack in LINKS:
        clump = _clumps(neighbours, count, slack)
        sizes = np.bincount(clump)
        if (sizes > 1).sum() < FEWEST_CLUMPS or sizes.max() > LARGEST_SHARE * len(points):
            continue
        code = clump[point_of]
        apart = _set_apart(points, clump, rounding)[code]
        for rows in np.ones_like(is_rare), is_rare:
            share = apart[rows].mean()
            if share > best_share and len(np.unique(code[rows & apart])) >= FEWEST_CLUMPS:
                # Fewer links must do clearly better, since they may cut a clump in two.
                best, best_share = code, share + 0.1
        if best_share >= 1:
            break
    return best


def series_groups(points: np.ndarray) -> np.ndarray | None:
    """For rows in their own order, a code for each series; None unless they plainly are series.

    In a series, such as a region's hours or sliding windows, a row's nearest neighbour is among
    the few rows before or after it.
    """
    # Sorting by a column puts like rows together too.
    steps = np.sign(np.diff(points, axis=0))
    unsorted = np.abs(steps.sum(axis=0)) < 0.8 * np.abs(steps).sum(axis=0)
    if unsorted.sum() < 2:
        return None
    point_of, first_rows = _distinct(points[:, unsorted])
    if len(first_rows) < _FEWEST_IN_SERIES:
        return None
    points = points[first_rows][:, unsorted]
    place = np.arange(len(points))
    nearest = _nearest(points[:_SEARCHED_WHOLE], 1).position[:, 0]  # Enough to judge by.
    few_places = max(2, len(nearest) // 100)
    if np.median(np.abs(nearest - place[: len(nearest)])) > few_places:
        return None
    # Only rows that are close in order get linked, so an exact search part by part finds them.
    parts = np.array_split(place, len(place) // _SEARCHED_WHOLE + 1)
    near = np.vstack([part[_nearest(points[part], _SERIES_LINKS).position] for part in parts])
    point, rank = np.nonzero(np.abs(near - place[:, None]) <= few_places)
    series = connected(point, near[point, rank], len(points))
    # One long series is cut into stretches, so that there is something to hold out.
    is_long = np.bincount(series)[series] > len(points) / FEWEST_CLUMPS
    stretch = series.max() + 1 + place * _STRETCHES // len(points)
    return np.where(is_long, stretch, series)[point_of]


def only_neighbours_agree(points: np.ndarray, is_rare: np.ndarray) -> bool:
    """Whether a rare row's nearest neighbour tells its label, and its wider surroundings do not.

    That is the mark of near-copies whose clumps overlap too much to be told apart.
    """
    first_rows = _distinct(points)[1]
    points, is_rare = points[first_rows], is_rare[first_rows]
    rare = np.flatnonzero(is_rare)
    if len(rare) < 2 * _FAR.stop:  # Fewer could all lie in one true cluster.
        return False
    lengths = (points**2).sum(axis=1)
    agree = []
    for row in np.random.default_rng(0).permutation(rare)[:_PROBES]:
        squared = lengths - 2 * (points @ points[row])
        squared[row] = np.inf
        near = np.argpartition(squared, _FAR.stop)[: _FAR.stop]
        agree.append(is_rare[near[np.argsort(squared[near])]])
    above_chance = (np.mean(agree, axis=0) - is_rare.mean()) / (1 - is_rare.mean())
    return bool(above_chance[0] > 0.3 and above_chance[_FAR].mean() < 0.2 * above_chance[0])


def _evened(values: pd.Series) -> np.ndarray:
    """From -0.5 to 0.5, linear between the deciles, so that no unit or long tail dominates."""
    deciles = np.unique(values.drop_duplicates().quantile(np.linspace(0, 1, 11)))
    evened = np.interp(values, deciles, np.linspace(-0.5, 0.5, len(deciles)))
    return np.nan_to_num(evened).astype(np.float32)


def _distinct(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number among the distinct points, and each such point's first row."""
    point_of = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(points), index=False))[0]
    return point_of, np.unique(point_of, return_index=True)[1]


def _nearest(points: np.ndarray, count: int) -> Neighbours:
    """Exact in a small table. In a large one it may miss some, and takes linear time."""
    position = np.full((len(points), count), -1, np.int32)
    distance = np.full(position.shape, np.inf)
    for cell in _cells(points):
        within = points[cell].astype(np.float64)
        lengths = (within**2).sum(axis=1)
        squared = (-2 * within) @ within.T
        squared += lengths
        np.fill_diagonal(squared, np.inf)
        near = np.argpartition(squared, count - 1, axis=1)[:, :count]
        found = np.take_along_axis(squared, near, 1) + lengths[:, None]
        found[(cell[near][:, :, None] == position[cell][:, None, :]).any(axis=2)] = np.inf
        both = np.hstack([distance[cell], found.clip(0)])
        kept = np.argsort(both, axis=1)[:, :count]
        distance[cell] = np.take_along_axis(both, kept, 1)
        position[cell] = np.take_along_axis(np.hstack([position[cell], cell[near]]), kept, 1)
    return Neighbours(position, distance)


def _cells(points: np.ndarray) -> Iterator[np.ndarray]:
    """Halve the rows across the line through two of them, until each part is small."""
    everything = np.arange(len(points))
    if len(points) <= _SEARCHED_WHOLE:
        yield everything
        return
    random, parts = np.random.default_rng(0), [everything] * _CUTTINGS
    while parts:
        if len(rows := parts.pop()) <= _CELL_ROWS:
            yield rows
            continue
        one, other = points[random.choice(rows, 2, replace=False)]
        order = np.argpartition(points[rows] @ (one - other), len(rows) // 2)
        parts += np.split(rows[order], [len(rows) // 2])


def _clumps(neighbours: Neighbours, count: int, slack: float) -> np.ndarray:
    position, squared = (each[:, :count] for each in neighbours)
    point, rank = np.nonzero(squared <= slack**2 * squared[position, -1])
    return connected(point, position[point, rank], len(position))


def connected(one_end: np.ndarray, other_end: np.ndarray, points: int) -> np.ndarray:
    """A code for each point, shared by those that a chain of links joins."""
    from scipy.sparse import coo_array, csgraph  # A slow import, which `train` does without.

    links = coo_array((np.ones(len(one_end), bool), (one_end, other_end)), shape=(points, points))
    return csgraph.connected_components(links, directed=False)[1]


def _set_apart(points: np.ndarray, clump: np.ndarray, rounding: float) -> np.ndarray:
    """For each clump, whether the empty space before the next is wide beside its own radius."""
    sizes = np.bincount(clump)
    centres = np.column_stack([np.bincount(clump, axis) for axis in points.T]) / sizes[:, None]
    offsets = points - centres[clump]
    radius = np.sqrt(np.bincount(clump, (offsets**2).sum(axis=1)) / sizes + rounding)
    neighbour = _nearest(centres, 1).position[:, 0]
    way = centres[neighbour] - centres
    distance = np.linalg.norm(way, axis=1).clip(1e-12)
    reach = np.zeros(len(sizes))
    np.maximum.at(reach, clump, (offsets * way[clump]).sum(axis=1) / distance[clump])
    gap = distance - reach - reach[neighbour]
    # Chance leaves wider gaps around fewer rows, and among points that spread in fewer directions.
    covariance = np.cov(centres.T)
    directions = np.trace(covariance) ** 2 / (covariance**2).sum()
    needed = (0.7 + 6 / (sizes - 1).clip(1)) * max(0.5, 2 / np.sqrt(directions))
    return (sizes > 1) & (gap > needed * radius)

"""Give rows their groups, from every sign that they belong together, and say what was done."""

from dataclasses import replace

import numpy as np
import pandas as pd

from flarecat_analysis.evaluation.copies import copy_groups
from flarecat_analysis.evaluation.splits import groups_holding_each_class
from flarecat_analysis.features.grouping import likeness, periods
from flarecat_analysis.features.grouping.entities import entity_codes
from flarecat_analysis.features.rows import Note, Rows

# As `--group`: every row stands alone.
NO_GROUPS = "none"
# An entity that was entered a few times under other names is no chain.
CHAIN_LINKS = 5
_REMEDY = "Name their groups with --group, or pass --group none if they are independent."


def by_column(rows: Rows, column: pd.Series) -> Rows:
    """Join the rows that share a value. `column` is indexed as the rows' source was."""
    code = entity_codes(column.loc[rows.source_index])
    alone = (code < 0).sum()
    note = f"Rows with the same {column.name} stay together, in {code.max() + 1:,} groups"
    note += f"; {alone:,} rows have none." if alone else "."
    named = replace(rows, grouped_by=str(column.name))
    return _with_groups(named, _joined(rows.groups, code), note)


def with_copies_joined(rows: Rows) -> Rows:
    copies = copy_groups(rows.features)
    groups = _joined(rows.groups, copies)
    if groups.max() == rows.groups.max():
        return rows
    if not _is_chain(groups, rows.groups, copies):
        return _if_splittable(rows, groups, "Copies of a row")
    note = f"Equal rows with another {rows.grouped_by} are parted, or they would chain the groups."
    if _labels_differ(rows, copies):
        return rows.noting(Note(f"{note} Their labels differ, so they are equal by chance."))
    doubt = f"{note} If they are copies, the scores may be too high."
    return rows.noting(Note(doubt, is_caution=True))


def with_near_copies_joined(rows: Rows) -> Rows:
    points = likeness.as_points(rows.features)
    if points is None:
        return rows
    clump = likeness.likeness_groups(points, rows.is_rare)
    if clump is not None:
        return _if_splittable(rows, _joined(rows.groups, clump), "Near-copies of a row")
    # Rows that have times are in their order; others go back to their table's.
    order = np.argsort(rows.source_index) if rows.facts["time"].hasnans else np.arange(len(points))
    if (series := likeness.series_groups(points[order])) is not None:
        groups = _joined(rows.groups, series[np.argsort(order)])
        return _if_splittable(rows, groups, "Like rows that follow one another")
    if likeness.only_neighbours_agree(points, rows.is_rare):
        doubt = (
            "Rows share the label of their nearest neighbour but not of their surroundings, as "
            f"near-copies do. They could not be grouped, so the scores may be too high. {_REMEDY}"
        )
        return rows.noting(Note(doubt, is_caution=True, bars_winner=True))
    return rows


def with_neighbours_in_time_joined(rows: Rows, split: str) -> Rows:
    """`forward` leaves a pause of its own, and `years` can part neighbours only at New Year."""
    find = {"random": periods.periods, "years": periods.bursts}.get(split)
    period = find(rows.facts["time"]) if find else None
    if period is None or not period.any():
        return rows
    # Each group joins the period of its first row, so that groups do not chain periods together.
    first_rows = np.unique(rows.groups, return_index=True)[1]
    groups = pd.factorize(period[first_rows][rows.groups])[0]
    if groups.max() == rows.groups.max():
        return rows
    return _if_splittable(rows, groups, "Neighbours in time")


def _is_chain(joined: np.ndarray, *parts: np.ndarray) -> bool:
    """Whether joining made one group of a tenth of the rows, out of many small ones."""
    largest, *before = (np.bincount(codes).max() for codes in (joined, *parts))
    return largest > max(len(joined) / 10, CHAIN_LINKS * max(before))


def _labels_differ(rows: Rows, copies: np.ndarray) -> bool:
    """Whether equal rows of two groups differ in label a quarter as often as any two rows do."""
    table = pd.DataFrame({"copy": copies, "group": rows.groups, "label": rows.label})
    labels = table.drop_duplicates(["copy", "group"]).groupby("copy")["label"]
    size, positives, share = labels.size(), labels.sum(), rows.label.mean()
    differing = (positives * (size - positives)).sum() / (size * (size - 1) / 2).sum()
    return differing > 2 * share * (1 - share) / 4


def _if_splittable(rows: Rows, groups: np.ndarray, what: str) -> Rows:
    if groups_holding_each_class(rows.label, groups) > 1:
        return _with_groups(rows, groups, f"{what} stay together: {groups.max() + 1:,} groups.")
    doubt = (
        f"{what} are parted, since together they would put a whole class in one group. "
        f"So the scores may be too high. {_REMEDY}"
    )
    return rows.noting(Note(doubt, is_caution=True, bars_winner=True))


def _with_groups(rows: Rows, groups: np.ndarray, note: str) -> Rows:
    return replace(rows, facts=rows.facts.assign(group_number=groups + 1)).noting(Note(note))


def _joined(groups: np.ndarray, code: np.ndarray) -> np.ndarray:
    """The groups, from 0 in order of appearance, once those that share a code are one."""
    known, nodes = code >= 0, len(groups) + code.max() + 1
    ends = groups[known], len(groups) + code[known]
    return pd.factorize(likeness.connected(*ends, nodes)[groups])[0]

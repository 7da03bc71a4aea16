"""What one list says of each flare.

Labels are an array with a row for each flare and a column for each target: 1, 0, or NaN for
unknown.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import numpy as np
import pandas as pd

from flarecat_catalog.targets import SPE, TARGETS, Target, implied_by, implying
from flarecat_ingest.merge.event_reports import Report, exact_start, latest_start
from flarecat_ingest.merge.matching import Floats, minutes
from flarecat_ingest.merge.parents import as_minutes

COLUMN_OF = {name: number for number, name in enumerate(TARGETS)}
# The Sun has not gone four years without an event since 1976, so such a list has a hole.
LONGEST_SILENCE_MIN = 5 * 365 * 1440
# An event that names no flare may come from any flare this long before it.
UNNAMED_PARENT_WITHIN = timedelta(days=3)


@dataclass(frozen=True)
class Flares:
    """The flares that are being labelled."""

    ids: pd.Index
    start: Floats
    end: Floats

    @classmethod
    def of(cls, flares: pd.DataFrame) -> Self:
        times = (minutes(flares[name]) for name in ("start_time", "end_time"))
        return cls(pd.Index(flares["flare_id"]), *times)

    def unknown(self) -> Floats:
        return np.full((len(self.ids), len(TARGETS)), np.nan)

    def starting_within(self, spans: Iterable[tuple[datetime, datetime]]) -> np.ndarray:
        proper = [(as_minutes(first), as_minutes(last)) for first, last in spans if first <= last]
        firsts, lasts = np.sort(np.reshape(proper, (-1, 2)), axis=0).T
        return np.searchsorted(firsts, self.start, "right") > np.searchsorted(lasts, self.start)


@dataclass
class ListLabels:
    source: str
    labels: Floats
    peak_pfu: Floats
    lead_min: Floats

    @classmethod
    def of(cls, source: str, labels: Floats) -> Self:
        return cls(source, labels, *np.full((2, len(labels)), np.nan))

    def add(self, other: Self) -> None:
        self.labels = np.fmax(self.labels, other.labels)
        self.peak_pfu = np.fmax(self.peak_pfu, other.peak_pfu)
        self.lead_min = np.fmin(self.lead_min, other.lead_min)


def stated_labels(reports: pd.DataFrame) -> Floats:
    """A row for each report of a flare: its own labels, and what they imply."""
    said = reports[[f"stated_{name}" for name in TARGETS]].to_numpy(float, na_value=np.nan)
    labels = np.full_like(said, np.nan)
    for name, target in TARGETS.items():
        for value, others in (0, implied_by(target)), (1, implying(target)):
            labels[(said[:, _columns(others)] == value).any(axis=1), COLUMN_OF[name]] = value
    return labels


def named_parents(reports: list[Report], flares: Flares, *, presuming: bool = False) -> ListLabels:
    """Of one list's parents, what their rows show. Presuming, a row that shows nothing is all."""
    found = ListLabels.of(reports[0].file.source, flares.unknown())
    rows = flares.ids.get_indexer([report.flare_id or 0 for report in reports])
    for report, row in zip(reports, rows, strict=True):
        if row >= 0:
            meets = report.meets or dict.fromkeys(TARGETS if presuming else (), True)
            lead = as_minutes(exact_start(report.said)) - flares.end[row]
            found.labels[row] = np.fmax(found.labels[row], [meets.get(n, np.nan) for n in TARGETS])
            found.peak_pfu[row] = np.fmax(found.peak_pfu[row], report.said.peak_pfu or np.nan)
            found.lead_min[row] = np.fmin(found.lead_min[row], lead)
    return found


def as_the_truth(reports: list[Report], flares: Flares, *, presuming: bool = False) -> ListLabels:
    """One list's labels if it has every event from its first to its last."""
    found = named_parents(reports, flares, presuming=presuming)
    named = flares.ids.isin([report.flare_id for report in reports if report.flare_id])
    covered = _covered_targets(reports, presuming)
    found.labels[np.ix_(_silent_on(reports, flares) & ~named, _columns(covered))] = 0
    # A list with a column for another energy leaves it blank where there was no such event.
    other_energies = _columns(target for target in covered if target.energy_mev != SPE.energy_mev)
    blanks = np.ix_(~np.isnan(found.labels).all(axis=1), other_energies)
    found.labels[blanks] = np.nan_to_num(found.labels[blanks])
    return found


def _covered_targets(reports: list[Report], presuming: bool) -> list[Target]:
    """The targets of which a list would have every event."""
    file = reports[-1].file
    if isinstance(file.target, str):
        return implying(TARGETS[file.target])
    if presuming and not any(report.meets for report in reports):
        return list(TARGETS.values())
    # A list without a single event of some energy has no column for it.
    shown = {TARGETS[name] for report in reports for name, met in report.meets.items() if met}
    targets = [TARGETS[name] for name in file.complete_for or TARGETS]
    return [target for target in targets if shown.intersection(implied_by(target))]


def _silent_on(reports: list[Report], flares: Flares) -> np.ndarray:
    """Which flares start within a list's span, and could be the parent of none of its events."""
    onsets = np.sort([as_minutes(report.said.start_time) for report in reports])
    closes_a_span = np.concatenate([[False], np.diff(onsets) <= LONGEST_SILENCE_MIN, [False]])
    silent = closes_a_span[np.searchsorted(onsets, flares.start, "right")]
    # A publisher looked for each flare, so one that it does not name was not there to be seen.
    if reports[-1].file.complete_for or reports[-1].file.whole_span:
        return silent & any(report.said.flare_time for report in reports)
    unnamed = [report.said for report in reports if not report.flare_id]
    before = ((said.start_time - UNNAMED_PARENT_WITHIN, latest_start(said)) for said in unnamed)
    return silent & ~flares.starting_within(before)


def _columns(targets: Iterable[Target]) -> np.ndarray:
    return np.array([COLUMN_OF[target.name] for target in targets], np.intp)

"""Three-valued labels: a flare is negative only where a complete list, or a table, says so."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from flarecat_catalog.targets import SPE, TARGETS
from flarecat_ingest.kinds.events.adopting import Events
from flarecat_ingest.kinds.events.meeting import column_of, latest_starts, targets_met
from flarecat_ingest.kinds.flares.populations import of_populations
from flarecat_ingest.labels.event_lists import (
    FlareTimes,
    ListLabels,
    as_if_complete,
    as_the_truth,
    named_parents,
    vouched_for,
)
from flarecat_ingest.labels.stated import as_stated, labelled, with_implications
from flarecat_ingest.lists.coverage import Watch
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.minutes import DAY_MIN, Floats, Mask, minutes

# An event whose end no list gives may still be running this long after its peak.
_UNKNOWN_END_WITHIN_MIN = 3 * DAY_MIN


class FlareLabels(NamedTuple):
    columns: pd.DataFrame
    """Those that `adopted_flares` gets, in the order of the flares."""
    tables: dict[str, pd.DataFrame]
    """The rows of the tables that say what each list gave."""


def label_flares(
    adopted: pd.DataFrame,
    flare_reports: pd.DataFrame,
    negative_targets: set[tuple[str, str]],
    events: Events,
    watches: list[Watch],
    lists: Lists,
) -> FlareLabels:
    flares = FlareTimes.of(adopted)
    by_list, presumed, by_complete_lists, vouched = _by_event_lists(flares, events, watches, lists)
    # A list may name a parent that the merge did not adopt, so positives come from the onsets.
    labels, settled = np.where(np.isnan(by_complete_lists), np.nan, 0), vouched

    has_label = labelled(flare_reports)
    stating = flare_reports[has_label]
    of_population = of_populations(flare_reports, lists)[has_label]
    flare = flares.ids.get_indexer(stating["flare_id"])
    implied = with_implications(as_stated(stating))
    for verdict, rows in lists.by_source(stating):
        of_table = flares.no_labels()
        np.fmax.at(of_table, flare[rows], implied[rows])
        by_list.setdefault(verdict.source, ListLabels.of(of_table)).add(of_table)
        labels = np.fmax(labels, of_table)
        # A table that marks only its parents says nothing of the others.
        gives_both_classes = [(verdict.source, name) in negative_targets for name in TARGETS]
        rows = rows[of_population[rows]]
        np.logical_or.at(settled, flare[rows], ~np.isnan(implied[rows]) & gives_both_classes)

    # Absence from one list is weak evidence, so it never outweighs another list's event.
    for column, name in zip(labels.T, TARGETS, strict=True):
        column[flares.ids.isin(events.onsets["flare_id"][events.onsets["target"] == name])] = 1
    import_ids = lists.ask(stating, lambda verdict: verdict.import_id)
    corrections = np.flatnonzero(stating["overrides"])
    for n in sorted(corrections, key=lambda n: (import_ids[n], stating["row_hash"].iloc[n])):
        labels[flare[n]] = np.where(np.isnan(implied[n]), labels[flare[n]], implied[n])

    spe = column_of(SPE)
    during_event = _during_event(flares, events, covered=~np.isnan(by_complete_lists[:, spe]))
    columns = _as_columns(labels) | {"settled": settled[:, spe], "during_event": during_event}
    row, target = np.nonzero(~np.isnan(labels) & ~settled)
    isolated = {"flare_id": flares.ids[row], "target": np.array(list(TARGETS))[target]}
    tables = {
        "flare_labels": _as_rows(by_list, flares),
        "presumed_labels": _as_rows(presumed, flares),
        "isolated_labels": pd.DataFrame(isolated),
    }
    return FlareLabels(pd.DataFrame(columns), tables)


class _ByEventLists(NamedTuple):
    proven: dict[str, ListLabels]
    presumed: dict[str, ListLabels]
    """What each selective list would say if it were complete."""
    by_complete_lists: Floats
    vouched: Mask


def _by_event_lists(
    flares: FlareTimes, events: Events, watches: list[Watch], lists: Lists
) -> _ByEventLists:
    said = _ByEventLists({}, {}, flares.no_labels(), np.zeros(flares.no_labels().shape, bool))
    anyone = {
        name: Spans.union(watch.spans for watch in watches if watch.watching_for == name)
        for name in TARGETS
    }
    verdicts = {watch.verdict.source: watch.verdict for watch in watches}
    verdicts |= {verdict.source: verdict for verdict, _ in lists.by_source(events.reports)}
    for source, verdict in verdicts.items():
        reports = events.reports[events.reports["source"] == source]
        meets = targets_met(reports)
        said.proven[source] = named_parents(reports, np.where(meets == 1, 1, np.nan), flares)
        complete = lists.ask(reports, lambda verdict: verdict.complete)
        if len(reports) and not complete.any():
            said.presumed[source] = as_if_complete(verdict, reports, flares)
            continue
        own = [watch for watch in watches if watch.verdict.source == source]
        targets = [TARGETS[str(watch.watching_for)] for watch in own]
        vouched = vouched_for(own, reports[complete], flares, anyone)
        truth = as_the_truth(reports[complete], meets[complete], flares, targets, vouched)
        said.proven[source].add(truth.labels)
        np.fmax(said.by_complete_lists, truth.labels, out=said.by_complete_lists)
        np.logical_or(said.vouched, vouched, out=said.vouched)
    return said


def _during_event(flares: FlareTimes, events: Events, covered: Mask) -> pd.arrays.BooleanArray:
    spes = events.adopted[events.adopted["is_spe"]]
    start, peak, end = (minutes(spes[f"{name}_time"]) for name in ("start", "peak", "end"))
    has_end = ~np.isnan(end)
    last_seen = np.where(np.isnan(peak), start, peak)
    last_seen = np.where(has_end, end, np.fmax(last_seen, minutes(spes["seen_until"])))
    surely = Spans(latest_starts(spes), last_seen).hold(flares.start)
    latest_end = np.where(has_end, end, last_seen + _UNKNOWN_END_WITHIN_MIN)
    perhaps = Spans(start, latest_end).hold(flares.start)
    known = surely | (covered & ~perhaps)
    return pd.arrays.BooleanArray(surely, ~known)


def _as_columns(labels: Floats) -> dict[str, pd.arrays.BooleanArray]:
    return {
        target.column: pd.arrays.BooleanArray(column == 1, np.isnan(column))
        for target, column in zip(TARGETS.values(), labels.T, strict=True)
    }


def _as_rows(by_source: dict[str, ListLabels], flares: FlareTimes) -> pd.DataFrame:
    parts = []
    for source, each in by_source.items():
        if (said := ~np.isnan(each.labels).all(axis=1)).any():
            columns = {"flare_id": flares.ids[said], "label_list": source}
            columns |= {"peak_pfu": each.peak_pfu[said], **_as_columns(each.labels[said])}
            parts.append(pd.DataFrame(columns | {"flare_end_to_onset_min": each.lead_min[said]}))
    return pd.concat(parts) if parts else pd.DataFrame()

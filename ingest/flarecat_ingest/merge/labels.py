"""Three-valued labels: a flare is negative only where a complete list, or a table, says so."""

from datetime import timedelta
from itertools import groupby

import numpy as np
import pandas as pd

from flarecat_catalog.targets import SPE, TARGETS
from flarecat_ingest.merge.adopted_event import AdoptedEvent
from flarecat_ingest.merge.adopting import is_echo
from flarecat_ingest.merge.context import Merge
from flarecat_ingest.merge.event_reports import Report, latest_start
from flarecat_ingest.merge.list_labels import (
    COLUMN_OF,
    Flares,
    ListLabels,
    as_the_truth,
    named_parents,
    stated_labels,
)
from flarecat_ingest.merge.matching import Floats
from flarecat_ingest.merge.populations import is_goes_flare, mark_population

# An event whose end no list gives may still be running this long after its peak.
_UNKNOWN_END_WITHIN = timedelta(days=3)


def label_flares(merge: Merge, reports: list[Report], events: list[AdoptedEvent]) -> None:
    """Give `merge.flares` their labels, and store what each list says."""
    flares, rows = Flares.of(merge.flares), merge.flare_reports
    stated, flare_of = stated_labels(rows), flares.ids.get_indexer(rows["flare_id"])
    has_label = ~np.isnan(stated).all(axis=1)

    def stated_by(chosen: pd.Series | np.ndarray) -> Floats:
        labels, chosen = flares.unknown(), has_label & np.asarray(chosen)
        np.fmax.at(labels, flare_of[chosen], stated[chosen])
        return labels

    by_tables = stated_by(has_label)
    caused = by_tables == 1
    for name, target in TARGETS.items():
        parents = [flare_id for event in events for flare_id in event.parents(target)]
        caused[:, COLUMN_OF[name]] |= flares.ids.isin(parents)
    mark_population(merge, flares.ids[caused[:, COLUMN_OF[SPE.name]]])

    proven, presumed, covered = _by_event_lists(reports, flares)
    covered &= flares.ids.isin(rows["flare_id"][is_goes_flare(rows)])[:, None]
    for source in rows["source"][has_label].unique():
        proven.append(ListLabels.of(source, stated_by(rows["source"] == source)))
    merge.replace_flare_rows("flare_labels", _as_rows(proven, flares))
    merge.replace_flare_rows("presumed_labels", _as_rows(presumed, flares))

    # Absence from one list is weak evidence, so it never outweighs another list's event.
    labels = np.where(caused | covered | ~np.isnan(by_tables), caused, np.nan)
    corrections = rows.iloc[has_label & rows["overrides"].to_numpy()][["import_id", "row_hash"]]
    for n in rows.index.get_indexer(corrections.sort_values(["import_id", "row_hash"]).index):
        labels[flare_of[n]] = np.where(np.isnan(stated[n]), labels[flare_of[n]], stated[n])
    for name, column in _as_columns(labels).items():
        merge.flares[name] = column
    merge.flares["during_event"] = _during_event(flares, events, covered[:, COLUMN_OF[SPE.name]])

    populations = [name for name, is_population in merge.populations.items() if is_population]
    unbiased = stated_by(rows["source"].isin(populations) & ~is_echo(rows, "flare_id"))
    flare, column = np.nonzero(~np.isnan(labels) & ~covered & np.isnan(unbiased))
    isolated = {"flare_id": flares.ids[flare], "target": np.array(list(TARGETS))[column]}
    merge.replace_flare_rows("isolated_labels", pd.DataFrame(isolated))


def _by_event_lists(
    reports: list[Report], flares: Flares
) -> tuple[list[ListLabels], list[ListLabels], np.ndarray]:
    """What each list proves, what the others would if complete, and what complete lists cover."""
    proven, presumed, covered = [], [], np.zeros_like(flares.unknown(), bool)
    by_source = sorted(reports, key=lambda report: report.file.source)
    for _, grouped in groupby(by_source, lambda report: report.file.source):
        listed = list(grouped)
        found = named_parents(listed, flares)
        found.labels[found.labels == 0] = np.nan
        if complete := [report for report in listed if report.is_complete]:
            truth = as_the_truth(complete, flares)
            covered |= ~np.isnan(truth.labels)
            found.add(truth)
        else:
            presumed.append(as_the_truth(listed, flares, presuming=True))
        proven.append(found)
    return proven, presumed, covered


def _during_event(
    flares: Flares, events: list[AdoptedEvent], covered: np.ndarray
) -> pd.arrays.BooleanArray:
    surely, perhaps = [], []
    for event in (each.values for each in events if SPE.name in each.targets):
        last_seen = event.end_time or event.peak_time or event.start_time
        surely.append((latest_start(event), last_seen))
        perhaps.append((event.start_time, event.end_time or last_seen + _UNKNOWN_END_WITHIN))
    running = flares.starting_within(surely)
    known = running | (covered & ~flares.starting_within(perhaps))
    return pd.arrays.BooleanArray(running, ~known)


def _as_columns(labels: Floats) -> dict[str, pd.arrays.BooleanArray]:
    return {
        target.column: pd.arrays.BooleanArray(column == 1, np.isnan(column))
        for target, column in zip(TARGETS.values(), labels.T, strict=True)
    }


def _as_rows(lists: list[ListLabels], flares: Flares) -> pd.DataFrame:
    by_source: dict[str, ListLabels] = {}
    for each in lists:
        by_source.setdefault(each.source, each).add(each)
    parts = []
    for source, each in by_source.items():
        if (said := ~np.isnan(each.labels).all(axis=1)).any():
            columns = {"flare_id": flares.ids[said], "label_list": source}
            columns |= {"peak_pfu": each.peak_pfu[said], **_as_columns(each.labels[said])}
            parts.append(pd.DataFrame(columns | {"flare_end_to_onset_min": each.lead_min[said]}))
    return pd.concat(parts) if parts else pd.DataFrame()

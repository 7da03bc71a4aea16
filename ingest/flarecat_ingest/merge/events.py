"""From the reports of proton events to events, their parents, and the flares' labels."""

from datetime import datetime

import numpy as np
import pandas as pd

from flarecat_catalog.records.event import ADOPTED_FIELDS
from flarecat_catalog.targets import SPE, TARGETS
from flarecat_ingest.merge import labels
from flarecat_ingest.merge.adopted_event import AdoptedEvent, adopt_event
from flarecat_ingest.merge.context import Merge
from flarecat_ingest.merge.event_reports import Report, read_reports
from flarecat_ingest.merge.identity import keep_ids
from flarecat_ingest.merge.parents import FLARE_COLUMNS, NAMED_WITHIN, find_parents
from flarecat_ingest.merge.same_event import SAME_ONSET_MIN, group_events


def merge_events(merge: Merge) -> None:
    reports = read_reports(merge)
    stored = merge.session.rows("select record_id, flare_id, no_flare_reason from event_links")
    links = {record_id: link for record_id, *link in stored}
    # A change to the events themselves makes a merge whole. Otherwise few can have a new parent.
    open_from = merge.since - NAMED_WITHIN
    relinked = []
    for report in reports:
        if merge.is_whole or (report.said.flare_time or datetime.min) >= open_from:
            relinked.append(report)
        else:
            report.flare_id, report.no_flare_reason = links[report.record_id]
    if relinked:
        find_parents(relinked, _flares_as_listed(merge, open_from - NAMED_WITHIN))

    denied = _denied_flares(merge)
    events = [event for each in group_events(reports) if (event := adopt_event(each, denied))]
    labels.label_flares(merge, reports, events)
    if merge.is_whole or any(
        links[r.record_id] != [r.flare_id, r.no_flare_reason] for r in relinked
    ):
        _store(merge, reports, events)


def _flares_as_listed(merge: Merge, first: datetime) -> pd.DataFrame:
    """Event lists name a flare by its listed size, which a correction may since have lowered."""
    flares = merge.flares_from(first, FLARE_COLUMNS)
    if not merge.files["overrides"].any():
        return flares
    listed = merge.session.rows(
        "select flare_id, max(reported_flux_wm2) from flare_members "
        "join flare_records using (record_id) where superseded_by is null and flare_id in "
        f"(select flare_id {_corrections(merge)}) group by flare_id"
    )
    listed_flux = flares["flare_id"].map(dict(listed)).astype(float)
    return flares.assign(peak_flux_wm2=np.fmax(flares["peak_flux_wm2"], listed_flux))


def _denied_flares(merge: Merge) -> set[int]:
    """The flares whose latest correction says that they caused no event."""
    if not merge.files["overrides"].any():
        return set()
    stated = merge.session.rows(
        f"select flare_id, stated_spe {_corrections(merge)} and stated_spe is not null "
        "order by import_id, row_hash"
    )
    return {flare_id for flare_id, caused in dict(stated).items() if not caused}


def _corrections(merge: Merge) -> str:
    """SQL, from `from` on, for the current flare records that override."""
    files = ", ".join(map(str, merge.files.index[merge.files["overrides"]]))
    return (
        "from flare_members join flare_records using (record_id) join source_files using (file_id) "
        f"where superseded_by is null and file_id in ({files})"
    )


def _store(merge: Merge, reports: list[Report], events: list[AdoptedEvent]) -> None:
    session = merge.session
    adopted = pd.DataFrame(
        [
            (
                *(getattr(event.values, name) for name in ADOPTED_FIELDS),
                *(SPE.name in event.targets, event.flare_id, event.no_flare_reason),
                *(event.source, event.flare_id and event.naming.file.source, event.sources),
            )
            for event in events
        ],
        columns=[
            *ADOPTED_FIELDS,
            *("is_spe", "flare_id", "no_flare_reason", "source", "parent_source", "sources"),
        ],
        dtype=object,
    )
    group_of = {each.record_id: n for n, event in enumerate(events) for each in event.reports}
    earlier = session.frame("select event_id, start_time from adopted_events")
    ids = keep_ids(
        session,
        pd.DataFrame(group_of.items(), columns=["record_id", "group"], dtype=int),
        adopted["start_time"].astype("M8[us]"),
        session.frame("select record_id, event_id as id from event_links"),
        earlier.set_index("event_id")["start_time"],
        SAME_ONSET_MIN,
    )
    session.replace("adopted_events", adopted.assign(event_id=ids))

    id_of = {record_id: int(ids[group]) for record_id, group in group_of.items()}
    links = [(r.record_id, id_of.get(r.record_id), r.flare_id, r.no_flare_reason) for r in reports]
    columns = ["record_id", "event_id", "flare_id", "no_flare_reason"]
    session.replace("event_links", pd.DataFrame(links, columns=columns, dtype=object))

    onsets = pd.DataFrame(
        [
            (flare_id, name, *event.onset_and_peak(target))
            for event in events
            for name, target in TARGETS.items()
            for flare_id in event.parents(target)
        ],
        columns=["flare_id", "target", "onset_time", "peak_pfu"],
    ).astype({"onset_time": "M8[us]", "peak_pfu": float})
    by_flare = onsets.groupby(["flare_id", "target"], as_index=False)
    session.replace("event_onsets", by_flare.agg({"onset_time": "min", "peak_pfu": "max"}))

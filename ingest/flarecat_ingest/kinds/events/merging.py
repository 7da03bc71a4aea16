"""From the reports of proton events to events, each with its id and its parent flare."""

from functools import partial

import numpy as np
import pandas as pd

from flarecat_catalog.records.event import Event
from flarecat_ingest.kinds.events.adopting import Events, adopt_events
from flarecat_ingest.kinds.events.detected import SEEN_TOGETHER, with_detected
from flarecat_ingest.kinds.events.matching import SAME_ONSET_MIN, group_events
from flarecat_ingest.kinds.events.parents import FLARE_COLUMNS, NAMED_WITHIN_MIN, Link, Parents
from flarecat_ingest.kinds.flares.merging import Flares
from flarecat_ingest.merge.context import Merge
from flarecat_ingest.merge.identity import keep_ids, nearest_start
from flarecat_ingest.minutes import minutes

_CORRECTED_FLARES = """
    from flare_members join flare_records using (record_id) join source_files using (file_id)
    where superseded_by is null and import_id in (select unnest(cast($1 as bigint[])))
"""


def merge_events(merge: Merge, flares: Flares, detected: pd.DataFrame) -> Events:
    """There are only hundreds of events, so all are merged each time, with those `detected`."""
    corrections = [verdict.import_id for verdict in merge.lists.verdicts if verdict.overrides]
    reports = merge.records("event_records", ["record_id", "row_hash", *Event._fields])
    links = {
        record_id: Link(*link)
        for record_id, *link in merge.session.rows(
            "select record_id, flare_id, no_flare_reason from event_links"
        )
    }
    is_open = merge.change.rewritten.widened(NAMED_WITHIN_MIN).hold(minutes(reports["flare_time"]))
    is_open |= merge.change.is_whole | ~reports["record_id"].isin(links).to_numpy()
    if is_open.any():
        links |= _links(reports[is_open], Parents(_flares_as_listed(flares, corrections)))
    linked = pd.DataFrame([links[n] for n in reports["record_id"]], columns=Link._fields)
    reports = reports.join(linked.astype({"flare_id": "Int64", "no_flare_reason": "str"}))
    reports = group_events(with_detected(reports, detected, merge.lists))
    events = adopt_events(reports, merge.lists, _denied_flares(merge, corrections))
    _store(merge, events)
    return events


def _links(reports: pd.DataFrame, parents: Parents) -> dict[int, Link]:
    said = reports[list(Event._fields)].astype(object)
    rows = said.where(said.notna(), None).itertuples(index=False)
    corrects = reports["overrides"]
    return {
        record_id: parents.link(Event._make(row), is_correction=is_correction)
        for record_id, row, is_correction in zip(reports["record_id"], rows, corrects, strict=True)
    }


def _flares_as_listed(flares: Flares, corrections: list[int]) -> pd.DataFrame:
    """Event lists name a flare by its listed size, which a correction may since have lowered."""
    candidates = flares.with_neighbours(2 * NAMED_WITHIN_MIN, FLARE_COLUMNS)
    if not corrections:
        return candidates
    listed = flares.merge.session.rows(
        "select flare_id, max(reported_flux_wm2) from flare_members "
        "join flare_records using (record_id) where superseded_by is null and flare_id in "
        f"(select flare_id {_CORRECTED_FLARES}) group by flare_id",
        corrections,
    )
    listed_flux = candidates["flare_id"].map(dict(listed)).astype(float)
    return candidates.assign(peak_flux_wm2=np.fmax(candidates["peak_flux_wm2"], listed_flux))


def _denied_flares(merge: Merge, corrections: list[int]) -> set[int]:
    """The flares whose latest correction says that they caused no event."""
    if not corrections:
        return set()
    stated = merge.session.rows(
        f"select flare_id, stated_spe {_CORRECTED_FLARES} and stated_spe is not null "
        "order by import_id, row_hash",
        corrections,
    )
    return {flare_id for flare_id, caused in dict(stated).items() if not caused}


def _store(merge: Merge, events: Events) -> None:
    session, reports = merge.session, events.reports
    members = session.frame(
        "select record_id, event_id from event_links where event_id is not null"
    )
    ids, _ = keep_ids(
        events.adopted,
        reports[reports["group"].isin(events.adopted.index)],
        session.frame("select * from adopted_events").set_index("event_id"),
        members.set_index("record_id")["event_id"],
        [SEEN_TOGETHER, nearest_start(SAME_ONSET_MIN)],
        # In older catalogues an event has a record's id, so both draw on one counter.
        partial(session.new_ids, "record"),
    )
    session.replace("adopted_events", events.adopted.assign(event_id=ids))
    links = reports[["record_id", *Link._fields]]
    session.replace("event_links", links.assign(event_id=reports["group"].map(ids.astype("Int64"))))
    session.replace("event_onsets", events.onsets)

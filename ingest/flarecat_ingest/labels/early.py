"""Negative labels from the proton flux, which come weeks before any list's.

Positives have to wait for a list, so these are never settled. This step runs on the stored flares,
and only fills in what is unknown: after a merge, or by itself when quiet samples were added.
"""

import numpy as np
import pandas as pd

from flarecat_catalog.session import Session
from flarecat_catalog.targets import SPE, TARGETS
from flarecat_ingest.kinds.events.matching import SAME_ONSET_MIN
from flarecat_ingest.kinds.events.meeting import latest_starts
from flarecat_ingest.labels.event_lists import ONSET_WITHIN_MIN
from flarecat_ingest.lists.flux import FluxShown
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.minutes import Mask, minutes


def label_by_flux(session: Session, flux: FluxShown, stretches: Spans) -> None:
    """Label the flares that start in those stretches."""
    if not any(len(spans.starts) for spans in flux.watched.values()):
        return
    labels = ", ".join(TARGETS[name].column for name in flux.watched)
    flares = session.frame(
        f"select flare_id, start_time, coalesce(end_time, start_time) as end_time, {labels}, "
        "during_event, settled, flare_id in (select flare_id from event_links "
        "where flare_id is not null) as is_named from adopted_flares "
        f"where {stretches.sql('start_time')}"
    )
    events = session.frame(
        "select start_time, start_is_day, end_time, seen_until, targets, "
        "flare_id is not null or far_side as is_explained from adopted_events"
    )
    for name in flux.watched:
        column = TARGETS[name].column
        negative = flares[column].isna() & _shown_negative(flares, events, flux, name)
        if name == SPE.name:  # It is unknown for a reason that a complete list gave.
            negative &= ~flares["settled"].fillna(False)
        _set_false(session, column, flares["flare_id"][negative])
        session.append("isolated_labels", flares.loc[negative, ["flare_id"]].assign(target=name))
    unknown = flares[flares["during_event"].isna()]
    start = minutes(unknown["start_time"])
    running = flux.running[SPE.name].hold(start)
    quiet = flux.watched[SPE.name].hold(start) & ~running
    _set_false(session, "during_event", unknown["flare_id"][quiet])


def _shown_negative(flares: pd.DataFrame, events: pd.DataFrame, flux: FluxShown, name: str) -> Mask:
    """An event whose origin is known leaves unknown only the flares that began while it ran."""
    start, until = minutes(flares["start_time"]), minutes(flares["end_time"]) + ONSET_WITHIN_MIN
    explained, listed = events[events["is_explained"]], events[events["targets"].str.contains(name)]
    of_known_origin = Spans(
        minutes(explained["start_time"]) - SAME_ONSET_MIN, minutes(explained["seen_until"])
    )
    seen = flux.running[name]
    unexplained = ~of_known_origin.hold(seen.starts)
    # Another satellite may have seen a listed event that these samples do not show.
    first = np.append(seen.starts, minutes(listed["start_time"]))
    last = np.append(seen.ends, np.fmax(latest_starts(listed), minutes(listed["end_time"])))
    is_open = np.append(unexplained, ~listed["is_explained"].to_numpy(bool))
    running = Spans(first, last)
    excused = ~Spans(first[is_open], last[is_open]).touch(start, until) & ~running.hold(start)
    clear = np.where(flares["is_named"], ~running.touch(start, until), excused)
    return clear & flux.watched[name].cover(start, until)


def _set_false(session: Session, column: str, flare_ids: pd.Series) -> None:
    if len(flare_ids):
        session.execute(
            f"update adopted_flares set {column} = false "
            "where flare_id in (select unnest(cast($1 as bigint[])))",
            flare_ids.tolist(),
        )

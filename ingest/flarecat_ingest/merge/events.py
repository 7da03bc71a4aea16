"""Link each listed proton event to its flare, and to the same event in other lists."""

import numpy as np
import pandas as pd

from flarecat_ingest.merge.matching import cheapest_pairs, minutes, near
from flarecat_ingest.reading import fields
from flarecat_ingest.reading.records import LONGEST_FLARE
from flarecat_ingest.sources import SOURCES

COLUMNS = "start_time, peak_time, peak_pfu, flare_time, flare_class, far_side"

PEAK_WINDOW_MIN = 30
SAME_CLASS_WINDOW_MIN = 120
SAME_EVENT_WINDOW_MIN = 12 * 60
LONGEST_DELAY_MIN = 10 * 1440
_LONGEST_FLARE_MIN = LONGEST_FLARE.total_seconds() / 60
_WEAKEST_SHARE_OF_NAMED_FLUX = 0.2


def link(events: pd.DataFrame, flares: pd.DataFrame) -> pd.DataFrame:
    """The events by precedence, with `flare_id` or `no_flare_reason`."""
    events = events.sort_values(["source", "start_time", "row_hash"], ignore_index=True)
    flares = flares.sort_values("start_time", kind="stable")
    start, peak, end = (minutes(flares[name]) for name in ("start_time", "peak_time", "end_time"))
    flux, ids = flares["peak_flux_wm2"].to_numpy(float), flares["flare_id"].to_numpy()
    listed_class = flares["reported_class"].to_numpy(object)
    # Users' exports often repeat a flare; the copy must not take the label from the original.
    published = flares["time_source"].isin(SOURCES).to_numpy()

    def parent(named: float, named_class: str | float) -> float:
        """The largest flare that passes the first test which any flare passes."""
        window = [named - _LONGEST_FLARE_MIN, named + SAME_CLASS_WINDOW_MIN]
        rows = np.arange(*np.searchsorted(start, window, "right"))
        named_flux = fields.flare_class(named_class)[1] if isinstance(named_class, str) else None
        rows = rows[~(flux[rows] < _WEAKEST_SHARE_OF_NAMED_FLUX * (named_flux or 0))]
        apart = np.abs(peak[rows] - named)
        for passes in (
            (apart <= 2) & (flux[rows] >= (named_flux or np.nan) / 2),
            apart <= PEAK_WINDOW_MIN,
            (start[rows] <= named) & (named <= end[rows]),
            # Before 1997 a listed time may be the optical flare's, an hour from the X-ray peak.
            (apart <= SAME_CLASS_WINDOW_MIN) & (listed_class[rows] == named_class),
        ):
            if passes.any():
                rows = rows[passes]
                return ids[rows[np.lexsort((np.nan_to_num(flux[rows]), published[rows]))[-1]]]
        return np.nan

    named, onset = minutes(events["flare_time"]), minutes(events["start_time"])
    # A flare may peak after the onset and still feed the event, but not after the event's peak.
    latest = np.fmax(minutes(events["peak_time"]), onset + 6 * 60)
    plausible = (onset - LONGEST_DELAY_MIN <= named) & (named <= latest)
    flare_id = np.full(len(events), np.nan)
    flare_id[plausible] = list(map(parent, named[plausible], events["flare_class"][plausible]))
    reason = np.select(
        [events["far_side"].to_numpy(bool), np.isnan(named), ~plausible],
        ["far side", "the list names no flare", "the named flare's time does not fit the event"],
        "the named flare is not in the catalogue",
    )
    reason = pd.Series(reason).where(np.isnan(flare_id))
    return events.assign(flare_id=flare_id, no_flare_reason=reason)


def group(links: pd.DataFrame) -> pd.DataFrame:
    """Add `event_id`: the record of the first list that finds the event's flare, else the first."""
    links = links.assign(copy_of=links.groupby(["source", "row_hash"], observed=True).ngroup())
    distinct = links.drop_duplicates("copy_of").reset_index(drop=True)
    onset, parent = minutes(distinct["start_time"]), distinct["flare_id"].to_numpy()
    event = np.arange(len(distinct))
    for rows in distinct.groupby("source", observed=True).indices.values():
        earlier = np.flatnonzero(event[: rows[0]] == np.arange(rows[0]))
        i, j = near(onset[rows], onset[earlier], LONGEST_DELAY_MIN)
        apart = np.abs(onset[rows[i]] - onset[earlier[j]])
        same_parent = parent[rows[i]] == parent[earlier[j]]
        same = same_parent | (apart <= SAME_EVENT_WINDOW_MIN)
        cost = apart + LONGEST_DELAY_MIN * ~same_parent
        found = cheapest_pairs(i[same], j[same], cost[same], len(rows))
        event[rows[found >= 0]] = earlier[found[found >= 0]]
    distinct["event"] = event
    linked_first = distinct.iloc[np.argsort(np.isnan(parent), kind="stable")]
    event_id = linked_first.groupby("event")["record_id"].transform("first").sort_index()
    return links.assign(event_id=links["copy_of"].map(event_id.set_axis(distinct["copy_of"])))

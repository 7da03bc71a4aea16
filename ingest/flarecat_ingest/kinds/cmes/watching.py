"""Whether a list takes CMEs as they come, and when it was watching."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np
import pandas as pd

from flarecat_ingest.lists.coverage import Watch
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.lists.verdict import Shown, Verdict
from flarecat_ingest.minutes import DAY_MIN, Floats, minute_of, minutes

# The coronagraph is taken to have been off where a list pauses for this many times its recent
# median interval. That finds the gaps which hide the CMEs of 2005-09-07 and 2006-12-05.
_GAP_IN_MEDIANS, _RECENT_INTERVALS = 8, 60
_SHORTEST_GAP_MIN, _LONGEST_PAUSE_MIN = DAY_MIN, 20 * DAY_MIN
# A whole list has slow, narrow and wide CMEs, and even a quiet Sun gives one in two days.
_SLOW_KMS, _NARROW_DEG, _WIDE_DEG = 500, 45, 90
_LEAST_SLOW_SHARE, _LEAST_NARROW_SHARE = 0.2, 0.02
_FEWEST_TO_TRUST, _FEWEST_TO_DOUBT, _FEWEST_A_DAY = 100, 20, 0.5


def shown_by_cmes(cmes: pd.DataFrame) -> Shown:
    speed, width = cmes["speed_kms"], cmes["width_deg"]
    has_slow = (speed < _SLOW_KMS).mean() >= _LEAST_SLOW_SHARE
    if not (has_slow and (width < _NARROW_DEG).mean() >= _LEAST_NARROW_SHARE):
        return Shown.A_SELECTION if len(cmes) >= _FEWEST_TO_DOUBT else Shown.NOTHING_CLEAR
    days = (cmes["start_time"].max() - cmes["start_time"].min()) / pd.Timedelta(days=1)
    dense = len(cmes) >= max(_FEWEST_TO_TRUST, _FEWEST_A_DAY * days)
    return Shown.EVERYTHING if dense and (width >= _WIDE_DEG).any() else Shown.NOTHING_CLEAR


def cme_watches(
    records: pd.DataFrame, files: pd.DataFrame, lists: Lists, kept: Iterable[Watch] = ()
) -> list[Watch]:
    """`records` has each CME's `start_time` and `published_at`, of all lists but those `kept`."""
    records = records[lists.ask(records, lambda verdict: verdict.complete)]
    declared = files[lists.ask(files, lambda v: v.declares_span and v.holds("cme"))]
    watches = list(kept)
    for verdict, rows in lists.by_source(declared):
        own = declared.iloc[rows]
        seen = minutes(records.loc[records["source"] == verdict.source, "start_time"])
        spans = _between_cmes(np.concatenate([seen, own["first"], own["last"]]), verdict)
        outside = Spans([-np.inf], [np.inf]) - Spans(own["first"], own["last"])
        watches.append(Watch(verdict, spans - outside))
    undeclared = records[~records["source"].isin(declared["source"])]
    for verdict, rows in lists.by_source(undeclared):
        listed = undeclared.iloc[rows]
        seen, published = minutes(listed["start_time"]), minutes(listed["published_at"])
        # CMEs are not entered in order, so the hours before the latest are still being filled.
        entered = np.nanmax([seen.max(), *published[seen == seen.max()]])
        unfinished = Spans([entered - 60 * verdict.traits.entered_within_hours], [np.inf])
        watches.append(Watch(verdict, _between_cmes(seen, verdict) - unfinished))

    # Users' lists are made from the same coronagraph's images, so they share its outages.
    coronagraph = Spans.union(each.spans for each in watches if each.verdict.traits.shows_outages)
    return [
        watch
        if watch.verdict.in_publishers_format
        else watch._replace(spans=watch.spans - coronagraph.holes())
        for watch in watches
    ]


def _between_cmes(times: Floats, verdict: Verdict) -> Spans:
    """The intervals between one list's CMEs, less the gaps in its observations."""
    seen = np.unique(times)
    intervals = np.diff(seen)
    usual = pd.Series(intervals).rolling(_RECENT_INTERVALS, min_periods=10).median().to_numpy()
    longest = np.maximum(_GAP_IN_MEDIANS * usual, _SHORTEST_GAP_MIN)
    if not verdict.options.complete:
        longest = np.fmin(longest, _LONGEST_PAUSE_MIN)
    watched = ~(intervals > longest)  # An unknown limit, as in a list's first days, lets all pass.
    spans = Spans(seen[:-1][watched], seen[1:][watched])
    if verdict.traits.lists_every_since and not verdict.options.complete:
        spans -= Spans([-np.inf], [minute_of(datetime(verdict.traits.lists_every_since, 1, 1))])
    return spans

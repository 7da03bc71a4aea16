"""Which reports are of one proton event."""

import numpy as np
import pandas as pd

from flarecat_ingest.merge.matching import Indices, cheapest_pairs, minutes, near
from flarecat_ingest.merge.parents import DAY_MIN, LONGEST_DELAY_MIN

SAME_ONSET_MIN = 12 * 60
_SAME_PEAK_MIN = 60
# A list may begin an event with its first rise, long before the threshold is passed.
_EARLY_ONSET_MIN = 2 * DAY_MIN


def group_events(links: pd.DataFrame) -> Indices:
    """A number for each report's event. Reports must be in order of precedence, then of time."""
    day = links["start_is_day"].to_numpy(bool, na_value=False)
    onset = minutes(links["start_time"]) + day * DAY_MIN / 2
    peak, end = minutes(links["peak_time"]), minutes(links["end_time"])
    parent, pfu = links["flare_id"].to_numpy(), links["peak_pfu"].to_numpy(float)
    log_pfu = np.log(np.where(pfu > 0, pfu, np.nan))

    def pairs(ours: Indices, theirs: Indices) -> tuple[Indices, Indices]:
        i, j = near(onset[ours], onset[theirs], LONGEST_DELAY_MIN)
        return ours[i], theirs[j]

    def apart(values: np.ndarray, i: Indices, j: Indices) -> np.ndarray:
        return np.abs(values[i] - values[j])

    def same_peak(i: Indices, j: Indices) -> np.ndarray:
        return (apart(peak, i, j) <= _SAME_PEAK_MIN) & ~(apart(log_pfu, i, j) > np.log(2))

    event = np.arange(len(links))
    for rows in links.groupby(["overrides", "source"], observed=True).indices.values():
        # One list may repeat an event, once for each instrument or each likely flare.
        i, j = pairs(rows, rows)
        together = (apart(onset, i, j) <= 1) & ~(day[i] & (apart(log_pfu, i, j) > np.log(2)))
        repeats = (j < i) & (together | same_peak(i, j)) & ~(apart(peak, i, j) > SAME_ONSET_MIN)
        np.minimum.at(event, i[repeats], j[repeats])
        while (event != event[event]).any():
            event = event[event]

        i, j = pairs(rows, np.arange(rows[0]))
        onsets_apart = np.maximum(apart(onset, i, j) - (day[i] | day[j]) * DAY_MIN / 2, 0)
        as_large = apart(log_pfu, i, j) <= np.log(1.1)
        certain = (parent[i] == parent[j]) | same_peak(i, j)
        same = (
            certain
            | (onsets_apart <= SAME_ONSET_MIN)
            | (as_large & (onsets_apart <= _EARLY_ONSET_MIN) & ~(apart(peak, i, j) > DAY_MIN))
            | ((onset[j] <= peak[i]) & (peak[i] <= end[j]) & ~(apart(parent, i, j) > 0))
        )
        cost = onsets_apart + LONGEST_DELAY_MIN * (2 * ~certain + ~as_large)
        found = cheapest_pairs(event[i[same]], event[j[same]], cost[same], len(links))
        event[rows] = np.where(found[event[rows]] >= 0, found[event[rows]], event[rows])
    return event

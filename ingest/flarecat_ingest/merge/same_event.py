"""Which reports are of one proton event."""

from itertools import groupby

import numpy as np

from flarecat_ingest.merge.event_reports import Report
from flarecat_ingest.merge.matching import Indices, cheapest_pairs, near
from flarecat_ingest.merge.parents import LONGEST_DELAY, as_minutes

SAME_ONSET_MIN = 12 * 60
_SAME_MOMENT_MIN = 60
_DAY_MIN = 1440
_LONGEST_DELAY_MIN = LONGEST_DELAY.days * _DAY_MIN
# A list may begin an event with its first rise, long before the threshold is passed.
_EARLY_ONSET_MIN = 2 * _DAY_MIN


def group_events(reports: list[Report]) -> list[list[Report]]:
    """Each event's reports. They must be in order of precedence, and then of time."""
    day = np.array([bool(report.said.start_is_day) for report in reports], bool)
    onset, peak, end = (
        np.array([as_minutes(getattr(report.said, name)) for report in reports])
        for name in ("start_time", "peak_time", "end_time")
    )
    onset += day * _DAY_MIN / 2
    parent = np.array([report.flare_id for report in reports], float)
    log_pfu = np.log(np.array([report.said.peak_pfu or None for report in reports], float))

    def pairs(ours: Indices, theirs: Indices) -> tuple[Indices, Indices]:
        i, j = near(onset[ours], onset[theirs], _LONGEST_DELAY_MIN)
        return ours[i], theirs[j]

    def apart(values: np.ndarray, i: Indices, j: Indices) -> np.ndarray:
        return np.abs(values[i] - values[j])

    def same_peak(i: Indices, j: Indices) -> np.ndarray:
        return (apart(peak, i, j) <= _SAME_MOMENT_MIN) & ~(apart(log_pfu, i, j) > np.log(2))

    event = np.arange(len(reports))
    lists = [(report.file.overrides, report.file.source) for report in reports]
    for _, numbers in groupby(range(len(reports)), lists.__getitem__):
        rows = np.array(list(numbers))
        # One list may repeat an event, once for each instrument or each likely flare.
        i, j = pairs(rows, rows)
        together = (apart(onset, i, j) <= 1) & ~(day[i] & (apart(log_pfu, i, j) > np.log(2)))
        repeats = (j < i) & (together | same_peak(i, j)) & ~(apart(peak, i, j) > SAME_ONSET_MIN)
        np.minimum.at(event, i[repeats], j[repeats])
        while (event != event[event]).any():
            event = event[event]

        i, j = pairs(rows, np.arange(rows[0]))
        onsets_apart = np.maximum(apart(onset, i, j) - (day[i] | day[j]) * _DAY_MIN / 2, 0)
        as_large = apart(log_pfu, i, j) <= np.log(1.1)
        certain = (parent[i] == parent[j]) | same_peak(i, j) | (onsets_apart <= _SAME_MOMENT_MIN)
        same = (
            certain
            | (onsets_apart <= SAME_ONSET_MIN)
            | (as_large & (onsets_apart <= _EARLY_ONSET_MIN) & ~(apart(peak, i, j) > _DAY_MIN))
            | ((onset[j] <= peak[i]) & (peak[i] <= end[j]) & ~(apart(parent, i, j) > 0))
        )
        # A list that joins two events gives the onset of the first and the peak of the second.
        cost = onsets_apart + _SAME_MOMENT_MIN * ~as_large + _LONGEST_DELAY_MIN * ~certain
        found = cheapest_pairs(event[i[same]], event[j[same]], cost[same], len(reports))
        event[rows] = np.where(found[event[rows]] >= 0, found[event[rows]], event[rows])
    events: dict[int, list[Report]] = {}
    for number, report in zip(event.tolist(), reports, strict=True):
        events.setdefault(number, []).append(report)
    return list(events.values())

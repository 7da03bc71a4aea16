"""The outlook's terms at each time, from what was known then. docs/outlook.md defines them.

`steps` has a row for each flare and each forecast that it had: `since` and `until` when that was
its latest, the flare's `start`, `peak`, `flux_m1` and `longitude`, the size of its CME as
`eruption`, and the forecast's `probability`.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from flarecat_analysis.outlook.observed import LONG_AGO_H, WINDOW_H, Observed
from flarecat_catalog.positions import ROTATION_DEG_PER_DAY

MEMORY_H = 14 * 24
_LONGEST_DELAY_H = 6 * 24
_ACTIVITY_FADES_H = 4 * 24
_TYPICAL_EVENT_H = 2 * 24
# Once an event has begun after a flare, the flare has most likely had its effect.
_AFTER_AN_ONSET = 0.2
_BEST_CONNECTED_DEG, _CONNECTED_WITHIN_DEG, _CONNECTED_IF_UNPLACED = 55, 60, 0.45
_SHORTEST_DELAY_H = 0.5
_LEAST_SCATTER = 0.5
_FEWEST_PLACED = 10
# Each time is paired with hundreds of flares, so all at once would take much memory.
_TIMES_IN_A_PART = 4000

_DEVIATES = np.linspace(-8, 8, 1601)
_NORMAL_CDF = np.array([math.erfc(-each / math.sqrt(2)) / 2 for each in _DEVIATES])


@dataclass(frozen=True)
class Delay:
    """The hours from a flare's peak to its event's onset: log-normal, and shorter in the west."""

    mean: float
    scatter: float
    at_meridian: float
    per_degree: float
    scatter_if_placed: float

    @classmethod
    def fit(cls, delays_h: np.ndarray, longitudes: np.ndarray) -> Self:
        logs, placed = np.log(delays_h.clip(0) + _SHORTEST_DELAY_H), ~np.isnan(longitudes)
        mean, scatter = float(logs.mean()), max(float(logs.std()), _LEAST_SCATTER)
        if len(np.unique(longitudes[placed])) < _FEWEST_PLACED:
            return cls(mean, scatter, mean, 0.0, scatter)
        slope, intercept = np.polyfit(longitudes[placed], logs[placed], 1).tolist()
        residuals = logs[placed] - intercept - slope * longitudes[placed]
        return cls(mean, scatter, intercept, slope, max(float(residuals.std()), _LEAST_SCATTER))

    def share_begun(self, age_h: np.ndarray, longitudes: np.ndarray) -> np.ndarray:
        """Of the events of such flares, the share that have begun so long after the peak."""
        placed = ~np.isnan(longitudes)
        mean = np.where(placed, self.at_meridian + self.per_degree * longitudes, self.mean)
        scatter = np.where(placed, self.scatter_if_placed, self.scatter)
        deviates = (np.log(age_h.clip(0) + _SHORTEST_DELAY_H) - mean) / scatter
        return np.where(age_h < 0, 0, np.interp(deviates, _DEVIATES, _NORMAL_CDF))


def outlook_terms(
    times: np.ndarray, leads_h: Sequence[int], steps: pd.DataFrame, observed: Observed, delay: Delay
) -> pd.DataFrame:
    """A row for each lead and each of `times`, which are in order. The window opens after the lead.

    A term is the logarithm of a sum plus a floor, and NaN where it is unknown or does not apply.
    `main_step` is the row of `steps` that is likeliest to bring an event, or -1. `still_runs` is
    the chance that an event lasts into the window, if it was running when the watching stopped.
    """
    parts = [
        rows
        for some in np.array_split(times, len(times) // _TIMES_IN_A_PART + 1)
        for rows in _terms_at(some, leads_h, steps, observed, delay)
    ]
    return pd.concat(parts, ignore_index=True)


def _terms_at(
    times: np.ndarray, leads_h: Sequence[int], steps: pd.DataFrame, observed: Observed, delay: Delay
) -> Iterator[pd.DataFrame]:
    since_event = observed.running.hours_since(times)
    running = since_event == 0
    between_events = ~running & observed.events.are_watched_at(times)
    lost = ~running & ~between_events & observed.events.may_run_at(times)
    # A CME is measured within a day. Its list must have watched half of the four days before.
    cmes_watched = observed.cmes_watched.cover(times - 5 * 24, times - 24, but_for_h=2 * 24)
    recent = _Recent(times, steps, MEMORY_H, (steps["flux_m1"] >= 1) | (steps["eruption"] > 0))
    position = recent["longitude"] + recent.age_h / 24 * ROTATION_DEG_PER_DAY
    connection = np.exp(-(((position - _BEST_CONNECTED_DEG) / _CONNECTED_WITHIN_DEG) ** 2))
    weight = np.nan_to_num(connection, nan=_CONNECTED_IF_UNPLACED)
    weight *= np.exp(-recent.age_h / _ACTIVITY_FADES_H)
    activity = recent.sum(weight * np.sqrt(recent["flux_m1"]) * (recent["flux_m1"] >= 1))
    cmes = recent.sum(weight * recent["eruption"] * recent.unspent(observed))
    terms = {
        "time": times,
        "activity": np.log(activity + 0.3),
        "cmes": np.where(cmes_watched, np.log(cmes + 0.2), np.nan),
        "last_event": np.where(between_events, np.log(since_event.clip(0, LONG_AGO_H) + 3), np.nan),
        "event_running": np.where(running | between_events, running, np.nan),
        "flares_watched": observed.flares_watched.cover(times - 3 * 24, times, but_for_h=12)
        & (observed.flares_watched.hours_since(times) <= 3),
    }
    recent = _Recent(times, steps, _LONGEST_DELAY_H)
    p, longitude = recent["probability"], recent["longitude"]
    begun = delay.share_begun(recent.age_h, longitude)
    over = delay.share_begun(recent.age_h - _TYPICAL_EVENT_H, longitude)
    # The longer a flare has gone without an event, the less likely it is to have one at all.
    p_still = p / (1 - p * begun) * recent.unspent(observed)
    strong_flares = np.log(recent.sum(p * np.exp(-recent.age_h / 24)) + 0.01)
    for lead_h in leads_h:
        by_window_end = delay.share_begun(recent.age_h + lead_h + WINDOW_H, longitude)
        to_come = p_still * (by_window_end - begun)
        onsets = recent.sum(-np.log1p(-to_come))
        of_lead = {
            "event_to_come": np.where(between_events, np.log(onsets + 0.003), np.nan),
            "event_unseen": np.log(recent.sum(p * (by_window_end - over)) + 0.003),
            "strong_flares": np.where(running & (lead_h > 0), strong_flares, np.nan),
            "main_step": recent.largest(to_come),
            "still_runs": np.where(lost, np.exp(-(since_event + lead_h) / _TYPICAL_EVENT_H), 0),
            "lead": lead_h,
            "window_start": times + lead_h,
        }
        yield pd.DataFrame(terms | of_lead)


class _Recent:
    """Each time, paired with the latest forecast of each flare that peaked shortly before it."""

    def __init__(
        self, times: np.ndarray, steps: pd.DataFrame, memory_h: float, wanted: ArrayLike = True
    ) -> None:
        first = np.searchsorted(times, steps["since"])
        stop = np.searchsorted(times, np.minimum(steps["until"], steps["peak"] + memory_h))
        counts = np.where(wanted, stop - first, 0).clip(0)
        self.times, self.steps = times, steps
        self.step = np.repeat(np.arange(len(steps)), counts)
        self.time = np.arange(len(self.step)) + (first - counts.cumsum() + counts)[self.step]
        self.age_h = times[self.time] - self["peak"]

    def __getitem__(self, column: str) -> np.ndarray:
        return self.steps[column].to_numpy(float)[self.step]

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.time, values, len(self.times))

    def unspent(self, observed: Observed) -> np.ndarray:
        had_onset = observed.last_onset(self.times)[self.time] >= self["start"]
        return np.where(had_onset, _AFTER_AN_ONSET, 1)

    def largest(self, values: np.ndarray) -> np.ndarray:
        """For each time, the step with the largest value, or -1."""
        most, found = np.zeros(len(self.times)), np.full(len(self.times), -1)
        np.maximum.at(most, self.time, values)
        is_largest = values == most[self.time]
        found[self.time[is_largest]] = self.step[is_largest]
        return found

"""What the catalogue knew of proton events at each time, and whether anything was watching."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import numpy as np
import pandas as pd

from flarecat_analysis.features.stretches import Stretches, hours
from flarecat_catalog.store import Session
from flarecat_catalog.targets import SPE, Target

WINDOW_H = 24
# A UTC day's outlook is made at 21:00 the day before, as SWPC's is.
DAILY_LEAD_H = 3
# An event longer ago than this says no more than none at all.
LONG_AGO_H = 30 * 24
# The feed runs some minutes late, so a sample speaks for this long.
_SAMPLE_HOLDS_H = 0.5
# NOAA's rule needs three samples, five minutes apart, to declare an onset.
_DETECTED_AFTER_H = 1 / 6
_DETECTED = "flux"
_EVENTS = """
    select running_from as start_time, running_until as end_time, over_by,
        end_time is null as is_open, source = $2 as is_detected
    from target_events where target = $1
"""
_WATCHED = "watched_spans where kind = $1"


@dataclass(frozen=True)
class Events:
    """The events of one target, with hindsight."""

    table: pd.DataFrame
    watched: Stretches
    flux_watched: Stretches

    @classmethod
    def read(cls, session: Session, target: Target = SPE) -> Self:
        by_flux = "watched_spans where watching_for = $1 and source = $2"
        return cls(
            session.frame(_EVENTS, target.name, _DETECTED).astype({"is_open": bool}),
            Stretches.read(session, "event_coverage where target = $1", target.name),
            Stretches.read(session, by_flux, target.name, _DETECTED),
        )

    def outcomes(self, window_starts: np.ndarray) -> np.ndarray:
        """1 if an event ran in the window, else 0; NaN unless it was watched throughout."""
        window = window_starts, window_starts + WINDOW_H
        ran = Stretches.of(self.table).touch(*window)
        unsure = self.past_known_ends().touch(*window)
        return np.where(self.watched.cover(*window) & (ran | ~unsure), ran, np.nan)

    def are_watched_at(self, times: np.ndarray) -> np.ndarray:
        """Whether an event that was running then would be known to be."""
        by_flux = self.flux_watched.hours_since(times) <= _SAMPLE_HOLDS_H
        by_lists = self.watched.hours_since(times) == 0
        return by_flux | by_lists & (self.past_known_ends().hours_since(times) > 0)

    def may_run_at(self, times: np.ndarray) -> np.ndarray:
        """Whether one had begun and was not known to be over, as in a gap of its flux."""
        spans = Stretches.union(hours(self.table["start_time"]), hours(self.table["over_by"]))
        return spans.hours_since(times) == 0

    def past_known_ends(self) -> Stretches:
        """When an event with no known end may still have run."""
        unsure = self.table[self.table["over_by"] > self.table["end_time"]]
        return Stretches.union(hours(unsure["end_time"]), hours(unsure["over_by"]))


@dataclass(frozen=True)
class Observed:
    events: Events
    onsets: np.ndarray
    """When each event was known to have begun, in order."""
    running: Stretches
    """When an event was seen to run. Nothing in it depends on what came later."""
    flares_watched: Stretches
    cmes_watched: Stretches

    @classmethod
    def read(cls, session: Session, first: datetime, last: datetime) -> Self:
        """All that bears on outlooks as of times from `first` to `last`."""
        events = Events.read(session)
        detected = events.table["is_detected"].to_numpy(bool)
        onsets = hours(events.table["start_time"]) + np.where(detected, _DETECTED_AFTER_H, 0)
        ends = hours(events.table["end_time"])
        # Only later samples tell a dip from the end. So until a list gives the end, an event
        # counts as running just while its samples are above the threshold.
        unfinished = detected | events.table["is_open"].to_numpy()
        above = session.frame(
            "select time from proton_flux where time between $1 and $2 and p10_pfu >= $3",
            first - timedelta(hours=LONG_AGO_H + 1),
            last,
            SPE.threshold_pfu,
        )
        samples = hours(above["time"])
        # Rounding must not put the third sample before the onset that it declares.
        within = Stretches.union(onsets[unfinished], ends[unfinished]).hours_since(samples + 1e-6)
        samples = samples[within < 1e-3]
        running = Stretches.union(
            np.r_[onsets[~detected], samples], np.r_[ends[~detected], samples + _SAMPLE_HOLDS_H]
        )
        flares, cmes = (Stretches.read(session, _WATCHED, kind) for kind in ("flare", "cme"))
        return cls(events, np.sort(onsets), running, flares, cmes)

    def last_onset(self, times: np.ndarray) -> np.ndarray:
        return np.r_[-np.inf, self.onsets][np.searchsorted(self.onsets, times, "right")]

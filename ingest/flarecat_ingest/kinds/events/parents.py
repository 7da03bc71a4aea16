"""Find the flare that each listed proton event names."""

from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from flarecat_catalog.records.event import Event
from flarecat_ingest.minutes import floats, minute_of, minutes
from flarecat_ingest.reading import fields
from flarecat_ingest.reading.records import LONGEST_FLARE
from flarecat_ingest.sources import SOURCES

_DAY = timedelta(days=1)
FLARE_COLUMNS = ["flare_id", "start_time", "peak_time", "end_time", "peak_flux_wm2"]
FLARE_COLUMNS += ["reported_class", "sources"]
PEAK_WINDOW_MIN = 30
SAME_CLASS_WINDOW_MIN = 120
LONGEST_DELAY = 10 * _DAY
# No flare that starts further than this from a named time is the one meant.
NAMED_WITHIN_MIN = (LONGEST_FLARE + _DAY) / timedelta(minutes=1)
_WEAKEST_SHARE_OF_NAMED_FLUX = 0.2
# A flare that begins later than this after the onset must be of the class named.
_LATE_FLARE = timedelta(hours=1)
# Lists cut a class short (X1 for X1.8), and may give it on either scale.
_OF_NAMED_CLASS = (0.7, 2.9)


class Link(NamedTuple):
    """One report's parent flare, or else why it has none."""

    flare_id: int | None
    no_flare_reason: str | None = None


class _Match(NamedTuple):
    test_number: int
    flare_id: int


def _fits(named: datetime, said: Event) -> bool:
    # A flare may peak after the onset and still feed the event, but not after the event's peak.
    latest = max(said.peak_time or datetime.min, _latest_start(said) + timedelta(hours=6))
    return said.start_time - LONGEST_DELAY <= named <= latest


def _latest_start(said: Event) -> datetime:
    return said.start_time + _DAY if said.start_is_day else said.start_time


def _no_flare(said: Event, reason: str) -> Link:
    return Link(None, "far side" if said.far_side else reason)


class Parents:
    """Looks for events' parents among flares that have the `FLARE_COLUMNS`."""

    def __init__(self, flares: pd.DataFrame) -> None:
        start, peak, end = (minutes(flares[f"{name}_time"]) for name in ("start", "peak", "end"))
        flux = floats(flares["peak_flux_wm2"])
        order = np.lexsort((flux, peak, start))
        self.start, self.peak, self.end, self.flux = (v[order] for v in (start, peak, end, flux))
        self.ids, self.listed_class, self.sources = (
            flares[name].to_numpy(object)[order]
            for name in ("flare_id", "reported_class", "sources")
        )

    def link(self, said: Event, *, is_correction: bool = False) -> Link:
        named = said.flare_time
        if named is None:
            return _no_flare(said, "the list names no flare")
        if not (is_correction or _fits(named, said)):
            return _no_flare(said, "the named flare's time does not fit the event")
        # A time of day beside a mere date may be that of the day before.
        either_day = said.start_is_day and named >= said.start_time and not said.flare_is_day
        times = [named, named - _DAY] if either_day else [named]
        found = list(filter(None, (self._best(time, said) for time in times)))
        if not found:
            return _no_flare(said, "the named flare is not in the catalogue")
        return Link(min(found, key=lambda match: match.test_number).flare_id)

    def _best(self, time: datetime, said: Event) -> _Match | None:
        """The number of the first test that any flare passes, and the largest that passes it."""
        named = minute_of(time)
        window = minute_of(time - LONGEST_FLARE), minute_of(time + _DAY)
        rows = np.arange(*np.searchsorted(self.start, window, "right"))
        start, peak = self.start[rows], self.peak[rows]
        # A flare without an end lasts to its peak, and one with a start alone for a while.
        end = np.fmax(self.end[rows], peak)
        end = np.where(np.isnan(end), start + PEAK_WINDOW_MIN, end)
        named_flux = fields.flare_class(said.flare_class)[1] if said.flare_class else None
        share = self.flux[rows] / (named_flux or np.nan)
        of_class = (_OF_NAMED_CLASS[0] <= share) & (share <= _OF_NAMED_CLASS[1])
        possible = ~(share < _WEAKEST_SHARE_OF_NAMED_FLUX)
        possible &= of_class | (start <= minute_of(_latest_start(said) + _LATE_FLARE))
        apart = np.abs(peak - named)
        same_class = self.listed_class[rows] == (said.flare_class or "")
        if said.flare_is_day:
            that_day = np.fmax(start, peak) >= named
            tests = [that_day & same_class, that_day & of_class]
        else:
            tests = [
                (apart <= 2) & (share >= 0.5),
                apart <= PEAK_WINDOW_MIN,
                (start <= named) & (named <= end),
                # Before 1997 a listed time may be the optical flare's, an hour from the X-ray peak.
                (apart <= SAME_CLASS_WINDOW_MIN) & same_class,
            ]
        for number, passes in enumerate(tests):
            if len(passing := rows[passes & possible]):
                return _Match(number, int(self.ids[max(passing, key=self._preference)]))
        return None

    def _preference(self, row: int) -> tuple[bool, float, int]:
        # A flare that only a user's table has must not take the label from a publisher's.
        published = self.sources[row].partition(",")[0] in SOURCES
        return published, np.fmax(self.flux[row], 0), row

"""Find the flare that each listed proton event names."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from flarecat_ingest.merge.matching import Floats, minutes
from flarecat_ingest.reading import fields
from flarecat_ingest.reading.records import LONGEST_FLARE
from flarecat_ingest.sources import SOURCES

FLARE_COLUMNS = ["flare_id", "start_time", "peak_time", "end_time", "peak_flux_wm2"]
FLARE_COLUMNS += ["reported_class", "sources"]
DAY_MIN = 1440
PEAK_WINDOW_MIN = 30
SAME_CLASS_WINDOW_MIN = 120
LONGEST_DELAY_MIN = 10 * DAY_MIN
_LONGEST_FLARE_MIN = LONGEST_FLARE.total_seconds() / 60
_WEAKEST_SHARE_OF_NAMED_FLUX = 0.2
# A flare that begins later than this after the onset must be of the class named.
_LATE_FLARE_MIN = 60
# Lists cut a class short (X1 for X1.8), and may give it on either scale.
_OF_NAMED_CLASS = (0.7, 2.9)


class _Named(NamedTuple):
    """What one row says of its flare. Times are minutes."""

    time: float
    is_day: bool
    flare_class: str | float
    onset: float


def find_parents(events: pd.DataFrame, flares: pd.DataFrame) -> pd.DataFrame:
    """The events with `flare_id`, or else `no_flare_reason`."""
    candidates = _Flares(flares)
    named = minutes(events["flare_time"])
    start_is_day, flare_is_day = (
        events[name].to_numpy(bool, na_value=False) for name in ("start_is_day", "flare_is_day")
    )
    first = minutes(events["start_time"])
    onset = first + DAY_MIN * start_is_day
    # A flare may peak after the onset and still feed the event, but not after the event's peak.
    latest = np.fmax(minutes(events["peak_time"]), onset + 6 * 60)
    plausible = (first - LONGEST_DELAY_MIN <= named) & (named <= latest)
    plausible |= events["overrides"].to_numpy() & ~np.isnan(named)

    flare_id = np.full(len(events), np.nan)
    classes = events["flare_class"].to_numpy(object)
    for n in np.flatnonzero(plausible):
        said = _Named(named[n], flare_is_day[n], classes[n], onset[n])
        # A time of day beside a mere date may be that of the day before.
        on_either_day = start_is_day[n] and named[n] >= first[n] and not said.is_day
        readings = [said, said._replace(time=said.time - DAY_MIN)][: 1 + on_either_day]
        flare_id[n] = min(map(candidates.best, readings), key=lambda found: found[0])[1]
    reason = np.select(
        [events["far_side"].to_numpy(bool), np.isnan(named), ~plausible],
        ["far side", "the list names no flare", "the named flare's time does not fit the event"],
        "the named flare is not in the catalogue",
    )
    reason = pd.Series(reason, events.index).where(np.isnan(flare_id))
    return events.assign(flare_id=flare_id, no_flare_reason=reason)


class _Flares:
    def __init__(self, flares: pd.DataFrame) -> None:
        flares = flares.sort_values(["start_time", "peak_time", "peak_flux_wm2"])
        self.start, self.peak, self.end, self.flux, self.ids = (
            *(minutes(flares[name]) for name in ("start_time", "peak_time", "end_time")),
            *(flares[name].to_numpy(float) for name in ("peak_flux_wm2", "flare_id")),
        )
        self.listed_class = flares["reported_class"].to_numpy(object)
        self.sources = flares["sources"].to_numpy(object)

    def best(self, named: _Named) -> tuple[float, float]:
        """The first test that any flare passes, and the largest flare that passes it."""
        window = [named.time - _LONGEST_FLARE_MIN, named.time + DAY_MIN]
        rows = np.arange(*np.searchsorted(self.start, window, "right"))
        has_class = isinstance(named.flare_class, str)
        named_flux = (has_class and fields.flare_class(named.flare_class)[1]) or np.nan
        share: Floats = self.flux[rows] / named_flux
        of_class = (_OF_NAMED_CLASS[0] <= share) & (share <= _OF_NAMED_CLASS[1])
        start, peak, end = self.start[rows], self.peak[rows], self.end[rows]
        possible = ~(share < _WEAKEST_SHARE_OF_NAMED_FLUX)
        possible &= of_class | (start <= named.onset + _LATE_FLARE_MIN)
        apart, same_class = np.abs(peak - named.time), self.listed_class[rows] == named.flare_class
        if named.is_day:
            that_day = np.fmax(start, peak) >= named.time
            tests = [that_day & same_class, that_day & of_class]
        else:
            tests = [
                (apart <= 2) & (share >= 0.5),
                apart <= PEAK_WINDOW_MIN,
                (start <= named.time) & (named.time <= end),
                # Before 1997 a listed time may be the optical flare's, an hour from the X-ray peak.
                (apart <= SAME_CLASS_WINDOW_MIN) & same_class,
            ]
        for number, passes in enumerate(tests):
            if len(passing := rows[passes & possible]):
                return number, self.ids[max(passing, key=self._standing)]
        return np.inf, np.nan

    def _standing(self, row: int) -> tuple[bool, float, int]:
        # A flare that only a user's table has must not take the label from a publisher's.
        published = self.sources[row].partition(",")[0] in SOURCES
        return published, np.nan_to_num(self.flux[row]), row

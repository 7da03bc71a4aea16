"""What SWPC's daily reports and its feed of events share: bursts, and where a flare lay."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from flarecat_ingest.reading import fields

# The type and importance of a sweep, as in II/2. Types III and VII end in the same letters.
SWEEP = re.compile(r"(?<!\S)(?P<type>II|IV)(?: ?/(?P<importance>\d)?\S*)?(?!\S)")
_SLACK = timedelta(minutes=3)
_PEAK_SLACK = timedelta(minutes=1)


class Sighting(NamedTuple):
    """A flare seen in an image: optical (FLA) or in X-rays (XFL)."""

    event: str
    region: str
    start: datetime
    peak: datetime
    end: datetime
    place: str
    in_xrays: bool


def places(
    event: str,
    region: str,
    times: tuple[datetime, datetime | None, datetime | None],
    sightings: Iterable[Sighting],
) -> tuple[str, str]:
    """An X-ray event's likeliest position, and the other instrument's. Empty if there is none.

    SWPC sometimes files another region's subflare under the event, and the flare itself under the
    next. So a sighting that spans the X-ray peak comes first, if it shares the event or the region.
    """
    start, peak, end = times
    peak = peak or start
    first, last = start - _SLACK, (end or peak) + _SLACK
    ranked = []
    for seen in sightings:
        if seen.end >= first and seen.start <= last:
            at_peak = seen.start - 2 * _PEAK_SLACK <= peak <= seen.end + _PEAK_SLACK
            if seen.event == event or (at_peak and region and seen.region == region):
                rank = not at_peak, seen.event != event, seen.in_xrays, abs(seen.peak - peak)
                ranked.append((rank, seen.place, seen.in_xrays))
    if not ranked:
        return "", ""
    ranked.sort()
    _, place, in_xrays = ranked[0]
    return place, next((other for _, other, kind in ranked if kind != in_xrays), "")


def type_and_importance(text: str) -> tuple[str, int | None]:
    sweep = SWEEP.match(text)
    if not sweep:
        raise ValueError("not a burst of type II or IV")
    return sweep["type"], int(sweep["importance"]) if sweep["importance"] else None


def shock_speed(text: str) -> float | None:
    speed = fields.NumberReader()(text.removesuffix("km/s"))
    return speed if speed and speed > 0 else None

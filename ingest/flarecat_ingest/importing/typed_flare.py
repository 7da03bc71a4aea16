"""One flare as a user types it, for `forecast`."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

from flarecat_catalog import positions, scale
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.progress import log
from flarecat_ingest.reading import fields
from flarecat_ingest.reading.records import LONGEST_FLARE
from flarecat_ingest.reading.times import TimeReader, clock_after, is_clock

T = TypeVar("T")

_LARGEST_FLUENCE_JM2 = 100


def typed_flare(
    goes_class: str,
    start: datetime | str,
    *,
    peak: datetime | str | None = None,
    end: datetime | str | None = None,
    position: str | None = None,
    region: int | str | None = None,
    fluence: float | None = None,
    true_scale: bool = False,
) -> dict[str, Any]:
    """A flare in the columns of `flares`. `peak` and `end` may be times of day.

    The class and fluence are as NOAA listed them on that day, unless `true_scale`.
    """
    start_time = _read("start", _full_time, start)

    def later(text: str) -> datetime:
        return clock_after(start_time, text) if is_clock(text) else _full_time(text)

    peak_time, end_time = _optional("peak", later, peak), _optional("end", later, end)
    times = [time for time in (start_time, peak_time, end_time) if time]
    if times != sorted(times) or times[-1] - start_time > LONGEST_FLARE:
        raise UsageError(
            f"--start, --peak and --end must follow one another within {LONGEST_FLARE.days} days, "
            f"not {', '.join(map(str, times))}"
        )
    name, flux = _read("class", fields.flare_class, goes_class)
    if flux is None:
        raise UsageError(f"--class {goes_class!r}: give its size too, as in {name}2.5")
    if fluence is not None and not 0 < fluence < _LARGEST_FLUENCE_JM2:
        raise UsageError(f"--fluence {fluence}: not a flare's fluence in J/m², such as 0.57")
    latitude, longitude = _optional("position", positions.from_text, position) or (None, None)
    active_region = _optional("region", lambda text: fields.region(start_time.year, text), region)
    factor = 1.0
    if not true_scale and scale.is_operational(None, start_time):
        factor = scale.OPERATIONAL_LONG
        log.info(
            "%s as listed then is %s on the true scale.", name, scale.goes_class(flux / factor)
        )
    return {
        "start_time": start_time,
        "peak_time": peak_time,
        "end_time": end_time,
        "goes_class": scale.goes_class(flux / factor),
        "peak_flux_wm2": flux / factor,
        "fluence_jm2": fluence and fluence / factor,
        "latitude_deg": latitude,
        "longitude_deg": longitude,
        "active_region": active_region,
    }


def _full_time(text: str) -> datetime:
    # A start without its date would get the wrong scale, and one without its time the wrong rise.
    if not text[:4].isdigit() or len(text) < len("YYYYMMDDHHMM"):
        raise ValueError("not a date and time such as 2017-09-06T11:53")
    return TimeReader()(text)


def _read(option: str, read: Callable[[str], T], value: object) -> T:
    try:
        return read(str(value).strip())
    except (ValueError, FlarecatError) as error:
        raise UsageError(f"--{option} {str(value)!r}: {error}") from None


def _optional(option: str, read: Callable[[str], T], value: object) -> T | None:
    return None if value is None else _read(option, read, value)

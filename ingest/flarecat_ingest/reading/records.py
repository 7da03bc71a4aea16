"""What a parser returns: one record per usable row, and a reason for every other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from flarecat_catalog.errors import FlarecatError

T = TypeVar("T")

SPE_THRESHOLD_PFU = 10
_DAY = timedelta(days=1)
LONGEST_FLARE = 2 * _DAY


class Flare(NamedTuple):
    """The values of a row of `flare_records`."""

    start_time: datetime
    peak_time: datetime | None
    end_time: datetime | None
    operational_scale: bool
    reported_class: str | None = None
    reported_flux_wm2: float | None = None
    reported_fluence_jm2: float | None = None
    satellite: int | None = None
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    active_region: int | None = None
    stated_spe: bool | None = None
    is_thermal: bool = False
    tmax_mk: float | None = None
    tmax_time: datetime | None = None
    emmax_1e49: float | None = None
    emmax_time: datetime | None = None
    duration_min: float | None = None
    peak_to_end_min: float | None = None
    tmax_to_end_min: float | None = None
    emmax_to_end_min: float | None = None
    note: str | None = None


class Event(NamedTuple):
    """The values of a row of `event_records`."""

    start_time: datetime
    peak_time: datetime | None
    peak_pfu: float | None
    flare_time: datetime | None
    flare_class: str | None
    far_side: bool
    note: str | None = None


class NotWanted(ValueError):
    """A sound row of something that the catalogue does not hold."""


class Notes(list[str]):
    """Why some values of a usable row were left NULL."""

    def attempt(self, name: str, read: Callable[[str], T], text: str) -> T | None:
        if not text:
            return None
        try:
            return read(text)
        except ValueError as error:
            self.append(f"{name} {text[:80]!r}: {error}")
            return None

    def in_order(
        self, start: datetime, peak: datetime | None, end: datetime | None
    ) -> tuple[datetime, datetime | None, datetime | None]:
        """A flare's times, less those that contradict the others."""
        if end and end < start and end.date() == start.date() and start - end > _DAY / 2:
            end += _DAY  # Exports often keep the start's date on an end after midnight.
        if end and not start <= end <= start + LONGEST_FLARE:
            self.append(f"end {end} is before the start or over two days after it")
            end = None
        if peak and not start <= peak <= (end or start + LONGEST_FLARE):
            self.append(f"peak {peak} is outside the flare")
            peak = None
        return start, peak, end

    def text(self) -> str | None:
        return "; ".join(self) or None


@dataclass
class Parsed:
    """One file. `lines` and `raws` run beside `records`; `rejected` is (line, reason, raw)."""

    records: list[Flare | Event] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    raws: list[str] = field(default_factory=list)
    rejected: list[tuple[int, str, str]] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)  # Of a user's own table.


def parse_rows(rows: Iterable[tuple[int, str, T]], read: Callable[[T], Flare | Event]) -> Parsed:
    """Read each (line, raw text, row). A file with many unreadable rows is refused whole."""
    parsed = Parsed()
    faults = []
    for line, raw, row in rows:
        try:
            parsed.records.append(read(row))
        except (ValueError, OverflowError) as error:
            parsed.rejected.append((line, str(error), raw))
            if not isinstance(error, NotWanted):
                faults.append(f"line {line}: {error}")
        except FlarecatError as error:
            raise FlarecatError(f"line {line}: {error}") from None
        else:
            parsed.lines.append(line)
            parsed.raws.append(raw)
    if len(faults) > max(2, len(parsed.records) / 4):
        total = len(parsed.records) + len(parsed.rejected)
        raise FlarecatError(f"{len(faults)} of {total} rows cannot be read, first {faults[0]}")
    return parsed


def required(name: str, read: Callable[[str], T], text: str) -> T:
    """A value without which the row is of no use."""
    if not text:
        raise ValueError(f"no {name}")
    try:
        return read(text)
    except ValueError as error:
        raise ValueError(f"{name} {text[:80]!r}: {error}") from None

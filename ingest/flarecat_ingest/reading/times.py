"""Times as lists and users spell them, as UTC without a zone. A bad value is a ValueError."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from flarecat_catalog.errors import FlarecatError, UsageError

DATE_ORDERS = ("dmy", "mdy", "ymd")
EARLIEST_YEAR, LATEST_YEAR = 1940, 2200

_NUMERIC_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d?)(?![\d:])")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d)(?:\.\d*)?)? ?([AP]M)?|(\d{1,4})", re.IGNORECASE)
_MIDNIGHT = datetime.min.time()
_DAY = timedelta(days=1)
_LONGEST_WRAP = timedelta(hours=12)


class TimeReader:
    """Reads one file's times. Day and month are told apart by all its dates together."""

    def __init__(self, cells: Iterable[str] = (), order: str | None = None) -> None:
        if order not in (None, *DATE_ORDERS):
            raise UsageError(f"the date order is one of {', '.join(DATE_ORDERS)}, not {order!r}")
        dates = {match[0]: match for cell in cells if (match := _NUMERIC_DATE.match(cell))}
        readings = {
            candidate: tuple(_date(match, candidate) for match in dates.values())
            for candidate in DATE_ORDERS
        }
        # One impossible date is that row's fault, not evidence against every order.
        readable = [any(days) for days in zip(*readings.values(), strict=True)]
        fitting = [name for name, days in readings.items() if list(map(bool, days)) == readable]
        settled = len({readings[name] for name in fitting}) == 1
        self._order = order or (fitting[0] if settled else None)

    def __call__(self, text: str) -> datetime:
        try:
            time = self._read(text)
            if time.tzinfo:
                time = time.astimezone(UTC).replace(tzinfo=None)
        except (ValueError, ArithmeticError):
            raise ValueError("not a date and time") from None
        if not EARLIEST_YEAR <= time.year <= LATEST_YEAR:
            raise ValueError("not a date and time in the years of solar records")
        # Spreadsheets store 06:00 as 05:59:59.9997.
        return time + timedelta(microseconds=1e6 - time.microsecond) if _nearly(time) else time

    def _read(self, text: str) -> datetime:
        if text.replace(".", "", 1).isdigit():
            return _from_number(text)
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
        if match := _NUMERIC_DATE.match(text):
            if self._order is None:
                raise FlarecatError(
                    f"the file's dates do not show whether {match[0]!r} has the day, the month or "
                    "the year first; give --date-order dmy, mdy or ymd"
                )
            day = _date(match, self._order)
            if day is None:
                raise ValueError(text)
            text = day.isoformat() + text[match.end() :]
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        text = re.sub(r"\s*UT$", "", text[:64], flags=re.IGNORECASE)
        time = parser.parse(text, default=datetime.min, tzinfos=_known_offset)
        return time.replace(year=time.year - 100) if time.year > date.today().year + 1 else time


def is_clock(text: str) -> bool:
    return len(text) <= 15 and _CLOCK.fullmatch(text) is not None


@lru_cache(maxsize=1 << 13)
def clock(text: str) -> timedelta:
    """Time since midnight, from `0750` or `7:50:12`. Hours past 23 run into the next day."""
    match = _CLOCK.fullmatch(text)
    if match:
        hours, minutes = divmod(int(match[5]), 100) if match[5] else (int(match[1]), int(match[2]))
        if match[4]:
            hours = hours % 12 + 12 * (match[4].upper() == "PM")
        if hours < 48 and minutes < 60:
            return timedelta(hours=hours, minutes=minutes, seconds=int(match[3] or 0))
    raise ValueError("not a time of day")


def clock_after(start: datetime, text: str) -> datetime:
    """The time of day `text` that follows `start`, across midnight if need be."""
    time = datetime.combine(start, _MIDNIGHT) + clock(text)
    if time >= start:
        return time
    # Old reports write 0000 for a time that they do not know.
    if time + _DAY - start > (_LONGEST_WRAP if clock(text) else _LONGEST_WRAP / 4):
        raise ValueError("before the start, by too little to have crossed midnight")
    return time + _DAY


def full_year(two_digits: int) -> int:
    return two_digits + (2000 if two_digits < 70 else 1900)


def _nearly(time: datetime) -> bool:
    return time.microsecond >= 990_000


def _date(match: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, match.groups(), strict=True))
    year = int(parts["y"]) if len(parts["y"]) == 4 else full_year(int(parts["y"]))
    try:
        day = date(year, int(parts["m"]), int(parts["d"]))
    except ValueError:
        return None
    return day if len(parts["y"]) > 1 and day <= date.today() + _DAY else None


def _from_number(text: str) -> datetime:
    """YYYYMMDD[HHMM[SS]], a spreadsheet's day number, or s, ms, us or ns since 1970."""
    digits = len(text.partition(".")[0])
    if digits in (8, 12, 14) and text.startswith(("19", "20")):
        return datetime.strptime(text[:digits].ljust(14, "0"), "%Y%m%d%H%M%S")
    if digits == 5:
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
    if digits < 9:
        raise ValueError(text)
    return datetime(1970, 1, 1) + timedelta(seconds=float(text) / 1000 ** ((digits - 9) // 3))


def _known_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"unknown time zone {name}")
    return offset

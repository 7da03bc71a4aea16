"""Times as lists and users spell them, as UTC without a zone. A bad value is a ValueError."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property
from itertools import product

from dateutil import parser

from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_ingest.reading.caching import cached

DATE_ORDERS = ("dmy", "mdy", "ymd")
EARLIEST_YEAR, LATEST_YEAR = 1940, 2200

_NUMERIC_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d?)(?![\d:])")
# SWPC marks a time as After, Before or Uncertain, and NGDC follows one with D, E or U.
_CLOCK = re.compile(
    r"(?:[ABU](?=\d\d:?\d\d)|[<>~])?"
    r"(?:(\d\d?):(\d\d)(?::(\d\d(?:\.\d*)?))? ?([AP]M)?|(\d{1,4}))"
    r"(?:(?<=\d\d\d\d)[DEU]| ?UTC?|Z)?",
    re.IGNORECASE,
)
_WITHOUT_YEAR = re.compile(r"(\d\d?)[-/.](\d\d?)")
MIDNIGHT = re.compile(r"[ T]00:00(:00(\.0+)?)?(Z|\+00:00)?$")
_DAY_NUMBER = re.compile(r"\d{5}(\.\d*)?")
_DAY_ONLY = re.compile(r"\d{8}|\d{5}|[^\W_]{1,9}[-/., ]+[^\W_]{1,9}[-/., ]+\d{1,4}")
_MJD, _SPREADSHEET_DAYS = "modified Julian date", "spreadsheet day number"
_MJD_EPOCH, _SPREADSHEET_EPOCH = datetime(1858, 11, 17), datetime(1899, 12, 30)
_MJD_AS_JULIAN_DATE = 2_400_000.5
_DAY = timedelta(days=1)
_LONGEST_WRAP = timedelta(hours=12)


class TimeReader:
    """Reads one file's times. Day and month are told apart by all its dates together."""

    def __init__(
        self, cells: Iterable[str] = (), order: str | None = None, zone: tzinfo = UTC
    ) -> None:
        self.zone, cells = zone, list(cells)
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
        self._cells = cells
        self._midnights: dict[str, datetime] = {}
        self.used_zone = False
        """Whether any time so far had no zone of its own."""
        self.spellings: set[str] = set()
        """Those met so far, of the spellings that could have been read another way."""

    def to_utc(self, time: datetime) -> datetime:
        """A time with no zone of its own is in the file's."""
        if time.tzinfo is None:
            self.used_zone = True
            if self.zone is UTC:
                return time
        return time.replace(tzinfo=time.tzinfo or self.zone).astimezone(UTC).replace(tzinfo=None)

    def to_local(self, time: datetime) -> datetime:
        if self.zone is UTC:
            return time
        return time.replace(tzinfo=UTC).astimezone(self.zone).replace(tzinfo=None)

    def __call__(self, text: str) -> datetime:
        try:
            time = self.to_utc(self._read(text))
        except (ValueError, ArithmeticError):
            raise ValueError("not a date and time") from None
        if not EARLIEST_YEAR <= time.year <= LATEST_YEAR:
            raise ValueError("not a date and time in the years of solar records")
        if time.microsecond >= 990_000:  # Spreadsheets store 06:00 as 05:59:59.9997.
            return time.replace(microsecond=0) + timedelta(seconds=1)
        return time

    def on_day(self, day: str, time: str, near: datetime | None = None) -> datetime:
        """A time of day on a date, or a full time. A date such as 10/29 is close to `near`."""
        if not (day and is_clock(time)):
            return self(time)
        midnight: datetime | None
        if near and (match := _WITHOUT_YEAR.fullmatch(day)):
            midnight = _nearest_day(int(match[1]), int(match[2]), near)
        elif (midnight := self._midnights.get(day)) is None:
            midnight = datetime.combine(self._local_day(day), datetime.min.time())
            self._midnights[day] = midnight
        return self.to_utc(midnight + clock(time))

    def after(self, start: datetime, time: str) -> datetime:
        """The time of day that follows `start`, or a full time."""
        if not is_clock(time):
            return self(time)
        return self.to_utc(clock_after(self.to_local(start), time))

    def _local_day(self, text: str) -> datetime:
        try:
            return self.to_local(self(text))
        except ValueError as error:
            raise ValueError(f"its date {text[:40]!r} is {error}") from None

    def _read(self, text: str) -> datetime:
        if text.replace(".", "", 1).isdigit():
            return self._from_number(text)
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
        if match := _NUMERIC_DATE.match(text):
            if self._order not in DATE_ORDERS:
                raise FlarecatError(
                    f"the file's dates do not show whether {match[0]!r} has the day, the month or "
                    "the year first; give --date-order dmy, mdy or ymd"
                )
            day = _date(match, self._order)
            if day is None:
                raise ValueError(text)
            self.spellings.add(self._order)
            text = day.isoformat() + text[match.end() :]
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        # The IAU names an event by its time and place: SOL2012-05-17T01:47:00L189C079.
        text = re.sub(r"^SOL|L\d{3}C\d{3}$|\s*UT$", "", text[:64], flags=re.IGNORECASE)
        time = parser.parse(text, default=datetime.min, tzinfos=_known_offset)
        return time.replace(year=time.year - 100) if time.year > date.today().year + 1 else time

    def _from_number(self, text: str) -> datetime:
        """YYYYMMDD[HHMM[SS]], a count of days, or s, ms, us or ns since 1970."""
        whole, _, fraction = text.partition(".")
        digits = len(whole)
        if digits in (8, 12, 14) and text.startswith(("19", "20")):
            return datetime.strptime(whole.ljust(14, "0"), "%Y%m%d%H%M%S")
        if digits >= 9:
            return datetime.fromtimestamp(float(text) / 1000 ** ((digits - 9) // 3), UTC)
        if digits == 7 and text.startswith("24"):
            name, days = "Julian date", float(text) - _MJD_AS_JULIAN_DATE
        elif digits == 5:
            name, days = self._day_count, float(text)
        else:
            raise ValueError(text)
        self.spellings.add(name)
        # Four decimals of a day are good to nine seconds, and stand for a whole minute.
        step = 60 if len(fraction) <= 4 else 1
        epoch = _SPREADSHEET_EPOCH if name == _SPREADSHEET_DAYS else _MJD_EPOCH
        return epoch + timedelta(seconds=round(days * 86400 / step) * step)

    @cached_property
    def _day_count(self) -> str:
        """Five digits are a spreadsheet's days, unless some would then lie far in the future."""
        days = [float(cell) for cell in self._cells if _DAY_NUMBER.fullmatch(cell)]
        tomorrow = (datetime.now() + _DAY - _SPREADSHEET_EPOCH).days + 1
        future = sum(day > tomorrow for day in days)
        return _MJD if self._order == "mjd" or future > len(days) / 10 else _SPREADSHEET_DAYS


def check_order(order: str | None) -> None:
    if order not in (None, *DATE_ORDERS, "mjd"):
        raise UsageError(f"the date order is {', '.join(DATE_ORDERS)} or mjd, not {order!r}")


def is_day(text: str) -> bool:
    """Whether a cell gives a date and no time of day."""
    return _DAY_ONLY.fullmatch(text) is not None


def has_time_of_day(text: str) -> bool:
    return not (is_day(text) or _WITHOUT_YEAR.fullmatch(text) or MIDNIGHT.search(text))


def could_be_time(text: str) -> bool:
    """Whether a cell looks more like a time than like a measurement."""
    if is_clock(text):
        return len(text) > 2 and clock(text) <= _DAY * 1.25
    if number := re.fullmatch(r"[-+]?(\d*)[.,]?\d*(e[-+]?\d+)?", text, re.IGNORECASE):
        return len(number[1]) >= 5  # A count of days or of seconds.
    return re.search(r"\d:\d\d|\d{4}|\d[-/.]\w+[-/.]\d", text) is not None


def is_clock(text: str) -> bool:
    return len(text) <= 20 and _CLOCK.fullmatch(text) is not None


@cached
def clock(text: str) -> timedelta:
    """Time since midnight, from `0750` or `7:50:12`. Hours past 23 run into the next day."""
    match = _CLOCK.fullmatch(text)
    if match:
        hours, minutes = divmod(int(match[5]), 100) if match[5] else (int(match[1]), int(match[2]))
        if match[4]:
            hours = hours % 12 + 12 * (match[4].upper() == "PM")
        if hours < 48 and minutes < 60:
            return timedelta(hours=hours, minutes=minutes, seconds=float(match[3] or 0))
    raise ValueError("not a time of day")


def clock_after(start: datetime, text: str) -> datetime:
    """The time of day `text` that follows `start`, across midnight if need be."""
    time = datetime.combine(start, datetime.min.time()) + clock(text)
    if time >= start:
        return time
    # Old reports write 0000 for a time that they do not know.
    if time + _DAY - start > (_LONGEST_WRAP if clock(text) else _LONGEST_WRAP / 4):
        raise ValueError("before the start, by too little to have crossed midnight")
    return time + _DAY


def full_year(two_digits: int) -> int:
    return two_digits + (2000 if two_digits < 70 else 1900)


def _nearest_day(one: int, other: int, near: datetime) -> datetime:
    days = []
    for year, (month, day) in product(range(-1, 2), [(one, other), (other, one)]):
        with suppress(ValueError):
            days.append(datetime(near.year + year, month, day))
    if not days:
        raise ValueError("no such day")
    return min(days, key=lambda day: abs(day - near))


def _date(match: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, match.groups(), strict=True))
    year = int(parts["y"]) if len(parts["y"]) == 4 else full_year(int(parts["y"]))
    try:
        day = date(year, int(parts["m"]), int(parts["d"]))
    except ValueError:
        return None
    return day if len(parts["y"]) > 1 and day <= date.today() + _DAY else None


def _known_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"unknown time zone {name}")
    return offset

"""Numbers, classes, satellites and regions as lists spell them. A bad value is a ValueError."""

import math
import re
from collections.abc import Iterable

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.scale import CLASS_FLOORS_WM2
from flarecat_ingest.reading.caching import cached

MISSING = frozenset(
    {"", "#n/a", "n/a", "na", "nan", "nat", "none", "null", "unk", "unknown"}
    | {"////", "--:--", "--/--", "??:??", "\u2013", "\u2014"}
    | {mark * count for mark in "-?" for count in range(1, 9)}
)
_FILL_VALUES = frozenset({-999.0, -9999.0, -99999.0})
_TRUE = frozenset({"true", "t", "yes", "y", "1", "1.0"})
_FALSE = frozenset({"false", "f", "no", "n", "0", "0.0"})
_CLASS = re.compile(r"([ABCMX]) ?(\d{1,2}(?:[.,]\d*)?)?\+?(?:/.*)?")
_REGION = re.compile(r"(?:NOAA|AR)? ?(\d{1,2}[,. ']?\d{3}|\d{1,3})(?:[.,]0+)?", re.IGNORECASE)
_NAMED_SATELLITE = re.compile(r"(?i)(?<![a-z])(?:g(?:oes)?[ _-]?(\d\d?)(?!\d)|go(\d\d)\d{6})")
_WITH_EXPONENT = re.compile(r"\d\.\d+E[-+]?\d\d")
# In 1.2±0.1e49 the power of ten may belong to both numbers, so that is no match.
_WITH_ERROR = re.compile(r"(?i)(?P<value>[-+\d.,]+(e[-+]?\d+)?)(?:±|\+/-)[\d.,]+(?(2)(e[-+]?\d+)?)")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_SPACES_AND_MINUS = str.maketrans({"\u2212": "-"} | dict.fromkeys(" '\u00a0\u202f\u00b0"))


class NumberReader:
    """Reads numbers whose decimal mark is settled by all of them together."""

    def __init__(
        self, cells: Iterable[str] = (), *, default_mark: str | None = ".", large: bool = False
    ) -> None:
        """`large` says that values reach the thousands, so 29.500 is as doubtful as 29,500."""
        self._doubtful_marks = ".," if large else ","
        marks = {
            mark
            for cell in cells
            if (mark := max(".,", key=cell.rfind)) in cell and not _GROUPED[mark].fullmatch(cell)
        }
        self.mark = marks.pop() if len(marks) == 1 else default_mark

    def __call__(self, text: str) -> float | None:
        if not text.isascii() or " " in text or "'" in text or "/" in text:
            text = text.translate(_SPACES_AND_MINUS)
            if with_error := _WITH_ERROR.fullmatch(text):
                text = with_error["value"]
        if "," in text or self.mark != ".":
            text = self._with_decimal_point(text)
        try:
            value = float(text)
        except ValueError:
            raise ValueError("not a number") from None
        return value if math.isfinite(value) and value not in _FILL_VALUES else None

    def _with_decimal_point(self, text: str) -> str:
        mark = max(".,", key=text.rfind)
        if _GROUPED[mark].fullmatch(text):
            if self.mark is None and mark in self._doubtful_marks and text.count(mark) == 1:
                raise FlarecatError(
                    f"{text!r} could be {text.replace(mark, '')} or "
                    f"{text.replace(',', '.')}; save the file with commas between the "
                    "cells, decimal points and no thousands separators"
                )
            if mark != (self.mark or ".") or text.count(mark) > 1:
                return text.replace(mark, "")
        return text.replace(".", "").replace(",", ".") if mark == "," else text.replace(",", "")


def flag(text: str) -> bool:
    if text.lower() not in _TRUE and text.lower() not in _FALSE:
        raise ValueError("not true or false")
    return text.lower() in _TRUE


@cached
def flare_class(text: str) -> tuple[str, float | None]:
    """A class in its usual spelling, and its flux. `C` and `C0` give no flux."""
    match = _CLASS.fullmatch(text.upper())
    if not match:
        raise ValueError("not a GOES class such as M2.5")
    letter, digits = match.groups()
    size = float(digits.replace(",", ".")) if digits else 0.0
    if not size:
        return letter, None
    return f"{letter}{size}", float(f"{size * CLASS_FLOORS_WM2[letter]:.6g}")


@cached
def satellite(text: str) -> int | None:
    """The number in `G15`, `GO8` or `GOES-16`; None for anything that is not a numbered GOES."""
    match = re.match(r"(?:G(?:O|OES)?[- ]?)?(\d\d?)(?!\d)", text.upper())
    return (int(match[1]) or None) if match else None


def satellite_in(label: str) -> int | None:
    """The first one named as in "g16", "GOES 15", "goes_13_..." or "go1520110607.fits"."""
    named = _NAMED_SATELLITE.search(label)
    return int(named[1] or named[2]) if named else None


@cached
def region(year: int, text: str) -> int | None:
    """A NOAA region number. Most lists dropped the leading 1 when it passed 9999 in June 2002."""
    if _WITH_EXPONENT.fullmatch(text.upper()) and float(text).is_integer():  # As NumPy saves it.
        text = f"{float(text):.0f}"
    match = _REGION.fullmatch(text)
    if not match:
        raise ValueError("not a NOAA region number")
    number = int(re.sub(r"\D", "", match[1]))  # Less a thousands separator.
    if 0 < number < 10000 and (year > 2002 or (year == 2002 and number < 9000)):
        return number + 10000
    return number or None


def could_be_region(text: str) -> bool:
    return _REGION.fullmatch(text) is not None


@cached
def fluence(text: str) -> float | None:
    """A fluence as NOAA prints it, `9.3E-04` or `1.8E00`."""
    if not _WITH_EXPONENT.fullmatch(text):
        raise ValueError("not a fluence such as 9.3E-04")
    return float(text) or None


def gle_number(text: str) -> int | None:
    """The number in `GLE 72` or `72`."""
    match = re.fullmatch(r"(?:GLE)?[ #]*(\d{1,3})(?:\.0+)?", text.upper())
    if not match:
        raise ValueError("not a GLE number such as 72")
    return int(match[1]) or None

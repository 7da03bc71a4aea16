"""The CDAW Data Center's catalogue of the CMEs that SOHO/LASCO saw, from 1996."""

import re
from datetime import datetime, timedelta

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.records.cme import Cme
from flarecat_ingest.reading.caching import cached
from flarecat_ingest.reading.records import Parsed, parse_rows
from flarecat_ingest.sources.base import Source, TextLayout, Traits, whole_list

URL = "https://cdaw.gsfc.nasa.gov/CME_list/UNIVERSAL_ver2/text_ver/univ_all.txt"

_CELLS = 12  # Before the remarks.
_SIGNATURE = re.compile(
    r"=== SOHO/LASCO CME CATALOG|^ *\d{4}/\d\d/\d\d +\d\d:\d\d:\d\d +(Halo|\d+)( +[-+.\de*]+){9}",
    re.MULTILINE,
)


def parse(text: str) -> Parsed:
    if not _SIGNATURE.search(text):
        raise FlarecatError("not CDAW's list of CMEs; it may be a server's error page")
    lines = text.splitlines()
    if not text.endswith(("\n", "\r")) and 0 < len(lines[-1].split()) < _CELLS:
        raise FlarecatError(f"line {len(lines)}: the file is cut short")
    rows = ((n, line.rstrip(), line) for n, line in enumerate(lines, 1))
    return parse_rows((row for row in rows if row[1].lstrip()[:1].isdigit()), _cme)


def _cme(line: str) -> Cme:
    cells = line.split(None, _CELLS)
    if len(cells) < _CELLS:
        raise ValueError("not laid out as a CME")
    day, clock, middle, width, speed, _, _, _, acceleration, mass, energy, fastest = cells[:_CELLS]
    if len(day) != len("1996/01/11") or len(clock) != len("00:14:36") or clock[5] != ":":
        raise ValueError(f"{day} {clock} is not a date and time")
    return Cme(
        datetime.fromisoformat(f"{day.replace('/', '-')} {clock}"),
        _number(speed, 0, 10_000) or None,
        _number(width, 0, 360) or None,
        None if middle == "Halo" else _number(middle, 0, 360),
        _number(fastest, 0, 360),
        _number(acceleration, -1e5, 1e5),
        _number(mass, 0, 1e20),
        _number(energy, 0, 1e40),
        cells[_CELLS].rstrip() if len(cells) > _CELLS else None,
    )


@cached
def _number(cell: str, least: float, most: float) -> float | None:
    """Dashes or stars alone are a missing value. A star after a number marks it as uncertain."""
    if not cell.strip("-*"):
        return None
    value = float(cell.strip("*>"))
    if not least <= value <= most:
        raise ValueError(f"{cell} is not between {least:g} and {most:g}")
    return value


SOURCE = Source(
    "cdaw",
    whole_list(URL),
    TextLayout(_SIGNATURE, parse),
    version=1,
    traits=Traits(lists_every=("cme",), shows_outages=True),
    one_file=True,
    stale_after=timedelta(days=30),
    credit="This CME catalog is generated and maintained at the CDAW Data Center by NASA and The "
    "Catholic University of America in cooperation with the Naval Research Laboratory. SOHO is a "
    "project of international cooperation between ESA and NASA.",
)

"""NOAA SWPC's daily event reports, from 1996."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from flarecat_catalog import positions, scale
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.period import utc_now
from flarecat_catalog.records.flare import Flare
from flarecat_ingest.fetching.download import Downloader, NotPublished
from flarecat_ingest.reading import fields, times
from flarecat_ingest.reading.records import Notes, Parsed, parse_rows, required
from flarecat_ingest.sources.base import Part, Source, TextLayout, Traits

ROOT = (
    "https://www.ngdc.noaa.gov/stp/space-weather/swpc-products/daily_reports/solar_event_reports/"
)
_FIRST_DAY = datetime(1996, 7, 31)
_LONGEST_REPORT = 200_000  # The busiest days have about 17,000.
_SETTLES_AFTER = timedelta(days=5)  # The last three days are rebuilt nightly.

_HEADER = re.compile(
    r"^(?::Date: *(?P<digits>\d{4} \d\d \d\d)|EDITED EVENTS for (?P<words>\d{4} \w{3} +\d\d?))",
    re.MULTILINE | re.IGNORECASE,
)
_ROW = re.compile(
    r"\s*(?P<event>\d+)[ +]+[ABU]?(?P<start>\S{4}) +[ABU]?(?P<peak>\S{4}) +[ABU]?(?P<end>\S{4})"
    r" +(?P<station>\S+) +\S +(?:XRA|FLA) +(?P<place>\S+) *(?P<rest>.*)"
)
_PARTICULARS = re.compile(r"(?P<class>\S*) *(?P<fluence>\d\S*E\S*)? *(?P<region>\S*)\s*")


def parts(downloader: Downloader) -> Iterator[Part]:
    today = utc_now()
    try:
        years = {name for name in downloader.listing(ROOT) if name.isdigit()}
    except NotPublished:
        if downloader.mirror_lists_folders():
            raise
        years = set()  # Each day is then asked for.
    for offset in range((today - _FIRST_DAY).days + 1):
        day = _FIRST_DAY + timedelta(days=offset)
        name = day.date().isoformat()
        if not years or name[:4] in years:
            url = f"{ROOT}{name[:4]}/{name[5:7]}/{name.replace('-', '')}events.txt"
            span = (day, day + timedelta(days=1))
            yield Part(name, url, span, day + _SETTLES_AFTER, may_be_missing=True)


def parse(text: str) -> Parsed:
    if len(text) > _LONGEST_REPORT:
        raise FlarecatError(
            f"over the limit of {_LONGEST_REPORT:,} characters for one day's report"
        )
    header = _HEADER.search(text)
    if not header:
        raise FlarecatError("not an SWPC event report; it may be a server's error page")
    if text.count(":Date:") > 1 or text.count("EDITED EVENTS for") > 1:
        raise FlarecatError("several days' reports are joined here; give each as its own file")
    lines = text.splitlines()
    cut_row = (
        not text.endswith(("\n", "\r")) and "NO EVENT" not in lines[-1] and len(lines[-1]) < 62
    )
    if cut_row or not re.search(r"^ *\d+[ +]+[ABU]?\S{4} |NO EVENT REPORTS", text, re.MULTILINE):
        raise FlarecatError(f"line {len(lines)}: the file is cut short")
    try:
        digits = header["digits"]
        day = (
            datetime.fromisoformat(digits.replace(" ", "-"))
            if digits
            else datetime.strptime(header["words"], "%Y %b %d")
        )
    except ValueError:
        raise FlarecatError(f"{header[0]!r} is not a date") from None
    optical = [line for line in lines if " FLA " in line]
    rows = ((n, line.rstrip(), line) for n, line in enumerate(lines, 1) if " XRA " in line)
    return parse_rows(rows, partial(_flare, day, optical))


def _flare(day: datetime, optical: list[str], line: str) -> Flare:
    row = _ROW.match(line)
    particulars = row and _PARTICULARS.fullmatch(row["rest"])
    if not row or not particulars:
        raise ValueError("not laid out as an X-ray event")
    notes = Notes()
    start = day + required("start", times.clock, row["start"])
    later = partial(times.clock_after, start)
    peak, end = (notes.attempt(name, later, row[name].strip("/")) for name in ("peak", "end"))
    name, flux = notes.attempt("class", fields.flare_class, particulars["class"]) or (None, None)
    satellite = fields.satellite(row["station"])
    position = notes.attempt("position", positions.from_text, _optical_place(row, optical))
    latitude, longitude = position or (None, None)
    return Flare(
        *notes.in_order(start, peak, end),
        scale.is_operational(satellite, start),
        name,
        flux,
        notes.attempt("fluence", fields.fluence, particulars["fluence"]),
        satellite,
        latitude,
        longitude,
        notes.attempt("region", partial(fields.region, start.year), particulars["region"]),
        note=notes.text(),
    )


def _optical_place(xray: re.Match[str], optical: list[str]) -> str:
    """The position on the optical row of the same event number that starts nearest in time."""

    def minutes_apart(row: re.Match[str]) -> float:
        try:
            apart = abs(times.clock(row["start"]) - times.clock(xray["start"])).seconds / 60
        except ValueError:
            return 720
        return min(apart, 1440 - apart)

    same_event = (line for line in optical if line.lstrip().startswith(f"{xray['event']} "))
    rows = [row for row in map(_ROW.match, same_event) if row and "/" not in row["place"]]
    if len(rows) > 1:
        rows.sort(key=minutes_apart)
    return rows[0]["place"] if rows else ""


SOURCE = Source(
    "swpc",
    parts,
    TextLayout(_HEADER, parse),
    version=1,
    traits=Traits(optical_positions=True),
    by_default=False,
)

"""NOAA NGDC's yearly flare reports, 1975 to June 2017: fixed columns, frozen."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from flarecat_catalog import positions
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.records.flare import Flare
from flarecat_ingest.fetching.download import FOREVER, Downloader
from flarecat_ingest.reading import fields, times
from flarecat_ingest.reading.caching import cached
from flarecat_ingest.reading.records import Notes, Parsed, parse_rows, required
from flarecat_ingest.sources import credits
from flarecat_ingest.sources.base import Part, Source, TextLayout, Traits, year_span

ROOT = (
    "https://www.ngdc.noaa.gov/stp/space-weather/solar-data/solar-features/solar-flares/"
    "x-rays/goes/xrs/"
)
_ODD_NAMES = {2015: "2015_modifiedreplacedmissingrows", 2017: "2017-ytd"}
_LAST_DAY = datetime(2017, 6, 29)
_MONTHS_WITH_PEAK_BEFORE_END = ("9402", "9407")
_SHORTEST_ROW = 70  # Through the station name.
_ROW = re.compile(r"^\d{11}[ *]{2}\d{4}[ A-Z]", re.MULTILINE)


def parts(_: Downloader) -> Iterator[Part]:
    for year in range(1975, 2018):
        first, last = year_span(year)
        url = f"{ROOT}goes-xrs-report_{_ODD_NAMES.get(year, year)}.txt"
        yield Part(str(year), url, (first, min(last, _LAST_DAY)), FOREVER)


def parse(text: str) -> Parsed:
    if not _ROW.search(text):
        raise FlarecatError("not an NGDC flare report; it may be a server's error page")
    # Some years end with the DOS end-of-file mark.
    lines = text.replace("\x1a", "").replace("\t", " ").splitlines()
    if lines[-1].strip() and len(lines[-1]) < _SHORTEST_ROW and lines[-1][:1].isdigit():
        raise FlarecatError(f"line {len(lines)}: the file is cut short in this row")
    rows = ((number, line.rstrip(), line) for number, line in enumerate(lines, 1) if line.strip())
    return parse_rows(rows, _flare)


def _flare(line: str) -> Flare:
    notes = Notes()
    start = required("date", _day, line[5:11]) + required("start", times.clock, line[13:17])
    end_text, peak_text = line[18:22].strip("/ "), line[23:27].strip("/ ")
    if line[5:9] in _MONTHS_WITH_PEAK_BEFORE_END:
        end_text, peak_text = peak_text, end_text
    later = partial(_four_digit_clock, start)
    peak, end = notes.attempt("peak", later, peak_text), notes.attempt("end", later, end_text)
    name, flux = notes.attempt("class", _class, line[59:63].rstrip()) or (None, None)
    position = notes.attempt("position", positions.from_text, line[28:34].strip())
    latitude, longitude = position or (None, None)
    region = partial(fields.region, start.year)
    return Flare(
        *notes.in_order(start, peak, end),
        operational_scale=True,
        reported_class=name,
        reported_flux_wm2=flux,
        reported_fluence_jm2=notes.attempt("fluence", fields.fluence, line[72:80].strip("T ")),
        satellite=fields.satellite(line[67:71]),
        latitude_deg=latitude,
        longitude_deg=longitude,
        active_region=notes.attempt("region", region, line[80:85].strip()),
        note=notes.text(),
    )


def _four_digit_clock(start: datetime, text: str) -> datetime:
    if len(text) != 4:
        raise ValueError("not a time of day")
    return times.clock_after(start, text)


@cached
def _day(text: str) -> datetime:
    if not re.fullmatch(r"\d{6}", text):
        raise ValueError("not YYMMDD")
    return datetime(times.full_year(int(text[:2])), int(text[2:4]), int(text[4:]))


@cached
def _class(text: str) -> tuple[str, float | None]:
    """After the letter come tens, units and tenths; a lone first digit is units."""
    letter, size = text[0], text[1:]
    return fields.flare_class(letter + (f"{size[:2]}.{size[2]}" if len(size) == 3 else size))


SOURCE = Source(
    "ngdc",
    parts,
    TextLayout(_ROW, parse),
    version=1,
    traits=Traits(
        lists_every=("flare",), optical_positions=True, optical_flare_columns=slice(28, 37)
    ),
    credit=credits.NCEI,
)

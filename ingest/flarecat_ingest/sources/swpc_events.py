"""NOAA SWPC's edited events of the last 30 days, current to minutes: flares and radio bursts."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from flarecat_catalog import positions, scale
from flarecat_catalog.records import Record
from flarecat_catalog.records.burst import Burst
from flarecat_catalog.records.flare import Flare
from flarecat_ingest.reading import fields
from flarecat_ingest.reading.options import ReadOptions
from flarecat_ingest.reading.records import Parsed
from flarecat_ingest.reading.rows import Row, TableLayout
from flarecat_ingest.reading.tables import Table
from flarecat_ingest.sources import credits, swpc_rows
from flarecat_ingest.sources.base import Source, Traits, whole_list
from flarecat_ingest.sources.swpc_rows import Sighting

URL = "https://services.swpc.noaa.gov/json/edited_events.json"

_COLUMNS = ("begin_datetime", "end_datetime", "observatory", "type", "particulars1", "bin")
_OPTIONAL = ("max_datetime", "location", "particulars2", "region", "status_text")
_PASSED_OVER = "-"  # The status of a report for which the forecaster chose another.
_NEARBY_SIGHTINGS = 40
_LONGEST_BURST = timedelta(days=1)


class _Feed(TableLayout):
    """One row for each station's or satellite's report. Those of one event share a `bin`."""

    def parse(self, table: Table, options: ReadOptions | None = None) -> Parsed:
        def read(reader: Callable[[Row], Record], wanted: list[int]) -> Parsed:
            rows, lines = [table.rows[n] for n in wanted], [table.lines[n] for n in wanted]
            layout = TableLayout(reader, self.columns, self.optional, strict=self.strict)
            return layout.parse(replace(table, rows=rows, lines=lines), options)

        cells = [defaultdict(str, zip(table.columns, row, strict=False)) for row in table.rows]
        reports = read(_report, list(range(len(cells)))).records
        imaged = (seen for seen, kind in reports if seen.place and kind in ("FLA", "XFL", "XRA"))
        sightings = sorted(imaged, key=lambda seen: seen.start)
        parsed = read(partial(_flare, sightings), _chosen_xray_rows(cells))
        sweeps = (n for n, row in enumerate(cells) if row["type"] == "RSP")
        of_ii_or_iv = [n for n in sweeps if swpc_rows.SWEEP.match(cells[n]["particulars1"])]
        parsed += read(_burst, of_ii_or_iv)

        # Nothing stamps the feed, so it speaks for the time from its first report to its last.
        if reports:
            first = min(seen.start for seen, _ in reports)
            last = max(max(seen.start, seen.end) for seen, _ in reports)
            parsed.span = first, last
        return parsed


def _chosen_xray_rows(cells: list[defaultdict[str, str]]) -> list[int]:
    """The rows that the daily report will have; of an event that has none such, the earliest."""
    by_event = defaultdict(list)
    for n, row in enumerate(cells):
        if row["type"] == "XRA":
            by_event[row["bin"], row["begin_datetime"][:4]].append(n)
    chosen = []
    for rows in by_event.values():
        kept = [n for n in rows if cells[n]["status_text"] != _PASSED_OVER]
        order = {n: (cells[n]["begin_datetime"], cells[n]["observatory"]) for n in rows}
        chosen += kept or [min(rows, key=order.__getitem__)]
    return sorted(chosen)


def _report(row: Row) -> tuple[Sighting, str]:
    """Any row's times and place, and its type."""
    start = row.start("begin_datetime")
    peak = row.time("max_datetime") or start
    end = row.time("end_datetime") or peak
    event, region, place, kind = map(row.text, ("bin", "region", "location", "type"))
    return Sighting(event, region, start, peak, end, place, kind != "FLA"), kind


def _flare(sightings: list[Sighting], row: Row) -> Flare:
    times = row.notes.in_order(
        row.start("begin_datetime"), row.time("max_datetime"), row.time("end_datetime")
    )
    start = times[0]
    middle = bisect(sightings, start, key=lambda seen: seen.start)
    nearby = sightings[max(0, middle - _NEARBY_SIGHTINGS) : middle + _NEARBY_SIGHTINGS]
    places = swpc_rows.places(row.text("bin"), row.text("region"), times, nearby)
    position, other = (
        row.notes.attempt("location", positions.from_text, place) or (None, None)
        for place in places
    )
    satellite = fields.satellite(row.text("observatory"))
    return Flare(
        *times,
        scale.is_operational(satellite, start),
        *row.flare_class("particulars1"),
        row.positive("particulars2"),
        satellite,
        position[0],
        position[1],
        row.region("region", start),
        note=row.notes.text(),
        other_latitude_deg=other[0],
        other_longitude_deg=other[1],
    )


def _burst(row: Row) -> Burst:
    start, end = row.start("begin_datetime"), row.time("end_datetime")
    return Burst(
        start,
        end if end and start <= end <= start + _LONGEST_BURST else None,
        *swpc_rows.type_and_importance(row.text("particulars1")),
        row.get("particulars2", swpc_rows.shock_speed),
        row.region("region", start),
        row.text("observatory") or None,
        row.notes.text(),
    )


SOURCE = Source(
    "swpc-events",
    whole_list(URL),
    _Feed(_burst, _COLUMNS, _OPTIONAL),
    version=1,
    traits=Traits(lists_every=("flare", "burst"), optical_positions=True),
    live=True,
    rolling=True,
    stale_after=timedelta(days=2),
    credit=credits.SWPC,
)

"""NOAA NCEI's science-quality flare report, from 1995: yearly CSV files on the true scale."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.period import utc_now
from flarecat_catalog.records.flare import Flare
from flarecat_ingest.fetching.download import Downloader
from flarecat_ingest.reading import fields
from flarecat_ingest.reading.rows import Row, TableLayout
from flarecat_ingest.sources import credits
from flarecat_ingest.sources.base import Part, Source, Traits, year_span

ROOT = (
    "https://data.ngdc.noaa.gov/platforms/solar-space-observing-satellites/goes/multi/l2/data/"
    "xrsf-l2-flrpt_science/csv/"
)
_NAME = re.compile(r"sci_xrsf-l2-flrpt_geo_y(20\d\d|19\d\d)_v(\d+)-(\d+)-(\d+)\.csv")
_RECHECK_PAST_YEARS = timedelta(days=30)


def parts(downloader: Downloader) -> Iterator[Part]:
    files = filter(None, map(_NAME.fullmatch, downloader.listing(ROOT)))
    in_order = sorted(files, key=lambda name: tuple(map(int, name.groups())))
    newest = {int(name[1]): name[0] for name in in_order}
    if not newest:
        raise FlarecatError(f"{ROOT} lists no yearly flare report; the service may have moved")
    recently = utc_now() - _RECHECK_PAST_YEARS
    for year, name in newest.items():
        span = year_span(year)
        yield Part(str(year), ROOT + name, span, recently if span[1] < recently else None)


def _flare(row: Row) -> Flare:
    start = row.start("start_time") if row.text("start_time") else _start_in_id(row)
    name, class_flux = row.flare_class("flare_class")
    flux = row.positive("xrsb_irrad")
    if class_flux and not flux:
        row.notes.append("xrsb_irrad is blank, so the flux is that of the class")
    # The first is an optical flare's, and the others are from the XRS's coarse quadrant diodes.
    optical = row.degrees("flare_loc_swpc_hgs_lat", "flare_loc_swpc_hgs_lon")
    by_xrs = row.degrees("flare_loc_xrs_hgs_lat", "flare_loc_xrs_hgs_lon") or row.arcsec(
        "flare_loc_xrs_hpc_x", "flare_loc_xrs_hpc_y", start
    )
    latitude, longitude = optical or by_xrs or (None, None)
    other_latitude, other_longitude = by_xrs if optical and by_xrs else (None, None)
    return Flare(
        *row.notes.in_order(start, row.time("time"), row.time("end_time")),
        operational_scale=False,
        reported_class=name,
        reported_flux_wm2=flux or class_flux,
        reported_fluence_jm2=row.positive("integrated_irrad_end"),
        satellite=fields.satellite(row.text("xrsb_irrad_source")),
        latitude_deg=latitude,
        longitude_deg=longitude,
        active_region=row.region("active_region", start),
        peak_saturated=row.get("peak_saturated", fields.flag),
        other_latitude_deg=other_latitude,
        other_longitude_deg=other_longitude,
        note=row.notes.text(),
    )


def _start_in_id(row: Row) -> datetime:
    """A flare's id is the minute of its start."""
    if not row.text("flare_id"):
        raise ValueError("no start_time, nor a flare_id to tell it from")
    return row.start("flare_id")


SOURCE = Source(
    "ncei",
    parts,
    TableLayout(
        _flare,
        ("time", "start_time", "end_time", "xrsb_irrad", "flare_class"),
        (
            "flare_id",
            "integrated_irrad_end",
            "xrsb_irrad_source",
            "peak_saturated",
            "active_region",
            *(f"flare_loc_{by}_hgs_{axis}" for by in ("swpc", "xrs") for axis in ("lat", "lon")),
            "flare_loc_xrs_hpc_x",
            "flare_loc_xrs_hpc_y",
        ),
    ),
    version=2,
    traits=Traits(
        lists_every=("flare",),
        reprocessed=True,
        optical_positions=True,
        blank_end_is_interruption=True,
    ),
    stale_after=timedelta(days=7),
    credit=credits.NCEI,
)

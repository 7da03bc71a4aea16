"""Users' own tables of flares or proton events, whatever they call their columns."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial
from statistics import median_low

from flarecat_catalog import positions, scale
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.reading import fields, times
from flarecat_ingest.reading.records import (
    SPE_THRESHOLD_PFU,
    Event,
    Flare,
    NotWanted,
    Parsed,
    required,
)
from flarecat_ingest.reading.rows import Row, TableLayout
from flarecat_ingest.reading.tables import Table, plain_name
from flarecat_ingest.sources import noaa

# Our name for a column, then what HEK, SolarSoft and people call it, best first.
FLARE_COLUMNS = {
    "date": "day",
    "start_time": "event_starttime gev_start gstart start begin begin_time flare_start",
    "peak_time": "event_peaktime gev_peak gpeak peak max max_time maximum flare_peak",
    "end_time": "event_endtime gev_end gstop end stop stop_time flare_end",
    "reported_class": "goes_class fl_goescls class flare_class class_type xray_class",
    "peak_flux_wm2": "",
    "fluence_jm2": "fluence integrated_flux",
    "satellite": "goes_sat sat",
    "position": "location aia_loc loc source_location",
    "latitude_deg": "hgs_y latitude lat",
    "longitude_deg": "hgs_x longitude lon",
    "x_arcsec": "hpc_x aia_xcen xcen xctr",
    "y_arcsec": "hpc_y aia_ycen ycen yctr",
    "active_region": "ar_noaanum noaa_active_region noaa_ar noaa region ar",
    "caused_spe": "",
}
EVENT_COLUMNS = {
    "date": "day",
    "onset_time": "onset start_time start begin begin_time",
    "peak_time": "peak max max_time maximum maximum_time",
    "peak_pfu": "pfu pflux_above10mev proton_flux max_pfu",
    "flare_time": "flare_peak_time flare_peak flaremaximum_datetime flare_max_time",
    "flare_class": "flareclass_sxr goes_class class",
    "flare": "",
    "position": "location",
}


def _spellings(columns: dict[str, str], name: str) -> list[str]:
    return [plain_name(spelling) for spelling in (name, *columns[name].split())]


KNOWN_NAMES = {
    spelling
    for columns in (FLARE_COLUMNS, EVENT_COLUMNS)
    for name in columns
    for spelling in _spellings(columns, name)
}


def parse(
    table: Table, mapped: Mapping[int, str], date_order: str | None, flux_scale: str | None
) -> Parsed:
    """Read a table whose columns at the positions in `mapped` the user has named."""
    present = set(map(plain_name, table.columns))
    if present & {"onsettime", *_spellings(EVENT_COLUMNS, "peak_pfu")}:
        columns = dict(EVENT_COLUMNS)
        if "pfluxabove10mev" in present:  # In this copy of NOAA's list, End_time is the maximum.
            columns["peak_time"] += " end_time"
        layout = TableLayout(_event, ("onset_time",), tuple(columns))
    else:
        columns = FLARE_COLUMNS
        if flux_scale is None and present & {"peakfluxwm2", "flareid"}:  # Our own export.
            flux_scale = "true"
        layout = TableLayout(partial(_flare, flux_scale), ("start_time",), tuple(columns))
    renamed = replace(table, columns=_our_names(table.columns, columns, mapped))
    found = set(renamed.columns) - {"", "date"}
    if layout.columns[0] not in found or found == {"start_time"}:
        raise FlarecatError(
            f"cannot tell what these columns hold: {', '.join(table.columns)[:300]}. Name them "
            "with --map THEIRS=OURS. Flares need start_time and one of "
            f"{', '.join(list(FLARE_COLUMNS)[2:])}. Proton events need onset_time and may have "
            f"{', '.join(list(EVENT_COLUMNS)[2:])}."
        )
    parsed = layout.parse(renamed, date_order)
    _check_flare_times([record for record in parsed.records if isinstance(record, Flare)])
    pairs = zip(table.columns, renamed.columns, strict=True)
    parsed.unused_columns = [theirs for theirs, ours in pairs if theirs and not ours]
    return parsed


def _check_flare_times(flares: list[Flare]) -> None:
    if len(flares) > 1 and not any(f.start_time.hour or f.start_time.minute for f in flares):
        raise FlarecatError("the start column has dates only; --map it to date, and the time too")
    rises = [flare.peak_time - flare.start_time for flare in flares if flare.peak_time]
    if len(rises) > 1 and median_low(rises) > timedelta(hours=6):
        raise FlarecatError(
            "most rows peak over six hours after they start, as proton events do and flares do "
            "not. If they are events, --map their start to onset_time."
        )


def _our_names(theirs: list[str], columns: dict[str, str], mapped: Mapping[int, str]) -> list[str]:
    plain = ["" if n in mapped else plain_name(name) for n, name in enumerate(theirs)]
    ours = [""] * len(theirs)
    for name in columns:
        spellings = _spellings(columns, name)
        chosen = [n for n, target in mapped.items() if plain_name(target) in spellings]
        best = next((spelling for spelling in spellings if spelling in plain), None)
        for n in chosen or [n for n, spelling in enumerate(plain) if spelling == best]:
            ours[n] = name
    return ours


def _flare(flux_scale: str | None, row: Row) -> Flare:
    start = row.start("start_time", "date")
    name, class_flux = row.flare_class("reported_class")
    flux = row.positive("peak_flux_wm2") or class_flux
    if "reported_class" in row.names and not row.text("reported_class") and not flux:
        raise NotWanted("no GOES class")  # HEK mixes in optical and EUV flares.
    if flux and flux > 0.1:
        raise ValueError(f"peak_flux_wm2 {flux:g} is too large to be in W/m²")
    satellite = fields.satellite(row.text("satellite"))
    fluence = row.positive("fluence_jm2")
    if re.search(r"E-0?$", row.text("fluence_jm2"), re.IGNORECASE):
        fluence = None
        row.notes.append(f"fluence_jm2 {row.text('fluence_jm2')!r}: the exponent is cut short")
    in_degrees = row.degrees("latitude_deg", "longitude_deg")
    position = (
        row.get("position", positions.from_text)
        or (None if in_degrees == (0, 0) else in_degrees)  # HEK's unknown.
        or row.arcsec("x_arcsec", "y_arcsec", start)
    )
    label = row.text("caused_spe")
    latitude, longitude = position or (None, None)
    return Flare(
        *row.notes.in_order(start, row.time("peak_time", start), row.time("end_time", start)),
        flux_scale == "operational" if flux_scale else scale.is_operational(satellite, start),
        name,
        flux,
        fluence,
        satellite,
        latitude,
        longitude,
        row.region("active_region", start),
        required("caused_spe", fields.flag, label) if label else None,
        note=row.notes.text(),
    )


def _event(row: Row) -> Event:
    start = row.start("onset_time", "date")
    pfu = row.positive("peak_pfu")
    if pfu is not None and pfu < SPE_THRESHOLD_PFU:
        raise NotWanted(f"{pfu:g} pfu is below the threshold of {SPE_THRESHOLD_PFU}")
    flare_time, flare_class = noaa.named_flare(row.text("flare"), start, row.notes)
    if times.is_clock(row.text("flare_time")):  # The last such time of day before the onset.
        since_midnight = row.get("flare_time", times.clock)
        if since_midnight is not None:
            on_the_day = datetime.combine(start, time()) + since_midnight
            flare_time = on_the_day - timedelta(days=on_the_day > start + timedelta(hours=1))
    else:
        flare_time = row.time("flare_time") or flare_time
    return Event(
        start,
        row.time("peak_time", start),
        pfu,
        flare_time,
        row.flare_class("flare_class")[0] or flare_class,
        noaa.is_far_side(row.text("position")) or noaa.is_far_side(row.text("flare")),
        row.notes.text(),
    )

"""Users' own tables of flares: exports of HEK, SolarSoft, SunPy or flarecat, and any other."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from statistics import median_low

from flarecat_catalog import scale, store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.records.flare import Flare
from flarecat_catalog.targets import TARGETS
from flarecat_ingest.kinds.flares.flux_scale import declared_scale, shown_scale
from flarecat_ingest.kinds.flares.users_columns import (
    COLUMNS,
    LABELS,
    NO_VALUES,
    check_class_is_the_rows_own,
    check_longitudes,
    claim,
    find_class_by_its_values,
    find_class_number,
    has_donkis_ids,
)
from flarecat_ingest.kinds.named_table import NamedTable, UsersTable
from flarecat_ingest.kinds.own_exports import looks_exported
from flarecat_ingest.kinds.thermal import users_table as thermal
from flarecat_ingest.kinds.thermal.units import Quantity, Unit
from flarecat_ingest.lists.options import OWN_EXPORT, ListOptions
from flarecat_ingest.reading import fields, places
from flarecat_ingest.reading.columns import Vocabulary
from flarecat_ingest.reading.records import NotWanted, Parsed, required
from flarecat_ingest.reading.rows import Row
from flarecat_ingest.sources import donki

_SEES_GOES_FLARES = re.compile(r"GOES|XR[AS]|SXI|SWPC|SEC|SSW|NOAA|^G\d", re.IGNORECASE)
_SIZES = {"reported_class", "peak_flux_wm2", "fluence_jm2"}


@dataclass(frozen=True)
class _Reading:
    """What holds for every row of one table."""

    options: ListOptions
    flux_scale: str | None
    class_is_true: bool
    """Its one class is our `goes_class`, and not the class that was listed."""
    flux_factor: float
    fluence_factor: float
    is_export: bool
    fluence_is_true: bool
    """We export it on the true scale, beside a class on either."""
    times_by_id: dict[str, tuple[datetime, datetime | None]]
    """Each flare's start and peak, if the rows name their flares by id."""
    thermal_units: dict[Quantity, Unit]


def read(named: NamedTable) -> Parsed | None:
    units = thermal.find_columns(named)
    find_class_by_its_values(named)
    find_class_number(named)
    key = _naming_column(named, is_thermal=bool(units))
    options, found = named.options, set(named.positions) - NO_VALUES
    if key is None or found <= {key}:  # It must name a flare, and say something of it.
        return None
    if units and not found & _SIZES and (options.since or options.until):
        raise UsageError("--since and --until do not apply to a table of temperatures")

    labelled = found & LABELS
    if options.target and labelled and TARGETS[options.target].column not in labelled:
        raise UsageError(
            f"--target {options.target} does not say what {named.heading(min(labelled))} holds; "
            f"--map it to {TARGETS[options.target].column}"
        )
    check_longitudes(named)
    check_class_is_the_rows_own(named)
    declared = declared_scale(named)
    parsed = named.parse(partial(_flare, _reading(named, declared.name, units)))
    shown = shown_scale(named, declared, parsed.records)
    if shown.name != declared.name:
        parsed = named.parse(partial(_flare, _reading(named, shown.name, units)))
    if _is_export(named, shown.name):
        named.layout = OWN_EXPORT
    elif has_donkis_ids(named):  # Under any headings, its flares were picked for their effects.
        named.layout = donki.SOURCE.name
    if found & _SIZES:
        parsed.understood["flux scale"] = str(shown)
    if units:
        parsed.understood["units"] = ", ".join(
            f"{named.heading(quantity.column)} in {unit}" for quantity, unit in units.items()
        )
        thermal.check_rows_are_flares(parsed.records)
    _check_times(parsed.records)
    return parsed


def _naming_column(named: NamedTable, *, is_thermal: bool) -> str | None:
    """Which column names the flare. Only a correction or thermal values may lack the start."""
    positions, corrects = named.positions, named.options.override
    naming = ["start_time", "peak_time", "flare_id"] if corrects or is_thermal else ["start_time"]
    key = next((name for name in naming if name in positions), None)
    if is_thermal and key != "start_time" and not corrects:
        for name in *_SIZES, "goes_class", "class_number":  # Without a start, a row is no listing.
            positions.pop(name, None)
    if is_thermal and key is None and (place := thermal.lone_time(named)) is not None:
        if positions.get("date") == place:
            del positions["date"]
        key, positions["start_time"] = "start_time", place
    if key != "flare_id":
        positions.pop("flare_id", None)
    return key


def _is_export(named: NamedTable, flux_scale: str | None) -> bool:
    """We never export `goes_class` as it was listed, where that differs from the true one."""
    exported = looks_exported(named, "flare_id", "start_time")
    return exported and (flux_scale == "true" or named.heading("reported_class") != "goes_class")


def _reading(named: NamedTable, flux_scale: str | None, units: dict[Quantity, Unit]) -> _Reading:
    return _Reading(
        options=named.options,
        flux_scale=flux_scale,
        class_is_true=flux_scale == "true" and named.called("reported_class") != "reportedclass",
        flux_factor=named.unit_factor("peak_flux_wm2", "W/m2"),
        fluence_factor=named.unit_factor("fluence_jm2", "J/m2"),
        is_export=_is_export(named, flux_scale),
        fluence_is_true=named.heading("fluence_jm2") == "fluence_jm2" and not named.options.scale,
        times_by_id=_times_by_id(named),
        thermal_units=units,
    )


def _times_by_id(named: NamedTable) -> dict[str, tuple[datetime, datetime | None]]:
    ids = [cell for cell in named.cells("flare_id") if re.fullmatch("[0-9]{1,18}", cell)]
    if not ids:
        return {}
    with store.reading(named.db) as session:
        found = session.rows(
            "select i.flare_id, f.start_time, f.peak_time from flare_ids i "
            "join adopted_flares f on f.flare_id = i.current_id "
            "where i.flare_id in (select unnest(cast(string_to_array($1, ',') as bigint[])))",
            ",".join(ids),
        )
    return {str(flare_id): (start, peak) for flare_id, start, peak in found}


def _check_times(flares: list[Flare]) -> None:
    if len(flares) > 1 and not any(f.start_time.hour or f.start_time.minute for f in flares):
        raise FlarecatError("the start column has dates only; --map it to date, and the time too")
    rises = [flare.peak_time - flare.start_time for flare in flares if flare.peak_time]
    if len(rises) > 1 and median_low(rises) > timedelta(hours=6):
        raise FlarecatError(
            "most rows peak over six hours after they start, as proton events do and flares do "
            "not. If they are events, --map their start to onset_time."
        )


def _flare(reading: _Reading, row: Row) -> Flare:
    start, peak, end = _times(reading, row)
    satellite = fields.satellite(row.text("satellite")) or reading.options.satellite
    listed_as_operational = scale.is_operational(satellite, start)
    operational = listed_as_operational
    if reading.flux_scale:
        operational = reading.flux_scale == "operational"
    name, flux = _size(reading, row)
    if reading.class_is_true and listed_as_operational and not reading.options.scale:
        name = None  # It is not the class that was listed that day.

    fluence = row.positive("fluence_jm2")
    if re.search(r"E-0?$", row.text("fluence_jm2"), re.IGNORECASE):
        fluence = None
        row.notes.append(f"fluence_jm2 {row.text('fluence_jm2')!r}: the exponent is cut short")
    if fluence:
        fluence *= reading.fluence_factor
        if reading.fluence_is_true and operational:
            fluence *= scale.OPERATIONAL_LONG
    latitude, longitude = places.place(row, start)
    beside = places.region_beside_position(row)
    region = row.region("active_region", start)
    labels = {
        f"stated_{name}": required(target.column, fields.flag, text)
        for name, target in TARGETS.items()
        if target.column in row.names and (text := row.text(target.column))
    }
    if row.text("settled").lower() in ("false", "0"):  # Stating its negatives would settle them.
        labels = {name: caused for name, caused in labels.items() if caused}
    if reading.options.target and TARGETS[reading.options.target].column not in row.names:
        labels[f"stated_{reading.options.target}"] = True  # It is a list of that target's parents.
    measured = thermal.thermal_values(reading.thermal_units, row, start)
    return Flare(
        start,
        peak,
        end,
        operational,
        name,
        flux,
        fluence,
        satellite,
        latitude,
        longitude,
        region or row.notes.attempt("region", partial(fields.region, start.year), beside),
        peak_saturated=row.get("peak_saturated", fields.flag),
        note=row.notes.text(),
    )._replace(**labels, **measured)  # type: ignore[arg-type]


def _times(reading: _Reading, row: Row) -> tuple[datetime, datetime | None, datetime | None]:
    corrects, listed_peak = reading.options.override, None
    if "flare_id" in row.names:
        if row.text("flare_id") not in reading.times_by_id:
            raise FlarecatError(f"the catalogue has no flare {row.text('flare_id')!r}")
        start, listed_peak = reading.times_by_id[row.text("flare_id")]
    elif not row.text("start_time") and (corrects or "start_time" not in row.names):
        start = row.start("peak_time", "date")
    else:
        start = row.start("start_time", "date")
    peak, end = row.time("peak_time", start), row.time("end_time", start)
    if not corrects:  # Two flares may start in one minute.
        peak = peak or listed_peak
    if end == start and peak and peak > start:
        row.notes.append("the end only repeats the start")
        end = None
    return row.notes.in_order(start, peak, end)


def _size(reading: _Reading, row: Row) -> tuple[str | None, float | None]:
    """The class as listed, and the flux."""
    if len(row.text("reported_class")) == 1:
        row.cells[row.names["reported_class"]] += row.text("class_number")
    name, class_flux = row.flare_class("reported_class")
    true_name, true_flux = (name, class_flux) if reading.class_is_true else (None, None)
    if "goes_class" in row.names and reading.flux_scale == "true":
        true_name, true_flux = row.flare_class("goes_class")
        class_flux = true_flux
    flux = row.positive("peak_flux_wm2")
    flux = flux and flux * reading.flux_factor
    if flux and flux > 0.1:
        raise ValueError(f"peak_flux_wm2 {flux:g} is too large to be in W/m²")
    if reading.options.override and flux and true_flux and scale.goes_class(flux) != true_name:
        raise FlarecatError(f"{true_name} is not the class of {flux:g} W/m²; give only one of them")
    flux = flux or class_flux
    if not (flux or row.text("reported_class") or reading.options.override or reading.is_export):
        # HEK mixes in optical and EUV flares.
        instrument = row.text("instrument")
        if instrument and not _SEES_GOES_FLARES.search(instrument):
            raise NotWanted(f"seen by {instrument[:40]}, and without a GOES class")
        if "reported_class" in row.names:
            raise NotWanted("no GOES class")
    return name, flux


TABLE = UsersTable(
    Vocabulary(
        COLUMNS,
        "flare goes xray sxr",
        {
            "reported_class": fields.flare_class,
            "active_region": fields.could_be_region,
            **places.TESTS,
        },
    ),
    "start_time and one of " + ", ".join(n for n in list(COLUMNS)[2:] if n not in NO_VALUES),
    "flr?|xra|((solar|x-?ray) )?flares?",
    claim,
    read,
    ("scale", "satellite", "target"),
)

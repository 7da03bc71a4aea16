"""Light curves in any table: a user's own, SolarSoft's export, and SWPC's lists and feed."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import numpy as np

from flarecat_ingest.reading import series_cells, times
from flarecat_ingest.reading.columns import with_parts_joined
from flarecat_ingest.reading.files import read_bytes
from flarecat_ingest.reading.options import ReadOptions
from flarecat_ingest.reading.tables import Table, plain_name, read_table
from flarecat_ingest.series.xrays.curve import MAX_FLUX_WM2, Floats, LightCurve, make_curve
from flarecat_ingest.series.xrays.readers import columns
from flarecat_ingest.series.xrays.readers.satellites import is_operational, satellite_of

# Cells are held as Python strings, at over 20 times their size.
MAX_TABLE_BYTES = 30 << 20
# Since then SolarSoft gives true fluxes for GOES-8 to 15.
SOLARSOFT_TRUE_SINCE = datetime(2020, 10, 1)
_SOLARSOFT = "GOES data for time interval"


def read(path: Path, options: ReadOptions, _spans: Floats | None) -> Iterator[LightCurve]:
    known = columns.KNOWN_NAMES.union(map(plain_name, options.columns))
    table = read_table(read_bytes(path, MAX_TABLE_BYTES), known)
    if not table.rows:
        raise ValueError("it has no samples")
    if "Background is subtracted" in table.preamble:
        raise ValueError("its background is subtracted already; export the fluxes as measured")
    mapped = table.positions_of(options.columns)
    table = with_parts_joined(table)
    names = table.columns[:3] if _SOLARSOFT in table.preamble else table.columns  # Not derivatives.
    positions = columns.find_columns(names, mapped)
    values, energies = series_cells.values_by_role(table, positions, options)
    for role in values.keys() & {"short", "long", "flux"}:
        values[role] *= table.unit_factor(names[positions[role]], "W/m2")
    is_feed = "long" not in values
    if is_feed:
        values = _paired_channels(values, energies)
    stated = re.findall(r"(?i)\bgoes[ _-]?\d\d?\b", table.preamble)
    for curve in by_satellite(path, options, table.lines, values, stated):
        operational = is_feed or _is_operational(table, curve.satellite)
        yield curve.on_true_scale(is_operational(options, curve.satellite, operational))


def by_satellite(
    path: Path,
    options: ReadOptions,
    lines: Sequence[int],
    values: dict[str, Floats],
    labels: Sequence[str] = (),
) -> Iterator[LightCurve]:
    """A table's columns, by role, as one curve for each satellite."""
    seconds, short, long = values["time"], values["short"], values["long"]
    if (long > MAX_FLUX_WM2).sum() > len(long) / 2:
        raise ValueError("most of its fluxes are too large to be in W/m²")
    if (short > long).sum() > 0.9 * len(long):
        raise ValueError("its short channel is above its long one; if they are swapped, use --map")
    satellites = values.get("satellite")
    if satellites is None or np.isnan(satellites).all():
        satellites = np.full(len(seconds), satellite_of(path, options, *labels))
    if (unplaced := np.isnan(satellites + seconds) & (long > 0)).any():
        raise ValueError(
            f"line {lines[int(unplaced.argmax())]}: a flux but no time or no satellite"
        )
    for flag in values.keys() & {"short_flag", "long_flag"}:
        long = np.where(values[flag] == 0, long, np.nan)
    for number in np.unique(satellites[~np.isnan(satellites)]):
        if number not in range(1, 100):
            raise ValueError(f"satellite {number:g} is no GOES number")
        rows, satellite = satellites == number, satellite_of(path, options, f"GOES-{number:g}")
        curve = make_curve(satellite, str(path), seconds[rows], short[rows], long[rows])
        if len(curve) < 0.5 * rows.sum():
            raise ValueError("most rows have an impossible time, or the same time as another")
        yield curve


def _paired_channels(values: dict[str, Floats], energies: list[str]) -> dict[str, Floats]:
    """SWPC's feed has a row for each channel; this has one for each time and satellite."""
    keys = [role for role in ("time", "satellite") if role in values]
    moments, moment_of_row = np.unique([values[key] for key in keys], axis=1, return_inverse=True)
    paired = dict(zip(keys, moments, strict=True))
    roles = {energy: columns.role_of(energy) for energy in set(energies)}
    if not {"short", "long"} <= set(roles.values()):
        raise ValueError(
            "it needs the X-ray bands 0.05-0.4nm and 0.1-0.8nm, and has "
            + ", ".join(sorted(roles))[:200]
        )
    for channel in "short", "long":
        rows = np.array([roles[energy] == channel for energy in energies], bool)
        paired[channel] = np.full(moments.shape[1], np.nan)
        paired[channel][moment_of_row.ravel()[rows]] = values["flux"][rows]
    return paired


def _is_operational(table: Table, satellite: int) -> bool | None:
    """Whether the table's publisher kept the operational scale. A user's own table has not."""
    if _SOLARSOFT in table.preamble:
        written = re.search(r"Current time: *(\S+)", table.preamble)
        if satellite < 8:
            return True
        return written is not None and times.TimeReader()(written[1]) < SOLARSOFT_TRUE_SINCE
    return ":Data_list:" in table.preamble or columns.is_ngdcs(table.columns)

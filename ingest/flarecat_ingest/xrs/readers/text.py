"""Light curves as CSV, TSV, JSON or Excel tables, SWPC's live feed among them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from flarecat_catalog import scale
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.reading import fields, times
from flarecat_ingest.reading.tables import Table, plain_name, read_table
from flarecat_ingest.xrs.curve import MAX_FLUX_WM2, Floats, LightCurve, light_curve
from flarecat_ingest.xrs.readers.columns import ROLES, find_columns
from flarecat_ingest.xrs.readers.limits import satellite_in

# Cells are held as Python strings, at over 20 times their size.
MAX_TEXT_BYTES = 30 << 20
LIVE_CHANNELS = "0.05-0.4nm", "0.1-0.8nm"
EPOCH = datetime(1970, 1, 1)


def read(path: Path) -> Iterator[LightCurve]:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ValueError(f"it is over the limit of {MAX_TEXT_BYTES >> 20} MiB; use typed Parquet")
    table = read_table(path.read_bytes(), ROLES)
    cells = _cells(table)

    def column(role: str, convert: Callable[[str], float | None]) -> Floats:
        values = np.full(len(table.rows), np.nan)
        for row, cell in enumerate(cells[role]):
            try:
                if cell.lower() not in fields.MISSING:
                    values[row] = convert(cell)
            except ValueError:
                raise ValueError(
                    f"line {table.lines[row]}: cannot read {role} {cell[:40]!r}"
                ) from None
        return values

    fluxes = [cell for role in ("short", "long", "flux") for cell in cells.get(role, ())]
    number = fields.NumberReader(fluxes, default_mark=table.decimal_mark)
    seconds = column("time", _time_reader(cells["time"]))
    satellites = column("satellite", _satellite) if "satellite" in cells else None
    if "long" in cells:
        short, long = column("short", number), column("long", number)
        yield from by_satellite(path, table.lines, satellites, seconds, short, long)
    elif satellites is None:
        raise ValueError("SWPC's feed has a satellite in each record, and this has none")
    else:
        yield from _live(path, satellites, seconds, column("flux", number), cells["energy"])


def by_satellite(
    path: Path,
    lines: Sequence[int],
    satellites: Floats | None,
    seconds: Floats,
    short: Floats,
    long: Floats,
) -> Iterator[LightCurve]:
    """A plain table's rows, whose fluxes are on the true scale."""
    if (long > MAX_FLUX_WM2).sum() > len(long) / 2:
        raise ValueError("most of its fluxes are too large to be in W/m²")
    if satellites is None:
        satellites = np.full(len(seconds), satellite_in(path.name))
    if (unplaced := np.isnan(satellites + seconds) & (long > 0)).any():
        line = lines[int(unplaced.argmax())]
        raise ValueError(f"line {line}: a flux but no time or no satellite")
    for satellite in _distinct(satellites):
        rows = satellites == satellite
        curve = light_curve(satellite, str(path), seconds[rows], short[rows], long[rows])
        if len(curve) < 0.5 * rows.sum():
            raise ValueError("most rows have an impossible time, or the same time as another")
        yield curve


def _live(
    path: Path, satellites: Floats, seconds: Floats, flux: Floats, energies: list[str]
) -> Iterator[LightCurve]:
    in_channel = [np.array([energy == name for energy in energies]) for name in LIVE_CHANNELS]
    for satellite in _distinct(satellites):
        ours = satellites == satellite
        moments = np.unique(seconds[ours])
        short, long = channels = np.full((2, len(moments)), np.nan)
        for channel, rows in zip(channels, in_channel, strict=True):
            channel[moments.searchsorted(seconds[ours & rows])] = flux[ours & rows]
        if satellite < scale.FIRST_TRUE_SCALE_SATELLITE:
            short, long = short / scale.OPERATIONAL_SHORT, long / scale.OPERATIONAL_LONG
        yield light_curve(satellite, str(path), moments, short, long)


def _distinct(satellites: Floats) -> list[int]:
    numbers = np.unique(satellites[~np.isnan(satellites)])
    if len(wrong := np.setdiff1d(numbers, np.arange(1, 100))):
        raise ValueError(f"satellite {wrong[0]:g} is no GOES number")
    return [int(number) for number in numbers]


def _cells(table: Table) -> dict[str, list[str]]:
    """Each role's column, with a date column joined to the times of day."""
    # pandas writes an index of times under no name.
    names = table.columns
    if names[:1] == [""] and not {"time", "date"} & {ROLES.get(plain_name(n)) for n in names}:
        names = ["time", *names[1:]]
    for line, row in zip(table.lines, table.rows, strict=True):
        if any(row[len(names) :]):
            raise ValueError(f"line {line}: {len(row)} cells under {len(names)} column names")
    cells = {
        role: [row[position] if position < len(row) else "" for row in table.rows]
        for role, position in find_columns(names).items()
    }
    if "date" in cells:
        pairs = zip(cells["date"], cells["time"], strict=True)
        cells["time"] = [
            f"{day.removesuffix(' 00:00')} {time}" if times.is_clock(time) else time
            for day, time in pairs
        ]
    return cells


def _time_reader(cells: list[str]) -> Callable[[str], float]:
    read_time = times.TimeReader(cells)

    def seconds(cell: str) -> float:
        try:
            return (read_time(cell) - EPOCH).total_seconds()
        except FlarecatError:
            raise FlarecatError(f"{cell!r} is ambiguous; write dates as YYYY-MM-DD") from None

    return seconds


def _satellite(cell: str) -> float:
    with suppress(ValueError):
        return float(cell)
    if (number := fields.satellite(cell)) is None:
        raise ValueError(cell)
    return number

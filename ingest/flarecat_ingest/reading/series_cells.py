"""The cells of a table in time, as columns of numbers."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import numpy as np

from flarecat_ingest.minutes import Floats
from flarecat_ingest.reading import fields, times, zones
from flarecat_ingest.reading.options import ReadOptions
from flarecat_ingest.reading.tables import Table, plain_name

EPOCH = datetime(1970, 1, 1)

OnFault = Callable[[int, str], object]
"""Is given a bad cell's line and the cause. If it returns, the cell is unknown."""


def refuse(line: int, cause: str) -> None:
    raise ValueError(f"line {line}: {cause}") from None


def zone_of(table: Table, heading: str, options: ReadOptions) -> str:
    """That of the times under `heading`."""
    return options.zone_name([heading, table.units.get(heading, "")], table.preamble)


def satellite_number(cell: str) -> float:
    with suppress(ValueError):
        return float(cell)
    if (number := fields.satellite(cell)) is None:
        raise ValueError(cell)
    return number


def values_by_role(
    table: Table,
    positions: dict[str, int],
    options: ReadOptions,
    read_satellite: Callable[[str], float] = satellite_number,
    on_fault: OnFault = refuse,
) -> tuple[dict[str, Floats], list[str]]:
    """The columns as numbers, with `time` in seconds since 1970; and the cells of any `energy`."""
    cells = _cells_by_role(table, positions)
    values = {"time": _seconds(table, table.columns[positions["time"]], cells, options, on_fault)}
    of_numbers = sorted(cells.keys() - {"time", "date", "energy", "satellite"})
    read_number = fields.NumberReader(
        (cell for role in of_numbers for cell in cells[role]), default_mark=table.decimal_mark
    )
    for role in of_numbers:
        values[role] = _numbers(table.lines, role, cells[role], read_number, on_fault)
    if "satellite" in cells:
        values["satellite"] = _numbers(
            table.lines, "satellite", cells["satellite"], read_satellite, on_fault
        )
    return values, cells.get("energy", [])


def seconds_of(stamps: np.ndarray) -> Floats:
    """NumPy's times as seconds since 1970, and NaT as NaN."""
    return (stamps - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _cells_by_role(table: Table, positions: dict[str, int]) -> dict[str, list[str]]:
    width = len(table.columns)
    for line, row in zip(table.lines, table.rows, strict=True):
        if any(row[width:]):
            raise ValueError(f"line {line}: {len(row)} cells under {width} column names")
        if line in table.set_aside:
            raise ValueError(f"line {line} has other column names than the header; split the file")
    return {
        role: [row[position] if position < len(row) else "" for row in table.rows]
        for role, position in positions.items()
    }


def _seconds(
    table: Table, heading: str, cells: dict[str, list[str]], options: ReadOptions, on_fault: OnFault
) -> Floats:
    """Since 1970, from the cells of `time`, which are under `heading`, and of any `date`."""
    zone = zones.time_zone(zone_of(table, heading, options))
    order = options.date_order or ("mjd" if plain_name(heading) == "mjd" else None)
    read = times.TimeReader([*cells["time"], *cells.get("date", ())], order, zone)
    days = cells.get("date") or [""] * len(table.lines)
    values = np.full(len(table.lines), np.nan)
    for row, (line, cell) in enumerate(zip(table.lines, cells["time"], strict=True)):
        try:
            if cell.lower() not in fields.MISSING:
                values[row] = (read.on_day(days[row], cell) - EPOCH).total_seconds()
        except ValueError as error:
            on_fault(line, f"cannot read time {cell[:40]!r}: {error}")
    return values


def _numbers(
    lines: list[int],
    role: str,
    cells: list[str],
    convert: Callable[[str], float | None],
    on_fault: OnFault,
) -> Floats:
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        try:
            if cell.lower() not in fields.MISSING:
                values[row] = convert(cell)
        except ValueError:
            on_fault(lines[row], f"cannot read {role} {cell[:40]!r}")
    return values

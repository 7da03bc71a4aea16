"""The columns of a file of proton flux, as numbers. Times are in seconds since 1970."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.minutes import DAY_MIN, Floats
from flarecat_ingest.reading import files, series_cells, zones
from flarecat_ingest.reading.columns import with_parts_joined
from flarecat_ingest.reading.options import ReadOptions
from flarecat_ingest.reading.protons import columns
from flarecat_ingest.reading.protons.columns import FLUXES, Body
from flarecat_ingest.reading.series_cells import OnFault
from flarecat_ingest.reading.tables import Table, plain_name, read_table

# Forty years fit in one CSV or Parquet file that Arrow reads.
MAX_FILE_BYTES, MAX_ROWS = 384 << 20, 6_000_000
# Any other table is held as Python strings, at over 20 times its size.
_MAX_UNTYPED_BYTES = 30 << 20

_MAY_HOLD_FLUX = re.compile(rb"(?i)[a-z>=][ _]?[15]00?(?!\d)|[15]00?\W?mev|_flux_ic|Z,.*GOES")
# A logarithm, or a flux through a square metre.
_OF_ANOTHER_UNIT = re.compile(r"(?i)(?<![a-z0-9])(log|ln\b|m\W*[2²])")
_FIRST_ROWS = re.compile(rb'(?m)(^"?\d[^\0\n]*\n){30}')
_OF_NCEI_OR_THE_FEED = re.compile(rb'float (p3_flux_ic|ZPGT10E)\(|"energy": *"(>|\\u003e)=10 MeV"')


class Columns(NamedTuple):
    values: dict[str, Floats]
    """By role."""
    lines: Sequence[int]
    understood: dict[str, str]


def holds_flux(path: Path, options: ReadOptions) -> bool:
    """By its first bytes or its column names; False for a file that cannot be read."""
    if columns.maps_to_flux(options.columns):
        return True
    try:
        head = files.read_head(path)
        kind = files.kind_of(head)
        if _OF_NCEI_OR_THE_FEED.search(head):
            return True
        if kind not in (files.PARQUET, files.WORKBOOK) and not _MAY_HOLD_FLUX.search(
            head.replace(b"\0", b"")
        ):
            return False
        data = head if kind == files.TEXT else files.read_bytes(path, MAX_FILE_BYTES)
        top = _top(columns.body_of(data).data, options)
    except (FlarecatError, OSError, ValueError):
        return False
    roles = list(map(columns.role_of, top.columns))
    if "energy" in roles and "flux" in roles:
        energies = set(top.sample(roles.index("energy")))
        return columns.names_flux([*top.columns, *energies])
    return columns.names_flux(top.columns) and not _is_days_apart(top, options)


def _is_days_apart(top: Table, options: ReadOptions) -> bool:
    """A list of events may have no more than a date and a flux either."""
    with suppress(FlarecatError, ValueError):
        table = with_parts_joined(top)
        positions = columns.find_columns(table, top.positions_of(options.columns))
        of_time = {role: positions[role] for role in positions.keys() & {"time", "date"}}
        values, _ = series_cells.values_by_role(table, of_time, replace(options, time_zone="UTC"))
        steps = np.diff(np.unique(values["time"]))
        return bool(len(steps) and np.median(steps) > 60 * DAY_MIN)
    return False


def read_columns(body: Body, options: ReadOptions, on_fault: OnFault) -> Columns:
    top = _top(body.data, options)
    mapped = top.positions_of(options.columns)
    table = with_parts_joined(top)
    positions = columns.find_columns(table, mapped)
    headings = {role: table.columns[position] for role, position in positions.items()}
    for role in headings.keys() & {*FLUXES.values(), "flux"}:
        stated = f"{headings[role]} {table.units.get(headings[role], '')}".strip()
        if _OF_ANOTHER_UNIT.search(stated):
            raise FlarecatError(f"{stated!r} is not in pfu, or protons/(cm² s sr); convert it")
    zone = series_cells.zone_of(table, headings["time"], options)
    understood = {
        "columns": ", ".join(
            f"{heading or '(unnamed)'} as {role}" for role, heading in headings.items()
        ),
        "time zone": zone,
    }
    if zones.time_zone(zone) is UTC and positions.keys().isdisjoint(["date", "energy"]):
        # The reader of cells takes over, and says what is wrong if anything is.
        with suppress(pa.ArrowException):
            if values := _typed(body.data, top, positions):
                first = (top.lines or [1])[0] + body.lines_above
                return Columns(values, range(first, first + len(values["time"])), understood)
    table = with_parts_joined(_whole(body.data, options))
    table = replace(table, lines=[line + body.lines_above for line in table.lines])
    return Columns(_from_cells(table, positions, options, on_fault), table.lines, understood)


def _top(data: bytes, options: ReadOptions) -> Table:
    """The header and the first rows, without reading the rest where the format allows."""
    kind = files.kind_of(data)
    if kind == files.PARQUET:
        from pyarrow import parquet

        return Table(parquet.read_schema(pa.BufferReader(data)).names, [], [])
    if kind == files.TEXT and (rows := _FIRST_ROWS.search(data[: files.HEAD_BYTES])):
        data = data[: rows.end()]
    elif kind == files.TEXT and len(data) >= files.HEAD_BYTES:  # Perhaps in UTF-16.
        text = files.decode(data[: files.HEAD_BYTES])
        data = text[: text.rfind("\n") + 1].encode()
    return _whole(data, options)


def _whole(data: bytes, options: ReadOptions) -> Table:
    if len(data) > _MAX_UNTYPED_BYTES:
        raise FlarecatError(
            f"over {_MAX_UNTYPED_BYTES >> 20} MiB, it must be Parquet, or CSV with ISO times in "
            "UTC, plain numbers and even rows; mend it or split it"
        )
    return read_table(data, columns.KNOWN_NAMES.union(map(plain_name, options.columns)))


def _typed(data: bytes, top: Table, positions: dict[str, int]) -> dict[str, Floats] | None:
    """The columns as Arrow reads them, which is many times faster than cell by cell."""
    from pyarrow import csv, parquet

    kind = files.kind_of(data)
    if kind == files.PARQUET:
        file = parquet.ParquetFile(pa.BufferReader(data))
        _check_rows(file.metadata.num_rows)
        names = [top.columns[position] for position in positions.values()]
        batches = file.iter_batches(columns=names, use_threads=False)
    elif kind == files.TEXT and top.rows and top.decimal_mark == ".":
        _check_rows(data.count(b"\n"))
        every = [str(position) for position in range(len(top.columns))]
        names = [every[position] for position in positions.values()]
        types = {
            name: pa.string() if role == "satellite" else pa.float32()
            for role, name in zip(positions, names, strict=True)
            if role != "time"
        }
        batches = csv.open_csv(
            pa.BufferReader(data),
            csv.ReadOptions(use_threads=False, skip_rows=top.lines[0] - 1, column_names=every),
            convert_options=csv.ConvertOptions(include_columns=names, column_types=types),
        )
    else:
        return None
    parts = defaultdict(list)
    for batch in batches:
        for role, name in zip(positions, names, strict=True):
            parts[role].append(_as_numbers(role, batch[name]))
    return {role: np.concatenate(parts.pop(role)) for role in list(parts)}


def _as_numbers(role: str, column: pa.Array) -> Floats:
    if role == "satellite":
        coded = column.cast(pa.string()).fill_null("").dictionary_encode()
        numbers = np.array(list(map(_satellite, coded.dictionary.to_pylist())), np.float32)
        return numbers[coded.indices.to_numpy()]
    if role != "time":
        return np.array(column.cast(pa.float32(), safe=False))
    if not pa.types.is_timestamp(column.type):
        raise pa.ArrowTypeError("the times are not in ISO form")
    return series_cells.seconds_of(np.array(column))


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise FlarecatError(f"{count:,} rows are over the limit of {MAX_ROWS:,}; split the file")


def _from_cells(
    table: Table, positions: dict[str, int], options: ReadOptions, on_fault: OnFault
) -> dict[str, Floats]:
    values, energies = series_cells.values_by_role(table, positions, options, _satellite, on_fault)
    if "energy" in positions:  # SWPC's feed has a row for each energy.
        role_of = {energy: columns.role_of(energy) or "" for energy in set(energies)}
        roles, flux = np.array([role_of[energy] for energy in energies]), values.pop("flux")
        values |= {name: np.where(roles == name, flux, np.nan) for name in FLUXES.values()}
    return values


def _satellite(cell: str) -> float:
    """NaN for a fill value, and for a spacecraft that is no GOES."""
    with suppress(ValueError):
        if (number := series_cells.satellite_number(cell)) in range(1, 100):
            return number
    return np.nan

"""Light curves as typed Parquet, read in parts so that any span of years fits in memory."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from flarecat_ingest.reading.options import ReadOptions
from flarecat_ingest.reading.series_cells import seconds_of
from flarecat_ingest.reading.tables import Table
from flarecat_ingest.reading.zones import time_zone
from flarecat_ingest.series.xrays.curve import Floats, LightCurve
from flarecat_ingest.series.xrays.readers import table
from flarecat_ingest.series.xrays.readers.columns import find_columns, is_ngdcs
from flarecat_ingest.series.xrays.readers.limits import seekable
from flarecat_ingest.series.xrays.readers.satellites import is_operational

PART_ROWS = 200_000
MAX_ROWS = 100_000_000
MAX_ROW_GROUP_BYTES = 512 << 20


def column_names(path: Path) -> list[str]:
    return parquet.read_schema(seekable(path)).names


def read(path: Path, options: ReadOptions, spans: Floats | None) -> Iterator[LightCurve]:
    with parquet.ParquetFile(seekable(path), buffer_size=1 << 20, pre_buffer=False) as file:
        schema, meta = file.schema_arrow, file.metadata
        header = Table(schema.names, [], [])
        positions = find_columns(schema.names, header.positions_of(options.columns))
        columns = {role: schema[position] for role, position in positions.items()}
        if (
            not _is_typed(columns)
            or time_zone(options.zone_name([columns["time"].name])) is not UTC
        ):
            yield from table.read(path, options, spans)
            return
        unpacked = (meta.row_group(n).total_byte_size for n in range(meta.num_row_groups))
        if meta.num_rows > MAX_ROWS or max(unpacked, default=0) > MAX_ROW_GROUP_BYTES:
            raise ValueError(
                f"it is over the limit of {MAX_ROWS:,} rows, or of {MAX_ROW_GROUP_BYTES >> 20} "
                "MiB unpacked in a row group"
            )
        seen: dict[int, list[tuple[float, float]]] = defaultdict(list)
        lines, operational = range(1, meta.num_rows + 1), is_ngdcs(schema.names)
        for batch in file.iter_batches(PART_ROWS, columns=[c.name for c in columns.values()]):
            part = {role: _numbers(batch[field.name]) for role, field in columns.items()}
            for role in "short", "long":
                part[role] = part[role] * header.unit_factor(columns[role].name, "W/m2")
            for curve in table.by_satellite(path, options, lines, part):
                first, last = curve.seconds[[0, -1]]
                if any(first < end and start < last for start, end in seen[curve.satellite]):
                    raise ValueError(f"a table of over {PART_ROWS:,} rows must be sorted by time")
                seen[curve.satellite].append((first, last))
                yield curve.on_true_scale(is_operational(options, curve.satellite, operational))
            lines = lines[len(batch) :]


def _is_typed(columns: dict[str, pa.Field]) -> bool:
    others = [field.type for role, field in columns.items() if role != "time"]
    numeric = all(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in others)
    return numeric and "long" in columns and pa.types.is_timestamp(columns["time"].type)


def _numbers(column: pa.Array) -> Floats:
    """Times become seconds since 1970, and nulls NaN."""
    values = column.to_numpy(zero_copy_only=False)
    return seconds_of(values) if values.dtype.kind == "M" else np.asarray(values, np.float64)

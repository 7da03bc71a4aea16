"""Light curves as Parquet, read in parts so that any span of years fits in memory."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from flarecat_ingest.xrs.curve import Floats, LightCurve
from flarecat_ingest.xrs.readers import text
from flarecat_ingest.xrs.readers.columns import find_columns

PART_ROWS = 200_000
MAX_ROWS = 100_000_000
MAX_ROW_GROUP_BYTES = 512 << 20
TICKS_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def read(path: Path) -> Iterator[LightCurve]:
    with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        schema, meta = file.schema_arrow, file.metadata
        # pandas' name for an index without one.
        names = ["time" if _is_time_index(field) else field.name for field in schema]
        columns = {role: schema[position] for role, position in find_columns(names).items()}
        if not _is_typed(columns):
            yield from text.read(path)
            return
        unpacked = (meta.row_group(n).total_byte_size for n in range(meta.num_row_groups))
        if meta.num_rows > MAX_ROWS or max(unpacked, default=0) > MAX_ROW_GROUP_BYTES:
            raise ValueError(
                f"it is over the limit of {MAX_ROWS:,} rows, or of {MAX_ROW_GROUP_BYTES >> 20} "
                "MiB unpacked in a row group"
            )
        spans: dict[int, list[tuple[float, float]]] = defaultdict(list)
        lines = range(1, meta.num_rows + 1)
        for batch in file.iter_batches(PART_ROWS, columns=[c.name for c in columns.values()]):
            part = {role: _numbers(batch[field.name]) for role, field in columns.items()}
            samples = part["time"], part["short"], part["long"]
            for curve in text.by_satellite(path, lines, part.get("satellite"), *samples):
                first, last = curve.seconds[[0, -1]]
                if any(first < end and start < last for start, end in spans[curve.satellite]):
                    raise ValueError(f"a table of over {PART_ROWS:,} rows must be sorted by time")
                spans[curve.satellite].append((first, last))
                yield curve
            lines = lines[len(batch) :]


def _is_time_index(field: pa.Field) -> bool:
    return field.name == "__index_level_0__" and pa.types.is_timestamp(field.type)


def _is_typed(columns: dict[str, pa.Field]) -> bool:
    others = [field.type for role, field in columns.items() if role != "time"]
    numeric = all(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in others)
    return numeric and "long" in columns and pa.types.is_timestamp(columns["time"].type)


def _numbers(column: pa.Array) -> Floats:
    """Times become seconds since 1970, and nulls NaN."""
    if pa.types.is_timestamp(column.type):
        return _numbers(column.cast(pa.int64())) / TICKS_PER_SECOND[column.type.unit]
    return np.asarray(column.to_numpy(zero_copy_only=False), np.float64)

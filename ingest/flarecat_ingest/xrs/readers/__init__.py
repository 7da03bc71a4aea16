"""Light curves from any file that holds them. The format is told by content, not by suffix."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from flarecat_ingest.reading.tables import plain_name
from flarecat_ingest.xrs.readers.columns import is_wide
from flarecat_ingest.xrs.readers.limits import check_file_size, refusing

if TYPE_CHECKING:
    from flarecat_ingest.xrs.curve import LightCurve

_SIGNATURES = {b"\x89HDF": "netcdf", b"SIMPLE ": "sdac", b"PAR1": "parquet"}
_HEAD_BYTES = 16_384


def read_light_curves(path: Path) -> Iterator[LightCurve]:
    """One curve for each satellite; a long Parquet file comes in several parts."""
    with refusing(path, "a light curve"):
        check_file_size(path)
        reader = import_module(f"{__name__}.{_format(_head(path))}")
        curves = filter(len, reader.read(path))
        curve = next(curves, None)
        if curve is None:
            raise ValueError("it has no samples")
    while curve is not None:
        yield curve
        with refusing(path, "a light curve"):
            curve = next(curves, None)


def is_light_curve(path: Path) -> bool:
    """By its first bytes or its column names; False for a file that cannot be opened."""
    try:
        if not path.is_file():
            return False
        head = _head(path)
        if _format(head) == "parquet":
            from pyarrow import parquet

            return is_wide(parquet.read_schema(path).names)
    except (OSError, ValueError, NotImplementedError):
        return False
    # Names are ASCII, so dropping NULs reads UTF-16 too.
    words = re.split(r"""[,;\t|\r\n"]""", head.replace(b"\0", b"").decode("latin-1"))
    is_live_feed = {"timetag", "flux", "energy"} <= set(map(plain_name, words))
    return _format(head) != "text" or is_wide(words) or is_live_feed


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _format(head: bytes) -> str:
    return next((name for start, name in _SIGNATURES.items() if head.startswith(start)), "text")

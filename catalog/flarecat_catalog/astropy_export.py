"""Write a result as ECSV, VOTable or FITS, with the units that its columns' names state."""

import re
import warnings
from pathlib import Path

import duckdb
import numpy as np
from astropy.table import MaskedColumn, Table

from flarecat_catalog.errors import FlarecatError

_UNITS = {
    "_wm2": "W / m2",
    "_jm2": "J / m2",
    "_deg": "deg",
    "_arcsec": "arcsec",
    "_mk": "MK",
    "_1e49": "1e49 cm-3",
    "_kms": "km / s",
    "_pfu": "cm-2 s-1 sr-1",
    "(cadence|duration)_s": "s",
    # On its own, "_min" may be a user's minimum.
    r"(duration|_to_\w+|lead|lead_time|warning|delay)_min": "min",
}


def write_table(relation: duckdb.DuckDBPyRelation, path: Path, format: str) -> None:
    columns = relation.fetchnumpy()
    table = Table([_column(name, values, format) for name, values in columns.items()])
    try:
        with warnings.catch_warnings(action="ignore"):  # Of names that the standards discourage.
            table.write(str(path), format="ascii.ecsv" if format == "ecsv" else format)
    except (ValueError, TypeError) as error:
        raise FlarecatError(f"the result cannot be written as {format}: {error}") from None


def _column(name: str, result: np.ndarray, format: str) -> MaskedColumn:
    unknown, values = np.ma.getmaskarray(result), np.ma.getdata(result)
    if values.dtype.kind not in "bifu":
        return MaskedColumn(_text(values, unknown, format), name, unknown, fill_value="")
    if format == "fits" and values.dtype.kind == "b" and unknown.any():
        values = values.astype(np.int16)  # Astropy would write an unknown label as false.
    if values.dtype == np.int8:  # FITS has no such type.
        values = values.astype(np.int16)
    null = np.iinfo(values.dtype).min if values.dtype.kind == "i" else None
    unit = next((unit for end, unit in _UNITS.items() if re.search(f"{end}$", name)), None)
    return MaskedColumn(values, name, unknown, fill_value=null, unit=unit)


def _text(values: np.ndarray, unknown: np.ndarray, format: str) -> np.ndarray:
    """Strings no wider than they need be; for FITS, which holds only ASCII, bytes."""
    kind = "S" if format == "fits" else "U"
    if values.dtype.kind == "M":
        whole = (values == values.astype("datetime64[s]"))[~unknown].all()
        times = values.astype(f"datetime64[{'s' if whole else 'us'}]")
        return np.where(unknown, np.array("", kind), times.astype(f"{kind}{19 if whole else 26}"))
    cells = list(map(str, np.where(unknown, "", values).tolist()))
    if format == "fits":
        return np.array([cell.encode("ascii", "backslashreplace") for cell in cells], kind)
    return np.array(cells, kind)

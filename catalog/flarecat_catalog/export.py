"""Write a result as CSV, JSON or Parquet."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.session import quote_name, quote_text

if TYPE_CHECKING:
    import pandas as pd

FORMATS = {
    "csv": "format csv, header",
    "json": "format json, array true",
    "parquet": "format parquet",
}

# A spreadsheet would run a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def export(
    result: duckdb.DuckDBPyRelation | pd.DataFrame,
    output: str | os.PathLike[str] | None = None,
    format: str | None = None,
) -> None:
    """Write to `output`, whose suffix is the default format, or to stdout."""
    format = format or Path(output or "").suffix.lower().lstrip(".")
    if format not in FORMATS:
        raise UsageError(f"{output}: name the file .csv, .json or .parquet, or give a --format")
    if output is None and format == "parquet" and sys.stdout.isatty():
        raise UsageError("Parquet is binary: give --output FILE")
    relation = result if isinstance(result, duckdb.DuckDBPyRelation) else duckdb.from_df(result)
    relation = _with_portable_cells(relation, format)
    with tempfile.TemporaryDirectory() as folder:
        # The query runs to its end before the output is touched.
        written = Path(folder, "result")
        relation.query("result", f"copy result to {quote_text(str(written))} ({FORMATS[format]})")
        if output is None:
            with written.open("rb") as data:
                shutil.copyfileobj(data, sys.stdout.buffer)
        else:
            refuse_catalogue(Path(output))
            Path(output).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(written, output)


def refuse_catalogue(output: Path) -> None:
    if output.is_file():
        with output.open("rb") as file:
            if file.read(12).endswith(b"DUCK"):
                raise FlarecatError(f"{output} is a database; name another output file")


def _with_portable_cells(relation: duckdb.DuckDBPyRelation, format: str) -> duckdb.DuckDBPyRelation:
    cells = []
    for position, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1):
        cell = f"#{position}"
        if kind.id == "decimal":
            cell = f"{cell}::double"
        elif format == "json" and kind.id in ("double", "float"):
            cell = f"case when isfinite({cell}) then {cell} end"
        elif format == "csv" and kind.id in ("varchar", "enum"):
            starts = ", ".join(map(quote_text, _FORMULA_STARTS))
            cell = f"case when left({cell}, 1) in ({starts}) then '''' || {cell} else {cell} end"
        if format == "csv" and name.startswith(_FORMULA_STARTS):
            name = f"'{name}"
        cells.append(f"{cell} as {quote_name(name)}")
    return relation.project(", ".join(cells))

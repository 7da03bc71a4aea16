"""Users' own tables from files, which ingest can read and analysis cannot."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import ParamSpec, TypeVar

import pandas as pd
from pandas.api.types import is_string_dtype

from flarecat_analysis.features.columns import GAP_WORDS
from flarecat_analysis.study.given_tables import GivenTable, is_query
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.paths import FilePath, path_text
from flarecat_ingest.reading.fields import MISSING, NumberReader
from flarecat_ingest.reading.files import read_bytes
from flarecat_ingest.reading.tables import plain_name, read_table
from flarecat_ingest.reading.times import TimeReader

_DECIMAL = re.compile(r"[-+]?\d+[.,]\d+")

Options = ParamSpec("Options")
Result = TypeVar("Result")


def read_frame(file: FilePath, *expected_columns: str) -> pd.DataFrame:
    """A table as people save it. `expected_columns` tell its header from the titles above it."""
    try:
        data = read_bytes(Path(file).expanduser())
        table = read_table(data, [plain_name(name) for name in expected_columns])
        width = len(table.columns)
        for line, row in zip(table.lines, table.rows, strict=True):
            if any(row[width:]):
                raise FlarecatError(f"line {line} has more cells than the header")
        cells = pd.DataFrame([row[:width] for row in table.rows]).reindex(columns=range(width))
        # Whether 6.869 has a decimal point may show only in another column.
        decimals = {cell for row in table.rows[:1000] for cell in row if _DECIMAL.fullmatch(cell)}
        mark = NumberReader(decimals, default_mark=table.decimal_mark).mark
        columns = [_values(cells[n].fillna(""), mark) for n in range(width)]
    except FlarecatError as error:
        raise FlarecatError(f"{path_text(file)}: {error}") from None
    named = [
        column.rename(name or f"Unnamed: {place}")
        for place, (name, column) in enumerate(zip(table.columns, columns, strict=True))
        if name or column.count()
    ]
    if not named:
        raise FlarecatError(f"{path_text(file)}: the file holds no table")
    return pd.concat(named, axis="columns")


def _values(cells: pd.Series, decimal_mark: str | None) -> pd.Series:
    """Numbers if every cell is one or a gap, else the text."""
    gaps = MISSING | GAP_WORDS
    texts = [cell for cell in cells.unique() if cell.lower() not in gaps]
    if not pd.Series(texts, dtype="str").str.match(r"0\d").any():  # As in a postcode.
        read = NumberReader(texts, default_mark=decimal_mark)
        try:
            return cells.map({text: read(text) for text in texts}).astype("float64")
        except ValueError:
            pass
    return cells.mask(cells == "")


def _with_times(frame: pd.DataFrame, column: object) -> pd.DataFrame:
    """Read a column's dates in any spelling. Otherwise the study takes only ISO 8601."""
    if list(frame).count(column) == 1 and is_string_dtype(frame[column].dtype):
        texts = frame[column].dropna().unique()
        read = TimeReader(texts)
        with suppress(ValueError):
            frame[column] = frame[column].map({text: read(text) for text in texts})
    return frame


def reading_files(function: Callable[Options, Result]) -> Callable[Options, Result]:
    """Let `function` take a file for its arguments `rows` and `extra`."""

    @wraps(function)
    def with_files(*args: Options.args, **options: Options.kwargs) -> Result:
        for name, expected in ("rows", options.get("label")), ("extra", "flare_id"):
            file = options.get(name)
            if isinstance(file, str | PathLike) and not is_query(file):
                frame = read_frame(file) if expected is None else read_frame(file, str(expected))
                frame = _with_times(frame, options.get("time"))
                options[name] = GivenTable(frame, path_text(file))
        return function(*args, **options)

    return with_files

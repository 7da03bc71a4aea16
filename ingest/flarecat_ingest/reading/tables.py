"""Any table as people save it (CSV, TSV, JSON, Parquet, Excel), as rows of text cells."""

import csv
import io
import json
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

from flarecat_catalog.errors import FlarecatError

MAX_FILE_BYTES = 128 << 20
MAX_UNPACKED_BYTES = 512 << 20
MAX_ROWS = 2_000_000
MAX_CELLS = 20_000_000
MAX_TITLE_ROWS = 50

_PARQUET, _WORKBOOKS = b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = ",;\t|"
_Lines = Iterable[tuple[int, Sequence[Any]]]


@dataclass
class Table:
    columns: list[str]
    rows: list[list[str]]
    lines: list[int]  # Each row's line in the file, or its position in a JSON array.
    decimal_mark: str | None = "."  # None where the format leaves it open.


def plain_name(name: str) -> str:
    """A column name without case, spaces, punctuation or a unit in brackets."""
    return re.sub(r"[(\[].*[)\]]\s*$|[^a-z0-9]", "", name.lower())


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise FlarecatError("not a regular file" if path.exists() else "no such file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise FlarecatError(f"over the limit of {MAX_FILE_BYTES >> 20} MiB; split the file")
    return path.read_bytes()


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    guess = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=1
    ).best()
    text = str(guess or "").lstrip("\ufeff")
    if "\0" in text or (data and not text):
        raise FlarecatError("not a text file, nor Parquet or Excel")
    return text


def is_binary(data: bytes) -> bool:
    return data.startswith((_PARQUET, *_WORKBOOKS))


def read_table(data: bytes, known_names: Collection[str] = ()) -> Table:
    """Read a file's bytes. The header is the early row with the most `known_names` (plain)."""
    if data.startswith(_PARQUET):
        return _table(_parquet_lines(data), known_names)
    if data.startswith(_WORKBOOKS):
        return _workbook(data, known_names)
    text = unicodedata.normalize("NFKC", decode(data))  # No-break spaces, full-width digits.
    if re.match(r"\s*(\[\s*[\[{\]]|\[\s*$|\{)", text):
        return _table(_json_lines(text), known_names)
    if re.match(r"\s*<", text):
        raise FlarecatError("this is an HTML page, not a table; it may be a server's error page")
    return _delimited(text, known_names)


def _header_score(cells: Iterable[str], known_names: Collection[str]) -> tuple[int, int]:
    names = {plain_name(cell) for cell in cells}
    return len(names.intersection(known_names)), sum(name[:1].isalpha() for name in names)


def _table(lines: _Lines, known_names: Collection[str], decimal_mark: str | None = ".") -> Table:
    rows: list[list[str]] = []
    numbers, cells = [], 0
    for number, values in lines:
        row = [v.strip() if isinstance(v, str) and v.isprintable() else _text(v) for v in values]
        cells += len(row)
        _check_size(len(rows), cells)
        if any(row):
            numbers.append(number)
            rows.append(row)
    if not rows:
        return Table([], [], [])
    top = rows[:MAX_TITLE_ROWS]
    header = top.index(max(top, key=lambda row: _header_score(row, known_names)))
    columns, rows = rows[header], rows[header + 1 :]
    # R writes no header for its column of row names.
    longer = [row for row in rows if len(row) == len(columns) + 1]
    named = max(n for n, name in enumerate(columns, 1) if name)
    if len(longer) > len(rows) / 2 and any(row[named] for row in longer):
        columns = ["", *columns]
    return Table(columns, rows, numbers[header + 1 :], decimal_mark)


def _check_size(rows: int, cells: int, unpacked_bytes: int = 0) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS or unpacked_bytes > MAX_UNPACKED_BYTES:
        raise FlarecatError(
            f"over the limit of {MAX_ROWS:,} rows, {MAX_CELLS:,} cells or "
            f"{MAX_UNPACKED_BYTES >> 20} MiB unpacked; split the file"
        )


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value))
        return f"{value:.3f}0" if round(value, 3) == value else repr(value)  # 1.234 is no 1234.
    if isinstance(value, list | dict):
        return json.dumps(value, default=str)
    if isinstance(value, date) and not isinstance(value, datetime):
        return f"{value} 00:00"
    # Neither backend can store a lone surrogate, and PostgreSQL cannot store NUL.
    return str(value).strip().encode(errors="replace").decode().replace("\0", "?")


def _delimited(text: str, known_names: Collection[str]) -> Table:
    _check_size(text.count("\n"), max(map(text.count, _SEPARATORS)))
    stream = io.StringIO(text, newline="")
    top = list(islice(stream, MAX_TITLE_ROWS))
    splitter = re.compile(f"[{_SEPARATORS}]").split
    header = max(top, key=lambda line: _header_score(splitter(line), known_names), default="")
    try:
        separator = csv.Sniffer().sniff(header[:2000].replace('"', ""), _SEPARATORS).delimiter
    except csv.Error:  # A single column.
        separator = ","
    skipped = top.index(header) if top else 0
    reader = csv.reader(chain(top[skipped:], stream), delimiter=separator, skipinitialspace=True)

    def lines() -> Iterator[tuple[int, list[str]]]:
        first_line = 1
        try:
            for row in reader:
                if reader.line_num - first_line > MAX_TITLE_ROWS:
                    raise csv.Error("a quotation mark is not closed")
                if reader.line_num == 1 or not (row and row[0].startswith("# ")):
                    yield skipped + first_line, row
                first_line = reader.line_num + 1
        except csv.Error as error:
            raise FlarecatError(f"line {skipped + first_line}: {error}") from None

    table = _table(lines(), known_names, "." if separator == "," else None)
    short = [n for n, row in enumerate(table.rows, 1) if len(row) < len(table.columns)]
    if short == [len(table.rows)] and not text.endswith(("\n", "\r")):
        raise FlarecatError(f"line {table.lines[-1]}: the file is cut short in this row")
    return table


def _json_lines(text: str) -> _Lines:
    _check_size(text.count("{"), text.count(",") + text.count("["))
    try:
        one_per_line = re.match(r"\s*\{.*\}\s*\n\s*\{", text)
        lines = filter(str.strip, text.split("\n"))
        document = list(map(json.loads, lines)) if one_per_line else json.loads(text)
    except RecursionError:
        raise FlarecatError("the JSON is nested too deeply to be a table") from None
    except ValueError as error:
        raise FlarecatError(f"the JSON is damaged or cut short: {error}") from None
    records = _json_records(document)
    if all(isinstance(record, list) for record in records):
        return enumerate(records, 1)
    if not all(isinstance(record, dict) for record in records):
        raise FlarecatError("the JSON holds no table")
    names = list(dict.fromkeys(chain.from_iterable(records)))
    _check_size(len(records), len(records) * len(names))
    return enumerate(chain([names], ([row.get(name) for name in names] for row in records)))


def _json_records(document: Any) -> list[Any]:
    """Rows, from an array, an object around one, or an object of columns."""
    if isinstance(document, list):
        return document
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    for value in values:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return value
    if not values or not all(isinstance(value, list | dict) for value in values):
        return [document]
    rows: dict[Any, dict[str, Any]] = {}
    for name, column in document.items():
        for key, cell in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(key, {})[name] = cell
    return list(rows.values())


def _parquet_lines(data: bytes) -> _Lines:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        meta = file.metadata
        groups = [meta.row_group(n).total_byte_size for n in range(meta.num_row_groups)]
        _check_size(meta.num_rows, meta.num_rows * meta.num_columns, sum(groups))
        yield 0, file.schema_arrow.names
        line, unpacked = 1, 0
        # A dictionary unpacks to more than is declared, but no row outgrows its whole group.
        for batch in file.iter_batches(max(1, min(4096, MAX_FILE_BYTES // max([1, *groups])))):
            unpacked += batch.nbytes
            _check_size(0, 0, unpacked)
            yield from enumerate(zip(*(column.to_pylist() for column in batch), strict=True), line)
            line += len(batch)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise FlarecatError(f"the Parquet file is damaged or cut short: {error}") from None


def _workbook(data: bytes, known_names: Collection[str]) -> Table:
    """The one sheet that has known column names."""
    from python_calamine import CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_workbook_size(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }
    except FlarecatError:
        raise
    except Exception as error:  # zipfile, zlib and calamine each raise many kinds.
        raise FlarecatError(f"not a workbook, or a damaged one: {error}") from None
    tables = {name: _table(enumerate(rows, 1), known_names, None) for name, rows in sheets.items()}
    wanted = [name for name in tables if _header_score(tables[name].columns, known_names)[0] > 1]
    if len(wanted) > 1:
        raise FlarecatError(f"sheets {', '.join(wanted)} each hold a list; save each as a file")
    if wanted:
        return tables[wanted[0]]
    return max(tables.values(), key=lambda table: len(table.rows), default=Table([], [], []))


def _check_workbook_size(archive: zipfile.ZipFile) -> None:
    _check_size(0, 0, sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        with archive.open(name) as member:
            # One stray cell in a far corner makes the reader allocate the whole rectangle.
            if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096)):
                width = sum((code - 64) * 26**n for n, code in enumerate(reversed(corner[1])))
                _check_size(int(corner[2]), int(corner[2]) * width)

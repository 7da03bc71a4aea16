"""A file's bytes, unpacked and within limits, and what kind of file they are."""

import gzip
import io
import re
import zlib
from pathlib import Path
from typing import BinaryIO

from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.reading import archives

MAX_FILE_BYTES = 128 << 20
HEAD_BYTES = 1 << 16
GZIP = b"\x1f\x8b"

PARQUET, WORKBOOK, FITS = "a Parquet file", "a workbook", "a FITS file"
NETCDF, ECSV, VOTABLE = "a netCDF or HDF5 file", "an ECSV file", "a VOTable"
JOURNAL_TABLE, IPAC = "a journal's machine-readable table", "an IPAC table"
JSON, TEXT = "JSON", "text"

# How each kind of file begins. Anything else is taken for text.
_BINARY = {
    PARQUET: rb"PAR1",
    WORKBOOK: rb"\xd0\xcf\x11\xe0|PK\x03\x04.*(xl/|Content_Types|opendocument)",
    FITS: rb"SIMPLE  =",
    NETCDF: rb"\x89HDF|CDF[\x01\x02\x05]",
    "a ZIP archive": rb"PK\x03\x04",
    "a tar archive": rb".{257}ustar",
    "a bzip2, xz or Zstandard archive": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "a PDF document": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "an IDL save file": rb"SR\0[\x04\x06]",
    "a pickle, NumPy or Arrow file": rb"\x80[\x04\x05]\x95|\x93NUMPY|ARROW1",
    "a database": rb"SQLite format|.{8}DUCK[\0@]",
}
_TEXT = {
    ECSV: rb"# %ECSV",
    VOTABLE: rb"<.*<(\w+:)?VOTABLE|<VOTABLE",
    JOURNAL_TABLE: rb".*\nByte-by-byte Description",
    IPAC: rb"(\\[^\n]*\n)*\|[^\n]*\n\| *(char|int|long|real|float|double|date) *\|",
    "an HTML page or other XML, perhaps a server's error page": rb"<[!?a-zA-Z]",
    JSON: rb"\[\s*([\[{\]]|$)|\{",
}


def kind_of(data: bytes) -> str:
    """What a file is, as a message would name it."""
    head = data[:HEAD_BYTES]
    for kind, signature in _BINARY.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    # Without NULs and a byte-order mark, UTF-16 reads as ASCII.
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    for kind, signature in _TEXT.items():
        if re.match(signature, text, re.DOTALL):
            return kind
    return TEXT


def is_binary(data: bytes) -> bool:
    return kind_of(data) in _BINARY


def read_head(path: Path) -> bytes:
    """Enough of a file, unpacked, to tell what it is."""
    with _opened(path) as file:
        is_gzipped = file.read(len(GZIP)) == GZIP
        file.seek(0)
        return _gunzip(file, HEAD_BYTES) if is_gzipped else file.read(HEAD_BYTES)


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """The whole file, unpacked if it is gzipped. It may be in an archive, as ARCHIVE/NAME."""
    with _opened(path) as file:
        _check_bytes(file.seek(0, io.SEEK_END), limit)
        file.seek(0)
        return unpacked(file.read(), limit)


def size_of(path: Path) -> int:
    with _opened(path) as file:
        return file.seek(0, io.SEEK_END)


def exists(path: Path) -> bool:
    return path.is_file() or archives.member(path) is not None


def unpacked(data: bytes, limit: int | None = None) -> bytes:
    if data.startswith(GZIP):
        data = _gunzip(io.BytesIO(data), (limit or MAX_FILE_BYTES) + 1)
        _check_bytes(len(data), limit)
    return data


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    data, encodings = unpacked(data), ["utf_8", "utf_16", "cp1252", "latin_1"]
    if is_binary(data):
        raise FlarecatError(f"this is {kind_of(data)}, not a table or a list")
    matches = from_bytes(data, cp_isolation=encodings, threshold=1)
    # The likeliest text by the library's measure can be Windows' reading of sound UTF-8.
    readings = (m for name in encodings for m in matches if name in m.could_be_from_charset)
    text = str(next(readings, "")).lstrip("\ufeff")
    if "\0" in text or (data and not text):
        raise FlarecatError("not a text file, nor any format of table that flarecat reads")
    return text


def _opened(path: Path) -> BinaryIO:
    if path.is_file():
        return path.open("rb")
    if (content := archives.member(path)) is not None:
        return io.BytesIO(content)
    raise FlarecatError("not a regular file" if path.exists() else "no such file")


def _gunzip(source: BinaryIO, most: int) -> bytes:
    try:
        with gzip.open(source) as file:
            return file.read(most)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FlarecatError(f"the gzip file is damaged or cut short: {error}") from None


def _check_bytes(size: int, limit: int | None) -> None:
    if size > (limit := limit or MAX_FILE_BYTES):
        raise FlarecatError(f"over the limit of {limit >> 20} MiB; split the file")

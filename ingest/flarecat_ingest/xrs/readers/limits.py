"""The sizes that a light curve may have, and one clear error for any file that cannot be read."""

import re
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flarecat_catalog.errors import FlarecatError

MAX_FILE_BYTES = 256 << 20
# A netCDF or FITS file is unpacked whole. A month of seconds fits.
MAX_SAMPLES = 3_000_000


@contextmanager
def refusing(path: Path, expected: str) -> Iterator[None]:
    """HDF5, Astropy and Arrow answer a damaged file with almost any exception or warning."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:300]
        raise FlarecatError(f"{path}: cannot be read as {expected}: {cause}") from error


def check_file_size(path: Path) -> None:
    if not stat.S_ISREG(path.stat().st_mode):
        raise ValueError("it is not a regular file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB")


def check_samples(count: int) -> None:
    if count > MAX_SAMPLES:
        raise ValueError(f"{count:,} samples are over the limit of {MAX_SAMPLES:,}; split it")


@contextmanager
def open_fits(path: Path) -> Iterator[Any]:
    """Nothing is decompressed, so the file's size bounds the data's."""
    from astropy.io import fits

    check_file_size(path)
    with path.open("rb") as file:
        if file.read(6) != b"SIMPLE":
            raise ValueError("it is not an uncompressed FITS file")
        file.seek(0)
        with fits.open(file, disable_image_compression=True) as hdus:
            yield hdus


def satellite_in(*labels: str) -> int:
    """The first satellite named as in "g16", "GOES 15", "goes_13_..." or "go1520110607.fits"."""
    for label in labels:
        if named := re.search(
            r"(?<![a-z])(?:g(?:oes)?[ _-]?(\d\d?)(?!\d)|go(\d\d)\d{6})", label, re.IGNORECASE
        ):
            return int(named[1] or named[2])
    raise ValueError("neither its content nor its name (as in xrs_g16.csv) gives the satellite")

"""NCEI's netCDF products: `gxrs-l2-irrad`, `xrsf-l2-flx1s` and `xrsf-l2-avg1m`."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from flarecat_ingest.xrs.curve import ECLIPSED, MISSING, SATURATED, Floats, LightCurve, light_curve
from flarecat_ingest.xrs.readers.isolation import isolated
from flarecat_ingest.xrs.readers.limits import check_samples, satellite_in


def read(path: Path) -> Iterator[LightCurve]:
    yield isolated(_read, path)


def _read(path: Path) -> LightCurve:
    with h5py.File(path, locking=False) as file:
        short, long = ("xrsa", "xrsb") if "xrsb_flux" in file else ("a", "b")
        return light_curve(
            satellite_in(_text(file, "platform"), _text(file, "id"), path.name),
            str(path),
            _seconds(_variable(file, "time")),
            _values(_variable(file, f"{short}_flux")),
            _values(_variable(file, f"{long}_flux")),
            _faults(file, short) | _faults(file, long),
            _on_second_detector(file, "A") + 2 * _on_second_detector(file, "B"),
        )


def _variable(file: h5py.File, name: str) -> h5py.Dataset:
    if not isinstance(file.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"it has no variable {name}")
    variable = file[name]
    if variable.ndim != 1 or variable.dtype.kind not in "iuf":
        raise ValueError(f"{name} is not one number for each time")
    if variable.external or variable.is_virtual:
        raise ValueError(f"{name} is kept in another file")
    check_samples(max(variable.shape + (variable.chunks or ())))
    return variable


def _text(holder: h5py.HLObject, name: str) -> str:
    value = holder.attrs.get(name, "")
    return value.decode() if isinstance(value, bytes) else str(value)


def _values(variable: h5py.Dataset) -> Floats:
    stored = variable[:]
    values = np.where(stored == variable.attrs.get("_FillValue", np.nan), np.nan, stored)
    scale, offset = variable.attrs.get("scale_factor", 1), variable.attrs.get("add_offset", 0)
    return values.astype(np.float64) * scale + offset


def _seconds(time: h5py.Dataset) -> Floats:
    units = re.fullmatch(r"seconds since (.+?)(?: ?UTC)?", _text(time, "units"))
    if not units:
        raise ValueError(f"time is in {_text(time, 'units')!r}, not in seconds since a date")
    epoch = datetime.fromisoformat(units[1])
    return _values(time) + epoch.replace(tzinfo=epoch.tzinfo or UTC).timestamp()


def _flagged(variable: h5py.Dataset, pattern: str) -> NDArray[np.bool_]:
    """Where a flag is set whose meaning matches `pattern`, by the variable's own attributes."""
    stored = _values(variable)
    known = np.isfinite(stored)
    flags = np.where(known, stored, 0).astype(np.int64)
    found = np.zeros(len(flags), bool)
    meanings = _text(variable, "flag_meanings").split()
    masks, values = (np.ravel(variable.attrs[name]) for name in ("flag_masks", "flag_values"))
    for meaning, mask, value in zip(meanings, masks, values, strict=True):
        if re.search(pattern, meaning):
            found |= (flags & int(mask)) == int(value)
    return found & known


def _faults(file: h5py.File, channel: str) -> NDArray[np.int64]:
    flags = _variable(file, f"{channel}_flag" if f"{channel}_flag" in file else f"{channel}_flags")
    faults = ECLIPSED * _flagged(flags, "eclipse") | SATURATED * _flagged(flags, "saturat")
    return np.where(_flagged(flags, "^good_data$"), 0, faults | MISSING)


def _on_second_detector(file: h5py.File, channel: str) -> NDArray[np.bool_] | bool:
    """A minute that was on both detectors counts as on the first."""
    for name in (f"xrs{channel.lower()}_primary_chan", "xrs_primary_chan"):
        if name in file:
            return _flagged(_variable(file, name), f"^XRS-{channel}2_is_primary$")
    return False

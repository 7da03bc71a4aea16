"""A position, however a user's row gives it."""

import re
from datetime import datetime

from flarecat_catalog import positions
from flarecat_ingest.reading.columns import Test
from flarecat_ingest.reading.rows import Row

# Latitude and longitude. Some lists give only the longitude.
Place = tuple[float | None, float | None]

COLUMNS = {
    "position": "location aia_loc loc source_location derived_position goes_location ar_location",
    "latitude_deg": "hgs_y hgs_lat latitude lat lat_hg",
    "longitude_deg": "hgs_x hgs_lon longitude lon long long_hg",
    "x_arcsec": "hpc_x aia_xcen xcen xctr x_pos",
    "y_arcsec": "hpc_y aia_ycen ycen yctr y_pos",
}
# SolarSoft follows a position with its region, and SunPy writes (longitude, latitude).
_WITH_REGION = re.compile(r"(.*?) *\( *(\d*) *\)")
_PAIR = re.compile(r"[(\[] *([-+]?[\d.]+)[, ] *([-+]?[\d.]+) *[)\]]")
_SIDED = {"latitude_deg": "NS", "longitude_deg": "WE"}


def place(row: Row, time: datetime) -> Place:
    """(0, 0) is how HEK and SunPy write an unknown position."""
    found = row.get("position", _from_text)
    if found in (None, (0, 0)):
        found = in_degrees(row)
    if found == (0, 0):
        found = None, None
    if found[0] is None:
        return row.arcsec("x_arcsec", "y_arcsec", time) or found
    return found


def in_degrees(row: Row) -> Place:
    latitude, longitude = (_degrees(row, name, sides) for name, sides in _SIDED.items())
    if longitude is None:
        return None, None
    at_fault = "latitude_deg" if abs(latitude or 0) > 90 else "longitude_deg"
    whole = row.get(at_fault, lambda _: positions.from_degrees(latitude or 0, longitude))
    return (None, None) if whole is None else (latitude and whole[0], whole[1])


def region_beside_position(row: Row) -> str:
    match = _WITH_REGION.fullmatch(row.text("position"))
    return match[2] if match else ""


def _degrees(row: Row, name: str, sides: str) -> float | None:
    """A signed number, or one with its side, as in W54 or 54W."""
    text = row.text(name).upper()
    if match := re.fullmatch(rf"([{sides}]) ?(\d+\.?\d*)|(\d+\.?\d*)°? ?([{sides}])", text):
        return float(match[2] or match[3]) * (1 if (match[1] or match[4]) == sides[0] else -1)
    return row.number(name)


def _from_text(text: str) -> Place | None:
    if pair := _PAIR.fullmatch(text):
        return positions.from_degrees(float(pair[2]), float(pair[1]))
    if match := _WITH_REGION.fullmatch(text):
        text = match[1]
    if alone := re.fullmatch(r"([EW]) ?(\d{1,3})", text.upper()):
        return None, positions.from_degrees(0, float(alone[2]) * (1 if alone[1] == "W" else -1))[1]
    return positions.from_text(text) if text else None


TESTS: dict[str, Test] = {"position": _from_text}

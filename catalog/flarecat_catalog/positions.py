"""Positions on the Sun, as (latitude, longitude) in degrees with north and west positive."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from math import asin, atan2, cos, degrees, hypot, radians, sin, sqrt

Position = tuple[float, float]

_STONYHURST = re.compile(r"([NS]) ?(\d\d?(?:\.\d+)?)[ ,]*([EW]) ?(\d{1,3}(?:\.\d+)?)")
ROTATION_DEG_PER_DAY = 13.2  # Of active regions, as seen from Earth.
_FURTHEST_OFF_LIMB = 1.5  # In solar radii; beyond it a coordinate is a fill value.
_SOLAR_RADIUS_AU = 695_700 / 149_597_870.7


@lru_cache(maxsize=1 << 15)
def from_text(text: str) -> Position:
    """Read `N15W60`."""
    match = _STONYHURST.fullmatch(text.upper())
    if not match:
        raise ValueError("not a position such as N15W60")
    north, west = (1 if match[1] == "N" else -1), (1 if match[3] == "W" else -1)
    return from_degrees(north * float(match[2]), west * float(match[4]))


def from_degrees(latitude: float, longitude: float) -> Position:
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise ValueError("outside 90 degrees of latitude or 180 of longitude")
    return latitude + 0.0, longitude + 0.0  # No negative zero.


def from_arcsec(x: float, y: float, time: datetime) -> Position | None:
    """Project helioprojective coordinates, seen from Earth. A point off the disc goes to the limb.

    SunPy gives the same within 0.1 degrees, but takes longer to import than a list takes to read.
    """
    tilt, distance = earth_view(time)
    limb = asin(1 / distance)
    elongation = radians(hypot(x, y) / 3600)
    if not 0 < elongation <= _FURTHEST_OFF_LIMB * limb:  # (0, 0) stands for unknown.
        return None
    from_centre = radians(90)
    if elongation < limb:
        from_centre = asin(min(1.0, distance * sin(elongation))) - elongation
    west, up = (sin(from_centre) * value / hypot(x, y) for value in (x, y))
    towards = sqrt(max(0.0, 1 - west**2 - up**2))
    latitude = asin(max(-1.0, min(1.0, up * cos(tilt) + towards * sin(tilt))))
    longitude = atan2(west, towards * cos(tilt) - up * sin(tilt))
    # HEK writes (0, 0) degrees for an unknown position, and converts that to arcseconds too.
    if abs(x) < 0.5 and abs(degrees(latitude)) < 0.25:
        return None
    return round(degrees(latitude), 2), round(degrees(longitude), 2)


def earth_view(time: datetime) -> tuple[float, float]:
    """Earth's heliographic latitude B0 in radians, and its distance in solar radii."""
    days = (time - datetime(2000, 1, 1, 12)) / timedelta(days=1)
    anomaly = radians(357.529 + 0.98560028 * days)
    longitude = 280.459 + 0.98564736 * days + 1.915 * sin(anomaly) + 0.020 * sin(2 * anomaly)
    ascending_node = 75.76 + 1.397 * days / 36525
    tilt = asin(sin(radians(longitude - ascending_node)) * sin(radians(7.25)))
    distance_au = 1.00014 - 0.01671 * cos(anomaly) - 0.00014 * cos(2 * anomaly)
    return tilt, distance_au / _SOLAR_RADIUS_AU


def as_text(latitude: float, longitude: float) -> str:
    """Write `N15W60`."""
    north, west = "S" if latitude < 0 else "N", "E" if longitude < 0 else "W"
    return f"{north}{abs(latitude):02.0f}{west}{abs(longitude):02.0f}"

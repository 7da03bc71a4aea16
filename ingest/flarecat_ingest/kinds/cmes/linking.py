"""Which flare a CME came from, by time, position and size. Times are minutes.

The constants were fitted to tell the real pairs of flare and CME of 1996-2021 from those that
remain when the CMEs are shifted by half a day. No list of proton events took part.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from flarecat_ingest.kinds.eruptions.candidates import SEARCH_MIN, Candidates
from flarecat_ingest.merge.pairing import near
from flarecat_ingest.minutes import Floats, Indices, floats, minutes

# A CME is linked when the odds that it is the flare's, against chance, are at least this.
_LEAST_ODDS = 0.5
_TYPE_II_FACTOR = 4  # M flares with a type II burst have a CME that much more often.
_SOLAR_RADIUS_KM = 695_700
_HOPELESS_LOG_ODDS = -6  # No direction can make up for less.
_CMES_AT_ONCE = 20_000
_FAR_SIDE_DEG = 135  # A fitted cone's longitude is good to some 40 degrees.

# What the fit takes as an ordinary CME and flare, and what stands in for an unknown speed.
_USUAL_WIDTH_DEG, _USUAL_SPEED_KMS, _USUAL_DURATION_MIN = 60, 500, 20
_UNKNOWN_SPEED_KMS, _SLOWEST_KMS = 600, 150


class _Term(NamedTuple):
    """A weight that grows with the decades by which a CME is wider and faster than usual."""

    usual: float
    by_width: float
    by_speed: float

    def of(self, wider: Floats, faster: Floats) -> Floats:
        return self.usual + self.by_width * wider + self.by_speed * faster


# The log odds by size: for an M1 flare, for each decade of its flux, and of its duration.
_OF_AN_M1 = _Term(usual=-0.55, by_width=1.95, by_speed=0.55)
_BY_FLUX = _Term(usual=0.6, by_width=1.25, by_speed=0.25)
_BY_DURATION = 2.0
# A CME is first seen this long after its launch, and after the time that it takes for these radii.
_SEEN_AFTER_MIN, _SEEN_AFTER_RADII = 21, 0.55
# The launch falls this far into the flare's rise. Its scatter has three independent parts.
_LAUNCH_SHARE_OF_RISE = 0.4
_SCATTER_MIN, _SCATTER_RADII, _SCATTER_SHARE_OF_RISE = 8.5, 0.23, 0.34
_NEUTRAL_SCATTER_MIN = 15  # With this scatter, a launch right on time leaves the odds as they are.
# How closely the CME of a flare on the limb keeps to its direction. A wider one keeps less.
_FOCUS_AT_THE_LIMB, _FOCUS_BY_WIDTH = 11, -0.2


def link_cmes(
    cmes: pd.DataFrame, flares: Candidates, ids_with_type_ii: Floats
) -> tuple[Indices, Floats]:
    """For each CME the row of its flare, or -1, and the chance that the link is real.

    A type II burst only chooses among flares that fit, so whether a CME has a flare does not depend
    on the radio reports at hand.
    """
    seen, direction = minutes(cmes["start_time"]), floats(cmes["direction_deg"])
    speed = np.nan_to_num(floats(cmes["speed_kms"]), nan=_UNKNOWN_SPEED_KMS).clip(_SLOWEST_KMS)
    width = np.nan_to_num(floats(cmes["width_deg"]), nan=_USUAL_WIDTH_DEG)
    far_side = np.abs(floats(cmes["longitude_deg"])) > _FAR_SIDE_DEG
    favour = np.where(np.isin(flares.flare_id, ids_with_type_ii), _TYPE_II_FACTOR, 1)
    by_start = np.argsort(flares.start, stable=True)
    in_order = flares.take(by_start)
    parent, chance = np.empty(len(cmes), np.intp), np.empty(len(cmes))
    for rows in np.array_split(np.arange(len(cmes)), 1 + len(cmes) // _CMES_AT_ONCE):
        i, j, odds = _odds(seen[rows], speed[rows], width[rows], direction[rows], in_order)
        j = by_start[j]
        fits = (odds >= _LEAST_ODDS) & ~far_side[rows][i]
        parent[rows] = flares.best(i[fits], j[fits], (odds * favour[j])[fits], len(rows))
        chosen = j == parent[rows][i]
        own = np.bincount(i, odds * chosen, len(rows))
        of_all = np.bincount(i, odds * (chosen | flares.in_population[j]), len(rows))
        chance[rows] = own / (1 + of_all)
    return parent, np.where(parent < 0, np.nan, chance)


def _odds(
    seen: Floats, speed: Floats, width: Floats, direction: Floats, flares: Candidates
) -> tuple[Indices, Indices, Floats]:
    """The pairs of a CME and a flare that are at all likely, and their odds against chance."""
    min_per_radius = _SOLAR_RADIUS_KM / 60 / speed
    launch = seen - _SEEN_AFTER_MIN - _SEEN_AFTER_RADII * min_per_radius
    i, j = near(launch, flares.start, SEARCH_MIN)

    wider, faster = np.log10(width / _USUAL_WIDTH_DEG), np.log10(speed / _USUAL_SPEED_KMS)
    by_size = (
        _OF_AN_M1.of(wider, faster)[i]
        + _BY_FLUX.of(wider, faster)[i] * flares.size[j]
        + _BY_DURATION * np.log10(flares.duration[j] / _USUAL_DURATION_MIN)
    )
    # Student's t with five degrees of freedom, wider for a slow CME and for a slow flare.
    rise = flares.rise[j]
    variance = (_SCATTER_MIN**2 + (_SCATTER_RADII * min_per_radius) ** 2)[i]
    variance += (_SCATTER_SHARE_OF_RISE * rise) ** 2
    late = launch[i] - flares.start[j] - _LAUNCH_SHARE_OF_RISE * rise
    by_time = np.log(_NEUTRAL_SCATTER_MIN) - np.log(variance) / 2
    by_time -= 3 * np.log1p(late**2 / variance / 5)
    likely = by_size + by_time > _HOPELESS_LOG_ODDS
    i, j, log_odds = i[likely], j[likely], (by_size + by_time)[likely]

    # Von Mises: a flare near the centre of the disc can send a CME in any direction.
    apart = np.radians(direction[i] - flares.direction[j])
    focus = _FOCUS_AT_THE_LIMB * flares.from_centre[j] ** 2
    focus = np.where(np.isnan(apart), 0, focus * (width[i] / _USUAL_WIDTH_DEG) ** _FOCUS_BY_WIDTH)
    return i, j, np.exp(log_odds + focus * np.cos(np.nan_to_num(apart))) / np.i0(focus)

"""Temperature and emission measure from the two channels (White, Thomas and Schwartz 2005).

The compiled loops share one module because Numba's cache does not notice edits to another.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from flarecat_catalog.compiling import compiled
from flarecat_ingest.xrs.curve import Floats, LightCurve
from flarecat_ingest.xrs.response import LONG_FLUX_PER_EM, RATIO, TEMPERATURE_MK

# The rows that `survey_backgrounds` returns.
COOLEST, T_RISES, EM_RISES, T_PEAK, EM_PEAK = range(5)

# The survey takes this many backgrounds at once. All it holds for them is in one array, at fixed
# offsets, which lets the compiler use vector instructions.
_LANES = 60
(
    _COOLEST, _T_RISES, _EM_RISES, _T_PEAK, _EM_PEAK,
    _SHORT_BACKGROUND, _LONG_BACKGROUND, _RATIO, _LAST_T, _LAST_EM, _CELL, _SEGMENT,
) = range(0, 12 * _LANES, _LANES)  # fmt: skip
# One segment of the table, between two ratios: T and the long flux per EM are linear in it.
_LOW, _HIGH, _T, _T_SLOPE, _FLUX, _FLUX_SLOPE = range(6)


def temperature_em(
    curve: LightCurve, table: Floats, short_background: float = 0.0, long_background: float = 0.0
) -> tuple[Floats, Floats]:
    """T in MK and EM in 1e49 cm^-3 of each sample; NaN where the ratio is outside the table."""
    net_long = curve.long - long_background
    ratio = (curve.short - short_background) / np.where(net_long > 0, net_long, np.nan)
    temperature, flux_per_em = np.empty((2, len(curve)))
    for pair in np.flatnonzero(np.bincount(curve.detectors)):
        ours, grid = curve.detectors == pair, table[pair]
        for values, quantity in (temperature, TEMPERATURE_MK), (flux_per_em, LONG_FLUX_PER_EM):
            values[ours] = np.interp(ratio[ours], grid[:, RATIO], grid[:, quantity], np.nan, np.nan)
    return temperature, net_long / flux_per_em


def survey_backgrounds(
    curve: LightCurve, table: Floats, backgrounds: Floats, above_mk: float = 0.0
) -> Floats:
    """What T and EM do above each (short, long) background: one column for each.

    Beyond the table T counts as 0 or infinite. Only samples inside it and hotter than `above_mk`
    set a peak.
    """
    return _survey(curve.short, curve.long, curve.detectors, table, backgrounds, above_mk)


@compiled
def _segments(table: Floats) -> Floats:
    """For each pair of detectors, the table's segments, with one more beyond each end."""
    segments = np.zeros((len(table), table.shape[1] + 1, 6))
    for pair, grid in enumerate(table):
        for point in range(1, len(grid)):
            segment, below, above = segments[pair, point], grid[point - 1], grid[point]
            width = above[RATIO] - below[RATIO]
            segment[_LOW], segment[_HIGH] = below[RATIO], above[RATIO]
            segment[_T], segment[_FLUX] = below[TEMPERATURE_MK], below[LONG_FLUX_PER_EM]
            segment[_T_SLOPE] = (above[TEMPERATURE_MK] - segment[_T]) / width
            segment[_FLUX_SLOPE] = (above[LONG_FLUX_PER_EM] - segment[_FLUX]) / width
        cold, hot = segments[pair, 0], segments[pair, -1]
        cold[_LOW], cold[_HIGH], cold[_FLUX] = 0.0, grid[0, RATIO], np.nan
        hot[_LOW], hot[_HIGH], hot[_T], hot[_FLUX] = grid[-1, RATIO], np.inf, np.inf, np.nan
    return segments


@compiled
def _survey(
    short: Floats,
    long: Floats,
    detectors: NDArray[np.uint8],
    table: Floats,
    backgrounds: Floats,
    above_mk: float,
) -> Floats:
    found, segments = np.empty((5, len(backgrounds))), _segments(table)
    held = np.empty(_SEGMENT + 6 * _LANES)
    for first in range(0, len(backgrounds), _LANES):
        held[:], lanes = 0, min(_LANES, len(backgrounds) - first)
        for b in range(lanes):
            background = backgrounds[first + b]
            held[_SHORT_BACKGROUND + b], held[_LONG_BACKGROUND + b] = background[0], background[1]
            held[_COOLEST + b] = held[_LAST_T + b] = held[_LAST_EM + b] = np.inf
        for i in range(len(short)):
            short_flux, long_flux, pair = short[i], long[i], detectors[i]
            new_detectors = i == 0 or pair != detectors[i - 1]
            # T changes slowly, so most samples lie in the same segment as the one before.
            moved = 0
            for b in range(lanes):
                net_long = long_flux - held[_LONG_BACKGROUND + b]
                ratio = (short_flux - held[_SHORT_BACKGROUND + b]) / net_long
                ratio = ratio if (net_long > 0) & (ratio > 0) else 0.0
                held[_RATIO + b] = ratio
                low, high = held[_SEGMENT + _LOW * _LANES + b], held[_SEGMENT + _HIGH * _LANES + b]
                moved |= (new_detectors | (ratio < low) | (ratio > high)) << b
            while moved:
                b = trailing_zeros(moved)
                moved &= moved - 1
                ratio, cell = held[_RATIO + b], int(held[_CELL + b])
                while ratio < segments[pair, cell, _LOW]:
                    cell -= 1
                while ratio > segments[pair, cell, _HIGH]:
                    cell += 1
                held[_CELL + b] = cell
                for part in range(6):
                    held[_SEGMENT + part * _LANES + b] = segments[pair, cell, part]
            for b in range(lanes):
                at = _SEGMENT + b
                step = held[_RATIO + b] - held[at + _LOW * _LANES]
                t = held[at + _T * _LANES] + step * held[at + _T_SLOPE * _LANES]
                flux_per_em = held[at + _FLUX * _LANES] + step * held[at + _FLUX_SLOPE * _LANES]
                em = (long_flux - held[_LONG_BACKGROUND + b]) / flux_per_em
                held[_T_RISES + b] += t > held[_LAST_T + b]
                held[_EM_RISES + b] += em > held[_LAST_EM + b]
                held[_LAST_T + b], held[_LAST_EM + b] = t, em
                counts = (above_mk < t) & (t < np.inf)
                held[_COOLEST + b] = np.fmin(held[_COOLEST + b], t)
                held[_T_PEAK + b] = np.fmax(held[_T_PEAK + b], t if counts else 0.0)
                held[_EM_PEAK + b] = np.fmax(held[_EM_PEAK + b], em if counts else 0.0)
        for row in range(5):
            for b in range(lanes):
                found[row, first + b] = held[row * _LANES + b]
    return found

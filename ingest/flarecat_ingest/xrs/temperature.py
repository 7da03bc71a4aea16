"""Temperature and emission measure from the two channels (White, Thomas and Schwartz 2005).

The compiled loops share one module because Numba's cache does not notice edits to another.
"""

import numpy as np
from numpy.typing import NDArray

from flarecat_catalog.compiling import compiled
from flarecat_ingest.xrs.curve import Floats, LightCurve
from flarecat_ingest.xrs.response import LONG_FLUX_PER_EM, RATIO, TEMPERATURE_MK

# The rows that `survey_backgrounds` returns.
COOLEST, T_RISES, EM_RISES, T_PEAK, EM_PEAK = range(5)


def temperature_em(
    curve: LightCurve, table: Floats, short_background: float = 0.0, long_background: float = 0.0
) -> tuple[Floats, Floats]:
    """T in MK and EM in 1e49 cm^-3 of each sample; NaN where the ratio is outside the table."""
    temperature, em = np.empty((2, len(curve)))
    background = short_background, long_background
    _invert(curve.short, curve.long, curve.detectors, table, background, temperature, em)
    return np.where(np.isnan(em), np.nan, temperature), em


def survey_backgrounds(
    curve: LightCurve, table: Floats, backgrounds: Floats, above_mk: float = 0.0
) -> Floats:
    """What T and EM do above each (short, long) background: one column for each.

    Only samples inside the table and hotter than `above_mk` set a peak.
    """
    return _survey(curve.short, curve.long, curve.detectors, table, backgrounds, above_mk)


@compiled
def _invert(
    short: Floats,
    long: Floats,
    detectors: NDArray[np.uint8],
    table: Floats,
    background: tuple[float, float],
    temperature: Floats,
    em: Floats,
) -> None:
    """Fill `temperature` and `em` from the table. Beyond it EM is NaN, and T is 0 or infinite."""
    cell = 0  # T changes slowly, so each search starts where the last one ended.
    for i in range(len(short)):
        pair, net_long = detectors[i], long[i] - background[1]
        ratio = (short[i] - background[0]) / net_long
        if not (net_long > 0 and table[pair, 0, RATIO] <= ratio <= table[pair, -1, RATIO]):
            temperature[i], em[i] = np.inf if ratio > table[pair, -1, RATIO] else 0.0, np.nan
            continue
        while ratio < table[pair, cell, RATIO]:
            cell -= 1
        while ratio > table[pair, cell + 1, RATIO]:
            cell += 1
        low, high = table[pair, cell, RATIO], table[pair, cell + 1, RATIO]
        share = (ratio - low) / (high - low)
        low, high = table[pair, cell, TEMPERATURE_MK], table[pair, cell + 1, TEMPERATURE_MK]
        temperature[i] = low + share * (high - low)
        low, high = table[pair, cell, LONG_FLUX_PER_EM], table[pair, cell + 1, LONG_FLUX_PER_EM]
        em[i] = net_long / (low + share * (high - low))


@compiled
def _survey(
    short: Floats,
    long: Floats,
    detectors: NDArray[np.uint8],
    table: Floats,
    backgrounds: Floats,
    above_mk: float,
) -> Floats:
    found = np.empty((5, len(backgrounds)))
    t, em = np.empty(len(short)), np.empty(len(short))
    for b in range(len(backgrounds)):
        _invert(short, long, detectors, table, (backgrounds[b, 0], backgrounds[b, 1]), t, em)
        coolest, t_rises, em_rises, t_peak, em_peak = np.inf, 0, 0, 0.0, 0.0
        for i in range(1, len(t)):
            t_rises += t[i] > t[i - 1]
            em_rises += em[i] > em[i - 1]
        for i in range(len(t)):
            coolest = min(coolest, t[i])
            if above_mk < t[i] < np.inf:
                t_peak, em_peak = max(t_peak, t[i]), max(em_peak, em[i])
        found[COOLEST, b], found[T_PEAK, b], found[EM_PEAK, b] = coolest, t_peak, em_peak
        found[T_RISES, b], found[EM_RISES, b] = t_rises, em_rises
    return found

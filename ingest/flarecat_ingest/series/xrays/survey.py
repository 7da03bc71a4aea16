"""T and EM above many backgrounds at once, as a loop that both Python and Numba can run."""

import numpy as np
from numpy.typing import NDArray

from flarecat_ingest.series.xrays.curve import Floats
from flarecat_ingest.series.xrays.response import HIGH, LOW

# The survey takes this many backgrounds side by side. All it holds for them is in one array, at
# these fixed offsets, which lets the compiler use vector instructions.
_LANES = 60
(
    _COOLEST, _T_RISES, _EM_RISES, _T_PEAK, _EM_PEAK,
    _SHORT_BACKGROUND, _LONG_BACKGROUND, _RATIO, _LAST_T, _LAST_EM, _CELL,
    _LOW, _HIGH, _T, _T_SLOPE, _FLUX, _FLUX_SLOPE, _HELD,
) = range(0, 18 * _LANES, _LANES)  # fmt: skip
# The position of a single bit, by its value modulo 67: no two bits leave the same remainder.
_EXPONENT = np.zeros(67, np.uint8)
_EXPONENT[[2**lane % 67 for lane in range(_LANES)]] = range(_LANES)


def survey(
    short: Floats,
    long: Floats,
    detectors: NDArray[np.uint8],
    table: Floats,
    backgrounds: Floats,
    above_mk: float,
) -> Floats:
    """See `temperature.survey_backgrounds`."""
    found, held = np.empty((5, len(backgrounds))), np.empty(_HELD)
    for first in range(0, len(backgrounds), _LANES):
        lanes = min(_LANES, len(backgrounds) - first)
        held[:] = 0
        for b in range(lanes):
            held[_SHORT_BACKGROUND + b] = backgrounds[first + b, 0]
            held[_LONG_BACKGROUND + b] = backgrounds[first + b, 1]
            held[_COOLEST + b] = held[_LAST_T + b] = held[_LAST_EM + b] = np.inf
        for i in range(len(short)):
            short_flux, long_flux, pair = short[i], long[i], detectors[i]
            new_table = i == 0 or pair != detectors[i - 1]
            moved = 0  # A bit for each background whose ratio has left its segment.
            for b in range(lanes):
                net_long = long_flux - held[_LONG_BACKGROUND + b]
                ratio = (short_flux - held[_SHORT_BACKGROUND + b]) / net_long
                ratio = held[_RATIO + b] = ratio if (net_long > 0) & (ratio > 0) else 0.0
                moved |= (new_table | (ratio < held[_LOW + b]) | (ratio > held[_HIGH + b])) << b
            cell = 0
            while moved:
                lane = np.intp(_EXPONENT[(moved & -moved) % 67])
                moved &= moved - 1
                # T changes slowly, so its segment is at or near the last sample's.
                cell, ratio = cell if new_table else int(held[_CELL + lane]), held[_RATIO + lane]
                while ratio < table[pair, cell, LOW]:
                    cell -= 1
                while ratio > table[pair, cell, HIGH]:
                    cell += 1
                held[_CELL + lane] = cell
                for part in range(6):
                    held[_LOW + part * _LANES + lane] = table[pair, cell, part]
            for b in range(lanes):
                step = held[_RATIO + b] - held[_LOW + b]
                t = held[_T + b] + step * held[_T_SLOPE + b]
                flux_per_em = held[_FLUX + b] + step * held[_FLUX_SLOPE + b]
                em = (long_flux - held[_LONG_BACKGROUND + b]) / flux_per_em
                held[_T_RISES + b] += t > held[_LAST_T + b]
                held[_EM_RISES + b] += em > held[_LAST_EM + b]
                held[_LAST_T + b], held[_LAST_EM + b] = t, em
                sets_peak = (above_mk < t) & (t < np.inf)
                held[_COOLEST + b] = np.fmin(held[_COOLEST + b], t)
                held[_T_PEAK + b] = np.fmax(held[_T_PEAK + b], t if sets_peak else 0.0)
                held[_EM_PEAK + b] = np.fmax(held[_EM_PEAK + b], em if sets_peak else 0.0)
        for row in range(5):
            for b in range(lanes):
                found[row, first + b] = held[row * _LANES + b]
    return found

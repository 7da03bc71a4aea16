"""Temperature and emission measure from the two channels (White, Thomas and Schwartz 2005)."""

import numpy as np

from flarecat_catalog.compiling import CompiledWhenBusy
from flarecat_ingest.series.xrays.curve import Floats, LightCurve
from flarecat_ingest.series.xrays.response import FLUX, FLUX_SLOPE, HIGH, LOW, T_SLOPE, T
from flarecat_ingest.series.xrays.survey import survey

# Below this the short channel reads next to nothing, and EM can come out at any size.
HOT_MK = 4.0

# The rows that `survey_backgrounds` returns.
COOLEST, T_RISES, EM_RISES, T_PEAK, EM_PEAK = range(5)

# A live flare takes about 10,000 steps, and loading Numba as long as 70,000.
_SURVEY = CompiledWhenBusy(survey, steps=50_000)


def temperature_em(
    curve: LightCurve, table: Floats, short_background: float = 0.0, long_background: float = 0.0
) -> tuple[Floats, Floats]:
    """T in MK and EM in 1e49 cm^-3 of each sample; NaN where the ratio is outside the table.

    A table of one pair of detectors serves every sample.
    """
    net_long = curve.long - long_background
    ratio = (curve.short - short_background) / np.where(net_long > 0, net_long, np.nan)
    pairs = np.minimum(curve.detectors, len(table) - 1)
    segments = np.empty((len(curve), table.shape[-1]))
    for pair in set(pairs.tolist()):
        own = pairs == pair
        segments[own] = table[pair, table[pair, :-1, HIGH].searchsorted(ratio[own])]
    step = np.where(np.isnan(segments[:, FLUX]), np.nan, ratio - segments[:, LOW])
    temperature = segments[:, T] + step * segments[:, T_SLOPE]
    return temperature, net_long / (segments[:, FLUX] + step * segments[:, FLUX_SLOPE])


def survey_backgrounds(
    curve: LightCurve, table: Floats, backgrounds: Floats, above_mk: float = 0.0
) -> Floats:
    """What T and EM do above each (short, long) background: one column for each.

    Beyond the table T counts as 0 or infinite. Only samples inside it and hotter than `above_mk`
    set a peak.
    """
    samples = curve.short, curve.long, curve.detectors
    return _SURVEY(*samples, table, backgrounds, above_mk, steps=len(curve) * len(backgrounds))

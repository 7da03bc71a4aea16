"""A flare's temperature, judged against what its origin and satellite found for earlier flares.

Satellites differ by as much as the parents of events differ from other flares, and so do methods.
No label is used, and no flare that was not over when the one that is judged began.
Below M1 a temperature depends too much on the background, and is neither judged nor counted.
"""

import numpy as np
import pandas as pd

from flarecat_analysis.features.flare_values import ONLY_RISE, OVER
from flarecat_analysis.features.history import LARGE_FLUX_WM2, last_before
from flarecat_catalog.progress import log
from flarecat_catalog.scale import PLAUSIBLE_TMAX_MK
from flarecat_catalog.store import Session

_FEWEST_EARLIER = 5
_INSTRUMENT = ["thermal_origin", "thermal_satellite"]

# The line of log Tmax against log flux that is assumed until an origin has shown its own. It is
# near that of GOES-8's large flares.
_TYPICAL_LOG_FLUX = -4.6
_USUAL_LINE = (1.17, 0.13)
_USUAL_SCATTER = 0.047
# How many flares an assumed level, slope and scatter count for. Levels differ most.
_LEVEL_WEIGHT, _SLOPE_WEIGHT, _SCATTER_WEIGHT = 1, 10, 10
MOST_DEVIATIONS = 3

_MEASURED = f"""
    select origin as thermal_origin, satellite as thermal_satellite, over_time as "over",
        case when failure is not null or {ONLY_RISE} then null else tmax_mk end as tmax_mk,
        rise_tmax_mk, peak_flux_wm2
    from (select *, provisional as thermal_provisional from thermal_measurements) measurements
    join (
        select flare_id, {OVER} as over_time, peak_flux_wm2 from adopted_flares
        where in_population and peak_flux_wm2 >= {LARGE_FLUX_WM2}
    ) large using (flare_id)
    where not selective and not censored
    order by over_time, flare_id, origin desc
"""


def latest_tmax(flares: pd.DataFrame) -> pd.DataFrame:
    """Each flare's `tmax_mk`, or until then that of its rise, and the `tmax_kind` of that value."""
    whole, rise = (_plausible(flares[name]) for name in ("tmax_mk", "rise_tmax_mk"))
    tmax = whole.fillna(rise)
    kind = pd.Series("final", flares.index, "str")
    kind[whole.isna() | flares["thermal_provisional"].fillna(False)] = "provisional"
    kind[flares["thermal_censored"].fillna(False)] = "censored"
    return pd.DataFrame({"tmax_mk": tmax, "tmax_kind": kind.where(tmax.notna())})


def relative_temperature(session: Session, flares: pd.DataFrame) -> pd.Series:
    """Standard deviations above the usual at the flare's flux; NaN if it cannot be judged."""
    latest = latest_tmax(flares)
    usable = latest["tmax_mk"].notna() & (flares["peak_flux_wm2"] >= LARGE_FLUX_WM2)
    found = pd.Series(np.nan, flares.index)
    if not usable.any():
        return found
    measured = session.frame(_MEASURED).astype(
        flares[[*_INSTRUMENT, "tmax_mk", "rise_tmax_mk"]].dtypes
    )
    unnamed = usable & flares["thermal_origin"].isna()
    flares = _with_instrument(flares[usable], measured)
    kinds = np.where(_plausible(flares["tmax_mk"]).isna(), "rise_tmax_mk", "tmax_mk")
    for column, asked in flares.groupby(kinds):
        found[asked.index] = deviations(asked, measured, column)
    assumed = flares.loc[unnamed & found.notna(), _INSTRUMENT]
    for origin, satellite in assumed.dropna().drop_duplicates().to_numpy():
        log.info("Tmax is judged against earlier flares of %s on GOES-%d.", origin, satellite)
    # A censored value is a lower bound: it can show that a flare was hot, but not that it was cool.
    return found.mask((latest["tmax_kind"] == "censored") & (found < 0))


def deviations(flares: pd.DataFrame, measured: pd.DataFrame, column: str) -> pd.Series:
    """How far each flare's `column` lies from the line of the `measured` flares before it.

    The usual line is the prior for the origin's, and that is the prior for the satellite's.
    """
    measured = measured[_plausible(measured[column]).notna()]
    line, variance = np.array(_USUAL_LINE), np.array(_USUAL_SCATTER**2)
    prior = np.diag([_LEVEL_WEIGHT, _SLOPE_WEIGHT])
    counts = []
    for keys in ["thermal_origin"], _INSTRUMENT:
        products = _summed_products(flares, measured, column, keys)
        xx, xy, count = products[:, :2, :2], products[:, :2, 2], products[:, 0, 0]
        line = np.linalg.solve(xx + prior, (xy + line @ prior)[..., None])[..., 0]
        residual = np.column_stack([-line, np.ones(len(line))])
        squares = np.einsum("ni,nij,nj->n", residual, products, residual)
        variance = (squares + _SCATTER_WEIGHT * variance) / (count + _SCATTER_WEIGHT)
        counts.append(count)
    (of_origin, of_satellite), terms = counts, _terms(flares, column)
    found = (terms[:, 2] - (terms[:, :2] * line).sum(axis=1)) / np.sqrt(variance)
    # While a satellite has few flares, part of a deviation is likely to be the satellite's own.
    found /= 1 + 1 / (of_satellite + _LEVEL_WEIGHT)
    # Rounding keeps a slight revision of earlier flares from revising every later forecast.
    found = found.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS).round(2)
    return pd.Series(found, flares.index).where(of_origin >= _FEWEST_EARLIER)


def _terms(flares: pd.DataFrame, column: str) -> np.ndarray:
    """A row for each flare: 1, log flux and log temperature."""
    flux, tmax = np.log10(flares[["peak_flux_wm2", column]].to_numpy(float)).T
    return np.column_stack([np.ones(len(flares)), flux - _TYPICAL_LOG_FLUX, tmax])


def _summed_products(
    flares: pd.DataFrame, measured: pd.DataFrame, column: str, keys: list[str]
) -> np.ndarray:
    """For each flare, the products of the terms, summed over earlier flares with the same keys."""
    groups = pd.concat([measured[keys], flares[keys]]).groupby(keys, dropna=False).ngroup()
    theirs, own = np.split(groups.to_numpy(float), [len(measured)])
    terms = _terms(measured, column)
    products = pd.DataFrame((terms[:, :, None] * terms[:, None, :]).reshape(-1, 9))
    sums = np.vstack([products.groupby(theirs).cumsum(), np.zeros(9)])  # Row -1 stands for none.
    last = last_before(measured[["over"]].assign(group=theirs), flares["start_time"], own)
    return sums[last].reshape(-1, 3, 3)


def _with_instrument(flares: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    """A temperature that names no origin is taken to be measured as the last one before it was."""
    unnamed = flares[flares["thermal_origin"].isna()]
    if unnamed.empty:
        return flares
    earlier = measured.dropna(subset="tmax_mk", ignore_index=True).assign(group=0.0)
    last = earlier[_INSTRUMENT].reindex(last_before(earlier, unnamed["start_time"], 0.0))
    return flares.fillna(last.set_axis(unnamed.index))


def _plausible(tmax: pd.Series) -> pd.Series:
    return tmax.where(tmax.between(*PLAUSIBLE_TMAX_MK))

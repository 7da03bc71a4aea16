"""The feature set `forecaster`: a flare's own values, and those of flares over when it began.

Nothing here reads a label or a proton list. Unknown is NaN.
"""

from datetime import datetime

import numpy as np
import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.eruptions import ANSWERS, ERUPTION
from flarecat_analysis.features.listed import flare_ends
from flarecat_catalog.positions import ROTATION_DEG_PER_DAY
from flarecat_catalog.records.flare import ESTIMATED_END
from flarecat_catalog.store import Session

FLARE_VALUES = {
    "start_time": "datetime64[us]",
    "peak_time": "datetime64[us]",
    "end_time": "datetime64[us]",
    "goes_class": "str",
    "peak_flux_wm2": "float64",
    "fluence_jm2": "float64",
    "latitude_deg": "float64",
    "longitude_deg": "float64",
    "active_region": "Int64",
}
# The columns that `read_flares` gives.
COLUMNS = {
    **FLARE_VALUES,
    "tmax_mk": "float64",
    "thermal_origin": "str",
    "in_population": "boolean",
    **ERUPTION,
    **dict.fromkeys(ANSWERS, "datetime64[us]"),
}
HISTORY = pd.Timedelta(days=3)
# Every list is complete from M1 up. Below it, they differ in how many flares they report.
LARGE_FLUX_WM2 = 1e-5

_X_RAY_TIMES_SINCE = pd.Timestamp("1997-01-01")  # Earlier lists give the optical flare's times.
_DISC_PASSAGE = pd.Timedelta(days=14)
# No flare that began longer ago than this bears on another. A flare lasts two days at most.
_FURTHEST_BACK = _DISC_PASSAGE + pd.Timedelta(days=2)
_DAY_S = 86_400
_MEAN_OVER_PEAK_FLUX = (0.05, 2)  # Outside this range, a fluence is a misprint.
_PLAUSIBLE_TMAX_MK = (4, 60)


def read_flares(session: Session, starts: tuple[datetime, datetime] | None = None) -> pd.DataFrame:
    """Every flare, indexed by flare_id; or those within `starts`, and all their history.

    A CME or burst that only a selective list has is there too, with no time when it was known.
    """
    # An estimate is no measurement, so the forecaster averages over it as over any gap.
    end = f"case end_time_source when '{ESTIMATED_END}' then null else end_time end as end_time"
    own = {"end_time": end, **{name: f"e.{name}" for name in ERUPTION}}
    query = (
        f"select flare_id, {', '.join(own.get(name, name) for name in COLUMNS)} "
        "from flares left join adopted_eruptions e using (flare_id)"
    )
    if starts:
        query += f" where start_time between '{starts[0] - _FURTHEST_BACK}' and '{starts[1]}'"
    return session.frame(query).astype(COLUMNS).set_index("flare_id")


def as_flares(rows: pd.DataFrame) -> pd.DataFrame:
    """Any table of flares in the columns of `read_flares`. A column that it lacks is unknown."""
    return rows.reindex(columns=list(COLUMNS)).astype(COLUMNS)


def last_time(flares: pd.DataFrame) -> pd.Series:
    """Each flare's end. A list may leave that blank for good, and then its peak or start."""
    return flares["end_time"].fillna(flares["peak_time"]).fillna(flares["start_time"])


def flare_inputs(flares: pd.DataFrame, catalogue: pd.DataFrame) -> pd.DataFrame:
    """The inputs of `flares`, whose history is in `catalogue`. Both are as from `read_flares`."""
    start, peak, end = (_seconds(flares[f"{name}_time"]) for name in ("start", "peak", "end"))
    x_ray_start = np.where(flares["start_time"] >= _X_RAY_TIMES_SINCE, start, np.nan)
    peak = np.where(np.isnan(x_ray_start), np.nan, peak)
    flux, fluence, tmax, longitude, region = (
        flares[name].to_numpy(float, na_value=np.nan)
        for name in ("peak_flux_wm2", "fluence_jm2", "tmax_mk", "longitude_deg", "active_region")
    )
    misprinted = _outside(fluence / flux / (end - x_ray_start + 60), _MEAN_OVER_PEAK_FLUX)

    past = _Past(catalogue[catalogue["in_population"].fillna(False)])
    whole_sun = past.recent_flux(np.zeros_like(past.region), np.zeros_like(region), start)
    own_region = np.where(whole_sun == 0, 0, past.recent_flux(past.region, region, start))
    inputs = {
        "flux": np.log10(flux),
        "rise": np.log10(1 + (peak - start) / 60),
        "decay": np.log10(1 + (end - peak) / 60),
        "fluence": np.log10(np.where(misprinted | (fluence <= 0), np.nan, fluence)),
        "sun_activity": np.log10(1 + whole_sun),
        "region_activity": np.log10(1 + own_region),
        "temperature": np.log10(np.where(_outside(tmax, _PLAUSIBLE_TMAX_MK), np.nan, tmax)),
        "longitude": np.where(np.isnan(longitude), past.region_longitude(region, start), longitude),
        "thermal_origin": flares["thermal_origin"].array,
    }
    return pd.DataFrame(inputs, flares.index)


class _Past:
    """The flares that may have come before another, in the order in which they were over."""

    def __init__(self, flares: pd.DataFrame) -> None:
        over, start = _seconds(last_time(flares)), _seconds(flares["start_time"])
        flux, longitude, region = (
            flares[name].to_numpy(float, na_value=np.nan)
            for name in ("peak_flux_wm2", "longitude_deg", "active_region")
        )
        order = np.lexsort((longitude, start, over))
        self.over, self.longitude, self.region = over[order], longitude[order], region[order]
        # In whole thousandths the running total is exact, so older flares leave no rounding behind.
        self.size = np.round(flux[order].clip(max=1) / LARGE_FLUX_WM2 * 1000)

    def recent_flux(self, groups: np.ndarray, group: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The summed peaks of the large flares in each `group` within HISTORY, in units of M1."""
        large = self.size >= 1000
        order, now = self._search(large, groups, group, start)
        _, before = self._search(large, groups, group, start - HISTORY.total_seconds())
        total = np.append(0, self.size[order].cumsum())
        return np.where(np.isnan(group), np.nan, (total[now] - total[before]) / 1000)

    def region_longitude(self, region: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Where the Sun's rotation has carried each region since its last located flare."""
        order, place = self._search(~np.isnan(self.longitude), self.region, region, start)
        last_region, over, longitude = (
            np.append(np.nan, values[order])[place]
            for values in (self.region, self.over, self.longitude)
        )
        days = (start - over) / _DAY_S
        carried = (longitude + ROTATION_DEG_PER_DAY * days).clip(-90, 90)
        return np.where((last_region == region) & (days <= _DISC_PASSAGE.days), carried, np.nan)

    def _search(
        self, chosen: np.ndarray, groups: np.ndarray, group: np.ndarray, time: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The chosen flares' positions by group and time, and where each `time` falls there."""
        members = np.flatnonzero(chosen & ~np.isnan(groups))
        order = members[np.argsort(groups[members], kind="stable")]
        # Complex numbers sort by their real part, and then by their imaginary part.
        return order, np.searchsorted(groups[order] + 1j * self.over[order], group + 1j * time)


def _seconds(times: pd.Series) -> np.ndarray:
    return (times.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _outside(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    return (values < limits[0]) | (values > limits[1])


def _read(session: Session, _thermal_origin: str | None) -> pd.DataFrame:
    flares = read_flares(session)
    return flare_inputs(flares, flares)


FORECASTER = FeatureSet(
    columns=("flux", "rise", "decay", "fluence", "sun_activity", "region_activity", "longitude"),
    other_columns=("temperature", "thermal_origin"),
    read=_read,
    known_at=flare_ends,
)

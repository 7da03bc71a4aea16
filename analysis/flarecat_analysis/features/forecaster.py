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
_MEAN_OVER_PEAK_FLUX = (0.05, 2)  # Outside this range, a fluence is a misprint.
_PLAUSIBLE_TMAX_MK = (4, 60)


def read_flares(session: Session, starts: tuple[datetime, datetime] | None = None) -> pd.DataFrame:
    """Every flare, indexed by flare_id; or those within `starts`, and all their history.

    A CME or burst that only a selective list has is there too, with no time when it was known.
    """
    # An estimated end is no measurement, so the forecaster averages over it as over any gap.
    end = "case when end_time_source is distinct from 'estimated' then end_time end as end_time"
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
    minute = pd.Timedelta(minutes=1)
    start, peak, end = (
        flares[name].where(flares["start_time"] >= _X_RAY_TIMES_SINCE)
        for name in ("start_time", "peak_time", "end_time")
    )
    flux, fluence = flares["peak_flux_wm2"], flares["fluence_jm2"]
    mean_over_peak = fluence / flux / (end - start + minute).dt.total_seconds()
    plausible = mean_over_peak.between(*_MEAN_OVER_PEAK_FLUX) | mean_over_peak.isna()
    tmax = flares["tmax_mk"].astype(float)

    past = catalogue.loc[catalogue["in_population"].fillna(False), list(FLARE_VALUES)]
    past = past.assign(over=last_time(past)).sort_values(["over", "start_time", "longitude_deg"])
    sun = _recent_flux(flares.assign(active_region=0), past.assign(active_region=0))
    region = _recent_flux(flares, past).mask(sun == 0, 0)
    return pd.DataFrame(
        {
            "flux": np.log10(flux),
            "rise": np.log10(1 + (peak - start) / minute),
            "decay": np.log10(1 + (end - peak) / minute),
            "fluence": np.log10(fluence.where(plausible & (fluence > 0))),
            "sun_activity": np.log10(1 + sun),
            "region_activity": np.log10(1 + region),
            "temperature": np.log10(tmax.where(tmax.between(*_PLAUSIBLE_TMAX_MK))),
            "longitude": flares["longitude_deg"].fillna(_region_longitude(flares, past)),
            "thermal_origin": flares["thermal_origin"],
        }
    )


def _recent_flux(flares: pd.DataFrame, past: pd.DataFrame) -> pd.Series:
    """The summed peaks of the region's large flares within HISTORY, in units of M1."""
    # In whole thousandths the running total is exact, so older flares leave no rounding behind.
    size = (past["peak_flux_wm2"].clip(upper=1) / LARGE_FLUX_WM2 * 1000).round()
    large = past.assign(size=size)[size >= 1000]
    large["total"] = large.groupby("active_region")["size"].cumsum()
    now, before = (
        _last_in_region(flares, large, flares["start_time"] - ago)["total"].fillna(0)
        for ago in (pd.Timedelta(0), HISTORY)
    )
    return ((now - before) / 1000).reindex(flares.index)


def _region_longitude(flares: pd.DataFrame, past: pd.DataFrame) -> pd.Series:
    """Where the Sun's rotation has carried the region since its last located flare."""
    last = _last_in_region(flares, past.dropna(subset="longitude_deg"), flares["start_time"])
    age = last["time"] - last["over"]
    longitude = last["longitude_deg"] + ROTATION_DEG_PER_DAY * (age / pd.Timedelta(days=1))
    return longitude.clip(-90, 90).where(age <= _DISC_PASSAGE)


def _last_in_region(flares: pd.DataFrame, past: pd.DataFrame, time: pd.Series) -> pd.DataFrame:
    """For each flare with a region, that region's last row of `past` to be over before `time`."""
    asked = flares[["active_region"]].assign(time=time).dropna().sort_values("time")
    return pd.merge_asof(
        asked.astype({"active_region": "int64", "time": "datetime64[us]"}),
        past.dropna(subset="active_region").astype({"active_region": "int64"}),
        left_on="time",
        right_on="over",
        by="active_region",
        allow_exact_matches=False,
    ).set_axis(asked.index)


def _read(session: Session, _thermal_origin: str | None) -> pd.DataFrame:
    flares = read_flares(session)
    return flare_inputs(flares, flares)


FORECASTER = FeatureSet(
    columns=("flux", "rise", "decay", "fluence", "sun_activity", "region_activity", "longitude"),
    other_columns=("temperature", "thermal_origin"),
    read=_read,
    known_at=flare_ends,
)

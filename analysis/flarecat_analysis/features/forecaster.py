"""The feature set `forecaster`: a flare's own values, and those of flares over when it began."""

import numpy as np
import pandas as pd

from flarecat_analysis.features.base import FeatureSet, Wanted
from flarecat_analysis.features.flare_values import arrival
from flarecat_analysis.features.history import History
from flarecat_analysis.features.temperature import latest_tmax, relative_temperature
from flarecat_catalog.store import Session

_X_RAY_TIMES_SINCE = pd.Timestamp("1997-01-01")  # Earlier lists give the optical flare's times.
_MEAN_OVER_PEAK_FLUX = (0.05, 2)  # Outside this range, a fluence is a misprint.
_MINUTE = pd.Timedelta(minutes=1)

# Each input, and the flare's value with which it first can be known.
_COMES_WITH = {
    "flux": "peak_flux_wm2",
    "rise": "peak_time",
    "decay": "end_time",
    "fluence": "fluence_jm2",
    "sun_activity": "start_time",
    "region_activity": "start_time",
    "longitude": "end_time",
    **dict.fromkeys(["temperature", "thermal_origin", "relative_temperature"], "rise_tmax_mk"),
}


def forecaster_inputs(flares: pd.DataFrame, history: History) -> pd.DataFrame:
    has_x_ray_times = flares["start_time"] >= _X_RAY_TIMES_SINCE
    start, peak, end = (
        flares[name].where(has_x_ray_times) for name in ("start_time", "peak_time", "end_time")
    )
    flux, fluence, latest = flares["peak_flux_wm2"], flares["fluence_jm2"], latest_tmax(flares)
    tmax = latest["tmax_mk"].where(latest["tmax_kind"] != "censored")
    mean_over_peak = fluence / flux / (end - start + _MINUTE).dt.total_seconds()
    fluence_fits = mean_over_peak.between(*_MEAN_OVER_PEAK_FLUX) | mean_over_peak.isna()

    region = flares["active_region"].astype("float64")
    whole_sun, own_region = history.activity(flares["start_time"], region)
    carried_longitude = history.region_longitude(flares["start_time"], region)
    inputs = {
        "flux": np.log10(flux),
        "rise": np.log10(1 + (peak - start) / _MINUTE),
        "decay": np.log10(1 + (end - peak) / _MINUTE),
        "fluence": np.log10(fluence.where(fluence_fits & (fluence > 0))),
        "sun_activity": np.log10(1 + whole_sun),
        "region_activity": np.log10(1 + own_region),
        "longitude": flares["longitude_deg"].fillna(carried_longitude),
        "temperature": np.log10(tmax),
        "thermal_origin": flares["thermal_origin"].where(tmax.notna()),
    }
    return pd.DataFrame(inputs)


def _compute(session: Session, flares: pd.DataFrame, wanted: Wanted) -> pd.DataFrame:
    inputs = forecaster_inputs(flares, History.before(session, flares["start_time"]))
    if "relative_temperature" in wanted.columns:
        inputs["relative_temperature"] = relative_temperature(session, flares)
    return inputs


FORECASTER = FeatureSet(
    columns=("flux", "rise", "decay", "fluence", "sun_activity", "region_activity", "longitude"),
    other_columns=("temperature", "thermal_origin", "relative_temperature"),
    compute=_compute,
    known_at=lambda flares: {name: arrival(flares, value) for name, value in _COMES_WITH.items()},
    meanings={
        "flux": "log10 of the peak flux in W/m².",
        "rise": "log10 of 1 + the minutes from the start to the peak; from 1997 on.",
        "decay": "log10 of 1 + the minutes from the peak to the end; from 1997 on.",
        "fluence": "log10 of the fluence in J/m².",
        "sun_activity": "log10 of 1 + the summed peaks, in M1s, of three days' flares from M1 up.",
        "region_activity": "The same for the flares of its own region.",
        "longitude": "Degrees west: as listed, else carried on from its region's earlier flares.",
        "temperature": "log10 of the peak temperature in MK.",
        "relative_temperature": "Standard deviations above the usual for its flux and satellite.",
    },
)

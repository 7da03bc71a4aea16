"""The feature set `list`: what the flare lists say of a flare."""

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.flare_values import arrival

LIST: FeatureSet = FeatureSet(
    columns=("peak_flux_wm2", "duration_min", "start_to_peak_min", "peak_to_end_min"),
    other_columns=(
        "fluence_jm2",
        "latitude_deg",
        "longitude_deg",
        "active_region",
        "solar_cycle",
        "satellite",
    ),
    compute=lambda _session, flares, _wanted: flares,
    known_at=lambda flares: {name: arrival(flares, name) for name in LIST.all_columns},
)

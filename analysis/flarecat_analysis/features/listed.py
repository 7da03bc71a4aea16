"""The feature set `list`: what the flare lists say of a flare."""

import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_catalog.store import Session


def flare_ends(session: Session) -> pd.Series:
    """Each flare's end, by flare_id: from then on its X-ray values are known."""
    ends = session.frame("select flare_id, end_time from adopted_flares")
    return ends.set_index("flare_id")["end_time"]


def _read(session: Session, _thermal_origin: str | None) -> pd.DataFrame:
    columns = ", ".join(LIST.all_columns)
    return session.frame(f"select flare_id, {columns} from flares").set_index("flare_id")


LIST = FeatureSet(
    columns=("peak_flux_wm2", "duration_min", "start_to_peak_min", "peak_to_end_min"),
    other_columns=(
        "fluence_jm2",
        "latitude_deg",
        "longitude_deg",
        "active_region",
        "solar_cycle",
        "satellite",
    ),
    read=_read,
    known_at=flare_ends,
)

"""The feature sets `radio` and `cme`: a flare's bursts and its CME, and when each was known.

"None" is 0, for a speed and a width too. NaN means that nothing was watching, or not yet.
"""

import numpy as np
import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_catalog.store import Session

# The columns of `flare_eruptions` that are answers, under the column that says when they came.
ANSWERS = {
    "type_ii_known_at": {"type_ii": "boolean"},
    "type_iv_known_at": {"type_iv": "boolean"},
    "cme_known_at": {
        "has_cme": "boolean",
        "cme_speed_kms": "float64",
        "cme_width_deg": "float64",
        "cme_direction_deg": "float64",
        "cme_first_seen_time": "datetime64[us]",
    },
}
ERUPTION = {name: kind for columns in ANSWERS.values() for name, kind in columns.items()}


def eruption_features(flares: pd.DataFrame) -> pd.DataFrame:
    """The columns of both sets, from those in ERUPTION."""
    answers = flares[["type_ii", "type_iv", "has_cme"]].astype("float64")
    measures = flares[["cme_speed_kms", "cme_width_deg"]].astype("float64")
    # A position angle runs from north through east, so due west is 270 degrees.
    measures["cme_westward"] = -np.sin(np.radians(flares["cme_direction_deg"].astype("float64")))
    measures.loc[answers["has_cme"] == 0] = 0.0
    return pd.concat([answers, measures], axis="columns")


def _read(session: Session, _thermal_origin: str | None) -> pd.DataFrame:
    flares = session.frame(f"select flare_id, {', '.join(ERUPTION)} from flare_eruptions")
    return eruption_features(flares.set_index("flare_id"))


def _bursts_known_at(session: Session) -> pd.Series:
    """When both kinds were settled. `greatest` skips a NULL on either backend."""
    return _times(session, "greatest(type_ii_known_at, type_iv_known_at)")


def _cme_known_at(session: Session) -> pd.Series:
    return _times(session, "cme_known_at")


def _times(session: Session, time: str) -> pd.Series:
    times = session.frame(f"select flare_id, {time} as known_at from flare_eruptions")
    return times.set_index("flare_id")["known_at"]


RADIO = FeatureSet(columns=("type_ii", "type_iv"), read=_read, known_at=_bursts_known_at)
CME = FeatureSet(
    columns=("has_cme", "cme_speed_kms", "cme_width_deg"),
    other_columns=("cme_westward",),
    read=_read,
    known_at=_cme_known_at,
)

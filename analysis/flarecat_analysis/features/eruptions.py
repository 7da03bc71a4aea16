"""The feature sets `radio` and `cme`: a flare's bursts and its CME.

"None" is 0, for a speed and a width too. NaN means that nothing was watching, or not yet.
"""

import numpy as np
import pandas as pd

from flarecat_analysis.features.base import FeatureSet, Wanted
from flarecat_analysis.features.flare_values import arrival
from flarecat_catalog.store import Session


def _cme_inputs(_session: Session, flares: pd.DataFrame, _wanted: Wanted) -> pd.DataFrame:
    inputs = flares[list(CME.columns)].astype("float64")
    # A position angle runs from north through east, so due west is 270 degrees.
    inputs["cme_westward"] = -np.sin(np.radians(flares["cme_direction_deg"]))
    inputs.loc[inputs["has_cme"] == 0] = 0.0
    return inputs


RADIO: FeatureSet = FeatureSet(
    columns=("type_ii", "type_iv"),
    compute=lambda _session, flares, _wanted: flares[list(RADIO.columns)].astype("float64"),
    known_at=lambda flares: {name: arrival(flares, name) for name in RADIO.columns},
)
CME: FeatureSet = FeatureSet(
    columns=("has_cme", "cme_speed_kms", "cme_width_deg"),
    other_columns=("cme_westward",),
    compute=_cme_inputs,
    known_at=lambda flares: dict.fromkeys(CME.all_columns, arrival(flares, "has_cme")),
    meanings={
        "cme_speed_kms": "Its CME's speed in the plane of the sky; 0 if it had none.",
        "cme_width_deg": "Its CME's width; 0 if it had none.",
        "cme_westward": "Its CME's direction, from -1 for due east to 1 for due west.",
    },
)

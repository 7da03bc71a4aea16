"""Each flare's answers: yes, no or unknown, and when that could have been known."""

import numpy as np
import pandas as pd

from flarecat_ingest.eruptions.coverage import Spans, covers
from flarecat_ingest.eruptions.linking import BURST_WINDOWS_MIN
from flarecat_ingest.merge.matching import minutes

# How long after a flare's end its having had none is known. DONKI enters 99% within 18 hours.
NO_CME_AFTER, NO_BURST_AFTER = pd.Timedelta(hours=24), pd.Timedelta(hours=1)
_CME_SEEN_WITHIN_MIN = 60
_CME_COLUMNS = {
    "cme_id": "cme_id",
    "start_time": "cme_first_seen_time",
    "speed_kms": "cme_speed_kms",
    "width_deg": "cme_width_deg",
    "direction_deg": "cme_direction_deg",
    "known_at": "cme_known_at",
}


def on_cmes(flares: pd.DataFrame, cmes: pd.DataFrame, watched: list[Spans]) -> pd.DataFrame:
    """By flare_id, `has_cme` and the values of its CME of largest speed times width."""
    cmes = cmes[cmes["flare_id"].notna()]
    size = cmes["speed_kms"].fillna(1) * cmes["width_deg"].fillna(1)
    cmes = cmes.iloc[np.lexsort((cmes["direction_deg"], cmes["start_time"], -size))]
    told = _answers(flares, cmes, list(_CME_COLUMNS), watched, _CME_SEEN_WITHIN_MIN, NO_CME_AFTER)
    return told.rename(columns=_CME_COLUMNS | {"answer": "has_cme"})


def on_bursts(
    flares: pd.DataFrame, bursts: pd.DataFrame, burst_type: str, watched: list[Spans]
) -> pd.DataFrame:
    """By flare_id, whether it had a burst of that type, and the start of the first."""
    name = f"type_{burst_type.lower()}"
    bursts = bursts[(bursts["burst_type"] == burst_type) & bursts["flare_id"].notna()]
    columns = {"start_time": f"{name}_time", "known_at": f"{name}_known_at"}
    within_min = BURST_WINDOWS_MIN[burst_type][1]
    told = _answers(
        flares, bursts.sort_values("start_time"), list(columns), watched, within_min, NO_BURST_AFTER
    )
    return told.rename(columns=columns | {"answer": name})


def _answers(
    flares: pd.DataFrame,
    linked: pd.DataFrame,
    columns: list[str],
    watched: list[Spans],
    within_min: float,
    none_known_after: pd.Timedelta,
) -> pd.DataFrame:
    """Each flare's first row of `linked`; else no, if lists watched until `within_min` after it.

    What only a selective list has counts where nothing else is known, and gets no `known_at`.
    """
    flares = flares.set_index("flare_id")
    end = flares["end_time"].fillna(flares["peak_time"]).fillna(flares["start_time"])
    covered = covers(watched, minutes(flares["start_time"]), minutes(end) + within_min)
    linked = linked.astype({"flare_id": int}).sort_values("selected", kind="stable")
    linked = linked[~(linked["selected"] & linked["flare_id"].isin(flares.index[covered]))]
    linked = linked.drop_duplicates("flare_id").set_index("flare_id")
    linked["known_at"] = linked["known_at"].mask(linked["selected"])

    told = linked[columns].reindex(flares.index)
    yes = flares.index.isin(linked.index)
    told["answer"] = pd.arrays.BooleanArray(yes, ~yes & ~covered)
    told["known_at"] = told["known_at"].mask(covered & ~yes, end + none_known_after)
    return told

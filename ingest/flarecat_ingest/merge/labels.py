"""Three-valued labels: a flare is negative only where a list that covers it says so."""

import numpy as np
import pandas as pd

# The Sun has not gone four years without an event since 1976, so such a list has a hole.
LONGEST_SILENCE = pd.Timedelta(days=5 * 365)


def verdicts(flares: pd.DataFrame, reports: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """The rows of `flare_labels`."""
    flare_end = flares.set_index("flare_id")["end_time"].reindex(links["flare_id"]).to_numpy()
    parents = (
        links.assign(lead=(links["start_time"] - flare_end) / pd.Timedelta("1min"))
        .groupby(["flare_id", "source"], observed=True, as_index=False)
        .agg(peak_pfu=("peak_pfu", "max"), flare_end_to_onset_min=("lead", "min"))
        .assign(caused_spe=True)
    )
    stated = reports[["flare_id", "source", "stated_spe"]].dropna()
    stated = stated.rename(columns={"stated_spe": "caused_spe"}).astype({"caused_spe": bool})
    silent = [
        flares.loc[_covered(flares, events["start_time"]), ["flare_id"]].assign(
            source=source, caused_spe=False
        )
        for source, events in links.groupby("source", observed=True)
        # A list that names no flares cannot tell which ones caused nothing.
        if events["flare_time"].notna().any()
    ]
    rows = pd.concat([parents, stated.sort_values("caused_spe", ascending=False), *silent])
    rows = rows.drop_duplicates(["flare_id", "source"]).astype({"source": str, "flare_id": int})
    return rows.rename(columns={"source": "label_list"})


def _covered(flares: pd.DataFrame, onsets: pd.Series) -> np.ndarray:
    """Which flares start between two of a list's events that are not too far apart."""
    onsets = onsets.sort_values()
    closes_a_span = np.append(onsets.diff() <= LONGEST_SILENCE, False)
    return closes_a_span[onsets.searchsorted(flares["start_time"], side="right")]


def adopt(
    flares: pd.DataFrame, reports: pd.DataFrame, links: pd.DataFrame, verdicts: pd.DataFrame
) -> pd.Series:
    """True for an event's adopted parent and where a row says so; else false if any list covers it.

    Absence from one list is weak evidence, so it never outweighs another list's event.
    """
    parents = links.loc[links["record_id"] == links["event_id"], "flare_id"]
    stated = reports.loc[reports["stated_spe"].astype("boolean").fillna(False), "flare_id"]
    ids = flares["flare_id"]
    positive = (ids.isin(parents) | ids.isin(stated)).astype("boolean")
    return positive.where(ids.isin(verdicts["flare_id"]))

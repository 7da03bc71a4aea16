"""Which lists take flares as they come, and which pick them, perhaps for their protons."""

import pandas as pd

from flarecat_ingest.merge.adopting import without_echoes
from flarecat_ingest.merge.context import Merge
from flarecat_ingest.merge.matching import Indices

# One M or X flare in 25 is a parent, and the quietest years still have over 100 flares.
MOST_PARENTS, FEWEST_FLARES_A_YEAR = 0.1, 50
_SHORTEST_SPAN = pd.Timedelta(days=30)
_FEWEST_PARENTS_TO_DOUBT_A_FORMAT = 5


def mark_population(merge: Merge, parents: pd.Index) -> None:
    """Judge each list of flares, and set each flare's `in_population`."""
    reports = merge.flare_reports
    for source, rows in reports.groupby("source", observed=True).indices.items():
        merge.populations[str(source)] = _is_population(reports, rows, parents)
    reports = without_echoes(reports, "flare_id")
    populations = [name for name, is_population in merge.populations.items() if is_population]
    counted = reports["source"].isin(populations) & is_goes_flare(reports)
    merge.flares["in_population"] = merge.flares["flare_id"].isin(reports["flare_id"][counted])


def is_goes_flare(reports: pd.DataFrame) -> pd.Series:
    """A user's row without a size may be any instrument's detection."""
    theirs = reports["is_users_table"] | reports["is_export"]
    return ~theirs | reports["reported_class"].notna() | reports["peak_flux_wm2"].notna()


def _is_population(reports: pd.DataFrame, positions: Indices, parents: pd.Index) -> bool:
    file = reports.iloc[positions[-1]]
    if pd.notna(file["complete"]):
        return bool(file["complete"])
    if file["selective"] or file["overrides"] or not file["is_import"]:
        return not (file["selective"] or file["overrides"])
    rows = reports[["flare_id", "start_time", "stated_spe"]].iloc[positions]
    flares = rows["flare_id"].drop_duplicates()
    positives = flares.isin(parents).sum()
    too_many_parents = positives > MOST_PARENTS * len(flares)
    if not (file["is_users_table"] or file["is_export"]):
        return not (too_many_parents and positives >= _FEWEST_PARENTS_TO_DOUBT_A_FORMAT)
    span = max(rows["start_time"].max() - rows["start_time"].min(), _SHORTEST_SPAN)
    dense = len(flares) >= FEWEST_FLARES_A_YEAR * (span / pd.Timedelta(days=365))
    # A table with both labels shows its own share of parents, however it was thinned.
    return bool(not too_many_parents and (dense or rows["stated_spe"].nunique() == 2))

"""Keep each flare's id through revisions, merges, splits and withdrawals."""

import numpy as np
import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.merge.matching import Extents, Indices, match_flares, match_overlapping

_DESCRIPTION = ["start_time", "peak_time", "end_time", "peak_flux_wm2"]


def assign_ids(session: Session, reports: pd.DataFrame, flares: pd.DataFrame) -> Indices:
    """An id for each row of `flares`. Stores `flare_ids` and `flare_members`."""
    members = session.frame("select record_id, flare_id from flare_members")
    issued = session.frame("select * from flare_ids order by flare_id").set_index("flare_id")
    standing = issued[issued["current_id"] == issued.index]

    # An id follows its oldest record. Where several reach one flare, the oldest id stays.
    heirs = reports[["record_id", "flare"]].merge(members).sort_values("record_id")
    heirs = heirs.drop_duplicates("flare_id").set_index("flare_id")["flare"]
    # A revised record is a new one, so an id left without records looks for its flare by time.
    orphans = standing.drop(heirs.index, errors="ignore")
    revised = pd.Index(
        reports.loc[~reports["record_id"].isin(members["record_id"]), "flare"].unique()
    )
    for match, open_to in (
        (match_flares, flares.index.difference(heirs)),
        (match_flares, flares.index),
        (match_overlapping, revised),
    ):
        found = match(Extents.of(orphans), Extents.of(flares.loc[open_to]))
        heirs = pd.concat([heirs, pd.Series(open_to[found[found >= 0]], orphans.index[found >= 0])])
        orphans = orphans[found < 0]

    ids = np.zeros(len(flares), dtype=np.intp)
    oldest = heirs.sort_index().drop_duplicates()
    ids[oldest.to_numpy(np.intp)] = oldest.index
    unnamed = flares["start_time"][ids == 0].sort_values(kind="stable").index
    ids[unnamed] = session.new_ids("flare", len(unnamed))

    successor = pd.Series(ids[heirs.to_numpy(np.intp)], heirs.index)
    past = issued[~issued.index.isin(ids)].reset_index()
    past["current_id"] = past["current_id"].map(successor).fillna(past["current_id"]).astype(int)
    past["withdrawn"] = ~past["current_id"].isin(ids)
    present = flares[_DESCRIPTION].assign(flare_id=ids, current_id=ids, withdrawn=False)
    session.replace("flare_ids", present)
    session.append("flare_ids", past)

    current = reports[["record_id"]].assign(flare_id=ids[reports["flare"]])
    session.replace("flare_members", current)
    session.append("flare_members", members[~members["record_id"].isin(current["record_id"])])
    return ids

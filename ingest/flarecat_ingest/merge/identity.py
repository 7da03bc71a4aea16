"""Keep ids through revisions, merges, splits and withdrawals."""

from datetime import datetime

import numpy as np
import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.merge.matching import (
    Extents,
    Indices,
    cheapest_pairs,
    match_flares,
    match_overlapping,
    minutes,
    near,
)

_DESCRIPTION = ["start_time", "peak_time", "end_time", "peak_flux_wm2"]


def assign_flare_ids(
    session: Session, reports: pd.DataFrame, flares: pd.DataFrame, since: datetime
) -> pd.Series:
    """An id for each of `flares`, which are all from `since`. Stores the ids and their members."""
    open_ids = "current_id in (select flare_id from flare_ids where start_time >= $1)"
    their_members = f"flare_id in (select flare_id from flare_ids where {open_ids})"
    members = session.frame(f"select * from flare_members where {their_members}", since)
    issued = session.frame(f"select * from flare_ids where {open_ids} order by flare_id", since)
    issued = issued.set_index("flare_id")

    flare_of_id = _flare_of_each_id(reports, flares, members, issued)
    oldest = flare_of_id.sort_index().drop_duplicates()
    ids = pd.Series(oldest.index, oldest.to_numpy(np.intp)).reindex(flares.index, fill_value=0)
    unnamed = flares["start_time"][ids == 0].sort_values(kind="stable").index
    ids.loc[unnamed] = np.array(session.new_ids("flare", len(unnamed)), dtype=np.int64)

    past = issued[~issued.index.isin(ids)].reset_index()
    successor = past["current_id"].map(flare_of_id.map(ids))
    past["current_id"] = successor.fillna(past["current_id"]).astype(int)
    past["withdrawn"] = ~past["current_id"].isin(ids)
    present = flares[_DESCRIPTION].assign(flare_id=ids, current_id=ids, withdrawn=False)
    current = reports[["record_id"]].assign(flare_id=reports["flare"].map(ids))

    session.execute(f"delete from flare_members where {their_members}", since)
    session.execute(f"delete from flare_ids where {open_ids}", since)
    session.append("flare_ids", present)
    session.append("flare_ids", past)
    session.append("flare_members", current)
    session.append("flare_members", members[~members["record_id"].isin(current["record_id"])])
    return ids


def _flare_of_each_id(
    reports: pd.DataFrame, flares: pd.DataFrame, members: pd.DataFrame, issued: pd.DataFrame
) -> pd.Series:
    flare_of_id = _follow_oldest_records(reports, "flare", members, "flare_id")
    # A revised record is a new one, so an id left without records looks for its flare by time.
    lost = issued[issued["current_id"] == issued.index].drop(flare_of_id.index, errors="ignore")
    revised = pd.Index(
        reports.loc[~reports["record_id"].isin(members["record_id"]), "flare"].unique()
    )
    for match, among, must_be_free in (
        (match_flares, flares.index, True),
        (match_flares, flares.index, False),
        (match_overlapping, revised, True),
        (match_overlapping, revised, False),
    ):
        if lost.empty:
            break
        among = among.difference(flare_of_id) if must_be_free else among
        # A flare that was withdrawn long ago takes back only its very self.
        seeking = lost if match is match_flares else lost[~lost["withdrawn"]]
        found = match(Extents.of(seeking), Extents.of(flares.loc[among]))
        pairs = pd.Series(among[found[found >= 0]], seeking.index[found >= 0])
        flare_of_id, lost = pd.concat([flare_of_id, pairs]), lost.drop(pairs.index)
    return flare_of_id


def keep_ids(
    session: Session,
    reports: pd.DataFrame,
    starts: pd.Series,
    members: pd.DataFrame,
    earlier_starts: pd.Series,
    window_min: float,
) -> Indices:
    """Ids for things that, unlike flares, no stored result refers to. One for each of `starts`.

    `reports` has `record_id` and `group`, a position in `starts`. `members` has `record_id` and
    `id` as they were, and `earlier_starts` each of those ids' start. An id follows its oldest
    record, or else goes to the nearest start within the window.
    """
    group_of_id = _follow_oldest_records(reports, "group", members.dropna(), "id")
    oldest = group_of_id.sort_index().drop_duplicates()
    ids = np.zeros(len(starts), dtype=np.intp)
    ids[oldest.to_numpy(np.intp)] = oldest.index
    free, lost = np.flatnonzero(ids == 0), earlier_starts.drop(group_of_id.index, errors="ignore")
    ours, theirs = minutes(starts)[free], minutes(lost)
    i, j = near(ours, theirs, window_min)
    found = cheapest_pairs(i, j, np.abs(ours[i] - theirs[j]), len(free))
    ids[free[found >= 0]] = lost.index[found[found >= 0]]
    new = free[found < 0][np.argsort(ours[found < 0], kind="stable")]
    # Events once took the id of a record, so the two share one counter.
    ids[new] = session.new_ids("record", len(new))
    return ids


def _follow_oldest_records(
    reports: pd.DataFrame, group: str, members: pd.DataFrame, id_name: str
) -> pd.Series:
    """By id, the group that now holds the oldest current record of those that the id had."""
    kept = reports[["record_id", group]].merge(members).sort_values("record_id")
    return kept.drop_duplicates(id_name).set_index(id_name)[group]

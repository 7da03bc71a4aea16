"""Choose a flare's position among those listed, with the help of its region's track.

The daily and yearly reports give an X-ray flare the position of an optical flare at the same time,
and that is now and then a small flare in another region.
"""

import numpy as np
import pandas as pd

from flarecat_catalog.positions import ROTATION_DEG_PER_DAY
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.minutes import DAY_MIN, Indices, floats, minutes

REGION_TRACK = "region track"
# No active region lies further from the equator; S70W14 is a slip for S14W70.
_HIGHEST_LATITUDE_DEG = 60
# Positions this close may be of one region.
_SAME_LONGITUDE_DEG, _SAME_LATITUDE_DEG = 30, 20
_FEWEST_POSITIONS_ON_A_TRACK = 3
_DISC_PASSAGE_DAYS = 14
# A flare is seen a little beyond the limb. Further round, it is the region number that is wrong.
_FURTHEST_SEEN_DEG = 100
# Each list has one vote, but those that take optical flares' positions share theirs. The track
# outweighs one vote and not two.
_TRACK_VOTE = 1.5
_OPTICAL, _TRACK, _SECOND_INSTRUMENT = -1, -2, -3  # Voters that are not one source.

_PLACE = ["latitude_deg", "longitude_deg"]


def adopt_positions(
    flares: pd.DataFrame, reports: pd.DataFrame, lists: Lists, order: Indices
) -> pd.DataFrame:
    """Latitude, longitude and `position_source` by flare. `order` ranks the reports."""
    listed = _listed(reports, lists, order)
    first = listed.drop_duplicates("flare").set_index("flare")
    # Only the publishers' own lists draw tracks, so an import moves no flare that it does not name.
    drawing = listed[listed["draws"]].drop_duplicates(["flare", *_PLACE]).set_index("flare")
    track = _tracks(flares[["start_time", "active_region"]], drawing[_PLACE])
    # A position from an image is likelier right than the region number that contradicts it.
    borrowed = first.index[first["voter"] == _OPTICAL]
    track = track[track.index.isin(borrowed)].rename_axis("flare").reset_index()
    track = track.assign(source=REGION_TRACK, voter=_TRACK, vote=_TRACK_VOTE, overrides=False)

    # A correction stands, and so does a position that nothing contradicts.
    exported = listed["is_export"]  # They may only be bringing the track's position back.
    candidates = pd.concat([listed[~exported], track, listed[exported]], ignore_index=True)
    first_place = first[_PLACE].reindex(candidates["flare"]).to_numpy()
    differs = ~_agree(candidates[_PLACE].to_numpy(), first_place)
    doubted = first.index[first.index.isin(candidates["flare"][differs]) & ~first["overrides"]]
    winners = _most_supported(candidates[candidates["flare"].isin(doubted)])
    chosen = pd.concat([winners, first.drop(doubted)])[[*_PLACE, "source"]]
    return chosen.rename(columns={"source": "position_source"})


def _listed(reports: pd.DataFrame, lists: Lists, order: Indices) -> pd.DataFrame:
    """Every plausible listed position, best first, with who votes for it."""
    optical = lists.ask(reports, lambda verdict: verdict.traits.optical_positions)
    table = reports[["source", "overrides", "is_export", *_PLACE]].assign(
        flare=reports["group"],
        voter=np.where(optical, _OPTICAL, reports["source"].cat.codes),
        vote=1.0,
        draws=optical | ~lists.ask(reports, lambda verdict: verdict.is_import),
    )
    second = table.assign(
        latitude_deg=reports["other_latitude_deg"],
        longitude_deg=reports["other_longitude_deg"],
        voter=_SECOND_INSTRUMENT,
    )
    parts = [
        part.iloc[order[part["longitude_deg"].notna().to_numpy()[order]]]
        for part in (table, second)
    ]
    listed = pd.concat(parts, ignore_index=True).astype({"source": object})
    plausible = ~(listed["latitude_deg"].abs() > _HIGHEST_LATITUDE_DEG) | listed["overrides"]
    listed = listed[plausible]
    # A longitude alone gives way to a whole position, unless it is a correction.
    partial = listed["latitude_deg"].isna()
    whole = listed[~partial].drop_duplicates("flare").set_index("flare")["latitude_deg"]
    completed = listed["latitude_deg"].fillna(listed["flare"].map(whole).where(listed["overrides"]))
    ranked = np.argsort((partial & ~listed["overrides"]).to_numpy(), kind="stable")
    return listed.assign(latitude_deg=completed).iloc[ranked]


def passages(flares: pd.DataFrame) -> Indices:
    """For each flare a number for its region's passage across the disc, or -1 if it has none."""
    region = floats(flares["active_region"])
    days = minutes(flares["start_time"]) / DAY_MIN
    order = np.lexsort((days, region))[: np.count_nonzero(~np.isnan(region))]
    another_region = np.diff(region[order], prepend=0) != 0
    much_later = np.diff(days[order], prepend=0) > _DISC_PASSAGE_DAYS
    passage = np.full(len(flares), -1)
    passage[order] = (another_region | much_later).cumsum()
    return passage


def _tracks(flares: pd.DataFrame, located: pd.DataFrame) -> pd.DataFrame:
    """Where each flare's region was at its time, if most of the region's positions agree on it."""
    passage, days = passages(flares), minutes(flares["start_time"]) / DAY_MIN
    # In these coordinates a region stands still.
    turned = np.column_stack([np.zeros(len(days)), ROTATION_DEG_PER_DAY * days])
    located = located[passage[located.index] >= 0]
    fixed, passage_of = located - turned[located.index], passage[located.index]
    middle = fixed.groupby(passage_of).median()
    agrees = pd.Series(_agree(fixed.to_numpy(), middle.loc[passage_of].to_numpy(), 0.5))
    agreeing, listed = agrees.groupby(passage_of).sum(), agrees.groupby(passage_of).size()
    sound = (agreeing >= _FEWEST_POSITIONS_ON_A_TRACK) & (3 * agreeing >= 2 * listed)
    track = (middle[sound].reindex(passage).set_axis(flares.index) + turned).round()
    track += 0.0  # Turns -0.0 into 0.0.
    return track[track["longitude_deg"].abs() <= _FURTHEST_SEEN_DEG].clip(-90, 90)


def _most_supported(candidates: pd.DataFrame) -> pd.DataFrame:
    """By flare, the first candidate among those with the most votes from agreeing candidates."""
    pairs = candidates.reset_index().merge(candidates, on="flare", suffixes=("", "_of_voter"))
    theirs = pairs[[f"{name}_of_voter" for name in _PLACE]].to_numpy()
    pairs = pairs[_agree(pairs[_PLACE].to_numpy(), theirs)]
    votes = pairs.drop_duplicates(["index", "voter_of_voter"]).groupby("index")["vote_of_voter"]
    candidates = candidates.assign(votes=votes.sum())
    ranked = candidates.sort_values("votes", ascending=False, kind="stable")
    return ranked.drop_duplicates("flare").set_index("flare")


def _agree(ours: np.ndarray, theirs: np.ndarray, share: float = 1) -> np.ndarray:
    """Row by row, for (latitude, longitude). An unknown latitude agrees with any."""
    limits = share * np.array([_SAME_LATITUDE_DEG, _SAME_LONGITUDE_DEG])
    return ~(np.abs(ours - theirs) > limits).any(axis=1)

"""A user's own features, joined to the flares on `flare_id`, or on time and region."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from flarecat_analysis.features.base import FeatureSet, Wanted
from flarecat_analysis.features.columns import (
    as_feature,
    as_known,
    choose_features,
    with_plain_columns,
)
from flarecat_analysis.features.flare_values import arrival
from flarecat_analysis.features.registry import EXTRA, FEATURE_SETS, catalogue_columns
from flarecat_analysis.features.selective import selective_cells
from flarecat_analysis.features.table import as_times, bookkeeping_columns
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.store import Session

MAX_AGE_H = 24.0
# Each key's spellings, without case or punctuation. SHARP tables have T_REC and NOAA_AR.
KEYS = {
    "flare_id": ("flareid",),
    "time": ("time", "trec"),
    "active_region": ("activeregion", "noaaar", "noaaregion", "region", "ar"),
}
# Many lists drop the leading 1 of NOAA's region numbers, and decades pass before one comes again.
_REGIONS = 10_000


@dataclass(frozen=True, eq=False)
class OwnFeatures(FeatureSet):
    max_age_h: float | None = None
    """How long before a flare its row may be; None if the rows name their flares."""
    by_region: bool = False


def extra_features(
    session: Session,
    table: pd.DataFrame,
    what: str = "extra",
    named: Sequence[str] | None = None,
    max_age_h: float | None = None,
) -> tuple[OwnFeatures, dict[str, str]]:
    """The table as a feature set, and why each other column is left out.

    `what` names the table in messages. `named` are the features wanted; by default, all.
    """
    if isinstance(table, pd.Series):
        table = table.to_frame()
    if isinstance(table, pd.DataFrame):
        for key in (name for name in KEYS if name in table.index.names):
            table = table.reset_index(key, drop=key in table)
    table = with_plain_columns(table, what).dropna(how="all")
    if (ids := _pop_key(table, "flare_id", what)) is not None:
        if max_age_h is not None:
            raise UsageError(
                f"--extra-age goes with a table keyed by time, and {what} has flare_id"
            )
        flare_ids = _current_ids(session, ids, what)
        features, left_out = _features(table, what, named)
        return _by_flare(session, _one_row_per_flare(features, flare_ids, what)), left_out
    if (time := _pop_key(table, "time", what)) is None:
        raise UsageError(
            f"{what} needs one column flare_id, or else time. It has: {', '.join(table)}."
        )
    region = _pop_key(table, "active_region", what)
    patches = [] if named else [name for name in table if name.lower() in ("harpnum", "noaa_ars")]
    features, left_out = _features(table.drop(columns=patches), what, named)
    left_out |= dict.fromkeys(patches, "it is an identifier")
    keys = _time_keys(time, region, features, what)
    return _by_time(keys, features, MAX_AGE_H if max_age_h is None else max_age_h), left_out


def own_name(column: str) -> str:
    """What a user's column is called if one of flarecat's features or sets has its name."""
    return f"{EXTRA}.{column}"


def _pop_key(table: pd.DataFrame, key: str, what: str) -> pd.Series | None:
    for spelling in KEYS[key]:
        found = [name for name in table if re.sub(r"[^a-z0-9]", "", name.lower()) == spelling]
        if len(found) > 1:
            raise UsageError(f"{what} needs one column {key}. It has: {', '.join(found)}.")
        if found:
            return table.pop(found[0])
    return None


def _features(
    table: pd.DataFrame, what: str, named: Sequence[str] | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    left_out = {} if named else bookkeeping_columns(table)
    taken = (*catalogue_columns(), *FEATURE_SETS, EXTRA)
    table = table.drop(columns=list(left_out))
    table = with_plain_columns(
        table.rename(columns={name: own_name(name) for name in taken}), what
    ).set_axis(table.index)
    if absent := [name for name in named or () if name not in table]:
        raise UsageError(f"{what} has no column {absent[0]!r}. It has: {', '.join(table)}.")
    features, unusable = choose_features(table, named)
    left_out |= unusable
    if features.columns.empty:
        reasons = "".join(f" {name}: {reason}." for name, reason in left_out.items())
        raise UsageError(f"{what} has no column to use as a feature.{reasons}")
    return features, left_out


def _by_flare(session: Session, table: pd.DataFrame) -> OwnFeatures:
    """From a table indexed by flare_id, whose values are taken as known at each flare's end."""
    table = table.mask(selective_cells(session, table.index.to_series(), table))
    return OwnFeatures(
        columns=tuple(table),
        compute=lambda _, flares, __: table.reindex(flares["flare_id"]).set_axis(flares.index),
        known_at=lambda flares: dict.fromkeys(table, flares["end_known_at"]),
    )


def _by_time(keys: pd.DataFrame, features: pd.DataFrame, max_age_h: float) -> OwnFeatures:
    """Each flare gets the latest row from before its start, of its region if the rows have one."""
    by = ["active_region"] if "active_region" in keys else []

    def compute(_: Session, flares: pd.DataFrame, __: Wanted) -> pd.DataFrame:
        starts = flares[["start_time", *by]].dropna().sort_values("start_time")
        if by:
            starts["active_region"] = starts["active_region"].astype("int64") % _REGIONS
        latest = pd.merge_asof(
            starts,
            keys.assign(row=keys.index),
            left_on="start_time",
            right_on="time",
            by=by or None,
            tolerance=pd.Timedelta(hours=max_age_h).as_unit("us"),
            allow_exact_matches=False,
        )
        return features.reindex(latest["row"]).set_axis(starts.index).reindex(flares.index)

    def known_at(flares: pd.DataFrame) -> dict[str, pd.Series]:
        # The row is older than the flare, but which it is depends on the flare's region.
        when = arrival(flares, "active_region") if by else flares["start_time"]
        return dict.fromkeys(features, when)

    return OwnFeatures(tuple(features), compute, known_at, max_age_h=max_age_h, by_region=bool(by))


def _time_keys(
    time: pd.Series, region: pd.Series | None, features: pd.DataFrame, what: str
) -> pd.DataFrame:
    """In time order, the keys of the rows that have them. Region 0 means none."""
    try:
        keys = as_times(time).dt.as_unit("us").to_frame("time")
        if region is not None:
            numbers = as_known(region, is_text=False)
            keys["active_region"] = numbers.where(numbers > 0) % _REGIONS
    except FlarecatError as error:
        raise FlarecatError(f"{what}: {error}") from None
    keys = keys.dropna().astype({} if region is None else {"active_region": "int64"})
    is_copy = pd.concat([keys, features.loc[keys.index]], axis=1, ignore_index=True).duplicated()
    if (repeated := keys[~is_copy].duplicated()).any():
        remedy = "Add a column active_region." if region is None else "Give each pair one row."
        raise FlarecatError(
            f"{what}: row {repeated.idxmax() + 1} repeats the {' and '.join(keys)} of an earlier "
            f"row, with other values. {remedy}"
        )
    return keys.sort_values("time")


def _current_ids(session: Session, given: pd.Series, what: str) -> pd.DataFrame:
    """Each row's id as `given`, and the `current` id of that flare, which may have been merged."""
    issued = session.frame("select flare_id, current_id from flare_ids").set_index("flare_id")
    numbers = pd.to_numeric(as_feature(given).astype(object), errors="coerce")
    if len(unknown := given[~numbers.isin(issued.index)]):
        first = "no flare_id" if pd.isna(unknown.iloc[0]) else f"the flare_id {unknown.iloc[0]}"
        raise FlarecatError(
            f"{what}: row {unknown.index[0] + 1} has {first}, and {len(unknown):,} of its "
            f"{len(given):,} rows name no flare of this catalogue. Ids differ between catalogues."
        )
    ids = numbers.astype("int64")
    return pd.DataFrame({"given": ids, "current": ids.map(issued["current_id"])})


def _one_row_per_flare(features: pd.DataFrame, ids: pd.DataFrame, what: str) -> pd.DataFrame:
    if len(repeated := ids[ids["given"].duplicated()]):
        row, flare_id = repeated.index[0] + 1, repeated["given"].iloc[0]
        raise FlarecatError(
            f"{what}: row {row} repeats the flare_id {flare_id}. Give each flare one row."
        )
    by_flare = features.groupby(ids["current"].rename("flare_id"))
    if len(clashes := (counts := by_flare.nunique().max(axis=1))[counts > 1]):
        merged = ids.loc[ids["current"] == clashes.index[0], "given"]
        raise FlarecatError(
            f"{what}: the ids {' and '.join(map(str, merged))} have been merged into the flare "
            f"{clashes.index[0]}, and their values differ. Give each flare one row."
        )
    return by_flare.first()

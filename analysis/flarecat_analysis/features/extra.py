"""A user's own features, joined to the flares on `flare_id`."""

from collections.abc import Sequence

import pandas as pd

from flarecat_analysis.features.columns import as_feature, choose_features, with_plain_columns
from flarecat_analysis.features.registry import EXTRA, FEATURE_SETS, catalogue_columns
from flarecat_analysis.features.table import bookkeeping_columns
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.store import Session


def extra_features(
    session: Session, table: pd.DataFrame, what: str = "extra", named: Sequence[str] | None = None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table's features by current flare_id, and why each other column is left out.

    `what` names the table in messages. `named` are the features wanted; by default, all.
    """
    if isinstance(table, pd.Series):
        table = table.to_frame()
    if isinstance(table, pd.DataFrame) and "flare_id" in table.index.names:
        table = table.reset_index("flare_id", drop="flare_id" in table)
    table = with_plain_columns(table, what).dropna(how="all")
    keys = [name for name in table if name.strip().lower().replace(" ", "_") == "flare_id"]
    if len(keys) != 1:
        raise UsageError(f"{what} needs one column flare_id. It has: {', '.join(table)}.")
    flare_ids = _current_ids(session, table.pop(keys[0]), what)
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
    return _one_row_per_flare(features, flare_ids, what), left_out


def own_name(column: str) -> str:
    """What a user's column is called if one of flarecat's features or sets has its name."""
    return f"{EXTRA}.{column}"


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

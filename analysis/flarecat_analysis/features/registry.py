"""Every feature set by name, and any of their columns for any flares."""

from collections.abc import Collection, Sequence
from pkgutil import resolve_name

import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.columns import as_feature
from flarecat_analysis.features.leaks import refuse_leaks
from flarecat_analysis.features.listed import flare_ends
from flarecat_analysis.features.thermal import THERMAL
from flarecat_catalog.errors import UsageError
from flarecat_catalog.store import Session

FEATURE_SETS: dict[str, FeatureSet] = {
    name: resolve_name(f"flarecat_analysis.features.{place}")
    for name, place in [
        ("list", "listed:LIST"),
        ("thermal", "thermal:THERMAL"),
        ("forecaster", "forecaster:FORECASTER"),
        ("radio", "eruptions:RADIO"),
        ("cme", "eruptions:CME"),
    ]
}

# As a feature set: all the columns that the user joined to the flares.
EXTRA = "extra"

Features = str | Sequence[str]
"""Names of sets and columns, as a list or as comma-separated text."""


def split_names(names: Features) -> list[str]:
    if isinstance(names, str):
        names = [name.strip() for name in names.split(",")]
    if not (listed := [str(name) for name in names if name != ""]):
        raise UsageError("a study needs at least one feature")
    return listed


def feature_names(features: Features, extra: Collection[str] = ()) -> list[str]:
    """The columns that `features` stands for. `extra` are the user's own columns."""
    sets = {name: each.columns for name, each in FEATURE_SETS.items()}
    if len(extra):
        sets[EXTRA] = tuple(extra)
    named = split_names(features)
    names = list(dict.fromkeys(column for name in named for column in sets.get(name, [name])))
    refuse_leaks(names)
    known = [*catalogue_columns(), *extra]
    if unknown := [name for name in names if name not in known]:
        raise UsageError(
            f"there is no feature {unknown[0]!r}. Sets: {', '.join(sets)}. "
            f"Columns: {', '.join(known)}. Add your own with --extra."
        )
    return names


def catalogue_columns() -> list[str]:
    return list(dict.fromkeys(name for each in FEATURE_SETS.values() for name in each.all_columns))


def read_features(
    session: Session,
    features: Features,
    flare_ids: Sequence[int] | pd.Series | pd.Index,
    *,
    thermal_origin: str | None = None,
    extra: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The features of any flares, labelled or not, indexed by flare_id in the order given.

    Columns are floats or categories, and unknown is NaN. `extra` is from `extra_features`.
    """
    names = feature_names(features, () if extra is None else extra.columns)
    index = pd.Index(flare_ids, dtype="int64", name="flare_id")
    frames = [each.read(session, thermal_origin) for each in _sets_behind(names)]
    # A later set's column wins, so timings come from the same measurement as a temperature.
    columns = {
        name: frame[name] for frame in [*frames, extra] if frame is not None for name in frame
    }
    return pd.DataFrame({name: as_feature(columns[name]).reindex(index) for name in names})


def minutes_until_known(session: Session, columns: Sequence[str]) -> pd.Series:
    """By flare_id, how long after its end all of `columns` could be known. No row means at once."""
    later = [
        each.known_at(session) for each in _sets_behind(columns) if each.known_at != flare_ends
    ]
    if not later:
        return pd.Series(dtype="float64")
    wait = pd.concat(later).groupby(level=0).max() - flare_ends(session)
    return (wait / pd.Timedelta(minutes=1)).clip(lower=0).dropna()


def needs_measurement(columns: Sequence[str]) -> bool:
    return THERMAL in _sets_behind(columns)


def _sets_behind(columns: Sequence[str]) -> list[FeatureSet]:
    """The sets to read for `columns`: for each column, the first set that has it."""
    wanted, sets = set(columns), []
    for each in FEATURE_SETS.values():
        if wanted & set(each.all_columns):
            sets.append(each)
            wanted -= set(each.all_columns)
    return sets

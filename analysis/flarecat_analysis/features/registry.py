"""Every feature set by name, and the one function from flares to inputs."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from flarecat_analysis.features.base import FeatureSet, Wanted
from flarecat_analysis.features.columns import as_feature
from flarecat_analysis.features.eruptions import CME, RADIO
from flarecat_analysis.features.flare_values import AsOf, as_known_at, flares_by_id, has_come
from flarecat_analysis.features.forecaster import FORECASTER
from flarecat_analysis.features.leaks import refuse_leaks
from flarecat_analysis.features.listed import LIST
from flarecat_analysis.features.thermal import THERMAL
from flarecat_catalog.errors import UsageError
from flarecat_catalog.stages import STAGE_DEFINITIONS, Stage, stages_up_to
from flarecat_catalog.store import Session

FEATURE_SETS = {
    "list": LIST,
    "thermal": THERMAL,
    "forecaster": FORECASTER,
    "radio": RADIO,
    "cme": CME,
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


def stage_columns(last_stage: Stage) -> tuple[str, ...]:
    """All that the forecaster knows of a flare at that stage."""
    sets = (FEATURE_SETS[STAGE_DEFINITIONS[each].feature_set] for each in stages_up_to(last_stage))
    return tuple(name for each in sets for name in each.all_columns)


def flare_inputs(
    session: Session,
    flares: pd.DataFrame,
    features: Features,
    *,
    as_of: AsOf = None,
    thermal_origin: str | None = None,
    extra: FeatureSet | None = None,
) -> pd.DataFrame:
    """Row for row, the features of `flares` as they could have been known at `as_of`.

    Columns are floats or categories, and unknown is NaN. `extra` is from `extra_features`.
    """
    names = feature_names(features, extra.all_columns if extra else ())
    known = as_known_at(flares, as_of)
    inputs = {}
    for each, columns in _sets_behind(names, extra).items():
        values = each.compute(session, known, Wanted(columns, thermal_origin))
        known_at = each.known_at(flares)
        for name in columns:
            inputs[name] = as_feature(values[name]).where(has_come(known_at[name], as_of))
    return pd.DataFrame(inputs, flares.index, names)


def read_features(
    session: Session,
    features: Features,
    flare_ids: Iterable[int],
    *,
    thermal_origin: str | None = None,
    extra: FeatureSet | None = None,
) -> pd.DataFrame:
    """The `flare_inputs` of the catalogue's flares, indexed by flare_id in the order given."""
    flares = flares_by_id(session, flare_ids)
    inputs = flare_inputs(session, flares, features, thermal_origin=thermal_origin, extra=extra)
    return inputs.set_axis(flares["flare_id"].astype("int64"))


def known_times(
    flares: pd.DataFrame, columns: Sequence[str], extra: FeatureSet | None = None
) -> pd.DataFrame:
    """Row for row, from when each of `columns` could be known."""
    times: dict[str, pd.Series] = {}
    for each, names in _sets_behind(columns, extra).items():
        known_at = each.known_at(flares)
        times |= {name: known_at[name] for name in names}
    return pd.DataFrame(times, flares.index)


def arrivals(
    flares: pd.DataFrame, columns: Sequence[str], until: datetime, extra: FeatureSet | None = None
) -> pd.Series:
    """Each time, from its peak on, at which an input of a flare came. The index is the flare's."""
    known_at = known_times(flares, columns, extra).to_numpy("datetime64[us]")
    times = np.sort(np.maximum(known_at, flares[["peak_known_at"]].to_numpy()), axis=1)
    is_new = times <= np.datetime64(until)
    is_new[:, 1:] &= times[:, 1:] != times[:, :-1]
    return pd.Series(times[is_new], flares.index.repeat(is_new.sum(axis=1)), name="as_of")


def at_times(flares: pd.DataFrame, times: pd.Series) -> pd.DataFrame:
    """A row for each of the flares' `arrivals`, with that time as `as_of`."""
    return flares.loc[times.index].assign(as_of=times.array).reset_index(drop=True)


def minutes_until_known(flares: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """For each flare, how long after its end the last of `columns` could be known.

    A user's own columns add no wait: they are known by the flare's end.
    """
    end = flares["end_known_at"]
    last = known_times(flares, columns).assign(end_known_at=end).max(axis="columns")
    return ((last - end) / pd.Timedelta(minutes=1)).to_numpy()


def needs_measurement(columns: Sequence[str]) -> bool:
    return THERMAL in _sets_behind(columns)


def _sets_behind(
    columns: Sequence[str], extra: FeatureSet | None = None
) -> dict[FeatureSet, list[str]]:
    """The sets that `columns` come from, each with those of the columns that it gives.

    A set is read only for a column that no earlier set has. It then gives all that it has, so
    that timings come from the same measurement as a temperature.
    """
    giver: dict[str, FeatureSet] = {}
    for each in filter(None, [*FEATURE_SETS.values(), extra]):
        offered = [name for name in each.all_columns if name in columns]
        if any(name not in giver for name in offered):
            giver |= dict.fromkeys(offered, each)
    return {each: [name for name in giver if giver[name] is each] for each in giver.values()}

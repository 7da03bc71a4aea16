"""Models' inputs for flares that the user gives, typed or in a table, and not by their ids."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from flarecat_analysis.features.eruptions import eruption_features
from flarecat_analysis.features.forecaster import (
    FORECASTER,
    HISTORY,
    as_flares,
    flare_inputs,
    read_flares,
)
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.records.flare import ESTIMATED_END
from flarecat_catalog.views.flares import OFFSETS


def staged_inputs(flares: pd.DataFrame, catalogue: pd.DataFrame) -> pd.DataFrame:
    """The forecaster's inputs for every stage. Both frames are as from `read_flares`."""
    return pd.concat([flare_inputs(flares, catalogue), eruption_features(flares)], axis="columns")


def given_flares(table: pd.DataFrame) -> pd.DataFrame:
    """A table with columns of the view `flares`, in the form that `read_flares` gives."""
    flares = _in_catalogue_columns(table)
    if "end_time_source" in table:
        flares.loc[table["end_time_source"].isin([ESTIMATED_END]).to_numpy(), "end_time"] = pd.NaT
    for name in ("start_time", "peak_flux_wm2"):
        if len(lacking := flares.index[flares[name].isna()]):
            raise UsageError(f"a flare needs a {name}, and row {lacking[0] + 1} has none")
    return flares


def inputs_for(flares: pd.DataFrame, db: store.Database) -> pd.DataFrame:
    """Recent activity is unknown for a flare if the catalogue has none in the days before it."""
    start = flares["start_time"]
    if flares.empty:
        return staged_inputs(flares, flares)
    with store.reading(db) as session:
        catalogue = read_flares(session, (start.min(), start.max()))
    inputs = staged_inputs(flares, catalogue)
    listed = np.sort(catalogue.loc[catalogue["in_population"], "start_time"])
    unlisted = np.searchsorted(listed, start) == np.searchsorted(listed, start - HISTORY)
    inputs.loc[unlisted, ["sun_activity", "region_activity"]] = np.nan
    return inputs


def with_derived_features(
    table: pd.DataFrame, features: Sequence[str], db: store.Database
) -> pd.DataFrame:
    """The table, with those of `features` that follow from its flares' times and eruptions."""
    table, flares = table.reset_index(drop=True), _in_catalogue_columns(table)
    derived = {
        name: (flares[until] - flares[since]) / pd.Timedelta(minutes=1)
        for name, (since, until) in OFFSETS.items()
        if name not in table and all(time in table and time in flares for time in (since, until))
    }
    if "has_cme" in table:
        derived |= dict(eruption_features(flares).drop(columns=["type_ii", "type_iv"]).items())
    if absent := [
        name for name in FORECASTER.all_columns if name in features and name not in table
    ]:
        derived |= dict(inputs_for(given_flares(table), db)[absent].items())
    return table.assign(**derived)


def _in_catalogue_columns(table: pd.DataFrame) -> pd.DataFrame:
    try:
        flares = as_flares(table.reset_index(drop=True))
    except (ValueError, TypeError) as error:
        raise UsageError(f"the rows do not have the types of the view `flares`: {error}") from None
    measured = flares[["cme_speed_kms", "cme_width_deg"]].gt(0).any(axis="columns")
    return flares.assign(has_cme=flares["has_cme"].mask(measured, True))

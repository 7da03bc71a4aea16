"""Recent flares as the outlook takes them: each forecast that each had, and for how long."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from flarecat_analysis.features.flare_values import in_parts, read_flares
from flarecat_analysis.features.history import LARGE_FLUX_WM2
from flarecat_analysis.features.registry import arrivals, at_times, flare_inputs
from flarecat_analysis.features.stretches import hours
from flarecat_analysis.models.evidence import eruption_size
from flarecat_analysis.models.staged import StagedModel
from flarecat_analysis.outlook.terms import MEMORY_H
from flarecat_catalog.scale import CLASS_FLOORS_WM2
from flarecat_catalog.store import Session
from flarecat_catalog.targets import SPE

# Most flares are small, have no CME and a forecast below this. Leaving them out saves time.
_NEGLIGIBLE = 1e-4
_LONGEST_RISE = timedelta(days=1)


def flares_bearing_on(session: Session, first: datetime, last: datetime) -> pd.DataFrame:
    """The flares that can bear on outlooks as of times from `first` to `last`."""
    since = first - timedelta(hours=MEMORY_H) - _LONGEST_RISE
    return read_flares(session, (since, last + timedelta(seconds=1)))


def read_steps(
    session: Session, flares: pd.DataFrame, times_h: np.ndarray, last: datetime
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The steps that are current at any of `times_h`, and the forecaster's inputs at each.

    The times are in order, and none is after `last`.
    """
    parts = [_steps(session, part, times_h, last) for part in in_parts(flares)]
    steps, inputs = (pd.concat(each, ignore_index=True) for each in zip(*parts, strict=True))
    return steps, inputs


def _steps(
    session: Session, flares: pd.DataFrame, times_h: np.ndarray, last: datetime
) -> tuple[pd.DataFrame, pd.DataFrame]:
    counts = flares["in_population"].fillna(False)
    flares = flares[counts & (flares["peak_flux_wm2"] >= CLASS_FLOORS_WM2["C"])]
    arrived = arrivals(flares, StagedModel.features, last)
    since = hours(arrived)
    until = np.nan_to_num(hours(arrived.groupby(level=0).shift(-1)), nan=np.inf)
    is_current = np.searchsorted(times_h, since) < np.searchsorted(times_h, until)
    known = at_times(flares, arrived[is_current])
    inputs = flare_inputs(session, known, StagedModel.features, as_of=known["as_of"])
    steps = known[["start_time", "goes_class"]].assign(
        peak_time=known["peak_time"].fillna(known["start_time"]),
        since=since[is_current],
        until=until[is_current],
        start=hours(known["start_time"]),
        peak=hours(known["peak_known_at"]),
        flux_m1=known["peak_flux_wm2"] / LARGE_FLUX_WM2,
        longitude=inputs["longitude"],
        eruption=np.nan_to_num(eruption_size(inputs)),
    )
    return steps, inputs


def with_forecasts(steps: pd.DataFrame, inputs: pd.DataFrame, model: StagedModel) -> pd.DataFrame:
    """The steps that matter, each with its `stage` and its `probability`."""
    p = model.probability(inputs, SPE.name)
    matters = (p > _NEGLIGIBLE) | (steps["flux_m1"] >= 1) | (steps["eruption"] > 0)
    return steps.assign(stage=model.stage_of(inputs), probability=p)[matters]

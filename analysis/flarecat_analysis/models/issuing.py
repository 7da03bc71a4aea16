"""Forecast flares with a stored model, and store what is new."""

from collections.abc import Mapping
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from flarecat_analysis.features.forecaster import HISTORY, LISTED, flare_inputs, read_flares
from flarecat_analysis.models.model import Model
from flarecat_analysis.models.stored import Trained, load_model
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import Day, period, utc_now
from flarecat_catalog.progress import log

# The live feed's window, within which a flare's values are still being revised.
RECENT = pd.Timedelta(days=7)


def forecast(
    *,
    db: store.Database = None,
    model: int | None = None,
    since: Day = None,
    until: Day = None,
    flare: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Forecast flares, and return their rows of `forecasts`; `new` marks those issued just now.

    By default the newest model takes the flares of the catalogue's last seven days, and any since
    its training that it has not yet forecast. `since` and `until` choose flares by their start
    instead, the day `until` included. `flare` is one from `typed_flare`.
    """
    if flare is not None and (since or until):
        raise UsageError("a typed flare takes no --since or --until")
    span = period(since, until) if since or until else None
    with store.reading(db) as session:
        trained = load_model(session, model)
        catalogue = read_flares(session)
        stored = _stored(session, trained)
    if flare is None:
        flares = _chosen(catalogue, span, trained, stored)
        inputs = flare_inputs(flares, catalogue)
    else:
        flares, inputs = _typed(flare, catalogue)
    calls = _calls(trained.model, flares, inputs)
    new_ids = range(0)
    if len(_unissued(calls, stored)):
        with store.writing(db) as session:
            # Another job may have issued them meanwhile.
            new = _unissued(calls, _stored(session, trained))
            new_ids = session.new_ids("forecast_id", len(new))
            new = new.assign(forecast_id=new_ids, model_id=trained.model_id, issued_at=utc_now())
            session.append("issued_forecasts", new)
            stored = _stored(session, trained)
    stored["new"] = stored["forecast_id"].isin(new_ids)
    shown = stored[stored["new"] | stored["flare_id"].isin(calls["flare_id"].dropna())]
    _summarise(trained, shown)
    return shown.reset_index(drop=True)


def _stored(session: store.Session, trained: Trained) -> pd.DataFrame:
    query = "select * from forecasts where model_id = $1 order by start_time, forecast_id"
    types = {**LISTED, "flare_id": "Int64", "caused_spe": "boolean", "missing_inputs": "str"}
    return session.frame(query, trained.model_id).astype(types)


def _chosen(
    catalogue: pd.DataFrame,
    span: tuple[datetime, datetime] | None,
    trained: Trained,
    stored: pd.DataFrame,
) -> pd.DataFrame:
    start = catalogue["start_time"]
    if span is None:
        waiting = (start > trained.last_time) & ~catalogue.index.isin(stored["flare_id"].dropna())
        flares = catalogue[waiting | (start >= start.max() - RECENT)]
    else:
        flares = catalogue[start.between(*span, inclusive="left")]
    # A flare that is still rising could be of any size, so no all-clear may be given for it.
    if unsized := flares["peak_flux_wm2"].isna().sum():
        log.warning("Flares left out because they have no peak flux yet: %d.", unsized)
    return flares.dropna(subset="peak_flux_wm2").sort_values(["start_time", "flare_id"])


def _typed(flare: Mapping[str, Any], catalogue: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The flare, in the catalogue's columns, and its inputs."""
    flares = pd.DataFrame([flare]).reindex(columns=catalogue.columns).astype(LISTED)
    inputs = flare_inputs(flares, catalogue)
    start = flare["start_time"]
    if not catalogue["start_time"].between(start - HISTORY, start, "left").any():
        inputs[["sun_activity", "region_activity"]] = np.nan
    return flares, inputs


def _calls(model: Model, flares: pd.DataFrame, inputs: pd.DataFrame) -> pd.DataFrame:
    """Rows for `issued_forecasts`. Only the catalogue's flares have an index named flare_id."""
    missing = model.missing(inputs)
    names = list(missing)
    calls = flares[list(LISTED)].assign(
        probability=model.probability(inputs),
        uncertainty=model.uncertainty(inputs),
        missing_inputs=[",".join(compress(names, row)) or None for row in missing.to_numpy()],
    )
    flare_id = flares.index if flares.index.name == "flare_id" else [None]
    return calls.reset_index(drop=True).assign(flare_id=pd.array(flare_id, dtype="Int64"))


def _unissued(calls: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """The calls that are a flare's first, or that differ from its latest by more than rounding."""
    latest = stored.dropna(subset="flare_id").set_index("flare_id")["probability"]
    before = latest.reindex(calls["flare_id"]).to_numpy(float)
    return calls[~np.isclose(calls["probability"], before, rtol=1e-9, atol=0)]


def _summarise(trained: Trained, shown: pd.DataFrame) -> None:
    log.info(
        "Model %d. Flares: %s. New or revised: %s. Warnings: %s.",
        trained.model_id,
        *(f"{count:,}" for count in (len(shown), shown["new"].sum(), shown["warning"].sum())),
    )
    if seen := shown["trained_on"].sum():
        log.info("Flares that the model trained on, marked trained_on: %s.", f"{seen:,}")
    if trained.simulated:
        log.warning("This catalogue is simulated: these are no forecasts for the real Sun.")

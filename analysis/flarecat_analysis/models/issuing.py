"""Forecast flares with a stored model, and store what is new."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import pandas as pd

from flarecat_analysis.features.eruptions import ERUPTION
from flarecat_analysis.features.forecaster import FLARE_VALUES
from flarecat_analysis.models import choosing
from flarecat_analysis.models.flare_tables import given_flares, inputs_for, with_derived_features
from flarecat_analysis.models.method_model import MethodModel, Trust
from flarecat_analysis.models.predictions import is_revision, predict_flares, unissued_forecasts
from flarecat_analysis.models.stored import flare_model, load_model
from flarecat_analysis.models.timing import past_moment
from flarecat_analysis.models.trained import Trained
from flarecat_analysis.study.given_tables import TableLike, frame_of
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import Day, period, utc_now
from flarecat_catalog.progress import log

_TYPES = FLARE_VALUES | ERUPTION | {"flare_id": "Int64", "missing_inputs": "str", "moved_by": "str"}
_TYPES |= {"outcome": "boolean", "caused_spe": "boolean"}


def forecast(
    *,
    db: store.Database = None,
    model: int | Trained | None = None,
    target: str | None = None,
    since: Day = None,
    until: Day = None,
    as_of: datetime | str | None = None,
    flare: Mapping[str, Any] | None = None,
    extra: TableLike | None = None,
    rows: TableLike | None = None,
    query: str | None = None,
    trust: Trust = (),
) -> pd.DataFrame:
    """Forecast flares, and return their rows of `forecasts`; `new` marks those issued just now.

    By default the newest model for `target` takes the flares of the catalogue's last seven days,
    and any since its training that it has not yet forecast. `since` and `until` choose flares by
    their start instead, the day `until` included. `flare` is one from `typed_flare`. `extra` has
    your own features, if the model was trained with them.

    Nothing is stored with `as_of`, which uses only what could have been known at that time, nor
    with `rows` or `query`, a table that comes back with each row's probability and warning.
    """
    if flare is not None and (since or until or as_of or extra is not None):
        raise UsageError("a typed flare takes no --since, --until, --as-of or --extra")
    if tables := [table for table in (rows, query) if table is not None]:
        of_flares = target, since, until, as_of, flare, extra
        if len(tables) > 1 or any(option is not None for option in of_flares):
            raise UsageError("--rows and --query go with no other option that chooses rows")
        trained = model if isinstance(model, Trained) else load_model(model, db=db, trust=trust)
        return _for_rows(trained, frame_of(tables[0], db))
    moment = None if as_of is None else past_moment(as_of)
    span = period(since, until) if since or until else None
    own = None if extra is None else frame_of(extra, db)
    with store.reading(db) as session:
        trained, target = flare_model(session, db, model, target, moment, trust)
        if flare is None:
            if moment:
                first, stop = span or (moment - choosing.RECENT, moment)
                flares, catalogue = choosing.flares_within(session, (first, min(stop, moment)))
            elif span:
                flares, catalogue = choosing.flares_within(session, span)
            else:
                flares, catalogue = choosing.flares_due(session, trained, target)
            flares, inputs = choosing.known_inputs(session, trained, flares, catalogue, moment, own)
        else:
            flares, inputs = _typed(trained, flare, db)
        made = predict_flares(trained, target, flares, inputs)
        if moment:
            return _summarised(trained, target, unissued_forecasts(session, trained, made, moment))
        if _changed(session, trained, target, made).empty:
            return _summarised(trained, target, _shown(session, trained, target, made, range(0)))
    with store.writing(db) as session:
        # Another job may have issued them meanwhile.
        new = _changed(session, trained, target, made)
        new_ids = session.new_ids("forecast_id", len(new))
        new = new.assign(forecast_id=new_ids, model_id=trained.model_id, issued_at=utc_now())
        session.append("issued_forecasts", new)
        shown = _shown(session, trained, target, made, new_ids)
    return _summarised(trained, target, shown)


def _for_rows(trained: Trained, table: pd.DataFrame) -> pd.DataFrame:
    probability, warning = trained.predictions(table)
    if taken := [name for name in ("probability", "warning") if name in table]:
        raise UsageError(f"the rows have a column {taken[0]} already; rename it")
    log.info("Model %d. Rows: %d. Warnings: %d.", trained.model_id, len(table), warning.sum())
    return table.assign(probability=probability, warning=warning)


def _typed(
    trained: Trained, flare: Mapping[str, Any], db: store.Database
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The flare, in the catalogue's columns, and its inputs."""
    flares, model = given_flares(pd.DataFrame([flare])), trained.model
    if isinstance(model, MethodModel):
        inputs = with_derived_features(flares.assign(**_others(flare, flares)), model.features, db)
        inputs, stages = inputs.reindex(columns=model.features), [model.stage]
        if lacking := [name for name in model.required if inputs[name].isna().any()]:
            raise UsageError(f"model {trained.model_id} needs the flare's {', '.join(lacking)}")
    else:
        inputs, stages = inputs_for(flares, db), model.stages
    told = {"cme": ["has_cme"], "radio": ["type_ii", "type_iv"]}
    for stage, columns in told.items():
        if flares[columns].notna().any(axis=None) and not {stage, "cme"} & set(stages):
            log.warning(
                "Model %d has no %s stage, so it ignores that evidence. Run `flarecat ingest` and "
                "`flarecat train` for one that has.",
                *(trained.model_id, stage),
            )
    return flares, inputs


def _others(flare: Mapping[str, Any], flares: pd.DataFrame) -> dict[str, Any]:
    return {name: value for name, value in flare.items() if name not in flares}


def _changed(
    session: store.Session, trained: Trained, target: str, made: pd.DataFrame
) -> pd.DataFrame:
    """The forecasts that are a flare's first, or that revise its latest."""
    latest = session.frame(
        "select distinct on (current_id) current_id, probability, stage "
        "from issued_forecasts join flare_ids using (flare_id) "
        f"where model_id = $1 and target = $2 and {_among('current_id', made)} "
        "order by current_id, forecast_id desc",
        *(trained.model_id, target),
    ).astype({"current_id": "Int64"})
    before = made[["flare_id"]].merge(latest, "left", left_on="flare_id", right_on="current_id")
    return made[is_revision(made, before)]


def _shown(
    session: store.Session, trained: Trained, target: str, made: pd.DataFrame, new_ids: range
) -> pd.DataFrame:
    new = f"forecast_id between {new_ids.start} and {new_ids.stop - 1}"
    stored = session.frame(
        f"select *, {new} as new from forecasts "
        f"where model_id = $1 and target = $2 and ({new} or {_among('flare_id', made)}) "
        "order by start_time, forecast_id",
        *(trained.model_id, target),
    ).astype(_TYPES)
    wanted = stored["new"] | stored["flare_id"].isin(made["flare_id"].dropna())
    return stored[wanted].reset_index(drop=True)


def _among(column: str, made: pd.DataFrame) -> str:
    """SQL that is true for these flares' ids, and for few others."""
    ids = made["flare_id"].dropna()
    return f"{column} between {ids.min()} and {ids.max()}" if len(ids) else "false"


def _summarised(trained: Trained, target: str, shown: pd.DataFrame) -> pd.DataFrame:
    log.info(
        "Model %d, for %s. Flares: %s. New or revised: %s. Warnings: %s.",
        *(trained.model_id, target),
        *(f"{count:,}" for count in (len(shown), shown["new"].sum(), shown["warning"].sum())),
    )
    if seen := shown["trained_on"].sum():
        log.info("Flares that the model trained on, marked trained_on: %s.", f"{seen:,}")
    if trained.simulated:
        log.warning("This catalogue is simulated: these are no forecasts for the real Sun.")
    return shown

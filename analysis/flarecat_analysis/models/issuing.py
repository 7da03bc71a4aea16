"""Forecast flares with a stored model, and store what is new."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import pandas as pd

from flarecat_analysis.features.flare_values import (
    ERUPTION_VALUES,
    FLARE_VALUES,
    Span,
    as_received,
    read_flares,
)
from flarecat_analysis.models import choosing
from flarecat_analysis.models.method_model import Trust
from flarecat_analysis.models.predictions import is_revision, predict_flares, unissued_forecasts
from flarecat_analysis.models.stored import flare_model, stored_id
from flarecat_analysis.models.trained import Trained
from flarecat_analysis.study.given_tables import TableLike, is_query
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log

_TYPES = FLARE_VALUES | ERUPTION_VALUES
_TYPES |= {"flare_id": "Int64", "missing_inputs": "str", "moved_by": "str"}
_TYPES |= {"tmax_mk": "float64", "tmax_kind": "str", "relative_temperature": "float64"}
_TYPES |= {"outcome": "boolean", "caused_spe": "boolean", "target": "str", "stage": "str"}
# A nightly job counts as running all the time.
_LONGEST_PAUSE = timedelta(days=2)


@dataclass(frozen=True)
class Request:
    """The options of `flarecat.forecast` that say what to forecast, and with which model."""

    db: store.Database
    model: int | Trained | None
    target: str | None
    span: Span | None
    as_of: datetime | None
    flare: Mapping[str, Any] | None
    extra: TableLike | None
    trust: Trust

    @property
    def is_live(self) -> bool:
        """Whether it asks for the latest flares, as a scheduled job does."""
        return all(each is None for each in (self.span, self.as_of, self.flare))


class Forecasts(NamedTuple):
    """A model's forecasts: as computed, or as their rows of the view `forecasts`."""

    trained: Trained
    target: str
    rows: pd.DataFrame


def forecast(request: Request) -> Forecasts:
    """Compute first and write last. With nothing new, nothing is written."""
    with store.reading(request.db) as session:
        trained, target = chosen_model(session, request)
        made, new = _predict(session, request, trained, target)
        if request.as_of:
            rows = unissued_forecasts(session, trained, target, made.rows, request.as_of)
            return Forecasts(trained, target, rows)
        if new.empty:
            return _shown(session, made, range(0))
    with store.writing(request.db) as session:
        # Meanwhile another job may have removed the model, or issued these forecasts.
        stored_id(session, trained.model_id)
        return _store(session, request, made, _changed(session, made))


def forecast_within(
    session: store.Session, request: Request, trained: Trained, target: str
) -> Forecasts:
    """The same in a writer's session, which has flares that no reader can see yet."""
    if is_query(request.extra):
        request = replace(request, extra=session.frame(str(request.extra)))
    return _store(session, request, *_predict(session, request, trained, target))


def chosen_model(session: store.Session, request: Request) -> tuple[Trained, str]:
    return flare_model(
        session, request.db, request.model, request.target, request.as_of, request.trust
    )


def _predict(
    session: store.Session, request: Request, trained: Trained, target: str
) -> tuple[Forecasts, pd.DataFrame]:
    """The forecasts, and those among them that are not stored yet."""
    span, moment = request.span, request.as_of
    if moment:
        first, stop = span or (moment - choosing.RECENT, moment)
        span = first, min(stop, moment)
    own = choosing.own_features(session, trained, request.extra, request.db)
    if request.flare is not None:
        flares, inputs = choosing.typed_inputs(session, trained, request.flare, own)
    else:
        if span:
            flares = read_flares(session, span)
        else:
            flares = choosing.flares_due(session, trained, target)
        flares = flares if moment else as_received(flares, utc_now())
        flares, inputs = choosing.known_inputs(session, trained, flares, moment, own)
    made = Forecasts(trained, target, predict_flares(trained, target, flares, inputs))
    new = made.rows if moment else _changed(session, made)
    if request.flare is None and (made.rows.empty or not span):
        has_news = (new["start_time"] > (trained.last_time or datetime.min)).any()
        choosing.say_if_stale(session, is_trouble=not has_news, is_simulated=trained.simulated)
    return made, new


def _store(
    session: store.Session, request: Request, made: Forecasts, new: pd.DataFrame
) -> Forecasts:
    model_id, now = made.trained.model_id, utc_now()
    new_ids = session.new_ids("forecast_id", len(new))
    new = new.assign(forecast_id=new_ids, model_id=model_id, issued_at=now)
    session.append("issued_forecasts", new)
    if request.is_live:
        _note_run(session, model_id, made.target, now)
    return _shown(session, made, new_ids)


def _note_run(session: store.Session, model_id: int, target: str, now: datetime) -> None:
    """Lengthen the model's span. A new model takes over from the one that ran last."""
    latest = session.rows(
        "select model_id, start_time from issuing_spans where target = $1 and end_time > $2 "
        "order by model_id = $3 desc, end_time desc, start_time desc limit 1",
        target,
        now - _LONGEST_PAUSE,
        model_id,
    )
    if latest:
        session.execute(
            "update issuing_spans set end_time = $1 "
            "where target = $2 and model_id = $3 and start_time = $4",
            now,
            target,
            *latest[0],
        )
    if not latest or latest[0][0] != model_id:
        session.insert(
            "issuing_spans", model_id=model_id, target=target, start_time=now, end_time=now
        )


def past_moment(as_of: datetime | str) -> datetime:
    """The time of `--as-of`, in UTC. A date alone means its start."""
    try:
        moment = pd.to_datetime(str(as_of), utc=True, format="ISO8601").tz_localize(None)
    except ValueError:
        moment = pd.NaT
    if pd.isna(moment):
        raise UsageError(f"--as-of {str(as_of)!r}: not a time such as 2017-09-10T16:30")
    if moment > utc_now():
        raise UsageError(f"--as-of {moment:%Y-%m-%dT%H:%M} has not come yet; times are in UTC")
    return moment


def _changed(session: store.Session, forecasts: Forecasts) -> pd.DataFrame:
    """The forecasts that are a flare's first, or that revise its latest."""
    trained, target, made = forecasts
    latest = session.frame(
        "select distinct on (current_id) current_id, probability, stage "
        "from issued_forecasts join flare_ids using (flare_id) "
        f"where model_id = $1 and target = $2 and {_among('current_id', made)} "
        "order by current_id, forecast_id desc",
        trained.model_id,
        target,
    ).astype({"current_id": "Int64"})
    before = made[["flare_id"]].merge(latest, "left", left_on="flare_id", right_on="current_id")
    return made[is_revision(made, before)]


def _shown(session: store.Session, forecasts: Forecasts, new_ids: range) -> Forecasts:
    trained, target, made = forecasts
    new = f"forecast_id between {new_ids.start} and {new_ids.stop - 1}"
    stored = session.frame(
        f"select *, {new} as new from forecasts "
        f"where model_id = $1 and target = $2 and ({new} or {_among('flare_id', made)}) "
        "order by start_time, forecast_id",
        trained.model_id,
        target,
    ).astype(_TYPES)
    wanted = stored["new"] | stored["flare_id"].isin(made["flare_id"].dropna())
    return Forecasts(trained, target, stored[wanted].reset_index(drop=True))


def _among(column: str, made: pd.DataFrame) -> str:
    """SQL that is true for these flares' ids, and for few others."""
    ids = made["flare_id"].dropna()
    return f"{column} between {ids.min()} and {ids.max()}" if len(ids) else "false"


def summarised(forecasts: Forecasts) -> pd.DataFrame:
    trained, target, shown = forecasts
    log.info(
        f"Model {trained.model_id}, for {target}. Flares: {len(shown):,}. "
        f"New or revised: {shown['new'].sum():,}. Warnings: {shown['warning'].sum():,}."
    )
    if seen := shown["trained_on"].sum():
        log.info("Flares that the model trained on, marked trained_on: %s.", f"{seen:,}")
    if trained.simulated:
        log.warning("This catalogue is simulated: these are no forecasts for the real Sun.")
    return shown

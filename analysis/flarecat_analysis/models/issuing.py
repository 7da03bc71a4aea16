"""Forecast flares with a stored model, and store what is new."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.flare_values import (
    ERUPTION_VALUES,
    FLARE_VALUES,
    Span,
    as_received,
    given_flares,
    read_flares,
)
from flarecat_analysis.features.temperature import MOST_DEVIATIONS
from flarecat_analysis.models import choosing
from flarecat_analysis.models.method_model import Trust
from flarecat_analysis.models.predictions import is_revision, predict_flares, unissued_forecasts
from flarecat_analysis.models.scope import training_limits
from flarecat_analysis.models.stored import flare_model, stored_id
from flarecat_analysis.models.stored_model import StoredModel
from flarecat_analysis.study.given_tables import TableLike, is_query
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log
from flarecat_catalog.stages import STAGE_DEFINITIONS, stages_up_to

_TYPES = FLARE_VALUES | ERUPTION_VALUES
_TYPES |= {"flare_id": "Int64", "missing_inputs": "str", "moved_by": "str"}
_TYPES |= {"tmax_mk": "float64", "tmax_kind": "str", "relative_temperature": "float64"}
_TYPES |= {"outcome": "boolean", "caused_spe": "boolean", "target": "str", "stage": "str"}
# Only in the deepest minimum does the Sun go so long without a flare.
_STALE = pd.Timedelta(days=30)
# A nightly job counts as running all the time.
_LONGEST_PAUSE = timedelta(days=2)


@dataclass(frozen=True)
class Request:
    """The options of `flarecat.forecast` that say what to forecast, and with which model."""

    db: store.Database
    model: int | StoredModel | None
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


class Made(NamedTuple):
    """A model's forecasts: as computed, or as their rows of the view `forecasts`."""

    trained: StoredModel
    target: str
    rows: pd.DataFrame


def forecast(request: Request) -> Made:
    """Compute first and write last. With nothing new, nothing is written."""
    with store.reading(request.db) as session:
        trained, target = chosen_model(session, request)
        made, new = _predict(session, request, trained, target)
        if request.as_of:
            rows = unissued_forecasts(session, trained, target, made.rows, request.as_of)
            return Made(trained, target, rows)
        if new.empty:
            return _shown(session, made, range(0))
    with store.writing(request.db) as session:
        # Meanwhile another job may have removed the model, or issued these forecasts.
        stored_id(session, trained.model_id)
        return _store(session, request, made, _changed(session, made))


def forecast_within(
    session: store.Session, request: Request, trained: StoredModel, target: str
) -> Made:
    """The same in a writer's session, which has flares that no reader can see yet."""
    if is_query(request.extra):
        request = replace(request, extra=session.frame(str(request.extra)))
    return _store(session, request, *_predict(session, request, trained, target))


def chosen_model(session: store.Session, request: Request) -> tuple[StoredModel, str]:
    return flare_model(
        session, request.db, request.model, request.target, request.as_of, request.trust
    )


def _predict(
    session: store.Session, request: Request, trained: StoredModel, target: str
) -> tuple[Made, pd.DataFrame]:
    """The forecasts, and those among them that are not stored yet."""
    span, moment = request.span, request.as_of
    if moment:
        first, stop = span or (moment - choosing.RECENT, moment)
        span = first, min(stop, moment)
    own = choosing.own_features(session, trained, request.extra, request.db)
    if request.flare is not None:
        flares, inputs = _typed(session, trained, request.flare, own)
    else:
        if span:
            flares = read_flares(session, span)
        else:
            flares = choosing.flares_due(session, trained, target)
        flares = flares if moment else as_received(flares, utc_now())
        flares, inputs = choosing.known_inputs(session, trained, flares, moment, own)
    made = Made(trained, target, predict_flares(trained, target, flares, inputs))
    new = made.rows if moment else _changed(session, made)
    if request.flare is None and (made.rows.empty or not span):
        has_news = (new["start_time"] > (trained.last_time or datetime.min)).any()
        _say_if_stale(session, is_trouble=not has_news)
    return made, new


def _store(session: store.Session, request: Request, made: Made, new: pd.DataFrame) -> Made:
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


def _say_if_stale(session: store.Session, is_trouble: bool) -> None:
    """An empty forecast from lists that stopped long ago must not pass for a quiet Sun."""
    newest, now = choosing.newest_start(session), utc_now()
    watched_until = session.value("select max(end_time) from coverage where kind = 'flare'")
    if newest and now - max(newest, watched_until or newest) > _STALE:
        log.log(
            logging.WARNING if is_trouble else logging.INFO,
            f"The catalogue's newest flare is of {newest:%Y-%m-%d}, {(now - newest).days:,} days "
            "ago, so this says nothing of the Sun today. Run `flarecat ingest`.",
        )


def _typed(
    session: store.Session, trained: StoredModel, flare: Mapping[str, Any], extra: FeatureSet | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The flare, in the catalogue's columns, and its inputs."""
    table, model, name = pd.DataFrame([flare]), trained.model, f"model {trained.model_id}"
    flares = given_flares(table)
    inputs = trained.given_inputs(session, table, extra).reindex(columns=model.features)
    if lacking := [each for each in model.required if inputs[each].isna().any()]:
        raise UsageError(f"{name} needs the flare's {', '.join(lacking)}")
    for limit in training_limits(session, trained):
        if limit.excludes(flares).any():
            raise UsageError(f"{name} trained on no flare {limit}, so it cannot forecast this one")
    heeded = stages_up_to(model.stages[-1])
    for stage, definition in STAGE_DEFINITIONS.items():
        answers = ["has_cme"] if stage == "cme" else list(definition.answers)
        if stage not in heeded and flares[answers].notna().any(axis=None):
            log.warning(
                f"Model {trained.model_id} has no {stage} stage, so it ignores that evidence. "
                "Run `flarecat ingest` and `flarecat train` for one that has."
            )
    if flares["tmax_mk"].count() and (cause := trained.why_tmax_is_unused(inputs)):
        log.warning("This forecast makes no use of --tmax: %s.", cause)
    elif (inputs.filter(["relative_temperature"]).abs() >= MOST_DEVIATIONS).any(axis=None):
        log.warning(
            "--tmax is %d or more standard deviations from the usual at this flux, and counts as "
            "just that. Check that it is the flare's peak temperature in MK.",
            MOST_DEVIATIONS,
        )
    return flares, inputs


def _changed(session: store.Session, forecasts: Made) -> pd.DataFrame:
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


def _shown(session: store.Session, forecasts: Made, new_ids: range) -> Made:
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
    return Made(trained, target, stored[wanted].reset_index(drop=True))


def _among(column: str, made: pd.DataFrame) -> str:
    """SQL that is true for these flares' ids, and for few others."""
    ids = made["flare_id"].dropna()
    return f"{column} between {ids.min()} and {ids.max()}" if len(ids) else "false"


def summarised(forecasts: Made) -> pd.DataFrame:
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

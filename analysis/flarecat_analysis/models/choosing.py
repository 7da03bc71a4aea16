"""Which flares a forecast covers, and their inputs as they stood at the time."""

import json
import logging
from collections.abc import Mapping
from typing import Any

import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.flare_values import AsOf, as_known_at, given_flares, read_flares
from flarecat_analysis.features.registry import catalogue_columns, flare_inputs
from flarecat_analysis.features.temperature import MOST_DEVIATIONS
from flarecat_analysis.models.scope import training_limits, within_scope
from flarecat_analysis.models.trained import Trained
from flarecat_analysis.study.given_tables import TableLike, frame_of
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log
from flarecat_catalog.stages import STAGE_DEFINITIONS, stages_up_to
from flarecat_catalog.store import Database, Session

# The live feed's window, within which a flare's values are still being revised.
RECENT = pd.Timedelta(days=7)
# Only in the deepest minimum does the Sun go so long without a flare.
_STALE = pd.Timedelta(days=30)


def _newest_start(session: Session) -> pd.Timestamp | None:
    """A flare dated in the future is a misprint or a plan, and does not count."""
    query = "select max(start_time) from adopted_flares where start_time <= $1"
    return session.value(query + " and peak_flux_wm2 is not null", utc_now())


def flares_due(session: Session, trained: Trained, target: str) -> pd.DataFrame:
    """The catalogue's last seven days, and the flares since the training that have no forecast."""
    now = utc_now()
    recent = (_newest_start(session) or now) - RECENT
    waiting = session.frame(
        "select flare_id, start_time from adopted_flares a "
        "where start_time > $3 and start_time < $4 and peak_flux_wm2 is not null and not exists ("
        "select 1 from issued_forecasts join flare_ids using (flare_id) "
        "where current_id = a.flare_id and model_id = $1 and target = $2)",
        trained.model_id,
        target,
        trained.last_time,
        recent,
    )
    first = waiting["start_time"].min() if len(waiting) else recent
    flares = read_flares(session, (first, now))
    return flares[(flares["start_time"] >= recent) | flares["flare_id"].isin(waiting["flare_id"])]


def own_features(
    session: Session, trained: Trained, extra: TableLike | None, db: Database
) -> FeatureSet | None:
    """The columns of `--extra` that the model takes, each read as the kind that it knows."""
    own = [name for name in trained.model.features if name not in catalogue_columns()]
    if not own:
        return None
    if extra is None:
        raise UsageError(f"the model needs your own {', '.join(own)}; give them with --extra")
    from flarecat_analysis.features.extra import extra_features, own_name  # Jobs seldom need it.

    heading = {name: name.removeprefix(own_name("")) for name in own}
    texts = [heading[name] for name in own if name in trained.model.categories]
    table = frame_of(extra, db, set(heading.values()) - set(texts), texts)
    if isinstance(table, pd.DataFrame):
        table = table.astype({name: "category" for name in texts if name in table})
    options = session.value(
        "select specification from models where model_id = $1", trained.model_id
    )
    return extra_features(session, table, "--extra", own, json.loads(options).get("extra_age"))[0]


def known_inputs(
    session: Session,
    trained: Trained,
    flares: pd.DataFrame,
    as_of: AsOf,
    extra: FeatureSet | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The flares that the model can forecast, as known at `as_of`, and their inputs."""
    model, known = trained.model, as_known_at(flares, as_of)
    # A flare that is still rising could be of any size, so no all-clear may be given for it.
    usable = known["peak_flux_wm2"].notna()
    if not usable.all():
        log.info("Flares left out because they have no peak flux yet: %d.", (~usable).sum())
    usable &= within_scope(session, trained, known)
    inputs = flare_inputs(
        session,
        flares,
        model.features,
        as_of=as_of,
        thermal_origin=model.thermal_origin,
        extra=extra,
    )
    lacking = inputs[list(model.required)].isna()
    complete = ~lacking.any(axis="columns")
    # In a replay, a flare has a row for each time, and counts as left out only if all of them are.
    left_out = usable & ~flares["flare_id"].isin(flares["flare_id"][complete])
    if left_out.any():
        names = ", ".join(lacking.columns[lacking[left_out].any()])
        count = flares["flare_id"][left_out].nunique()
        log.info("Flares left out for lack of %s: %s.", names, f"{count:,}")
    return known[usable & complete], inputs[usable & complete]


def say_if_stale(session: Session, is_trouble: bool, is_simulated: bool) -> None:
    """An empty forecast from lists that stopped long ago must not pass for a quiet Sun."""
    newest, now = _newest_start(session), utc_now()
    watched_until = session.value("select max(end_time) from coverage where kind = 'flare'")
    if newest and now - max(newest, watched_until or newest) > _STALE:
        remedy = "" if is_simulated else " Run `flarecat ingest`."
        log.log(
            logging.WARNING if is_trouble else logging.INFO,
            f"The catalogue's newest flare is of {newest:%Y-%m-%d}, {(now - newest).days:,} days "
            f"ago, so this says nothing of the Sun today.{remedy}",
        )


def typed_inputs(
    session: Session, trained: Trained, flare: Mapping[str, Any], extra: FeatureSet | None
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

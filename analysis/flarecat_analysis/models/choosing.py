"""Which of the catalogue's flares a forecast covers, and their inputs as they stood at the time."""

import json

import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.flare_values import AsOf, as_known_at, read_flares
from flarecat_analysis.features.registry import catalogue_columns, flare_inputs
from flarecat_analysis.models.scope import within_scope
from flarecat_analysis.models.stored_model import StoredModel
from flarecat_analysis.study.given_tables import TableLike, frame_of
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log
from flarecat_catalog.store import Database, Session

# The live feed's window, within which a flare's values are still being revised.
RECENT = pd.Timedelta(days=7)


def newest_start(session: Session) -> pd.Timestamp | None:
    """A flare dated in the future is a misprint or a plan, and does not count."""
    query = "select max(start_time) from adopted_flares where start_time <= $1"
    return session.value(query + " and peak_flux_wm2 is not null", utc_now())


def flares_due(session: Session, trained: StoredModel, target: str) -> pd.DataFrame:
    """The catalogue's last seven days, and the flares since the training that have no forecast."""
    now = utc_now()
    recent = (newest_start(session) or now) - RECENT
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
    session: Session, trained: StoredModel, extra: TableLike | None, db: Database
) -> FeatureSet | None:
    """The columns of `--extra` that the model takes, each read as the kind that it knows."""
    own = [name for name in trained.model.features if name not in catalogue_columns()]
    if not own:
        return None
    if extra is None:
        raise UsageError(f"the model needs your own {', '.join(own)}; give them with --extra")
    from flarecat_analysis.features.extra import extra_features, own_name  # It imports SciPy.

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
    trained: StoredModel,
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

"""Which of the catalogue's flares a forecast covers, and their inputs as they stood at the time."""

from datetime import datetime

import pandas as pd

from flarecat_analysis.features.eruptions import eruption_features
from flarecat_analysis.features.forecaster import last_time, read_flares
from flarecat_analysis.models.flare_tables import staged_inputs
from flarecat_analysis.models.method_model import MethodModel
from flarecat_analysis.models.timing import THERMAL_DELAY, as_known_at, as_known_now
from flarecat_analysis.models.trained import Trained
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log
from flarecat_catalog.store import Session

# The live feed's window, within which a flare's values are still being revised.
RECENT = pd.Timedelta(days=7)

Span = tuple[datetime, datetime]


def flares_within(session: Session, span: Span) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The flares that start in `span`, less its end, in order; and those with their history."""
    catalogue = read_flares(session, span)
    flares = catalogue[catalogue["start_time"].between(*span, inclusive="left")]
    return flares.sort_values(["start_time", "flare_id"]), catalogue


def flares_due(
    session: Session, trained: Trained, target: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The catalogue's last seven days, and the flares since the training that have no forecast.

    A flare dated in the future is a misprint or a plan, and neither counts nor moves the window.
    """
    now = utc_now()
    latest = session.value(
        f"select max(start_time) from adopted_flares where start_time <= '{now}'"
    )
    recent = (latest or now) - RECENT
    waiting = session.frame(
        "select flare_id, start_time from adopted_flares a "
        "where start_time > $3 and start_time < $4 and peak_flux_wm2 is not null and not exists ("
        "select 1 from issued_forecasts join flare_ids using (flare_id) "
        "where current_id = a.flare_id and model_id = $1 and target = $2)",
        *(trained.model_id, target, trained.last_time, recent),
    )
    first = waiting["start_time"].min() if len(waiting) else recent
    flares, catalogue = flares_within(session, (first, now))
    due = (flares["start_time"] >= recent) | flares.index.isin(waiting["flare_id"])
    return flares[due], catalogue


def known_inputs(
    session: Session,
    trained: Trained,
    flares: pd.DataFrame,
    catalogue: pd.DataFrame,
    as_of: datetime | pd.Series | None = None,
    extra: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The flares that the model can forecast, as known now or at `as_of`, and their inputs."""
    known = as_known_now(flares, utc_now()) if as_of is None else as_known_at(flares, as_of)
    # A flare that is still rising could be of any size, so no all-clear may be given for it.
    usable = known["peak_flux_wm2"].notna()
    if not usable.all():
        log.warning("Flares left out because they have no peak flux yet: %d.", (~usable).sum())
    model = trained.model
    if not isinstance(model, MethodModel):
        # The history needs no cut: only flares that were over when this one began count in it.
        known = known[usable]
        ids = known.index
        return known, staged_inputs(known.reset_index(drop=True), catalogue).set_axis(ids)
    inputs = _method_inputs(session, model, known, extra)
    lacking = inputs[model.required].isna()
    if as_of is not None:
        delay = THERMAL_DELAY if model.thermal_origin else pd.Timedelta(0)
        lacking["their end"] = last_time(flares) + delay > as_of
    if len(left_out := lacking[usable & lacking.any(axis="columns")]):
        names = ", ".join(left_out.columns[left_out.any()])
        log.info("Flares left out for lack of %s: %s.", names, f"{len(left_out):,}")
    usable &= ~lacking.any(axis="columns")
    return known[usable], inputs[usable]


def _method_inputs(
    session: Session, model: MethodModel, flares: pd.DataFrame, extra: pd.DataFrame | None
) -> pd.DataFrame:
    from flarecat_analysis.features import registry
    from flarecat_analysis.features.extra import extra_features

    own = [name for name in model.features if name not in registry.catalogue_columns()]
    if own:
        if extra is None:
            raise UsageError(f"the model needs your own {', '.join(own)}; give them with --extra")
        extra = extra_features(session, extra, "--extra", named=own)[0]
    inputs = registry.read_features(
        session, model.features, flares.index, thermal_origin=model.thermal_origin, extra=extra
    )
    return inputs.assign(**eruption_features(flares).filter(items=model.features))

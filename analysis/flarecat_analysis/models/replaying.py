"""Past days as a model would have forecast them, revised as each piece of evidence came."""

from datetime import datetime, timedelta

import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.flare_values import Span, as_known_at, read_flares
from flarecat_analysis.features.registry import arrivals, at_times
from flarecat_analysis.models import choosing
from flarecat_analysis.models.issuing import past_moment
from flarecat_analysis.models.method_model import Trust
from flarecat_analysis.models.outlooks import outlook_model, outlooks_at
from flarecat_analysis.models.predictions import is_revision, predict_flares, unissued_forecasts
from flarecat_analysis.models.stored import flare_model
from flarecat_analysis.models.trained import Trained
from flarecat_analysis.study.given_tables import TableLike, origin_of
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.output import checked_output
from flarecat_catalog.paths import FilePath
from flarecat_catalog.period import Day, period, utc_now
from flarecat_catalog.targets import SPE

# The last flares' CMEs are reported within a day.
_MARGIN = timedelta(hours=18)
_OUTLOOKS_DRAWN = 400


def replay(
    since: Day,
    until: Day,
    *,
    output: FilePath | None = None,
    db: store.Database = None,
    model: int | Trained | None = None,
    target: str | None = None,
    extra: TableLike | None = None,
    trust: Trust = (),
) -> pd.DataFrame:
    """A row for each time that a flare's forecast changed, as `forecast(as_of=...)` gives it.

    `warning_min` is the time left until the flare's event began, if it caused one. `output` names
    an image of the flares, their bursts and CMEs, the forecasts, the outlook and the protons.
    Nothing is stored. `extra` has your own features, if the model was trained with them.
    """
    span = period(since, until)
    if output is not None:
        checked_output(output, [origin_of(extra)])
    with store.reading(db) as session:
        trained, target = flare_model(session, db, model, target, span[0], trust)
        own = choosing.own_features(session, trained, extra, db)
        flares = read_flares(session, span).dropna(subset="peak_flux_wm2")
        if flares.empty:
            raise FlarecatError(f"the catalogue has no flare from {since} to {until}")
        forecasts = _revisions(session, trained, target, flares, utc_now(), own)
        if output is not None:
            drawn = span[0], min(span[1] + _MARGIN, utc_now())
            _draw(output, session, trained, target, drawn, as_known_at(flares), forecasts)
    return forecasts


def plot_outlook(
    output: FilePath,
    *,
    db: store.Database = None,
    model: int | Trained | None = None,
    as_of: datetime | str | None = None,
) -> None:
    """Draw the week until now, or until `as_of`, as `replay` does. Nothing is stored."""
    checked_output(output)
    moment = None if as_of is None else past_moment(as_of)
    until = moment or utc_now()
    span = until - choosing.RECENT, until
    with store.reading(db) as session:
        trained = outlook_model(session, db, model, moment)
        flares = read_flares(session, span).dropna(subset="peak_flux_wm2")
        forecasts = _revisions(session, trained, SPE.name, flares, until, None)
        _draw(output, session, trained, SPE.name, span, as_known_at(flares, until), forecasts)


def _revisions(
    session: store.Session,
    trained: Trained,
    target: str,
    flares: pd.DataFrame,
    until: datetime,
    extra: FeatureSet | None,
) -> pd.DataFrame:
    steps = at_times(flares, arrivals(flares, trained.model.features, until, extra))
    known, inputs = choosing.known_inputs(session, trained, steps, steps["as_of"], extra)
    made = predict_flares(trained, target, known, inputs)
    forecasts = unissued_forecasts(session, trained, target, made, known["as_of"].to_numpy())
    onsets = session.frame(
        "select flare_id, onset_time from event_onsets where target = $1", target
    ).set_index("flare_id")["onset_time"]
    before = forecasts.groupby("flare_id")[["probability", "stage"]].shift()
    forecasts = forecasts[is_revision(forecasts, before)].reset_index(drop=True)
    onset = onsets.reindex(forecasts["flare_id"]).to_numpy()
    warning_min = ((onset - forecasts["as_of"]) // pd.Timedelta(minutes=1)).astype("Int64")
    return forecasts.drop(columns="new").assign(onset_time=onset, warning_min=warning_min)


def _draw(
    output: FilePath,
    session: store.Session,
    trained: Trained,
    target: str,
    span: Span,
    flares: pd.DataFrame,
    forecasts: pd.DataFrame,
) -> None:
    from flarecat_analysis.models.replay_figure import Scene, save_figure

    outlooks = pd.DataFrame()
    if trained.outlook:
        revised = forecasts["as_of"][forecasts["sensitive_warning"]]
        times = [*pd.date_range(*span, periods=_OUTLOOKS_DRAWN), *revised[revised < span[1]]]
        column = "probability" if target == SPE.name else f"probability_{target}"
        outlooks = outlooks_at(session, trained, times).assign(probability=lambda o: o[column])
        outlooks = outlooks.dropna(subset="probability")
    bursts = session.frame(
        "select type_ii_time, type_iv_time from flare_eruptions join adopted_flares "
        "using (flare_id) where start_time between $1 and $2",
        *span,
    )
    flux = session.frame("select * from proton_flux where time between $1 and $2 order by 1", *span)
    onsets = session.frame(
        "select onset_time from target_events where onset_time between $1 and $2 and target = $3",
        *span,
        target,
    )["onset_time"]
    watched = session.frame("select * from coverage where end_time > $1 and start_time < $2", *span)
    scene = Scene(span, flares, bursts, forecasts, outlooks, flux, onsets, watched)
    save_figure(output, scene, trained.simulated)

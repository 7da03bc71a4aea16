"""Past days as a model would have forecast them, revised as each piece of evidence came."""

import pandas as pd

from flarecat_analysis.models import choosing
from flarecat_analysis.models.method_model import Trust
from flarecat_analysis.models.predictions import is_revision, predict_flares, unissued_forecasts
from flarecat_analysis.models.stored import flare_model
from flarecat_analysis.models.timing import arrivals
from flarecat_analysis.models.trained import Trained
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.paths import FilePath
from flarecat_catalog.period import Day, period, utc_now


def replay(
    since: Day,
    until: Day,
    *,
    output: FilePath | None = None,
    db: store.Database = None,
    model: int | Trained | None = None,
    target: str | None = None,
    trust: Trust = (),
) -> pd.DataFrame:
    """A row for each time that a flare's forecast changed, as `forecast(as_of=...)` gives it.

    `warning_min` is the time left until the flare's event began, if it caused one. `output` names
    an image of the flares, their bursts and CMEs, the forecasts and the onsets. Nothing is stored.
    """
    span = period(since, until)
    with store.reading(db) as session:
        trained, target = flare_model(session, db, model, target, span[0], trust)
        flares, catalogue = choosing.flares_within(session, span)
        flares = flares.dropna(subset="peak_flux_wm2")
        if flares.empty:
            raise FlarecatError(f"the catalogue has no flare from {since} to {until}")
        times = _revision_times(flares)
        known, inputs = choosing.known_inputs(
            session, trained, flares.loc[times.index].assign(as_of=times), catalogue, times
        )
        made = predict_flares(trained, target, known, inputs)
        forecasts = unissued_forecasts(session, trained, made, known["as_of"].to_numpy())
        onsets = session.frame(
            "select flare_id, onset_time from event_onsets where target = $1", target
        ).set_index("flare_id")["onset_time"]
        bursts = session.frame(
            "select type_ii_time, type_iv_time from flare_eruptions join adopted_flares "
            "using (flare_id) where start_time >= $1 and start_time < $2",
            *span,
        )
    before = forecasts.groupby("flare_id")[["probability", "stage"]].shift()
    forecasts = forecasts[is_revision(forecasts, before)]
    onset = onsets.reindex(forecasts["flare_id"]).to_numpy()
    forecasts = forecasts.drop(columns="new").assign(
        onset_time=onset, warning_min=(onset - forecasts["as_of"]) // pd.Timedelta(minutes=1)
    )
    if output is not None:
        from flarecat_analysis.models.replay_figure import save_figure

        save_figure(output, span, flares, bursts, forecasts)
    return forecasts.reset_index(drop=True)


def _revision_times(flares: pd.DataFrame) -> pd.Series:
    """By flare_id and in order, each time from its peak on at which something came."""
    (peak, _), *later = arrivals(flares)
    times = pd.concat([peak, *(time.dropna().clip(lower=peak) for time, _ in later)])
    table = times.rename("as_of").reset_index().drop_duplicates()
    table = table[table["as_of"] <= utc_now()].join(flares["start_time"], on="flare_id")
    return table.sort_values(["start_time", "flare_id", "as_of"]).set_index("flare_id")["as_of"]

"""Fit the outlook with the forecaster, on forecasts that did not see their own labels."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from flarecat_analysis.evaluation.splits import SOLAR_ROTATION
from flarecat_analysis.features.stretches import Stretches, hours
from flarecat_analysis.models.outlook_steps import read_steps, with_forecasts
from flarecat_analysis.models.staged import OTHER_TARGETS, StagedModel
from flarecat_analysis.outlook.model import FEWEST_EVENTS, OutlookModel, TooFewEvents
from flarecat_analysis.outlook.observed import DAILY_LEAD_H, WINDOW_H, Events, Observed
from flarecat_analysis.outlook.terms import Delay, outlook_terms
from flarecat_catalog.progress import log
from flarecat_catalog.stages import Stage
from flarecat_catalog.store import Session
from flarecat_catalog.targets import SPE, TARGETS

_FOLDS = 3
_EVERY_H = 6
_FLARES = """
    select flare_id, start_time, coalesce(peak_time, start_time) as peak_time, onset_time
    from adopted_flares
    left join (select flare_id, onset_time from event_onsets where target = $1) o using (flare_id)
    where in_population is not false and peak_flux_wm2 >= $2 and start_time between $3 and $4
"""


@dataclass(frozen=True)
class OutlookTraining:
    """What the catalogue has of the time in which the forecaster's training flares lie."""

    flares: pd.DataFrame
    """The training flares, row for row."""
    periods: Stretches
    times: np.ndarray
    """Those at which it is fitted."""
    steps: pd.DataFrame
    step_inputs: pd.DataFrame
    observed: Observed
    events: dict[str, Events]

    @classmethod
    def read(cls, session: Session, facts: pd.DataFrame, flares: pd.DataFrame) -> Self:
        """`facts` are the training rows', and `flares` all that bear on their time."""
        first, last = facts["time"].min(), facts["time"].max()
        eligible = session.frame(_FLARES, SPE.name, facts["peak_flux_wm2"].min(), first, last)
        left_out = eligible[~eligible["flare_id"].isin(facts["flare_id"])]
        periods = _periods(np.sort(hours(facts["time"])), np.sort(hours(left_out["start_time"])))
        # On the hours of the daily outlook, and between them.
        eve = periods.starts[0] // WINDOW_H * WINDOW_H - DAILY_LEAD_H
        times = np.arange(eve, periods.ends[-1], _EVERY_H)
        times = times[periods.cover(times, times + DAILY_LEAD_H + WINDOW_H)]
        return cls(
            eligible.set_index("flare_id").reindex(facts["flare_id"].astype("int64")),
            periods,
            times,
            *read_steps(session, flares, times, last),
            Observed.read(session, first, last),
            {name: Events.read(session, TARGETS[name]) for name in (SPE.name, *OTHER_TARGETS)},
        )

    def fit(self, inputs: pd.DataFrame, label: np.ndarray, last_stage: Stage) -> OutlookModel:
        """The arguments are the forecaster's."""
        delays_h = hours(self.flares["onset_time"]) - hours(self.flares["peak_time"])
        parents = (label == 1) & ~np.isnan(delays_h)
        if parents.sum() < FEWEST_EVENTS:
            raise TooFewEvents
        delay = Delay.fit(delays_h[parents], inputs["longitude"].to_numpy(float)[parents])
        steps = self._held_out_steps(inputs, label, last_stage)
        terms = outlook_terms(self.times, (0, DAILY_LEAD_H), steps, self.observed, delay)
        opens = terms["window_start"].to_numpy()
        outcomes = {name: events.outcomes(opens) for name, events in self.events.items()}
        periods = np.column_stack([self.periods.starts, self.periods.ends]).tolist()
        return OutlookModel.fit(terms, outcomes, delay, periods)

    def _held_out_steps(
        self, inputs: pd.DataFrame, label: np.ndarray, last_stage: Stage
    ) -> pd.DataFrame:
        """Each flare is forecast by a model that saw no flare of its solar rotation."""
        of_flares, of_steps = (_fold(each["start_time"]) for each in (self.flares, self.steps))
        parts = []
        for fold in range(_FOLDS):
            seen, unseen = of_flares != fold, of_steps == fold
            if not label[seen].any():
                raise TooFewEvents
            model = StagedModel.fit(inputs[seen], {SPE.name: label[seen]}, last_stage)
            parts.append(with_forecasts(self.steps[unseen], self.step_inputs[unseen], model))
        return pd.concat(parts)


def outlook_if_any(fitting: Future[OutlookModel]) -> OutlookModel | None:
    """If there can be no outlook, it says why."""
    try:
        return fitting.result()
    except TooFewEvents:
        log.info(
            f"It has no outlook for the next 24 hours, which needs {FEWEST_EVENTS} proton "
            "events with a start, an end and a parent flare, from a complete list."
        )
    except ValueError as error:
        log.warning("It has no outlook for the next 24 hours: %s.", error)
    return None


def _fold(starts: pd.Series) -> np.ndarray:
    return ((starts - pd.Timestamp(0)) // SOLAR_ROTATION % _FOLDS).to_numpy()


def _periods(trained: np.ndarray, left_out: np.ndarray) -> Stretches:
    """From the first training flare to the last, less the months that the filter left out.

    A shorter break may be there because of an event, as under `not during_event`. To leave it
    out would hide that event.
    """
    skips_flares = np.diff(np.searchsorted(left_out, trained)) > 0
    breaks = skips_flares & (np.diff(trained) > SOLAR_ROTATION / pd.Timedelta(hours=1))
    return Stretches(trained[np.r_[True, breaks]], trained[np.r_[breaks, True]])

"""Give the outlook for the next 24 hours or for UTC days, and store what is new."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from flarecat_analysis.features.flare_values import as_received
from flarecat_analysis.features.stretches import Stretches, hours
from flarecat_analysis.models.explanation import factors_text
from flarecat_analysis.models.issuing import past_moment
from flarecat_analysis.models.outlook_steps import flares_bearing_on, read_steps, with_forecasts
from flarecat_analysis.models.predictions import names_where
from flarecat_analysis.models.staged import OTHER_TARGETS, StagedModel
from flarecat_analysis.models.stored import flare_model, stored_id
from flarecat_analysis.models.trained import Trained
from flarecat_analysis.outlook.model import FEWEST_EVENTS
from flarecat_analysis.outlook.observed import DAILY_LEAD_H, WINDOW_H, Observed
from flarecat_analysis.outlook.terms import outlook_terms
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.period import Day, period, utc_now
from flarecat_catalog.progress import log
from flarecat_catalog.targets import SPE

_DAILY_LEAD = timedelta(hours=DAILY_LEAD_H)
_SWPC_LEAD = timedelta(hours=2)  # It issues each day's forecast at 22:00 the day before.
# An outlook is stored again once its odds have moved by this factor, or it is this old.
_MATERIAL_FACTOR = 1.25
_RENEWED_AFTER = timedelta(hours=6)
_UNWATCHED = {
    "flares": "No flare list was watching for part of the last three days, so the outlook is at "
    "least the usual chance, and may miss a flare.",
    "events": "Nothing shows whether a proton event was running, so the outlook allows for either.",
}


def outlook(
    *,
    db: store.Database = None,
    model: int | Trained | None = None,
    as_of: datetime | str | None = None,
    since: Day = None,
    until: Day = None,
) -> pd.DataFrame:
    """The chance of 10 pfu in the next 24 hours, as a row of `outlooks`; `new` if stored just now.

    `since` and `until` give a row for each UTC day instead, as of 21:00 the day before. `as_of`
    uses only what could have been known at that time, and stores nothing. `swpc_probability` is
    SWPC's forecast for `swpc_day`, the latest day that it had forecast when the window opened.
    """
    if as_of is not None and (since or until):
        raise UsageError("--as-of takes no --since or --until: each day is as of 21:00 before it")
    moment = None if as_of is None else past_moment(as_of)
    with store.reading(db) as session:
        trained = outlook_model(session, db, model, moment)
        if moment:
            made = outlooks_at(session, trained, [moment])
        elif since or until:
            made = _of_days(session, trained, _days(session, since, until))
        else:
            made = outlooks_at(session, trained, [utc_now()], live=True)
        made["new"] = False if moment else _is_news(session, trained, made)
        of_swpc = _of_swpc(session, made["window_start"])
    if made["new"].any():
        with store.writing(db) as session:
            # Meanwhile another job may have removed the model, or issued these outlooks.
            stored_id(session, trained.model_id)
            made["new"] = _is_news(session, trained, made)
            _store(session, made[made["new"]], utc_now())
    _say_what_to_heed(trained, made)
    return made.join(of_swpc)


def outlook_model(
    session: store.Session,
    db: store.Database,
    model: int | Trained | None,
    as_of: datetime | None,
) -> Trained:
    trained, _ = flare_model(session, db, model, None, as_of, trust=())
    if not trained.outlook:
        raise FlarecatError(
            f"model {trained.model_id} has no outlook. Run `flarecat train` again, which fits one "
            f"with the forecaster of {SPE.name} if it has {FEWEST_EVENTS} events to learn from."
        )
    return trained


def outlooks_at(
    session: store.Session, trained: Trained, times: Any, lead_h: int = 0, *, live: bool = False
) -> pd.DataFrame:
    """A row for each distinct time, in order, from what was known then. Nothing is stored.

    `live` takes each burst and CME that the catalogue has, as a live forecast does.
    """
    assert trained.outlook and isinstance(trained.model, StagedModel)
    as_of = pd.DatetimeIndex(times).unique().sort_values().as_unit("us")
    flares = flares_bearing_on(session, as_of[0], as_of[-1])
    flares = as_received(flares, as_of[-1]) if live else flares
    steps = with_forecasts(*read_steps(session, flares, hours(as_of), as_of[-1]), trained.model)
    observed = Observed.read(session, as_of[0], as_of[-1])
    terms = outlook_terms(hours(as_of), [lead_h], steps, observed, trained.outlook.delay)
    by_target, factors = trained.outlook.predict(terms)
    opens = terms["window_start"].to_numpy()
    unwatched = {
        "flares": ~terms["flares_watched"],
        "events": terms["event_running"].isna(),
        "cmes": terms["cmes"].isna() & any("cmes" in r.slopes for r in trained.outlook.with_flares),
    }
    columns = {
        "model_id": trained.model_id,
        "day": pd.Series(pd.NaT, terms.index, "datetime64[us]"),
        "as_of": as_of,
        "window_start": as_of + timedelta(hours=lead_h),
        "window_end": as_of + timedelta(hours=lead_h + WINDOW_H),
        "probability": by_target[SPE.name],
        **{f"probability_{name}": by_target.get(name, np.nan) for name in OTHER_TARGETS},
        "event_running": terms["event_running"].astype("boolean"),
        "driven_by": _driven_by(terms, factors, steps),
        "missing_inputs": names_where(pd.DataFrame(unwatched)),
        "trained_on": Stretches(*np.array(trained.outlook.periods).T).touch(
            opens, opens + WINDOW_H
        ),
        "simulated": trained.simulated,
    }
    return pd.DataFrame(columns).astype({"driven_by": "str", "missing_inputs": "str"})


def due_outlooks(session: store.Session, trained: Trained, now: datetime) -> pd.DataFrame:
    """What a scheduled job should store: the next 24 hours if that is news, and a new day's row."""
    made = outlooks_at(session, trained, [now], live=True)
    due = made[_is_news(session, trained, made)]
    day = pd.Timestamp(now + _DAILY_LEAD).floor("D")
    stored = "select 1 from issued_outlooks where model_id = $1 and day = $2"
    if session.value(stored, trained.model_id, day):
        return due
    return pd.concat([_of_days(session, trained, pd.DatetimeIndex([day])), due], ignore_index=True)


def keep_current(session: store.Session, trained: Trained, now: datetime) -> pd.DataFrame:
    """Store the outlooks that are due, on a writing session, and return them."""
    due = due_outlooks(session, trained, now)
    _store(session, due, now)
    return due


def _days(session: store.Session, since: Day, until: Day) -> pd.DatetimeIndex:
    """Those that can have an outlook: from the first flare on, if their eve's 21:00 has come."""
    first, stop = period(since, until)
    earliest = session.value("select min(start_time) from adopted_flares") or first
    latest = utc_now() + _DAILY_LEAD
    days = pd.date_range(max(first, earliest).date(), min(stop - timedelta(days=1), latest))
    if days.empty:
        raise UsageError(
            f"none of those days has an outlook. They run from the catalogue's first flare, of "
            f"{earliest:%Y-%m-%d}, to {latest:%Y-%m-%d}; the next comes at 21:00 UTC."
        )
    return days


def _of_days(session: store.Session, trained: Trained, days: pd.DatetimeIndex) -> pd.DataFrame:
    made = outlooks_at(session, trained, days - _DAILY_LEAD, DAILY_LEAD_H)
    return made.assign(day=made["window_start"])


def _of_swpc(session: store.Session, window_starts: pd.Series) -> pd.DataFrame:
    days = (window_starts + _SWPC_LEAD).dt.floor("D")
    query = "select day, swpc_probability from days where day between $1 and $2"
    by_day = session.frame(query, days.min(), days.max()).set_index("day")["swpc_probability"]
    return pd.DataFrame(
        {"swpc_day": days, "swpc_probability": by_day.reindex(days).to_numpy(float)}
    )


def _is_news(session: store.Session, trained: Trained, made: pd.DataFrame) -> pd.Series:
    """Row for row, whether it differs from the last stored for its day, or for no day."""
    is_daily = made["day"].notna().all()
    stored = session.frame(
        "select distinct on (day) day, as_of, probability, event_running, missing_inputs "
        f"from issued_outlooks where model_id = $1 and day is {'not ' if is_daily else ''}null "
        "order by day, outlook_id desc",
        trained.model_id,
    )
    before = made[["day"]].merge(stored.astype(made.dtypes[list(stored)]), "left")
    odds, odds_before = (each["probability"] / (1 - each["probability"]) for each in (made, before))
    same = np.abs(np.log(odds / odds_before)) < (1e-9 if is_daily else np.log(_MATERIAL_FACTOR))
    same &= made["as_of"] - before["as_of"] < _RENEWED_AFTER
    for name in ("event_running", "missing_inputs"):
        same &= made[name].astype("str").fillna("") == before[name].astype("str").fillna("")
    return ~same


def _store(session: store.Session, made: pd.DataFrame, now: datetime) -> None:
    if len(made):
        rows = made.drop(columns=["new", "simulated"], errors="ignore")
        ids = session.new_ids("outlook_id", len(rows))
        session.append("issued_outlooks", rows.assign(outlook_id=ids, issued_at=now))


def _driven_by(terms: pd.DataFrame, factors: pd.DataFrame, steps: pd.DataFrame) -> list[str | None]:
    """Each term's factor, and the main flare, named by its peak as in a warning."""
    texts = factors_text(np.tile(factors.columns, (len(factors), 1)), factors.to_numpy())
    flares = list(steps[["goes_class", "peak_time", "stage"]].itertuples(index=False))
    from_a_flare = (factors["event_to_come"] >= 2) | (factors["event_unseen"] >= 2)
    for row in np.flatnonzero(from_a_flare & (terms["main_step"] >= 0)):
        goes_class, peak, stage = flares[terms["main_step"].iat[row]]
        texts[row] += f"; mainly the {goes_class} of {peak:%Y-%m-%d %H:%M}, at the {stage} stage"
    events = {
        "an event is running": terms["event_running"] == 1,
        "an event was running when last seen": terms["still_runs"] > 0,
    }
    for event, applies in events.items():
        for row in np.flatnonzero(applies):
            texts[row] = "; ".join(filter(None, [event, texts[row]]))
    return [text or None for text in texts]


def _say_what_to_heed(trained: Trained, made: pd.DataFrame) -> None:
    for name, message in _UNWATCHED.items():
        if count := made["missing_inputs"].str.contains(name).sum():
            if len(made) > 1:
                message += f" Days affected: {count:,}."
            elif not trained.simulated:  # A simulated catalogue refuses it.
                message += " Run `flarecat ingest`."
            log.warning("%s", message)
    if seen := made["trained_on"].sum():
        log.info(
            f"Outlooks within model {trained.model_id}'s training, marked trained_on: {seen:,}."
        )
    if trained.simulated:
        log.warning("This catalogue is simulated: this is no outlook for the real Sun.")

"""What there is to tell, once: a flare's warning at each stage, an onset, and a silent flux."""

from datetime import datetime, timedelta
from typing import NamedTuple

import pandas as pd

from flarecat.job import wording
from flarecat_analysis.models.scoreboard import Row, rows_of
from flarecat_catalog.info import is_simulated
from flarecat_catalog.silence import flux_silent_since
from flarecat_catalog.stages import stages_up_to
from flarecat_catalog.store import Session
from flarecat_catalog.targets import SPE, TARGETS
from flarecat_catalog.views.warnings import WINDOW

# Two events are at least this far apart, so an onset that is revised by less is the same one.
_SAME_ONSET = timedelta(hours=3)
SENSITIVE = "sensitive warning"


class Notice(NamedTuple):
    """A row of `notices`."""

    title: str
    body: str
    kind: str
    target: str
    expires_at: datetime
    flare_id: int | None = None
    stage: str | None = None
    onset_time: datetime | None = None


def due_notices(
    session: Session, target: str, forecasts: pd.DataFrame | None, now: datetime, sensitive: bool
) -> list[Notice]:
    """Those not yet told. A warning or onset over 72 hours old is history, and is never told."""
    events = _detected_events(session, target, now)
    warnings = [] if forecasts is None else _open_warnings(forecasts, now, sensitive)
    notices = [
        Notice(
            *wording.of_warning(warning, events),
            kind="warning" if warning["warning"] else SENSITIVE,
            target=target,
            expires_at=warning["window_end"],
            flare_id=warning["flare_id"],
            stage=warning["stage"],
        )
        for warning in warnings
        if not _was_warned_of(session, warning)
    ]
    notices += [
        Notice(
            *wording.of_onset(event, warnings),
            kind="onset",
            target=target,
            expires_at=event["news_time"] + WINDOW,
            onset_time=event["onset_time"],
        )
        for event in events
        if not _was_told_of(session, event, now)
    ]
    if (since := flux_silent_since(session)) and not _silence_was_told(session, since):
        notices.append(Notice(*wording.of_silence(since), "silence", SPE.name, now + WINDOW))
    return notices


def record(session: Session, notices: list[Notice], now: datetime) -> None:
    for notice in notices:
        [notice_id] = session.new_ids("notice")
        session.insert("notices", notice_id=notice_id, told_at=now, **notice._asdict())


def _open_warnings(forecasts: pd.DataFrame, now: datetime, sensitive: bool) -> list[Row]:
    over = forecasts["end_time"].fillna(forecasts["peak_time"]).fillna(forecasts["start_time"])
    warns = forecasts["sensitive_warning" if sensitive else "warning"]
    is_open = warns & ~forecasts["trained_on"] & (over + WINDOW > now)
    return rows_of(forecasts.assign(window_end=over + WINDOW)[is_open])


def _was_warned_of(session: Session, warning: Row) -> bool:
    """By any model, under any of the flare's ids, and at this stage or a later one.

    A flare that had only passed the sensitive threshold is news again when it passes the other.
    """
    told = session.rows(
        "select stage from notices join flare_ids using (flare_id) where target = $1 "
        "and current_id = (select current_id from flare_ids where flare_id = $2) "
        "and (kind = 'warning' or $3)",
        warning["target"],
        warning["flare_id"],
        not warning["warning"],
    )
    return any(warning["stage"] in stages_up_to(stage) for (stage,) in told)


def _silence_was_told(session: Session, since: datetime) -> bool:
    return bool(
        session.rows("select 1 from notices where kind = 'silence' and told_at > $1", since)
    )


def _detected_events(session: Session, target: str, now: datetime) -> list[Row]:
    onset = "coalesce(onset_time, running_from)"
    # An event can grow into a storm days after its onset.
    news_time = "peak_time" if TARGETS[target].is_storm else onset
    events = session.frame(
        f"""select target, {onset} as onset_time, {news_time} as news_time,
            onset_time is not null as onset_seen, end_time, peak_pfu, source
        from target_events join (select event_id, peak_time from adopted_events) p using (event_id)
        where target = $1 and {news_time} between $2 and $3
            and 'flux' = any(string_to_array(sources, ','))
        order by 2""",
        target,
        now - WINDOW,
        now,
    )
    return rows_of(events.assign(simulated=is_simulated(session))) if len(events) else []


def _was_told_of(session: Session, event: Row, now: datetime) -> bool:
    """Judged by time, since a revised flux can change an event's id."""
    first, last = event["onset_time"] - _SAME_ONSET, event["end_time"] or now
    if event["source"] != "flux":  # A list now gives its times, which may be hours off.
        first, last = event["onset_time"] - WINDOW, now
    return session.value(
        "select count(*) > 0 from notices where target = $1 and onset_time between $2 and $3",
        event["target"],
        first,
        last,
    )

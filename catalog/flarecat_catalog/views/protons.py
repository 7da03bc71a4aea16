"""Views of the proton flux, and of each target's events and coverage by lists and flux together."""

from flarecat_catalog.targets import SPE, TARGETS, Target
from flarecat_catalog.views.base import View

PROTON_FLUX = View(
    "proton_flux",
    "Five minutes of integral proton flux. A time without a sound value has no row.",
    "select time, p10_pfu, p50_pfu, p100_pfu, satellite from proton_samples where is_adopted",
    like=("proton_samples",),
)


_LAST_SEEN = "greatest(e.seen_until, e.peak_time, e.start_time)"
# Nearly all events are over within a week. The flux shows it sooner, after three quiet hours.
_OVER_BY = f"""least({_LAST_SEEN} + interval '7 days', (
    select min(greatest(w.start_time, {_LAST_SEEN})) from watched_spans w
    where w.source = 'flux' and w.watching_for = '{SPE.name}'
        and w.end_time > {_LAST_SEEN} + interval '3 hours'
))"""


def _events_of(target: Target) -> str:
    onset = "case when not onset_unseen then start_time end"
    if target.onset_field != SPE.onset_field:
        onset = f"coalesce({target.onset_field}, case when source <> 'flux' then start_time end)"
    return f"""
    select event_id, cast('{target.name}' as varchar) as target, {onset} as onset_time, end_time,
        start_time as running_from,
        coalesce(end_time, {_LAST_SEEN}) as running_until,
        coalesce(end_time, {_OVER_BY}) as over_by,
        {target.flux_field} as peak_pfu, flare_id, start_is_day, source, sources
    from adopted_events e
    where ',' || targets || ',' like '%,{target.name},%'
    """


TARGET_EVENTS = View(
    "target_events",
    "One event, listed or detected, under one of the targets that it meets.",
    " union all ".join(map(_events_of, TARGETS.values())),
    like=("adopted_events", "event_onsets"),
    columns={
        "onset_time": "The onset above 100 MeV for `100mev` and `gle`, else above 10 MeV. NULL if "
        "it was already running when the samples began.",
        "peak_pfu": "The highest flux at that energy.",
        "running_from": "The first time at which it is known to have run.",
        "running_until": "The last such time, which is its end if that is known.",
        "over_by": "Its end or, if that is unknown, the time until which it may have run.",
    },
)

EVENT_COVERAGE = View(
    "event_coverage",
    "One stretch of time in which a list or the flux would have shown an event of one target.",
    """
    select target, min(start_time) as start_time, max(end_time) as end_time
    from (
        select *, count(*) filter (where opens) over (
            partition by target order by start_time
        ) as stretch
        from (
            select watching_for as target, start_time, end_time,
                coalesce(start_time > max(end_time) over (
                    partition by watching_for order by start_time, end_time
                    rows between unbounded preceding and 1 preceding
                ), true) as opens
            from watched_spans
            where kind = 'event'
        ) marked
    ) numbered
    group by target, stretch
    """,
    like=("watched_spans", "event_onsets"),
)

VIEWS = (PROTON_FLUX, TARGET_EVENTS, EVENT_COVERAGE)


def with_events(rows: str, columns: str, time: str) -> str:
    """SQL for the rows' target and columns, with what is known of events at each one's time.

    The rows, the watched stretches and the events are sorted into one line, and read by running
    maxima. Joining them on ranges of time would compare every pair.
    """
    nulls = ", ".join("null" for _ in columns.split(","))
    no_time = "cast(null as timestamp)"
    return f"""
    select * from (
        select target, {columns}, turn,
            max(time) filter (where turn = 1) over so_far as watched_since,
            max(watched_until) over so_far as watched_until,
            max(running_until) over so_far as running_until,
            max(over_by) over so_far as over_by,
            min(next_onset) over (partition by target order by time desc) as next_onset
        from (
            select target, {columns}, {time} as time, 2 as turn, {no_time} as watched_until,
                {no_time} as running_until, {no_time} as over_by, {no_time} as next_onset
            from {rows}
            union all
            select target, {nulls}, start_time, 1, end_time, null, null, null from event_coverage
            union all
            select target, {nulls}, coalesce(onset_time, running_from), 3, null, running_until,
                over_by, onset_time
            from target_events
        ) line
        window so_far as (partition by target order by time, turn)
    ) known
    where turn = 2"""

"""Warnings verified as the CCMC's Scoreboard does: by whether an event began in their window."""

from datetime import timedelta

from flarecat_catalog.views.base import View, minutes
from flarecat_catalog.views.forecasts import TRAINED
from flarecat_catalog.views.protons import with_events

# After a flare's end. By then 99% of the events that lists link to a flare have begun.
WINDOW = timedelta(hours=72)

_OVER = "coalesce(s.end_time, s.peak_time, s.start_time)"
_WINDOW_END = f"{_OVER} + interval '{WINDOW.days} days'"

_WARNINGS = f"""
    select distinct on (s.model_id, target, i.current_id, stage)
        forecast_id, s.model_id, target, i.current_id as flare_id, stage, s.goes_class, probability,
        issued_at, issued_at < {_WINDOW_END} as live,
        greatest(
            {_OVER},
            case when stage = 'cme' and has_cme then cme_first_seen_time end,
            case when stage <> 'flare' and issued_at < {_WINDOW_END} then issued_at end
        ) as window_start, {_WINDOW_END} as window_end
    from issued_forecasts s
    join flare_ids i using (flare_id)
    left join ({TRAINED}) trained
        on trained.model_id = s.model_id and trained.current_id = i.current_id
    where warning and trained.current_id is null
    order by s.model_id, target, i.current_id, stage, forecast_id
"""

_OF_WARNING = "forecast_id, model_id, flare_id, goes_class, stage, probability, issued_at, live, "
_OF_WARNING += "window_start, window_end"

WARNING_OUTCOMES = View(
    "warning_outcomes",
    "One model's first warning for one flare, target and stage, and whether an event followed.",
    f"""
    select {_OF_WARNING}, target,
        case when next_onset <= window_end then next_onset end as onset_time,
        case when next_onset <= window_end then {minutes("issued_at", "next_onset")} end
            as lead_min,
        case when running_until > window_start then 'event running'
            when over_by > window_start then null
            when live and next_onset < issued_at then 'late'
            when next_onset <= window_end then 'hit'
            when watched_until >= window_end then 'false alarm'
        end as outcome,
        coalesce(watched_until >= window_end, false) as settled
    from ({with_events(f"({_WARNINGS}) w", _OF_WARNING, "window_start")}) warnings
    """,
    like=("issued_forecasts",),
    columns={
        "live": "Whether it was issued before its window ended, and so was no backfill.",
        "window_start": "The flare's end, or its peak until then. At a later stage it is when the "
        "warning was issued, or for a backfill the CME's first sighting.",
        "window_end": "72 hours after the flare's end, or its peak until then.",
        "onset_time": "The first onset in the window, whatever caused it, as soon as it is known.",
        "lead_min": "Minutes from the issue to that onset; negative if the onset came first.",
        "outcome": "`hit` from the onset; `false alarm` once the whole window has been watched; "
        "`late` if it is live and came after the onset; `event running` if one ran when it opened; "
        "NULL if unknown, or not known yet.",
        "settled": "Whether the whole window was watched, so that either outcome would be known. "
        "Scores keep to these.",
    },
)

ONSET_OUTCOMES = View(
    "onset_outcomes",
    "One onset while one model was issuing forecasts, and whether it had a warning's window.",
    f"""
    with warnings as (select * from ({_WARNINGS}) w where live),
    onsets as (
        select model_id, e.target, e.event_id, onset_time
        from ({with_events("target_events", "event_id, onset_time", "onset_time")}) e
        join issuing_spans s
            on s.target = e.target and onset_time > s.start_time and onset_time <= s.end_time
        where watched_until >= onset_time
    )
    select * from (
        select model_id, target, event_id, time as onset_time,
            coalesce(max(window_end) over so_far >= time, false) as warned,
            coalesce(max(window_end) filter (where is_issued) over so_far >= time, false)
                as warned_before_onset
        from (
            select model_id, target, event_id, onset_time as time,
                cast(null as timestamp) as window_end, false as is_issued
            from onsets
            union all
            select model_id, target, null, window_start, window_end, false from warnings
            union all
            select model_id, target, null, greatest(window_start, issued_at), window_end, true
            from warnings
        ) line
        window so_far as (partition by model_id, target order by time)
    ) marked
    where event_id is not null
    """,
    like=("issuing_spans", "target_events"),
    columns={
        "warned": "Whether it lies in the window of a live warning.",
        "warned_before_onset": "Whether such a warning had been issued by then; else a miss.",
    },
)

WARNING_VERIFICATION = View(
    "warning_verification",
    "One model's warnings for one target, live or backfilled, by the onsets in their windows.",
    """
    select model_id, target, live, count(flare_id) as warnings,
        count(*) filter (where outcome = 'hit') as hits,
        count(*) filter (where outcome = 'false alarm') as false_alarms,
        count(*) filter (where outcome = 'late') as late,
        count(*) filter (where outcome = 'event running') as during_events,
        count(flare_id) - count(outcome) as unverified,
        cast(avg(case outcome when 'hit' then 0 when 'false alarm' then 1 end) as double precision)
            as far,
        case when live then count(warned_before_onset) end as onsets,
        case when live then count(*) filter (where not warned_before_onset) end as misses,
        case when live then count(*) filter (where warned_before_onset) end as warned_before_onset,
        cast(avg(cast(warned_before_onset as integer)) as double precision) as pod
    from (
        select * from (
            select distinct on (model_id, target, flare_id) model_id, target, live, flare_id,
                case when settled or outcome <> 'hit' then outcome end as outcome,
                cast(null as boolean) as warned_before_onset
            from warning_outcomes
            order by model_id, target, flare_id, forecast_id
        ) first_warnings
        union all
        select model_id, target, true, null, null, warned_before_onset from onset_outcomes
    ) both_kinds
    group by model_id, target, live
    """,
    like=("warning_outcomes",),
    columns={
        "warnings": "Flares that it warned of. Each is judged by its first warning.",
        "hits": "Those with an onset in a window that was wholly watched.",
        "false_alarms": "Those with none.",
        "late": "Those that are not scored, since they were issued after the onset.",
        "during_events": "Those that are not scored, since an event ran when the window opened.",
        "unverified": "Those whose window is still open, or was not wholly watched.",
        "far": "False alarms over hits and false alarms.",
        "onsets": "Onsets while it was issuing forecasts, whether or not they have a parent.",
        "misses": "Those in the window of no warning that had been issued by then.",
        "warned_before_onset": "The others.",
        "pod": "The share of the onsets that were no misses.",
    },
)

VIEWS = (WARNING_OUTCOMES, ONSET_OUTCOMES, WARNING_VERIFICATION)

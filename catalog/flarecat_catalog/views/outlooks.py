"""Views of outlooks and of how they turned out."""

from flarecat_catalog.targets import SPE
from flarecat_catalog.views.base import View
from flarecat_catalog.views.protons import with_events

_ISSUED = f"(select *, cast('{SPE.name}' as varchar) as target from issued_outlooks) o"

OUTLOOKS = View(
    "outlooks",
    "One outlook as it was issued, with what came of it.",
    f"""
    select o.model_id, o.day, as_of, window_start, window_end, probability,
        probability_s2, probability_s3, probability_100mev, o.event_running, driven_by,
        missing_inputs, trained_on, m.simulated,
        case when running_until >= window_start then true
            when over_by >= window_start then null
            when watched_since <= window_start and watched_until >= window_end then false
        end as outcome,
        d.swpc_probability, issued_at, outlook_id
    from issued_outlooks o
    left join ({with_events(_ISSUED, "outlook_id", "window_end")}) events using (outlook_id)
    join models m on m.model_id = o.model_id
    left join days d on d.day = o.day
    """,
    like=("issued_outlooks", "models", "days"),
    columns={"outcome": "Whether an event ran in the window, once that is known."},
)


def _scores(prefix: str, probability: str, days: str = "true") -> str:
    """The Brier score on some of the days, and its skill against their own share of events."""
    brier = f"avg(power({probability} - outcome, 2)) filter (where {days})"
    share = f"avg(cast(outcome as double precision)) filter (where {days})"
    skill = f"1 - {brier} / nullif({share} * (1 - {share}), 0)"
    return f"{brier} as {prefix}brier, {skill} as {prefix}brier_skill"


_WITH_SWPC = "swpc_probability is not null"
_SCORED = {
    "": "the outlook, on the verified days",
    "persistence_": "saying yes just when an event was running, on the verified days",
    "swpc_": "SWPC's forecast, on `swpc_days`",
    "paired_": "the outlook, on `swpc_days`",
}

VERIFICATION = View(
    "outlook_verification",
    "One model's daily outlooks on some days, outside its training. Each day counts once.",
    f"""
    select model_id, simulated, which_days, count(outcome) as verified,
        count(*) - count(outcome) as unverified,
        count(*) filter (where outcome = 1) as positives,
        count(outcome) filter (where in_time) as issued_in_time,
        {_scores("", "probability")}, {_scores("persistence_", "persistence")},
        count(outcome) filter (where {_WITH_SWPC}) as swpc_days,
        {_scores("swpc_", "swpc_probability", _WITH_SWPC)},
        {_scores("paired_", "probability", _WITH_SWPC)}
    from (
        -- An outlook that was issued before its day began is never replaced with hindsight.
        select distinct on (o.model_id, o.day) o.model_id, simulated, probability,
            swpc_probability, d.event_running, issued_at <= o.day as in_time,
            cast(d.event_running is true as integer) as persistence,
            case when d.settled then cast(had_10_pfu as integer) end as outcome
        from issued_outlooks o
        join models m on m.model_id = o.model_id
        left join days d on d.day = o.day
        where o.day is not null and not trained_on
        order by o.model_id, o.day, issued_at <= o.day desc, outlook_id desc
    ) daily
    join (values ('all'), ('no event running')) subsets (which_days)
        on which_days = 'all' or not event_running
    group by model_id, simulated, which_days
    """,
    like=("models",),
    columns={
        "which_days": "`all`, or `no event running` at 21:00 the day before.",
        "verified": "Days whose outcome is settled.",
        "unverified": "Days whose outcome is not, or not yet.",
        "positives": "Verified days that had 10 pfu.",
        "issued_in_time": "Verified days whose outlook was stored before they began.",
        "swpc_days": "Verified days that have a forecast of SWPC's.",
        **{f"{prefix}brier": f"The Brier score of {what}." for prefix, what in _SCORED.items()},
        **{
            f"{prefix}brier_skill": f"The skill of `{prefix}brier` against those days' own share "
            "of positives; NULL until there are days of both kinds."
            for prefix in _SCORED
        },
    },
)

VIEWS = (OUTLOOKS, VERIFICATION)

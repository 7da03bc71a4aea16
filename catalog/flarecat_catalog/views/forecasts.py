"""Views of forecasts and of how they turned out."""

from flarecat_catalog.views.base import SKILL_SCORES, View, minutes

FORECASTS = View(
    "forecasts",
    "One stored model's latest call on one flare, beside its first. Ids are today's.",
    """
    select f.model_id, f.current_id as flare_id, f.start_time, f.goes_class,
        f.probability, f.uncertainty, f.probability > m.threshold as warning,
        f.probability > m.sensitive_threshold as sensitive_warning,
        case when f.flare_id is null then f.start_time between m.first_time and m.last_time
            else trained.current_id is not null end as trained_on,
        f.missing_inputs, a.caused_spe, f.issued_at, f.revisions,
        f.first_probability, f.first_probability > m.threshold as first_warning, f.first_issued_at,
        f.peak_time, f.end_time, f.peak_flux_wm2, f.fluence_jm2, f.latitude_deg, f.longitude_deg,
        f.active_region, m.threshold, m.sensitive_threshold, m.simulated, f.forecast_id
    from (
        select s.*, i.current_id,
            row_number() over issues - 1 as revisions,
            lead(forecast_id) over issues as next_id,
            first_value(probability) over issues as first_probability,
            first_value(issued_at) over issues as first_issued_at
        from issued_forecasts s
        left join flare_ids i using (flare_id)
        -- Each typed flare stands alone.
        window issues as (
            partition by model_id, coalesce(i.current_id, -forecast_id) order by forecast_id
        )
    ) f
    join models m on m.model_id = f.model_id
    left join (
        select distinct model_id, current_id from model_flares join flare_ids using (flare_id)
    ) trained on trained.model_id = f.model_id and trained.current_id = f.current_id
    left join adopted_flares a on a.flare_id = f.current_id
    where f.next_id is null
    """,
    like=("issued_forecasts", "models", "adopted_flares"),
    columns={
        "warning": "Whether the probability is above `threshold`.",
        "sensitive_warning": "Whether it is above `sensitive_threshold`.",
        "trained_on": "Whether the model trained on the flare, so that this is no forecast. For a "
        "typed flare, whether it falls within the training period.",
        "revisions": "How often revised inputs have changed the forecast.",
        "first_probability": "The probability as first issued.",
        "first_warning": "The warning as first issued.",
        "first_issued_at": "When it was first issued.",
    },
)

VERIFICATION = View(
    "forecast_verification",
    "One model's first-issued calls, scored on the labelled flares that it did not train on.",
    f"""
    select counts.*, {SKILL_SCORES}
    from (
        select model_id, simulated, count(caused_spe) as verified,
            count(*) - count(caused_spe) as unlabelled,
            count(*) filter (where caused_spe and first_warning) as tp,
            count(*) filter (where not caused_spe and first_warning) as fp,
            count(*) filter (where caused_spe and not first_warning) as fn,
            count(*) filter (where not caused_spe and not first_warning) as tn,
            count(*) filter (where first_warning and lead_min > 0) as warned_before_onset,
            avg(power(first_probability - outcome, 2)) as brier,
            1 - avg(power(first_probability - outcome, 2))
                / avg(power(base_rate - outcome, 2)) as brier_skill
        from (
            select f.*, cast(cast(caused_spe as integer) as double precision) as outcome,
                cast(positives as double precision) / row_count as base_rate,
                {minutes("first_issued_at", "onset")} as lead_min
            from forecasts f
            join models using (model_id)
            left join (
                select flare_id, min(start_time) as onset from proton_events group by flare_id
            ) events using (flare_id)
            where flare_id is not null and not trained_on
        ) calls
        group by model_id, simulated
    ) counts
    """,
    like=("models", "study_fits"),
    columns={
        "verified": "Forecasts whose flare has a label.",
        "unlabelled": "Forecasts whose flare has none yet, or was withdrawn.",
        "warned_before_onset": "Warnings that were issued before their proton event began.",
    },
)

VIEWS = (FORECASTS, VERIFICATION)

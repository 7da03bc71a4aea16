"""Views of flares, proton events and labels."""

from flarecat_catalog.views.base import View, minutes

_OFFSETS = {
    "duration_min": ("start_time", "end_time"),
    "start_to_peak_min": ("start_time", "peak_time"),
    "peak_to_end_min": ("peak_time", "end_time"),
    "start_to_tmax_min": ("start_time", "tmax_time"),
    "tmax_to_end_min": ("tmax_time", "end_time"),
    "start_to_emmax_min": ("start_time", "emmax_time"),
    "emmax_to_end_min": ("emmax_time", "end_time"),
}


def _offsets(*names: str) -> str:
    return ", ".join(f"{minutes(*_OFFSETS[name])} as {name}" for name in names)


THERMAL_MEASUREMENTS = View(
    "thermal_measurements",
    "One origin's thermal measurement of one flare: the paper's ten features, as one unit.",
    f"""
    select units.*, {_offsets("start_to_peak_min", "start_to_tmax_min", "start_to_emmax_min")}
    from (
        (select distinct on (m.flare_id, s.source)
            m.flare_id, s.source as origin, r.start_time, r.peak_time, r.end_time,
            r.tmax_mk, r.tmax_time, r.emmax_1e49, r.emmax_time,
            r.reported_flux_wm2 / case when r.operational_scale then 0.7 else 1 end
                as net_long_flux_wm2,
            cast(null as double precision) as net_short_flux_wm2, r.note as failure,
            r.duration_min, r.peak_to_end_min, r.tmax_to_end_min, r.emmax_to_end_min
        from flare_records r
        join flare_members m using (record_id)
        join source_files s using (file_id)
        where r.is_thermal and r.superseded_by is null
        order by m.flare_id, s.source, r.row_hash)
        union all
        (select distinct on (i.current_id)
            i.current_id, 'tebbs', t.start_time, t.peak_time, t.end_time,
            t.tmax_mk, t.tmax_time, t.emmax_1e49, t.emmax_time,
            t.net_long_flux_wm2, t.net_short_flux_wm2, t.failure,
            {_offsets("duration_min", "peak_to_end_min", "tmax_to_end_min", "emmax_to_end_min")}
        from tebbs_measurements t
        join (select flare_id, current_id, withdrawn from flare_ids) i using (flare_id)
        where not i.withdrawn
        order by i.current_id, t.failure is not null, t.flare_id)
    ) units
    """,
    like=("tebbs_measurements",),
    columns={
        "origin": "`njit` (the paper's table), `tebbs` (derived by flarecat) or `import:NAME`.",
        "start_time": "Start of the flare, as this measurement has it.",
        "end_time": "End of the flare, as this measurement has it.",
        "failure": "Why the fit failed; NULL if it is sound. A table's failed values are kept.",
        **{name: f"Minutes from `{a}` to `{b}`." for name, (a, b) in _OFFSETS.items()},
    },
)

FLARES = View(
    "flares",
    "One physical flare, with the adopted values.",
    f"""
    select flare_id, start_time, peak_time, end_time, goes_class, reported_class, peak_flux_wm2,
        fluence_jm2, latitude_deg, longitude_deg, active_region, caused_spe, solar_cycle,
        {_offsets("duration_min", "start_to_peak_min", "peak_to_end_min")},
        tmax_mk, tmax_time, emmax_1e49, emmax_time, net_long_flux_wm2, net_short_flux_wm2,
        start_to_tmax_min, tmax_to_end_min, start_to_emmax_min, emmax_to_end_min, thermal_origin,
        satellite, sources, time_source, peak_time_source, end_time_source, flux_source,
        class_source, fluence_source, position_source, region_source
    from adopted_flares
    left join (
        select distinct on (flare_id) flare_id, origin as thermal_origin,
            tmax_mk, tmax_time, emmax_1e49, emmax_time, net_long_flux_wm2, net_short_flux_wm2,
            start_to_tmax_min, tmax_to_end_min, start_to_emmax_min, emmax_to_end_min
        from thermal_measurements
        where failure is null
        order by flare_id, origin <> 'njit', origin <> 'tebbs', origin
    ) thermal using (flare_id)
    """,
    like=("adopted_flares", "thermal_measurements"),
    columns={
        "thermal_origin": "Origin of the thermal columns: the first sound measurement of "
        "`njit`, `tebbs` and the imports."
    },
)

CLASS_BALANCE = View(
    "class_balance",
    "One GOES class, on the true scale, in one year.",
    """
    select cast(extract(year from start_time) as integer) as year,
        left(goes_class, 1) as goes_class,
        count(*) as flares,
        count(caused_spe) as labelled_flares,
        count(*) filter (where caused_spe) as spe_flares,
        cast(count(*) filter (where caused_spe) as double precision)
            / nullif(count(caused_spe), 0) as ratio
    from adopted_flares
    group by 1, 2
    """,
    columns={
        "year": "Calendar year of the start.",
        "goes_class": "Class letter; NULL for flares without a class.",
        "flares": "All flares.",
        "labelled_flares": "Flares of known label.",
        "spe_flares": "Flares that caused a proton event.",
        "ratio": "SPE flares over labelled flares.",
    },
)

PROTON_EVENTS = View(
    "proton_events",
    "One proton event, as the list of highest precedence that finds its flare has it.",
    f"""
    select l.event_id, r.start_time, r.peak_time, r.peak_pfu, l.flare_id, l.no_flare_reason,
        {minutes("f.end_time", "r.start_time")} as flare_end_to_onset_min,
        r.far_side, s.source, lists.sources
    from event_links l
    join event_records r using (record_id)
    join source_files s using (file_id)
    join (
        select event_id, string_agg(source, ',' order by source) as sources
        from event_links join event_records using (record_id) join source_files using (file_id)
        group by event_id
    ) lists using (event_id)
    left join adopted_flares f using (flare_id)
    where l.record_id = l.event_id
    """,
    like=("event_records", "event_links", "flare_labels"),
    columns={
        "source": "The list whose values these are.",
        "sources": "Every list that has the event, comma-separated.",
    },
)

LABEL_DISAGREEMENTS = View(
    "label_disagreements",
    "One flare that some lists call the parent of a proton event and others do not.",
    """
    select flare_id, start_time, goes_class, caused_spe, lists_for, lists_against
    from adopted_flares
    join (
        select flare_id,
            string_agg(label_list, ',' order by label_list) filter (where caused_spe) as lists_for,
            string_agg(label_list, ',' order by label_list) filter (where not caused_spe)
                as lists_against
        from flare_labels
        where flare_id in (select flare_id from flare_labels where caused_spe)
        group by flare_id
    ) verdicts using (flare_id)
    where lists_against is not null
    """,
    like=("adopted_flares",),
    columns={
        "lists_for": "The lists that say it caused one.",
        "lists_against": "The lists that cover it and do not.",
    },
)


def _flares_where(name: str, description: str, condition: str) -> View:
    return View(name, description, f"select * from flares where {condition}", like=("flares",))


VIEWS = (
    THERMAL_MEASUREMENTS,
    FLARES,
    _flares_where("labelled_flares", "One flare of known label.", "caused_spe is not null"),
    _flares_where("spe_flares", "One flare that caused a proton event.", "caused_spe"),
    _flares_where("quiet_flares", "One flare known to have caused none.", "not caused_spe"),
    CLASS_BALANCE,
    PROTON_EVENTS,
    LABEL_DISAGREEMENTS,
)

"""Targets, corrections, and the versions of readers and merge rules.

What can be told from the stored rows is filled in. The next ingest derives the rest.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_TIME, _NUMBER, _WHOLE, _TEXT, _FLAG = sa.DateTime, sa.Double, sa.BigInteger, sa.String, sa.Boolean
_TARGETS = ("s2", "s3", "100mev", "gle")
_LABELS = {f"caused_{target}": _FLAG for target in _TARGETS}
_EVENT_VALUES = {
    "end_time": _TIME,
    "onset_100mev_time": _TIME,
    "peak_100mev_time": _TIME,
    "peak_100mev_pfu": _NUMBER,
    "gle_number": _WHOLE,
    "source_latitude_deg": _NUMBER,
    "source_longitude_deg": _NUMBER,
    "start_is_day": _FLAG,
}

_COLUMNS: dict[str, dict] = {
    "ingest_runs": {"merge_version": _WHOLE},
    "source_outcomes": {"notice": _TEXT},
    "source_files": {"reader_version": _WHOLE},
    "flare_records": {
        "peak_saturated": _FLAG,
        "other_latitude_deg": _NUMBER,
        "other_longitude_deg": _NUMBER,
        **{f"stated_{target}": _FLAG for target in _TARGETS},
    },
    "event_records": {**_EVENT_VALUES, "stated_target": _TEXT, "flare_is_day": _FLAG},
    "adopted_flares": {
        **_LABELS,
        **dict.fromkeys(("peak_saturated", "during_event", "in_population"), _FLAG),
    },
    "flare_labels": _LABELS,
}
_NOW_NULLABLE = (("flare_labels", "caused_spe"), ("event_links", "event_id"))

# Each table's required columns, then its optional ones.
_TABLES: dict[str, tuple[dict, dict]] = {
    "catalog_sources": (
        {
            "source": _TEXT,
            "layout": _TEXT,
            **dict.fromkeys(("is_import", "overrides", "is_papers_table", "is_thermal"), _FLAG),
        },
        {"is_population": _FLAG},
    ),
    "thermal_records": (
        {
            **dict.fromkeys(("record_id", "file_id", "line"), _WHOLE),
            **dict.fromkeys(("row_hash", "raw"), _TEXT),
            "operational_scale": _FLAG,
        },
        {
            "superseded_by": _WHOLE,
            **dict.fromkeys(("duration_min", "tmax_mk", "emmax_1e49"), _NUMBER),
            "reported_flux_wm2": _NUMBER,
            **{f"start_to_{peak}_min": _NUMBER for peak in ("tmax", "emmax", "peak")},
            **{f"{peak}_to_end_min": _NUMBER for peak in ("tmax", "emmax", "peak")},
            "stated_spe": _FLAG,
            "note": _TEXT,
        },
    ),
    "adopted_events": (
        {
            "event_id": _WHOLE,
            "start_time": _TIME,
            **dict.fromkeys(("is_spe", "far_side"), _FLAG),
            **dict.fromkeys(("source", "sources"), _TEXT),
        },
        {
            "peak_time": _TIME,
            "peak_pfu": _NUMBER,
            **_EVENT_VALUES,
            "flare_id": _WHOLE,
            **dict.fromkeys(("no_flare_reason", "parent_source"), _TEXT),
        },
    ),
    "event_onsets": (
        {"flare_id": _WHOLE, "target": _TEXT},
        {"onset_time": _TIME, "peak_pfu": _NUMBER},
    ),
    "presumed_labels": (
        {"flare_id": _WHOLE, "label_list": _TEXT},
        {"caused_spe": _FLAG, **_LABELS, "peak_pfu": _NUMBER, "flare_end_to_onset_min": _NUMBER},
    ),
    "isolated_labels": ({"flare_id": _WHOLE, "target": _TEXT}, {}),
}

_FILLING = (
    "update source_files set reader_version = 1",
    "update ingest_runs set merge_version = 1",
    # Every event stored until now was taken to be one of 10 pfu.
    "update event_records set stated_target = 'spe'",
    """
    insert into catalog_sources
        (source, layout, is_import, overrides, is_papers_table, is_thermal, is_population)
    select source, min(layout), max(import_id) is not null, false, source = 'njit',
        min(layout) = 'njit',
        case when max(file_id) not in (select distinct file_id from event_records)
            then min(layout) <> 'donki' end
    from source_files group by source
    """,
    """
    insert into adopted_events (event_id, start_time, peak_time, peak_pfu, far_side, is_spe,
        flare_id, no_flare_reason, source, parent_source, sources)
    select event_id, start_time, peak_time, peak_pfu, far_side, true, flare_id, no_flare_reason,
        source, case when flare_id is not null then source end, sources
    from event_links join event_records using (record_id) join source_files using (file_id)
    join (
        select event_id, string_agg(source, ',' order by source) as sources
        from event_links join event_records using (record_id) join source_files using (file_id)
        group by event_id
    ) lists using (event_id)
    where record_id = event_id
    """,
    """
    insert into event_onsets (flare_id, target, onset_time, peak_pfu)
    select flare_id, target, min(start_time), max(peak_pfu)
    from adopted_events
    join (values ('spe', 0), ('s2', 100), ('s3', 1000)) targets (target, pfu)
        on coalesce(peak_pfu, 0) >= pfu
    where flare_id is not null group by flare_id, target
    """,
    """
    update flare_labels set
        caused_s2 = caused_spe and peak_pfu >= 100, caused_s3 = caused_spe and peak_pfu >= 1000
    """,
    """
    update adopted_flares set
        in_population = sources not in ('donki', 'import:donki', 'donki,import:donki'),
        caused_s2 = case when not caused_spe then false end,
        caused_s3 = case when not caused_spe then false end
    """,
    """
    update adopted_flares set caused_s2 = peak_pfu >= 100, caused_s3 = peak_pfu >= 1000
    from event_onsets o where o.flare_id = adopted_flares.flare_id and target = 'spe'
    """,
)


def upgrade() -> None:
    for table, columns in _COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    for table, name in _NOW_NULLABLE:
        op.alter_column(table, name, nullable=True)
    for table, (required, optional) in _TABLES.items():
        op.create_table(
            table,
            *(sa.Column(name, kind, nullable=False) for name, kind in required.items()),
            *(sa.Column(name, kind) for name, kind in optional.items()),
        )
    for statement in _FILLING:
        op.execute(statement)
    # An imported event list counted as complete over its whole span, and its labels stay.
    op.execute(
        """
        update source_files
        set options = '{"whole_span": true' || coalesce(', ' || substr(options, 2), '}')
        where import_id is not null and layout = 'table'
            and file_id in (select file_id from event_records)
        """
    )


def downgrade() -> None:
    op.execute("delete from flare_labels where caused_spe is null")
    op.execute("delete from event_links where event_id is null")
    op.execute(
        "update event_links set event_id = (select min(record_id) from event_links same "
        "where same.event_id = event_links.event_id)"
    )
    for table in _TABLES:
        op.drop_table(table)
    for table, columns in _COLUMNS.items():
        for name in columns:
            op.drop_column(table, name)

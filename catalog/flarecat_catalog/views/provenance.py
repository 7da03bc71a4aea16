"""Views of where the catalogue's content came from."""

from flarecat_catalog.views.base import View

VIEWS = (
    View(
        "catalog_info",
        "The catalogue itself, in one row.",
        """
        select version_num as schema_revision,
            exists (select 1 from ingest_runs where command = 'demo') as simulated
        from alembic_version
        """,
        columns={
            "schema_revision": "The Alembic revision.",
            "simulated": "Whether it holds a simulated Sun.",
        },
    ),
    View(
        "flare_history",
        "One report of one flare, current or superseded.",
        """
        select i.current_id as flare_id, s.source, r.record_id, r.start_time, r.peak_time,
            r.end_time, r.reported_class, r.satellite, r.latitude_deg, r.longitude_deg,
            r.active_region, s.read_at, later.read_at as superseded_at, s.address, r.line, r.raw
        from flare_records r
        join source_files s using (file_id)
        join flare_members m using (record_id)
        join flare_ids i using (flare_id)
        left join source_files later on later.file_id = r.superseded_by
        """,
        like=("flare_records", "source_files", "flare_members"),
        columns={"superseded_at": "When it was revised or withdrawn; NULL while it is current."},
    ),
    View(
        "imports",
        "One imported file.",
        """
        select import_id, source, address, layout, records, first_time, last_time, read_at
        from source_files
        where import_id is not null
        """,
        like=("source_files",),
    ),
)

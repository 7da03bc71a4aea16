"""Sources, flares, labels and thermal measurements."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "adopted_flares",
        sa.Column("flare_id", sa.BigInteger(), nullable=False),
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("peak_time", sa.DateTime()),
        sa.Column("end_time", sa.DateTime()),
        sa.Column("goes_class", sa.String()),
        sa.Column("reported_class", sa.String()),
        sa.Column("peak_flux_wm2", sa.Double()),
        sa.Column("fluence_jm2", sa.Double()),
        sa.Column("latitude_deg", sa.Double()),
        sa.Column("longitude_deg", sa.Double()),
        sa.Column("active_region", sa.BigInteger()),
        sa.Column("satellite", sa.BigInteger()),
        sa.Column("solar_cycle", sa.BigInteger()),
        sa.Column("caused_spe", sa.Boolean()),
        sa.Column("sources", sa.String(), nullable=False),
        sa.Column("time_source", sa.String(), nullable=False),
        sa.Column("peak_time_source", sa.String()),
        sa.Column("end_time_source", sa.String()),
        sa.Column("flux_source", sa.String()),
        sa.Column("class_source", sa.String()),
        sa.Column("fluence_source", sa.String()),
        sa.Column("position_source", sa.String()),
        sa.Column("region_source", sa.String()),
    )
    op.create_table(
        "event_links",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("event_id", sa.BigInteger(), nullable=False),
        sa.Column("flare_id", sa.BigInteger()),
        sa.Column("no_flare_reason", sa.String()),
    )
    op.create_table(
        "event_records",
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("peak_time", sa.DateTime()),
        sa.Column("peak_pfu", sa.Double()),
        sa.Column("flare_time", sa.DateTime()),
        sa.Column("flare_class", sa.String()),
        sa.Column("far_side", sa.Boolean(), nullable=False),
        sa.Column("note", sa.String()),
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("file_id", sa.BigInteger(), nullable=False),
        sa.Column("line", sa.BigInteger(), nullable=False),
        sa.Column("superseded_by", sa.BigInteger()),
        sa.Column("row_hash", sa.String(), nullable=False),
        sa.Column("raw", sa.String(), nullable=False),
    )
    op.create_table(
        "flare_ids",
        sa.Column("flare_id", sa.BigInteger(), nullable=False),
        sa.Column("current_id", sa.BigInteger(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("peak_time", sa.DateTime()),
        sa.Column("end_time", sa.DateTime()),
        sa.Column("peak_flux_wm2", sa.Double()),
    )
    op.create_table(
        "flare_labels",
        sa.Column("flare_id", sa.BigInteger(), nullable=False),
        sa.Column("label_list", sa.String(), nullable=False),
        sa.Column("caused_spe", sa.Boolean(), nullable=False),
        sa.Column("peak_pfu", sa.Double()),
        sa.Column("flare_end_to_onset_min", sa.Double()),
    )
    op.create_table(
        "flare_members",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("flare_id", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "flare_records",
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("peak_time", sa.DateTime()),
        sa.Column("end_time", sa.DateTime()),
        sa.Column("reported_class", sa.String()),
        sa.Column("reported_flux_wm2", sa.Double()),
        sa.Column("reported_fluence_jm2", sa.Double()),
        sa.Column("operational_scale", sa.Boolean(), nullable=False),
        sa.Column("satellite", sa.BigInteger()),
        sa.Column("latitude_deg", sa.Double()),
        sa.Column("longitude_deg", sa.Double()),
        sa.Column("active_region", sa.BigInteger()),
        sa.Column("is_thermal", sa.Boolean(), nullable=False),
        sa.Column("tmax_mk", sa.Double()),
        sa.Column("tmax_time", sa.DateTime()),
        sa.Column("emmax_1e49", sa.Double()),
        sa.Column("emmax_time", sa.DateTime()),
        sa.Column("duration_min", sa.Double()),
        sa.Column("peak_to_end_min", sa.Double()),
        sa.Column("tmax_to_end_min", sa.Double()),
        sa.Column("emmax_to_end_min", sa.Double()),
        sa.Column("stated_spe", sa.Boolean()),
        sa.Column("note", sa.String()),
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("file_id", sa.BigInteger(), nullable=False),
        sa.Column("line", sa.BigInteger(), nullable=False),
        sa.Column("superseded_by", sa.BigInteger()),
        sa.Column("row_hash", sa.String(), nullable=False),
        sa.Column("raw", sa.String(), nullable=False),
    )
    op.create_table(
        "id_counters",
        sa.Column("counter", sa.String(), nullable=False),
        sa.Column("last_id", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "ingest_runs",
        sa.Column("run_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("command", sa.String(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=False),
        sa.Column("flarecat_version", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("run_id"),
    )
    op.create_table(
        "rejected_rows",
        sa.Column("file_id", sa.BigInteger(), nullable=False),
        sa.Column("line", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("raw", sa.String(), nullable=False),
    )
    op.create_table(
        "source_files",
        sa.Column("file_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("import_id", sa.BigInteger()),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("layout", sa.String(), nullable=False),
        sa.Column("part", sa.String(), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("options", sa.String()),
        sa.Column("read_at", sa.DateTime(), nullable=False),
        sa.Column("records", sa.BigInteger(), nullable=False),
        sa.Column("last_row_hash", sa.String()),
        sa.Column("first_time", sa.DateTime()),
        sa.Column("last_time", sa.DateTime()),
        sa.Column("is_current", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("file_id"),
    )
    op.create_table(
        "source_outcomes",
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("files_stored", sa.BigInteger(), nullable=False),
        sa.Column("records_added", sa.BigInteger(), nullable=False),
        sa.Column("records_superseded", sa.BigInteger(), nullable=False),
        sa.Column("rows_rejected", sa.BigInteger(), nullable=False),
        sa.Column("message", sa.String()),
        sa.PrimaryKeyConstraint("run_id", "source"),
    )
    op.create_table(
        "tebbs_measurements",
        sa.Column("flare_id", sa.BigInteger(), nullable=False),
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("end_time", sa.DateTime()),
        sa.Column("peak_time", sa.DateTime()),
        sa.Column("net_long_flux_wm2", sa.Double()),
        sa.Column("net_short_flux_wm2", sa.Double()),
        sa.Column("tmax_mk", sa.Double()),
        sa.Column("tmax_time", sa.DateTime()),
        sa.Column("emmax_1e49", sa.Double()),
        sa.Column("emmax_time", sa.DateTime()),
        sa.Column("failure", sa.String()),
        sa.Column("listed_flux_wm2", sa.Double()),
        sa.Column("short_peak_time", sa.DateTime()),
        sa.Column("tmax_low_mk", sa.Double()),
        sa.Column("tmax_high_mk", sa.Double()),
        sa.Column("emmax_low_1e49", sa.Double()),
        sa.Column("emmax_high_1e49", sa.Double()),
        sa.Column("short_background_wm2", sa.Double()),
        sa.Column("long_background_wm2", sa.Double()),
        sa.Column("hot_test", sa.Boolean()),
        sa.Column("rise_test", sa.Boolean()),
        sa.Column("onset_test", sa.Boolean()),
        sa.Column("rise_samples", sa.BigInteger()),
        sa.Column("satellite", sa.BigInteger()),
        sa.Column("cadence_s", sa.Double()),
        sa.Column("files", sa.String()),
        sa.Column("response_sha256", sa.String()),
        sa.Column("retry_after", sa.DateTime()),
    )


def downgrade() -> None:
    op.drop_table("tebbs_measurements")
    op.drop_table("source_outcomes")
    op.drop_table("source_files")
    op.drop_table("rejected_rows")
    op.drop_table("ingest_runs")
    op.drop_table("id_counters")
    op.drop_table("flare_records")
    op.drop_table("flare_members")
    op.drop_table("flare_labels")
    op.drop_table("flare_ids")
    op.drop_table("event_records")
    op.drop_table("event_links")
    op.drop_table("adopted_flares")

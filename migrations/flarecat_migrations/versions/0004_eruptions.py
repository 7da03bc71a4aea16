"""CMEs and radio bursts."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "cme_records",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("file_id", sa.BigInteger(), nullable=False),
        sa.Column("line", sa.BigInteger(), nullable=False),
        sa.Column("superseded_by", sa.BigInteger()),
        sa.Column("row_hash", sa.String(), nullable=False),
        sa.Column("raw", sa.String(), nullable=False),
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("speed_kms", sa.Double()),
        sa.Column("width_deg", sa.Double()),
        sa.Column("position_angle_deg", sa.Double()),
        sa.Column("direction_deg", sa.Double()),
        sa.Column("acceleration_ms2", sa.Double()),
        sa.Column("mass_g", sa.Double()),
        sa.Column("kinetic_energy_erg", sa.Double()),
        sa.Column("remarks", sa.String()),
        sa.Column("speed_3d_kms", sa.Double()),
        sa.Column("half_angle_deg", sa.Double()),
        sa.Column("latitude_deg", sa.Double()),
        sa.Column("longitude_deg", sa.Double()),
        sa.Column("published_at", sa.DateTime()),
        sa.Column("note", sa.String()),
    )
    op.create_table(
        "burst_records",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("file_id", sa.BigInteger(), nullable=False),
        sa.Column("line", sa.BigInteger(), nullable=False),
        sa.Column("superseded_by", sa.BigInteger()),
        sa.Column("row_hash", sa.String(), nullable=False),
        sa.Column("raw", sa.String(), nullable=False),
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("end_time", sa.DateTime()),
        sa.Column("burst_type", sa.String(), nullable=False),
        sa.Column("importance", sa.BigInteger()),
        sa.Column("shock_speed_kms", sa.Double()),
        sa.Column("active_region", sa.BigInteger()),
        sa.Column("station", sa.String()),
        sa.Column("note", sa.String()),
    )
    op.create_table(
        "cme_members",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("cme_id", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "burst_members",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("burst_id", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "adopted_cmes",
        sa.Column("cme_id", sa.BigInteger(), nullable=False),
        sa.Column("link_probability", sa.Double()),
        sa.Column("flare_id", sa.BigInteger()),
        sa.Column("known_at", sa.DateTime(), nullable=False),
        sa.Column("selected", sa.Boolean(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("sources", sa.String(), nullable=False),
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("speed_kms", sa.Double()),
        sa.Column("width_deg", sa.Double()),
        sa.Column("position_angle_deg", sa.Double()),
        sa.Column("direction_deg", sa.Double()),
        sa.Column("acceleration_ms2", sa.Double()),
        sa.Column("mass_g", sa.Double()),
        sa.Column("kinetic_energy_erg", sa.Double()),
        sa.Column("remarks", sa.String()),
        sa.Column("speed_3d_kms", sa.Double()),
        sa.Column("half_angle_deg", sa.Double()),
        sa.Column("latitude_deg", sa.Double()),
        sa.Column("longitude_deg", sa.Double()),
    )
    op.create_table(
        "adopted_bursts",
        sa.Column("burst_id", sa.BigInteger(), nullable=False),
        sa.Column("stations", sa.String()),
        sa.Column("flare_id", sa.BigInteger()),
        sa.Column("known_at", sa.DateTime(), nullable=False),
        sa.Column("selected", sa.Boolean(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("sources", sa.String(), nullable=False),
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("end_time", sa.DateTime()),
        sa.Column("burst_type", sa.String(), nullable=False),
        sa.Column("importance", sa.BigInteger()),
        sa.Column("shock_speed_kms", sa.Double()),
        sa.Column("active_region", sa.BigInteger()),
    )
    op.create_table(
        "adopted_eruptions",
        sa.Column("flare_id", sa.BigInteger(), nullable=False),
        sa.Column("has_cme", sa.Boolean()),
        sa.Column("cme_id", sa.BigInteger()),
        sa.Column("cme_first_seen_time", sa.DateTime()),
        sa.Column("cme_speed_kms", sa.Double()),
        sa.Column("cme_width_deg", sa.Double()),
        sa.Column("cme_direction_deg", sa.Double()),
        sa.Column("cme_known_at", sa.DateTime()),
        sa.Column("type_ii", sa.Boolean()),
        sa.Column("type_ii_time", sa.DateTime()),
        sa.Column("type_ii_known_at", sa.DateTime()),
        sa.Column("type_iv", sa.Boolean()),
        sa.Column("type_iv_time", sa.DateTime()),
        sa.Column("type_iv_known_at", sa.DateTime()),
    )


def downgrade() -> None:
    op.drop_table("cme_records")
    op.drop_table("burst_records")
    op.drop_table("cme_members")
    op.drop_table("burst_members")
    op.drop_table("adopted_cmes")
    op.drop_table("adopted_bursts")
    op.drop_table("adopted_eruptions")

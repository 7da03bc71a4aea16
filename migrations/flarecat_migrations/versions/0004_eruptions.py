"""CMEs and radio bursts."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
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
    op.drop_table("adopted_eruptions")

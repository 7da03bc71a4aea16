"""The version of TEBBS behind each measurement."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

COLUMNS = {"tebbs_version": sa.BigInteger, "read_options": sa.String}


def upgrade() -> None:
    for name, kind in COLUMNS.items():
        op.add_column("tebbs_measurements", sa.Column(name, kind))
    # Version 2 differs only for GOES-1 to 7, so the other rows need no download to redo them.
    op.execute(
        "update tebbs_measurements set tebbs_version = case when satellite <= 7 then 1 else 2 end"
    )


def downgrade() -> None:
    for name in COLUMNS:
        op.drop_column("tebbs_measurements", name)

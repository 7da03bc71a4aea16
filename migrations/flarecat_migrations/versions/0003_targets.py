"""Targets, corrections, and the versions of readers and merge rules."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass

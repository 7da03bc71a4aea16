"""Studies of any rows, targets and feature sets."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

ADDED = [
    ("studies", "target", sa.String),
    ("studies", "timeless_table", sa.Boolean),
    ("study_features", "positive_known", sa.Double),
    ("study_features", "negative_known", sa.Double),
    ("study_features", "categories", sa.String),
    ("study_fits", "median_warning_min", sa.Double),
    ("study_fits", "parameters", sa.String),
    ("study_methods", "median_warning_min", sa.Double),
    ("study_methods", "base_method", sa.String),
    ("study_methods", "feature_set", sa.String),
    ("study_importances", "permutation_importance", sa.Double),
]
MADE_OPTIONAL = [
    ("study_features", "roc_auc"),
    ("study_features", "positive_median"),
    ("study_features", "negative_median"),
    ("study_importances", "importance"),
]


def upgrade() -> None:
    for table, name, kind in ADDED:
        op.add_column(table, sa.Column(name, kind()))
    for table, name in MADE_OPTIONAL:
        op.alter_column(table, name, nullable=True)
    op.create_table(
        "study_left_out_columns",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("column_name", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
    )
    op.create_table(
        "study_warnings",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("row_number", sa.BigInteger(), nullable=False),
        sa.Column("warning_min", sa.Double(), nullable=False),
    )
    # Earlier studies had one target and one feature set, known at each flare's end.
    op.execute("""update studies set target = 'spe' where specification like '{"query": null,%'""")
    op.execute("update studies set timeless_table = false")
    op.execute("update study_methods set base_method = method")
    op.execute(
        "insert into study_warnings select study_id, method, row_number, lead_min "
        "from study_methods join study_rows using (study_id) where lead_min is not null "
        "and (study_id, row_number) in (select study_id, row_number from study_test_rows)"
    )


def downgrade() -> None:
    op.drop_table("study_warnings")
    op.drop_table("study_left_out_columns")
    for table, name, _ in ADDED:
        op.drop_column(table, name)
    for table, name in MADE_OPTIONAL:
        # Not an update: DuckDB adds no constraint to a table updated in the same transaction.
        op.execute(
            f"alter table {table} alter {name} type double precision using coalesce({name}, 'NaN')"
        )
        op.alter_column(table, name, nullable=False)

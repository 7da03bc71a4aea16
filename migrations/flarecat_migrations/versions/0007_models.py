"""Any method as a model, and forecasts by target and stage."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

# By table: the columns added, and for those that may not be NULL, the value of the earlier rows.
_ADDED: dict[str, list[tuple[str, type[sa.types.TypeEngine], str | None]]] = {
    "models": [
        ("method", sa.String, "'forecaster'"),
        ("target", sa.String, None),
        ("specification", sa.String, None),
        ("needs", sa.String, None),
    ],
    "issued_forecasts": [
        ("target", sa.String, "'spe'"),
        ("stage", sa.String, "'flare'"),
        ("warning", sa.Boolean, "false"),
        ("sensitive_warning", sa.Boolean, "false"),
        ("moved_by", sa.String, None),
        ("probability_s2", sa.Double, None),
        ("probability_s3", sa.Double, None),
        ("probability_100mev", sa.Double, None),
        ("flare_probability", sa.Double, None),
        ("flare_warning", sa.Boolean, None),
        ("radio_probability", sa.Double, None),
        ("radio_warning", sa.Boolean, None),
        ("cme_probability", sa.Double, None),
        ("cme_warning", sa.Boolean, None),
        ("type_ii", sa.Boolean, None),
        ("type_iv", sa.Boolean, None),
        ("has_cme", sa.Boolean, None),
        ("cme_speed_kms", sa.Double, None),
        ("cme_width_deg", sa.Double, None),
        ("cme_direction_deg", sa.Double, None),
        ("cme_first_seen_time", sa.DateTime, None),
    ],
}
_MADE_OPTIONAL = {
    "models": ("first_time", "last_time", "threshold", "sensitive_threshold"),
    "issued_forecasts": ("uncertainty",),
}


def upgrade() -> None:
    op.create_table(
        "model_estimators",
        sa.Column("model_id", sa.BigInteger(), nullable=False),
        sa.Column("skops_base64", sa.String(), nullable=False),
    )
    op.create_table(
        "model_thresholds",
        sa.Column("model_id", sa.BigInteger(), nullable=False),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("threshold", sa.Double()),
        sa.Column("sensitive_threshold", sa.Double()),
        sa.Column("base_rate", sa.Double(), nullable=False),
    )
    for table, columns in _ADDED.items():
        for name, kind, earlier in columns:
            op.add_column(table, sa.Column(name, kind()))
            if earlier:
                _require(table, name, str(kind()), earlier)
        for name in _MADE_OPTIONAL[table]:
            op.alter_column(table, name, nullable=True)
    op.execute("update models set target = 'spe'")
    op.execute(
        "insert into model_thresholds select model_id, 'spe', 'flare', threshold, "
        "sensitive_threshold, cast(positives as double precision) / row_count from models"
    )
    op.execute(
        "update issued_forecasts set warning = probability > m.threshold, "
        "sensitive_warning = probability > m.sensitive_threshold, "
        "flare_probability = probability, flare_warning = probability > m.threshold "
        "from models m where m.model_id = issued_forecasts.model_id"
    )


def downgrade() -> None:
    """Models of later formats go, with their forecasts: the earlier schema cannot hold them."""
    op.drop_table("model_estimators")
    op.drop_table("model_thresholds")
    for table, columns in _ADDED.items():
        for name, _, _ in columns:
            op.drop_column(table, name)
        for name in _MADE_OPTIONAL[table]:
            kind, filler = ("timestamp", "'epoch'") if "time" in name else ("double precision", "0")
            _require(table, name, kind, filler)
    later = "model_id in (select model_id from models where format_version > 1)"
    for table in ("issued_forecasts", "model_flares", "models"):
        op.execute(f"delete from {table} where {later}")


def _require(table: str, name: str, kind: str, filler: str) -> None:
    """Fill a column's gaps and forbid new ones. After an update, DuckDB would refuse that."""
    op.execute(f"alter table {table} alter {name} type {kind} using coalesce({name}, {filler})")
    op.alter_column(table, name, nullable=False)

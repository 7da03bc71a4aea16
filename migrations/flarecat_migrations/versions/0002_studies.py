"""Studies, models and forecasts."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("command", sa.String(), nullable=False),
        sa.Column("specification", sa.String(), nullable=False),
        sa.Column("split_kind", sa.String(), nullable=False),
        sa.Column("splits", sa.BigInteger(), nullable=False),
        sa.Column("feature_set", sa.String()),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("row_count", sa.BigInteger(), nullable=False),
        sa.Column("positives", sa.BigInteger(), nullable=False),
        sa.Column("row_fingerprint", sa.String(), nullable=False),
        sa.Column("package_versions", sa.String(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("papers_rows", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "study_population",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("step", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("lacks_features", sa.Boolean(), nullable=False),
        sa.Column("class_name", sa.String(), nullable=False),
        sa.Column("row_count", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "study_rows",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("row_number", sa.BigInteger(), nullable=False),
        sa.Column("flare_id", sa.BigInteger()),
        sa.Column("name", sa.String()),
        sa.Column("time", sa.DateTime()),
        sa.Column("label", sa.Boolean(), nullable=False),
        sa.Column("goes_class", sa.String()),
        sa.Column("peak_flux_wm2", sa.Double()),
        sa.Column("solar_cycle", sa.BigInteger()),
        sa.Column("lead_min", sa.Double()),
    )
    op.create_table(
        "study_features",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("feature_number", sa.BigInteger(), nullable=False),
        sa.Column("feature", sa.String(), nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.Column("f_score", sa.Double()),
        sa.Column("roc_auc", sa.Double(), nullable=False),
        sa.Column("positive_median", sa.Double(), nullable=False),
        sa.Column("negative_median", sa.Double(), nullable=False),
    )
    op.create_table(
        "study_values",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("feature_number", sa.BigInteger(), nullable=False),
        sa.Column("row_number", sa.BigInteger(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
    )
    op.create_table(
        "study_test_rows",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("split", sa.BigInteger(), nullable=False),
        sa.Column("row_number", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "study_fits",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("fit_number", sa.BigInteger(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("split", sa.BigInteger(), nullable=False),
        sa.Column("tp", sa.BigInteger()),
        sa.Column("fp", sa.BigInteger()),
        sa.Column("fn", sa.BigInteger()),
        sa.Column("tn", sa.BigInteger()),
        sa.Column("threshold", sa.Double()),
        sa.Column("edge_feature", sa.String()),
        sa.Column("edge_threshold", sa.Double()),
        sa.Column("edge_keeps_above", sa.Boolean()),
        sa.Column("choice", sa.String()),
        sa.Column("choice_profile", sa.String()),
        sa.Column("failure", sa.String()),
        sa.Column("remedy", sa.String()),
        sa.Column("usual_probability", sa.REAL()),
        sa.Column("accuracy", sa.Double()),
        sa.Column("balanced_accuracy", sa.Double()),
        sa.Column("tss", sa.Double()),
        sa.Column("hss", sa.Double()),
        sa.Column("pod", sa.Double()),
        sa.Column("far", sa.Double()),
        sa.Column("precision", sa.Double()),
        sa.Column("f1", sa.Double()),
        sa.Column("mcc", sa.Double()),
        sa.Column("roc_auc", sa.Double()),
        sa.Column("average_precision", sa.Double()),
        sa.Column("brier", sa.Double()),
        sa.Column("brier_skill", sa.Double()),
        sa.Column("reliability", sa.Double()),
        sa.Column("tss_without_early", sa.Double()),
        sa.Column("hss_without_early", sa.Double()),
        sa.Column("pod_without_early", sa.Double()),
        sa.Column("mean_depth", sa.Double()),
        sa.Column("mean_leaves", sa.Double()),
    )
    op.create_table(
        "study_calls",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("fit_number", sa.Integer(), nullable=False),
        sa.Column("row_number", sa.Integer(), nullable=False),
        sa.Column("probability", sa.REAL(), nullable=False),
        sa.Column("predicted", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "study_methods",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("scored_splits", sa.BigInteger(), nullable=False),
        sa.Column("failed_splits", sa.BigInteger(), nullable=False),
        sa.Column("tss_low", sa.Double()),
        sa.Column("tss_high", sa.Double()),
        sa.Column("hss_low", sa.Double()),
        sa.Column("hss_high", sa.Double()),
        sa.Column("pod_low", sa.Double()),
        sa.Column("pod_high", sa.Double()),
        sa.Column("far_low", sa.Double()),
        sa.Column("far_high", sa.Double()),
        sa.Column("roc_auc_low", sa.Double()),
        sa.Column("roc_auc_high", sa.Double()),
        sa.Column("average_precision_low", sa.Double()),
        sa.Column("average_precision_high", sa.Double()),
        sa.Column("brier_skill_low", sa.Double()),
        sa.Column("brier_skill_high", sa.Double()),
        sa.Column("accuracy", sa.Double()),
        sa.Column("balanced_accuracy", sa.Double()),
        sa.Column("tss", sa.Double()),
        sa.Column("hss", sa.Double()),
        sa.Column("pod", sa.Double()),
        sa.Column("far", sa.Double()),
        sa.Column("precision", sa.Double()),
        sa.Column("f1", sa.Double()),
        sa.Column("mcc", sa.Double()),
        sa.Column("roc_auc", sa.Double()),
        sa.Column("average_precision", sa.Double()),
        sa.Column("brier", sa.Double()),
        sa.Column("brier_skill", sa.Double()),
        sa.Column("reliability", sa.Double()),
        sa.Column("tss_without_early", sa.Double()),
        sa.Column("hss_without_early", sa.Double()),
        sa.Column("pod_without_early", sa.Double()),
        sa.Column("mean_depth", sa.Double()),
        sa.Column("mean_leaves", sa.Double()),
    )
    op.create_table(
        "study_comparisons",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("metric", sa.String(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("other_method", sa.String(), nullable=False),
        sa.Column("difference", sa.Double(), nullable=False),
        sa.Column("difference_low", sa.Double(), nullable=False),
        sa.Column("difference_high", sa.Double(), nullable=False),
    )
    op.create_table(
        "study_importances",
        sa.Column("study_id", sa.BigInteger(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("feature", sa.String(), nullable=False),
        sa.Column("importance", sa.Double(), nullable=False),
    )
    # Without these, a join that PostgreSQL takes for a small one rescans a table for every row.
    if op.get_bind().dialect.name == "postgresql":
        for table, key in {
            "study_rows": ["row_number"],
            "study_test_rows": ["split", "row_number"],
            "study_fits": ["fit_number"],
            "study_calls": ["fit_number", "row_number"],
        }.items():
            op.create_primary_key(f"{table}_key", table, ["study_id", *key])
    op.create_table(
        "models",
        sa.Column("model_id", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("training_filter", sa.String()),
        sa.Column("row_count", sa.BigInteger(), nullable=False),
        sa.Column("positives", sa.BigInteger(), nullable=False),
        sa.Column("first_time", sa.DateTime(), nullable=False),
        sa.Column("last_time", sa.DateTime(), nullable=False),
        sa.Column("row_fingerprint", sa.String(), nullable=False),
        sa.Column("threshold", sa.Double(), nullable=False),
        sa.Column("sensitive_threshold", sa.Double(), nullable=False),
        sa.Column("format_version", sa.BigInteger(), nullable=False),
        sa.Column("parameters", sa.String(), nullable=False),
        sa.Column("package_versions", sa.String(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "model_flares",
        sa.Column("model_id", sa.BigInteger(), nullable=False),
        sa.Column("flare_id", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "issued_forecasts",
        sa.Column("forecast_id", sa.BigInteger(), nullable=False),
        sa.Column("model_id", sa.BigInteger(), nullable=False),
        sa.Column("flare_id", sa.BigInteger()),
        sa.Column("issued_at", sa.DateTime(), nullable=False),
        sa.Column("probability", sa.Double(), nullable=False),
        sa.Column("uncertainty", sa.Double(), nullable=False),
        sa.Column("missing_inputs", sa.String()),
        sa.Column("start_time", sa.DateTime(), nullable=False),
        sa.Column("peak_time", sa.DateTime()),
        sa.Column("end_time", sa.DateTime()),
        sa.Column("goes_class", sa.String(), nullable=False),
        sa.Column("peak_flux_wm2", sa.Double(), nullable=False),
        sa.Column("fluence_jm2", sa.Double()),
        sa.Column("latitude_deg", sa.Double()),
        sa.Column("longitude_deg", sa.Double()),
        sa.Column("active_region", sa.BigInteger()),
    )


def downgrade() -> None:
    op.drop_table("issued_forecasts")
    op.drop_table("model_flares")
    op.drop_table("models")
    op.drop_table("study_importances")
    op.drop_table("study_comparisons")
    op.drop_table("study_methods")
    op.drop_table("study_calls")
    op.drop_table("study_fits")
    op.drop_table("study_test_rows")
    op.drop_table("study_values")
    op.drop_table("study_features")
    op.drop_table("study_rows")
    op.drop_table("study_population")
    op.drop_table("studies")

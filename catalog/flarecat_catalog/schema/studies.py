"""Studies and their results. Nothing here changes when the flares do."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from flarecat_catalog.schema.base import Base, column, unindexed_key

METHOD = "The method as it was named, and in brackets its feature set if the study had several."
SPLIT = "The split, from 1."
ROW = "The row's place in the study, from 1, in time order."
FIT = "The method and split, numbered from 1 within the study."


class Study(Base):
    """One comparison of methods on one set of labelled rows."""

    __tablename__ = "studies"
    __mapper_args__ = unindexed_key("study_id")

    study_id: Mapped[int] = column("The study. An id is never reused.")
    created_at: Mapped[datetime] = column("When it was stored.")
    command: Mapped[str] = column("The command that repeats it.")
    specification: Mapped[str] = column("Every option, defaults filled in, as JSON.")
    split_kind: Mapped[str] = column("`random`, `years` or `forward`.")
    splits: Mapped[int] = column("How many splits it has.")
    target: Mapped[str | None] = column("What an event is, as `--target`; NULL for a user's rows.")
    feature_set: Mapped[str | None] = column(
        "The one named set studied, such as `list`; else NULL."
    )
    seed: Mapped[int] = column("The seed of every random choice.")
    row_count: Mapped[int] = column("Rows studied.")
    positives: Mapped[int] = column("Rows whose label is true.")
    row_fingerprint: Mapped[str] = column("SHA-256 of the rows' times, labels and features.")
    package_versions: Mapped[str] = column("Versions of Python and the libraries used, as JSON.")
    simulated: Mapped[bool] = column("Whether the catalogue holds a simulated Sun.")
    papers_rows: Mapped[bool] = column(
        "Whether the rows, features and labels are exactly those of O'Keefe et al. 2022."
    )
    timeless_table: Mapped[bool | None] = column("Whether the rows are from `thermal_rows`.")


class InStudy:
    study_id: Mapped[int] = mapped_column(
        doc="The study.", info={"refers_to": "studies.study_id"}, sort_order=-1
    )


class StudyPopulation(InStudy, Base):
    """How many rows of one label a study used, or left out for one reason."""

    __tablename__ = "study_population"
    __mapper_args__ = unindexed_key("study_id", "step", "class_name")

    step: Mapped[int] = column("Order of the reasons: a row counts under the first that applies.")
    reason: Mapped[str] = column("`used`, or why the rows were left out.")
    lacks_features: Mapped[bool] = column("Whether the reason is a missing feature.")
    class_name: Mapped[str] = column("`positive`, `negative` or `unlabelled`.")
    row_count: Mapped[int] = column("How many rows.")


class StudyRow(InStudy, Base):
    """One row that a study used, as it was then."""

    __tablename__ = "study_rows"
    __mapper_args__ = unindexed_key("study_id", "row_number")

    row_number: Mapped[int] = column(ROW)
    flare_id: Mapped[int | None] = column(
        "The flare; NULL for a row that is not from the catalogue.", refers_to="flare_ids.flare_id"
    )
    name: Mapped[str | None] = column("In a study of a user's rows, the text that names the row.")
    time: Mapped[datetime | None] = column("The flare's start, or the time in a user's row.")
    label: Mapped[bool] = column("Whether the row is a positive, such as the parent of an SPE.")
    goes_class: Mapped[str | None] = column("The flare's class, on the true scale.")
    peak_flux_wm2: Mapped[float | None] = column("The flare's peak flux, on the true scale.")
    solar_cycle: Mapped[int | None] = column("The flare's solar cycle.")
    lead_min: Mapped[float | None] = column(
        "Minutes from the flare's end to its event's start; negative if the event came first."
    )


class StudyFeature(InStudy, Base):
    """One feature of a study, and how it separates the classes over all the rows."""

    __tablename__ = "study_features"
    __mapper_args__ = unindexed_key("study_id", "feature_number")

    feature_number: Mapped[int] = column("The feature's place in the study, from 1.")
    feature: Mapped[str] = column("The feature's name.")
    rank: Mapped[int] = column("Its rank by `f_score`; 1 is the highest.")
    f_score: Mapped[float | None] = column(
        "ANOVA F score between the classes; a category counts as its share of positives."
    )
    roc_auc: Mapped[float | None] = column(
        "Chance that a positive has a higher value than a negative."
    )
    positive_median: Mapped[float | None] = column("Median among the positives.")
    negative_median: Mapped[float | None] = column("Median among the negatives.")
    positive_known: Mapped[float | None] = column(
        "Share of the positives that have a value, before rows with gaps were left out."
    )
    negative_known: Mapped[float | None] = column("The same share of the negatives.")
    categories: Mapped[str | None] = column("A category's values, as a JSON list; else NULL.")


class StudyLeftOutColumn(InStudy, Base):
    """One column of a user's rows or extra features that a study did not use."""

    __tablename__ = "study_left_out_columns"
    __mapper_args__ = unindexed_key("study_id", "column_name")

    column_name: Mapped[str] = column("The column.")
    reason: Mapped[str] = column("Why it is no feature.")


class StudyValue(InStudy, Base):
    """One feature's value in one row of a study. A gap has no row."""

    __tablename__ = "study_values"
    __mapper_args__ = unindexed_key("study_id", "feature_number", "row_number")

    feature_number: Mapped[int] = column("The feature; see `study_features`.")
    row_number: Mapped[int] = column(ROW)
    value: Mapped[float] = column("The value, or its place in the feature's `categories`, from 0.")


class StudyTestRow(InStudy, Base):
    """One row that one split tests."""

    __tablename__ = "study_test_rows"
    __mapper_args__ = unindexed_key("study_id", "split", "row_number")

    split: Mapped[int] = column(SPLIT)
    row_number: Mapped[int] = column(ROW)


class Metrics:
    """The scores that a split and a whole study share. An undefined score is NULL."""

    accuracy: Mapped[float | None] = column("Share of the predictions that are right.")
    balanced_accuracy: Mapped[float | None] = column("Mean of the two classes' accuracies.")
    tss: Mapped[float | None] = column("True skill statistic: POD less the false-alarm rate.")
    hss: Mapped[float | None] = column("Heidke skill score: accuracy beyond chance.")
    pod: Mapped[float | None] = column("Probability of detection: tp / (tp + fn).")
    far: Mapped[float | None] = column("False-alarm ratio: fp / (tp + fp).")
    precision: Mapped[float | None] = column("Share of the warnings that are right.")
    f1: Mapped[float | None] = column("Harmonic mean of precision and POD.")
    mcc: Mapped[float | None] = column("Matthews correlation coefficient.")
    roc_auc: Mapped[float | None] = column("Area under the ROC curve.")
    average_precision: Mapped[float | None] = column("Area under the precision-recall steps.")
    brier: Mapped[float | None] = column("Brier score: the probabilities' mean squared error.")
    brier_skill: Mapped[float | None] = column("Brier skill over the training rows' base rate.")
    reliability: Mapped[float | None] = column(
        "The part of the Brier score that is miscalibration; 0 is perfect."
    )
    tss_without_early: Mapped[float | None] = column(
        "TSS without the early events: those that began before the method's inputs were known."
    )
    hss_without_early: Mapped[float | None] = column("HSS without the early events.")
    pod_without_early: Mapped[float | None] = column("POD without the early events.")
    median_warning_min: Mapped[float | None] = column(
        "Median `warning_min` of the events that the method warned of before they began."
    )
    mean_depth: Mapped[float | None] = column("A forest's mean tree depth.")
    mean_leaves: Mapped[float | None] = column("A forest's mean number of leaves in a tree.")


class StudyFit(InStudy, Metrics, Base):
    """One method on one split: its scores, or why it failed."""

    __tablename__ = "study_fits"
    __mapper_args__ = unindexed_key("study_id", "fit_number")

    fit_number: Mapped[int] = column(FIT)
    method: Mapped[str] = column(METHOD)
    split: Mapped[int] = column(SPLIT)
    tp: Mapped[int | None] = column("Hits: positives predicted yes.")
    fp: Mapped[int | None] = column("False alarms: negatives predicted yes.")
    fn: Mapped[int | None] = column("Misses: positives predicted no.")
    tn: Mapped[int | None] = column("Negatives predicted no.")
    threshold: Mapped[float | None] = column(
        "The threshold that the method chose: a flux for `flux-threshold`, else a probability."
    )
    edge_feature: Mapped[str | None] = column("The feature on which an edge method cut.")
    edge_threshold: Mapped[float | None] = column("Where it cut, in that feature's unit.")
    edge_keeps_above: Mapped[bool | None] = column("Whether it trained on the rows above the cut.")
    choice: Mapped[str | None] = column("The learners that `auto` blended, heaviest first.")
    choice_profile: Mapped[str | None] = column(
        "`auto`'s candidates, their held-out log losses and their weights, as JSON."
    )
    parameters: Mapped[str | None] = column("The parameters that a search chose, as JSON.")
    failure: Mapped[str | None] = column("Why the method failed on this split; NULL if it did not.")
    remedy: Mapped[str | None] = column("What to do about the failure.")
    usual_probability: Mapped[float | None] = mapped_column(
        sa.REAL, doc="The probability of every test row that `study_calls` leaves out."
    )


class StudyCall(InStudy, Base):
    """One prediction, unless it is a no at the fit's usual probability; see `predictions`."""

    __tablename__ = "study_calls"
    __mapper_args__ = unindexed_key("study_id", "fit_number", "row_number")

    fit_number: Mapped[int] = mapped_column(sa.Integer, doc=FIT)
    row_number: Mapped[int] = mapped_column(sa.Integer, doc=ROW)
    probability: Mapped[float] = mapped_column(sa.REAL, doc="The probability of a positive.")
    predicted: Mapped[bool] = column("Whether the method said yes.")


class StudyMethod(InStudy, Metrics, Base):
    """One method in one study: the mean over `random` splits, else all predictions pooled."""

    __tablename__ = "study_methods"
    __mapper_args__ = unindexed_key("study_id", "method")

    method: Mapped[str] = column(METHOD)
    base_method: Mapped[str | None] = column("The method's name without its feature set's.")
    feature_set: Mapped[str | None] = column(
        "Which of the study's several feature sets it had; NULL if it had no choice of them."
    )
    scored_splits: Mapped[int] = column("The splits behind these scores.")
    failed_splits: Mapped[int] = column("The splits on which it failed; see `study_failures`.")
    tss_low: Mapped[float | None] = column("Lower end of the 95% interval of `tss`.")
    tss_high: Mapped[float | None] = column("Upper end of the 95% interval of `tss`.")
    hss_low: Mapped[float | None] = column("Lower end of the 95% interval of `hss`.")
    hss_high: Mapped[float | None] = column("Upper end of the 95% interval of `hss`.")
    pod_low: Mapped[float | None] = column("Lower end of the 95% interval of `pod`.")
    pod_high: Mapped[float | None] = column("Upper end of the 95% interval of `pod`.")
    far_low: Mapped[float | None] = column("Lower end of the 95% interval of `far`.")
    far_high: Mapped[float | None] = column("Upper end of the 95% interval of `far`.")
    roc_auc_low: Mapped[float | None] = column("Lower end of the 95% interval of `roc_auc`.")
    roc_auc_high: Mapped[float | None] = column("Upper end of the 95% interval of `roc_auc`.")
    average_precision_low: Mapped[float | None] = column(
        "Lower end of the 95% interval of `average_precision`."
    )
    average_precision_high: Mapped[float | None] = column(
        "Upper end of the 95% interval of `average_precision`."
    )
    brier_skill_low: Mapped[float | None] = column(
        "Lower end of the 95% interval of `brier_skill`."
    )
    brier_skill_high: Mapped[float | None] = column(
        "Upper end of the 95% interval of `brier_skill`."
    )


class StudyComparison(InStudy, Base):
    """Two methods' difference in one score, on the same test rows. Both orders are stored."""

    __tablename__ = "study_comparisons"
    __mapper_args__ = unindexed_key("study_id", "metric", "method", "other_method")

    metric: Mapped[str] = column("The score.")
    method: Mapped[str] = column(METHOD)
    other_method: Mapped[str] = column("The method it is compared with.")
    difference: Mapped[float] = column("The method's score less the other's.")
    difference_low: Mapped[float] = column("Lower end of the difference's 95% interval.")
    difference_high: Mapped[float] = column("Upper end of the difference's 95% interval.")


class StudyImportance(InStudy, Base):
    """How much one method relied on one feature."""

    __tablename__ = "study_importances"
    __mapper_args__ = unindexed_key("study_id", "method", "feature")

    method: Mapped[str] = column(METHOD)
    feature: Mapped[str] = column("The feature's name.")
    importance: Mapped[float | None] = column(
        "Its share of the impurity that a forest removed, mean over the splits."
    )
    permutation_importance: Mapped[float | None] = column(
        "With `--importance`, the average precision lost when it is shuffled among the test rows."
    )


class StudyWarning(InStudy, Base):
    """How long before one event one method could have spoken."""

    __tablename__ = "study_warnings"
    __mapper_args__ = unindexed_key("study_id", "method", "row_number")

    method: Mapped[str] = column(METHOD)
    row_number: Mapped[int] = column(ROW)
    warning_min: Mapped[float] = column(
        "Minutes from when the method's inputs could be known to the event's start; "
        "negative if the event came first."
    )

"""Stored studies: read one back, or remove it."""

import json
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from flarecat_analysis.features.rows import coverage_warning, describe_population
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError

# A percentile interval is too narrow when it rests on fewer positives than this.
FEW_POSITIVES = 20

STUDY_TABLES = (
    "studies",
    "study_population",
    "study_rows",
    "study_features",
    "study_values",
    "study_test_rows",
    "study_fits",
    "study_calls",
    "study_methods",
    "study_comparisons",
    "study_importances",
)


@dataclass(frozen=True, eq=False)
class Study:
    """A stored study. Each frame holds its rows of the view or table named."""

    study_id: int
    command: str
    simulated: bool
    specification: dict[str, Any] = field(repr=False)
    leaderboard: pd.DataFrame = field(repr=False)
    """`leaderboard`, best TSS first; methods that failed on a split come last."""
    comparisons: pd.DataFrame = field(repr=False)
    """`comparisons`."""
    population: pd.DataFrame = field(repr=False)
    """`study_population`."""
    failures: pd.DataFrame = field(repr=False)
    """`study_failures`."""
    features: pd.DataFrame = field(repr=False)
    """`study_features`, by rank."""

    def ties(self, metric: str) -> list[str]:
        """The leader in `metric`, then the methods that cannot be told apart from it."""
        if f"{metric}_low" not in self.leaderboard:
            raise UsageError(f"{metric} has no interval, so methods are not compared on it")
        board = self.leaderboard[self.leaderboard["failed_splits"] == 0].dropna(subset=metric)
        ranked = list(board.sort_values(metric, ascending=metric == "far", kind="stable")["method"])
        pairs = self.comparisons[self.comparisons["metric"] == metric]
        apart = pairs[pairs["method"].isin(ranked[:1]) & pairs["distinguishable"]]
        return [method for method in ranked if method not in set(apart["other_method"])]

    def cautions(self) -> list[str]:
        """What a reader must know before trusting the scores."""
        cautions = [coverage_warning(self.population)]
        used = self.population[self.population["step"] == 0]
        if (rarer := used["row_count"].min()) < FEW_POSITIVES:
            cautions.append(f"With {rarer} rows in the rarer class, the intervals are too narrow.")
        for name in self.features.loc[self.features["roc_auc"].isin([0, 1]), "feature"]:
            cautions.append(f"{name} alone parts the classes. Does it give the label away?")
        for method, failed in self.failures.groupby("method"):
            first = failed.iloc[0]
            cautions.append(
                f"{method} failed on {len(failed)} of the splits. "
                f"{first['failure'].rstrip('.')}. {first['remedy']}"
            )
        return [caution for caution in cautions if caution]

    def describe_population(self) -> str:
        return describe_population(self.population)


def results(study: int | None = None, *, db: store.Database = None) -> Study:
    """A stored study; by default, the latest."""
    with store.reading(db) as session:
        return read_study(session, study)


def remove_study(study_id: int, *, db: store.Database = None) -> None:
    """Delete a study with all its rows. Its id is not used again."""
    with store.reading(db) as session:
        find_study(session, study_id)
    with store.writing(db) as session:
        for table in STUDY_TABLES:
            session.execute(f"delete from {table} where study_id = $1", study_id)


def find_study(session: store.Session, study_id: int | None) -> int:
    """The id given, if that study is stored, or else the latest study's."""
    stored = [each for (each,) in session.rows("select study_id from studies order by 1")]
    if not stored:
        raise FlarecatError("the catalogue holds no study; make one with `flarecat study`")
    if study_id is not None and study_id not in stored:
        latest = ", ".join(map(str, stored[-10:]))
        raise FlarecatError(f"there is no study {study_id}. The latest are: {latest}.")
    return stored[-1] if study_id is None else int(study_id)


def read_study(session: store.Session, study_id: int | None) -> Study:
    study_id = find_study(session, study_id)

    def read(view: str, *order: str) -> pd.DataFrame:
        # Sorted here because the backends order text differently.
        frame = session.frame(f"select * from {view} where study_id = $1", study_id)
        return frame.sort_values(list(order), ignore_index=True)

    ((command, simulated, specification),) = session.rows(
        "select command, simulated, specification from studies where study_id = $1", study_id
    )
    leaderboard = read("leaderboard", "method").sort_values(
        ["failed_splits", "tss"], ascending=[True, False], ignore_index=True
    )
    return Study(
        study_id,
        command,
        simulated,
        json.loads(specification),
        leaderboard,
        read("comparisons", "metric", "method", "other_method"),
        read("study_population", "step", "class_name"),
        read("study_failures", "method", "split"),
        read("study_features", "rank"),
    )


def read_rows(session: store.Session, study_id: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A study's `study_rows` and its features, one column each, both indexed by row number."""
    rows = session.frame("select * from study_rows where study_id = $1", study_id)
    values = session.frame(
        "select row_number, feature_number, value from study_values where study_id = $1", study_id
    ).pivot(index="row_number", columns="feature_number", values="value")
    names = session.rows(
        "select feature from study_features where study_id = $1 order by feature_number", study_id
    )
    features = values.set_axis([name for (name,) in names], axis="columns")
    return rows.set_index("row_number").sort_index(), features

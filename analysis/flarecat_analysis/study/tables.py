"""A study's results as the tables that people read and publish."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import pandas as pd

from flarecat_analysis.study.formats import formatted
from flarecat_catalog.errors import FlarecatError, UsageError

if TYPE_CHECKING:
    from flarecat_analysis.study.stored_study import Study

HEADLINE_METRICS = ("tss", "hss", "average_precision", "brier_skill")


def _leaderboard(study: Study) -> pd.DataFrame:
    board = study.leaderboard
    columns = [f"{name}{end}" for name in HEADLINE_METRICS[:3] for end in ("", "_low", "_high")]
    names = board["method"].mask(board["failed_splits"] > 0, board["method"] + " (incomplete)")
    return board[["method", *columns, "brier_skill", "pod", "far"]].assign(method=names)


def _differences(study: Study) -> pd.DataFrame:
    """Each later feature set against the first, and each set against the forecaster."""
    board = study.leaderboard.set_index("method")
    definitions = study.specification["methods"]
    sets = list(study.specification["feature_sets"] or [])
    forecasters = [name for name in definitions if study.definition(name).startswith("forecaster")]
    name_of = {(row.base_method, row.feature_set): row.Index for row in board.itertuples()}
    pairs = []
    for base in definitions:
        names = [name_of[base, each] for each in sets if (base, each) in name_of]
        pairs += [(name, names[0]) for name in names[1:]]
        pairs += [(name, forecaster) for forecaster in forecasters for name in names]
    pairs += [(later, forecasters[0]) for later in forecasters[1:] if _is_later_stage(study, later)]
    table = pd.DataFrame(pairs, columns=["method", "other_method"], dtype="str")
    for metric in HEADLINE_METRICS:
        found = study.comparisons[study.comparisons["metric"] == metric]
        found = found.filter(regex="method|difference").rename(
            columns=lambda column, metric=metric: column.replace("difference", metric)
        )
        table = table.merge(found, how="left")
    return table


def _is_later_stage(study: Study, method: str) -> bool:
    stage = study.specification["methods"][method]["parameters"].get("stage", "'flare'")
    return stage != "'flare'"


def _warning(study: Study) -> pd.DataFrame:
    scores = [f"{name}_without_early" for name in ("tss", "hss", "pod")]
    table = study.leaderboard.merge(study.early_events.reset_index(name="early_events"))
    table = table.sort_values("early_events", kind="stable")
    return table[["method", "early_events", *scores, "median_warning_min"]]


def _importances(study: Study) -> pd.DataFrame:
    return study.importances.drop(columns="study_id").dropna(axis="columns", how="all")


def _beside_published(study: Study) -> pd.DataFrame:
    published = study.published().add_prefix("published_")
    table = study.leaderboard.join(published, on="method", how="inner")
    ends = ("{}", "{}_low", "{}_high", "published_{}")
    return table[["method", *(end.format(name) for name in ("tss", "hss") for end in ends)]]


TABLES: dict[str, tuple[Callable[[Study], pd.DataFrame], str]] = {
    "leaderboard": (_leaderboard, "has no method"),
    "differences": (_differences, "has one feature set; give --features twice or more"),
    "warning": (_warning, "has no event with a known start"),
    "importances": (_importances, "has no importances; add --importance"),
    "published": (_beside_published, "is not of the paper's rows and methods"),
}


def numbers(study: Study, table: str) -> pd.DataFrame:
    """One of TABLES, unrounded. The ends of a column's interval are NAME_low and NAME_high."""
    if table not in TABLES:
        raise UsageError(f"there is no table {table!r}. There are: {', '.join(TABLES)}.")
    return TABLES[table][0](study)


def required_numbers(study: Study, table: str) -> pd.DataFrame:
    if (frame := numbers(study, table)).empty:
        raise FlarecatError(f"study {study.study_id} {TABLES[table][1]}")
    return frame


def further_tables(study: Study) -> dict[str, str]:
    """By heading, the tables that belong under this study's leaderboard in a terminal."""
    differences, warning = _differences(study), _warning(study)
    late = warning.loc[warning["early_events"] > warning["early_events"].min(), "method"]
    rivals = differences.loc[differences["method"].isin(late), "other_method"]
    shuffled = study.importances["permutation_importance"].notna()
    frames = {
        study.describe_published(): _beside_published(study),
        "Differences on the same rows, with 95% intervals": differences,
        "Skill on the events that had not begun when the inputs could be known": warning[
            warning["method"].isin([*late, *rivals])
        ],
        "Importance of each feature": _importances(study)[shuffled],
    }
    return {heading: formatted(frame, "table") for heading, frame in frames.items() if len(frame)}

"""A study's results as the tables that people read and publish."""

from collections.abc import Callable
from itertools import chain, product
from typing import NamedTuple

import pandas as pd

from flarecat_analysis.study.cells import MARKED
from flarecat_analysis.study.formats import formatted
from flarecat_analysis.study.standings import HEADLINE_METRICS, MEAN_ON_SET, Standings
from flarecat_catalog.errors import FlarecatError, UsageError

LATER = " (later inputs)"
INCOMPLETE = " (incomplete)"
LEADERS_SHOWN = 5


def _leaderboard(study: Standings) -> pd.DataFrame:
    metrics = HEADLINE_METRICS[:3]
    columns = [f"{name}{end}" for name in metrics for end in ("", "_low", "_high")]
    table = study.leaderboard[["method", *columns, "brier_skill", "pod", "far"]]
    leading = {name + MARKED: table["method"].isin(marked(study, name)) for name in metrics}
    return table.assign(**leading)


def marked(study: Standings, metric: str) -> list[str]:
    """The leader and its ties, if it has rivals and may be named."""
    return [] if study.bars_winner or len(study.ranking(metric)) < 2 else study.ties(metric)


def _compared_pairs(study: Standings) -> list[tuple[str, str]]:
    """Each later feature set against the first, and each set or stage against the forecaster."""
    methods = study.specification["methods"]
    sets = list(study.specification["feature_sets"] or [])
    name_of = {
        (row.base_method, row.feature_set): row.method for row in study.leaderboard.itertuples()
    }
    on_sets = [[name_of[base, s] for s in sets if (base, s) in name_of] for base in methods]
    compared = set(study.comparisons["method"])
    means = [name for name in map(MEAN_ON_SET.format, sets) if name in compared]
    pairs = [(name, names[0]) for names in (means, *on_sets) for name in names[1:]]
    pairs += study.temperature_pairs()
    first, others = study.forecasters[:1], study.forecasters[1:]
    staged = [name for name in others if study.parameter(name, "stage") not in (None, "flare")]
    return [*pairs, *product([*staged, *chain(*on_sets)], first)]


def _differences(study: Standings) -> pd.DataFrame:
    table = pd.DataFrame(_compared_pairs(study), columns=["method", "other_method"], dtype="str")
    for metric in HEADLINE_METRICS:
        found = study.comparisons[study.comparisons["metric"] == metric]
        renamed = {f"difference{end}": metric + end for end in ("", "_low", "_high")}
        table = table.merge(found[["method", "other_method", *renamed]], how="left")
        apart = (table["difference_low"] > 0) | (table["difference_high"] < 0)
        table[metric + MARKED] = apart & (not study.bars_winner)
        table = table.rename(columns=renamed)
    return table


def _warning(study: Standings) -> pd.DataFrame:
    scores = [f"{name}_without_early" for name in ("tss", "hss", "pod")]
    table = study.leaderboard.merge(study.early_events.reset_index(name="early_events"))
    table["events_to_come"] = study.tested_events - table["early_events"]
    table = table.sort_values("early_events", kind="stable")
    return table[["method", "early_events", "events_to_come", *scores, "median_warning_min"]]


def _importances(study: Standings) -> pd.DataFrame:
    return study.importances.drop(columns="study_id").dropna(axis="columns", how="all")


def _beside_published(study: Standings) -> pd.DataFrame:
    published = study.published().add_prefix("published_")
    table = study.leaderboard.join(published, on="method", how="inner")
    ends = ("{}", "{}_low", "{}_high", "published_{}")
    return table[["method", *(end.format(name) for name in ("tss", "hss") for end in ends)]]


def _methods(study: Standings) -> pd.DataFrame:
    table = study.leaderboard[["base_method", "description"]].dropna().drop_duplicates()
    return table.rename(columns={"base_method": "method"})


class TableDefinition(NamedTuple):
    make: Callable[[Standings], pd.DataFrame]
    why_empty: str
    folds: bool = False
    """Whether methods with identical results share a row."""


TABLES = {
    "leaderboard": TableDefinition(_leaderboard, "has no method", folds=True),
    "differences": TableDefinition(
        _differences, "has one feature set; give --features twice or more"
    ),
    "warning": TableDefinition(_warning, "has no event with a known start", folds=True),
    "importances": TableDefinition(_importances, "has no importances; add --importance"),
    "published": TableDefinition(_beside_published, "is not of the paper's rows and methods"),
    "methods": TableDefinition(_methods, "was stored without its methods' descriptions"),
}


def numbers(study: Standings, table: str, folded: bool = True) -> pd.DataFrame:
    """One of TABLES, unrounded. The ends of a column's interval are NAME_low and NAME_high."""
    if table not in TABLES:
        raise UsageError(f"there is no table {table!r}. There are: {', '.join(TABLES)}.")
    frame = TABLES[table].make(study)
    if not TABLES[table].folds:
        return frame
    names = row_names(study, folded, note_later=folded and table == "leaderboard")
    return _renamed(frame, names)


def row_names(study: Standings, folded: bool = True, note_later: bool = True) -> dict[str, str]:
    """By the method that stands for each row, the row's name."""
    names = {}
    for row in study.leaderboard.itertuples():
        if members := study.alike.get(row.method) if folded else [row.method]:
            late = LATER if note_later and row.method in study.later else ""
            names[row.method] = ", ".join(members) + (INCOMPLETE if row.failed_splits else late)
    return names


def required_numbers(study: Standings, table: str, folded: bool) -> pd.DataFrame:
    if (frame := numbers(study, table, folded)).empty:
        raise FlarecatError(f"study {study.study_id} {TABLES[table].why_empty}")
    return frame


def explanation(study: Standings, table: str) -> list[str]:
    """The sentences of a caption that say how to read the table."""
    sentences = []
    if table in ("leaderboard", "differences", "published"):
        sentences.append("Brackets are 95% intervals.")
    if table == "leaderboard" and marked(study, "tss"):
        sentences.append(
            "Bold marks the best of the ranked methods and those not significantly behind it, "
            "allowing for their number."
        )
    if table in ("leaderboard", "differences") and study.later:
        sentences.append(
            "The scores of methods with later inputs count events that had already begun."
        )
    if table == "differences" and not study.bars_winner:
        sentences.append("Bold marks a difference that is significant, taken alone.")
    if table == "warning":
        sentences.append("Each row is scored on the events still to come when its inputs arrive.")
    return sentences


def later_in_time(study: Standings) -> pd.DataFrame:
    """The table `warning`, for the methods with later inputs and those they are set against."""
    differences = _differences(study)
    rivals = differences.loc[differences["method"].isin(study.later), "other_method"]
    table = _warning(study)
    wanted = {*study.later, *rivals}
    rows = [first for first, names in study.alike.items() if wanted.intersection(names)]
    table = table[table["method"].isin(rows)]
    return _renamed(table.drop(columns="early_events"), row_names(study, note_later=False))


def terminal_tables(study: Standings, title: str, *, brief: bool) -> str:
    """The leaderboard and the tables under it. `brief` keeps to the leaders' scores."""
    board = numbers(study, "leaderboard")
    frames = {f"{title}, with 95% intervals": _leaders(board) if brief else board}
    if study.later:
        frames["Skill in time, each on its own events still to come"] = later_in_time(study)
    frames[study.describe_published()] = _beside_published(study)
    if not brief:
        shuffled = study.importances["permutation_importance"].notna()
        begun = ", counting events that had already begun" if study.later else ""
        frames[f"Differences on the same rows{begun}, with 95% intervals"] = _differences(study)
        frames["Importance of each feature"] = _importances(study)[shuffled]
        frames["What each method is"] = _methods(study)
    return "\n".join(
        f"{heading}\n{formatted(frame, 'table')}" for heading, frame in frames.items() if len(frame)
    )


def _leaders(board: pd.DataFrame) -> pd.DataFrame:
    """The best few rows in TSS and in HSS, and those with later inputs."""
    is_later = board["method"].str.endswith(LATER)
    scores = board[["tss", "hss"]].mask(is_later, axis="index")
    places = scores.rank(method="first", ascending=False, na_option="bottom")
    return board[is_later | (places <= LEADERS_SHOWN).any(axis="columns")]


def _renamed(frame: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    kept = frame[frame["method"].isin(names)]
    return kept.assign(method=kept["method"].map(names))

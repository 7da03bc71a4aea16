"""A study's results as tables to read or to paste: text, Markdown, LaTeX, HTML and CSV."""

from __future__ import annotations

import html
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.export import export

if TYPE_CHECKING:
    from flarecat_analysis.study.results import Study

FORMATS = ("table", "markdown", "latex", "csv")
HEADINGS = {
    "method": "Method",
    "other_method": "Against",
    "feature": "Feature",
    "tss": "TSS",
    "hss": "HSS",
    "average_precision": "Average precision",
    "brier_skill": "Brier skill",
    "pod": "POD",
    "far": "FAR",
    "tss_without_early": "TSS in time",
    "hss_without_early": "HSS in time",
    "pod_without_early": "POD in time",
    "early_events": "Early events",
    "median_warning_min": "Median warning (min)",
    "published_tss": "Published TSS",
    "published_hss": "Published HSS",
    "importance": "Impurity share",
    "permutation_importance": "Average precision lost",
}
HEADLINE_METRICS = ("tss", "hss", "average_precision", "brier_skill")

_NAMES = ("method", "other_method", "feature")
_WHOLE_NUMBERS = ("early_events", "median_warning_min")
_LATEX = str.maketrans(
    {each: f"\\{each}" for each in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\\": r"\textbackslash{}", "|": r"\textbar{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}"}
)


@dataclass(frozen=True)
class Cells:
    """A table as text. Its first `names` columns hold names, and the others numbers."""

    columns: list[str]
    rows: list[list[str]]
    names: int

    @property
    def headings(self) -> list[str]:
        return [HEADINGS[column] for column in self.columns]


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


def cells(frame: pd.DataFrame) -> Cells:
    """Rounded, with each interval in brackets after its value."""
    columns = [column for column in frame if column in HEADINGS]
    is_difference = "other_method" in frame

    def cell(row: dict, column: str) -> str:
        if column in _NAMES:
            return " ".join("".join(c if c.isprintable() else " " for c in row[column]).split())
        if pd.isna(row[column]):
            return ""
        if column in _WHOLE_NUMBERS:
            return f"{row[column]:.0f}"
        text = f"{row[column]:{'+' * is_difference}z.3f}"
        if f"{column}_low" not in row:
            return text
        # Two places could round the end of a significant difference to zero.
        low, high = (f"{row[column + end]:z.{2 + is_difference}f}" for end in ("_low", "_high"))
        return f"{text} [{low}, {high}]"

    rows = [[cell(row, column) for column in columns] for row in frame.to_dict("records")]
    return Cells(columns, rows, sum(column in _NAMES for column in columns))


def formatted(frame: pd.DataFrame, format: str) -> str:
    """A frame from `numbers`, in one of FORMATS. Only CSV keeps every digit."""
    if format not in FORMATS:
        raise UsageError(f"there is no format {format!r}. There are: {', '.join(FORMATS)}.")
    if format != "csv":
        return {"table": as_text, "markdown": as_markdown, "latex": as_latex}[format](cells(frame))
    with tempfile.TemporaryDirectory() as folder:
        export(frame, file := Path(folder, "table.csv"))
        return file.read_text(encoding="utf-8")


def as_text(table: Cells) -> str:
    heading, *rows = _padded([table.columns, *table.rows], table.names)
    lines = [heading, ["-" * len(each) for each in heading], *rows]
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def as_markdown(table: Cells) -> str:
    def escaped(name: str) -> str:
        # An underscore within a word, or a bracket that no bracket follows, has no meaning.
        return re.sub(r"[\\`*|<>&$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])", r"\\\g<0>", name)

    heading, *rows = _padded([table.headings, *_spelled(table, escaped, str)], table.names)
    rule = [
        "-" * len(each) if place < table.names else "-" * (len(each) - 1) + ":"
        for place, each in enumerate(heading)
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in (heading, rule, *rows))


def as_latex(table: Cells) -> str:
    """A `tabular` that needs no package."""
    rows = _spelled(table, lambda name: name.translate(_LATEX), lambda n: n.replace("-", "$-$"))
    heading, *lines = (
        " & ".join(line) + r" \\" for line in _padded([table.headings, *rows], table.names)
    )
    alignment = ("l" * table.names).ljust(len(table.columns), "r")
    body = [r"\hline", heading, r"\hline", *lines, r"\hline"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}", ""])


def as_html(table: Cells) -> str:
    return pd.DataFrame(table.rows, columns=table.headings).to_html(index=False, border=0)


def paragraphs(lines: Sequence[str]) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in lines)


def _spelled(table: Cells, name: Callable[[str], str], number: Callable[[str], str]) -> list:
    split = table.names
    return [[*map(name, row[:split]), *map(number, row[split:])] for row in table.rows]


def _padded(lines: list[list[str]], names: int) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        [(str.ljust if n < names else str.rjust)(cell, widths[n]) for n, cell in enumerate(line)]
        for line in lines
    ]

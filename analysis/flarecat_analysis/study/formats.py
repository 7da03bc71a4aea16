"""A table of results as aligned text, Markdown, LaTeX, HTML or CSV. Names stay text in each."""

import html
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from flarecat_catalog.errors import UsageError
from flarecat_catalog.export import export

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


def cells(frame: pd.DataFrame) -> Cells:
    """Rounded, with each interval in brackets after its value."""
    columns = [column for column in frame if column in HEADINGS]
    is_difference = "other_method" in frame

    def cell(row: dict, column: str) -> str:
        if column in _NAMES:
            return _one_line(row[column])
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


def formatted(frame: pd.DataFrame, format: str, caption: str = "") -> str:
    """One of the frames of tables.py, in one of FORMATS. Only CSV keeps every digit."""
    if format not in FORMATS:
        raise UsageError(f"there is no format {format!r}. There are: {', '.join(FORMATS)}.")
    if format == "table":
        return as_text(cells(frame))
    if format == "markdown":
        return f"{as_markdown(cells(frame))}\n{_in_markdown(_one_line(caption))}\n"
    if format == "latex":
        return f"{as_latex(cells(frame))}% \\caption{{{_one_line(caption).translate(_LATEX)}}}\n"
    with tempfile.TemporaryDirectory() as folder:
        export(frame, file := Path(folder, "table.csv"))
        return file.read_text(encoding="utf-8")


def as_text(table: Cells) -> str:
    heading, *rows = _padded([table.columns, *table.rows], table.names)
    lines = [heading, ["-" * len(each) for each in heading], *rows]
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def as_markdown(table: Cells) -> str:
    heading, *rows = _padded([table.headings, *_spelled(table, _in_markdown, str)], table.names)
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


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _in_markdown(text: str) -> str:
    # An underscore within a word, or a bracket that no bracket follows, has no meaning.
    return re.sub(r"[\\`*|<>&$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])", r"\\\g<0>", text)


def _spelled(table: Cells, name: Callable[[str], str], number: Callable[[str], str]) -> list:
    split = table.names
    return [[*map(name, row[:split]), *map(number, row[split:])] for row in table.rows]


def _padded(lines: list[list[str]], names: int) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        [(str.ljust if n < names else str.rjust)(cell, widths[n]) for n, cell in enumerate(line)]
        for line in lines
    ]

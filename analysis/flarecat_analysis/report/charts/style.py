"""What the charts share: colours, sizes, and text that stays text."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from flarecat_catalog.errors import FlarecatError

# Okabe and Ito's colour-blind safe palette.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY, INK, GREY, PALE = "#cc79a7", "#56b4e9", "#222222", "#8c8c8c", "#d0d0d0"
SERIES = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)

# One column of a journal, or of the page, which is also readable on a telephone.
WIDTH_IN = 4.9
ROW_IN = 0.21
LABEL_CHARACTERS = 24

STYLE: dict[str, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.title_fontsize": 9,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "flarecat",
}


class NothingToDraw(FlarecatError):
    """The study or the catalogue lacks what this figure shows."""


def panel(figure: Figure, height_in: float = 3.9, **settings: Any) -> Axes:
    """The figure's one pair of axes."""
    figure.set_size_inches(WIDTH_IN, height_in)
    return figure.add_subplot(**settings)


def rows_panel(figure: Figure, names: Sequence[str], row_in: float = ROW_IN) -> Axes:
    """Axes with one labelled row for each name, the first at the top."""
    labels = [plain(name) for name in names]
    axes = panel(figure, rows_height(labels, row_in))
    axes.set_yticks(range(len(labels)), labels, size=9)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return axes


def rows_height(labels: Sequence[str], row_in: float = ROW_IN) -> float:
    lines = 1 + max(label.count("\n") for label in labels)
    return 1.5 + len(labels) * max(row_in, 0.16 * lines)


def legend(
    figure: Figure, handles: Sequence[Any], columns: int = 2, title: str | None = None
) -> None:
    """A legend below the axes, where it hides no data."""
    labels = [handle.get_label() for handle in handles]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, title=title)


def log_counts(axis: Axis) -> None:
    """Plain numbers on a logarithmic axis. Matplotlib's own need its slow formula parser."""
    axis.set_major_formatter("{x:,.0f}")
    axis.set_minor_locator(NullLocator())


def plain(name: str, width: int = LABEL_CHARACTERS) -> str:
    """A user's name as a label: wrapped, free of control characters, and never a formula."""
    printable = "".join(each if each.isprintable() else " " for each in name)
    lines = textwrap.wrap(printable, width, max_lines=3, placeholder="…")
    return "\n".join(lines).replace("$", r"\$")

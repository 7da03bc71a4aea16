"""A table of results as LaTeX that needs no package and fits an `article` page.

Each interval stands under its value, and the names wrap in the width that the numbers leave.
Lengths are in ems of the table's font, and are estimated on the generous side.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator

from flarecat_analysis.study.cells import Cell, Cells

# Of an `article` at 10, 11 or 12 points, in \footnotesize.
PAGE_EM, PAGE_LINES = 38.5, 42
GAP_EM = 0.7
NARROWEST_NAME_EM = 7

_OPENING = [
    rf"\begingroup\footnotesize\setlength{{\tabcolsep}}{{{GAP_EM / 2}em}}",
    r"\def\stacked#1{\begin{tabular}[t]{@{}r@{}}#1\end{tabular}}",
]
_SPECIAL = (
    {each: f"\\{each}" for each in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\\": r"\textbackslash{}", "|": r"\textbar{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "≤": r"$\leq$", "≥": r"$\geq$"}
)
# Beyond ASCII, what pdfLaTeX's default fonts have: these signs, and letters with these accents.
_SIGNS = "ßæÆœŒøØłŁµ°±²³\N{MULTIPLICATION SIGN}\N{EN DASH}\N{EM DASH}"
_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING CEDILLA}": "c",
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def as_latex(table: Cells, caption: str) -> str:
    """One `tabular`, or several if it is longer than a page, and the caption as a comment."""
    if "other_method" in table.columns:
        table = _with_one_name(table)
    names = table.names
    headings = [textwrap.wrap(each, 7, break_long_words=False) for each in table.headings]
    stacks = [[_stack(cell) for cell in row[names:]] for row in table.rows]
    widths = [
        GAP_EM + max(_width_em(line) for stack in column for line in stack)
        for column in zip(headings[names:], *stacks, strict=True)
    ]
    taken = sum(widths) + GAP_EM * (names - 1)
    name_em = (PAGE_EM - taken) / names
    titles = table.headings[:names] if name_em >= NARROWEST_NAME_EM else []
    name_columns = rf"p{{\dimexpr(\linewidth-{taken:.1f}em)/{names}\relax}}" * len(titles)
    heading = [*titles, *map(_stacked, headings[names:])]
    rows = [_row(row[:names], row[names:], name_em) for row in table.rows]
    lines = list(_OPENING)
    for page in _pages(rows, PAGE_LINES - max(map(len, headings))):
        lines += [
            rf"\noindent\begin{{tabular}}{{@{{}}{name_columns}{'r' * len(widths)}@{{}}}}",
            r"\hline",
            " & ".join(heading) + r" \\",
            r"\hline",
            *page,
            r"\hline",
            r"\end{tabular}\par",
        ]
    return "\n".join([*lines, r"\endgroup", rf"% \caption{{{_escaped(caption)}}}", ""])


def _row(names: list[Cell], numbers: list[Cell], name_em: float) -> tuple[str, int]:
    """A row's text, and about how many lines it takes."""
    texts, lines = list(map(_number, numbers)), max((len(_stack(n)) for n in numbers), default=1)
    is_cramped = name_em < NARROWEST_NAME_EM
    if is_cramped:
        name_em = 0.8 * PAGE_EM
    spelt = [rf"\raggedright {_breakable(name.text, name_em)}" for name in names]
    name_lines = max(math.ceil(_width_em(name.text) / name_em) for name in names)
    if is_cramped:  # The name gets a line of its own.
        above = rf"\multicolumn{{{len(texts)}}}{{@{{}}p{{0.8\linewidth}}@{{}}}}{{{spelt[0]}}}"
        return f"{above} \\\\\n{' & '.join(texts)} \\\\", name_lines + lines
    return " & ".join(spelt + texts) + r" \tabularnewline", max(name_lines, lines)


def _with_one_name(table: Cells) -> Cells:
    """Differences leave room for only one column of names."""
    rows = [[Cell(f"{one} against {other}"), *numbers] for one, other, *numbers in table.rows]
    return Cells([table.columns[0], *table.columns[2:]], rows, 1)


def _stack(cell: Cell) -> list[str]:
    """A number's lines. An interval of unusually long numbers takes two."""
    return [cell.text, *textwrap.wrap(cell.interval, 16, break_long_words=False)]


def _number(cell: Cell) -> str:
    value, *interval = (_escaped(line).replace("-", "$-$") for line in _stack(cell))
    value = rf"\textbf{{{value}}}" if cell.is_marked else value
    return _stacked([value, *(rf"\scriptsize {line}" for line in interval)])


def _stacked(lines: list[str]) -> str:
    return lines[0] if len(lines) == 1 else r"\stacked{" + r"\\".join(lines) + "}"


def _pages(rows: list[tuple[str, int]], most_lines: int) -> Iterator[list[str]]:
    page: list[str] = []
    used = 0
    for text, lines in rows:
        if page and used + lines > most_lines:
            yield page
            page, used = [], 0
        page.append(text)
        used += lines
    yield page


def _breakable(name: str, column_em: float) -> str:
    """A name that may break after punctuation, and anywhere in a word too long for the column."""
    spelt = []
    for word in name.split():
        pieces = []
        for piece in re.findall(r"[^-_:=+,/]*[-_:=+,/]|[^-_:=+,/]+", word):
            pieces += [piece] if _width_em(piece) <= column_em else list(piece)
        spelt.append(r"\allowbreak{}".join(map(_escaped, pieces)))
    return " ".join(spelt)


def _escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    if character in _SPECIAL or character.isascii() or character in _SIGNS:
        return _SPECIAL.get(character, character)
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.capitalize() if character.isupper() else name.lower()}$"
    decomposed = unicodedata.normalize("NFD", character)
    letter, accent = decomposed[0], decomposed[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def _width_em(text: str) -> float:
    def width(character: str) -> float:
        if character in " .,:[]fijl":
            return 0.32
        if character.isascii() and (character.isdigit() or character.islower()):
            return 0.85 if character in "mw" else 0.56
        if _character(character).startswith("(U+"):
            return 5.5
        return 0.8 if character in "+-" else 1.05

    return sum(map(width, text))

"""Every table, compiled on an `article` page."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import flarecat
from flarecat_analysis.study.formats import formatted
from flarecat_analysis.study.tables import TABLES
from tests.conftest import on_a_file, unavailable

NAMES = [
    "borderline-smote:ratio=0.25:neighbours=3+logistic:class_weight=balanced:calibration=sigmoid",
    "W" * 90,
    "mm" * 40,
    '[a] *b* =<c>_d | 5% & $x$ \\input{y} ~^#`!` "q" \\end{tabular}',
    "太陽フレアの予報 Größe č ą þ λ Ω ≥ 5° ± 😀 ё",
    ", ".join(["edge-pruned-balanced [list,radio,cme]"] * 4),
]


@pytest.fixture
def typeset():
    """Compile tables, and fail on an error, a missing character or an overfull box."""
    if not shutil.which("pdflatex"):
        unavailable("needs pdflatex on PATH")

    def run(tables, points=10):
        Path("paper.tex").write_text(
            f"\\documentclass[{points}pt]{{article}}\\begin{{document}}\n"
            + "\n\n".join(tables).replace("% \\caption{", "\\sbox0{")
            + "\\end{document}",
            encoding="utf-8",
        )
        command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "paper.tex"]
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=120)
        log = Path("paper.log").read_text(errors="replace")
        assert done.returncode == 0, log[-2000:]
        faults = ("Overfull", "Missing character", "Float too large")
        assert not [line for line in log.splitlines() if any(each in line for each in faults)]

    return run


def test_the_check_catches_a_table_that_is_too_wide(typeset):
    with pytest.raises(AssertionError, match="Overfull"):
        typeset([r"\begin{tabular}{l}" + "W" * 90 + r"\end{tabular}"])


@on_a_file
def test_every_table_of_a_study_fits(typeset, simulated_db):
    methods = {"undersample": "undersample", NAMES[0]: "logistic"}
    sets = {"list": "list", NAMES[3]: "list,cme"}
    options = {"feature_sets": sets, "importance": True, "repeats": 1, "jobs": 1}
    study = flarecat.study(db=simulated_db, methods=methods, **options)
    texts = [study.table("latex", name) for name in TABLES if name != "published"]
    floating = [rf"\begin{{table}}\centering {text}\end{{table}}" for text in texts[:3]]
    typeset(texts + floating)


@pytest.mark.parametrize("points", [10, 11, 12])
def test_long_tables_of_awkward_names_and_numbers_fit(typeset, points):
    def frame(names, with_intervals, plain, value):
        columns = dict.fromkeys(names, NAMES * 6) | dict.fromkeys(plain, value)
        for name in with_intervals:
            columns |= {name + end: value for end in ("", "_low", "_high")}
            columns[f"{name}_marked"] = True
        return pd.DataFrame(columns)

    scores = ["tss", "hss", "average_precision"]
    frames = [
        frame(["method"], scores, ["pod", "far"], -0.888).assign(brier_skill=-12345.678),
        frame(["method", "other_method"], scores, [], -0.888).assign(
            brier_skill=-1234.5, brier_skill_low=-2345.678, brier_skill_high=-1000.0
        ),
        frame(["method"], scores[:2], ["published_tss", "published_hss"], -0.888),
        frame(["method", "feature"], [], ["importance", "permutation_importance"], np.nan),
        frame(["method", "description"], [], [], 0),
    ]
    typeset([formatted(each, "latex", NAMES[4]) for each in frames], points)


def test_only_significant_differences_are_bold():
    label = np.arange(400) % 5 == 0
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"a": random.normal(size=400), "b": random.normal(size=400), "y": label})
    rows["strong"] = random.normal(3 * label)
    sets = ["a", "b", "strong"]
    study = flarecat.study(rows=rows, label="y", feature_sets=sets, methods="logistic", repeats=3)
    for format, bold in ("latex", r"\textbf{"), ("markdown", " **"):
        same, better = study.table(format, "differences").split("strong", 1)
        assert "logistic" in same and bold not in same and better.count(bold) == 4

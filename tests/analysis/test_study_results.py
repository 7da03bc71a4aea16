"""A study as text: its reprs, and its tables for pasting."""

import io
from pathlib import Path

import lxml.html
import numpy as np
import pandas as pd
import pytest

import flarecat

ODD = "=<b>a_b</b> | 5% & $x$ \\input{y}"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = tmp_path_factory.mktemp("results") / "rows.duckdb"
    random = np.random.default_rng(0)
    label = random.random(600) < np.repeat([0.3, 0.05, 0.1], 200)
    time = pd.date_range("2000-01-01", periods=600, freq="2D")
    rows = pd.DataFrame({"x": random.normal(2 * label), "y": label, "t": time})
    methods = {ODD: "logistic", "climatology": "climatology"}
    flarecat.study(db=db, rows=rows, label="y", time="t", split="years", methods=methods, jobs=1)
    return db


def test_a_constant_forecast_ranks_nothing_under_pooling(db):
    board = flarecat.results(db=db).leaderboard.set_index("method")
    assert list(board.loc["climatology", ["roc_auc", "roc_auc_low", "roc_auc_high"]]) == [0.5] * 3
    share = flarecat.sql("select positives / row_count from studies", db=db).iloc[0, 0]
    assert board.loc["climatology", "average_precision"] == pytest.approx(share)


def test_csv_keeps_every_digit_and_no_name_is_a_formula(db, cli):
    table = pd.read_csv(io.StringIO(cli("results", "--format", "csv", "--db", db).stdout))
    assert list(table["method"]) == [f"'{ODD}", "climatology"]
    board = flarecat.results(db=db).leaderboard
    assert list(table["tss_low"]) == pytest.approx(list(board["tss_low"]), abs=1e-15)


def test_latex_is_a_tabular_whose_names_stay_text(db, cli):
    assert cli("results", "--output", "paper/table.tex", "--db", db).stdout == ""
    text, study = Path("paper/table.tex").read_text(), flarecat.results(db=db)
    assert text == study.table("latex")
    row = next(line for line in text.splitlines() if "input" in line)
    name, tss, *others = row.replace(r"\allowbreak{}", "").split(" & ")
    assert name == (
        r"\raggedright =\textless{}b\textgreater{}a\_b\textless{}/b\textgreater{} \textbar{} 5\% "
        r"\& \$x\$ \textbackslash{}input\{y\}"
    )
    best = study.leaderboard.iloc[0]
    assert rf"\textbf{{{best['tss']:.3f}}}" in tss
    assert f"{best['tss_low']:.2f}, {best['tss_high']:.2f}" in tss
    assert len(others) == 5 and text.count("textbf") == 3
    assert text.splitlines()[-1].startswith(r"% \caption{Study 1: 600 rows, ")
    caption = text.splitlines()[-1]
    assert r"split years. Target: y. Features: x. Brackets are 95\% intervals. Bold" in caption


def test_markdown_renders_as_a_table_whose_names_stay_text(db):
    from markdown_it import MarkdownIt

    page = MarkdownIt().enable("table").render(flarecat.results(db=db).table("markdown"))
    assert [row[0].text for row in lxml.html.fromstring(page).iter("tr")] == [
        "Method",
        ODD,
        "climatology",
    ]


def test_the_reprs_are_short_and_names_stay_text(db):
    study = flarecat.results(db=db)
    assert repr(study).startswith("Study 1: 600 rows, ") and len(repr(study).splitlines()) == 5
    shown = lxml.html.fromstring(study._repr_html_())
    assert shown.findtext(".//td") == ODD and shown.find(".//b") is None


def test_a_table_that_the_study_lacks_says_how_to_get_it(db, cli):
    done = cli("results", "--table", "importances", "--db", db)
    assert done.exit_code == 1 and "add --importance" in done.stderr

"""A `Study` is drawn from the catalogue that holds it."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import flarecat
from tests.conftest import on_a_server


def study_in(db, method):
    label = np.arange(100) % 4 == 0
    rows = pd.DataFrame({"x": np.random.default_rng(0).normal(2 * label), "y": label})
    return flarecat.study(db=db, rows=rows, label="y", methods={method: "logistic"}, repeats=1)


def drawn(study, **options):
    (axes,) = flarecat.figures.leaderboard(study, **options).axes
    return [label.get_text() for label in axes.get_yticklabels()]


def test_a_study_is_drawn_from_its_own_catalogue(db, monkeypatch):
    mine, default = study_in(db, "mine"), study_in(None, "another")
    assert mine.study_id == default.study_id
    assert drawn(mine) == drawn(flarecat.results(db=db)) == ["mine"]
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    monkeypatch.setenv("FLARECAT_DB", db)
    assert len(default.rows) == sum(map(len, default.splits[0])) == 100
    assert drawn(default) == ["another"] and drawn(1) == ["mine"]
    assert flarecat.results(default).leaderboard["method"].tolist() == ["another"]
    assert "another is the only method" in flarecat.report(default).read_text(encoding="utf-8")


def test_another_study_of_that_number_is_refused_and_a_copy_is_not():
    mine = study_in("mine.duckdb", "mine")
    study_in("other.duckdb", "another")
    shutil.move("mine.duckdb", "moved.duckdb")
    assert drawn(mine, db="moved.duckdb") == ["mine"]
    with pytest.raises(flarecat.FlarecatError, match="another catalogue"):
        drawn(mine, db="other.duckdb")
    shutil.move("other.duckdb", "mine.duckdb")
    with pytest.raises(flarecat.FlarecatError, match="another catalogue"):
        flarecat.report(mine)


@on_a_server
def test_a_study_shows_no_password(db):
    if "password" in db or ":" in db.partition("//")[2].rpartition("@")[0]:
        pytest.skip("needs a server that takes any password")
    study = study_in(f"{db}?password=hunter2", "mine")
    assert drawn(study) == ["mine"]
    assert "hunter2" not in f"{study!r} {vars(study)} {study.catalogue} {study._repr_html_()}"

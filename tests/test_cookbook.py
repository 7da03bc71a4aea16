"""Each recipe of docs/sql.md gives the answer that the simulated Sun holds, on each backend.

Those of its section on statistics are in `test_statistics.py`.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import flarecat
from flarecat_ingest.simulation.sun import simulate_flares
from tests.conftest import ROOT, SIMULATED_FLARES, place, simulate
from tests.cookbook import RECIPES, STATISTICS, question_that_begins
from tests.lists import SRAG_HEADER, srag_row

SUN = simulate_flares(SIMULATED_FLARES)
PARENTS = SUN[SUN["onset"].notna()]
LARGEST = SUN.nlargest(10, "flux")
MOVED = SUN[SUN["located"]].iloc[0]
CHECKS = {}


def answers(beginning):
    """Registers the check of the recipe whose question begins so."""
    question = question_that_begins(beginning)
    return lambda check: CHECKS.setdefault(question, check)


@pytest.fixture(scope="module")
def catalogue(backend, built, tmp_path_factory):
    """The simulated Sun, a study of it, and lists that add to it or contradict it."""
    folder = tmp_path_factory.mktemp("cookbook")
    first, _, third = PARENTS.iloc[:3].itertuples()
    lists = {
        "without_the_second.csv": SRAG_HEADER
        + "".join(srag_row(str(each.onset), each.peak, each.pfu) for each in (first, third))
        + srag_row(str(first.onset), kind="SubEvent"),
        "cycle_24.csv": "start_time,goes_class,position\n"
        "2009-06-01 10:00,X1.0,N10W50\n2009-06-02 00:00,X1.0,N10E50\n",
        "moved.csv": f"start_time,peak_time,position\n{MOVED.start},{MOVED.peak},N45W00\n",
    }
    with place(backend, folder, built(backend, simulate)) as db:
        flarecat.study(db=db, methods="pruned-balanced,flux-threshold", repeats=3)
        for name, text in lists.items():
            Path(folder, name).write_text(text)
        flarecat.import_files([folder / name for name in lists], db=db)
        yield db


@pytest.mark.parametrize("question", [each for each in RECIPES if each not in STATISTICS])
def test_recipe(question, catalogue):
    CHECKS[question](flarecat.sql(RECIPES[question], db=catalogue))


def test_every_recipe_has_a_question():
    assert len(RECIPES) == (ROOT / "docs/sql.md").read_text().count("```sql")


@answers("Which western X flares")
def _(answer):
    assert answer[["reported_class", "longitude_deg"]].to_numpy().tolist() == [["X1.0", 50]]


@answers("What were the ten largest")
def _(answer):
    assert set(answer["peak_time"]) == set(LARGEST["peak"])


@answers("Are the parents of events")
def _(answer):
    quiet, parents = answer.sort_values("caused_spe")["duration_min"]
    assert parents > 1.2 * quiet


@answers("What did each source say")
def _(answer):
    assert {"ngdc", "import:simulated_thermal.json"} <= set(answer["source"])
    assert set(answer["peak_time"]) == {LARGEST["peak"].iloc[0]}


@answers("What were the strongest")
def _(answer):
    strongest = PARENTS.nlargest(10, "pfu")
    assert answer["peak_pfu"].tolist() == strongest["pfu"].tolist()
    warning = (strongest["onset"] - strongest["end"]) / pd.Timedelta("1min")
    assert sorted(answer["flare_end_to_onset_min"]) == sorted(warning)


@answers("Why do some events")
def _(answer):
    assert answer.to_numpy().tolist() == [["far side", 2]]


@answers("Where do the lists disagree")
def _(answer):
    assert answer[["start_time", "lists_against", "caused_spe"]].to_numpy().tolist() == [
        [PARENTS["start"].iloc[1], "import:without_the_second.csv", True]
    ]


@answers("How many flares caused")
def _(answer):
    by_flux = [(PARENTS["pfu"] >= pfu).sum() for pfu in (10, 100, 1000)]
    assert answer.iloc[0].tolist() == [
        *by_flux,
        PARENTS["pfu_100mev"].count(),
        PARENTS["gle"].sum(),
    ]


@answers("How long after a flare's peak")
def _(answer):
    hard = PARENTS.dropna(subset="pfu_100mev")
    delays = 0.7 * (hard["onset"] - hard["peak"]) / pd.Timedelta("1min")
    assert answer["delay_min"].tolist() == pytest.approx(sorted(delays), abs=0.6)


@answers("What share of each class")
def _(answer):
    large = SUN[SUN["flux"] >= 1e-4]
    shares = answer.set_index("class")[["with_cme", "with_type_ii"]].astype(float)
    simulated = large[["cme_time", "type_ii"]].notna().mean()
    assert shares.loc["X"].tolist() == pytest.approx(simulated.tolist(), abs=0.06)
    assert shares["with_cme"].is_monotonic_increasing


@answers("How does the chance of an event grow")
def _(answer):
    share = answer.set_index("from_kms")["share"].astype(float)
    assert share[0] == 0 < share[1000] < share[1500]


@answers("Which western flares had a fast")
def _(answer):
    erupted = SUN[SUN["cme_time"].notna() & SUN["onset"].isna() & SUN["located"]]
    wanted = erupted.query("cme_speed >= 1000 and cme_width >= 120 and longitude > 0")
    assert len(set(answer["cme_speed_kms"]) & set(wanted["cme_speed"])) >= 0.8 * len(wanted) > 0
    assert len(answer) <= 1.2 * len(wanted)


@answers("Which fast CMEs")
def _(answer):
    strays = SUN.loc[SUN["stray_speed"] >= 1000, "stray_time"].dropna()
    assert strays.isin(answer["first_seen_time"]).mean() > 0.9
    assert not PARENTS["cme_time"].isin(answer["first_seen_time"]).any()


@answers("How well does a type II")
def _(answer):
    assert answer["pairs"][0] > 100
    assert answer["correlation"][0] > 0.95  # The simulated shock has 0.8 of its CME's speed.


@answers("Was the burst, or the CME")
def _(answer):
    burst = PARENTS["type_ii"] + pd.Timedelta("30min") < PARENTS["onset"]
    cme = PARENTS["cme_time"] + pd.Timedelta("14h") < PARENTS["onset"]
    # Now and then an eruption goes to another flare that is under way.
    expected = [len(PARENTS), burst.sum(), len(PARENTS), cme.sum()]
    assert answer.iloc[0].tolist() == pytest.approx(expected, abs=1)


@answers("Which method led")
def _(answer):
    assert {"pruned-balanced", "flux-threshold"} <= set(answer["method"])
    assert answer["tss"].is_monotonic_decreasing
    assert answer["tss"][0] > 0.5


@answers("Which events does a method miss")
def _(answer):
    apart = np.abs(answer["time"].to_numpy()[:, None] - PARENTS["start"].to_numpy()).min(axis=1)
    assert len(answer) > 0
    assert (apart <= np.timedelta64(1, "m")).all()


@answers("When was each list")
def _(answer):
    days = answer.set_index("source")["days"]
    lasted = (SUN["end"].max() - SUN["start"].min()) / pd.Timedelta(days=1)
    assert set(answer["kind"]) == {"flare", "event", "cme", "burst"}
    assert days["srag"] == pytest.approx(lasted, abs=0.01)
    assert 0.8 * lasted < days["ngdc"] <= lasted


@answers("Which adopted values")
def _(answer):
    assert answer["field"].tolist() == ["caused_spe"] * (len(answer) - 1) + ["position"]
    assert answer.iloc[-1][["listed_value", "source"]].tolist() == ["N45W00", "import:moved.csv"]


@answers("Which rows were set aside")
def _(answer):
    assert answer[["source", "row_count"]].to_numpy().tolist() == [
        ["import:without_the_second.csv", 1]
    ]

"""Rows that belong together stay together, and other rows are left alone."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import flarecat
from flarecat_analysis.evaluation.splits import forward_splits, random_splits, year_splits
from flarecat_analysis.features.grouping.periods import periods
from flarecat_analysis.features.table import table_rows
from tests.analysis.studies import notes
from tests.conftest import on_a_file

CASES = Path(__file__).parent / "rows"


def noise(groups=100, size=10, spread=0.1, columns=8, seed=0):
    """Rows in groups that share a label and lie near one another; and each row's group."""
    random = np.random.default_rng(seed)
    group = np.repeat(random.permutation(groups), size)
    values = random.normal(size=(groups, columns))[group]
    values += spread * random.normal(size=values.shape)
    label = random.permutation(groups) < groups / 4
    return pd.DataFrame(values).add_prefix("x").assign(y=label[group]), group


def keeps_whole(rows, group):
    return pd.Series(rows.groups).groupby(group[rows.source_index]).nunique().max() == 1


@pytest.mark.parametrize(("size", "spread"), [(3, 0), (10, 0.1)])
def test_noise_in_groups_shows_no_skill(size, spread):
    table, _ = noise(200, size, spread)
    options = {
        "rows": table,
        "label": "y",
        "methods": "balanced:n_estimators=20",
        "repeats": 4,
        "jobs": 1,
    }
    assert abs(flarecat.study(**options).leaderboard["tss"][0]) < 0.15
    assert flarecat.study(**options, group="none").leaderboard["tss"][0] > 0.6


def test_a_region_number_groups_the_rows_of_a_study_and_a_model(cli):
    rows = "--rows", CASES / "repeated_regions.csv", "--label", "event"
    said = cli("study", *rows, "--methods", "balanced", "--jobs", 1).stderr
    assert "noaa_ar (it names the groups of rows)" in said
    study = flarecat.results()
    assert "same noaa_ar stay together, in 12 groups" in notes(study)
    assert abs(study.leaderboard["tss"][0]) < 0.15
    assert "Features: helicity, shear." in cli("train", *rows, "--method", "logistic").stdout


@pytest.mark.parametrize(
    ("name", "spell", "spread"),
    [
        ("PatientID", int, 100),
        ("machine", "m{}".format, 100),
        ("store_id", float, 100),
        ("v17", int, 0.5),
        ("v17", "{:04d}".format, 0.5),
        ("v17", int, 100),  # The features say nothing, and the label never varies within it.
        ("HARPNUM", lambda each: f"202401011234567{each:02d}", 100),
    ],
)
def test_an_entity_is_found_by_its_name_or_its_values(name, spell, spread):
    table, group = noise(60, 5, spread)
    rows = table_rows(table.assign(**{name: [spell(each) for each in group]}), "y")
    assert rows.groups.max() + 1 == 60 and keeps_whole(rows, group)
    assert rows.left_out_columns == {name: "it names the groups of rows"}


def test_the_larger_entity_wins_and_can_be_overruled():
    table, group = noise(60, 6, 100)
    table = table.assign(patient=group, visit_id=table.index // 2)
    assert list(table_rows(table, "y").left_out_columns) == ["patient", "visit_id"]
    assert table_rows(table, "y").groups.max() + 1 == 60
    assert table_rows(table, "y", group="visit_id").groups.max() + 1 == 180
    alone = table_rows(table, "y", group="none")
    assert alone.groups.max() + 1 == 360 and "patient" in alone.features


@pytest.mark.parametrize("seed", range(3))
def test_categories_and_whole_numbers_are_no_entities(seed):
    random = np.random.default_rng(seed)
    age, job = random.integers(18, 80, 900), random.integers(0, 25, 900)
    table = pd.DataFrame(
        {
            "patient_age": age,
            "income": age * 10 + random.normal(size=900),
            "savings": age**2 + random.normal(size=900),
            "job": job.astype(str).astype(object) + "j",
            "product_type_id": random.integers(0, 30, 900),
            "region": random.choice(list("abcdefghijkl"), 900),
            "machine": random.choice(list("abc"), 900),
            "y": (age > 70) | (job == 3),
        }
    )
    for columns in table.columns, ["patient_age", "y"], ["region", "machine", "y"]:
        rows = table_rows(table[columns], "y")
        assert not rows.left_out_columns and not rows.notes


def test_a_repeated_table_of_few_values_is_copies():
    values = np.unique(np.random.default_rng(0).integers(0, 2, (200, 9)), axis=0)
    group = np.tile(np.arange(len(values)), 3)
    assert keeps_whole(table_rows(pd.DataFrame(values[group]).assign(y=group < 40), "y"), group)


@pytest.mark.parametrize(("groups", "size"), [(100, 2), (100, 10), (30, 70), (600, 10)])
def test_near_copies_are_grouped_in_any_order(groups, size):
    table, group = noise(groups, size, 0.05)
    rows = table_rows(table, "y")
    whole = pd.Series(rows.groups).groupby(group[rows.source_index]).nunique() == 1
    assert whole.mean() > 0.98 and rows.groups.max() > 0.9 * groups
    assert (table_rows(table[::-1], "y").groups == rows.groups).all()


def test_near_copies_of_graded_answers_are_grouped():
    table, group = noise(spread=0.03, columns=20)
    graded = table.drop(columns="y").clip(-2, 2).round().assign(y=table["y"])
    assert keeps_whole(table_rows(graded, "y"), group)


def test_near_copies_that_overlap_bar_a_winner():
    shuffled = noise(spread=0.25, columns=4)[0].sample(frac=1, random_state=0)
    (note,) = table_rows(shuffled, "y").notes
    assert note.bars_winner and "could not be grouped" in note.note


@pytest.mark.parametrize("order", ["by region", "interleaved", "by a time column"])
def test_series_that_wander_among_one_another_stay_whole(order):
    random = np.random.default_rng(0)
    paths = random.normal(size=(30, 1, 8)) + 0.3 * random.normal(size=(30, 50, 8)).cumsum(axis=1)
    group, step = np.divmod(np.arange(1500), 50)
    table = pd.DataFrame(paths.reshape(-1, 8)).assign(y=group % 4 == 0)
    time = None
    if order == "interleaved":
        places = np.lexsort((step, group // 3))
    elif order == "by a time column":
        time, places = "time", random.permutation(1500)
        table["time"] = pd.date_range("2020", periods=1500, freq="h")
    else:
        places = np.arange(1500)
    rows = table_rows(table.iloc[places], "y", time=time)
    assert keeps_whole(rows, group[places]) and rows.groups.max() >= 20


def test_sliding_windows_are_cut_into_stretches_and_sorted_rows_are_not():
    independent = pd.DataFrame(np.random.default_rng(0).normal(size=(1047, 6)))
    windows = independent.rolling(48).mean().dropna().assign(y=np.arange(1000) % 100 < 20)
    assert 20 <= table_rows(windows, "y").groups.max() < 40
    alike = (0.1 * independent).add(independent[0], axis="index").assign(y=independent[1] > 1)
    assert not table_rows(alike.sort_values(0), "y").notes


def test_a_sharp_table_is_grouped_by_patch_and_has_its_times_read():
    table, patch = noise(groups=40)
    times = pd.date_range("2011-02-15", periods=len(table), freq="h")
    table["T_REC"] = table["T_OBS"] = times.strftime("%Y.%m.%d_%H:%M:%S_TAI")
    table["HARPNUM"], table["NOAA_NUM"] = patch + 300, patch % 6
    table["NOAA_AR"] = np.where(patch % 6, patch + 11_100, 0)
    table["x0"] = table["x0"].astype("str").mask(table.index == 5, "MISSING")
    rows = table_rows(table, "y", time="T_REC")
    assert rows.grouped_by == "HARPNUM" and list(rows.facts["time"]) == list(times)
    assert set(rows.left_out_columns) == {"HARPNUM", "NOAA_AR", "T_OBS"}
    assert rows.left_out_columns["T_OBS"] == "it holds times"


def test_one_entity_with_every_positive_is_refused():
    table, group = noise(12, 10, 100)
    with pytest.raises(flarecat.FlarecatError, match="one patient has all the rows of a class"):
        flarecat.study(rows=table.assign(patient=group, y=group == 0), label="y")


@pytest.mark.parametrize("days", [40, 400, 4000])
@pytest.mark.parametrize("seed", range(3))
def test_no_kind_of_split_parts_a_group(seed, days):
    random = np.random.default_rng(seed)
    group = np.repeat(np.arange(60), random.integers(1, 30, 60))
    day = random.uniform(0, 3000, 60)[group] + random.uniform(0, days, len(group))
    time = pd.Series(pd.Timestamp("2001-01-01") + pd.to_timedelta(day, "D"))
    label = (group % 5 == 0) & (random.random(len(group)) < 0.7)
    shuffled = random_splits(label, 5, seed, group)
    for split in [*shuffled, *year_splits(time, group), *forward_splits(time, None, group)]:
        assert len(split.train) and len(split.test)
        assert not set(group[split.train]) & set(group[split.test])
    for split in shuffled:
        assert label[split.test].sum() / label.sum() == pytest.approx(0.3, abs=0.15)
        assert len(split.test) / len(label) == pytest.approx(0.3, abs=0.05)


def test_periods_part_neither_bursts_nor_equal_times():
    start = pd.Timestamp("2011-01-01")
    burst = np.repeat(np.arange(70), np.random.default_rng(0).integers(5, 60, 70))
    in_bursts = start + pd.to_timedelta(burst * 1000 + np.arange(len(burst)), "h")
    for time in in_bursts, start + pd.to_timedelta(burst, "D"):
        period = pd.Series(periods(pd.Series(time)))
        assert period.groupby(burst).nunique().max() == 1 and period.nunique() >= 30


def test_a_slow_drift_in_time_shows_no_skill():
    random = np.random.default_rng(0)
    drift = pd.DataFrame(random.normal(size=(3000, 7))).rolling(30).mean().dropna()
    table = drift.iloc[:, 1:].assign(y=drift[0] > drift[0].quantile(0.7))
    table["when"] = pd.date_range("2020-01-01", periods=len(table), freq="h")
    options = {
        "rows": table,
        "label": "y",
        "methods": "balanced:n_estimators=20",
        "repeats": 4,
        "jobs": 1,
    }
    study = flarecat.study(**options, time="when")
    assert abs(study.leaderboard["tss"][0]) < 0.15 and "Neighbours in time" in notes(study)
    assert flarecat.study(**options, time="when", group="none").leaderboard["tss"][0] > 0.3


@on_a_file
def test_flares_are_grouped_by_region_on_request(simulated_db):
    options = {"db": simulated_db, "features": "list", "methods": "climatology", "repeats": 1}
    parted = (
        "select active_region from study_rows r join flares using (flare_id) "
        "left join study_test_rows t using (study_id, row_number) where study_id = {} "
        "and active_region is not null group by 1 having count(split) not in (0, count(*))"
    )
    for group, is_parted in (None, True), ("active_region", False):
        study = flarecat.study(**options, group=group)
        assert bool(len(flarecat.sql(parted.format(study.study_id), db=simulated_db))) == is_parted


def regions_with_equal_first_rows(label_of_value):
    """Two rows of each of 400 regions have a rounded value that others have too."""
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 6))
    values[:, :2] = random.integers(100, size=(400, 2))
    x = values.ravel()
    y = x % 4 == 0 if label_of_value else random.random(len(x)) < 0.25
    return pd.DataFrame({"noaa_ar": np.arange(400).repeat(6), "x": x, "z": -x, "w": x**2, "y": y})


@pytest.mark.parametrize("could_be_copies", [False, True])
def test_equal_rows_do_not_chain_regions_together(could_be_copies):
    rows = table_rows(regions_with_equal_first_rows(could_be_copies), "y")
    assert rows.groups.max() + 1 == 400
    assert "would chain" in rows.notes[-1].note and rows.notes[-1].is_caution == could_be_copies


def test_a_region_entered_twice_is_one_group():
    table, group = noise(groups=8)
    twice = pd.concat([table.assign(noaa_ar=group), table.assign(noaa_ar=group + 8)])
    assert table_rows(twice.reset_index(drop=True), "y").groups.max() + 1 == 8


def test_only_test_rows_of_a_training_region_are_said_to_share_it():
    table, group = noise(groups=40, size=4)
    table["noaa_ar"] = group
    train, test = table[:120], table[120:]
    test = pd.concat([test, train[:1].assign(noaa_ar=99), train[4:5].assign(x0=7.0)])
    said = notes(flarecat.study(rows=train, test=test, label="y", methods="climatology"))
    assert "1 of the 42 test rows share their noaa_ar" in said
    assert "1 of the 42 test rows are grouped with copies" in said

"""What a forecast and its score may conclude where no list, or only a selective one, watched."""

from pathlib import Path

import pandas as pd
import pytest

import flarecat
from flarecat_analysis.features.registry import read_features
from flarecat_catalog import store

# Its flares run from January to 5 May 2022.
LABELLED = Path(__file__).with_name("cases") / "labelled_flares.csv"


def imported(db, name, lines, **options):
    Path(name).write_text("\n".join(lines))
    flarecat.import_files(name, db=db, **options)


def train_before_a_hole(db):
    """A model, and after a hole of a year three huge flares, two days apart."""
    flarecat.import_files(LABELLED, db=db)
    flarecat.train(db=db)
    flares = [
        f"2023-06-{day} 10:00,2023-06-{day} 10:20,2023-06-{day} 11:00,X9" for day in (10, 12, 14)
    ]
    imported(db, "june.csv", ["start_time,peak_time,end_time,class", *flares], complete=True)


@pytest.fixture
def db(copy_of):
    return copy_of(train_before_a_hole)


def test_activity_is_unknown_after_a_hole_and_beyond_the_lists(db):
    made = flarecat.forecast(db=db, since="2023-01-01")
    assert list(made["missing_inputs"].str.contains("sun_activity")) == [True, True, False]
    for start, is_unknown in {"2023-06-14 15:00": False, "2023-06-16 15:00": True}.items():
        typed = flarecat.forecast(db=db, flare=flarecat.typed_flare("X1", start))
        assert ("sun_activity" in typed["missing_inputs"].item()) == is_unknown


def test_a_hit_is_scored_only_where_a_false_alarm_would_be(db):
    assert flarecat.forecast(db=db, since="2023-01-01")["warning"].all()
    query = "select verified, unlabelled, tp, fp, far from forecast_verification"
    events = ["onset,flare_time,pfu", "2023-06-10 14:00,2023-06-10 10:20,300"]

    imported(db, "events.csv", events)
    assert flarecat.sql("select * from forecasts where outcome", db=db).shape[0] == 1
    *counted, far = flarecat.sql(query, db=db).iloc[0]
    assert counted == [0, 3, 0, 0] and pd.isna(far)

    imported(db, "events.csv", events, complete=True, since="2023-06-01", until="2023-06-30")
    assert list(flarecat.sql(query, db=db).iloc[0]) == pytest.approx([3, 0, 1, 2, 2 / 3])


def test_a_selective_lists_positions_reach_no_model(db):
    parents = flarecat.sql("select * from spe_flares", db=db)
    before = flarecat.forecast(db=db, since="2022-01-01")
    lines = [f"{each.start_time},{each.goes_class},N10W55,12345" for each in parents.itertuples()]
    lines = ["start_time,class,position,region", *lines]
    columns = ["longitude_deg", "latitude_deg", "active_region", "longitude"]

    def inputs():
        with store.reading(db) as session:
            return read_features(session, columns, parents["flare_id"])

    imported(db, "parents.csv", lines, complete=False)
    assert set(flarecat.sql("select * from spe_flares", db=db)["longitude_deg"]) == {55}
    assert inputs().isna().all(axis=None)
    after = flarecat.forecast(db=db, since="2022-01-01")
    pd.testing.assert_series_equal(after["probability"], before["probability"])

    imported(db, "corrected.csv", lines, override=True)
    assert set(inputs()["longitude"]) == {55}

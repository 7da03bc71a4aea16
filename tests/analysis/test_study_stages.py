"""Inputs that arrive after the flare: their warning times, and their gaps."""

import pandas as pd
import pytest

import flarecat
from flarecat_catalog import store
from tests.conftest import on_a_file

STAGES = {
    "forecaster": "end_time",
    "forecaster:stage=radio": "greatest(end_time, type_ii_known_at, type_iv_known_at)",
    "forecaster:stage=cme": "greatest(end_time, type_ii_known_at, type_iv_known_at, cme_known_at)",
}


def test_each_stage_is_scored_on_the_events_it_could_have_warned_of(simulated_db):
    study = flarecat.study(db=simulated_db, methods=list(STAGES), split="forward", jobs=1)
    board = study.leaderboard.set_index("method")
    for method, known_at in STAGES.items():
        events = flarecat.sql(
            f"select predicted, onset_time, {known_at} as known_at from predictions "
            "join flares using (flare_id) join event_onsets using (flare_id) "
            "left join flare_eruptions using (flare_id) "
            f"where target = 'spe' and method = '{method}'",
            db=simulated_db,
        )
        minutes = (events["onset_time"] - events["known_at"]) / pd.Timedelta(minutes=1)
        in_time, warned = minutes >= 0, events["predicted"].astype(bool)
        assert study.early_events[method] == (~in_time).sum()
        found = board.loc[method, ["pod_without_early", "median_warning_min"]]
        expected = [warned[in_time].mean(), minutes[in_time & warned].median()]
        assert list(found) == pytest.approx(expected, nan_ok=True)
    assert study.early_events["forecaster"] < study.early_events["forecaster:stage=cme"]
    assert len(study.table("csv", "differences").splitlines()) == 3


@on_a_file
def test_flares_that_no_instrument_watched_are_counted_or_kept(simulated_db):
    with store.writing(simulated_db) as session:
        session.execute(
            "delete from adopted_eruptions where flare_id in "
            "(select flare_id from flares where year(start_time) = 2002)"
        )
    options = {"db": simulated_db, "methods": "logistic", "feature_sets": ["list", "list,cme"]}
    dropped, kept = (flarecat.study(**options, gaps=gaps, repeats=1) for gaps in (None, "keep"))
    assert "no has_cme" in dropped.describe_population()
    assert kept.describe_population() == "Rows used: 8,000 (24 positive)."
    assert 0.5 < kept.features.set_index("feature").loc["has_cme", "negative_known"] < 0.9
    assert kept.early_events["logistic [list]"] < kept.early_events["logistic [list,cme]"]

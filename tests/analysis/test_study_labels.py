"""Targets, a list as the truth, selective lists, and the paper's table without times."""

import json
import shlex
from hashlib import sha1
from pathlib import Path

import pandas as pd
import pytest

import flarecat
from flarecat_analysis.features.flares import flare_rows
from flarecat_analysis.features.leaks import why_it_leaks
from flarecat_catalog import store
from flarecat_catalog.targets import TARGETS
from flarecat_ingest.simulation.publishers import write_mirror, write_thermal_table
from flarecat_ingest.simulation.sun import simulate_flares
from flarecat_ingest.sources import njit
from tests.conftest import SIMULATED_FLARES, on_a_file

QUICK = {"methods": "flux-threshold", "repeats": 1, "jobs": 1}


def test_each_target_has_its_own_labels_and_lead_times(simulated_db):
    with store.reading(simulated_db) as session:
        for target in TARGETS.values():
            rows = flare_rows(session, "list", target=target)
            parents = rows.facts[rows.label].set_index("flare_id").sort_index()
            onsets = session.frame(
                "select flare_id, onset_time, end_time from event_onsets "
                f"join flares using (flare_id) where target = $1 and {target.column} order by 1",
                target.name,
            )
            assert list(parents.index) == list(onsets["flare_id"]) != []
            minutes = (onsets["onset_time"] - onsets["end_time"]) / pd.Timedelta(minutes=1)
            assert list(parents["lead_min"]) == pytest.approx(list(minutes), nan_ok=True)


@on_a_file
def test_a_study_and_its_report_name_their_target(simulated_db, cli):
    done = cli(
        "study", "--target", "100MeV", "--methods", "logistic", "--repeats", 1, "--db", simulated_db
    )
    assert "target 100mev" in done.stdout
    stored = flarecat.sql("select target, positives from studies", db=simulated_db).iloc[0]
    parents = flarecat.sql("select 1 from flares where caused_100mev", db=simulated_db)
    assert list(stored) == ["100mev", len(parents)]
    page = flarecat.report(db=simulated_db).read_text()
    assert "forecasting 100 MeV events" in page and "1 pfu above 100 MeV" in page


@on_a_file
def test_nothing_from_the_proton_lists_becomes_a_feature(simulated_db):
    def columns(view):
        return set(flarecat.sql(f"select * from {view} limit 0", db=simulated_db))

    said = columns("proton_events") | columns("event_onsets") | columns("list_labels")
    allowed = {name for name in said - columns("flares") if not why_it_leaks(name)}
    assert allowed == {"source", "target", "label_list"}
    query = "select * from labelled_flares"
    study = flarecat.study(db=simulated_db, query=query, label="caused_s2", **QUICK)
    assert {"caused_spe", "caused_gle", "during_event", "sources"} <= set(study.left_out_columns)
    for options in (
        {"query": query, "label": "caused_s2", "features": "duration_min,caused_spe"},
        {"features": "list,during_event"},
        {"extra": "select flare_id, not during_event as calm from flares"},
        {"extra": "select flare_id, caused_gle as ground from flares"},
    ):
        with pytest.raises(flarecat.UsageError, match="gives the label away"):
            flarecat.study(db=simulated_db, **options, **QUICK)


def test_a_selective_list_changes_no_score_unless_asked_for(simulated_db):
    before = flarecat.study(db=simulated_db, features="list", **QUICK)
    start = pd.date_range("1980-01-01 10:00", periods=12, freq="50D")
    minutes = pd.Timedelta(minutes=20)
    parents = {"start_time": start, "peak_time": start + minutes, "end_time": start + 2 * minutes}
    pd.DataFrame(parents).assign(goes_class="X2.0", caused_spe=True).to_csv("p.csv", index=False)
    flarecat.import_files("p.csv", db=simulated_db, scale="true")
    after = flarecat.study(db=simulated_db, features="list", **QUICK)
    assert after.table("csv") == before.table("csv")
    assert "only selective lists have it, 12 (12 positive)" in after.describe_population()
    asked = flarecat.study(db=simulated_db, features="list", include_selective=True, **QUICK)
    assert f"{SIMULATED_FLARES + 12:,} (36 positive)" in asked.describe_population()
    assert "flatter" in asked.cautions()[0] and "--include-selective" in asked.command


@on_a_file
def test_an_event_list_given_to_run_is_the_truth_over_its_span(simulated_db, one_method, cli):
    chosen = flarecat.sql(
        "select flare_id, start_time, peak_time, goes_class from quiet_flares "
        "where goes_class like 'M%' and year(start_time) between 2001 and 2003 order by 2",
        db=simulated_db,
    )[::15]
    events = {
        "onset": chosen["peak_time"] + pd.Timedelta(hours=2),
        "flare_time": chosen["peak_time"],
        "flare_class": chosen["goes_class"],
    }
    pd.DataFrame(events).to_csv("events.csv", index=False)
    done = flarecat.run("events.csv", db=simulated_db, repeats=1, jobs=1)
    rows = flarecat.sql("select * from study_rows", db=simulated_db)
    assert set(rows["flare_id"][rows["label"]]) == set(chosen["flare_id"])
    assert rows["time"].between(chosen["start_time"].min(), events["onset"].max()).all()
    assert len(flarecat.sql("select 1 from spe_flares", db=simulated_db)) == 24
    assert "--labels import:events.csv" in done.study.command
    both = flarecat.study(db=simulated_db, labels=["import:events.csv", "srag"], **QUICK)
    assert f"({24 + len(chosen)} positive)" in both.describe_population()
    assert both.table() in cli(*shlex.split(both.command)[1:], "--db", simulated_db).stdout


def write_timeless_table(path, sun):
    write_thermal_table(sun, path)
    rows = json.loads(path.read_text())
    timeless = [{k: v for k, v in row.items() if not isinstance(v, str)} for row in rows]
    path.write_text(json.dumps(timeless))


def test_the_papers_table_without_times_gives_run_the_papers_study(db, publisher, monkeypatch):
    sun = simulate_flares(3000)
    write_mirror(sun, publisher.root)
    table = publisher.root / njit.URL.partition("://")[2]
    table.parent.mkdir(parents=True, exist_ok=True)
    write_timeless_table(table, sun)
    content = table.read_bytes()
    monkeypatch.setattr(
        njit, "GIT_BLOB", sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    )
    done = flarecat.run(db=db, mirror=publisher.root, repeats=1, jobs=1)
    stored = flarecat.sql(
        "select feature_set, row_count, papers_rows, split_kind from studies", db=db
    )
    assert list(stored.iloc[0]) == ["thermal", 3000, True, "random"]
    assert 'id="table-published"' in done.report.read_text()
    assert "0.2777" in done.study.table("csv", "published")
    for options, option in ({"split": "years"}, "--split years"), ({"where": "true"}, "--where"):
        with pytest.raises(flarecat.UsageError, match=f"gives no times.*{option}"):
            flarecat.study(db=db, thermal_origin="njit", **options)
    assert flarecat.study(db=db, **QUICK).specification["features"] == "list"


def test_a_users_table_without_times_is_studied_but_is_not_the_papers():
    write_timeless_table(Path("mine.json"), simulate_flares(3000))
    page = flarecat.run("mine.json", repeats=1, jobs=1).report.read_text()
    assert "may hold other flares" in page and "(0.2777)" in page
    flarecat.study(**QUICK)
    stored = flarecat.sql("select distinct feature_set, row_count, papers_rows from studies")
    assert stored.to_numpy().tolist() == [["thermal", 3000, False]]

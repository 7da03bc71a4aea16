"""Which rows `run` studies, how it splits them, and what it leads with."""

import json
from pathlib import Path

import lxml.html
import numpy as np
import pandas as pd
import pytest

import flarecat
from flarecat_ingest.simulation.publishers import write_mirror, write_thermal_table
from flarecat_ingest.simulation.sun import simulate_flares


def flare_list(step="10D", rows=300):
    start = pd.date_range("2001-01-01 12:00", periods=rows, freq=step)
    return pd.DataFrame(
        {
            "start": start,
            "peak": start + pd.Timedelta(minutes=5),
            "end": start + pd.Timedelta(minutes=20),
            "class": [f"M{1 + n % 9}.0" for n in range(rows)],
            "caused_spe": np.arange(rows) % 10 == 0,
        }
    )


def run_on(table, db=None, path="mine.csv", **options):
    Path(path).parent.mkdir(exist_ok=True)
    table.to_csv(path, index=False)
    return flarecat.run(path, db=db, jobs=1, **options).study


def studied_times(study):
    query = f"select time from study_rows where study_id = {study.study_id} order by 1"
    return list(flarecat.sql(query, db=study.catalogue)["time"])


def test_run_studies_the_rows_that_the_file_has_now(one_method, db):
    table = flare_list()
    versions = {
        "whole": ("mine.csv", table[:250]),
        "rows deleted": ("mine.csv", table[:250].drop(range(100, 140))),
        "moved on": ("mine.csv", table[50:]),
        "a namesake": ("other/mine.csv", table[:120]),
    }
    for path, rows in versions.values():
        assert studied_times(run_on(rows, db, path)) == list(rows["start"])


def test_run_studies_the_rows_that_a_thermal_table_has_now(one_method):
    write_thermal_table(simulate_flares(3000), Path("all.json"))
    table = pd.DataFrame(json.loads(Path("all.json").read_text()))
    for rows in table[:2500], table[:2500].drop(range(100, 200)), table[500:]:
        assert run_on(rows, repeats=1).record["row_count"] == len(rows)


@pytest.mark.parametrize(
    ("step", "options", "split"),
    [("10D", {}, "years"), ("10D", {"repeats": 2}, "random"), ("36h", {}, "random")],
)
def test_lists_are_split_by_years_if_they_have_enough(one_method, step, options, split):
    assert run_on(flare_list(step), **options).record["split_kind"] == split


def test_the_report_never_replaces_the_file(cli):
    flare_list().to_html("mine.html", index=False)
    done = cli("run", "mine.html", "--output", "mine.html")
    assert "is read by this command" in done.stderr and not Path("flarecat.duckdb").exists()


def test_the_finding_is_of_the_flares_end_and_later_stages_follow(cli, publisher):
    write_mirror(simulate_flares(8000), publisher.root)
    done = cli("run", "--mirror", publisher.root, "--jobs", 1)
    study, late = flarecat.results(), "forecaster:stage=radio"
    assert study.record["split_kind"] == "years" and study.later == ["forecaster:stage=cme", late]
    assert "forecaster" not in study.later and late not in study.ties("average_precision")
    verdicts = [line for line in done.stderr.splitlines() if line.startswith("Best")]
    assert len(verdicts) == 2 and "stage=" not in "".join(verdicts)
    page = lxml.html.parse("study-1-report.html").getroot()
    findings = [each.text_content() for each in page.find_class("finding")]
    assert len(findings) == 4 and "stage=" not in "".join(findings)
    rows = {row[0].text: row for row in page.xpath("//*[@id='table-later']//tr")}
    in_time = study.leaderboard.set_index("method").loc[late, "pod_without_early"]
    assert int(rows[late][1].text) == study.tested_events - study.early_events[late]
    assert rows[late][4].text == f"{in_time:.2f}"
    assert f"{late} (later inputs)" in done.stdout and "events_to_come" in done.stdout
    assert len(done.stdout.splitlines()) <= 25 and "flarecat results 1\n" in done.stderr
    assert {study.best("tss"), study.best("hss")} <= set(done.stdout.replace(",", " ").split())
    assert "climatology" not in done.stdout and "climatology" in cli("results").stdout

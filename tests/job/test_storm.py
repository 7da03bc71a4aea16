"""The scheduled job through one storm, from feeds on a loopback server."""

import shutil

import pandas as pd
import pytest

import flarecat
from flarecat_catalog import store
from flarecat_ingest.sources import srag
from tests.conftest import on_a_file
from tests.ingest.xrs import made
from tests.lists import SRAG_HEADER, column, rows, srag_row

HOUR = 60


def test_from_the_flare_to_its_verification(sun, past_lists, webhook, tmp_path):
    shutil.copytree(past_lists, sun.publisher.root, dirs_exist_ok=True)
    sun.mirror, flux = sun.publisher.url, [(2 * HOUR, 80), (20 * HOUR, 2)]

    def run_at(minute):
        """Returns the titles that were told."""
        sun.minute, before = minute, len(webhook.titles)
        sun.shine()
        sun.protons(*flux)
        done = sun.run("--notify", webhook.url)
        told = "".join(
            "{title}\n{message}\n\n".format(**each) for each in webhook.messages[before:]
        )
        assert (done.exit_code, done.stdout, done.stderr) == (0, "", told)
        return webhook.titles[before:]

    def latest(name, relation, order):
        return column(sun.db, f"select {name} from {relation} order by {order}")[-1]

    assert run_at(-70) == []
    calm = latest("probability", "outlooks where day is null", "as_of")

    sun.flare(over=False)
    [warning] = run_at(-27)
    assert warning.endswith("after the X9.0 flare of 2025-03-10 11:30 UTC (flare stage)")
    [(tmax, emmax)] = rows(sun.db, "select tmax_mk, emmax_1e49 from flare_tebbs where provisional")
    assert (tmax, emmax) == (pytest.approx(made.TMAX_MK, rel=0.03), None)
    assert f"Tmax: {tmax:.1f} MK, provisional." in webhook.messages[0]["message"]
    assert latest("probability", "outlooks where day is null", "as_of") > 5 * calm

    sun.flare()
    sun.type_ii()
    [warning] = run_at(45)
    assert warning.endswith("(radio stage)")

    assert run_at(2 * HOUR + 10) == []  # Two samples are no event yet.
    onset = "Proton event of 2025-03-10 14:00 UTC: 10 pfu above 10 MeV reached"
    assert run_at(2 * HOUR + 15) == [onset]
    assert "Open warnings" in webhook.messages[-1]["message"]
    outcomes = "select stage, outcome, lead_min from warning_outcomes order by forecast_id"
    assert rows(sun.db, outcomes) == [("flare", "hit", 146), ("radio", "hit", 74)]
    assert latest("event_running", "outlooks where day is null", "as_of")

    assert run_at(40 * HOUR) == []
    flux += [(80 * HOUR, 30)]  # From behind the limb.
    assert len(run_at(82 * HOUR)) == 1
    assert rows(sun.db, outcomes) == [("flare", "hit", 146), ("radio", "hit", 74)]
    scores = "select hits, false_alarms, onsets, misses, warned_before_onset"
    assert rows(sun.db, f"{scores} from warning_verification") == [(1, 0, 2, 1, 1)]

    drawn = sun.cli("outlook", "--db", sun.db, "--output", "week.svg")
    picture = (tmp_path / "week.svg").read_text()
    assert drawn.exit_code == 0
    assert all(text in picture for text in ("X9.0", "Outlook", "above 10 MeV", "an event begins"))


@on_a_file
def test_an_onset_is_told_once_whatever_is_learnt_of_it_later(sun, tmp_path):
    sun.minute = 6 * HOUR
    sun.protons((HOUR, None), (2 * HOUR, 80))
    assert "began in a gap of the flux, before 2025-03-10 14:00" in sun.run().stderr
    sun.minute += 10
    sun.protons((HOUR + 30, 80))
    assert sun.run().stderr == ""
    sun.publisher.put(srag.URL, SRAG_HEADER + srag_row(str(sun.time(5 * HOUR + 30))))
    flarecat.ingest("srag", db=sun.db, mirror=sun.mirror, force=True)
    assert sun.run().stderr == ""
    assert column(sun.db, "select sources from proton_events") == ["flux,srag"]


def test_a_storm_is_told_though_its_event_began_days_before(sun):
    sun.minute = 80 * HOUR
    sun.protons((0, 20), (79 * HOUR, 300))
    told = sun.run("--target", "s2").stderr
    assert "100 pfu above 10 MeV reached" in told and "in a row reached 10 pfu" in told
    assert "Proton event" not in sun.run("--target", "s2").stderr + sun.run().stderr


@on_a_file
def test_an_onset_needs_no_model_and_a_model_no_outlook(sun):
    sun.protons((0, 80))
    flarecat.train(db=sun.db, method="logistic")
    assert sun.run("--model", 2, "--target", "spe").exit_code == 0
    assert len(pd.read_csv("forecasts.csv")) and not rows(sun.db, "select 1 from outlooks")
    with store.writing(sun.db) as session:
        session.execute("delete from notices; update models set format_version = 99")
    done = sun.run()
    assert done.exit_code == 1 and "Proton event of" in done.stderr and "format 99" in done.stderr


@on_a_file
def test_a_week_without_flares_is_drawn_as_unwatched(sun, tmp_path):
    flarecat.plot_outlook("week.svg", db=sun.db)
    picture = (tmp_path / "week.svg").read_text()
    assert "Outlook" in picture and "no list was watching" in picture and "Protons" not in picture

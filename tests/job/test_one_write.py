"""`forecast --ingest` writes once, and a part that fails takes nothing else with it."""

from contextlib import contextmanager

import pandas as pd
import pytest

import flarecat
from flarecat.job import notices
from flarecat_catalog import store
from flarecat_ingest.fetching.download import Downloader
from flarecat_ingest.series.xrays import live
from flarecat_ingest.sources import swpc_events
from tests.conftest import on_a_file
from tests.lists import rows


def stored(sun):
    """How many rows the X flare has got: in the lists, with a temperature, a forecast, a notice."""
    flare = "flare_id in (select flare_id from flares where goes_class = 'X9.0')"
    tables = "flares", "flare_tebbs", "issued_forecasts", "notices"
    counts = ", ".join(f"(select count(*) from {table} where {flare})" for table in tables)
    return rows(sun.db, f"select {counts}")[0]


@pytest.fixture
def storm(sun):
    sun.flare(over=False)
    sun.shine()
    return sun


@on_a_file
def test_it_downloads_and_sends_with_no_lock_and_writes_once(storm, webhook, monkeypatch):
    steps, writing, fetch = [], store.writing, Downloader.fetch

    @contextmanager
    def watched_writing(db):
        with writing(db) as session:
            steps.append("lock")
            yield session
        steps.append("unlock")

    monkeypatch.setattr(store, "writing", watched_writing)
    monkeypatch.setattr(
        Downloader, "fetch", lambda *args, **more: steps.append("get") or fetch(*args, **more)
    )
    webhook.meanwhile = lambda: steps.append("send")
    assert storm.run("--notify", webhook.url).exit_code == 0
    assert set(steps[:-5]) == {"get"} and steps[-5:] == ["lock", "unlock", "send", "lock", "unlock"]
    assert stored(storm) == (1, 1, 1, 1)
    steps.clear()
    storm.run("--notify", webhook.url)
    assert [step for step in steps if step != "get"] == ["lock", "unlock"]


def test_a_part_that_breaks_the_transaction_is_left_out_whole(storm, monkeypatch):
    def half_done(session, xrays):
        measure_live(session, xrays)
        session.execute("insert into notices (notice_id) values (null)")

    measure_live = live.measure_live
    monkeypatch.setattr(live, "measure_live", half_done)
    done = storm.run()
    assert done.exit_code == 3 and "Error: temperatures: " in done.stderr
    assert done.stderr.count("Proton warning") == 1 and stored(storm) == (1, 0, 1, 1)
    added = "select sum(records_added) from source_outcomes where source = 'swpc-live'"
    assert rows(storm.db, added) == [(2,)]


@on_a_file
def test_a_feed_that_is_down_stops_nothing_else(storm):
    storm.publisher.put(swpc_events.URL, "<html>Moved</html>")
    for url in live.FEEDS:
        storm.publisher.put(url, "<html>Moved</html>")
    result = flarecat.forecast(db=storm.db, ingest=True, mirror=storm.mirror)
    failed = [failure.split(":")[0] for failure in result.attrs["failures"]]
    assert failed == ["swpc-events", "temperatures"] and result.attrs["exit_code"] == 3
    assert stored(storm) == (1, 0, 1, 1)


@on_a_file
def test_a_model_that_will_not_load_loses_no_flare(storm):
    with store.writing(storm.db) as session:
        session.execute("update models set parameters = '{}'")
    done = storm.run()
    assert done.exit_code == 1 and done.stderr.count("damaged parameters") == 1
    assert stored(storm) == (1, 1, 0, 0)


@on_a_file
def test_a_notice_that_was_not_recorded_is_told_by_the_next_run(storm, monkeypatch):
    with monkeypatch.context() as faulty:
        faulty.setattr(notices, "record", None)
        done = storm.run()
    assert done.exit_code == 3 and "Traceback" in done.stderr and stored(storm) == (1, 1, 1, 0)
    assert "Proton warning" in storm.run().stderr


@on_a_file
def test_own_features_from_a_query_see_the_new_flares(storm):
    query = "select flare_id, log(peak_flux_wm2) as size from flares"
    model = flarecat.train(db=storm.db, method="logistic", features=["size"], extra=query)
    job = {"ingest": True, "mirror": storm.mirror, "model": model, "extra": query}
    newest = flarecat.forecast(db=storm.db, **job).iloc[-1]
    assert newest["goes_class"] == "X9.0" and pd.isna(newest["missing_inputs"])


def test_a_failed_pull_makes_no_catalogue(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    done = cli("forecast", "--ingest", "--mirror", "empty")
    assert done.exit_code == 1 and "holds none of the sources" in done.stderr
    assert not store.exists()

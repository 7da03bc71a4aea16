"""`ingest` over HTTP, against a loopback publisher."""

import gzip
import hashlib
import json
import socket
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

import flarecat
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.fetching import download
from flarecat_ingest.sources import (
    SOURCES,
    cdaw,
    donki,
    ncei,
    ngdc,
    njit,
    noaa,
    srag,
    swpc_events,
    swpc_live,
)
from tests.eruption_lists import cdaw_list, event_feed, faint_cmes
from tests.ingest.test_days import feed as outlook_feed
from tests.lists import (
    NCEI_HEADER,
    NGDC_2011,
    SRAG_HEADER,
    column,
    content,
    live_feed,
    ncei_url,
    ngdc_row,
    noaa_page,
    rows,
    srag_row,
    swpc_report,
    swpc_url,
    thermal_row,
    xra,
)
from tests.proton_feeds import QUIET, publish

CDAW_LAG = timedelta(days=200)
EVENTS = SRAG_HEADER + "".join(
    srag_row(f"2011-06-{day:02} 08:20", f"2011-06-{day:02} 06:41") for day in range(1, 25)
)


@pytest.fixture
def stocked(publisher, db):
    publisher.put(NGDC_2011, ngdc_row())
    publisher.put(srag.URL, EVENTS)
    flarecat.ingest(["ngdc", "srag"], db=db, mirror=publisher.url)
    publisher.put(srag.URL, EVENTS + srag_row("2011-07-01 00:00"))
    return publisher


@pytest.fixture
def every_default_source(publisher, monkeypatch):
    """The publishers' own addresses, led to the loopback server."""
    monkeypatch.setattr(
        download.Downloader, "shown", lambda _, url: f"{publisher.url}/{url.partition('://')[2]}"
    )
    monkeypatch.setattr(download, "REQUEST_INTERVAL_S", 0)
    for part in ngdc.parts(None):
        publisher.put(part.url, ngdc_row(f"{part.name[2:]}0607"))
    for year in range(1995, download.utc_now().year + 1):
        row = f"{year}-01-01 00:10,{year}-01-01 00:01,,2e-6,C2.0,,\n"
        publisher.put(ncei_url(year), NCEI_HEADER + row)
    table = json.dumps([thermal_row()]).encode()
    publisher.put(njit.URL, table)
    monkeypatch.setattr(
        njit, "GIT_BLOB", hashlib.sha1(b"blob %d\0" % len(table) + table).hexdigest()
    )
    publisher.put(swpc_live.URL, live_feed(("2026-05-01T10:00Z", None, None, None, None)))
    publisher.put(srag.URL, EVENTS)
    publisher.put(noaa.URL, noaa_page(("2011 06/07 0820", "", "72", "", "", "M2 06/07 0641")))
    publisher.put(swpc_events.URL, event_feed())
    publisher.put(cdaw.URL, cdaw_list(*faint_cmes(f"{download.utc_now() - CDAW_LAG:%Y-%m-%d}")))
    for part in SOURCES["donki-cme"].parts(None):
        publisher.put(part.url, "[]")
    publisher.put(SOURCES["swpc-outlook"].parts(None)[0].url, outlook_feed(d20=1))
    publish(publisher, download.utc_now() - timedelta(hours=1), [QUIET] * 3)
    for part in SOURCES["iswa-protons"].parts(None):
        publisher.put(part.url, "")
    return publisher


def test_without_cdaw_each_run_takes_twelve_more_of_donkis_months(every_default_source, db):
    server = every_default_source
    server.faults["cdaw"] = lambda handler: handler.reply(404)
    months = "select count(*) from source_files where source = 'donki-cme'"
    assert [outcome.source for outcome in flarecat.ingest(db=db).failed] == ["cdaw"]
    assert (len(server.requests) < 100, column(db, months)) == (True, [12])
    flarecat.ingest(db=db)
    assert column(db, months) == [24]


def test_first_run_is_under_100_requests_and_the_next_are_few(every_default_source, db, tmp_path):
    server = every_default_source
    lately = download.utc_now() - timedelta(days=40)
    server.put(noaa.URL, noaa_page((f"{lately:%Y %m/%d} 0820", "", "72", "", "", "")))
    first = flarecat.ingest(db=db)
    assert {(o.source, o.outcome) for o in first.outcomes} == {
        (name, "stored") for name in SOURCES.keys() - {"swpc", "donki", "swpc-rsga"}
    }
    assert len(server.requests) < 100
    assert all(headers["User-Agent"].startswith("flarecat/") for headers in server.headers)
    before = content(db)
    server.statuses.clear()
    assert {outcome.outcome for outcome in flarecat.ingest(db=db).outcomes} == {"unchanged"}
    assert len(server.statuses) <= 13  # DONKI's last months take up to four.
    # The listing, and the shortest feed of protons. All else is answered "not modified".
    assert server.statuses.count(200) == 2
    assert content(db) == before

    flarecat.ingest(db=tmp_path / "second.duckdb", mirror=tmp_path / "cache")
    assert content(tmp_path / "second.duckdb") == before


def test_the_papers_table_is_pinned(publisher, db):
    publisher.put(njit.URL, json.dumps([thermal_row()]))
    with pytest.raises(FlarecatError, match="not the pinned 7dc986f"):
        flarecat.ingest("njit", db=db, mirror=publisher.url)


def test_the_newest_version_of_a_year_supersedes(publisher, db):
    row = "2024-01-01 00:10,2024-01-01 00:01,,{},,,\n"
    for version, flux in ("1-0-9", 2e-6), ("1-0-10", 3e-6):
        publisher.put(ncei_url(2024, version), NCEI_HEADER + row.format(flux))
        flarecat.ingest("ncei", db=db, mirror=publisher.url)
    assert rows(db, "select flare_id, peak_flux_wm2 from flares") == [(1, 3e-6)]


def test_donki_is_asked_month_by_month(publisher, db):
    publisher.faults["DONKI"] = lambda handler: handler.reply(200, b"")
    flarecat.ingest("donki", db=db, mirror=publisher.url, since="2024-01-15", until="2024-02-01")
    assert [request.partition("?")[2] for request in publisher.requests] == [
        "startDate=2024-01-01&endDate=2024-01-31",
        "startDate=2024-02-01&endDate=2024-02-29",
    ]
    assert donki.URL.partition("://")[2] in publisher.requests[0]


def test_settled_days_are_not_asked_for_again_even_if_missing(publisher, db):
    publisher.put(swpc_url("2011-06-07"), swpc_report("2011-06-07", xra()))
    for _ in range(2):
        result = flarecat.ingest(
            "swpc", db=db, mirror=publisher.url, since="2011-06-06", until="2011-06-08"
        )
        assert not result.failed
    assert sum("events.txt" in request for request in publisher.requests) == 3


def test_a_mirror_names_what_it_lacks(publisher, db, cli):
    publisher.put(NGDC_2011, ngdc_row())
    done = cli("ingest", "--mirror", publisher.root, "--db", db, "--verbose")
    assert done.exit_code == 0
    assert all(name in done.stderr.splitlines()[-1] for name in set(SOURCES) - {"ngdc"})
    quiet = cli("ingest", "--mirror", publisher.root, "--db", db)
    assert (quiet.exit_code, quiet.stdout, quiet.stderr) == (0, "", "")
    assert cli("ingest", "srag", "--mirror", publisher.root, "--db", db).exit_code == 1
    assert cli("ingest", "hek", "--mirror", publisher.root, "--db", db).exit_code == 2


FAULTS = {
    "404": (lambda h: h.reply(404), "not found"),
    "429": (lambda h: h.reply(429, Retry_After=0), "HTTP 429"),
    "500": (lambda h: h.reply(500), "HTTP 500"),
    "hang": (lambda h: time.sleep(1), "timed out"),
    "cut body": (lambda h: h.reply(200, EVENTS[:900].encode(), Content_Length=9999), "cut short"),
    "cut at a row": (lambda h: h.reply(200, EVENTS[: EVENTS.rindex("SPE")].encode()), "cut short"),
    "html": (lambda h: h.reply(200, b"<html><body>We have moved</body></html>"), "HTML page"),
    "columns": (lambda h: h.reply(200, EVENTS.replace("P10_St", "St").encode()), "P10_StartDT"),
    "header only": (lambda h: h.reply(200, SRAG_HEADER.encode()), "empty"),
    "empty": (lambda h: h.reply(200), "empty"),
    "too large": (lambda h: h.reply(200, b"x" * 10, Content_Length=1 << 30), "limit"),
    "bomb": (
        lambda h: h.reply(200, gzip.compress(bytes(1 << 23)), Content_Encoding="gzip"),
        "limit",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_source_erases_nothing_and_stops_no_other(stocked, db, cli, monkeypatch, fault):
    monkeypatch.setattr(download, "TIMEOUTS_S", (3, 0.3 if fault == "hang" else 30))
    monkeypatch.setattr(download, "MAX_DOWNLOAD_BYTES", 1 << 20)
    stocked.faults["SRAG"], cause = FAULTS[fault]
    stocked.put(NGDC_2011.replace("2011", "2012"), ngdc_row("120607"))
    events = sorted(rows(db, "select * from adopted_events"), key=repr)
    done = cli("ingest", "ngdc", "srag", "--mirror", stocked.url, "--db", db)
    assert done.exit_code == 3
    assert cause in done.stderr
    assert sorted(rows(db, "select * from adopted_events"), key=repr) == events
    assert column(db, "select count(*) from flares") == [2]
    assert (download.Downloader().cache / download.mirror_path(srag.URL)).read_text() == EVENTS
    assert cli("status", "--db", db).exit_code == 1

    stocked.faults.clear()
    assert cli("ingest", "srag", "--mirror", stocked.url, "--db", db).exit_code == 0
    assert column(db, "select count(*) from proton_events") == [25]
    assert column(
        db, "select outcome from source_outcomes where source = 'srag' order by run_id"
    ) == [
        "stored",
        "failed",
        "stored",
    ]
    assert cli("status", "--db", db).exit_code == 0


def test_force_accepts_a_list_that_really_shrank(stocked, db):
    stocked.put(srag.URL, SRAG_HEADER + srag_row("2011-06-07 08:20"))
    flarecat.ingest("srag", db=db, mirror=stocked.url, force=True)
    assert column(db, "select count(*) from proton_events") == [1]


def test_retry_after_is_honoured(stocked, db, monkeypatch):
    waits, answers = [], iter([lambda h: h.reply(429, Retry_After=7), lambda h: False])
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=waits.append))
    stocked.faults["SRAG"] = lambda handler: next(answers)(handler)
    assert flarecat.ingest("srag", db=db, mirror=stocked.url).outcomes[0].records_added == 1
    assert waits == [7]


def test_an_etag_is_sent_back(publisher, db):
    publisher.faults["SRAG"] = lambda handler: (
        handler.reply(304)
        if handler.headers["If-None-Match"] == '"v1"'
        else handler.reply(200, EVENTS.encode(), ETag='"v1"')
    )
    for _ in range(2):
        flarecat.ingest("srag", db=db, mirror=publisher.url)
    assert publisher.statuses == [200, 304]


def test_without_a_network_one_message_points_the_way(cli, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = cli("ingest", "--mirror", f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}")
    assert done.exit_code == 1
    [message] = done.stderr.splitlines()
    assert "--mirror" in message and "flarecat demo" in message and "secret" not in message
    assert not (tmp_path / "flarecat.duckdb").exists()


def test_a_moved_listing_is_an_error(publisher, db):
    publisher.faults[ncei.ROOT[-20:]] = lambda handler: handler.reply(200, b"<html>Moved</html>")
    with pytest.raises(FlarecatError, match="lists no yearly"):
        flarecat.ingest("ncei", db=db, mirror=publisher.url)


def test_status_shows_staleness_gaps_and_damage(stocked, db, monkeypatch):
    stocked.put(NGDC_2011.replace("2011", "2014"), ngdc_row("140607"))
    flarecat.ingest("ngdc", db=db, mirror=stocked.url)
    found = flarecat.status(db=db)
    assert (found.problems, list(found.gaps["days"])) == ([], [731])
    later = download.utc_now() + timedelta(days=31)
    monkeypatch.setattr("flarecat_ingest.updating.status.utc_now", lambda: later)
    with store.writing(db) as session:
        session.execute("delete from flare_ids where flare_id = 2")
    problems = "\n".join(flarecat.status(db=db).problems)
    assert "srag is stale" in problems
    assert "1 values of adopted_flares.flare_id are not in flare_ids.flare_id" in problems

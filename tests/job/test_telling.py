import io
import json
import logging
import sys
import traceback
from collections import defaultdict

import pandas as pd
import pytest

import flarecat
from flarecat.job import deliveries, wording
from flarecat.job.addresses import Address, addresses
from flarecat_catalog import store
from tests.conftest import on_a_file
from tests.job.conftest import NOON
from tests.lists import column, rows
from tests.receivers import SECRETS, Webhook


def is_quiet(done):
    return (done.exit_code, done.stdout, done.stderr) == (0, "", "")


def shows_no_secret(text):
    return not any(secret in text for secret in SECRETS)


def test_a_warning_is_told_once_at_each_stage(sun, webhook, mailbox):
    notify = "--notify", webhook.url, "--notify", mailbox.url
    assert is_quiet(sun.run(*notify))
    sun.flare(over=False)
    done = sun.run(*notify)
    [(probability,)] = rows(sun.db, "select probability from forecasts where warning")
    [sent], [mail] = webhook.messages, mailbox.messages
    assert (done.exit_code, done.stderr) == (0, f"{sent['title']}\n{sent['message']}\n\n")
    assert mail["subject"] == sent["title"] and "the X9.0 flare of 2025-03-10 11:30" in done.stderr
    for words in f"How likely: {probability:.0%}", "moved by flux x", "by 2025-03-13 11:30 UTC":
        assert words in sent["message"] and words in mail.get_body("plain").get_content()

    sun.flare()  # It ends, which revises the forecast.
    assert is_quiet(sun.run(*notify))
    assert column(sun.db, "select revisions from forecasts where warning") == [1]
    sun.type_ii()
    assert "(radio stage)" in sun.run(*notify).stderr
    flarecat.train(db=sun.db)
    assert is_quiet(sun.run(*notify))
    assert column(sun.db, "select model_id from forecasts where warning order by 1") == [1, 2]
    assert len(webhook.messages) == len(mailbox.messages) == 2


@on_a_file
def test_a_flare_that_is_merged_into_another_is_not_told_again(sun):
    sun.flare()
    assert "Proton warning" in sun.run().stderr
    with store.writing(sun.db) as session:
        [old_id] = session.new_ids("flare")
        session.execute(
            f"insert into flare_ids select * replace ({old_id} as flare_id) from flare_ids "
            "where flare_id = (select flare_id from notices); "
            f"update notices set flare_id = {old_id}"
        )
    assert is_quiet(sun.run())


@on_a_file
@pytest.mark.parametrize("style", ["csv", "json"])
def test_a_notice_leaves_stdout_to_the_data(sun, style):
    sun.flare()
    flarecat.ingest(db=sun.db, mirror=sun.mirror)
    done = sun.cli("forecast", "--db", sun.db, "--format", style)
    read = pd.read_csv if style == "csv" else lambda text: pd.DataFrame(json.load(text))
    assert read(io.StringIO(done.stdout))["warning"].sum() == 1 and "Proton warning" in done.stderr
    revision = store.locate(sun.db).stat().st_ino, store.locate(sun.db).stat().st_mtime_ns
    assert is_quiet(sun.cli("forecast", "--db", sun.db, "--output", "out.csv"))
    assert revision == (store.locate(sun.db).stat().st_ino, store.locate(sun.db).stat().st_mtime_ns)


def test_a_failed_delivery_is_tried_again_at_that_address_alone(sun, webhook, monkeypatch):
    with Webhook() as broken:
        monkeypatch.setenv("FLARECAT_NOTIFY", f"{webhook.url}, {broken.url}")
        sun.flare()
        for broken.status, cause in (500, "status 500"), (None, "could not be reached"):
            done = sun.run()
            assert done.exit_code == 3 and "address 2 of $FLARECAT_NOTIFY (JSON)" in done.stderr
            assert cause in done.stderr and shows_no_secret(done.stderr)
            assert ("Proton warning" in done.stderr) == (broken.status == 500)
        assert pd.read_csv("forecasts.csv")["warning"].any()
        broken.status = 200
        assert is_quiet(sun.run()) and is_quiet(sun.run())
        assert len(broken.messages) == 1 and broken.messages == webhook.messages
    attempts = flarecat.sql("select * from deliveries order by started_at, delivered", db=sun.db)
    assert list(attempts["delivered"]) == [False, True, False, True]
    assert shows_no_secret(attempts.to_csv())


def test_an_overlapping_job_does_not_send_what_another_is_sending(sun, webhook):
    def second_job():
        webhook.meanwhile = lambda: None
        job = flarecat.forecast(db=sun.db, ingest=True, mirror=sun.mirror, notify=webhook.url)
        others.append(job.attrs)

    others, webhook.meanwhile = [], second_job
    sun.flare()
    first = flarecat.forecast(db=sun.db, ingest=True, mirror=sun.mirror, notify=[webhook.url])
    assert others == [{"notices": [], "failures": [], "exit_code": 0}]
    assert first.attrs["notices"] == ["{title}\n{message}".format(**m) for m in webhook.messages]
    assert len(webhook.messages) == 1


@on_a_file
def test_what_a_killed_job_had_claimed_is_sent_later_but_not_for_ever(sun, webhook, monkeypatch):
    sun.flare()
    with monkeypatch.context() as killed:
        killed.setattr(deliveries, "deliver", lambda *_: [])
        sun.run("--notify", webhook.url)
    sun.minute += 15
    assert is_quiet(sun.run("--notify", webhook.url)) and len(webhook.messages) == 1
    sun.minute += 72 * 60
    assert is_quiet(sun.run("--notify", f"{webhook.url}/another")) and len(webhook.messages) == 1


@on_a_file
def test_only_the_latest_flares_are_told_of(sun, webhook):
    sun.flare()
    sun.flare(-4 * 24 * 60)
    for options in (
        ["--since", "2025-03-01"],
        ["--as-of", "2025-03-10T12:30"],
        ["--class", "X9", "--start", "2025-03-10T12:00", "--position", "W55"],
    ):
        assert is_quiet(sun.run("--notify", webhook.url, *options))
        assert pd.read_csv("forecasts.csv")["warning"].any() and not webhook.messages
    sun.run("--notify", webhook.url)
    assert len(webhook.titles) == 1 and "2025-03-10" in webhook.titles[0]


@pytest.mark.parametrize(
    "url",
    [
        "",
        SECRETS[1],
        f"https://127.0.0.1/{SECRETS[1]}",
        f"nothing://me:{SECRETS[0]}@127.0.0.1",
        f"json://me:{SECRETS[0]}@[/{SECRETS[1]}",
        f"json://127.0.0.1/{SECRETS[1]}?method=none",
    ],
)
def test_a_bad_url_is_refused_before_anything_is_done(cli, url, tmp_path, caplog):
    caplog.set_level(1)
    done = cli("forecast", "--ingest", "--mirror", tmp_path, "--notify", url)
    assert done.exit_code == 2 and "address 1 of --notify is no URL" in done.stderr
    with pytest.raises(flarecat.UsageError) as error:
        flarecat.forecast(notify=url)
    assert shows_no_secret(
        done.stderr + caplog.text + "".join(traceback.format_exception(error.value))
    )
    assert not list(tmp_path.iterdir())


def test_a_url_without_its_option_is_not_echoed(cli, webhook):
    done = cli("forecast", "--notify", webhook.url, webhook.url)
    assert done.exit_code == 2 and shows_no_secret(done.stderr)


def test_the_missing_extra_is_named(cli, webhook, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    done = cli("forecast", "--notify", webhook.url)
    assert done.exit_code == 1 and "`notify` extra" in done.stderr
    monkeypatch.setenv("FLARECAT_NOTIFY", " ")
    assert addresses(None) == []


@pytest.mark.parametrize("status", [200, 403, None])
def test_no_library_logs_the_url(webhook, caplog, status):
    caplog.set_level(1)
    webhook.status = status
    [address] = addresses(webhook.url)
    failure = address.send("title", "body")
    assert (failure is None) == (status == 200) and not caplog.records
    assert shows_no_secret(f"{address} {address!r} {address.key} {failure}")
    logging.getLogger("urllib3").debug("heard again")
    assert caplog.messages == ["heard again"]


def test_text_stays_text(webhook, mailbox):
    text = '<script>alert("&")</script> \\n :smile: {title} é'
    for url in webhook.url, mailbox.url, f"{mailbox.url}&format=html":
        assert Address(url, "it").send("<b>title</b>", text) is None
    assert webhook.messages[0]["message"] == text
    assert mailbox.messages[0].get_body("plain").get_content().strip() == text
    page = mailbox.messages[1].get_body("html").get_content()
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert {mail["subject"] for mail in mailbox.messages} == {"<b>title</b>"}


@on_a_file
def test_sensitive_warnings_reach_only_those_who_ask_and_hide_no_later_warning(sun, webhook):
    sun.flare(goes_class="M4.0", flux=4e-5, over=False)
    assert is_quiet(sun.run())
    assert sun.run("--sensitive").stderr.startswith("Sensitive proton warning")
    assert is_quiet(sun.run("--sensitive")) and is_quiet(sun.run("--notify", webhook.url))
    sun.flare()
    assert sun.run("--sensitive", "--notify", webhook.url).stderr.startswith("Proton warning")
    assert [title.split()[0] for title in webhook.titles if "11:30" in title] == [
        "Sensitive",
        "Proton",
    ]


def test_a_warning_after_the_onset_expects_none():
    flare = {"target": "spe", "probability": 0.5, "start_time": NOON, "issued_at": NOON}
    _, body = wording.of_warning(defaultdict(bool, flare), [{"onset_time": NOON}])
    assert "When: an event has already begun, at 2025-03-10 12:00" in body


def test_a_temperature_that_could_not_be_judged_is_not_called_unknown():
    flare = {"target": "spe", "probability": 0.5, "start_time": NOON, "tmax_mk": 16.8}
    flare |= {"tmax_kind": "final", "missing_inputs": "fluence,temperature"}
    _, body = wording.of_warning(defaultdict(bool, flare, window_end=NOON, issued_at=NOON), [])
    assert "Tmax: 16.8 MK, final. It was not used" in body and "Not known: fluence.\n" in body

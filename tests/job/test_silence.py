"""Feeds that stop changing: a silent proton flux is told, and a quiet Sun is still watched."""

from tests.conftest import on_a_file
from tests.lists import column


def test_each_silence_of_the_flux_is_told_once(sun, webhook):
    def told_at(minute):
        sun.minute = minute - 1
        done = sun.run("--notify", webhook.url)
        assert done.exit_code == 0
        return done.stderr.partition("\n")[0]

    sun.protons()
    assert told_at(90) == ""
    assert told_at(91) == "Proton flux silent since 2025-03-10 12:30 UTC"
    assert told_at(300) == ""
    sun.protons()
    assert told_at(400) == "Proton flux silent since 2025-03-10 17:00 UTC"
    assert len(webhook.messages) == 2


@on_a_file
def test_an_unchanged_flare_feed_is_watching_until_it_is_a_week_old(sun):
    def watched_until_after_run_at(minute):
        sun.minute = minute - 1
        assert sun.run().exit_code == 0
        return column(sun.db, "select max(end_time) from coverage where source = 'swpc-live'")[0]

    assert watched_until_after_run_at(31) == sun.time(31)
    assert watched_until_after_run_at(1500) == sun.time(1500)
    assert watched_until_after_run_at(1505) == sun.time(1500)  # It is stored again hourly.
    assert watched_until_after_run_at(7 * 1440) == sun.time(1500)

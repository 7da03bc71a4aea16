"""Feeds that stop changing: a silent proton flux is told, and a quiet Sun is still watched."""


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

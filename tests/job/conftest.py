import json
from datetime import datetime, timedelta

import pytest

import flarecat
from flarecat_ingest.fetching.download import mirror_path
from flarecat_ingest.series.xrays.products import FEEDS
from flarecat_ingest.series.xrays.response import URL as RESPONSE_URL
from flarecat_ingest.simulation.publishers import write_mirror
from flarecat_ingest.simulation.sun import simulate_flares
from flarecat_ingest.sources import swpc_events, swpc_live
from tests import proton_feeds
from tests.conftest import place
from tests.eruption_lists import feed_row
from tests.ingest.xrs import made
from tests.lists import live_feed
from tests.receivers import Webhook, mail_server

NOON = datetime(2025, 3, 10, 12)


class Sun:
    """A trained catalogue, today's feeds, and a clock. Times are minutes after NOON."""

    def __init__(self, db, publisher, cli):
        self.db, self.publisher, self.cli = db, publisher, cli
        self.mirror, self.minute = publisher.root, 30
        self._flares, self._reports = {}, []
        self.flare(-600, "C1.0", 1e-6)

    @staticmethod
    def time(minute):
        return NOON + timedelta(minutes=minute)

    def flare(self, start=-60, goes_class="X9.0", flux=9e-4, over=True):
        """It peaks after 30 minutes, and ends after 80."""
        begin, peak, end = (self.time(start + n).isoformat() for n in (0, 30, 80))
        self._flares[start] = begin, peak, end if over else None, goes_class, flux
        self.publisher.put(swpc_live.URL, live_feed(*self._flares.values()))

    def type_ii(self, minute=-35):
        begin, end = (self.time(minute + n).isoformat() for n in (0, 15))
        self._reports.append(feed_row("RSP", begin, end, what="II/3", value="1500"))
        self.publisher.put(swpc_events.URL, json.dumps(self._reports))

    def shine(self):
        """Publish the X-rays until now: each flare is the made-up one, slower and scaled."""
        light = made.samples(self.time(0), cadence=60, before=6 * 3600, after=60 * self.minute)
        light[["short", "long"]] = made.BACKGROUND
        for start, (*_, flux) in self._flares.items():
            shape = made.samples(cadence=25, before=0, after=9000)[["short", "long"]]
            shape = (shape - list(made.BACKGROUND)) * flux / made.PEAK_FLUX_WM2
            shape.index += 6 * 60 + start
            light[["short", "long"]] += shape.reindex(light.index, fill_value=0)
        for url in FEEDS:
            self.publisher.put(url, made.live_feed(light))
        if not (response := self.publisher.root / mirror_path(RESPONSE_URL)).exists():
            made.write_response(response)

    def protons(self, *levels):
        """Publish the flux until now: quiet, and then each (minute, pfu) from that minute on."""
        minutes = range(-12 * 60, self.minute, 5)
        steps = [(minutes[0], proton_feeds.QUIET), *levels]
        flux = [[pfu for since, pfu in steps if since <= minute][-1] for minute in minutes]
        proton_feeds.publish(self.publisher, self.time(minutes[0]), flux)

    def run(self, *options):
        """The scheduled job, a minute after its last run."""
        self.minute += 1
        job = "forecast", "--ingest", "--db", self.db, "--mirror", self.mirror
        return self.cli(*job, *options, "--output", "forecasts.csv")


@pytest.fixture(scope="session")
def past_lists(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    write_mirror(simulate_flares(5000), folder)
    return folder


@pytest.fixture(scope="session")
def _trained_template(backend, past_lists, tmp_path_factory):
    with place(backend, tmp_path_factory.mktemp("trained")) as db:
        flarecat.ingest(db=db, mirror=past_lists)
        flarecat.train(db=db)
        yield db


@pytest.fixture
def sun(backend, _trained_template, publisher, cli, tmp_path, set_clock):
    with place(backend, tmp_path, _trained_template) as db:
        sun = Sun(db, publisher, cli)
        set_clock(lambda: sun.time(sun.minute))
        yield sun


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server


@pytest.fixture
def mailbox():
    with mail_server() as box:
        yield box

"""Measure new flares from SWPC's feed: `fetch_xrays` takes no lock, and `measure_live` stores."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from flarecat_catalog.period import utc_now
from flarecat_catalog.store import Database, Session, reading_if_any
from flarecat_ingest.fetching.download import Downloader, NotPublished
from flarecat_ingest.series.xrays.attempt import Attempt, attempt
from flarecat_ingest.series.xrays.curve import LightCurve
from flarecat_ingest.series.xrays.products import FEEDS, LIVE
from flarecat_ingest.series.xrays.readers import read_light_curves
from flarecat_ingest.series.xrays.response import Response, load_response
from flarecat_ingest.series.xrays.rise import Rise
from flarecat_ingest.series.xrays.stored import StoredAttempts
from flarecat_ingest.series.xrays.window import MAX_DURATION_S, Failure, ListedFlare

# A feed must begin this long before a flare, and two lists' starts of one flare differ by less.
MARGIN = timedelta(minutes=5)
REACH = FEEDS[LIVE] - MARGIN


class LiveXrays(NamedTuple):
    curves: list[LightCurve]
    response: Response
    now: datetime

    def has_news(self, session: Session) -> bool:
        """Whether `measure_live` would store anything."""
        return any(self.news(_recent(session, self.now)))

    def news(self, stored: StoredAttempts) -> Iterator[Attempt]:
        for flare in _waiting(stored, self.now):
            tried, old = self._attempt(flare), stored.current(flare)
            if tried and (old is None or not old.provisional or old.lacks(tried)):
                yield tried

    def _attempt(self, flare: ListedFlare) -> Attempt | None:
        attempts = (attempt(curve, flare, self.response, live=True) for curve in self.curves)
        best = max(filter(None, attempts), key=lambda tried: tried.merit, default=None)
        if flare.listing_failure or (best and not isinstance(best.outcome, Rise)):
            return best
        first = min(curve.seconds[0] for curve in self.curves)
        last = max(curve.seconds[-1] for curve in self.curves)
        if not (first < flare.start and flare.extended_end + MARGIN.total_seconds() < last):
            return best
        # The feed has passed the flare and lacks part of it, so it is not asked again.
        return (best or Attempt(flare, Failure.GAP, provisional=True))._replace(outcome=Failure.GAP)


def fetch_xrays(
    db: Database,
    downloader: Downloader,
    new_starts: Iterable[datetime] = (),
    now: datetime | None = None,
) -> LiveXrays | None:
    """The smallest feed that reaches every flare that needs it; None if none does.

    `new_starts` are those of flares that were downloaded, and may not be in the catalogue yet.
    """
    now = now or utc_now()
    starts = [_seconds(start) for start in new_starts if now - REACH <= start <= now]
    with reading_if_any(db) as session:
        stored = _recent(session, now) if session else None
    if stored:
        starts = [start for start in starts if not any(_holds(f, start) for f in stored.flares)]
        starts += [flare.start for flare in _waiting(stored, now)]
    if not starts:
        return None
    curves = _read_feed(downloader, timedelta(seconds=_seconds(now) - min(starts)) + MARGIN)
    response = load_response(None, downloader)
    for curve in curves:
        response.table_for(curve)  # A satellite that it lacks is refused before any write.
    return LiveXrays(curves, response, now)


def measure_live(session: Session, xrays: LiveXrays) -> int:
    """Store provisional values in a writing session, and count the flares that got them."""
    stored = _recent(session, xrays.now)
    for tried in list(xrays.news(stored)):
        # `derive` may replace it at once.
        stored.record(tried, tried.flare.start, xrays.response.sha256, fine_untried=True)
    stored.store()
    return len(stored.recorded)


def _read_feed(downloader: Downloader, reach: timedelta) -> list[LightCurve]:
    """If the right feed is missing, as in a mirror, a longer one serves, and then a shorter."""
    missing = []
    for url in sorted(FEEDS, key=lambda url: (FEEDS[url] < reach, abs(FEEDS[url] - reach))):
        try:
            with downloader.fetch(url) as path:
                return [replace(curve, sources=(url,)) for curve in read_light_curves(path)]
        except NotPublished as error:
            missing.append(error)
    raise missing[0]


def _recent(session: Session, now: datetime) -> StoredAttempts:
    return StoredAttempts(session, now - REACH, now + MARGIN)


def _waiting(stored: StoredAttempts, now: datetime) -> Iterator[ListedFlare]:
    """The flares that the feed could add to. What came from an archive is left to `derive`."""
    for flare in stored.flares:
        earlier, old = stored.attempts.get(flare.flare_id), stored.current(flare)
        if earlier and earlier.measured and not earlier.provisional:
            continue
        if old is None or old.unfinished or (math.isinf(old.cadence_s) and not old.provisional):
            is_old = _seconds(now) - flare.start > MAX_DURATION_S
            # One that is still without an end after a day stays so, and must not cost a feed a run.
            if not (flare.listing_failure and is_old):
                yield flare


def _holds(flare: ListedFlare, start: float) -> bool:
    return abs(start - flare.start) < MARGIN.total_seconds() or flare.start < start < flare.peak


def _seconds(time: datetime) -> float:
    return time.replace(tzinfo=UTC).timestamp()

"""Find the published files that hold a flare, and measure it in the best of them."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.period import utc_now
from flarecat_ingest.fetching.download import Downloader, DownloadError, NotPublished, Unreachable
from flarecat_ingest.series.xrays.attempt import Attempt, attempt
from flarecat_ingest.series.xrays.curve import Floats, LightCurve, join
from flarecat_ingest.series.xrays.products import FEEDS, LIVE, Series, finest_first, minutes_first
from flarecat_ingest.series.xrays.readers import is_light_curve, read_light_curves
from flarecat_ingest.series.xrays.response import Response
from flarecat_ingest.series.xrays.window import Failure, ListedFlare, with_margin

T = TypeVar("T")

# What another satellite may have been spared, besides saturation.
INSTRUMENT_FAILURES = {Failure.ECLIPSE, Failure.GAP, Failure.CONTRADICTS_CLASS}
# A file fetched sooner after its day may have grown since.
COMPLETE_AFTER = timedelta(days=3)
# A year's file is fetched no more often than this while it grows. Daily files bridge the rest.
YEAR_REFETCHED_AFTER = timedelta(days=30)
MAX_HOST_ERRORS = 3


def days_of(flare: ListedFlare) -> list[date]:
    first, last = (datetime.fromtimestamp(t, UTC).date() for t in (flare.start, flare.extended_end))
    return [first + timedelta(days) for days in range((last - first).days + 1)]


class Found(NamedTuple):
    """What the archives gave for one flare."""

    attempt: Attempt | None
    curve: LightCurve | None
    complete: bool  # No file that should have been tried was out of reach, and none was live.


class Batch:
    """Flares that share daily files: the times to read of those, and the ones read so far."""

    def __init__(self, spans: Floats | None) -> None:
        self.spans = spans
        self.opened: dict[tuple[Series, date], list[LightCurve]] = {}


class Archives:
    """Shared by threads, which download one at a time, and read and measure side by side.

    Of a yearly file only `spans` are read, once, and kept. `now` is in seconds since 1970.
    """

    def __init__(self, downloader: Downloader, response: Response, spans: Floats, now: float):
        self.errors: dict[str, FlarecatError] = {}
        self.year_of: dict[str, int] = {}  # For each yearly file that was asked for.
        self._downloader, self._response, self._spans, self._now = downloader, response, spans, now
        self._lock = threading.RLock()
        self._file_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._kept: dict[str, list[Any]] = {}
        self._yearly_urls: dict[tuple[Series, int], str | None] = {}
        self._errors_in_a_row: Counter[str] = Counter()
        self._answered = False

    def search(self, flare: ListedFlare, batch: Batch, fine: bool) -> Found:
        """The first uncensored measurement, else the best of the other attempts."""
        found: list[tuple[Attempt, LightCurve]] = []
        seen, skipped, days = set(), set(), days_of(flare)
        for series in finest_first(days[0].year) if fine else self._route(flare):
            if series.satellite in seen:
                continue
            product = series.satellite, series.product  # Its yearly and daily files are alike.
            try:
                parts = [with_margin(curve, flare) for curve in self._curves(series, days, batch)]
            except _Skipped:
                skipped.add(product)
                continue
            if not (parts := [part for part in parts if len(part)]):
                continue
            curve = join(parts) if len(parts) > 1 else parts[0]
            if not (tried := attempt(curve, flare, self._response)):
                continue
            found.append((tried, curve))
            if series.yearly and tried.outcome is Failure.GAP and curve.faults[-1]:
                continue  # The file may be padded to the year's end.
            seen.add(series.satellite)
            skipped.discard(product)
            if not (tried.saturated or tried.outcome in INSTRUMENT_FAILURES):
                break
        complete = not skipped
        if not found or (not seen and self._now - flare.start < FEEDS[LIVE].total_seconds()):
            try:
                for curve in self._keep(LIVE, lambda: self._read(LIVE, None, None)):
                    if tried := attempt(curve, flare, self._response, live=True):
                        found, complete = [(tried, curve), *found], False
            except _Skipped:
                complete = False
        if not found:
            return Found(None, None, complete)
        best, curve = max(found, key=lambda pair: pair[0].merit)
        saturated = any(tried.saturated for tried, _ in found)
        return Found(best._replace(saturated_elsewhere=saturated), curve, complete)

    def first_yearly(self, flare: ListedFlare) -> str | None:
        """The address of the yearly file that a search would begin with, if there is one."""
        day, route = days_of(flare)[0], self._route(flare)
        with suppress(_Skipped):
            for series in route if route and route[0].yearly else ():
                if series.yearly and (url := self._yearly_url(series, day)):
                    return url
        return None

    def read_ahead(self, url: str | None) -> None:
        """Have a file of `first_yearly` ready. A search then learns of any error."""
        if url:
            with suppress(_Skipped):
                self._year(url)

    def _route(self, flare: ListedFlare) -> list[Series]:
        age = timedelta(seconds=self._now - flare.start)
        return minutes_first(days_of(flare)[0].year, min(age, FEEDS[LIVE]).days)

    def _curves(self, series: Series, days: list[date], batch: Batch) -> Iterator[LightCurve]:
        if series.yearly:
            for url in dict.fromkeys(self._yearly_url(series, day) for day in days):
                yield from self._year(url) if url else ()
            return
        for day in days:
            if (series, day) not in batch.opened:
                batch.opened[series, day] = self._day(series, day, batch.spans)
            yield from batch.opened[series, day]

    def _url(self, series: Series, day: date) -> str | None:
        folder = series.folder(day)
        names = self._keep(folder, lambda: self._list(folder))
        return folder + name if names and (name := series.newest(day, names)) else None

    def _yearly_url(self, series: Series, day: date) -> str | None:
        if (series, day.year) not in self._yearly_urls:
            if url := self._url(series, day):
                self.year_of[url] = day.year
            self._yearly_urls[series, day.year] = url
        return self._yearly_urls[series, day.year]

    def _year(self, url: str) -> list[LightCurve]:
        whole_after = datetime(self.year_of[url] + 1, 1, 1) + YEAR_REFETCHED_AFTER
        fresh_after = min(whole_after, utc_now() - YEAR_REFETCHED_AFTER)
        return self._keep(url, lambda: self._read(url, fresh_after, self._spans))

    def _day(self, series: Series, day: date, spans: Floats | None) -> list[LightCurve]:
        if (url := self._url(series, day)) is None:
            return []
        whole_after = datetime.combine(day, time()) + COMPLETE_AFTER
        # A flare across midnight has two threads want one file; the second finds it cached.
        with self._file_locks[url]:
            return self._guarded(url, lambda: self._read(url, whole_after, spans))

    def _list(self, folder: str) -> list[str]:
        with self._lock:
            # Asked under the lock, so that threads which were waiting spare a failing host too.
            return self._guarded(folder, lambda: self._downloader.listing(folder))

    def _read(
        self, url: str, fresh_after: datetime | None, spans: Floats | None
    ) -> list[LightCurve]:
        with ExitStack() as fetched:
            with self._lock:
                path = fetched.enter_context(self._downloader.fetch(url, fresh_after))
            try:
                curves = read_light_curves(path, spans=spans)
                return [replace(curve, sources=(url,)) for curve in curves]
            except FlarecatError as error:
                # A server's error page will pass. A file that was published damaged will not.
                kind = _Damaged if is_light_curve(path) else DownloadError
                raise kind(str(error).replace(str(path), url)) from None

    def _keep(self, url: str, get: Callable[[], list[T]]) -> list[T]:
        with self._file_locks[url]:
            if url not in self._kept:
                self._kept[url] = self._guarded(url, get)
            return self._kept[url]

    def _guarded(self, url: str, get: Callable[[], list[T]]) -> list[T]:
        """Nothing if it is not published. An error is noted, and a failing host left alone."""
        host = urlsplit(url).netloc
        if isinstance(self.errors.get(url), _Damaged):
            return []
        if url in self.errors or self._errors_in_a_row[host] >= MAX_HOST_ERRORS:
            raise _Skipped
        try:
            found = get()
        except NotPublished:
            found = []
        except _Damaged as error:
            self.errors[url], found = error, []
        except DownloadError as error:
            if isinstance(error, Unreachable) and not self._answered:
                raise
            with self._lock:
                self.errors[url] = error
                if url not in self.year_of:  # Too large a yearly file must not bar the daily ones.
                    self._errors_in_a_row[host] += 1
            raise _Skipped from None
        self._answered, self._errors_in_a_row[host] = True, 0
        return found


class _Damaged(FlarecatError):
    """Reported, and then as good as not published."""


class _Skipped(Exception):
    """A file or folder could not be had in this run."""

"""Fetch and read the files of one source after another. Nothing is stored here."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log, track
from flarecat_ingest.fetching.download import (
    FOREVER,
    Downloader,
    DownloadError,
    NotPublished,
    Unreachable,
)
from flarecat_ingest.reading.files import read_bytes
from flarecat_ingest.sources import SOURCES
from flarecat_ingest.sources.base import Part, Source
from flarecat_ingest.storing.files import Outcome, ReadFile, StoredFiles, read_published
from flarecat_ingest.updating import damage, live_feeds

_FAILED_DOWNLOADS_BEFORE_GIVING_UP = 3
_NEW_PARTS_OF_FOLLOWERS = 12
_FEED_OVERLAP = timedelta(minutes=30)  # A feed's newest samples may yet be revised.


@dataclass
class Puller:
    db: store.Database
    downloader: Downloader
    period: tuple[datetime, datetime]
    force: bool = False
    sources_were_named: bool = False
    stored: StoredFiles = field(default_factory=dict)
    files: list[ReadFile] = field(default_factory=list)
    """The new and revised files read so far."""

    def expects(self, source: Source, part: str | None = None) -> bool:
        """Whether a server that lacks this has lost something. A folder may be any subset."""
        if not self.downloader.is_remote:
            return False
        if part:
            return (source.name, part, None) in self.stored
        return any(file.source == source.name for file in self.stored.values())

    def pull(self, source: Source) -> Outcome:
        """Read the source's new files, and say why some failed. Raises if it has none at all."""
        outcome = Outcome(source.name)
        try:
            parts = self._wanted_parts(source)
        except NotPublished:
            raise
        except FlarecatError as error:
            return Outcome(source.name, message=str(error))
        errors: list[FlarecatError] = []
        missing: list[NotPublished] = []
        failed_downloads = 0
        for part in track(parts, source.name, len(parts)):
            try:
                outcome.notice = self._read_or_fall_back(source, part) or outcome.notice
                failed_downloads = 0
            except NotPublished as error:
                missing.append(error)
                required = self.downloader.mirror is None and not part.may_be_missing
                if required or self.expects(source, part.name):
                    errors.append(error)
            except FlarecatError as error:
                errors.append(error)
                failed_downloads += isinstance(error, DownloadError)
                gave_up = failed_downloads == _FAILED_DOWNLOADS_BEFORE_GIVING_UP
                if gave_up or isinstance(error, Unreachable):
                    break
        if parts and len(missing) == len(parts):
            raise missing[0]
        more = f" (and {len(errors) - 1} more files)" if len(errors) > 1 else ""
        outcome.message = f"{errors[0]}{more}" if errors else None
        return outcome

    def _wanted_parts(self, source: Source) -> list[Part]:
        first, stop = self.period
        leaders = () if self.sources_were_named else source.follows
        first = max([first, *map(self._last_time_of, leaders)])
        parts = source.parts(self.downloader)
        wanted = [p for p in parts if not p.span or (p.span[0] < stop and first < p.span[1])]
        if leaders and self.downloader.is_remote:
            # The leader may be years behind, or out of reach. Later runs fetch the rest.
            new = [part for part in wanted if (source.name, part.name, None) not in self.stored]
            taken = sum(
                bool(SOURCES[file.source].follows) and file.key not in self.stored
                for file in self.files
            )
            later = new[: -max(1, _NEW_PARTS_OF_FOLLOWERS - taken)]
            wanted = [part for part in wanted if part not in later]
        return wanted

    def _last_time_of(self, source: Source) -> datetime:
        ends = [file.last_time for file in self.stored.values() if file.source == source.name]
        ends += [file.covered()[1] for file in self.files if file.source == source.name]
        return max(filter(None, ends), default=datetime.min)

    def _read_or_fall_back(self, source: Source, part: Part) -> str | None:
        """Returns a notice, such as that the file has moved and its pinned version stands in."""
        if part.shorter:
            return self._read_enough_of(source, part)
        try:
            return self._read(source, part)
        except NotPublished as moved:
            if not part.pinned_url:
                raise
            try:
                self._read(source, replace(part, url=part.pinned_url, fresh_after=FOREVER))
            except NotPublished:
                raise moved from None
        return f"{part.url} has moved, so the pinned version, or a later stored one, is used"

    def _read_enough_of(self, source: Source, feed: Part) -> str | None:
        """The shortest version that reaches back to what is stored, or else the next best."""
        new = utc_now() - self._last_time_of(source) + _FEED_OVERLAP
        enough = [url for reach, url in feed.shorter if reach >= new and not self.force]
        too_short = [url for _, url in reversed(feed.shorter) if url not in enough]
        missing = []
        for url in *enough, feed.url, *too_short:
            try:
                return self._read(source, replace(feed, url=url))
            except NotPublished as error:
                missing.append(error)
        raise missing[0]

    def _read(self, source: Source, part: Part) -> str | None:
        """Add the part to `files` if it is new or revised. Returns a notice, if there is one."""
        stored = self.stored.get((source.name, part.name, None))
        is_current = stored is not None and stored.reader_version >= source.version
        is_fallback = part.url == part.pinned_url
        fresh_after = None if self.force else part.fresh_after
        if is_current and fresh_after == FOREVER and self.downloader.is_remote and not is_fallback:
            return None
        with self.downloader.fetch(part.url, fresh_after) as path:
            try:
                data = read_bytes(path)
                sha256 = hashlib.sha256(data).hexdigest()
                is_same = stored is not None and stored.sha256 == sha256
                is_unchanged = is_current and is_same
                if source.live and stored and live_feeds.has_watched_on(source, stored):
                    is_unchanged = False
                if is_unchanged and not (self.force and source.live):
                    return None
                if part.git_blob:
                    damage.check_pin(part.git_blob, data)
                file = read_published(source, part.name, part.url, data, part.span)
                if is_fallback and stored and len(file.parsed.records) <= stored.records:
                    return None
                if source.live:
                    return self._take_feed(file, is_unchanged)
                can_withdraw = file.parsed.samples is None
                if can_withdraw and not (self.force or is_same):
                    damage.check_not_shrunk(file, stored)
                    if is_current:
                        with store.reading(self.db) as session:
                            damage.check_not_hollowed(session, file)
            except FlarecatError as error:
                place = self.downloader.shown(part.url) if self.downloader.is_remote else path
                raise FlarecatError(f"{place}: {error}") from None
        self.files.append(file)
        return None

    def _take_feed(self, feed: ReadFile, is_unchanged: bool) -> str | None:
        """`force` lets a version that looks damaged withdraw records, even once it is stored."""
        mended, last_notice = None, None
        if feed.key in self.stored:
            with store.reading(self.db) as session:
                mended = live_feeds.made_harmless(session, feed)
                last_notice = session.value(
                    "select notice from source_outcomes where source = $1 and outcome = 'stored' "
                    "order by run_id desc limit 1",
                    feed.source,
                )
        if mended and not self.force:
            harmless, notice = mended
            self.files.append(harmless)
            if not last_notice:  # A job that runs every few minutes says it once.
                log.warning("%s: %s.", feed.source, notice)
            return notice
        if mended or not is_unchanged:
            self.files.append(feed)
        return None

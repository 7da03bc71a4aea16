"""`ingest`: bring the catalogue up to date with the publishers."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.location import without_password
from flarecat_catalog.period import Day, period, utc_now
from flarecat_catalog.progress import track
from flarecat_ingest.fetching.download import (
    FOREVER,
    Downloader,
    DownloadError,
    NotPublished,
    Unreachable,
)
from flarecat_ingest.reading.records import Parsed
from flarecat_ingest.reading.tables import read_bytes
from flarecat_ingest.sources import SOURCES
from flarecat_ingest.sources.base import Part, Source
from flarecat_ingest.storing import runs
from flarecat_ingest.storing.runs import Outcome, ReadFile

_FAILED_DOWNLOADS_BEFORE_GIVING_UP = 3


@dataclass
class Ingested:
    """What `ingest` did. `absent` names the sources that the mirror does not hold."""

    outcomes: list[Outcome] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.message]

    def __str__(self) -> str:
        absent = [f"Not in the mirror: {', '.join(self.absent)}"] if self.absent else []
        return "\n".join([*map(str, self.outcomes), *absent])


class _Stored(NamedTuple):
    sha256: str
    read_at: datetime
    records: int
    last_row_hash: str | None


def ingest(
    sources: Sequence[str] | str = (),
    *,
    db: store.Database = None,
    mirror: str | os.PathLike[str] | None = None,
    cache: str | os.PathLike[str] | None = None,
    since: Day = None,
    until: Day = None,
    force: bool = False,
    simulated: bool = False,
) -> Ingested:
    """Fetch what is new or revised, store it, and merge and label anew.

    Without `sources`, takes the default ones, or all that `mirror` holds. `since` and `until`
    choose files, each of which is stored whole. `force` rechecks settled files and accepts a list
    that has shrunk. A failed source is reported in the result; if nothing succeeds, that is raised.
    """
    started_at = utc_now()
    named = [sources] if isinstance(sources, str) else list(sources)
    chosen = _choose(named, from_mirror=mirror is not None)
    puller = _Puller(Downloader(mirror, cache), period(since, until), force)
    catalogue_exists = store.exists(db)
    if catalogue_exists:
        with store.reading(db) as session:
            if session.value("select simulated from catalog_info") and not simulated:
                raise FlarecatError("this catalogue is simulated; keep real data in another --db")
            puller.stored = _stored_files(session)

    result = Ingested()
    for source in chosen:
        try:
            result.outcomes.append(Outcome(source.name, message=puller.pull(source)))
        except NotPublished as error:
            if mirror is None or named or puller.expects(source):
                result.outcomes.append(Outcome(source.name, message=str(error)))
            else:
                result.absent.append(source.name)
    if not result.outcomes:
        raise FlarecatError(
            f"the mirror {without_password(str(mirror))} holds none of the sources in that period; "
            "it should have a folder for each publisher's host, such as www.ngdc.noaa.gov"
        )

    hopeless = not puller.files and len(result.failed) == len(result.outcomes)
    if catalogue_exists or not hopeless:
        with store.writing(db) as session:
            # Another job may have stored the same file, or a later version, in the meantime.
            now_stored = _stored_files(session) if puller.files else {}
            files = [file for file in puller.files if _is_news(file, now_stored)]
            runs.store_run(
                session, "demo" if simulated else "ingest", started_at, files, result.outcomes
            )
    if hopeless:
        raise FlarecatError(_summary_of_failures(result.failed, puller.downloader))
    return result


@dataclass
class _Puller:
    downloader: Downloader
    period: tuple[datetime, datetime]
    force: bool
    stored: dict[tuple[str, str], _Stored] = field(default_factory=dict)
    files: list[ReadFile] = field(default_factory=list)

    def expects(self, source: Source, part: str | None = None) -> bool:
        """Whether a server that lacks this has lost something. A folder may be any subset."""
        if not self.downloader.is_remote:
            return False
        if part:
            return (source.name, part) in self.stored
        return any(name == source.name for name, _ in self.stored)

    def pull(self, source: Source) -> str | None:
        """Read the source's new files. Returns why some failed; raises if it has none at all."""
        try:
            parts = [part for part in source.parts(self.downloader) if self._wanted(part)]
        except NotPublished:
            raise
        except FlarecatError as error:
            return str(error)
        errors: list[FlarecatError] = []
        missing: list[NotPublished] = []
        failed_downloads = 0
        for part in track(parts, source.name, len(parts)):
            try:
                self._read(source, part)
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
        return f"{errors[0]}{more}" if errors else None

    def _wanted(self, part: Part) -> bool:
        return not part.span or (part.span[0] < self.period[1] and self.period[0] < part.span[1])

    def _read(self, source: Source, part: Part) -> None:
        stored = self.stored.get((source.name, part.name))
        fresh_after = None if self.force else part.fresh_after
        if stored and fresh_after == FOREVER and self.downloader.is_remote:
            return
        with self.downloader.fetch(part.url, fresh_after) as path:
            try:
                data = read_bytes(path)
                sha256 = hashlib.sha256(data).hexdigest()
                if stored and stored.sha256 == sha256:
                    return
                _check_pin(part, data)
                parsed = source.parse(data)
                if not source.rolling and not self.force:
                    _check_not_shrunk(part, parsed, stored)
            except FlarecatError as error:
                place = self.downloader.shown(part.url) if self.downloader.is_remote else path
                raise FlarecatError(f"{place}: {error}") from None
        identity = (source.name, source.name, part.name, part.url, sha256)
        self.files.append(ReadFile(*identity, parsed, part.span, source.rolling))


def _choose(named: list[str], *, from_mirror: bool) -> list[Source]:
    wanted = {name.lower() for name in named}
    if unknown := sorted(wanted - set(SOURCES)):
        raise UsageError(f"unknown source {unknown[0]!r}; the sources are {', '.join(SOURCES)}")
    return [
        source
        for source in SOURCES.values()
        if (source.name in wanted if named else from_mirror or source.by_default)
    ]


def _stored_files(session: store.Session) -> dict[tuple[str, str], _Stored]:
    rows = session.rows(
        f"select source, part, {', '.join(_Stored._fields)} from source_files where is_current"
    )
    return {(source, part): _Stored(*rest) for source, part, *rest in rows}


def _is_news(file: ReadFile, stored_files: dict[tuple[str, str], _Stored]) -> bool:
    stored = stored_files.get((file.source, file.part))
    return not stored or (stored.sha256 != file.sha256 and stored.read_at <= file.read_at)


def _check_pin(part: Part, data: bytes) -> None:
    if part.git_blob:
        blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        if blob != part.git_blob:
            raise FlarecatError(f"the checksum is {blob}, not the pinned {part.git_blob}")


def _check_not_shrunk(part: Part, parsed: Parsed, stored: _Stored | None) -> None:
    """Refuse a version that looks emptied or cut, since it would withdraw sound records."""
    had, has = (stored.records if stored else 0), len(parsed.records)
    if not has and not part.span:
        raise FlarecatError("the list is empty")
    if stored and has < had:
        lost_its_end = stored.last_row_hash not in set(map(runs.row_checksum, parsed.raws))
        if lost_its_end or had - has > max(2, had / 10):
            raise FlarecatError(
                f"it has {has} records where the stored version has {had}, so it may be cut short. "
                "If the publisher really withdrew them, ingest with --force."
            )


def _summary_of_failures(failed: list[Outcome], downloader: Downloader) -> str:
    if {each.message for each in failed} == {str(Unreachable(h)) for h in downloader.unreachable}:
        return str(Unreachable(*downloader.unreachable))
    return "\n".join(f"{outcome.source}: {outcome.message}" for outcome in failed)

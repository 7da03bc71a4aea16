"""`ingest`: bring the catalogue up to date with the publishers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.info import is_simulated
from flarecat_catalog.paths import FilePath
from flarecat_catalog.period import Day, period, utc_now
from flarecat_ingest.fetching.download import Downloader, NotPublished, Unreachable
from flarecat_ingest.sources import SOURCES
from flarecat_ingest.sources.base import Source
from flarecat_ingest.storing.files import Outcome, ReadFile, StoredFiles, stored_files
from flarecat_ingest.storing.runs import store_run
from flarecat_ingest.updating.puller import Puller
from flarecat_ingest.updating.rereading import READ_AGAIN, is_outdated, outdated_counts, read_again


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


@dataclass
class Pulled:
    """What a run has downloaded, and not yet stored."""

    puller: Puller
    result: Ingested
    started_at: datetime
    simulated: bool
    is_worth_storing: bool
    failure: str | None
    """Why nothing at all could be read."""

    def store(self, session: store.Session, *, only_once: bool = False) -> Ingested:
        """Store and merge the files. Unless `only_once`, a dropped transaction can be redone."""
        _check_not_mixed(session, self.simulated)  # Another job may have filled it meanwhile.
        now_stored = stored_files(session, {file.source for file in self.puller.files})
        files = [
            file for file in self.puller.files if _is_news(file, self.puller.stored, now_stored)
        ]
        outcomes = [replace(outcome) for outcome in self.result.outcomes]
        command = "demo" if self.simulated else "ingest"
        store_run(session, command, self.started_at, files, outcomes, free_records=only_once)
        return replace(self.result, outcomes=outcomes)


def ingest(
    sources: Sequence[str] | str = (),
    *,
    db: store.Database = None,
    mirror: FilePath | None = None,
    cache: FilePath | None = None,
    since: Day = None,
    until: Day = None,
    force: bool = False,
) -> Ingested:
    """Fetch what is new or revised, store it, and merge and label anew.

    Without `sources`, takes the default ones, or all that `mirror` (by default $FLARECAT_MIRROR)
    holds. `since` and `until` choose files, each of which is stored whole. `force` rechecks settled
    files and accepts a list that has shrunk. A failed source is reported in the result; if nothing
    succeeds, that is raised.
    """
    named = [sources] if isinstance(sources, str) else list(sources)
    puller = Puller(db, Downloader(mirror, cache), period(since, until), force, bool(named))
    return pull_and_store(puller, named)


def pull_and_store(puller: Puller, named: list[str], *, simulated: bool = False) -> Ingested:
    """`simulated` marks the catalogue as such for good, so it must hold nothing real."""
    pulled = pull(puller, named, simulated=simulated)
    if pulled.is_worth_storing:
        with store.writing(puller.db) as session:
            result = pulled.store(session, only_once=True)
    if pulled.failure:
        raise FlarecatError(pulled.failure)
    return result


def pull(puller: Puller, named: list[str], *, simulated: bool = False) -> Pulled:
    """Download and parse what is new. This holds no lock."""
    started_at, db, mirror = utc_now(), puller.db, puller.downloader.mirror
    chosen = _choose(named, from_mirror=mirror is not None)
    with store.reading_if_any(db) as session:
        if session:
            _check_not_mixed(session, simulated)
            wanted = [*chosen, *(leader for source in chosen for leader in source.follows)]
            names = [*(source.name for source in wanted), *outdated_counts(session)]
            puller.stored = stored_files(session, names)

    result = Ingested()
    for source in chosen:
        try:
            result.outcomes.append(puller.pull(source))
        except NotPublished as error:
            if mirror is None or named or puller.expects(source):
                result.outcomes.append(Outcome(source.name, message=str(error)))
            else:
                result.absent.append(source.name)
    if not result.outcomes:
        raise FlarecatError(
            f"the mirror {mirror} holds none of the sources in that period; "
            "it should have a folder for each publisher's host, such as www.ngdc.noaa.gov"
        )
    hopeless = not puller.files and len(result.failed) == len(result.outcomes)
    # A run that fails is logged, but it neither makes a catalogue nor upgrades one.
    is_worth_storing = not hopeless or store.stored_revision(db) == store.REVISIONS[-1]
    if is_worth_storing:
        puller.files += _mended(puller)
        others = {file.source for file in puller.files} - {each.source for each in result.outcomes}
        result.outcomes += [Outcome(name, notice=READ_AGAIN) for name in sorted(others)]
    failure = _summary_of_failures(result.failed, puller.downloader) if hopeless else None
    return Pulled(puller, result, started_at, simulated, is_worth_storing, failure)


def _check_not_mixed(session: store.Session, simulated: bool) -> None:
    if is_simulated(session):
        if not simulated:
            raise FlarecatError("this catalogue is simulated; keep real data in another --db")
    elif simulated and session.value("select count(*) from source_files"):
        raise FlarecatError("this catalogue is real; keep a simulation in another --db")


def _choose(named: list[str], *, from_mirror: bool) -> list[Source]:
    wanted = {name.lower() for name in named}
    if unknown := sorted(wanted - set(SOURCES)):
        raise UsageError(f"unknown source {unknown[0]!r}; the sources are {', '.join(SOURCES)}")
    return [
        source
        for source in SOURCES.values()
        if (source.name in wanted if named else from_mirror or source.by_default)
    ]


def _mended(puller: Puller) -> list[ReadFile]:
    """The stored files that an older reader read, and that this run has not read already."""
    read = {file.key for file in puller.files}
    outdated = [
        file
        for key, file in puller.stored.items()
        if key not in read and is_outdated(file.layout, file.reader_version)
    ]
    return list(read_again(outdated, puller.downloader, puller.db))


def _is_news(file: ReadFile, before: StoredFiles, now: StoredFiles) -> bool:
    """Meanwhile another job may have stored this file or a later version, or removed an import."""
    stored = now.get(file.key)
    if not stored:
        return file.key not in before
    if stored == before.get(file.key):
        return True
    if stored.sha256 == file.sha256:
        return stored.reader_version < file.reader_version
    return stored.read_at <= file.read_at


def _summary_of_failures(failed: list[Outcome], downloader: Downloader) -> str:
    if {each.message for each in failed} == {str(Unreachable(h)) for h in downloader.unreachable}:
        return str(Unreachable(*downloader.unreachable))
    return "\n".join(f"{outcome.source}: {outcome.message}" for outcome in failed)

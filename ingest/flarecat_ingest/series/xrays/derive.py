"""Give flares their Tmax and EMmax."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from flarecat_catalog.errors import UsageError
from flarecat_catalog.paths import FilePath, FilePaths, as_paths
from flarecat_catalog.period import Day, period
from flarecat_catalog.store import Database
from flarecat_ingest.fetching.download import Downloader
from flarecat_ingest.reading.archives import with_archives_opened
from flarecat_ingest.reading.options import NO_OPTIONS, ReadOptions
from flarecat_ingest.series.xrays.from_archives import derive_from_archives
from flarecat_ingest.series.xrays.from_files import CurvesByFile, derive_from_files
from flarecat_ingest.series.xrays.products import FIRST_ONE_MINUTE_YEAR
from flarecat_ingest.series.xrays.redo import redo_outdated
from flarecat_ingest.series.xrays.response import load_response
from flarecat_ingest.series.xrays.stored import StoredAttempts
from flarecat_ingest.series.xrays.window import Failure

_YEARLY_FILES_SINCE = datetime(FIRST_ONE_MINUTE_YEAR, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class DeriveSummary:
    measured: int  # Flares measured in this run.
    failed: dict[str, int]  # Flares found unmeasurable in this run, by reason.
    unattempted: int  # Flares of the span that no light curve has covered yet.
    errors: tuple[str, ...]  # Files that could not be had.
    outdated: int = 0  # Values of an older TEBBS, kept because no light curve could redo them.
    too_early: int = 0  # Of the unattempted, those left out for being older than the yearly files.

    def __str__(self) -> str:
        told = f"Measured {self.measured:,} flares; {sum(self.failed.values()):,} could not be"
        if reasons := ", ".join(f"{count:,} {reason}" for reason, count in self.failed.items()):
            told += f" ({reasons})"
        told += f"; {self.unattempted:,} await a light curve."
        if self.too_early:
            told += (
                f" {self.too_early:,} of those, before {FIRST_ONE_MINUTE_YEAR}, take a file a day: "
                "`flarecat derive --since 1976-01-01` fetches them."
            )
        kept = f" {self.outdated:,} keep an older version's values, for want of their light curve."
        return told + kept if self.outdated else told


def derive(
    files: FilePaths = (),
    *,
    db: Database = None,
    mirror: FilePath | None = None,
    cache: FilePath | None = None,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    fine: bool = False,
    columns: Mapping[str, str] | None = None,
    satellite: int | None = None,
    date_order: str | None = None,
    time_zone: str | None = None,
    scale: str | None = None,
    jobs: int | None = None,
    response: FilePath | None = None,
) -> DeriveSummary:
    """Run TEBBS on the flares that lack it, from the given light curves or else the archives.

    `since` and `until` bound the flares' starts, and the day `until` is included. `where` is an SQL
    condition on `flares`. `fine` takes the archives' 1 to 3 s products in place of one-minute ones.
    For files that do not say so themselves, `columns` maps their column names to ours, `satellite`
    is the GOES number, `date_order` is dmy, mdy, ymd or mjd, `time_zone` is that of a table's
    times, and `scale` is true or operational. `response` is a copy of SolarSoft's response file.
    """
    paths = with_archives_opened(as_paths(files))
    options = ReadOptions(
        columns=dict(columns or {}),
        date_order=date_order,
        time_zone=time_zone,
        scale=scale,
        satellite=satellite,
    )
    if options != NO_OPTIONS and not paths:
        raise UsageError("--map, --satellite and the like describe light-curve files; name some")
    if fine and paths:
        raise UsageError("--fine chooses among the archives' files, so it takes none of yours")
    stored = StoredAttempts(db, *period(since, until), where)
    downloader = Downloader(mirror, cache)
    # Earlier flares take a file a day, gigabytes in all, so they are left until asked for.
    recent_only = downloader.is_remote and not (paths or fine or since or where)
    return derive_flares(stored, downloader, paths, options, response, jobs, fine, recent_only)


def derive_flares(
    stored: StoredAttempts,
    downloader: Downloader,
    paths: Sequence[Path],
    options: ReadOptions,
    response: FilePath | None = None,
    jobs: int | None = None,
    fine: bool = False,
    recent_only: bool = False,
    already_read: CurvesByFile | None = None,
) -> DeriveSummary:
    """`recent_only` leaves out the flares before the yearly files, unless there are no others."""
    tables, jobs, errors = load_response(response, downloader), jobs or -1, []
    recent = [flare for flare in stored.flares if flare.start >= _YEARLY_FILES_SINCE]
    wanted = recent if recent and recent_only else stored.flares
    left_out = stored.flares[: len(stored.flares) - len(wanted)]
    try:
        if paths:
            derive_from_files(paths, options, stored, tables, jobs, already_read)
        redo_outdated(stored, tables, downloader, jobs)
        if not paths:
            stored.store()  # What was redone stays, even if no archive can be reached.
            errors = derive_from_archives(wanted, stored, tables, downloader, jobs, fine)
    except KeyboardInterrupt:
        stored.store()
        raise
    recorded = [stored.attempts[flare_id] for flare_id in stored.recorded]
    listing_failures = Failure.NO_END_TIME, Failure.IMPOSSIBLE_TIMES
    if errors and all(attempt.failure in listing_failures for attempt in recorded):
        raise errors[0]
    stored.store()
    failures = Counter(attempt.failure for attempt in recorded if attempt.failure)
    return DeriveSummary(
        measured=len(recorded) - failures.total(),
        failed=dict(failures.most_common()),
        unattempted=sum(stored.current(flare) is None for flare in stored.flares),
        errors=tuple(dict.fromkeys(map(str, errors))),
        outdated=sum(each.outdated and each.measured for each in stored.attempts.values()),
        too_early=sum(stored.current(flare) is None for flare in left_out),
    )

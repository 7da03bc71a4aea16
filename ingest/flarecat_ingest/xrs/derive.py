"""Give flares their Tmax and EMmax."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from flarecat_catalog.period import Day, period
from flarecat_catalog.store import Database
from flarecat_ingest.fetching.download import Downloader
from flarecat_ingest.xrs.from_archives import derive_from_archives
from flarecat_ingest.xrs.from_files import derive_from_files
from flarecat_ingest.xrs.ledger import Ledger
from flarecat_ingest.xrs.response import load_response
from flarecat_ingest.xrs.window import Failure

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class DeriveSummary:
    measured: int  # Flares measured in this run.
    failed: dict[str, int]  # Flares found unmeasurable in this run, by reason.
    unattempted: int  # Flares of the span that no light curve has covered yet.
    errors: tuple[str, ...]  # Files that could not be had.

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.failed.items())
        return (
            f"Measured {self.measured:,} flares; {sum(self.failed.values()):,} could not be"
            f"{f' ({reasons})' if reasons else ''}; {self.unattempted:,} await a light curve."
        )


def derive(
    files: FilePath | Iterable[FilePath] = (),
    *,
    db: Database = None,
    mirror: FilePath | None = None,
    cache: FilePath | None = None,
    since: Day = None,
    until: Day = None,
    jobs: int | None = None,
    response: FilePath | None = None,
) -> DeriveSummary:
    """Run TEBBS on the flares that lack it, from the given light curves or else the archives.

    `since` and `until` bound the flares' starts, and the day `until` is included. `response` is a
    copy of SolarSoft's response file to use in place of the published one.
    """
    paths, jobs = as_paths(files), jobs or -1
    ledger = Ledger(db, *period(since, until))
    downloader = Downloader(mirror, cache)
    tables = load_response(response, downloader)
    errors = []
    try:
        if paths:
            derive_from_files(paths, ledger, tables, jobs)
        else:
            errors = derive_from_archives(ledger, tables, downloader, jobs)
    except KeyboardInterrupt:
        ledger.store()
        raise
    standings = [ledger.standings[flare_id] for flare_id in ledger.recorded]
    listing_failures = Failure.NO_END_TIME, Failure.IMPOSSIBLE_TIMES
    if errors and all(standing.failure in listing_failures for standing in standings):
        raise errors[0]
    ledger.store()
    failures = Counter(standing.failure for standing in standings if standing.failure)
    return DeriveSummary(
        measured=len(standings) - failures.total(),
        failed=dict(failures.most_common()),
        unattempted=sum(ledger.current(flare) is None for flare in ledger.flares),
        errors=tuple(dict.fromkeys(map(str, errors))),
    )


def as_paths(files: FilePath | Iterable[FilePath]) -> list[Path]:
    listed = [files] if isinstance(files, str | os.PathLike) else files
    return list(dict.fromkeys(Path(file).absolute() for file in listed))

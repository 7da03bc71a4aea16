"""`demo` and `run`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from flarecat.commands.ingest import exit_on_failures
from flarecat.commands.results import print_study
from flarecat.options import Cache, Db, Jobs, Mirror, Output
from flarecat_catalog.errors import hide_passwords
from flarecat_catalog.progress import log

if TYPE_CHECKING:
    from flarecat.workflows import Run

Repeats = Annotated[
    int | None, Option(metavar="N", help="Split at random, this many times, and not by years.")
]


def demo(
    output: Output = None,
    repeats: Repeats = None,
    db: Annotated[
        str | None,
        Option(metavar="PATH|URL", help="A catalogue of its own. Default: flarecat-demo.duckdb."),
    ] = None,
) -> None:
    """Do the whole job offline, on a simulated Sun, and train the forecaster.

    Example: flarecat demo
    """
    from flarecat.workflows import DEMO_FILE, demo

    db = db or DEMO_FILE
    _print_run(demo(db=db, output=output, repeats=repeats), db)
    log.info("Its forecasts: flarecat forecast --since 2010-01-01%s", _db_option(db))
    log.info("All of this is simulated. For real data: flarecat run")


def run(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Import these; do not download.")
    ] = None,
    mirror: Mirror = None,
    cache: Cache = None,
    output: Output = None,
    repeats: Repeats = None,
    jobs: Jobs = None,
    no_derive: Annotated[
        bool, Option("--no-derive", help="Download no light curves, and measure no temperatures.")
    ] = False,
    db: Db = None,
) -> None:
    """Do the whole job on real data: ingest, derive, study, report.

    The flares are studied on flux and timings, beside the forecaster, and split by years. If enough
    have temperatures, those flares are studied with and without them. A file like the paper's
    table is studied on the paper's ten features.

    Example: flarecat run
    """
    from flarecat.workflows import run

    done = run(
        files or (),
        db=db,
        mirror=mirror,
        cache=cache,
        output=output,
        repeats=repeats,
        jobs=jobs,
        derive=not no_derive,
    )
    _print_run(done, db)
    exit_on_failures(done.failed)


def _print_run(done: Run, db: str | None) -> None:
    print_study(done.study, brief=True)
    log.info("\nReport: %s", done.report)
    log.info("Every method and table: flarecat results %d%s", done.study.study_id, _db_option(db))


def _db_option(db: str | None) -> str:
    return f" --db {shlex.quote(hide_passwords(db))}" if db else ""

"""`ingest`, `import`, `remove` and `status`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Exit, Option

from flarecat.options import (
    Cache,
    ColumnMap,
    DateOrder,
    Db,
    Mirror,
    Since,
    TargetName,
    Until,
    Verbose,
    column_map,
)
from flarecat.printing import print_frame
from flarecat_catalog.progress import log

if TYPE_CHECKING:
    from flarecat_ingest.storing.files import Outcome


def ingest(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[SOURCE]...",
            help="Default: all but swpc and donki, or all that a mirror holds.",
        ),
    ] = None,
    mirror: Mirror = None,
    cache: Cache = None,
    since: Since = None,
    until: Until = None,
    force: Annotated[
        bool, Option("--force", help="Recheck settled files, and accept a list that has shrunk.")
    ] = False,
    verbose: Verbose = False,
    db: Db = None,
) -> None:
    """Pull what is new from the publishers.

    Without a terminal it prints only failures. Exits 3 if some sources failed and the others were
    stored.

    Example: flarecat ingest swpc donki --since 2024-05-01
    """
    from flarecat_ingest.updating.pull import ingest

    result = ingest(
        sources or (), db=db, mirror=mirror, cache=cache, since=since, until=until, force=force
    )
    if verbose or sys.stderr.isatty():
        log.info("%s", result)
    exit_on_failures(result.failed)


def exit_on_failures(failed: "list[Outcome]") -> None:
    for outcome in failed:
        log.error("Error: %s: %s", outcome.source, outcome.message)
    raise Exit(3 if failed else 0)


def import_(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Flare lists, event lists or light curves.")
    ],
    map: ColumnMap = None,
    kind: Annotated[
        str | None,
        Option(
            "--kind", metavar="KIND", help="flare, event, cme or burst. Default: by the columns."
        ),
    ] = None,
    date_order: DateOrder = None,
    time_zone: Annotated[
        str | None,
        Option(
            metavar="ZONE", help="As UTC+9 or Asia/Tokyo. Default: as the headings say, else UTC."
        ),
    ] = None,
    scale: Annotated[
        Literal["true", "operational"] | None,
        Option(help="A table's flux scale. Default: by each row's satellite, else its date."),
    ] = None,
    target: TargetName = None,
    complete: Annotated[
        bool | None,
        Option(
            "--complete/--selective",
            help="It has everything of its span, so that absence from it counts; or it has not.",
            show_default=False,
        ),
    ] = None,
    override: Annotated[
        bool, Option("--override", help="Its values and labels win over the publishers'.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what it would do, and store nothing.")
    ] = False,
    mirror: Mirror = None,
    db: Db = None,
) -> None:
    """Import local files, all or none, and say how each was understood.

    Takes any source's format, light curves, and your own tables of flares, proton events, CMEs or
    radio bursts. Light curves need the response file, from its publisher or from --mirror.

    Example: flarecat import events.csv --map began=onset_time --map parent=flare_time --target spe
    """
    options = dict(locals())
    from flarecat_ingest.importing.imports import import_files

    for each in import_files(columns=column_map(options.pop("map")), **options):
        log.info("%s", each)


def remove(
    study: Annotated[int | None, Option(metavar="N", help="A study, with all its rows.")] = None,
    import_id: Annotated[
        int | None, Option("--import", metavar="N", help="An import, as in the view `imports`.")
    ] = None,
    db: Db = None,
) -> None:
    """Take back a study or an import.

    Example: flarecat remove --import 2
    """
    import flarecat

    if (study is None) == (import_id is None):
        raise BadParameter("give either --study N or --import N")
    if import_id is not None:
        flarecat.remove_import(import_id, db=db)
    elif study is not None:
        flarecat.remove_study(study, db=db)
    log.info("Removed %s.", f"import {import_id}" if study is None else f"study {study}")


def status(db: Db = None) -> None:
    """Show coverage, freshness and integrity. Exits 1 if something is wrong.

    Example: flarecat status
    """
    from flarecat_ingest.updating.status import status

    found = status(db=db)
    print(found.summary, end="\n\n")
    print_frame(found.sources)
    if len(found.gaps):
        print("\nGaps, where no list of flares has data:")
        print_frame(found.gaps)
    for notice in found.notices:
        print(f"\nNote: {notice}")
    print("", *[f"Problem: {each}" for each in found.problems] or ["No problems found."], sep="\n")
    raise Exit(1 if found.problems else 0)

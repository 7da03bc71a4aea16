"""The whole job in one call. These join ingest and analysis, which do not know each other."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flarecat_analysis.features.flares import flare_rows
from flarecat_analysis.features.rows import require_both_classes
from flarecat_analysis.report.page import report, report_path
from flarecat_analysis.study.results import Study
from flarecat_analysis.study.running import study
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.location import locate
from flarecat_catalog.paths import FilePaths
from flarecat_catalog.progress import log
from flarecat_catalog.records.flare import Flare
from flarecat_catalog.session import quote_text
from flarecat_ingest.importing.effects import Imported
from flarecat_ingest.importing.imports import import_files
from flarecat_ingest.simulation import fill_catalogue
from flarecat_ingest.storing.files import Outcome
from flarecat_ingest.updating.pull import ingest

DEMO_FILE = "flarecat-demo.duckdb"
DEMO_FLARES = 24_000

# The forecaster reads the lists, so a study of one thermal table goes without it.
_WITH_FORECASTER = "default,forecaster,forecaster-sensitive"

Output = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Run:
    """The study, its report, and the sources that failed, if any."""

    study: Study
    report: Path
    failed: list[Outcome]


def run(
    files: FilePaths = (),
    *,
    db: store.Database = None,
    mirror: str | os.PathLike[str] | None = None,
    cache: str | os.PathLike[str] | None = None,
    output: Output = None,
    repeats: int | None = None,
    jobs: int | None = None,
) -> Run:
    """Ingest, or import `files`, then study those flares and write the report.

    The paper's table or a file like it is studied on the features `thermal`, all else on `list`.
    """
    output = output and report_path(output)
    scope: dict[str, Any] = {"features": "list"}
    failed = []
    if files:
        imported = import_files(files, db=db, mirror=mirror, check=_require_enough_to_study)
        log.info("%s", "\n".join(map(str, imported)))
        scope = _scope_of(imported)
    else:
        ingested = ingest(db=db, mirror=mirror, cache=cache)
        log.info("%s", ingested)
        failed = ingested.failed
        if any(each.source == "njit" and not each.message for each in ingested.outcomes):
            scope = {"features": "thermal", "thermal_origin": "njit", "labels": "njit"}
    methods = _WITH_FORECASTER if scope["features"] == "list" else None
    done = study(db=db, methods=methods, repeats=repeats, jobs=jobs, **scope)
    return Run(done, report(done.study_id, output, db=db), failed)


def demo(
    *,
    db: store.Database = None,
    output: Output = None,
    flares: int = DEMO_FLARES,
    repeats: int | None = None,
) -> Run:
    """Simulate a solar cycle, then ingest, study and report it, in a catalogue of its own.

    `db` defaults to flarecat-demo.duckdb, whatever $FLARECAT_DB says.
    """
    db, output = db or DEMO_FILE, report_path(output or "simulated-report.html")
    if store.exists(db):
        with store.reading(db) as session:
            if not session.value("select simulated from catalog_info"):
                raise FlarecatError(
                    f"{locate(db)} is a real catalogue; give demo a --db of its own"
                )
    else:
        log.info("Simulating %s flares in %s", f"{flares:,}", locate(db))
        fill_catalogue(db, flares=flares)
    done = study(db=db, methods=_WITH_FORECASTER, repeats=repeats)
    return Run(done, report(done.study_id, output, db=db), [])


def _scope_of(imported: list[Imported]) -> dict[str, Any]:
    """The options of a study of just these files."""
    if thermal := [each for each in imported if each.layout == "njit"]:
        if len({each.source for each in thermal}) > 1:
            raise UsageError("a study does not mix thermal tables; give `run` one at a time")
        source, records = thermal[0].source, thermal[0].parsed.records
        labelled = any(isinstance(row, Flare) and row.stated_spe is not None for row in records)
        return {
            "features": "thermal",
            "thermal_origin": source,
            "labels": source if labelled else None,
        }
    lists = {
        quote_text(each.source)
        for each in imported
        if any(isinstance(row, Flare) for row in each.parsed.records[:1])
    }
    reported = f"select flare_id from flare_history where source in ({', '.join(sorted(lists))})"
    return {"features": "list", "where": f"flare_id in ({reported})" if lists else None}


def _require_enough_to_study(session: store.Session, imported: list[Imported]) -> None:
    """Runs before the import is stored, so that a file unfit for a study changes nothing."""
    scope = _scope_of(imported)
    try:
        require_both_classes(flare_rows(session, **scope))
    except FlarecatError as error:
        raise FlarecatError(f"{', '.join(str(each.path) for each in imported)}: {error}") from None

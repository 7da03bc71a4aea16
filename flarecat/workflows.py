"""The whole job in one call. These join ingest and analysis, which do not know each other."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flarecat_analysis.features.registry import read_features
from flarecat_analysis.features.rows import require_both_classes
from flarecat_analysis.models.evidence import has_evidence
from flarecat_analysis.models.staged import FEWEST_EVENTS
from flarecat_analysis.report.page import report, report_path
from flarecat_analysis.study.running import study
from flarecat_analysis.study.selection import select_flares
from flarecat_analysis.study.specification import Specification
from flarecat_analysis.study.stored_study import Study
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.location import locate
from flarecat_catalog.paths import FilePath, FilePaths
from flarecat_catalog.progress import log
from flarecat_catalog.session import quote_text
from flarecat_catalog.stages import STAGES
from flarecat_ingest.importing.effects import Imported
from flarecat_ingest.importing.imports import import_files
from flarecat_ingest.simulation import fill_catalogue
from flarecat_ingest.storing.files import Outcome
from flarecat_ingest.updating.pull import ingest

DEMO_FILE = "flarecat-demo.duckdb"
DEMO_FLARES = 24_000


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
    mirror: FilePath | None = None,
    cache: FilePath | None = None,
    output: FilePath | None = None,
    repeats: int | None = None,
    jobs: int | None = None,
) -> Run:
    """Ingest, or import `files`, then study those flares and write the report.

    The paper's table or a file like it is studied on the features `thermal`, all else on `list`.
    An event list among `files` is taken as the truth over its span.
    """
    output = output and report_path(output)
    scope: dict[str, Any] = {"features": "list"}
    failed = []
    if files:
        imported = import_files(files, db=db, mirror=mirror, check=_require_enough_to_study)
        log.info("%s", "\n".join(map(str, imported)))
        with store.reading(db) as session:
            scope = _scope_of(session, imported)
    else:
        ingested = ingest(db=db, mirror=mirror, cache=cache)
        log.info("%s", ingested)
        failed = ingested.failed
        with store.reading(db) as session:
            papers = session.value("select source from catalog_sources where is_papers_table")
        if any(each.source == papers and not each.message for each in ingested.outcomes):
            scope = {"features": "thermal", "thermal_origin": papers, "labels": papers}
    # The forecaster reads the lists, so a study of one thermal table goes without it.
    methods = _with_forecasters(db, scope) if scope["features"] == "list" else None
    done = study(db=db, methods=methods, repeats=repeats, jobs=jobs, **scope)
    return Run(done, report(done.study_id, output, db=db), failed)


def demo(
    *,
    db: store.Database = None,
    output: FilePath | None = None,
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
    done = study(db=db, methods=_with_forecasters(db, {"features": "list"}), repeats=repeats)
    return Run(done, report(done.study_id, output, db=db), [])


def _with_forecasters(db: store.Database, scope: dict[str, Any]) -> list[str]:
    """The default methods, and the forecaster at each stage that these flares can teach."""
    with store.reading(db) as session:
        rows = select_flares(session, Specification(**scope)).rows
        evidence = read_features(session, "radio,cme", rows.facts["flare_id"][rows.label])
    methods = ["default", "forecaster", "forecaster-sensitive"]
    for stage in STAGES[1:]:
        # Twice what a stage needs, since each split trains on only some of them.
        if (events := has_evidence(evidence, stage).sum()) >= 2 * FEWEST_EVENTS:
            methods.append(f"forecaster:stage={stage}")
        else:
            log.info("The stage %s is left out: only %d events have its evidence.", stage, events)
    return methods


def _scope_of(session: store.Session, imported: list[Imported]) -> dict[str, Any]:
    """The options of a study of just these files."""

    def sources(*kinds: str) -> list[str]:
        return sorted({each.source for each in imported if each.kinds.intersection(kinds)})

    events, flares = sources("event"), sources("flare", "thermal_row")
    labels = events[0] if len(events) == 1 else events or None
    traits = session.frame("select * from catalog_sources").set_index("source").loc[flares]
    if thermal := list(traits.index[traits["is_thermal"]]):
        if len(thermal) > 1:
            raise UsageError("a study does not mix thermal tables; give `run` one at a time")
        (origin,) = thermal
        labelled = session.value("select count(*) from flare_labels where label_list = $1", origin)
        labels = labels or (origin if labelled else None)
        return {"features": "thermal", "thermal_origin": origin, "labels": labels}
    scope: dict[str, Any] = {"features": "list", "labels": labels}
    if flares:
        listed = ", ".join(map(quote_text, flares))
        scope["where"] = (
            f"flare_id in (select flare_id from flare_history where source in ({listed}))"
        )
        scope["include_selective"] = not traits["is_population"].any()
    return scope


def _require_enough_to_study(session: store.Session, imported: list[Imported]) -> None:
    """Runs before the import is stored, so that a file unfit for a study changes nothing."""
    scope = Specification(**_scope_of(session, imported))
    try:
        require_both_classes(select_flares(session, scope).rows)
    except FlarecatError as error:
        raise FlarecatError(f"{', '.join(str(each.path) for each in imported)}: {error}") from None

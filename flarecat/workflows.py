"""The whole job in one call. These join ingest and analysis, which do not know each other."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flarecat_analysis.evaluation.splits import FOLDS
from flarecat_analysis.features.registry import read_features
from flarecat_analysis.features.rows import Rows, require_both_classes
from flarecat_analysis.models.evidence import has_evidence
from flarecat_analysis.models.staged import FEWEST_EVENTS
from flarecat_analysis.models.training import train
from flarecat_analysis.report.page import report, report_path
from flarecat_analysis.study.running import study
from flarecat_analysis.study.selection import select_flares
from flarecat_analysis.study.specification import Specification
from flarecat_analysis.study.stored_study import Study
from flarecat_analysis.study.temperatures import DERIVED, with_temperatures
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.info import is_simulated
from flarecat_catalog.location import locate
from flarecat_catalog.paths import FilePath, FilePaths, as_paths
from flarecat_catalog.progress import log
from flarecat_catalog.stages import STAGES
from flarecat_ingest.importing.effects import Imported, summary
from flarecat_ingest.importing.imports import import_files
from flarecat_ingest.series.xrays.derive import derive
from flarecat_ingest.simulation import fill_catalogue
from flarecat_ingest.storing.files import Outcome
from flarecat_ingest.updating.pull import ingest

DEMO_FILE = "flarecat-demo.duckdb"
DEMO_FLARES = 16_000
_STUDY_OF_THE_PAPERS_ROWS = "flarecat study --features thermal --thermal-origin {0} --labels {0}"

# A source can hold more than its file does: an earlier file's rows, where this one continues it.
_IN_IMPORTS = (
    "flare_id in (select flare_id from flare_history where record_id in (select record_id from "
    "flare_records join source_files using (file_id) where import_id in ({imports}) "
    "and superseded_by is null))"
)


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
    derive: bool = True,
) -> Run:
    """Ingest and derive, or import `files`, then study those flares and write the report.

    Where enough flares have temperatures, they are studied with and without them. Otherwise the
    paper's table or a file like it is studied on the features `thermal`, and all else on `list`.
    An event list among `files` is taken as the truth over its span.
    Lists are split by years, unless `repeats` asks for random splits or the years are too few.
    """
    output = output and report_path(output, as_paths(files))
    scope: dict[str, Any] = {"features": "list"}
    failed = []
    if files:
        imported = import_files(files, db=db, mirror=mirror, check=_require_enough_to_study)
        log.info("%s", summary(imported))
        with store.reading(db) as session:
            scope = _scope_of(session, imported)
            if scope["features"] == "list":
                origins = [*(each.source for each in imported), DERIVED]
                scope = with_temperatures(session, scope, origins)
    else:
        ingested = ingest(db=db, mirror=mirror, cache=cache)
        log.info("%s", ingested)
        failed = ingested.failed
        if derive:
            _derive_if_possible(db, mirror, cache, jobs)
        with store.reading(db) as session:
            papers = session.value("select source from catalog_sources where is_papers_table")
            scope = with_temperatures(session, scope)
        has_papers = any(each.source == papers and not each.message for each in ingested.outcomes)
        if has_papers and scope.get("thermal_origin", papers) == papers:
            scope = {"features": "thermal", "thermal_origin": papers, "labels": papers}
        elif has_papers:
            log.info("For the paper's own rows: %s", _STUDY_OF_THE_PAPERS_ROWS.format(papers))
    if scope.get("features") != "thermal":
        scope |= _design_for_lists(db, scope, repeats)
    done = study(db=db, repeats=repeats, jobs=jobs, **scope)
    return Run(done, report(done, output), failed)


def demo(
    *,
    db: store.Database = None,
    output: FilePath | None = None,
    flares: int = DEMO_FLARES,
    repeats: int | None = None,
) -> Run:
    """Simulate a solar cycle, then ingest, study and report it, and train the forecaster.

    `db` is a catalogue of its own, and defaults to flarecat-demo.duckdb, not $FLARECAT_DB.
    """
    db, output = db or DEMO_FILE, report_path(output or "simulated-report.html")
    if store.exists(db):
        with store.reading(db) as session:
            if not is_simulated(session):
                raise FlarecatError(
                    f"{locate(db)} is a real catalogue; give demo a --db of its own"
                )
    else:
        log.info("Simulating %s flares in %s", f"{flares:,}", locate(db))
        fill_catalogue(db, flares=flares)
    with store.reading(db) as session:
        scope = with_temperatures(session, {"features": "list"})
        has_model = session.value("select count(*) from models")
    done = study(db=db, repeats=repeats, **scope, **_design_for_lists(db, scope, repeats))
    if not has_model:
        train(db=db)
    return Run(done, report(done, output), [])


def _derive_if_possible(
    db: store.Database, mirror: FilePath | None, cache: FilePath | None, jobs: int | None
) -> None:
    try:
        derived = derive(db=db, mirror=mirror, cache=cache, jobs=jobs)
    except FlarecatError as error:
        log.warning("Going on without new temperatures: %s", error)
        return
    log.info("%s", derived)
    if derived.errors:
        log.warning(
            "%d light curves could not be had, first %s", len(derived.errors), derived.errors[0]
        )


def _design_for_lists(
    db: store.Database, scope: dict[str, Any], repeats: int | None
) -> dict[str, Any]:
    """The split, and the default methods with the forecaster at each stage that it can learn."""
    with store.reading(db) as session:
        rows = select_flares(session, Specification(**scope)).rows
        evidence = read_features(session, "radio,cme", rows.facts["flare_id"][rows.label])
    methods = ["default", "forecaster", "forecaster-sensitive"]
    if "thermal_origin" in scope:
        methods.append("forecaster:temperature=false")
    for stage in STAGES[1:]:
        # Twice what a stage needs, since each split trains on only some of them.
        if (events := has_evidence(evidence, stage).sum()) >= 2 * FEWEST_EVENTS:
            methods.append(f"forecaster:stage={stage}")
        else:
            log.info("The stage %s is left out: only %d events have its evidence.", stage, events)
    split = "years" if repeats is None else "random"
    if split == "years" and not _can_split_by_years(rows):
        log.info("The events fall in too few years to split by years, so the splits are random.")
        split = "random"
    return {"methods": methods, "split": split}


def _can_split_by_years(rows: Rows) -> bool:
    """Whether every fold leaves at least a third of each class to train on."""
    fold = rows.facts["time"].dt.year % FOLDS
    return all(
        fold[members].value_counts(normalize=True).max() <= 2 / 3
        for members in (rows.label, ~rows.label)
    )


def _scope_of(session: store.Session, imported: list[Imported]) -> dict[str, Any]:
    """The options of a study of just these files."""

    def sources(*kinds: str) -> list[str]:
        return sorted({each.source for each in imported if each.kinds.intersection(kinds)})

    events, flares = sources("event"), sources("flare", "thermal_row")
    labels = events[0] if len(events) == 1 else events or None
    imports = ", ".join(str(each.import_id) for each in imported if each.source in flares)
    scope: dict[str, Any]
    traits = session.frame("select * from catalog_sources").set_index("source").loc[flares]
    if thermal := list(traits.index[traits["is_thermal"]]):
        if len(thermal) > 1:
            raise UsageError("a study does not mix thermal tables; give `run` one at a time")
        (origin,) = thermal
        labelled = session.value("select count(*) from flare_labels where label_list = $1", origin)
        labels = labels or (origin if labelled else None)
        scope = {"features": "thermal", "thermal_origin": origin, "labels": labels}
        if others := _other_imports(session, "thermal_records", origin, imports):
            raise UsageError(
                f"import {others[0]} is another file of that name, {origin}, and their rows cannot "
                f"be told apart. Rename this one, or use `flarecat remove --import {others[0]}`."
            )
        # Only where it is needed, since filtered rows do not count as the paper's.
        if _other_imports(session, "flare_records", origin, imports):
            scope["where"] = _IN_IMPORTS.format(imports=imports)
        return scope
    scope = {"features": "list", "labels": labels}
    if flares:
        scope["where"] = _IN_IMPORTS.format(imports=imports)
        scope["include_selective"] = not traits["is_population"].any()
    return scope


def _other_imports(session: store.Session, records: str, source: str, imports: str) -> list[int]:
    """Apart from `imports`, those that give the source current rows in the table `records`."""
    found = session.rows(
        f"select distinct import_id from {records} join source_files using (file_id) "
        f"where source = $1 and import_id not in ({imports}) and superseded_by is null order by 1",
        source,
    )
    return [import_id for (import_id,) in found]


def _require_enough_to_study(session: store.Session, imported: list[Imported]) -> None:
    """Runs before the import is stored, so that a file unfit for a study changes nothing."""
    scope = Specification(**_scope_of(session, imported))
    try:
        require_both_classes(select_flares(session, scope).rows)
    except FlarecatError as error:
        raise FlarecatError(f"{', '.join(str(each.path) for each in imported)}: {error}") from None

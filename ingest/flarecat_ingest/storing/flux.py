"""Files of proton flux in a run: their samples, and how much must then be derived anew."""

from collections.abc import Sequence

import numpy as np

from flarecat_catalog.session import Session
from flarecat_ingest.labels.early import label_by_flux
from flarecat_ingest.lists.continuing import replaced_imports
from flarecat_ingest.lists.coverage import store_flux_coverage
from flarecat_ingest.lists.options import FLUX
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.merge.context import Change
from flarecat_ingest.minutes import minute_of
from flarecat_ingest.series.protons.detecting import read_flux
from flarecat_ingest.series.protons.stored import Period, Samples, store_samples
from flarecat_ingest.storing.files import Outcome, ReadFile


def store_flux(
    session: Session,
    files: Sequence[ReadFile],
    outcomes: dict[str, Outcome],
    *,
    merges_anyway: bool,
) -> Change | None:
    """Returns what to merge anew, or None if the samples show no more than quiet."""
    imports = [file.import_id for file in files if file.import_id]
    before = None if imports or merges_anyway else read_flux(session)
    _delete_samples(session, imports)  # Those of an earlier reading.
    new = (
        Samples(file.source, file.import_id, file.parsed.samples)
        for file in files
        if file.parsed.samples is not None
    )
    changed = _periods(session, replaced_imports(session)) if imports else []
    for source, count in (+store_samples(session, new, changed)).items():
        outcomes[source].records_added += count
    for file in files:
        if not file.import_id:
            _keep_one_version(session, file)
    starts = [file.parsed.span[0] for file in files if file.parsed.span]
    if not starts:
        return None
    change = Change(Spans([minute_of(min(starts))], [np.inf]))
    if before and (flux := read_flux(session)).only_extends(before):
        store_flux_coverage(session, flux)
        label_by_flux(session, flux, change.rewritten)
        return None
    return change


def forget_samples(session: Session, import_ids: Sequence[int]) -> list[Period]:
    """Returns the periods to adopt anew, once the imports' files are forgotten too."""
    _delete_samples(session, import_ids)
    return _periods(session, {*import_ids, *replaced_imports(session)})


def _delete_samples(session: Session, import_ids: Sequence[int]) -> None:
    if _periods(session, set(import_ids)):
        session.execute(
            f"delete from proton_samples where import_id in ({', '.join(map(str, import_ids))})"
        )


def _periods(session: Session, import_ids: set[int]) -> list[Period]:
    files = session.rows(
        "select import_id, first_time, last_time from source_files where layout = $1", FLUX
    )
    return [(first, last) for import_id, first, last in files if import_id in import_ids]


def _keep_one_version(session: Session, file: ReadFile) -> None:
    """A publisher's file is described once, with all that its versions gave: a feed has a new
    version every five minutes, and no sample points to one.
    """
    versions = "source = $1 and part = $2"
    session.execute(
        f"""
        update source_files set first_time = since, last_time = until, records = (
            select count(*) from proton_samples where source = $1 and time between since and until
        )
        from (
            select min(first_time) as since, max(last_time) as until from source_files
            where {versions} and records > 0
        ) spanned
        where {versions} and is_current
        """,
        file.source,
        file.part,
    )
    older = f"file_id in (select file_id from source_files where {versions} and not is_current)"
    for table in "rejected_rows", "source_files":
        session.execute(f"delete from {table} where {older}", *file.key[:2])

"""One run of `ingest` or `import`: store its files, merge anew, and log it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from importlib.metadata import version
from typing import TYPE_CHECKING

from flarecat_catalog.period import utc_now
from flarecat_catalog.session import Session
from flarecat_ingest import merge
from flarecat_ingest.storing.files import Outcome, ReadFile
from flarecat_ingest.storing.rule_versions import has_current_rules

if TYPE_CHECKING:
    from flarecat_ingest.lists.spans import Spans


def store_run(
    session: Session,
    command: str,
    started_at: datetime,
    files: Sequence[ReadFile],
    outcomes: Sequence[Outcome],
    *,
    free_records: bool = False,
    before_rewriting: Callable[[Spans], None] | None = None,
) -> None:
    """`outcomes` has one entry for each source of `files`, and receives its counts.

    `free_records` empties the files on the way, which leaves their memory to the merge.
    """
    [run_id] = session.new_ids("run")
    change = None
    if files:
        # Imported here so that a run with nothing new does without pandas.
        from flarecat_ingest.storing.records import store_files

        by_source = {each.source: each for each in outcomes}
        change = store_files(session, run_id, files, by_source, free_records)
    if change or not has_current_rules(session):
        from flarecat_ingest.storing.rebuilding import rebuild

        rebuild(session, change, before_rewriting)
    session.insert(
        "ingest_runs",
        run_id=run_id,
        command=command,
        started_at=started_at,
        finished_at=utc_now(),
        flarecat_version=version("flarecat"),
        merge_version=merge.VERSION,
    )
    for each in outcomes:
        session.insert("source_outcomes", run_id=run_id, outcome=each.outcome, **asdict(each))

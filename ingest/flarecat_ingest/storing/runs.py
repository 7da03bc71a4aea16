"""One run of `ingest` or `import`: its files, and how each source fared."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from importlib.metadata import version

from flarecat_catalog.period import utc_now
from flarecat_catalog.session import Session
from flarecat_ingest.reading.records import Parsed


@dataclass
class ReadFile:
    """A parsed file on its way into `source_files`."""

    source: str
    layout: str
    part: str
    address: str
    sha256: str
    parsed: Parsed
    span: tuple[datetime, datetime] | None = None
    rolling: bool = False
    import_id: int | None = None
    options: str | None = None
    read_at: datetime = field(default_factory=utc_now)
    file_id: int = 0

    def covered(self) -> tuple[datetime, datetime] | tuple[None, None]:
        """The time it speaks for: as published, else from its first entry to its last."""
        if self.span:
            return self.span[0], min(self.span[1], self.read_at)
        times = [record.start_time for record in self.parsed.records]
        return (min(times), max(times)) if times else (None, None)


def row_checksum(raw: str) -> str:
    return hashlib.sha256(raw.strip().encode()).hexdigest()[:16]


@dataclass
class Outcome:
    """One row of `source_outcomes`."""

    source: str
    files_stored: int = 0
    records_added: int = 0
    records_superseded: int = 0
    rows_rejected: int = 0
    message: str | None = None

    @property
    def outcome(self) -> str:
        return "failed" if self.message else "stored" if self.files_stored else "unchanged"

    def __str__(self) -> str:
        if not self.files_stored:
            return f"{self.source}: {self.outcome}"
        counts = {
            "added": self.records_added,
            "superseded": self.records_superseded,
            "set aside in rejected_rows": self.rows_rejected,
        }
        told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        files = f"{self.files_stored:,} file{'s' * (self.files_stored != 1)}"
        return f"{self.source}: {files}; rows: {told or 'no change'}"


def store_run(
    session: Session,
    command: str,
    started_at: datetime,
    files: Sequence[ReadFile],
    outcomes: Sequence[Outcome],
) -> None:
    """Store the files, merge and label anew, and log the run. `outcomes` receive the counts."""
    [run_id] = session.new_ids("run")
    if files:
        # Imported here so that a run with nothing new does without pandas.
        from flarecat_ingest import merge
        from flarecat_ingest.storing import records as storing

        storing.store_files(session, run_id, files, {each.source: each for each in outcomes})
        merge.rebuild(session)
    session.insert(
        "ingest_runs",
        run_id=run_id,
        command=command,
        started_at=started_at,
        finished_at=utc_now(),
        flarecat_version=version("flarecat"),
    )
    for each in outcomes:
        session.insert("source_outcomes", run_id=run_id, outcome=each.outcome, **asdict(each))

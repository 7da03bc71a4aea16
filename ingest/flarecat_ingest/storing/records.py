"""Store parsed files: new records are added, revised ones superseded, and none is overwritten."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice, repeat
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from flarecat_catalog.records import Record, fields_of
from flarecat_catalog.session import Session
from flarecat_ingest.kinds import KIND_OF, KINDS, Kind
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.merge.context import EVERYTHING, Change
from flarecat_ingest.minutes import minutes
from flarecat_ingest.reading.caching import clear_caches
from flarecat_ingest.storing.files import Outcome, ReadFile, row_checksum
from flarecat_ingest.storing.flux import store_flux
from flarecat_ingest.storing.reach import change_of_paths
from flarecat_ingest.storing.superseding import supersede_reimported, supersede_revised

_ARROW_TYPES = {
    datetime: pa.timestamp("us"),
    float: pa.float64(),
    int: pa.int64(),
    bool: pa.bool_(),
    str: pa.string(),
}
_DESCRIBED = "file_id import_id source layout reader_version part address sha256 options read_at"
_RECORDS_AT_ONCE = 8192

# A record, its file's id, its line and its raw text.
_Placed = tuple[Record, int, int, str]
_PLACE = pa.schema({"file_id": pa.int64(), "line": pa.int64(), "raw": pa.string()})


def store_files(
    session: Session,
    run_id: int,
    files: Sequence[ReadFile],
    outcomes: dict[str, Outcome],
    free_records: bool,
) -> Change | None:
    """Returns what must be merged anew, if anything."""
    for file, file_id in zip(files, session.new_ids("file", len(files)), strict=True):
        file.file_id = file_id
        outcomes[file.source].files_stored += 1
        outcomes[file.source].rows_rejected += len(file.parsed.rejected)
    known_sources = {name for (name,) in session.rows("select source from catalog_sources")}
    _store_descriptions(session, run_id, files)

    source_of = {file.file_id: file.source for file in files}
    lists = [file for file in files if file.parsed.samples is None]
    published = [file for file in lists if not file.import_id]
    # A file without records still says that its days were quiet.
    spans = [span for file in published if (span := file.parsed.span or file.span)]
    times = [Spans.of_times(spans)] if spans else []
    series = [file for file in files if file.parsed.samples is not None]
    if series and (of_flux := store_flux(session, series, outcomes, merges_anyway=bool(lists))):
        times.append(of_flux.times)
    tables = _tables(_placed(lists, free_records)) if lists else {}
    for kind in list(tables):
        added, gone = supersede_revised(session, kind, _rows(tables.pop(kind)), files)
        if len(added):
            ids = session.new_ids("record", len(added))
            session.append(kind.table, added.assign(record_id=ids))
        for source, count in added["file_id"].map(source_of).value_counts().items():
            outcomes[source].records_added += count
        for source, count in gone["file_id"].map(source_of).value_counts().items():
            outcomes[source].records_superseded += count
        for rows in filter(len, (added, gone) if kind.members and published else ()):
            starts = minutes(rows["start_time"])
            times.append(EVERYTHING.times if kind.reaches_far else Spans(starts, starts))
    pa.default_memory_pool().release_unused()  # Or Arrow would keep it from the merge.
    change = Change(Spans.union(times), frozenset(file.source for file in published))
    if paths := {file.part for file in files if file.import_id}:
        for source, count in supersede_reimported(session).items():
            if source in outcomes:
                outcomes[source].records_superseded += count
        change |= change_of_paths(session, paths)
    if not known_sources.issuperset(file.source for file in files if not file.import_id):
        return EVERYTHING
    return change if times or change.sources else None


def _store_descriptions(session: Session, run_id: int, files: Sequence[ReadFile]) -> None:
    described = pd.DataFrame(map(_description, files))
    described = described.astype({"first_time": "M8[us]", "last_time": "M8[us]"})
    session.append("source_files", described.assign(run_id=run_id, is_current=True))
    session.execute(
        "update source_files set is_current = false where is_current and file_id not in "
        "(select max(file_id) from source_files group by source, part, import_id)"
    )
    rejected = [(file.file_id, *row) for file in files for row in file.parsed.rejected]
    columns = ["file_id", "line", "reason", "raw"]
    session.append("rejected_rows", pd.DataFrame(rejected, columns=columns))


def _description(file: ReadFile) -> dict[str, Any]:
    first, last = file.covered()
    raws = file.parsed.raws
    return {name: getattr(file, name) for name in _DESCRIBED.split()} | {
        "records": len(raws if file.parsed.samples is None else file.parsed.samples),
        "last_row_hash": row_checksum(raws[-1]) if raws else None,
        "first_time": first,
        "last_time": last,
    }


def records_table(record: type, records: Sequence[Record]) -> pa.Table:
    fields = fields_of(record)
    columns = zip(*records, strict=True) if records else [()] * len(fields)
    return pa.table(
        {
            field.name: pa.array(cells, _ARROW_TYPES[field.type])
            for field, cells in zip(fields, columns, strict=True)
        }
    )


def _placed(files: Sequence[ReadFile], free_records: bool) -> Iterator[_Placed]:
    for file in files:
        parsed = file.parsed
        yield from zip(parsed.records, repeat(file.file_id), parsed.lines, parsed.raws)
        # Superseding finds the window of a feed that states none from its records.
        if free_records and (parsed.span or not file.rolling):
            parsed.records, parsed.lines, parsed.raws = [], [], []
            clear_caches()


def _tables(placed: Iterator[_Placed]) -> dict[Kind, pa.Table]:
    """Each kind's records with their places. As columns they take under half the memory."""
    parts = {kind: [_table(kind, [])] for kind in KINDS}
    while some := list(islice(placed, _RECORDS_AT_ONCE)):
        for record in {type(each[0]) for each in some}:
            kind = KIND_OF[record]
            parts[kind].append(_table(kind, [each for each in some if type(each[0]) is record]))
    return {kind: pa.concat_tables(tables) for kind, tables in parts.items()}


def _table(kind: Kind, placed: list[_Placed]) -> pa.Table:
    records, *places = zip(*placed, strict=True) if placed else [()] * 4
    table = records_table(kind.record, records)
    for field, cells in zip(_PLACE, places, strict=True):
        table = table.append_column(field, pa.array(cells, field.type))
    return table


def _rows(table: pa.Table) -> pd.DataFrame:
    """Records as rows of their table, less their ids."""
    records = table.drop_columns(_PLACE.names)
    hashes = _fingerprints(records) if len(table) else pa.array([], pa.string())
    return table.append_column("row_hash", hashes).to_pandas(types_mapper=pd.ArrowDtype)


def _fingerprints(records: pa.Table) -> pa.ChunkedArray:
    """A note is left out, so rewording it revises nothing. So is a later field that is NULL."""
    names = records.column_names
    note = names.index("note")
    cells = [f"coalesce({name}::varchar, '')" for name in names[:note]]
    cells += [f"'{name}=' || {name}::varchar" for name in names[note + 1 :]]
    with duckdb.connect() as scratch:
        # Given the table itself, DuckDB would load pyarrow.dataset first.
        rows = scratch.from_arrow(records.__arrow_c_stream__())
        hashed = rows.project(f"md5(concat_ws('|', {', '.join(cells)}))[:16]")
        return hashed.to_arrow_table().column(0)

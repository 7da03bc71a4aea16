"""Store parsed files: new records are added, revised ones superseded, and none is overwritten."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from types import NoneType
from typing import Any, get_args, get_type_hints

import duckdb
import pandas as pd
import pyarrow as pa

from flarecat_catalog.session import Session
from flarecat_ingest.reading.records import Event, Flare
from flarecat_ingest.storing.runs import Outcome, ReadFile, row_checksum

RECORD_TABLES = {Flare: "flare_records", Event: "event_records"}

# How far a revision may move the start of the latest flare in a rolling feed.
_START_DRIFT = timedelta(hours=1)
_ARROW_TYPES = {
    datetime: pa.timestamp("us"),
    float: pa.float64(),
    int: pa.int64(),
    bool: pa.bool_(),
    str: pa.string(),
}


def store_files(
    session: Session, run_id: int, files: Sequence[ReadFile], outcomes: dict[str, Outcome]
) -> None:
    for file, file_id in zip(files, session.new_ids("file", len(files)), strict=True):
        file.file_id = file_id
        outcomes[file.source].files_stored += 1
        outcomes[file.source].rows_rejected += len(file.parsed.rejected)
    described = pd.DataFrame(map(_description, files)).astype({"first_time": "M8[us]"})
    session.append("source_files", described.assign(run_id=run_id, is_current=True))
    session.execute(
        "update source_files set is_current = false where is_current and import_id is null "
        "and file_id not in (select max(file_id) from source_files group by source, part)"
    )
    rejected = [(file.file_id, *row) for file in files for row in file.parsed.rejected]
    columns = ["file_id", "line", "reason", "raw"]
    session.append("rejected_rows", pd.DataFrame(rejected, columns=columns))

    source_of = described.set_index("file_id")["source"]
    for kind, table in RECORD_TABLES.items():
        added = _records(kind, files)
        revising = [file for file in files if file.import_id is None]
        added, superseded_by = _supersede(session, table, added, revising)
        session.append(table, added.assign(record_id=session.new_ids("record", len(added))))
        for source, count in added["file_id"].map(source_of).value_counts().items():
            outcomes[source].records_added += count
        for source, count in superseded_by.map(source_of).value_counts().items():
            outcomes[source].records_superseded += count
    if any(file.import_id for file in files):
        for source, count in supersede_reimported(session).items():
            if source in outcomes:
                outcomes[source].records_superseded += count


def supersede_reimported(session: Session) -> Counter[str]:
    """Let each import supersede what earlier imports of the same path said of its period.

    An import keeps all its own records, so removing one restores those it had superseded.
    Returns how many more of each source's records are now superseded.
    """
    imports = "select file_id from source_files where import_id is not null"
    change: Counter[str] = Counter()
    for table in RECORD_TABLES.values():
        counting = (
            f"select source, count(superseded_by) from {table} join source_files using (file_id) "
            "where import_id is not null group by source"
        )
        change.subtract(dict(session.rows(counting)))
        session.execute(
            f"update {table} set superseded_by = null "
            f"where superseded_by is not null and file_id in ({imports})"
        )
        session.execute(
            f"""
            update {table} set superseded_by = later.file_id
            from (
                select r.record_id, min(new.file_id) as file_id
                from source_files old
                join source_files new on new.part = old.part and new.file_id > old.file_id
                join {table} r on r.file_id = old.file_id
                where old.import_id is not null
                    and r.start_time between new.first_time and new.last_time
                group by r.record_id
            ) later
            where {table}.record_id = later.record_id
            """
        )
        change.update(dict(session.rows(counting)))
    return change


def _description(file: ReadFile) -> dict[str, Any]:
    names = ("file_id", "import_id", "source", "layout", "part", "address", "sha256", "options")
    first, last = file.covered()
    raws = file.parsed.raws
    return {name: getattr(file, name) for name in names} | {
        "read_at": file.read_at,
        "records": len(raws),
        "last_row_hash": row_checksum(raws[-1]) if raws else None,
        "first_time": first,
        "last_time": last,
    }


def records_table(kind: type, records: Sequence[tuple[Any, ...]]) -> pa.Table:
    hints, values = get_type_hints(kind), {}
    columns = zip(*records, strict=True) if records else [()] * len(hints)
    for (name, hint), cells in zip(hints.items(), columns, strict=True):
        [python_type] = set(get_args(hint) or [hint]) - {NoneType}
        values[name] = pa.array(cells, _ARROW_TYPES[python_type])
    return pa.table(values)


def _records(kind: type, files: Sequence[ReadFile]) -> pd.DataFrame:
    """All the files' records of one kind, as rows of their table."""
    files = [file for file in files if any(isinstance(r, kind) for r in file.parsed.records[:1])]
    table = records_table(kind, [record for file in files for record in file.parsed.records])
    values = dict(zip(table.column_names, table.columns, strict=True))
    # A note explains a value and is not one, so rewording notes revises nothing.
    cells = ", ".join(f"coalesce({name}::varchar, '')" for name in values if name != "note")
    in_batches = pa.Table.from_batches(table.to_batches(8192), table.schema)  # For every core.
    with duckdb.connect() as scratch:
        hashed = scratch.from_arrow(in_batches).project(f"md5(concat_ws('|', {cells}))[:16]")
        values["row_hash"] = hashed.to_arrow_table().column(0)
    values |= {
        "file_id": pa.array((f.file_id for f in files for _ in f.parsed.lines), pa.int64()),
        "line": pa.array((line for f in files for line in f.parsed.lines), pa.int64()),
        "raw": pa.array((raw for f in files for raw in f.parsed.raws), pa.string()),
    }
    return pa.table(values).to_pandas(types_mapper=pd.ArrowDtype)


def _supersede(
    session: Session, table: str, records: pd.DataFrame, files: Sequence[ReadFile]
) -> tuple[pd.DataFrame, pd.Series]:
    """Retire what the new files no longer say. Returns the really new records, and the retirers."""
    stored = session.frame(
        f"""
        select r.record_id, r.row_hash, r.start_time, new.file_id
        from {table} r
        join source_files old using (file_id)
        join source_files new on new.source = old.source and new.part = old.part
        where r.superseded_by is null and new.is_current and new.import_id is null
            and new.file_id >= $1
        order by r.record_id
        """,
        files[0].file_id if files else 2**62,
    )
    if stored.empty:
        return records, stored["file_id"]

    def keys(rows: pd.DataFrame) -> pd.MultiIndex:
        same = rows[["file_id", "row_hash"]].astype({"file_id": int, "row_hash": str})
        return pd.MultiIndex.from_frame(same.assign(copy=same.groupby(list(same)).cumcount()))

    old_keys, new_keys = keys(stored), keys(records)
    gone = stored[~old_keys.isin(new_keys)]
    for file in files:
        if file.rolling:
            first, last = file.covered()
            keeps = gone["file_id"] == file.file_id
            if first and last:
                keeps &= ~gone["start_time"].between(first, last + _START_DRIFT)
            gone = gone[~keeps]
    for file_id, ids in gone.groupby("file_id")["record_id"]:
        session.execute(
            f"update {table} set superseded_by = {file_id} "
            "where record_id in (select unnest(cast($1 as bigint[])))",
            ids.tolist(),
        )
    return records[~new_keys.isin(old_keys)], gone["file_id"]

"""Which stored records a later file replaces."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.kinds import KINDS, Kind
from flarecat_ingest.lists.continuing import ImportedFile, continues, imports_by_path
from flarecat_ingest.series.protons.stored import store_samples
from flarecat_ingest.storing.files import ReadFile
from flarecat_ingest.storing.flux import forget_samples

# How far a revision may move the start of something that a rolling feed shows in progress.
_START_DRIFT = timedelta(hours=3)
_INSTANT = timedelta(microseconds=1)


def supersede_revised(
    session: Session, kind: Kind, records: pd.DataFrame, files: Sequence[ReadFile]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Supersede what earlier versions or readings of these files said, and they do not.

    Returns the records not yet stored, and the superseded ones with the file that replaced each.
    """
    times = [f", r.{name}" for name in ("start_time", "end_time") if hasattr(kind.record, name)]
    stored = session.frame(
        f"""
        select r.record_id, r.row_hash, new.file_id {"".join(times)}
        from {kind.table} r
        join source_files old using (file_id)
        join source_files new on new.source = old.source and new.part = old.part
            and coalesce(new.import_id, 0) = coalesce(old.import_id, 0)
        left join source_files later on later.file_id = r.superseded_by
        -- What another import replaced comes back when that is removed, so it is revised too.
        where (r.superseded_by is null or later.import_id <> old.import_id)
            and new.file_id >= {files[0].file_id}
        order by r.record_id
        """
    )
    if stored.empty:
        return records, stored

    def keys(rows: pd.DataFrame) -> pd.MultiIndex:
        same = rows[["file_id", "row_hash"]].astype({"file_id": int, "row_hash": str})
        return pd.MultiIndex.from_frame(same.assign(copy=same.groupby(list(same)).cumcount()))

    old_keys, new_keys = keys(stored), keys(records)
    gone = stored[~old_keys.isin(new_keys)]
    for file in files:
        if file.rolling:
            gone = gone[(gone["file_id"] != file.file_id) | _within_window(gone, file)]
    if len(gone):
        session.execute(
            f"""
            update {kind.table} set superseded_by = gone.file_id
            from (
                select unnest(cast($1 as bigint[])) as record_id,
                    unnest(cast($2 as bigint[])) as file_id
            ) gone
            where {kind.table}.record_id = gone.record_id
            """,
            gone["record_id"].tolist(),
            gone["file_id"].tolist(),
        )
    return records[~new_keys.isin(old_keys)], gone


def _within_window(records: pd.DataFrame, feed: ReadFile) -> pd.Series:
    """Which records the feed would still show. The others are just older or newer than it."""
    first, last = feed.covered()
    if first is None or last is None:
        return pd.Series(False, records.index)
    start = records["start_time"]
    if feed.parsed.span:  # Its window is known, and need not be guessed from its first record.
        return start.between(first, last + _START_DRIFT)
    end = records.get("end_time", start).fillna(start + _START_DRIFT)
    return ((start >= first) | (end > first)) & (start <= last + _START_DRIFT)


def supersede_reimported(session: Session) -> Counter[str]:
    """Let each import replace the earlier imports of its path, wholly unless it continues them.

    An import keeps all its own records, so removing one restores those it had superseded.
    Returns how many more of each source's records are superseded than before.
    """
    change: Counter[str] = Counter()
    reimported = [imports for imports in imports_by_path(session) if len(imports) > 1]
    if not reimported:
        return change
    change.subtract(_superseded_counts(session))
    for imports in reimported:
        for kind in KINDS:
            _replace_earlier(session, kind, imports)
    change.update(_superseded_counts(session))
    return change


def forget_imports(session: Session, import_ids: Sequence[int]) -> None:
    """Delete these imports' files and records, and restore what they had superseded."""
    ids = ", ".join(map(str, import_ids)) or "null"
    files = f"(select file_id from source_files where import_id in ({ids}))"
    for kind in KINDS:
        if kind.members:
            records = f"(select record_id from {kind.table} where file_id in {files})"
            session.execute(f"delete from {kind.members} where record_id in {records}")
        session.execute(f"delete from {kind.table} where file_id in {files}")
        session.execute(
            f"update {kind.table} set superseded_by = null where superseded_by in {files}"
        )
    changed = forget_samples(session, import_ids)
    for table in ("rejected_rows", "source_files"):
        session.execute(f"delete from {table} where file_id in {files}")
    store_samples(session, [], changed)
    supersede_reimported(session)


def _replace_earlier(session: Session, kind: Kind, imports: list[ImportedFile]) -> None:
    """Among the imports of one path. A nightly job makes many, so only overlaps cost a query."""
    times = "min(start_time), max(start_time)" if kind.has_times else "null, null"
    row_spans = {
        import_id: (first, last)
        for import_id, first, last in session.rows(
            f"select import_id, {times} from {kind.table} join source_files using (file_id) "
            "where part = $1 and import_id is not null group by import_id",
            imports[0].part,
        )
    }
    for position, old in enumerate(imports[:-1]):
        if old.import_id not in row_spans:
            continue
        files = f"(select file_id from source_files where import_id = {old.import_id})"
        update = f"update {kind.table} set superseded_by = $1 where file_id in {files}"
        session.execute(f"{update} and superseded_by not in {files}", None)
        update += " and superseded_by is null"
        for new in imports[position + 1 :]:
            if not continues(old, new):
                session.execute(update, new.file_id)
                break
            if kind.has_times and new.first_time and new.last_time:
                # A stated period ends at the next day's midnight, and may not hold all the rows.
                spans = [(new.first_time, new.last_time - _INSTANT)]
                spans += [row_spans[new.import_id]] if new.import_id in row_spans else []
                old_first, old_last = row_spans[old.import_id]
                for first, last in spans:
                    if first <= old_last and old_first <= last:
                        within = f"{update} and start_time between $2 and $3"
                        session.execute(within, new.file_id, first, last)


def _superseded_counts(session: Session) -> Counter[str]:
    counts: Counter[str] = Counter()
    for kind in KINDS:
        query = (
            f"select source, count(superseded_by) from {kind.table} "
            "join source_files using (file_id) where import_id is not null group by source"
        )
        counts.update(dict(session.rows(query)))
    return counts

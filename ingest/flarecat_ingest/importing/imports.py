"""`import`: users' files, in a publisher's layout or their own, and taking one back."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log, track
from flarecat_ingest.importing import user_tables
from flarecat_ingest.reading.records import Event, Parsed
from flarecat_ingest.reading.rows import TableLayout
from flarecat_ingest.reading.tables import (
    Table,
    decode,
    is_binary,
    plain_name,
    read_bytes,
    read_table,
)
from flarecat_ingest.sources import SOURCES
from flarecat_ingest.sources.base import TextLayout
from flarecat_ingest.storing import runs

Paths = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]

_TABLE_LAYOUTS = {n: s.layout for n, s in SOURCES.items() if isinstance(s.layout, TableLayout)}
_KNOWN_NAMES = user_tables.KNOWN_NAMES.union(*(t.plain_names for t in _TABLE_LAYOUTS.values()))
# One publisher's files make one source; each of the others is a measurement or list of its own.
_SERIAL_LAYOUTS = ("ncei", "swpc", "ngdc", "swpc-live", "donki")


@dataclass
class Imported:
    """One imported list. `is_new` is false if the catalogue already had this very file."""

    path: Path
    import_id: int
    source: str
    is_new: bool
    layout: str
    parsed: Parsed
    labelled: tuple[int, int] = (0, 0)  # Flares that its source gives a verdict on, and positives.

    def __str__(self) -> str:
        if not self.is_new:
            return f"{self.path}: already stored as import {self.import_id}"
        records, rejected = self.parsed.records, self.parsed.rejected
        kind = "proton events" if records and isinstance(records[0], Event) else "flares"
        told = [f"{self.path}: import {self.import_id}, {len(records):,} {kind} as {self.source}"]
        if self.labelled[0]:
            told.append("it labels {:,} flares, {:,} of them as parents".format(*self.labelled))
        if self.parsed.unused_columns:
            told.append(f"columns not used, unless you --map them: {self.parsed.unused_columns}")
        if rejected:
            line, reason, _ = rejected[0]
            told.append(f"{len(rejected):,} rows are in rejected_rows, first line {line}: {reason}")
        if noted := [
            (n, r.note) for n, r in zip(self.parsed.lines, records, strict=True) if r.note
        ]:
            told.append(
                f"{len(noted):,} records have a note, first line {noted[0][0]}: {noted[0][1]}"
            )
        return "\n  ".join(told)


def import_files(
    files: Paths,
    *,
    db: store.Database = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    scale: str | None = None,
    mirror: str | os.PathLike[str] | None = None,
    check: Callable[[store.Session, list[Imported]], object] | None = None,
) -> list[Imported]:
    """Import lists of flares or proton events, all or none. Light curves among them are derived.

    `columns` maps their column names to ours. `date_order` (dmy, mdy, ymd) settles ambiguous dates.
    `scale` (true, operational) overrides the flux scale that satellite or date imply for a user's
    table. If `check` raises on the merged result, nothing is stored.
    """
    from flarecat_ingest.xrs.readers import is_light_curve

    if scale not in (None, "true", "operational"):
        raise UsageError(f"the scale is true or operational, not {scale!r}")
    started_at = utc_now()
    paths = [Path(p) for p in ([files] if isinstance(files, str | os.PathLike) else files)]
    curves = [path for path in paths if not columns and is_light_curve(path)]
    lists = [path for path in dict.fromkeys(paths) if path not in curves]
    read = [read_list(path, columns, date_order, scale) for path in track(lists, "Reading")]
    imported = []
    if read:
        with store.writing(db) as session:
            imported = _store(session, lists, read, started_at)
            if check:
                check(session, imported)
    if curves:
        from flarecat_ingest.xrs.derive import derive

        log.info("%s", derive(curves, db=db, mirror=mirror))
    return imported


def remove_import(import_id: int, *, db: store.Database = None) -> None:
    """Delete one import's rows, and merge and label anew. Its flares' ids still resolve."""
    from flarecat_ingest import merge
    from flarecat_ingest.storing import records as storing

    with store.reading(db):  # So that a mistyped path makes no new catalogue.
        pass
    with store.writing(db) as session:
        file_id = session.value("select file_id from source_files where import_id = $1", import_id)
        if file_id is None:
            raise FlarecatError(f"there is no import {import_id}; the view `imports` lists them")
        session.execute(
            "delete from flare_members "
            "where record_id in (select record_id from flare_records where file_id = $1)",
            file_id,
        )
        for table in (*storing.RECORD_TABLES.values(), "rejected_rows", "source_files"):
            session.execute(f"delete from {table} where file_id = $1", file_id)
        storing.supersede_reimported(session)
        merge.rebuild(session)


def read_list(
    path: Path,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    scale: str | None = None,
) -> runs.ReadFile:
    """Recognise and parse one file."""
    columns = dict(columns or {})
    try:
        data = read_bytes(path)
        layout, parsed = _parse(data, columns, date_order, scale)
        if not parsed.records and (parsed.rejected or layout not in _SERIAL_LAYOUTS):
            why = "".join(f"; line {line}: {reason}" for line, reason, _ in parsed.rejected[:1])
            raise FlarecatError(f"it holds no flares or proton events{why}")
    except FlarecatError as error:
        raise type(error)(f"{path}: {error}") from None
    given = {"columns": columns, "date_order": date_order, "scale": scale}
    options = {name: value for name, value in given.items() if value}
    return runs.ReadFile(
        source=f"import:{layout if layout in _SERIAL_LAYOUTS else path.name.replace(',', '_')}",
        layout=layout,
        part=str(path.resolve()),
        address=str(path.resolve()),
        sha256=hashlib.sha256(data).hexdigest(),
        parsed=parsed,
        options=json.dumps(options, sort_keys=True) if options else None,
    )


def _parse(
    data: bytes, columns: dict[str, str], date_order: str | None, scale: str | None
) -> tuple[str, Parsed]:
    if not is_binary(data):
        text = decode(data)
        for name, source in SOURCES.items():
            if isinstance(source.layout, TextLayout) and source.layout.signature.search(
                text[:50000]
            ):
                return name, source.layout.parse(text)
    table = read_table(data, _KNOWN_NAMES | set(map(plain_name, columns)))
    if not table.rows:
        return "table", Parsed()
    mapped = _mapped_positions(table, columns)
    table = replace(table, columns=[mapped.get(n, name) for n, name in enumerate(table.columns)])
    for name, layout in _TABLE_LAYOUTS.items():
        # A publisher's layout that has lost a column or two is an error, not a user's table.
        if len(layout.missing_from(table.columns)) <= len(layout.columns) // 5:
            return name, layout.parse(table, date_order)
    return "table", user_tables.parse(table, mapped, date_order, scale)


def _mapped_positions(table: Table, columns: dict[str, str]) -> dict[int, str]:
    mapped = {}
    for theirs, ours in columns.items():
        if plain_name(ours) not in _KNOWN_NAMES:
            names = ", ".join(user_tables.FLARE_COLUMNS | user_tables.EVENT_COLUMNS)
            raise UsageError(
                f"cannot map to {ours!r}. Write THEIRS=OURS, where OURS is one of {names}"
            )
        exact = [n for n, name in enumerate(table.columns) if name == theirs]
        loose = [
            n for n, name in enumerate(table.columns) if plain_name(name) == plain_name(theirs)
        ]
        if len(exact or loose) != 1:
            raise FlarecatError(f"no single column {theirs!r} among {', '.join(table.columns)}")
        mapped[(exact or loose)[0]] = ours
    return mapped


def _store(
    session: store.Session, paths: list[Path], files: list[runs.ReadFile], started_at: datetime
) -> list[Imported]:
    earlier = session.rows(
        "select part, source, layout, import_id, sha256, options from source_files "
        "where import_id is not null order by import_id"
    )
    latest = {part: rest for part, *rest in earlier}
    by_content = {(sha, options): (n, source) for source, _, n, sha, options in latest.values()}
    names = {source for _, source, *_ in earlier}
    imported, new = [], []
    for path, file in zip(paths, files, strict=True):
        content = (file.sha256, file.options)
        if is_new := content not in by_content:
            if file.part in latest and latest[file.part][1] == file.layout:
                file.source = latest[file.part][0]
            elif file.layout not in _SERIAL_LAYOUTS:
                numbered = (f"{file.source}#{n}" for n in range(2, len(names) + 3))
                file.source = next(name for name in (file.source, *numbered) if name not in names)
            names.add(file.source)
            [file.import_id] = session.new_ids("import")
            by_content[content] = (file.import_id, file.source)
            new.append(file)
        imported.append(Imported(path, *by_content[content], is_new, file.layout, file.parsed))
    if new:
        outcomes = [runs.Outcome(source) for source in dict.fromkeys(file.source for file in new)]
        runs.store_run(session, "import", started_at, new, outcomes)
    counts = session.rows(
        "select label_list, count(*), count(*) filter (where caused_spe) "
        "from flare_labels group by 1"
    )
    labelled = {source: (flares, parents) for source, flares, parents in counts}
    for each in imported:
        each.labelled = labelled.get(each.source, (0, 0))
    return imported

"""What the kinds' merges share: the lists by precedence, their records, and the flares."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Self

import numpy as np
import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.merge import EVERYTHING
from flarecat_ingest.reading.options import OWN_EXPORT, USERS_TABLE, Options
from flarecat_ingest.sources import SOURCES
from flarecat_ingest.sources.base import Traits

# No flare depends on records further away than this: a region is in view for two weeks.
REACH = timedelta(days=30)


@dataclass
class Merge:
    """One merge. It reads from `since` less REACH, and rewrites only what starts from `since`."""

    session: Session
    since: datetime
    files: pd.DataFrame
    """By file_id: `source` (a category in order of precedence), `layout`, `import_id`, the fields
    of `Traits`, the import's `complete`, `target`, `overrides` and `whole_span`, and `is_import`,
    `is_users_table` and `is_export`."""
    flares: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The rows of `adopted_flares` from `since`. Any kind may add its columns."""
    flare_reports: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The current records of `flares`, each with its `flare_id`."""
    populations: dict[str, bool] = field(default_factory=dict)
    """Whether each list of flares is a population."""

    @classmethod
    def of(cls, session: Session, changed_from: datetime) -> Self:
        since = changed_from - REACH
        # Whether an imported list is selective is judged from all of its flares.
        if session.value(
            "select count(*) from flare_records where superseded_by is null and start_time >= $1 "
            "and file_id in (select file_id from source_files where import_id is not null)",
            since,
        ):
            since = EVERYTHING - REACH
        return cls(session, since, _files(session))

    @property
    def is_whole(self) -> bool:
        return self.since < EVERYTHING

    def records(
        self, table: str, columns: str, *, whole: bool = False, whole_imports: bool = False
    ) -> pd.DataFrame:
        """Current records with their files' columns; with `whole`, however early they are.

        With `whole_imports`, an imported list that has any of them gives its earlier ones too.
        """
        earlier_too = f"""or file_id in (
            select file_id from source_files where import_id is not null and source in (
                select source from {table} join source_files using (file_id)
                where start_time >= $1))"""
        records = self.session.frame(
            f"select record_id, file_id, row_hash, {columns} from {table} "
            f"where superseded_by is null and (start_time >= $1 {earlier_too * whole_imports})",
            EVERYTHING if whole else self.since - REACH,
        )
        return records.join(self.files, on="file_id")

    def flares_from(self, first: datetime, columns: list[str]) -> pd.DataFrame:
        """Those columns of `flares`, after those of the stored flares from `first` to `since`."""
        if self.is_whole:
            return self.flares[columns]
        earlier = self.session.frame(
            f"select {', '.join(columns)} from adopted_flares "
            "where start_time >= $1 and start_time < $2",
            first,
            self.since,
        )
        return pd.concat([earlier, self.flares[columns]], ignore_index=True)

    def replace_flare_rows(self, table: str, rows: pd.DataFrame) -> None:
        """Make `rows` all that a table says of `flares`, and of flares that are no more."""
        self.session.execute(
            f"delete from {table} where not exists (select 1 from adopted_flares earlier "
            f"where earlier.flare_id = {table}.flare_id and earlier.start_time < $1)",
            self.since,
        )
        self.session.append(table, rows)

    def finish(self) -> None:
        self.session.execute("delete from adopted_flares where start_time >= $1", self.since)
        self.session.append("adopted_flares", self.flares)
        if self.is_whole:
            latest = self.files.sort_index().drop_duplicates("source", keep="last")
            sources = latest[["source", "layout", "is_import", "overrides"]].astype(
                {"source": str, "layout": str}
            )
            sources["is_thermal"] = latest["thermal"]
            sources["is_papers_table"] = latest["thermal"] & ~latest["is_import"]
            sources["is_population"] = sources["source"].map(self.populations).astype("boolean")
            self.session.replace("catalog_sources", sources)


def _files(session: Session) -> pd.DataFrame:
    # A file that was read again is of the layout, and has the options, of its latest reading.
    files = """(
        select f.file_id, f.source, coalesce(f.import_id, 0) as import_id,
            coalesce(latest.layout, f.layout) as layout, coalesce(latest.options, '') as options
        from source_files f
        left join source_files latest on latest.import_id = f.import_id and latest.is_current
    ) files"""
    alike = session.rows(
        f"select source, layout, options, array_agg(file_id), array_agg(import_id) from {files} "
        "group by 1, 2, 3"
    )
    described = [_description(*row[:3]) for row in alike]
    # Publishers, then imports in their formats, then users' tables, then our own exports.
    layouts = [*SOURCES, USERS_TABLE, OWN_EXPORT]
    ranked = sorted((d["is_import"], layouts.index(d["layout"]), d["source"]) for d in described)
    precedence = pd.CategoricalDtype(list(dict.fromkeys(name for *_, name in ranked)), ordered=True)

    types = {"source": precedence, "layout": "category", "complete": "boolean"}
    columns = {
        name: pd.Series([each[name] for each in described], dtype=types.get(name, kind))
        for name, example in _description("", "", "").items()
        for kind in [bool if example is False else object]
    }
    rows = pd.DataFrame(columns).take([n for n, row in enumerate(alike) for _ in row[3]])
    file_ids, import_ids = (np.array([n for row in alike for n in row[c]], int) for c in (3, 4))
    return rows.set_axis(pd.Index(file_ids, name="file_id")).assign(import_id=import_ids)


def _description(source: str, layout: str, options_text: str) -> dict[str, Any]:
    options = Options.from_json(options_text)
    return {
        "source": source,
        "layout": layout,
        **(SOURCES[layout].traits if layout in SOURCES else Traits())._asdict(),
        "complete": options.complete,
        "target": options.target,
        "overrides": bool(options.override),
        "whole_span": bool(options.whole_span),
        "is_import": source.startswith("import:"),
        "is_users_table": layout == USERS_TABLE,
        "is_export": layout == OWN_EXPORT,
    }

"""Which source is believed first."""

import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.sources import SOURCES


def source_ranks(session: Session) -> list[str]:
    """The catalogue's sources: publishers, then imports in their layouts, then users' tables."""
    layouts = [*SOURCES, "table"]
    stored = session.rows("select source, min(layout) from source_files group by source")
    order = sorted((name not in SOURCES, layouts.index(layout), name) for name, layout in stored)
    return [name for *_, name in order]


def current_records(session: Session, table: str, columns: str, ranks: list[str]) -> pd.DataFrame:
    """Records that are not superseded. `source` is a category ordered by precedence."""
    records = session.frame(
        f"select record_id, file_id, row_hash, {columns} from {table} where superseded_by is null"
    )
    files = session.frame("select file_id, source, layout from source_files").set_index("file_id")
    files = files.astype({"source": pd.CategoricalDtype(ranks, ordered=True), "layout": "category"})
    return records.join(files, on="file_id")

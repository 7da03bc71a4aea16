"""When each complete list was watching. Each kind has its own rules, and all are stored here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.lists.continuing import replaced_imports
from flarecat_ingest.lists.flux import FluxShown
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.options import FLUX
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.lists.verdict import Verdict
from flarecat_ingest.minutes import DAY_MIN, as_times, minutes

_FILES = """
    select file_id, reader_version, first_time, last_time, read_at from source_files
    where first_time is not null
"""


class Watch(NamedTuple):
    """When one list was watching for one thing."""

    verdict: Verdict
    spans: Spans
    watching_for: str | None = None


class CoverageKey(NamedTuple):
    kind: str
    source: str
    watching_for: str | None


def stored_coverage(session: Session) -> dict[CoverageKey, Spans]:
    periods = defaultdict(list)
    for *key, start, end in session.rows(
        "select kind, source, watching_for, start_time, end_time from watched_spans"
    ):
        periods[CoverageKey(*key)].append((start, end))
    return {key: Spans.of_times(each) for key, each in periods.items()}


def file_spans(session: Session, lists: Lists) -> pd.DataFrame:
    """The time that each file of a complete list speaks for, from `first` to `last`."""
    files = lists.named(session.frame(_FILES))
    replaced = replaced_imports(session)
    files = files[lists.ask(files, lambda v: v.complete and v.import_id not in replaced)]
    first, last, read = (minutes(files[name]) for name in ("first_time", "last_time", "read_at"))
    # A feed was watching until it was read, unless its rows show that the copy was an old one.
    window = DAY_MIN * lists.ask(files, lambda v: 0 if v.is_import else v.traits.window_days)
    is_live = (window > 0) & (read - last < window)
    return files.assign(first=first, last=np.where(is_live, read, last))


def store_coverage(session: Session, by_kind: Mapping[str, Iterable[Watch]]) -> None:
    """That of the lists."""
    session.execute("delete from watched_spans where source <> $1", FLUX)
    _append(session, by_kind)


def store_flux_coverage(session: Session, flux: FluxShown) -> None:
    session.execute("delete from watched_spans where source = $1", FLUX)
    watches = [Watch(Verdict(FLUX, FLUX), spans, name) for name, spans in flux.watched.items()]
    _append(session, {"event": watches})


def _append(session: Session, by_kind: Mapping[str, Iterable[Watch]]) -> None:
    together: dict[CoverageKey, list[Spans]] = defaultdict(list)
    for kind, watches in by_kind.items():
        for watch in watches:
            together[CoverageKey(kind, watch.verdict.source, watch.watching_for)].append(
                watch.spans
            )
    rows = []
    for key, several in together.items():
        spans = Spans.union(several)
        stretches = zip(as_times(spans.starts), as_times(spans.ends), strict=True)
        rows += [(*key, start, end) for start, end in stretches if start < end]
    columns = [*CoverageKey._fields, "start_time", "end_time"]
    session.append("watched_spans", pd.DataFrame(rows, columns=columns))

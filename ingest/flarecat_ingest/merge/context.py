"""One merge: which lists it has, and which stretches of time it reads and rewrites."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.lists.coverage import Watch, stored_coverage
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.lists.verdict import Verdict
from flarecat_ingest.minutes import DAY_MIN, Mask, minutes

# A record seldom bears on a flare further away than this: a region is in view for two weeks.
# `storing/reach.py` finds the exceptions.
REACH_MIN = 30 * DAY_MIN


@dataclass(frozen=True)
class Change:
    """When records were added or taken away, and in which lists."""

    times: Spans
    sources: frozenset[str] = frozenset()

    def __or__(self, other: "Change") -> "Change":
        return Change(Spans.union([self.times, other.times]), self.sources | other.sources)

    @property
    def is_whole(self) -> bool:
        return bool(np.isneginf(self.times.starts).any())

    @cached_property
    def rewritten(self) -> Spans:
        """What starts in these stretches is derived anew."""
        return self.times.widened(REACH_MIN)

    @cached_property
    def read(self) -> Spans:
        """The records that it is derived from start in these."""
        return self.rewritten.widened(REACH_MIN)


EVERYTHING = Change(Spans([-np.inf], [np.inf]))


@dataclass(frozen=True)
class Merge:
    session: Session
    change: Change
    lists: Lists

    @property
    def rewrites(self) -> str:
        """SQL for the rows, with a `start_time`, that this merge rewrites."""
        return self.change.rewritten.sql("start_time")

    def records(self, table: str, columns: Iterable[str], condition: str = "true") -> pd.DataFrame:
        """Current records, each with its list."""
        records = self.session.frame(
            f"select file_id, {', '.join(columns)} from {table} "
            f"where superseded_by is null and ({condition})"
        )
        return self.lists.named(records)

    def reports(self, table: str, columns: Iterable[str], or_else: str = "false") -> pd.DataFrame:
        """The current records that this merge reads, and those that meet the SQL `or_else`."""
        condition = f"{self.change.read.sql('start_time')} or {or_else}"
        return self.records(table, ["record_id", "row_hash", *columns], condition)

    def renews_coverage(self, verdict: Verdict) -> bool:
        """Coverage takes all of a list's records, so an unchanged publisher's is kept."""
        return self.change.is_whole or verdict.is_import or verdict.source in self.change.sources

    def kept_watches(self, kind: str) -> list[Watch]:
        kept = {v.source: v for v in self.lists.verdicts if not self.renews_coverage(v)}
        return [
            Watch(kept[source], spans, watching_for)
            for (of_kind, source, watching_for), spans in stored_coverage(self.session).items()
            if of_kind == kind and source in kept
        ]


def start_within(rows: pd.DataFrame, stretches: Spans) -> Mask:
    return stretches.hold(minutes(rows["start_time"]))

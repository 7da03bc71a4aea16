"""What a change to the records can alter, where that is more than the weeks around them.

Some rules take a whole list, and some things last for months. What can be foreseen is added to the
change before a merge. The rest shows in comparing a few small tables before and after it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import pandas as pd

from flarecat_catalog.records.flare import Flare
from flarecat_catalog.session import Session, quote_text
from flarecat_ingest.kinds import KIND_OF, MERGED_KINDS
from flarecat_ingest.kinds.events.watching import LONGEST_SILENCE_MIN
from flarecat_ingest.kinds.flares.positions import passages
from flarecat_ingest.kinds.flares.thermal_rules import IS_MATCHED_AS_A_WHOLE
from flarecat_ingest.labels.stated import negative_targets, stated_labels
from flarecat_ingest.lists.coverage import CoverageKey, stored_coverage
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.options import FLUX
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.merge.context import EVERYTHING, REACH_MIN, Change, Merge
from flarecat_ingest.minutes import DAY_MIN, minutes

# A flare's labels and answers depend on the events and the coverage this near to its start.
_LABELLED_FROM_MIN = 7 * DAY_MIN
# What labels take from the events: each fact, after the first and last time that it bears on.
_EVENT_FACTS = """
    select start_time, greatest(start_time, peak_time, end_time, seen_until),
        concat_ws('|', peak_time, end_time, seen_until, start_is_day, targets, far_side, flare_id)
    from adopted_events
    union all
    select start_time, start_time, concat_ws('|', record_id, flare_id)
    from event_links join event_records using (record_id)
    union all
    select flare_time, flare_time, concat_ws('|', flare_id, target)
    from event_onsets join event_links using (flare_id) join event_records using (record_id)
"""


def change_of_paths(session: Session, paths: Collection[str]) -> Change:
    """The imports of one path replace one another, so they change together."""
    files = session.rows("select part, source from source_files where import_id is not null")
    return _change_of_sources(session, {source for path, source in files if path in paths})


def _change_of_sources(session: Session, sources: Collection[str]) -> Change:
    """All that those lists say or once said, since an import is believed and ranked as a whole."""
    if not sources:
        return Change(Spans())
    theirs = f"source in ({', '.join(map(quote_text, sources))})"
    if session.rows(f"select 1 from source_files where {theirs} and layout = $1", FLUX):
        return EVERYTHING

    def days(table: str, column: str = "start_time", bridge: float = 0) -> Spans:
        found = session.frame(
            f"select distinct date_trunc('day', {column}) as day from {table} "
            f"where file_id in (select file_id from source_files where {theirs})"
        )
        first = minutes(found["day"])
        return Spans(first, first + DAY_MIN, bridge=bridge)

    times = [days(kind.table) for kind in MERGED_KINDS]
    # A list of events labels the flares that it names, and those between its events.
    times.append(days("event_records", "flare_time"))
    times.append(days("event_records", bridge=LONGEST_SILENCE_MIN + DAY_MIN))
    times += [spans for key, spans in _answering(session).items() if key.source in sources]
    return Change(Spans.union(times), frozenset(sources))


def with_lists_matched_whole(session: Session, change: Change, lists: Lists) -> Change:
    """Add each list of temperatures that the merge would read in part, but matches as a whole."""
    imported = lists.sql(lambda verdict: verdict.is_import and not verdict.overrides)
    while not change.is_whole:
        touched = session.rows(
            "select source from flare_records join source_files using (file_id) "
            f"where {imported} and superseded_by is null and not ({KIND_OF[Flare].makes_one}) "
            f"group by source having {IS_MATCHED_AS_A_WHOLE} "
            f"and bool_or({change.read.sql('start_time')})"
        )
        if not (sources := {source for (source,) in touched} - change.sources):
            break
        change |= _change_of_sources(session, sources)
    return change


def _answering(session: Session) -> dict[CoverageKey, Spans]:
    """The coverage that gives flares their labels and their answers."""
    return {key: spans for key, spans in stored_coverage(session).items() if key.kind != "flare"}


@dataclass(frozen=True)
class FarFacts:
    """What is stored that can bear on flares far from the records that it comes from."""

    coverage: dict[CoverageKey, Spans]
    events: set[tuple[datetime, datetime, str]]
    negative_targets: set[tuple[str, str]]

    @classmethod
    def read(cls, merge: Merge) -> Self:
        events = set(merge.session.rows(_EVENT_FACTS))
        return cls(_answering(merge.session), events, negative_targets(stated_labels(merge)))

    def left_undone(self, merge: Merge, rejudged: set[str]) -> Change | None:
        """What has changed since these facts were read, if the merge did not rewrite it all.

        `rejudged` are the sources of which the merge has changed the verdict.
        """
        now, change = FarFacts.read(merge), merge.change
        times = [Spans.of_times(each[:2] for each in self.events ^ now.events)]
        for key in self.coverage.keys() | now.coverage.keys():
            old, new = self.coverage.get(key, Spans()), now.coverage.get(key, Spans())
            times += old - new, new - old
        times.append(_long_passages(merge))
        sources = rejudged | {source for source, _ in self.negative_targets ^ now.negative_targets}
        undone = _change_of_sources(merge.session, sources - change.sources)
        undone |= Change(Spans.union(times))
        needed = undone.times.widened(_LABELLED_FROM_MIN)
        is_done = change.rewritten.cover(needed.starts, needed.ends).all() and not undone.sources
        return None if is_done else undone


def _long_passages(merge: Merge) -> Spans:
    """A region's flares share one track. Wrong region numbers can draw it out beyond the reach."""
    flares = merge.session.frame(
        "select start_time, active_region from adopted_flares "
        f"where active_region is not null and {merge.change.read.sql('start_time')}"
    )
    starts = pd.Series(minutes(flares["start_time"])).groupby(passages(flares))
    first, last = starts.min().to_numpy(), starts.max().to_numpy()
    is_long = (last - first > REACH_MIN / 2) & merge.change.rewritten.touch(first, last)
    return Spans(first[is_long], last[is_long])

"""A live feed is never refused: a version that looks damaged adds what it has, and removes nothing.

Its next version may come too late for a warning, and may no longer show today's flare.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from flarecat_catalog.period import utc_now
from flarecat_catalog.records import Record, fields_of
from flarecat_catalog.session import Session
from flarecat_ingest.kinds import KINDS, Kind
from flarecat_ingest.sources.base import Source
from flarecat_ingest.storing.files import ReadFile, StoredFile

# How far a revision may move a start: of something that has ended, and of something in progress.
_DRIFT, _DRIFT_IN_PROGRESS = timedelta(minutes=15), timedelta(hours=3)
# Publishers do withdraw a few records, so fewer than this are no sign of damage.
_FEWEST_SUSPICIOUS = 3
_STORED_AGAIN_AFTER = timedelta(hours=1)


class _Row(NamedTuple):
    record: Record
    line: int
    raw: str


@dataclass
class _Changes:
    """How a feed's records of one kind differ from those stored for its period."""

    kind: Kind
    stored: list[_Row]
    missing: list[_Row]
    revised: list[tuple[_Row, _Row]]

    def signs_of_damage(self, is_empty: bool) -> Iterator[str]:
        enough = 1 if is_empty else max(_FEWEST_SUSPICIOUS, len(self.stored) / 5)
        of_the_stored = f"of the {len(self.stored)} {self.kind.plural} stored for its period"
        if len(self.missing) >= enough:
            yield f"lacks {len(self.missing)} {of_the_stored}"
        blanked = Counter(
            name for old, new in self.revised for name in _values(old).keys() - _values(new).keys()
        )
        for name, count in sorted(blanked.items()):
            had_it = sum(getattr(row.record, name) is not None for row in self.stored)
            if count >= max(_FEWEST_SUSPICIOUS, had_it / 5):
                yield f"has lost {name} for {count} {of_the_stored}"


def has_watched_on(source: Source, stored: StoredFile) -> bool:
    """Whether an unchanged feed is to be stored again, so that its coverage follows the clock.

    On a quiet Sun it stays the same for hours. A copy older than its own window is stuck instead.
    """
    now, window = utc_now(), timedelta(days=source.traits.window_days)
    is_current = stored.last_time is not None and now - stored.last_time < window
    return bool(window) and is_current and now - stored.read_at >= _STORED_AGAIN_AFTER


def made_harmless(session: Session, feed: ReadFile) -> tuple[ReadFile, str] | None:
    """If the feed looks damaged: the feed with the stored records that it has lost, and why."""
    rows = list(map(_Row, feed.parsed.records, feed.parsed.lines, feed.parsed.raws))
    first, last = feed.covered()
    if first is None or last is None:  # It speaks for no time, so it withdraws nothing.
        return None
    changes = [
        _changes(kind, _stored(session, kind, feed, first, last), rows)
        for kind in KINDS
        if kind.has_times
    ]
    signs = [sign for each in changes for sign in each.signs_of_damage(is_empty=not rows)]
    if not signs:
        return None
    poorer = {
        new: old
        for each in changes
        for old, new in each.revised
        if _values(new).items() <= _values(old).items()
    }
    missing = [row for each in changes for row in each.missing]
    rows = missing + [poorer.get(row, row) for row in rows]
    records, lines, raws = map(list, zip(*rows, strict=True))
    parsed = replace(feed.parsed, records=records, lines=lines, raws=raws, span=(first, last))
    return replace(feed, parsed=parsed), (
        f"its latest version {signs[0]}, so it may be damaged. What it adds is stored, and nothing "
        "is withdrawn. If the publisher really withdrew them, ingest with --force"
    )


def _stored(
    session: Session, kind: Kind, feed: ReadFile, first: datetime, last: datetime
) -> list[_Row]:
    found = session.rows(
        f"""
        select line, raw, {", ".join(field.name for field in fields_of(kind.record))}
        from {kind.table}
        where superseded_by is null and start_time between $1 and $2
            and file_id in (select file_id from source_files where source = $3 and part = $4)
        order by record_id
        """,
        first,
        last + _DRIFT_IN_PROGRESS,
        feed.source,
        feed.part,
    )
    return [_Row(kind.record(*values), line, raw) for line, raw, *values in found]


def _changes(kind: Kind, stored: list[_Row], rows: list[_Row]) -> _Changes:
    listed = [row for row in rows if type(row.record) is kind.record]
    unclaimed = sorted(_not_in(listed, stored), key=lambda row: row.record.start_time)
    changes = _Changes(kind, stored, missing=[], revised=[])
    for old in _not_in(stored, listed):
        if new := _claim_revision(old, unclaimed):
            changes.revised.append((old, new))
        else:
            changes.missing.append(old)
    return changes


def _not_in(rows: list[_Row], others: list[_Row]) -> list[_Row]:
    said = {tuple(_values(row).items()) for row in others}
    return [row for row in rows if tuple(_values(row).items()) not in said]


def _claim_revision(old: _Row, unclaimed: list[_Row]) -> _Row | None:
    """Take from `unclaimed`, which is in time order, the row that is most like `old`, if any."""
    start, values = old.record.start_time, _values(old).items()
    in_progress = hasattr(old.record, "peak_time") and old.record.end_time is None
    drift = _DRIFT_IN_PROGRESS if in_progress else _DRIFT
    first = bisect_left(unclaimed, start - drift, key=lambda row: row.record.start_time)
    stop = bisect_right(unclaimed, start + drift, key=lambda row: row.record.start_time)

    def unlikeness(position: int) -> tuple[timedelta, int]:
        new = unclaimed[position]
        return abs(new.record.start_time - start), len(_values(new).items() ^ values)

    return unclaimed.pop(min(range(first, stop), key=unlikeness)) if first < stop else None


def _values(row: _Row) -> dict[str, object]:
    """The fields that are filled. A note is the reader's, not the publisher's."""
    fields = row.record._asdict().items()
    return {name: value for name, value in fields if value is not None and name != "note"}

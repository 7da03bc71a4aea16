"""What an import understood, and what it did to the catalogue."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from flarecat_catalog.paths import path_text
from flarecat_catalog.records.flare import Flare
from flarecat_catalog.session import Session, quote_text
from flarecat_ingest.importing.changes import Changes, Snapshot
from flarecat_ingest.kinds import KIND_OF, MERGED_KINDS, Kind
from flarecat_ingest.kinds.standing import standing
from flarecat_ingest.lists.options import ListOptions
from flarecat_ingest.reading.records import Parsed
from flarecat_ingest.sources import SOURCES

_MOST_FILES_IN_FULL = 3
_SEE_THE_VERDICTS = "each is a list of its own: `catalog_sources` says how far it is believed"


@dataclass
class Imported:
    """One imported list. `is_new` is false if the catalogue already had this very file."""

    path: Path
    import_id: int
    source: str
    is_new: bool
    layout: str
    parsed: Parsed = field(repr=False)
    options: ListOptions = field(repr=False)
    added: Counter[str] = field(default_factory=Counter)
    """By kind, the things that the catalogue did not have."""
    matched: Counter[str] = field(default_factory=Counter)
    """By kind, those that it had."""
    changes: Changes = field(default_factory=lambda: Changes({}, {}, {}))
    """To the flares, by all the files that were imported together."""
    losing: dict[str, int] = field(default_factory=dict)
    """By field, its source's values that are not adopted. `disagreements` has them."""
    is_population: bool | None = None
    standing: list[str] = field(default_factory=list)
    """How far the list is believed, in words."""
    unlinked: int = 0
    """Its events that name a flare which the catalogue does not have."""
    unmatched: list[int] = field(default_factory=list)
    """The lines of its rows that have no class or flux, and match no flare."""
    dry_run: bool = False
    with_other_files: bool = False
    like_it: list[Imported] = field(default_factory=list, repr=False)
    """In a summary, the further files whose rows and counts it includes."""

    @property
    def kinds(self) -> set[str]:
        return {kind.name for kind in self._counts()} or set(filter(None, [self.options.kind]))

    @property
    def only_adds_temperatures(self) -> bool:
        """It has thermal values, and no class or flux by which a row could make a flare."""
        flares = [each for each in self.parsed.records if isinstance(each, Flare)]
        is_measured = any(each.tmax_mk or each.emmax_1e49 for each in flares)
        return is_measured and not any(f.reported_class or f.reported_flux_wm2 for f in flares)

    @property
    def relabelled(self) -> dict[str, dict[str, int]]:
        """By target, the flares that became `positive`, `negative` or `unknown`, over all files."""
        return self.changes.relabelled

    def __str__(self) -> str:
        path = path_text(self.path)
        if not self.is_new:
            return f"{path}: already stored as import {self.import_id}"
        held = " and ".join(kind.counted(n) for kind, n in self._counts().items())
        if self.parsed.samples is not None:
            held = _held_flux([each.parsed for each in (self, *self.like_it)])
        ids, source = f"import {self.import_id}", self.source
        if self.like_it:
            final = self.like_it[-1]
            path += f" and {len(self.like_it):,} more like it"
            ids = f"imports {self.import_id}-{final.import_id}"
            source += "" if final.source == source else " and so on"
        stored = "dry run, nothing stored" if self.dry_run else ids
        told = [f"{path}: {stored}, {held or 'no rows'} as {source}"]
        if self.layout in SOURCES:
            told.append(f"format: {self.layout}'s own")
        told += [f"{what}: {how}" for what, how in self.parsed.understood.items()]
        return "\n  ".join([*told, *self.standing, *self._effects(), *self._faults()])

    def _counts(self) -> Counter[Kind]:
        files = self, *self.like_it
        return Counter(KIND_OF[type(record)] for file in files for record in file.parsed.records)

    def _effects(self) -> list[str]:
        told = [self._tally(kind, rows) for kind, rows in self._counts().items() if kind.members]
        told += self.changes.lines(" by all these files together" if self.with_other_files else "")
        if self.unlinked:
            told.append(f"events whose flare was not found: {self.unlinked:,}; see event_history")
        if self.unmatched:
            first = "" if self.like_it else f", first line {self.unmatched[0]}"
            told.append(
                f"rows that match no flare, and are not used: {len(self.unmatched):,}{first}"
            )
        if self.losing:
            fields = ", ".join(f"{name} {count:,}" for name, count in self.losing.items())
            remedy = "" if self.options.override else "; with --override they would win"
            told.append(
                f"{sum(self.losing.values()):,} of its values disagree with the adopted ones and "
                f"lose ({fields}). The view `disagreements` has them{remedy}"
            )
        return told

    def _tally(self, kind: Kind, rows: int) -> str:
        added, matched = self.added[kind.name], self.matched[kind.name]
        rest = rows - added - matched
        others = f", {rest:,} merged with another row or left unmatched" if rest > 0 else ""
        return f"{kind.plural}: {added:,} added, {matched:,} matched{others}"

    def _faults(self) -> list[str]:
        rejected, noted = [], []
        for file in self, *self.like_it:
            line = f"in {path_text(file.path.name)}, line" if self.like_it else "line"
            parsed = file.parsed
            rejected += [f"{line} {n}: {reason}" for n, reason, _ in parsed.rejected]
            records = zip(parsed.lines, parsed.records, strict=True)
            noted += [f"{line} {n}: {record.note}" for n, record in records if record.note]
        found = {"rows are set aside in rejected_rows": rejected, "records have a note": noted}
        return [f"{len(each):,} {what}, first {each[0]}" for what, each in found.items() if each]


def _held_flux(files: list[Parsed]) -> str:
    count = sum(len(file.samples) for file in files if file.samples is not None)
    times = [time for file in files for time in file.span or ()]
    return f"{count:,} samples of proton flux, {min(times):%Y-%m-%d} to {max(times):%Y-%m-%d},"


def _shown_by_flux(session: Session) -> str:
    [(seen, unlisted)] = session.rows(
        "select count(seen_until), count(*) filter (where sources = 'flux') from adopted_events "
        "where is_spe"
    )
    return f"proton events that the catalogue's flux shows: {seen:,}; in no list: {unlisted:,}"


def summary(imported: Sequence[Imported]) -> str:
    """Each file's own account, or one for all the files that were read alike if they are many."""
    if len(imported) <= _MOST_FILES_IN_FULL:
        return "\n".join(map(str, imported))
    alike = defaultdict(list)
    for each in imported:
        if each.is_new:
            understood = each.parsed.understood
            how = (
                understood.get("columns"),
                understood.get("time zone"),
                understood.get("flux scale", "").split(",")[0],
            )
            alike[each.layout, each.is_population, *how].append(each)
    told = [str(_as_one(files)) for files in alike.values()]
    if stored := sum(not each.is_new for each in imported):
        told.append(f"{stored:,} files were already stored")
    return "\n".join(told)


def _as_one(files: list[Imported]) -> Imported:
    losing = {each.source: Counter(each.losing) for each in files}
    return replace(
        files[0],
        added=sum((each.added for each in files), Counter()),
        matched=sum((each.matched for each in files), Counter()),
        losing=dict(sum(losing.values(), Counter())),
        unlinked=sum(each.unlinked for each in files),
        unmatched=[line for each in files for line in each.unmatched],
        standing=files[0].standing if len(losing) == 1 else [_SEE_THE_VERDICTS],
        like_it=files[1:],
    )


def add_effects(
    session: Session, before: Snapshot, imported: list[Imported], *, dry_run: bool
) -> None:
    by_id = {each.import_id: each for each in imported if each.is_new}
    if not by_id:
        return
    kinds = set().union(*(each.kinds for each in by_id.values()))
    for kind in (kind for kind in MERGED_KINDS if kind.name in kinds):
        for import_id, thing_id in session.rows(
            f"select distinct import_id, m.{kind.name}_id from {kind.members} m "
            f"join {kind.table} using (record_id) join source_files using (file_id) "
            f"where superseded_by is null and m.{kind.name}_id is not null and import_id >= $1",
            min(by_id),
        ):
            file = by_id[import_id]
            (file.matched if thing_id in before.ids[kind.name] else file.added)[kind.name] += 1
    # Spelled out, they are looked for before the view's joins, and not after them.
    sources = ", ".join(sorted({quote_text(each.source) for each in by_id.values()}))
    losing = session.rows(
        "select source, field, count(*) from disagreements "
        f"where source in ({sources}) group by 1, 2 order by 1, 2"
    )
    populations = dict(session.rows("select source, is_population from catalog_sources"))
    unlinked = dict(
        session.rows(
            "select import_id, count(*) from event_links l join event_records r using (record_id) "
            "join source_files using (file_id) where l.flare_id is null and flare_time is not null "
            "group by 1"
        )
    )
    unmatched = dict(
        session.rows(
            "select import_id, array_agg(line order by line) from flare_records r "
            "join source_files using (file_id) where import_id >= $1 and superseded_by is null "
            "and not exists (select 1 from flare_members m where m.record_id = r.record_id) "
            "group by 1",
            min(by_id),
        )
    )
    changes = Changes.since(before, session)
    of_flux = _shown_by_flux(session)
    complete = dict(session.rows("select import_id, is_complete from import_verdicts"))
    standing_of = cache(partial(standing, session))  # Thousands of files may share a source.
    for each in by_id.values():
        each.losing = {name: count for source, name, count in losing if source == each.source}
        each.is_population = populations.get(each.source)
        listed = frozenset(() if each.only_adds_temperatures else each.kinds)
        if each.parsed.samples is None:
            each.standing = standing_of(each.source, complete[each.import_id], listed)
        else:
            each.standing = [of_flux]
        each.unmatched = unmatched.get(each.import_id, [])
        each.unlinked = unlinked.get(each.import_id, 0)
        each.changes, each.dry_run = changes, dry_run
        each.with_other_files = len(by_id) > 1

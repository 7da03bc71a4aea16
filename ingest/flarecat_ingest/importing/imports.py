"""`import`: store users' files, and take one back."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.paths import FilePath, FilePaths, as_paths
from flarecat_catalog.period import Day, period, utc_now
from flarecat_catalog.progress import log, track
from flarecat_ingest.fetching.download import Downloader
from flarecat_ingest.importing.changes import Snapshot
from flarecat_ingest.importing.effects import Imported, add_effects
from flarecat_ingest.importing.lists import is_of_a_series, is_publishers_text, read_list
from flarecat_ingest.importing.user_tables import users_tables
from flarecat_ingest.kinds import KIND_OF
from flarecat_ingest.lists.options import ListOptions
from flarecat_ingest.reading.archives import with_archives_opened
from flarecat_ingest.reading.options import NO_OPTIONS, ReadOptions, flag_of
from flarecat_ingest.reading.protons.tables import holds_flux
from flarecat_ingest.storing.files import Outcome, ReadFile, StoredFile, stored_files
from flarecat_ingest.storing.reach import change_of_paths
from flarecat_ingest.storing.rebuilding import rebuild
from flarecat_ingest.storing.rule_versions import has_older_rules
from flarecat_ingest.storing.runs import store_run
from flarecat_ingest.storing.superseding import forget_imports

if TYPE_CHECKING:
    from flarecat_ingest.series.xrays.from_files import CurvesByFile

_Content = tuple[str, str | None, int]


def import_files(
    files: FilePaths,
    *,
    db: store.Database = None,
    columns: Mapping[str, str] | None = None,
    kind: str | None = None,
    date_order: str | None = None,
    time_zone: str | None = None,
    scale: str | None = None,
    satellite: int | None = None,
    target: str | None = None,
    complete: bool | None = None,
    since: Day = None,
    until: Day = None,
    override: bool = False,
    dry_run: bool = False,
    mirror: FilePath | None = None,
    check: Callable[[store.Session, list[Imported]], object] | None = None,
) -> list[Imported]:
    """Import lists of flares, proton events, CMEs or bursts, and proton flux, all or none.

    Light curves are derived.
    A tar or zip archive stands for its files. `columns` maps their column names to ours. `kind`,
    `date_order`, `time_zone`, `scale` and `satellite` settle what a table leaves open. `target`
    says what an event list's rows are. `complete` is True for a list that has everything of its
    span, or of the days from `since` to `until`, and False for a selective one. With `override`,
    the files' values win over the publishers'. With `dry_run`, or if `check` raises on the merged
    result, nothing is stored.
    """
    from flarecat_ingest.series.xrays.readers import is_light_curve

    started_at = utc_now()
    reading = ReadOptions(
        columns=dict(columns or {}),
        date_order=date_order,
        time_zone=time_zone,
        scale=scale,
        satellite=satellite,
    )
    first, stop = period(since, until)
    options = ListOptions(
        **reading.given(),
        kind=kind,
        target=target,
        complete=complete,
        override=override or None,
        since=first.date() if since else None,
        until=stop.date() - timedelta(days=1) if until else None,
    )
    options.check_period()
    paths = with_archives_opened(as_paths(files))
    tables = [] if columns or kind else [path for path in paths if not is_publishers_text(path)]
    # SWPC's feeds of X-rays and of protons look alike.
    curves = [path for path in tables if is_light_curve(path) and not holds_flux(path, reading)]
    if curves and dry_run:
        raise UsageError(f"{curves[0]} is a light curve, and --dry-run is for lists")
    of_curves = set(curves)
    lists = [path for path in paths if path not in of_curves]
    read = [read_list(path, options, db) for path in track(lists, "Reading")]
    _refuse_idle_options(options, read, reading if curves else NO_OPTIONS)
    checked = _check_curves(curves, reading, mirror) if read and curves else None
    imported = []
    if read:
        with store.trial(db) if dry_run else store.writing(db) as session:
            if has_older_rules(session):  # What newer rules change is not these files' doing.
                rebuild(session)
            before = Snapshot(session)
            imported = _store(session, lists, read, started_at, before)
            add_effects(session, before, imported, dry_run=dry_run)
            if check:
                check(session, imported)
    if curves:
        from flarecat_ingest.series.xrays.derive import derive_flares
        from flarecat_ingest.series.xrays.stored import StoredAttempts

        stored, downloader = StoredAttempts(db, *period(None, None)), Downloader(mirror)
        log.info("%s", derive_flares(stored, downloader, curves, reading, already_read=checked))
    return imported


def remove_import(import_id: int | Iterable[int], *, db: store.Database = None) -> None:
    """Delete the rows of one import or several, and merge anew. Their flares' ids still resolve."""
    with store.reading(db):  # So that a mistyped path makes no new catalogue.
        pass
    with store.writing(db) as session:
        stored = {file.import_id: file.part for file in stored_files(session).values()}
        chosen = []
        for each in import_id if isinstance(import_id, Iterable) else [import_id]:
            if each not in stored:
                raise FlarecatError(f"there is no import {each}; the view `imports` lists them")
            chosen.append(int(each))
        change = change_of_paths(session, {stored[each] for each in chosen})
        forget_imports(session, chosen)
        rebuild(session, change)


def _refuse_idle_options(
    options: ListOptions, lists: list[ReadFile], for_curves: ReadOptions
) -> None:
    """Such as --scale with nothing but lists of CMEs."""
    idle = options.given().keys() - for_curves.given().keys()
    if lists:
        idle &= {option for reader in users_tables().values() for option in reader.options}
    kinds = {KIND_OF[type(record)] for file in lists for record in file.parsed.records}
    for kind, reader in users_tables().items():
        if kind in kinds or any(not file.parsed.records for file in lists):
            idle -= set(reader.options)
    if idle and kinds <= users_tables().keys():
        raise UsageError(f"{flag_of(min(idle))} does not apply to any of these files")


def _check_curves(
    curves: list[Path], options: ReadOptions, mirror: FilePath | None
) -> "CurvesByFile":
    """Light curves are measured once the lists are stored, which is too late to find a bad one."""
    from flarecat_ingest.series.xrays.from_files import check_files
    from flarecat_ingest.series.xrays.response import load_response

    return check_files(curves, options, load_response(None, Downloader(mirror)))


def _store(
    session: store.Session,
    paths: list[Path],
    files: list[ReadFile],
    started_at: datetime,
    before: Snapshot,
) -> list[Imported]:
    earlier = sorted(stored_files(session).values(), key=lambda file: file.import_id or 0)
    latest = {file.part: file for file in earlier}
    names = {file.source for file in earlier}
    by_content: dict[_Content, StoredFile | ReadFile] = {_content(f): f for f in latest.values()}
    kept, new = [], []
    for file in files:
        options = ListOptions.from_json(file.options)
        same = by_content.get(_content(file))
        if file.part in latest:  # A changed file replaces its earlier self, whatever it now equals.
            same = latest[file.part] if _content(latest[file.part]) == _content(file) else None
        elif options.override:  # Each file of corrections stays in force by itself.
            same = None
        if same is None:
            if not is_of_a_series(file.layout) or options.override:
                file.source = _own_source(file, latest, names)
            names.add(file.source)
            by_content[_content(file)] = file
            new.append(file)
        kept.append(same or file)
    if new:
        for file, import_id in zip(new, session.new_ids("import", len(new)), strict=True):
            file.import_id = import_id
        outcomes = [Outcome(source) for source in dict.fromkeys(file.source for file in new)]
        # Storing takes the temperatures of the earlier imports away, even before the merge.
        before.take_in(change_of_paths(session, {file.part for file in new}).rewritten)
        store_run(session, "import", started_at, new, outcomes, before_rewriting=before.take_in)
    return [
        Imported(
            path,
            stored.import_id or 0,
            stored.source,
            is_new=stored is file,
            layout=file.layout,
            parsed=file.parsed,
            options=ListOptions.from_json(file.options),
        )
        for path, file, stored in zip(paths, files, kept, strict=True)
    ]


def _content(file: StoredFile | ReadFile) -> _Content:
    return file.sha256, file.options, file.reader_version


def _own_source(file: ReadFile, latest: Mapping[str, StoredFile], names: set[str]) -> str:
    """The name that the file's path had before, or else one that no other list has."""
    if file.part in latest and not is_of_a_series(latest[file.part].layout):
        return latest[file.part].source
    numbered = (f"{file.source}#{n}" for n in range(2, len(names) + 3))
    return next(name for name in (file.source, *numbered) if name not in names)

"""Repeat a stored study on its stored rows, and say how today's catalogue differs."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from flarecat_analysis.features import registry
from flarecat_analysis.features.columns import is_category
from flarecat_analysis.features.rows import Note, Rows
from flarecat_analysis.methods.naming import Method, Methods, resolve_methods
from flarecat_analysis.study import stored_rows
from flarecat_analysis.study.given_tables import frame_of
from flarecat_analysis.study.preparation import Entry, Prepared, make_entries, own_input_names
from flarecat_analysis.study.result_tables import result_tables, store_study
from flarecat_analysis.study.results import find_study, read_study
from flarecat_analysis.study.row_tables import note_table
from flarecat_analysis.study.selection import (
    ONLY_SET,
    Selection,
    asked_sets,
    columns_meant,
    select_flares,
)
from flarecat_analysis.study.specification import Specification
from flarecat_analysis.study.stored_study import Study
from flarecat_analysis.study.table_selection import of_population, select_table
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.paths import FilePath
from flarecat_catalog.store import Session

_REPEAT = "Repeat of study"
_NO_INPUTS = "Its author can store them with `flarecat study --again N`, and export that repeat."
_SCORES = "method, tss, hss, roc_auc, average_precision, brier"


class _StoredScores(NamedTuple):
    """What a repeat is compared with."""

    study_id: int
    scores: pd.DataFrame
    versions: dict[str, str]


def repeat_study(
    again: int | FilePath,
    db: store.Database,
    methods: Methods | None,
    jobs: int | None,
    scheduler: str | None,
) -> Study:
    with _opened(again, db) as (session, first):
        prepared = _prepare(session, first, _stored_methods(session, first, methods))
        splits, earlier = stored_rows.read_splits(session, first), _read_scores(session, first)
    tables = result_tables(prepared, splits, jobs, scheduler)
    with store.writing(db) as session:
        study_id = store_study(session, tables)
        verdict = _compare_scores(earlier, _read_scores(session, study_id))
        notes = note_table([*prepared.selection.rows.notes, verdict])
        session.append("study_notes", notes[-1:].assign(study_id=study_id))
        return read_study(session, study_id, db)


@contextmanager
def _opened(again: int | FilePath, db: store.Database) -> Iterator[tuple[Session, int]]:
    """A catalogue with the study, and its id. `again` is that id, or a data package."""
    if isinstance(again, str | os.PathLike):
        from flarecat_analysis.study.packaging import unpacked  # It loads SQLAlchemy.

        with unpacked(again) as session:
            yield session, find_study(session, None)
    else:
        with store.reading(db) as session:
            yield session, find_study(session, again)


def _prepare(session: Session, study_id: int, methods: Sequence[Method]) -> Prepared:
    (record,) = session.frame("select * from studies where study_id = $1", study_id).itertuples()
    stored = stored_rows.read_options(session, study_id)
    stored["again"] = study_id
    options = [each.name for each in fields(Specification) if each.name in stored]
    spec = Specification(**{name: stored[name] for name in options})
    rows = stored_rows.read_rows(session, study_id)
    rows = replace(rows, notes=tuple(each for each in rows.notes if _REPEAT not in each.note))
    today = _how_today_differs(session, spec, rows)
    rows = rows.noting(Note(f"{_REPEAT} {study_id}, on its stored rows and splits. {today}"))

    names = own_input_names(methods)
    inputs = stored_rows.read_inputs(session, study_id, rows.facts.index)
    if names and inputs.columns.empty:
        if spec.package:
            raise FlarecatError(f"{spec.package} lacks the forecaster's inputs. {_NO_INPUTS}")
        inputs = registry.read_features(session, names, _current_ids(session, rows))
        doubt = "the forecaster's inputs were not stored, so they are today's."
        rows = rows.noting(Note(f"{_REPEAT} {study_id}: {doubt}", is_caution=True))
    inputs = inputs.reindex(columns=names)

    selection = Selection(
        spec, rows, _feature_sets(spec, rows), record.papers_rows, record.timeless_table
    )
    entries = make_entries(selection, methods, inputs)
    entries = _with_stored_warnings(session, study_id, entries)
    info = stored_rows.recorded_info(session, study_id)
    return Prepared(selection, methods, entries, inputs, info)


def _read_scores(session: Session, study_id: int) -> _StoredScores:
    scores = session.frame(f"select {_SCORES} from study_methods where study_id = $1", study_id)
    versions = session.value("select package_versions from studies where study_id = $1", study_id)
    return _StoredScores(study_id, scores.set_index("method"), json.loads(versions))


def _compare_scores(first: _StoredScores, repeat: _StoredScores) -> Note:
    """Whether a repeat has the scores of the study that it repeats."""
    study_id, then, old = first
    now, new = repeat.scores.reindex(then.index), repeat.versions
    same = np.isclose(then.astype(float), now.astype(float), rtol=0, atol=1e-9, equal_nan=True)
    if same.all():
        return Note(f"{_REPEAT} {study_id}: every method's scores are the same.")
    changes = [f"{name} {old[name]} then" for name in old if new.get(name, old[name]) != old[name]]
    versions = f" Other versions: {', '.join(changes)}." if changes else ""
    differing = ", ".join(sorted(then.index[~same.all(axis=1)]))
    return Note(
        f"{_REPEAT} {study_id}: the scores differ for {differing}.{versions}", is_caution=True
    )


def _stored_methods(session: Session, study_id: int, given: Methods | None) -> list[Method]:
    """A user's own estimators are not stored, so they must be `given` again."""
    stored = stored_rows.read_options(session, study_id)["methods"]
    if given is not None:
        methods = resolve_methods(given)
        if [method.name for method in methods] != list(stored):
            raise UsageError(f"a repeat runs the study's own methods: {', '.join(stored)}")
        return methods
    try:
        return resolve_methods({name: method["definition"] for name, method in stored.items()})
    except UsageError:
        raise UsageError(
            "an estimator of your own is not stored with a study; give the study's methods again, "
            f"as in flarecat.study(again=N, methods=...). They are: {', '.join(stored)}."
        ) from None


def _feature_sets(spec: Specification, rows: Rows) -> dict[str, list[str]]:
    if not spec.feature_sets:
        return {ONLY_SET: list(rows.features)}
    if spec.of_users_rows:
        return {name: registry.split_names(each) for name, each in asked_sets(spec).items()}
    own = [name for name in rows.features if name not in registry.catalogue_columns()]
    return {name: columns_meant(each, own) for name, each in asked_sets(spec).items()}


def _with_stored_warnings(session: Session, study_id: int, entries: Sequence[Entry]) -> list[Entry]:
    stored = session.frame("select * from study_warnings where study_id = $1", study_id)
    restored = []
    for entry in entries:
        own = stored[stored["method"] == entry.method.name]
        minutes = np.full(len(entry.inputs.columns), np.nan)
        minutes[own["row_number"].to_numpy(int) - 1] = own["warning_min"]
        restored.append(replace(entry, inputs=replace(entry.inputs, warning_min=minutes)))
    return restored


def _current_ids(session: Session, rows: Rows) -> pd.Series:
    issued = dict(session.rows("select flare_id, current_id from flare_ids"))
    return rows.facts["flare_id"].map(issued).astype("Int64")


def _how_today_differs(session: Session, spec: Specification, then: Rows) -> str:
    if spec.package:  # Its SQL is a stranger's, and was written for another catalogue.
        return "They came from a data package, and were compared with no catalogue."
    if spec.rows:
        return "They came from a table of yours, which was not read again."
    try:
        now = _todays_rows(session, spec, then)
    except FlarecatError as error:
        return f"Today's catalogue gives no such rows: {str(error).rstrip('.')}."
    if now.fingerprint() == then.fingerprint():
        return "Today's catalogue gives the same rows."
    old_ids, new_ids = pd.Index(_current_ids(session, then)), pd.Index(now.facts["flare_id"])
    if then.facts["flare_id"].hasnans or new_ids.hasnans or not new_ids.is_unique:
        return (
            f"Today's catalogue gives other rows: {len(now.label):,} ({now.label.sum():,} "
            f"positive) against {len(then.label):,} ({then.label.sum():,})."
        )
    place = new_ids.get_indexer(old_ids)
    kept, place = place >= 0, place[place >= 0]
    differs = np.zeros(len(place), bool)
    for name in then.features.columns.intersection(now.features.columns):
        differs |= _differ(then.features.loc[kept, name], now.features.loc[place, name])
    counts = {
        # Which flares the user's own features cover today is not known.
        "more flares": 0 if spec.extra else (~new_ids.isin(old_ids)).sum(),
        "flares gone": (~kept).sum(),
        "labels changed": (then.label[kept] != now.label[place]).sum(),
        "flares with other features": differs.sum(),
    }
    changes = "; ".join(f"{what}, {count:,}" for what, count in counts.items() if count)
    found = f"differs: {changes}" if changes else "has these flares, labels and features"
    unread = " Your --extra was not read again." if spec.extra else ""
    return f"Today's catalogue {found}.{unread}"


def _differ(old: pd.Series, new: pd.Series) -> np.ndarray:
    """Row by row, by more than rounding."""
    if is_category(old) or is_category(new):
        return old.astype("str").fillna("").to_numpy() != new.astype("str").fillna("").to_numpy()
    return ~np.isclose(old, new, rtol=1e-5, atol=0, equal_nan=True)


def _todays_rows(session: Session, spec: Specification, then: Rows) -> Rows:
    if spec.query:
        rows = replace(spec, split="random", test=None, test_from=None)
        table = frame_of(of_population(session, rows, spec.query), session)
        return select_table(session, rows, table).rows
    listed = [name for name in then.features if name in registry.catalogue_columns()]
    flares = replace(spec, features=listed or "peak_flux_wm2", feature_sets=None)
    return select_flares(session, replace(flares, extra=None, extra_age=None)).rows

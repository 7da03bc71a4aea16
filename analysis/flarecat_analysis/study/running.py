"""Compare methods on labelled rows, and store everything."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

import pandas as pd

from flarecat_analysis.evaluation.splits import TEST_FILE
from flarecat_analysis.features.labels import positive_text
from flarecat_analysis.features.registry import Features
from flarecat_analysis.study.given_tables import TableLike, origin_of
from flarecat_analysis.study.preparation import prepare
from flarecat_analysis.study.results import read_study
from flarecat_analysis.study.selection import draw_splits
from flarecat_analysis.study.specification import Specification, as_text
from flarecat_analysis.study.stored_study import Study
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.paths import FilePath
from flarecat_catalog.targets import find_target

if TYPE_CHECKING:
    from flarecat_analysis.methods.naming import Methods

REPEATS = 20


def study(
    *,
    db: store.Database = None,
    methods: Methods | None = None,
    target: str | None = None,
    features: Features | None = None,
    feature_sets: Sequence[Features] | Mapping[str, Features] | None = None,
    extra: TableLike | None = None,
    extra_age: float | None = None,
    gaps: str | None = None,
    split: str = "random",
    repeats: int | None = None,
    test_from: date | str | None = None,
    where: str | None = None,
    labels: str | Sequence[str] | None = None,
    min_pfu: float | None = None,
    thermal_origin: str | None = None,
    include_selective: bool = False,
    rows: TableLike | None = None,
    query: str | None = None,
    label: str | None = None,
    positive: object = None,
    time: str | None = None,
    group: str | None = None,
    test: TableLike | None = None,
    importance: bool = False,
    seed: int = 0,
    again: int | FilePath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Fit and score each method on each split, and store the results as a new study.

    `methods` takes names, scikit-learn estimators, or a dict from your own names to either.
    `feature_sets` takes a list of what `features` takes, or a dict from your own names to those.
    `rows`, `test` and `extra` take a DataFrame, a file or a query. `positive` also takes a list.
    The other arguments are the options of `flarecat study`, which docs/studies.md describes.
    """
    if test is not None and split == "random":
        split = TEST_FILE
    asked = Specification(
        query=query,
        rows=origin_of(rows),
        label=None if label is None else _column_name(label, "label"),
        positive=positive_text(positive),
        time=None if time is None else _column_name(time, "time"),
        group=None if group is None else _column_name(group, "group"),
        test=origin_of(test),
        target=None if target is None else find_target(target).name,
        features=None if features is None else _names(features),
        feature_sets=None if feature_sets is None else _named_sets(feature_sets),
        extra=origin_of(extra),
        extra_age=None if extra_age is None else float(extra_age),
        gaps=gaps,
        thermal_origin=thermal_origin,
        where=where,
        labels=None if labels is None else _names(labels),
        min_pfu=None if min_pfu is None else float(min_pfu),
        include_selective=bool(include_selective),
        split=split,
        repeats=None if repeats is None else int(repeats),
        test_from=None if test_from is None else _utc_text(test_from),
        importance=bool(importance),
        seed=int(seed),
    )
    # The modules that fit are imported late, so that `prepare` can load scikit-learn as it reads.
    if again is not None:
        from flarecat_analysis.study.repeating import repeat_study

        if asked != Specification():
            raise UsageError(
                "--again repeats a study as it was, so it takes no option that changes it"
            )
        return repeat_study(again, db, methods, jobs, scheduler)
    if asked.split == "random":
        asked = replace(asked, repeats=asked.repeats or REPEATS)
    own_rows = query if rows is None else rows
    prepared = prepare(db, asked, "default" if methods is None else methods, own_rows, extra, test)

    from flarecat_analysis.study.result_tables import result_tables, store_study

    tables = result_tables(prepared, draw_splits(prepared.selection), jobs, scheduler)
    with store.writing(db) as session:
        return read_study(session, store_study(session, tables), db)


def _column_name(name: object, option: str) -> str:
    if not isinstance(name, str | int):
        raise UsageError(f"{option} is the name of a column, not a {type(name).__name__}")
    return str(name)


def _names(names: str | Sequence[str]) -> str | list[str]:
    return names if isinstance(names, str) else [str(name) for name in names]


def _named_sets(sets: Sequence[Features] | Mapping[str, Features]) -> dict[str, str | list[str]]:
    if not isinstance(sets, Mapping):
        sets = {as_text(each): each for each in ([sets] if isinstance(sets, str) else sets)}
    if not sets or not all(map(str, sets)):
        raise UsageError("feature_sets needs at least one set, and each set a name and a feature")
    return {str(name): _names(each) for name, each in sets.items()}


def _utc_text(moment: date | str) -> str:
    try:
        return pd.to_datetime(moment, utc=True, format="ISO8601").strftime("%Y-%m-%dT%H:%M")
    except ValueError:
        raise UsageError(f"--test-from must be a date such as 2009-01-01, not {moment!r}") from None

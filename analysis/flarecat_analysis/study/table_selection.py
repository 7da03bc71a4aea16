"""The rows of a user's table or query, and of the table that they are tested on."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from flarecat_analysis.evaluation.splits import TEST_FILE
from flarecat_analysis.features import selective
from flarecat_analysis.features.columns import as_known, is_category
from flarecat_analysis.features.grouping.entities import entity_codes
from flarecat_analysis.features.grouping.groups import with_neighbours_in_time_joined
from flarecat_analysis.features.registry import split_names
from flarecat_analysis.features.rows import Note, Rows
from flarecat_analysis.features.table import plain_table, table_rows
from flarecat_analysis.study.given_tables import TableLike, is_query
from flarecat_analysis.study.selection import ONLY_SET, Selection, asked_sets, every_column
from flarecat_analysis.study.specification import Specification
from flarecat_catalog.errors import UsageError
from flarecat_catalog.store import Session
from flarecat_catalog.targets import SPE, TARGETS

_QUERY_OF_POPULATION = "The query ran without what only selective lists give."


def select_table(
    session: Session | None,
    spec: Specification,
    table: pd.DataFrame,
    test: pd.DataFrame | None = None,
) -> Selection:
    """`session` is None if there is no catalogue yet. A query was run as `of_population` has it."""
    assert spec.label is not None
    sets = {name: split_names(each) for name, each in asked_sets(spec).items()}
    notes = [Note(_QUERY_OF_POPULATION)] if _reads_flares(spec, spec.query or spec.rows) else []
    table = plain_table(table, spec.time, spec.group)
    training_rows, absent = len(table), []
    if test is not None:
        test = plain_table(test, spec.time, spec.group)
        absent = [name for name in table if name not in test]
        _refuse_absent(absent, [spec.label, spec.time])
        table = _one_after_the_other(table, test, spec.label)
    flare_ids = _flare_ids(session, table) if session else None
    unwanted = {}
    if session and flare_ids is not None and not spec.include_selective:
        unwanted = selective.selected_by_their_label(session, flare_ids, _target_of(spec))
        others = table.drop(columns=spec.label, errors="ignore")
        hidden = selective.selective_cells(session, flare_ids, others)
        if names := list(hidden.columns[hidden.any()]):
            table = table.assign(**{name: table[name].mask(hidden[name]) for name in names})
            notes.append(Note(f"What only selective lists give is a gap in {', '.join(names)}."))
    rows = table_rows(
        table,
        spec.label,
        time=spec.time,
        features=every_column(sets) or None,
        positive=spec.positive,
        group=spec.group,
        keep_gaps=spec.keeps_gaps,
        session=session,
        flare_ids=flare_ids,
        unwanted=unwanted,
    ).noting(*notes)
    if spec.time and spec.group is None and not rows.grouped_by and len(rows.facts):
        rows = with_neighbours_in_time_joined(rows, spec.split)
    tested = None
    if spec.split == TEST_FILE:
        _refuse_absent(absent, list(rows.features))
        tested = np.asarray(rows.source_index >= training_rows)
        rows = rows.noting(*_overlap(rows, tested, table))
    spec = replace(spec, positive=rows.positive_value)
    return Selection(spec, rows, sets or {ONLY_SET: list(rows.features)}, tested=tested)


def of_population(
    session: Session | None, spec: Specification, table: TableLike, *, every_flare: bool = False
) -> TableLike:
    """`table`, or if it is a query of flares, one that reads them without selective lists."""
    if not (session and isinstance(table, str) and _reads_flares(spec, table)):
        return table
    query = selective.without_selective_lists(session, table, None)
    # Rows that name their flares are left out later, and counted by reason.
    if every_flare or "flare_id" in session.frame(f"{query} limit 0"):
        return query
    return selective.without_selective_lists(session, table, _target_of(spec))


def _reads_flares(spec: Specification, origin: str | None) -> bool:
    is_of_flares = re.search("flares|thermal_measurements", origin or "", re.IGNORECASE)
    return bool(is_of_flares) and is_query(origin) and not spec.include_selective


def _target_of(spec: Specification) -> str:
    return next((each for each in TARGETS.values() if each.column == spec.label), SPE).name


def _flare_ids(session: Session, table: pd.DataFrame) -> pd.Series | None:
    """Each row's flare under its current id; None unless these are the catalogue's flares."""
    if "flare_id" not in table or not is_numeric_dtype(table["flare_id"]):
        return None
    flares = session.frame(
        "select i.flare_id, current_id, f.peak_flux_wm2, f.goes_class "
        "from flare_ids i left join adopted_flares f on f.flare_id = i.current_id"
    ).set_index("flare_id")
    given = table["flare_id"].dropna()
    if given.empty or not given.isin(flares.index).all():
        return None
    ours = flares.reindex(given.astype("int64")).set_axis(given.index)
    # Another catalogue may have issued the same ids to other flares.
    for name in table.columns.intersection(["goes_class", "peak_flux_wm2"]):
        ranks = pd.DataFrame({"ours": ours[name].rank(), "theirs": table[name].rank()}).dropna()
        if len(ranks) > 20 and ranks.nunique().min() > 5 and ranks.corr().iloc[0, 1] < 0.5:
            return None
    return ours["current_id"].astype("Int64").reindex(table.index)


def _one_after_the_other(table: pd.DataFrame, test: pd.DataFrame, label: str) -> pd.DataFrame:
    """The test rows' columns are read as the kinds that the training rows' are."""
    numbers = [name for name in table if is_numeric_dtype(table[name]) and name != label]
    test = test.filter(items=table.columns)
    for name in test.columns.intersection(numbers):
        if not is_numeric_dtype(test[name]):
            try:
                test[name] = as_known(test[name], is_text=False)
            except UsageError as error:
                raise UsageError(f"--test: {error}") from None
    categories = {name: "category" for name in table if is_category(table[name])}
    return pd.concat([table, test], ignore_index=True).astype(categories)


def _refuse_absent(absent: Sequence[str], needed: Sequence[str | None]) -> None:
    if lacking := [name for name in absent if name in needed]:
        raise UsageError(f"--test lacks columns of the training rows: {', '.join(lacking)}")


def _overlap(rows: Rows, tested: np.ndarray, table: pd.DataFrame) -> list[Note]:
    for side, which in ("training", ~tested), ("test", tested):
        if len(np.unique(rows.label[which])) < 2:
            raise UsageError(f"the {side} rows must have both positives and negatives")
    shared = np.isin(rows.groups[tested], rows.groups[~tested])
    doubts = {"are copies or near-copies of": shared}
    if rows.grouped_by:
        code = entity_codes(table.loc[rows.source_index, rows.grouped_by])
        named = np.isin(code[tested], code[~tested & (code >= 0)])
        doubts = {
            f"share their {rows.grouped_by} with": named,
            "are grouped with copies of": shared & ~named,
        }
    return [
        Note(
            f"{which.sum():,} of the {len(which):,} test rows {how} training rows, "
            "so the scores may be too high.",
            is_caution=True,
        )
        for how, which in doubts.items()
        if which.any()
    ]

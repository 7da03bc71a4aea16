"""A stored study's rows and splits, as they were when it ran."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from flarecat_analysis.evaluation.splits import Split, forward_splits
from flarecat_analysis.features.rows import FACTS, Note, Rows, compact
from flarecat_catalog.info import CatalogInfo
from flarecat_catalog.store import Session


def stored_rows(session: Session, study_id: int, *, numbered: bool = False) -> pd.DataFrame:
    """What is known of each row, then its features. The index is the splits' positions.

    Where a feature has the name of another column, such as `label`, that column is `row_label`.
    """
    facts = _facts(session, study_id).dropna(axis="columns", how="all")
    if numbered:
        facts.insert(0, "row_number", facts.index + 1)
    features = stored_features(session, study_id).reset_index(drop=True)
    clashes = facts.columns.intersection(features.columns)
    repeated = [name for name in clashes if facts[name].equals(features[name])]
    facts = facts.drop(columns=repeated).rename(columns={name: f"row_{name}" for name in clashes})
    return pd.concat([facts, features], axis="columns")


def stored_features(
    session: Session, study_id: int, rows: Sequence[int] | None = None
) -> pd.DataFrame:
    """The features of a study's rows, or of some, one column each, indexed by row number."""
    query = "select row_number, feature_number, value from study_values where study_id = $1"
    if rows is None:
        count = session.value("select row_count from studies where study_id = $1", study_id)
        rows = range(1, count + 1)
    else:
        numbers = ", ".join(str(int(each)) for each in rows) or "0"  # No row has the number 0.
        query += f" and row_number in (select unnest(array[{numbers}]))"
    values = session.frame(query, study_id)
    described = session.rows(
        "select feature, categories from study_features where study_id = $1 "
        "order by feature_number",
        study_id,
    )
    index = pd.Index(rows, name="row_number")
    table = np.full((len(described), len(index)), np.nan)
    table[values["feature_number"] - 1, index.get_indexer(values["row_number"])] = values["value"]
    columns = {
        name: pd.Categorical.from_codes(np.nan_to_num(each, nan=-1).astype(int), json.loads(words))
        if words
        else each
        for (name, words), each in zip(described, table, strict=True)
    }
    return pd.DataFrame(columns, index=index)


def read_options(session: Session, study_id: int) -> dict[str, Any]:
    query = "select specification from studies where study_id = $1"
    return json.loads(session.value(query, study_id))


def recorded_info(session: Session, study_id: int) -> CatalogInfo:
    """The catalogue as it was when the study read its rows."""
    query = f"select {', '.join(CatalogInfo._fields)} from studies where study_id = $1"
    return CatalogInfo(*session.rows(query, study_id)[0])


def read_rows(session: Session, study_id: int) -> Rows:
    def read(table: str) -> pd.DataFrame:
        frame = session.frame(f"select * from {table} where study_id = $1", study_id)
        return frame.drop(columns="study_id")

    notes = read("study_notes").sort_values("note_number")[list(Note._fields)]
    return Rows(
        _facts(session, study_id),
        compact(stored_features(session, study_id)),
        read("study_population"),
        read("study_features").set_index("feature")[["positive_known", "negative_known"]],
        dict(read("study_left_out_columns")[["column_name", "reason"]].to_numpy()),
        notes=tuple(Note(*each) for each in notes.itertuples(index=False)),
    )


def read_inputs(session: Session, study_id: int, index: pd.Index) -> pd.DataFrame:
    """What methods read for themselves, less the columns that no row had."""
    stored = session.frame("select * from study_inputs where study_id = $1", study_id)
    columns = {
        name: each["value"] if each["value"].count() else each["category"].astype("category")
        for name, each in stored.set_axis(stored["row_number"] - 1).groupby("input_name")
    }
    return pd.DataFrame(columns, index)


def read_splits(session: Session, study_id: int) -> list[Split]:
    options, facts = read_options(session, study_id), _facts(session, study_id)
    if options["split"] == "forward":  # The one kind in which some rows neither train nor test.
        groups = facts["group_number"].to_numpy(np.int64)
        return forward_splits(facts["time"], options.get("test_from"), groups)
    tests = session.frame("select * from study_test_rows where study_id = $1", study_id)
    return [
        Split.of(int(number), facts.index.isin(rows - 1))
        for number, rows in tests.groupby("split")["row_number"]
    ]


def _facts(session: Session, study_id: int) -> pd.DataFrame:
    facts = session.frame(
        "select * from study_rows where study_id = $1 order by row_number", study_id
    ).astype(FACTS)
    # Before 0.3.0 every row stood alone.
    return facts[list(FACTS)].fillna({"group_number": facts["row_number"]})

"""A study's rows as the frames of the result tables, by table name."""

import json
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import f_oneway

from flarecat_analysis.evaluation.splits import Split
from flarecat_analysis.features.columns import is_category
from flarecat_analysis.features.rows import Note, Rows, as_numbers, categories_of


def row_tables(
    rows: Rows, own_inputs: pd.DataFrame, splits: Sequence[Split]
) -> dict[str, pd.DataFrame]:
    """The rows as they were, so that the results outlive changes to the catalogue."""
    row_count, feature_count = rows.features.shape
    row_numbers = np.arange(1, row_count + 1, dtype=np.int32)
    feature_numbers = np.arange(1, feature_count + 1, dtype=np.int32)
    values = {
        "feature_number": np.repeat(feature_numbers, row_count),
        "row_number": np.tile(row_numbers, feature_count),
        "value": as_numbers(rows.features).to_numpy().ravel(order="F"),
    }
    test_rows = {
        "split": np.repeat([each.number for each in splits], [len(each.test) for each in splits]),
        "row_number": np.concatenate([each.test for each in splits]) + 1,
    }
    return {
        "study_population": rows.population,
        "study_rows": rows.facts.assign(row_number=row_numbers),
        "study_features": _feature_ranking(rows).assign(feature_number=feature_numbers),
        "study_left_out_columns": pd.DataFrame(
            list(rows.left_out_columns.items()), columns=["column_name", "reason"]
        ),
        "study_notes": note_table(rows.notes),
        "study_values": pd.DataFrame(values, copy=False).dropna(subset="value"),
        "study_inputs": _input_table(own_inputs),
        "study_test_rows": pd.DataFrame(test_rows, copy=False),
    }


def note_table(notes: Sequence[Note]) -> pd.DataFrame:
    table = pd.DataFrame(notes, columns=Note._fields)
    return table.assign(note_number=table.index + 1)


def _input_table(inputs: pd.DataFrame) -> pd.DataFrame:
    parts = [
        values.astype("str").to_frame("category")
        if is_category(values)
        else values.to_frame("value")
        for _, values in inputs.reset_index(drop=True).items()
    ]
    columns = ["input_name", "row_number", "value", "category"]
    if not parts:
        return pd.DataFrame(columns=columns)
    known = pd.concat(parts, keys=inputs.columns, names=columns[:2]).dropna(how="all").reset_index()
    return known.assign(row_number=known["row_number"] + 1)


def _feature_ranking(rows: Rows) -> pd.DataFrame:
    ranking = pd.DataFrame(
        [_separation(values, rows.label) for _, values in rows.features.items()],
        index=rows.features.columns,
        columns=["f_score", "roc_auc", "positive_median", "negative_median", "categories"],
    )
    rank = ranking["f_score"].rank(ascending=False, method="first", na_option="bottom")
    return ranking.assign(rank=rank.astype(int)).join(rows.known).reset_index(names="feature")


def _separation(column: pd.Series, label: np.ndarray) -> dict[str, Any]:
    """How one feature alone sets the classes apart, in the rows that have it."""
    known = column.notna().to_numpy()
    column, label = column[known], label[known]
    found: dict[str, Any] = {}
    if is_category(column):
        found["categories"] = json.dumps(categories_of(column))
        column = pd.Series(label).groupby(column.cat.codes.to_numpy()).transform("mean")
    values = column.to_numpy()
    positives, negatives = values[label], values[~label]
    if not (len(positives) and len(negatives)):
        return found
    if not found:
        found = {"positive_median": np.median(positives), "negative_median": np.median(negatives)}
    with warnings.catch_warnings(action="ignore"):  # A constant feature has no F score.
        f_score = f_oneway(positives, negatives).statistic
    # The mean of the two counts takes a tie as half. It is ten times as quick as scikit-learn's.
    ordered = np.sort(negatives)
    below = np.mean([ordered.searchsorted(positives), ordered.searchsorted(positives, "right")])
    return found | {"f_score": f_score, "roc_auc": below / len(negatives)}

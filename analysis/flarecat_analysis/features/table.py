"""Any table as labelled rows: a user's DataFrame, or the result of a query."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from flarecat_analysis.features.columns import (
    GAP_WORDS,
    as_feature,
    choose_features,
    with_plain_columns,
)
from flarecat_analysis.features.leaks import refuse_copies_of_the_label
from flarecat_analysis.features.rows import Rows, select_rows
from flarecat_catalog.errors import FlarecatError, UsageError

_YES = ("true", "t", "1", "yes", "y", "positive", "pos")
_NO = ("false", "f", "0", "-1", "no", "n", "negative", "neg")


def table_rows(
    table: pd.DataFrame,
    label: str,
    *,
    time: str | None = None,
    features: Sequence[str] | None = None,
    positive: object = None,
    keep_gaps: bool = True,
    known_flares: Collection[int] = (),
) -> Rows:
    """Rows from a table. Without `features`, every other column that can be a feature is one.

    `positive` is the label's value in a positive row; by default true, 1 or yes, else the rarer
    of its two values. A column `flare_id` is kept with the rows if all are `known_flares`.
    """
    index = table.index if isinstance(table, pd.DataFrame) else None
    table = with_plain_columns(table, "the table")
    if index is not None and time in index.names and time and time not in table:
        table[time] = index.get_level_values(time)
    for name in [label, *([time] if time else []), *(features or [])]:
        if name not in table:
            raise UsageError(f"the table has no column {name!r}. It has: {', '.join(table)}.")
    if label in (features or []):
        raise UsageError(
            f"{label} gives the label away, so it cannot be a feature: it is the label"
        )

    labels, positive_value = _labels(table[label], positive)
    facts = pd.DataFrame({"label": labels})
    unwanted = {"no label": labels.isna()}
    if time:
        facts["time"] = _times(table[time])
        unwanted["no time"] = facts["time"].isna()
    others = table.drop(columns=[label] if time in (None, *(features or [])) else [label, time])
    bookkeeping = bookkeeping_columns(others) if "flare_id" in others and not features else {}
    values, left_out = choose_features(others.drop(columns=list(bookkeeping)), features)
    left_out = bookkeeping | left_out
    if values.columns.empty:
        reasons = "".join(f" {name}: {reason}." for name, reason in left_out.items())
        raise UsageError(f"the table has no column to use as a feature.{reasons}")
    refuse_copies_of_the_label(values, labels)
    facts = facts.assign(**_other_facts(others, values, known_flares))
    rows = select_rows(facts, values, unwanted, keep_gaps=keep_gaps)
    return replace(rows, left_out_columns=left_out, positive_value=positive_value)


def bookkeeping_columns(table: pd.DataFrame) -> dict[str, str]:
    """In a table of flares, the columns that are about the catalogue and not about the flare."""
    # Some lists report mainly the flares that did something, so their names hint at the label.
    provenance = [
        name
        for name in table
        if name in ("sources", "in_population", "thermal_origin") or name.endswith("_source")
    ]
    classes = table.columns.intersection(["goes_class", "reported_class"])
    return (
        dict.fromkeys(table.columns.intersection(["flare_id"]), "it is an identifier")
        | dict.fromkeys(provenance, "it says which list a value came from")
        | dict.fromkeys(classes if "peak_flux_wm2" in table else [], "peak_flux_wm2 says the same")
    )


def _other_facts(
    table: pd.DataFrame, features: pd.DataFrame, known_flares: Collection[int]
) -> dict[str, pd.Series]:
    """The columns that describe a row in the results."""
    texts = [name for name in table if infer_dtype(table[name]) == "string"]
    numbers = [name for name in table if is_numeric_dtype(table[name])]
    facts = {}
    if texts:
        facts["name"] = table[min(texts, key=features.__contains__)]
    if "goes_class" in texts:
        facts["goes_class"] = table["goes_class"]
    if "peak_flux_wm2" in numbers:
        facts["peak_flux_wm2"] = as_feature(table["peak_flux_wm2"])
    if "flare_id" in numbers and table["flare_id"].isin(known_flares).all():
        facts["flare_id"] = table["flare_id"]
    return facts


def _labels(column: pd.Series, positive: object) -> tuple[pd.Series, str | None]:
    """True, false or unknown for each row; and the positive value, unless it is plainly a yes."""
    words = _label_words(column)
    counts = words.value_counts().sort_index().sort_values(kind="stable")
    listed = ", ".join(map(repr, counts.index[:8])) + ", ..." * (len(counts) > 8)
    if positive is not None:
        (chosen,) = _label_words(pd.Series([str(positive)]))
        if chosen not in counts:
            raise UsageError(f"the label {column.name!r} is never {positive!r}. It has: {listed}.")
    elif counts.index.isin([*_YES, *_NO]).all() and not {"0", "-1"} <= set(counts.index):
        return words.isin(_YES).astype("boolean").mask(words.isna()), None
    elif len(counts) == 2 and counts.iloc[0] < counts.iloc[1]:
        chosen = counts.index[0]
    else:
        odd = words[words == counts.index[0]].index[0]
        raise FlarecatError(
            f"the label {column.name!r} must have a rarer and a commoner value, but has {listed}; "
            f"row {odd + 1} has '{column[odd]}'. Name the positive value with --positive."
        )
    return (words == chosen).astype("boolean").mask(words.isna()), chosen


def _label_words(column: pd.Series) -> pd.Series:
    """One spelling for each value, so that `Yes` is `yes` and `1.0` is `1`."""
    codes, values = pd.factorize(column)
    words = pd.Series(values.astype("str")).str.strip().str.lower()
    words = words.str.replace(r"^\+?(-?\d+)(\.0*)?$", r"\1", regex=True).replace("", None)
    # A word such as `none` is a gap, unless it is needed as one of the label's two values.
    known = words.mask(words.isin(GAP_WORDS))
    return (known if known.nunique() > 1 else words).reindex(codes).reset_index(drop=True)


def _times(column: pd.Series) -> pd.Series:
    try:
        if column.count() and is_numeric_dtype(column):
            raise ValueError("a number has no unit")
        return pd.to_datetime(column, utc=True, format="ISO8601").dt.tz_localize(None)
    except (ValueError, TypeError):
        raise FlarecatError(
            f"the column {column.name!r} does not hold times; make it a timestamp, or text such "
            "as 2012-03-07 00:24"
        ) from None

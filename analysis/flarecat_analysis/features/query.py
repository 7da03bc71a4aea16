"""Any query's result as labelled rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype, is_string_dtype

from flarecat_analysis.features.rows import Rows, refuse_leaks, select_rows
from flarecat_catalog.errors import FlarecatError, UsageError

_LABELS = {"true": True, "1": True, "1.0": True, "yes": True}
_LABELS |= {"false": False, "0": False, "0.0": False, "no": False}


def query_rows(
    result: pd.DataFrame,
    label: str,
    time: str | None,
    features: Sequence[str] | None,
    known_flares: pd.Series,
) -> Rows:
    """Rows from a query's result. Without `features`, every other numeric column is one."""
    for name in [label, *([time] if time else []), *(features or [])]:
        if name not in result:
            raise UsageError(f"the query has no column {name!r}. It has: {', '.join(result)}.")
    numeric = [name for name, values in result.items() if is_numeric_dtype(values)]
    if features is None:
        features = [name for name in numeric if name not in (label, time, "flare_id")]
    if not features:
        raise UsageError("the query has no numeric column to use as a feature")
    if others := [name for name in features if name not in numeric]:
        raise UsageError(f"the column {others[0]!r} is not numeric, so it cannot be a feature")
    refuse_leaks(features)

    facts = pd.DataFrame({"label": _label_values(result[label])})
    unwanted = {"no label": facts["label"].isna()}
    if time:
        facts["time"] = _time_values(result[time])
        unwanted["no time"] = facts["time"].isna()
    texts = [n for n, v in result.items() if is_string_dtype(v.dtype) and n not in (label, time)]
    if texts:
        facts["name"] = result[texts[0]]
    if "goes_class" in texts:
        facts["goes_class"] = result["goes_class"]
    if "peak_flux_wm2" in numeric:
        facts["peak_flux_wm2"] = result["peak_flux_wm2"]
    if "flare_id" in numeric and result["flare_id"].isin(known_flares).all():
        facts["flare_id"] = result["flare_id"]
    values = result[list(dict.fromkeys(features))].astype("float64")
    _refuse_copies_of_the_label(values, facts["label"])
    return select_rows(facts, values, unwanted, {})


def _label_values(column: pd.Series) -> pd.Series:
    labels = column.astype("str").str.strip().str.lower().map(_LABELS).astype("boolean")
    if len(unreadable := column[labels.isna() & column.notna()]):
        raise FlarecatError(
            f"the label {column.name!r} must be true or false, 1 or 0, or yes or no, but row "
            f"{unreadable.index[0] + 1} has '{unreadable.iloc[0]}'. Compare it in the query: "
            "select ..., kind = 'SPE' as label."
        )
    return labels


def _time_values(column: pd.Series) -> pd.Series:
    if not is_datetime64_any_dtype(column):
        raise FlarecatError(
            f"the column {column.name!r} does not hold times; cast it to a timestamp in the query"
        )
    return pd.to_datetime(column, utc=True).dt.tz_localize(None)


def _refuse_copies_of_the_label(features: pd.DataFrame, label: pd.Series) -> None:
    """Refuse a column that only one class has, or that has one value for each class."""
    positives, negatives = features[label.fillna(False)], features[~label.fillna(True)]
    if positives.empty or negatives.empty:
        return
    for name in features:
        values = [np.unique(rows[name].dropna()) for rows in (positives, negatives)]
        fewest, most = sorted(map(len, values))
        if most == 0:
            raise UsageError(f"the column {name!r} is empty; leave it out of the features")
        if fewest == 0 or (most == 1 and values[0] != values[1]):
            raise UsageError(f"{name} gives the label away, so it cannot be a feature")

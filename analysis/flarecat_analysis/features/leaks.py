"""Columns that would give the label away: by their names, or by their values."""

import re
from collections.abc import Iterable

import pandas as pd

from flarecat_catalog.errors import UsageError
from flarecat_catalog.targets import TARGETS

LABELS = tuple(target.column for target in TARGETS.values())

# What the proton lists say exists only once the answer is known.
_FROM_PROTON_LISTS = re.compile(
    r"during_event|event_id|lead_min|warning_min|far_side|no_flare_reason|gle_number"
    r"|flare_end_to_onset_min|onset_time|peak_pfu\w*|\w*100mev\w*|source_(lat|long)itude_deg"
)


def why_it_leaks(name: str) -> str | None:
    """Why a column of this name can be no feature, if that is so."""
    if name.lower() in LABELS:
        return "it is a label"
    return "it comes from the proton lists" if _FROM_PROTON_LISTS.fullmatch(name.lower()) else None


def refuse_leaks(names: Iterable[str]) -> None:
    for name in names:
        if reason := why_it_leaks(name):
            raise _gives_the_label_away(name, reason)


def refuse_copies_of_the_label(features: pd.DataFrame, label: pd.Series) -> None:
    """Refuse a column that only one class has, or that has one value for each class."""
    positives, negatives = features[label.fillna(False)], features[~label.fillna(True)]
    if positives.empty or negatives.empty:
        return
    for name in features:
        values = [rows[name].dropna().unique() for rows in (positives, negatives)]
        fewest, most = sorted(map(len, values))
        if fewest == 0 < most:
            having = "positives" if len(values[0]) else "negatives"
            raise _gives_the_label_away(name, f"only {having} have a value")
        if most == 1 and values[0][0] != values[1][0]:
            raise _gives_the_label_away(name, "it has one value for each class")


def _gives_the_label_away(name: str, reason: str) -> UsageError:
    return UsageError(f"{name} gives the label away, so it cannot be a feature: {reason}")

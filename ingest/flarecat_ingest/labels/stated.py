"""The labels that tables of flares state themselves."""

import numpy as np
import pandas as pd

from flarecat_catalog.targets import SPE, TARGETS, implied_by, implying
from flarecat_ingest.kinds.events.meeting import column_of, columns_of
from flarecat_ingest.kinds.flares.merging import MERGED_RECORDS
from flarecat_ingest.merge.context import Merge
from flarecat_ingest.minutes import Floats, Mask

_COLUMNS = [f"stated_{name}" for name in TARGETS]


def stated_labels(merge: Merge) -> pd.DataFrame:
    """Every merged report that gives a label, at whatever time."""
    has_one = f"coalesce({', '.join(_COLUMNS)}) is not null"
    return merge.records(MERGED_RECORDS, ["flare_id", *_COLUMNS], has_one)


def negative_targets(reports: pd.DataFrame) -> set[tuple[str, str]]:
    """The pairs of a source and a target for which it calls some flare negative."""
    return {
        (source, target)
        for target, is_negative in zip(TARGETS, as_stated(reports).T == 0, strict=True)
        for source in reports["source"][is_negative].unique()
    }


def labelled(reports: pd.DataFrame) -> Mask:
    return reports[_COLUMNS].notna().any(axis=1).to_numpy()


def as_stated(reports: pd.DataFrame) -> Floats:
    """A row for each report of a flare, with just the labels that it gives."""
    return reports[_COLUMNS].to_numpy(float, na_value=np.nan)


def with_implications(stated: Floats) -> Floats:
    """An S3 storm is an S2 storm too, and no SPE is no S2 storm either."""
    labels = np.full_like(stated, np.nan)
    for column, target in zip(labels.T, TARGETS.values(), strict=True):
        column[(stated[:, columns_of(implied_by(target))] == 0).any(axis=1)] = 0
        column[(stated[:, columns_of(implying(target))] == 1).any(axis=1)] = 1
    return labels


def spe_parents(reports: pd.DataFrame, onsets: pd.DataFrame) -> pd.Index:
    """The flares that a table of flares, or an event, calls the parent of an SPE."""
    stated = with_implications(as_stated(reports))[:, column_of(SPE)] == 1
    of_events = onsets["flare_id"][onsets["target"] == SPE.name]
    return pd.Index(reports["flare_id"][stated]).append(pd.Index(of_events))

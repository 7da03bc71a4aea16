"""Three-valued labels: a flare is negative only where a complete list, or a table, says so.

Labels are floats here: 1, 0, or NaN for unknown.
"""

import numpy as np
import pandas as pd

from flarecat_catalog.targets import SPE, TARGETS, Target, implied_by, implying
from flarecat_ingest.merge.adopting import without_echoes
from flarecat_ingest.merge.context import Merge
from flarecat_ingest.merge.populations import mark_population

LABELS = [target.column for target in TARGETS.values()]
# The Sun has not gone four years without an event since 1976, so such a list has a hole.
LONGEST_SILENCE = pd.Timedelta(days=5 * 365)
# An event that names no flare may come from any flare this long before it.
UNNAMED_PARENT_WITHIN = pd.Timedelta(days=3)
# An event whose end no list gives may still be running this long after its peak.
_UNKNOWN_END_WITHIN = pd.Timedelta(days=3)
_DAY = pd.Timedelta(days=1)


def is_complete(links: pd.DataFrame) -> pd.Series:
    """Whether each report's list has every event of its span."""
    by_format = links["complete_for"].map(len).astype(bool) | links["whole_span"]
    return links["complete"].fillna(by_format).astype(bool)


def label_flares(
    merge: Merge, links: pd.DataFrame, events: pd.DataFrame, onsets: pd.DataFrame
) -> None:
    """Give `merge.flares` their labels, and store what each list says."""
    flares = merge.flares.set_index("flare_id")
    stated = _stated(merge.flare_reports)
    caused = pd.DataFrame(
        {
            target.column: flares.index.isin(onsets.loc[onsets["target"] == name, "flare_id"])
            | flares.index.isin(stated.loc[stated[target.column] == 1, "flare_id"])
            for name, target in TARGETS.items()
        },
        flares.index,
    )
    mark_population(merge, flares.index[caused[SPE.column]])

    proven, presumed, covering = [_by_list(stated)], [], []
    for _, rows in links.groupby("source", observed=True):
        complete = is_complete(rows)
        parents = _parents(rows, flares)
        if complete.any():
            covering.append(_as_the_truth(rows[complete], flares))
            proven.append(covering[-1])
        else:
            presumed.append(_as_the_truth(rows, flares, presuming=True))
        if not complete.all():
            proven.append(parents.assign(**parents[LABELS].where(parents[LABELS] == 1)))
    for table, parts in ("flare_labels", proven), ("presumed_labels", presumed):
        merge.replace_flare_rows(table, _storable(parts))

    def said_of(lists: list[pd.DataFrame]) -> pd.DataFrame:
        said = pd.DataFrame(False, flares.index, LABELS)
        for rows in lists:
            for name in LABELS:
                said[name] |= flares.index.isin(rows.loc[rows[name].notna(), "flare_id"])
        return said

    # Absence from one list is weak evidence, so it never outweighs another list's event.
    listed = said_of(covering)
    adopted = caused.astype(float).where(caused | listed | said_of([stated]))
    corrections = stated[stated["overrides"]].sort_values(["import_id", "row_hash"])
    adopted.update(corrections.groupby("flare_id")[LABELS].last())
    merge.flares[LABELS] = adopted.reset_index(drop=True).astype("boolean")
    merge.flares["during_event"] = _during_event(flares, events, listed[SPE.column].to_numpy())

    tables = stated[
        stated["record_id"].isin(without_echoes(merge.flare_reports, "flare_id")["record_id"])
    ]
    unbiased = listed | said_of([tables[tables["source"].map(merge.populations).eq(True)]])
    isolated = (adopted.notna() & ~unbiased).set_axis(list(TARGETS), axis="columns")
    flare, target = np.nonzero(isolated.to_numpy())
    rows = pd.DataFrame({"flare_id": isolated.index[flare], "target": isolated.columns[target]})
    merge.replace_flare_rows("isolated_labels", rows)


def _stated(reports: pd.DataFrame) -> pd.DataFrame:
    """The rows of flare tables that have labels of their own, with what those imply."""
    names = [f"stated_{name}" for name in TARGETS]
    rows = reports[reports[names].notna().any(axis=1)]
    said = rows[names].astype("boolean").astype(float).set_axis(LABELS, axis="columns")
    implied = {}
    for target in TARGETS.values():
        yes = (said[[each.column for each in implying(target)]] == 1).any(axis=1)
        no = (said[[each.column for each in implied_by(target)]] == 0).any(axis=1)
        implied[target.column] = yes.astype(float).where(yes | no)
    kept = rows[["record_id", "row_hash", "flare_id", "source", "overrides", "import_id"]]
    return kept.astype({"source": str}).assign(**implied)


def _by_list(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby(["flare_id", "source"], as_index=False)[LABELS].max()


def _parents(rows: pd.DataFrame, flares: pd.DataFrame) -> pd.DataFrame:
    """One row for each of `flares` that one list names."""
    rows = rows[rows["flare_id"].isin(flares.index)].astype({"flare_id": int, "source": str})
    onset = rows["start_time"].mask(rows["start_is_day"].to_numpy(bool, na_value=False))
    lead = (onset - flares["end_time"].reindex(rows["flare_id"]).to_numpy()).dt.total_seconds() / 60
    largest = dict.fromkeys([*LABELS, "peak_pfu"], "max") | {"flare_end_to_onset_min": "min"}
    rows = rows.assign(flare_end_to_onset_min=lead)
    return rows.groupby(["flare_id", "source"], as_index=False).agg(largest)


def _as_the_truth(
    rows: pd.DataFrame, flares: pd.DataFrame, presuming: bool = False
) -> pd.DataFrame:
    """One list's labels if it has every event from its first to its last."""
    rows = rows.copy()
    if presuming:  # To choose a list for a study is to say that its rows are events.
        rows.loc[rows[LABELS].isna().all(axis=1), LABELS] = 1
    covered = _targets_of(rows)
    # A list with a column for such events leaves it blank where there was none.
    blank_means_no = [each.column for each in covered if each.energy_mev != SPE.energy_mev]
    rows[blank_means_no] = (
        rows[blank_means_no].fillna(0).where(rows[LABELS].notna().any(axis=1), axis=0)
    )
    parents = _parents(rows, flares)
    quiet = flares.index[_silent_on(rows, flares["start_time"])].difference(parents["flare_id"])
    negatives = pd.DataFrame({"flare_id": quiet, "source": rows["source"].iloc[0]})
    return pd.concat([parents, negatives.assign(**{each.column: 0.0 for each in covered})])


def _targets_of(rows: pd.DataFrame) -> list[Target]:
    """The targets of which a list would have every event."""
    first = rows.iloc[-1]
    if isinstance(first["target"], str):
        return implying(TARGETS[first["target"]])
    # A list without a single event of some energy has no column for it.
    shown = {target for target in TARGETS.values() if (rows[target.column] == 1).any()}
    names = first["complete_for"] or TARGETS
    return [TARGETS[name] for name in names if shown.intersection(implied_by(TARGETS[name]))]


def _silent_on(rows: pd.DataFrame, starts: pd.Series) -> np.ndarray:
    """Which flares start within a list's span, and could be the parent of none of its events."""
    onsets = rows["start_time"].sort_values()
    closes_a_span = np.append(onsets.diff() <= LONGEST_SILENCE, False)
    silent = closes_a_span[onsets.searchsorted(starts, side="right")]
    # A publisher looked for each flare, so one that it does not name was not there to be seen.
    if rows["complete_for"].iloc[-1] or rows["whole_span"].iloc[-1]:
        return silent & rows["flare_time"].notna().any()
    unnamed = rows[rows["flare_id"].isna()]
    last = unnamed["start_time"] + _DAY * unnamed["start_is_day"].to_numpy(int, na_value=0)
    return silent & ~_within(starts, unnamed["start_time"] - UNNAMED_PARENT_WITHIN, last)


def _during_event(flares: pd.DataFrame, events: pd.DataFrame, covered: np.ndarray) -> pd.Series:
    events, starts = events[events[SPE.column]], flares["start_time"]
    first = events["start_time"]
    surely_on = first + _DAY * events["start_is_day"].to_numpy(int, na_value=0)
    last_seen = events["end_time"].fillna(events["peak_time"]).fillna(first)
    running = _within(starts, surely_on, last_seen)
    perhaps = _within(starts, first, events["end_time"].fillna(last_seen + _UNKNOWN_END_WITHIN))
    return pd.Series(running, dtype="boolean").where(running | (covered & ~perhaps))


def _within(times: pd.Series, firsts: pd.Series, lasts: pd.Series) -> np.ndarray:
    """Which times lie in any of those spans."""
    proper = firsts <= lasts
    opened = firsts[proper].sort_values().searchsorted(times, side="right")
    return opened > lasts[proper].sort_values().searchsorted(times, side="left")


def _storable(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Rows for a table of labels. Where one list has two rows for a flare, the first stands."""
    if not (parts := [rows for rows in parts if len(rows)]):
        return pd.DataFrame()
    rows = pd.concat(parts, ignore_index=True)
    rows = rows[rows[LABELS].notna().any(axis=1)].drop_duplicates(["flare_id", "source"])
    rows = rows.astype({"flare_id": int, "source": str} | dict.fromkeys(LABELS, "boolean"))
    return rows.rename(columns={"source": "label_list"})

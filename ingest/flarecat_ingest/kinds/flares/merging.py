"""From the reports of flares to physical flares, each with its id."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from flarecat_catalog.targets import TARGETS
from flarecat_ingest.kinds.flares.adopting import adopt_flares
from flarecat_ingest.kinds.flares.details import adopt_details
from flarecat_ingest.kinds.flares.grouping import group_flares
from flarecat_ingest.kinds.flares.matching import Extents, match_flares, match_overlapping
from flarecat_ingest.kinds.flares.optical import EARLY_ROW, has_optical_times
from flarecat_ingest.kinds.flares.populations import of_populations, shown_by_flares
from flarecat_ingest.kinds.flares.thermal_rules import selective_temperatures
from flarecat_ingest.merge.context import Merge, start_within
from flarecat_ingest.merge.identity import Search, keep_ids
from flarecat_ingest.minutes import Indices

REPORT_COLUMNS = [
    "start_time", "peak_time", "end_time", "satellite", "is_thermal", "peak_saturated",
    "reported_class", "reported_flux_wm2", "reported_fluence_jm2", "operational_scale",
    "latitude_deg", "longitude_deg", "other_latitude_deg", "other_longitude_deg", "active_region",
    "tmax_mk", "emmax_1e49", EARLY_ROW, *(f"stated_{name}" for name in TARGETS),
]  # fmt: skip
MERGED_RECORDS = "flare_records join flare_members using (record_id)"
# What `flare_ids` keeps of a flare, so that a stored result can name it after it is withdrawn.
_DESCRIPTION = ["start_time", "peak_time", "end_time", "peak_flux_wm2"]


@dataclass(frozen=True)
class Flares:
    """The flares that the merge rewrites."""

    merge: Merge
    adopted: pd.DataFrame
    reports: pd.DataFrame
    details: Callable[[], pd.DataFrame]
    """Gives the columns that depend on the lists' verdicts."""

    def with_neighbours(self, within_min: float, columns: list[str]) -> pd.DataFrame:
        """Those columns of the stored flares that are so near to these, and then of these."""
        if self.merge.change.is_whole:
            return self.adopted[columns]
        near = self.merge.change.rewritten.widened(within_min).sql("start_time")
        stored = self.merge.session.frame(
            f"select {', '.join(columns)} from adopted_flares where "
            f"{near} and not {self.merge.rewrites}"
        )
        return pd.concat([stored, self.adopted[columns]], ignore_index=True)

    def add_what_verdicts_decide(self) -> None:
        """That is `in_population` and the details."""
        counted = of_populations(self.reports, self.merge.lists) & ~self.reports["sizeless"]
        ids = self.reports["flare_id"][counted]
        self.adopted["in_population"] = self.adopted["flare_id"].isin(ids)
        for name, values in self.details().items():
            self.adopted[name] = values

    def replace_rows_of(self, table: str, rows: pd.DataFrame) -> None:
        """Make `rows` all that a table says of these flares, and of flares that are no more."""
        theirs = f"flare_id in (select flare_id from adopted_flares where {self.merge.rewrites})"
        self.merge.session.execute(
            f"delete from {table} where {'true' if self.merge.change.is_whole else theirs}"
        )
        self.merge.session.append(table, rows)


def store_flares(merge: Merge, adopted: pd.DataFrame) -> None:
    merge.session.execute(f"delete from adopted_flares where {merge.rewrites}")
    merge.session.append("adopted_flares", adopted)


def judge_flare_lists(merge: Merge, parents: pd.Index) -> None:
    """Judge each import by its share of `parents`, among all its flares as just stored."""
    lists = merge.lists
    imported = merge.records(
        MERGED_RECORDS,
        ["flare_id", "start_time", "stated_spe", "tmax_mk", "emmax_1e49"],
        lists.sql(lambda verdict: verdict.is_import),
    )
    lists.judge(imported, partial(shown_by_flares, parents=parents), together="source")
    lists.selective_temperatures = selective_temperatures(imported, lists, parents)
    published = merge.session.rows(
        "select distinct source from source_files where import_id is null "
        "and file_id in (select distinct file_id from flare_records where superseded_by is null)"
    )
    lists.flare_sources = {source for (source,) in published} | set(imported["source"].unique())


def merge_flares(merge: Merge) -> Flares:
    """Stores the ids and their members. The flares themselves wait for their labels."""
    records = merge.reports("flare_records", REPORT_COLUMNS)
    all_reports = group_flares(records, merge.lists)
    all_flares = adopt_flares(all_reports, merge.lists)
    all_flares["optical_times"] = has_optical_times(all_flares, all_reports, merge.lists)
    unmatched = records["record_id"][~records["record_id"].isin(all_reports["record_id"])]
    flares = all_flares[start_within(all_flares, merge.change.rewritten)]
    reports = all_reports[all_reports["group"].isin(flares.index)]
    ids = _store_ids(merge, flares, reports, unmatched)

    def details() -> pd.DataFrame:
        # The flares around these help to draw their regions' tracks.
        of_all = adopt_details(all_flares["start_time"], all_reports, merge.lists)
        return of_all.loc[flares.index].reset_index(drop=True)

    return Flares(
        merge,
        flares.assign(flare_id=ids).reset_index(drop=True),
        reports.assign(flare_id=reports["group"].map(ids)).reset_index(drop=True),
        details,
    )


def _store_ids(
    merge: Merge, flares: pd.DataFrame, reports: pd.DataFrame, unmatched: pd.Series
) -> pd.Series:
    session = merge.session
    open_ids = f"current_id in (select flare_id from flare_ids where {merge.rewrites})"
    their_members = f"flare_id in (select flare_id from flare_ids where {open_ids})"
    members = session.frame(f"select * from flare_members where {their_members}")
    issued = session.frame(f"select * from flare_ids where {open_ids} order by flare_id")
    unmerged = issued[issued["current_id"] == issued["flare_id"]].set_index("flare_id")
    ids, successors = keep_ids(
        flares,
        reports,
        unmerged,
        members.set_index("record_id")["flare_id"],
        _SEARCHES,
        partial(session.new_ids, "flare"),
    )

    present = flares[_DESCRIPTION].assign(flare_id=ids, current_id=ids, withdrawn=False)
    past = issued[~issued["flare_id"].isin(ids)]
    current_id = past["current_id"].map(successors).fillna(past["current_id"]).astype(int)
    past = past.assign(current_id=current_id, withdrawn=~current_id.isin(ids))
    current = reports[["record_id"]].assign(flare_id=reports["group"].map(ids))
    merged_now = pd.concat([current["record_id"], unmatched])

    session.execute(f"delete from flare_members where {their_members}")
    session.execute(f"delete from flare_ids where {open_ids}")
    session.append("flare_ids", present)
    session.append("flare_ids", past)
    session.append("flare_members", current)
    session.append("flare_members", members[~members["record_id"].isin(merged_now)])
    return ids


def _same_flare(lost: pd.DataFrame, flares: pd.DataFrame) -> Indices:
    return match_flares(Extents.of(lost), Extents.of(flares))


def _overlapping_flare(lost: pd.DataFrame, flares: pd.DataFrame) -> Indices:
    """A mere overlap is enough only for an id that was in use until this merge."""
    in_use = np.flatnonzero(~lost["withdrawn"])
    found = np.full(len(lost), -1)
    found[in_use] = match_overlapping(Extents.of(lost.iloc[in_use]), Extents.of(flares))
    return found


_SEARCHES = (
    Search(_same_flare),
    Search(_same_flare, takes_things_with_an_id=True),
    Search(_overlapping_flare, takes_unrevised_things=False),
    Search(_overlapping_flare, takes_things_with_an_id=True, takes_unrevised_things=False),
)

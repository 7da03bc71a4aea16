"""The steps that the merges of CMEs and of radio bursts share."""

from functools import partial

import numpy as np
import pandas as pd

from flarecat_ingest.kinds import Kind
from flarecat_ingest.kinds.eruptions.candidates import Candidates
from flarecat_ingest.kinds.flares.merging import Flares
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.verdict import Standing
from flarecat_ingest.merge.adopting import Adoption
from flarecat_ingest.merge.context import Merge, start_within
from flarecat_ingest.merge.identity import keep_ids, nearest_start
from flarecat_ingest.minutes import DAY_MIN

# An eruption and its flare, or two reports of one onset, are never this far apart.
_MARGIN_MIN = DAY_MIN
_POSITION = ["latitude_deg", "longitude_deg"]


def candidate_flares(flares: Flares) -> Candidates:
    """The flares to choose among, less the positions and regions that a selective list gave.

    Such a list may have picked its flares for their protons, and would pass that on to the links.
    """
    columns = ["flare_id", "start_time", "peak_time", "end_time", "peak_flux_wm2", *_POSITION]
    columns += ["active_region", "in_population", "position_source", "region_source"]
    rows = flares.with_neighbours(3 * _MARGIN_MIN, columns).copy()
    selective = flares.merge.lists.incomplete_sources()
    rows.loc[rows["position_source"].isin(selective), _POSITION] = np.nan
    rows["active_region"] = rows["active_region"].mask(rows["region_source"].isin(selective))
    return Candidates.of(rows)


def with_standing(reports: pd.DataFrame, lists: Lists) -> pd.DataFrame:
    return reports.assign(standing=lists.ask(reports, lambda verdict: verdict.standing).astype(int))


def adopt_eruptions(reports: pd.DataFrame, lists: Lists, columns: list[str]) -> pd.DataFrame:
    """By `group`, those columns, and the best `standing` of the lists that have the eruption.

    A selective list fills no blank that the other lists leave.
    """
    adoption = Adoption(reports, lists)
    standing = reports.groupby("group")["standing"].min().to_numpy()
    selected = standing == Standing.SELECTIVE
    usable = (reports["standing"] != Standing.SELECTIVE) | selected[adoption.group]
    adoption.take("start_time", usable=usable, source_as="source")
    for name in columns:
        adoption.take(name, usable=usable)
    return adoption.things.assign(standing=standing, selected=selected, sources=adoption.sources())


def store_eruptions(
    merge: Merge, kind: Kind, found: pd.DataFrame, reports: pd.DataFrame, drift_min: float
) -> pd.DataFrame:
    """Rewrite the eruptions that can have changed, and return them with their ids.

    A revision may move a start by `drift_min` and keep the id.
    """
    session, rewritten = merge.session, merge.change.rewritten.widened(_MARGIN_MIN)
    id_name, table = f"{kind.name}_id", kind.adopted
    found = found[start_within(found, rewritten)]
    reports = reports.loc[reports["group"].isin(found.index), ["record_id", "group"]]
    these = f"from {table} where {rewritten.sql('start_time')}"
    read = f"select record_id from {kind.table} where {merge.change.read.sql('start_time')}"
    members = session.frame(f"select * from {kind.members} where record_id in ({read})")
    stored = session.frame(f"select {id_name}, start_time {these}")
    ids, _ = keep_ids(
        found,
        reports,
        stored.set_index(id_name),
        members[members[id_name].isin(stored[id_name])].set_index("record_id")[id_name],
        [nearest_start(drift_min)],
        partial(session.new_ids, "record"),
    )
    found = found.assign(**{id_name: ids})
    current = reports[["record_id"]].assign(**{id_name: reports["group"].map(ids)})

    session.execute(f"delete {these}")
    session.append(table, found.drop(columns="standing"))
    session.execute(f"delete from {kind.members} where record_id in ({read})")
    session.append(str(kind.members), members[~members["record_id"].isin(current["record_id"])])
    session.append(str(kind.members), current)
    return found

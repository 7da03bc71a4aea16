"""Merge CMEs and bursts, keep their ids, and store what they say of each flare."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

from flarecat_catalog.records.burst import Burst
from flarecat_catalog.records.cme import Cme
from flarecat_ingest.eruptions import bursts, cmes
from flarecat_ingest.eruptions.answers import Answers
from flarecat_ingest.eruptions.linking import Candidates
from flarecat_ingest.merge.context import Merge
from flarecat_ingest.merge.identity import keep_ids

# An eruption and its flare, or two reports of one onset, are never this far apart.
_MARGIN = timedelta(days=1)
_POSITION = ["latitude_deg", "longitude_deg"]


@dataclass(frozen=True)
class _Tables:
    records: str
    members: str
    adopted: str
    id: str
    drift_min: float  # How far a revision may move a start and keep the id.


_CMES = _Tables("cme_records", "cme_members", "adopted_cmes", "cme_id", cmes.SAME_CME_MIN)
_BURSTS = _Tables(
    "burst_records", "burst_members", "adopted_bursts", "burst_id", bursts.SAME_BURST_MIN
)


def merge_eruptions(merge: Merge) -> None:
    if _has_no_eruptions(merge):
        return
    flares = _flares(merge)
    candidates = Candidates.of(flares)
    cme_reports = cmes.judged(_reports(merge, _CMES, Cme))
    burst_reports = bursts.judged(_reports(merge, _BURSTS, Burst))

    found_bursts, grouped = bursts.merged(burst_reports, candidates)
    shocks = found_bursts[(found_bursts["burst_type"] == "II") & ~found_bursts["selected"]]
    found_bursts = _store(merge, _BURSTS, found_bursts, grouped, flares["flare_id"])
    found_cmes, grouped = cmes.merged(cme_reports, candidates, shocks["parent"].to_numpy())
    found_cmes = _store(merge, _CMES, found_cmes, grouped, flares["flare_id"])

    answers = Answers(merge.flares)
    answers.add_cmes(found_cmes, cmes.watched(merge, cme_reports))
    for burst_type, watched in bursts.watched(merge, burst_reports).items():
        answers.add_bursts(found_bursts, burst_type, watched)
    merge.replace_flare_rows("adopted_eruptions", answers.rows())


def _has_no_eruptions(merge: Merge) -> bool:
    tables = _CMES.records, _CMES.adopted, _BURSTS.records, _BURSTS.adopted, "adopted_eruptions"
    any_row = " or ".join(f"exists (select 1 from {table})" for table in tables)
    return not (merge.files["lists_every"].ne("").any() or merge.session.value(f"select {any_row}"))


def _reports(merge: Merge, tables: _Tables, record: type[Cme] | type[Burst]) -> pd.DataFrame:
    """The current records near the change. An import among them is judged whole, so read whole."""
    columns = ", ".join(name for name in record._fields if name != "note")
    return merge.records(tables.records, columns, whole_imports=True)


def _flares(merge: Merge) -> pd.DataFrame:
    """The flares to choose among, less the positions and regions that a selective list gave.

    Such a list may have picked its flares for their protons, and would pass that on to the links.
    """
    columns = ["flare_id", "start_time", "peak_time", "end_time", "peak_flux_wm2", *_POSITION]
    columns += ["active_region", "in_population", "position_source", "region_source"]
    flares = merge.flares_from(merge.since - 3 * _MARGIN, columns).copy()
    populations = dict(merge.session.rows("select source, is_population from catalog_sources"))
    selective = [name for name, whole in (populations | merge.populations).items() if not whole]
    flares.loc[flares["position_source"].isin(selective), _POSITION] = np.nan
    flares["active_region"] = flares["active_region"].mask(flares["region_source"].isin(selective))
    return flares


def _store(
    merge: Merge,
    tables: _Tables,
    found: pd.DataFrame,
    reports: pd.DataFrame,
    flare_ids: pd.Series,
) -> pd.DataFrame:
    """Give ids to the eruptions that can have changed, and rewrite them and their members."""
    session, first = merge.session, merge.since - _MARGIN
    found = found[found["start_time"] >= first]
    group = found.index.get_indexer(reports["group"])
    current = pd.DataFrame({"record_id": reports["record_id"], "group": group})[group >= 0]
    nearby = f"record_id in (select record_id from {tables.records} where start_time >= $1)"
    members = session.frame(f"select * from {tables.members} where {nearby}", first - _MARGIN)
    earlier = session.frame(
        f"select {tables.id}, start_time from {tables.adopted} where start_time >= $1", first
    ).set_index(tables.id)["start_time"]
    held = members[members[tables.id].isin(earlier.index)].rename(columns={tables.id: "id"})
    ids = keep_ids(session, current, found["start_time"], held, earlier, tables.drift_min)

    flare_id = np.append(flare_ids.to_numpy(float), np.nan)[found["parent"]]
    found = found.drop(columns="parent").assign(flare_id=flare_id, **{tables.id: ids})
    session.execute(f"delete from {tables.adopted} where start_time >= $1", first)
    session.append(tables.adopted, found)
    session.execute(f"delete from {tables.members} where {nearby}", first - _MARGIN)
    current[tables.id] = ids[current.pop("group")]
    others = members[~members["record_id"].isin(current["record_id"])]
    session.append(tables.members, pd.concat([others, current]))
    return found

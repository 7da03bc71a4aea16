"""From the stations' reports of radio bursts to physical bursts, and the times of watching."""

import numpy as np
import pandas as pd

from flarecat_ingest.eruptions.adopting import adopt
from flarecat_ingest.eruptions.coverage import Spans
from flarecat_ingest.eruptions.linking import BURST_WINDOWS_MIN, Candidates, link_bursts
from flarecat_ingest.merge.context import REACH, Merge
from flarecat_ingest.merge.matching import Indices, minutes, near
from flarecat_ingest.sources import SOURCES

# SWPC's type II alerts came a median 29 minutes after the burst began.
REPORTED_AFTER = pd.Timedelta(minutes=30)
SAME_BURST_MIN = 10
_HANDOVER_MIN = 2  # A report that ends at 23:59 goes on in the next day's, at 00:00.


def judged(reports: pd.DataFrame) -> pd.DataFrame:
    """The reports with `whole_list` and `selected`."""
    whole = reports["complete"].fillna(reports["lists_every"] == "burst").astype(bool)
    return reports.assign(whole_list=whole, selected=~whole & ~reports["overrides"])


def watched(merge: Merge, reports: pd.DataFrame) -> dict[str, list[Spans]]:
    """By type, the times of SWPC's files, and of users' complete lists that have that type."""
    files = merge.session.frame(
        """
        select file_id, reader_version, first_time, last_time from source_files
        where last_time >= $1 and file_id not in (
            -- An import that lost its bursts to a shorter file at the same path.
            select r.file_id from burst_records r
            join source_files later on later.file_id = r.superseded_by
            where later.import_id is not null
                and r.start_time not between later.first_time and later.last_time)
        """,
        merge.since - REACH,
    ).join(merge.files, on="file_id")
    files = files[(files["lists_every"] == "burst") & files["complete"].fillna(True)]
    # An older reader may have passed over the bursts. A feed's past cannot be read again.
    needed = {name: 0 if source.rolling else source.version for name, source in SOURCES.items()}
    least = np.array([needed[layout] for layout in files["layout"]], int)
    files = files[files["reader_version"].fillna(0) >= least]
    reported = minutes(files["first_time"]), minutes(files["last_time"])
    spans = {burst_type: [reported] for burst_type in BURST_WINDOWS_MIN}
    own = reports["whole_list"] & (reports["lists_every"] != "burst")
    for _, listed in reports.loc[own, ["import_id", "burst_type", "start_time"]].groupby(
        "import_id"
    ):
        times = np.sort(minutes(listed["start_time"]))
        for burst_type in listed["burst_type"].unique():
            spans[burst_type].append((times[:1], times[-1:]))
    return spans


def merged(reports: pd.DataFrame, flares: Candidates) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The bursts, each with `parent` (a row of `flares`, or -1), and the reports with `group`."""
    reports = reports.sort_values(["burst_type", "start_time", "row_hash"], ignore_index=True)
    parent = link_bursts(reports, flares)
    first = _first_reports(reports, parent)
    # A station that takes up a burst hours later says nothing of its flare.
    start = minutes(reports["start_time"])
    at_onset = (parent >= 0) & (start - start[first] <= SAME_BURST_MIN)
    reports = reports.assign(
        parent=np.where(at_onset, parent, np.nan), group=pd.factorize(first)[0]
    )
    reports = reports.sort_values(["source", "start_time", "row_hash"], ignore_index=True)

    # One list's stations see different parts of a burst, so its values are pooled first.
    by_list = reports.groupby(["group", "source"], observed=True)
    pooled = {
        name: by_list[name].transform(how)
        for name, how in (("end_time", "max"), ("importance", "max"), ("shock_speed_kms", "median"))
    }
    columns = ["burst_type", "start_time", "active_region", "parent", *pooled]
    bursts = adopt(reports.assign(**pooled), columns)
    stations = reports[["group", "station"]].dropna().drop_duplicates().sort_values("station")
    return bursts.assign(
        parent=bursts["parent"].fillna(-1).astype(int),
        end_time=bursts["end_time"].where(bursts["end_time"] >= bursts["start_time"]),
        stations=(stations["station"] + ",").groupby(stations["group"]).sum().str[:-1],
        known_at=bursts["start_time"] + REPORTED_AFTER,
    ), reports


def _first_reports(reports: pd.DataFrame, parent: Indices) -> Indices:
    """For each report, in order of type and time, the first report of its burst."""
    start, end = minutes(reports["start_time"]), minutes(reports["end_time"])
    first = np.arange(len(reports))
    for _, of_type in reports.groupby("burst_type")["selected"]:
        listed, picked = (of_type.index[of_type == flag].to_numpy() for flag in (False, True))
        _chain(listed, start, end, parent, first)
        # A selective list joins the other lists' bursts, and never ties two of them together.
        i, j = near(start[picked], start[listed], SAME_BURST_MIN)
        first[picked[i]] = first[listed[j]]
        _chain(np.delete(picked, i), start, end, parent, first)
    return first


def _chain(
    rows: Indices, start: np.ndarray, end: np.ndarray, parent: Indices, first: Indices
) -> None:
    """Join reports that begin together, or that take up a running burst and fit no other flare."""
    leader, lasts_until, flare = -1, -np.inf, -1
    for row in rows.tolist():
        together = leader >= 0 and start[row] - start[leader] <= SAME_BURST_MIN
        running = start[row] <= lasts_until + _HANDOVER_MIN
        if not (together or (running and (parent[row] in (-1, flare) or start[row] % 1440 == 0))):
            leader, lasts_until, flare = row, start[row], parent[row]
        elif together and flare < 0:
            flare = parent[row]
        first[row], lasts_until = leader, np.fmax(lasts_until, end[row])

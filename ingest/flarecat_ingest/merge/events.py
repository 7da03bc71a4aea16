"""From the reports of proton events to events, their parents, and the flares' labels."""

import numpy as np
import pandas as pd

from flarecat_catalog.records.event import ADOPTED_FIELDS, Event
from flarecat_catalog.targets import SPE, TARGETS, Target, find_target, implied_by
from flarecat_ingest.merge import EVERYTHING, labels
from flarecat_ingest.merge.adopting import without_echoes
from flarecat_ingest.merge.context import Merge
from flarecat_ingest.merge.identity import keep_ids
from flarecat_ingest.merge.parents import FLARE_COLUMNS, find_parents
from flarecat_ingest.merge.same_event import SAME_ONSET_MIN, group_events

_CORRECTED = "a correction says that the named flare caused none"


def merge_events(merge: Merge) -> None:
    """There are few events, so all are merged anew. Only the labels keep to `merge.flares`."""
    session = merge.session
    links = merge.records("event_records", ", ".join(Event._fields), whole=True)
    links = links.sort_values(["overrides", "source", "start_time", "row_hash"], ignore_index=True)
    links = links.assign(**{each.column: _meets(links, each) for each in TARGETS.values()})
    links = find_parents(links, _flares_as_listed(merge))
    links["group"] = group_events(links)
    # The latest correction first, then the lists by precedence.
    links = links.iloc[np.argsort(-links["import_id"] * links["overrides"], stable=True)]

    events = _adopt(links, _denied_flares(merge))
    events["event_id"] = keep_ids(
        session,
        links.assign(group=events.index.get_indexer(links["group"])).query("group >= 0"),
        events["start_time"],
        session.frame("select record_id, event_id as id from event_links"),
        session.frame("select * from adopted_events").set_index("event_id")["start_time"],
        SAME_ONSET_MIN,
    )
    links["event_id"] = links["group"].map(events["event_id"]).astype("Int64")
    onsets = _onsets(links, events)
    labels.label_flares(merge, links, events, onsets)

    session.replace("event_links", links[["record_id", "event_id", "flare_id", "no_flare_reason"]])
    session.replace("event_onsets", onsets)
    described = ["event_id", "flare_id", "no_flare_reason", "source", "parent_source", "sources"]
    stored = events[[*ADOPTED_FIELDS, *described]].assign(is_spe=events[SPE.column])
    session.replace("adopted_events", stored)


def _flares_as_listed(merge: Merge) -> pd.DataFrame:
    """Event lists name a flare by its listed size, which a correction may since have lowered."""
    flares = merge.flares_from(EVERYTHING, FLARE_COLUMNS)
    listed = merge.session.frame(
        "select flare_id, max(reported_flux_wm2) as flux from flare_members "
        "join flare_records using (record_id) where superseded_by is null and flare_id in "
        f"(select flare_id {_corrections(merge)}) group by flare_id"
    ).set_index("flare_id")["flux"]
    return flares.assign(
        peak_flux_wm2=np.fmax(flares["peak_flux_wm2"], flares["flare_id"].map(listed).astype(float))
    )


def _denied_flares(merge: Merge) -> list[int]:
    """The flares whose latest correction says that they caused no event."""
    stated = merge.session.rows(
        f"select flare_id, stated_spe {_corrections(merge)} and stated_spe is not null "
        "order by file_id, line"
    )
    return [flare_id for flare_id, caused in dict(stated).items() if not caused]


def _corrections(merge: Merge) -> str:
    """SQL, from `from` on, for the current flare records that override."""
    files = ", ".join(map(str, [0, *merge.files.index[merge.files["overrides"]]]))
    return (
        "from flare_members join flare_records using (record_id) "
        f"where superseded_by is null and file_id in ({files})"
    )


def _meets(links: pd.DataFrame, target: Target) -> pd.Series:
    """Whether each row shows that it meets the target: 1, 0, or NaN where it does not say."""
    meeting = [name for name in TARGETS if target in implied_by(find_target(name))]
    said = links["stated_target"].isin(meeting)
    if target.threshold_pfu is None:
        return pd.Series(np.where(said | links["gle_number"].notna(), 1, np.nan), links.index)
    flux = links["peak_pfu"]
    if target.energy_mev != SPE.energy_mev:
        flux, said = links["peak_100mev_pfu"], said | links["onset_100mev_time"].notna()
    by_flux = (flux >= target.threshold_pfu).astype(float).where(flux.notna())
    return by_flux.fillna(said.astype(float).where(said))


def _adopt(links: pd.DataFrame, denied: list[int]) -> pd.DataFrame:
    """By group, the events that meet some target, and whether they meet each."""
    columns = [target.column for target in TARGETS.values()]
    corrected = links[links["overrides"]].groupby("group")[columns].first()
    meets = corrected.combine_first(links.groupby("group")[columns].max()) == 1
    meets = meets[meets.any(axis=1)]
    # A row that shows nothing gives nothing, unless it is a correction.
    shown = (links[columns] == 1).any(axis=1) | links["overrides"]
    rows = links[shown & links["group"].isin(meets.index)].astype({"source": str})
    # What a row of another energy gives as its start and its parent is not that of the SPE.
    speaks = (rows[SPE.column] == 1) | rows["overrides"] | ~rows["group"].map(meets[SPE.column])

    events = rows.groupby("group")[list(ADOPTED_FIELDS)].first()
    timed = rows[speaks.to_numpy(bool)]
    exact = timed.iloc[
        np.argsort(timed["start_is_day"].to_numpy(bool, na_value=False), stable=True)
    ]
    start = ["start_time", "start_is_day", "source"]
    events[start] = exact.drop_duplicates("group").set_index("group")[start]

    # A correction that puts the origin on the far side takes the parent away.
    decides = timed["flare_id"].notna() | (timed["overrides"] & timed["far_side"])
    naming = timed.iloc[np.argsort(~decides.to_numpy(), stable=True)]
    naming = naming.drop_duplicates("group").set_index("group")
    naming.loc[naming["flare_id"].isin(denied), ["flare_id", "no_flare_reason"]] = (
        np.nan,
        _CORRECTED,
    )
    events[["flare_id", "no_flare_reason", "far_side"]] = naming[
        ["flare_id", "no_flare_reason", "far_side"]
    ]
    events["parent_source"] = naming["source"].where(naming["flare_id"].notna())
    # Only these outrank a parent that a user's list names.
    events["parent_is_settled"] = (
        naming["flare_id"].notna() | (naming["no_flare_reason"] == _CORRECTED) | naming["overrides"]
    ) & (naming["overrides"] | labels.is_complete(naming))
    listing = without_echoes(links, "group").astype({"source": str}).sort_values("source")
    sources = listing.groupby("group")["source"].unique().map(",".join)
    return events.join(meets).join(sources.rename("sources"))


def _onsets(links: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """The rows of `event_onsets`: every flare that is a parent, for each target."""
    open_to_others = links["group"].isin(events.index[~events["parent_is_settled"]])
    found = []
    for target in TARGETS.values():
        others = links.loc[open_to_others & (links[target.column] == 1), ["group", "flare_id"]]
        parents = pd.concat([events["flare_id"], others.set_index("group")["flare_id"]]).dropna()
        rows = events.loc[parents.index].assign(flare_id=parents.to_numpy())
        rows = rows[rows[target.column]]
        onset = rows["start_time"].mask(rows["start_is_day"].to_numpy(bool, na_value=False))
        pfu = rows["peak_pfu"]
        if target.energy_mev != SPE.energy_mev:
            onset, pfu = rows["onset_100mev_time"].fillna(onset), rows["peak_100mev_pfu"]
        found.append(rows[["flare_id"]].assign(target=target.name, onset_time=onset, peak_pfu=pfu))
    first = pd.concat(found).groupby(["flare_id", "target"], as_index=False)
    return first.agg({"onset_time": "min", "peak_pfu": "max"}).astype({"flare_id": int})

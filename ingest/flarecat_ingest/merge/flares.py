"""Group reports into physical flares, and adopt each field from the first source that has it."""

import numpy as np
import pandas as pd

from flarecat_catalog import scale
from flarecat_ingest.merge.matching import Extents, match_flares, match_repeats

COLUMNS = (
    "start_time, peak_time, end_time, reported_class, reported_flux_wm2, reported_fluence_jm2, "
    "operational_scale, satellite, latitude_deg, longitude_deg, active_region, is_thermal, "
    "stated_spe"
)

# No active region lies further from the equator; S70W14 is a slip for S14W70.
_HIGHEST_LATITUDE_DEG = 60
# Minima of the smoothed sunspot number, from the start of cycle 20.
_CYCLE_STARTS = pd.to_datetime(["1964-10", "1976-03", "1986-09", "1996-08", "2008-12", "2019-12"])


def group(reports: pd.DataFrame) -> pd.DataFrame:
    """The reports by precedence, with true-scale fluxes and a `flare` number from 0."""
    factor = np.where(reports["operational_scale"], scale.OPERATIONAL_LONG, 1.0)
    satellite = reports["satellite"].to_numpy(float, na_value=0)
    reports = reports.assign(
        peak_flux_wm2=reports["reported_flux_wm2"] / factor,
        fluence_jm2=reports["reported_fluence_jm2"] / factor,
        # GOES-16 first, then later satellites, then the older ones from the newest.
        instrument=np.where(
            satellite >= scale.FIRST_TRUE_SCALE_SATELLITE, satellite, 200 - satellite
        ),
    )
    layer = ["is_thermal", "source", "instrument"]
    reports = reports.sort_values([*layer, "start_time", "row_hash"], ignore_index=True)
    repeated = reports.duplicated(["source", "row_hash"]).to_numpy()
    extents = Extents.of(reports)
    known = Extents._make(np.full(len(reports), np.nan) for _ in extents)
    flare, count = np.zeros(len(reports), dtype=np.intp), 0
    # A layer's rows are matched with the flares of earlier layers, never with each other.
    for rows in reports.groupby(layer, observed=True).indices.values():
        rows = rows[~repeated[rows]]
        so_far = Extents._make(values[:count] for values in known)
        net_flux = bool(reports["is_thermal"].iloc[rows].any())
        found = match_flares(extents.take(rows), so_far, net_flux=net_flux)
        if (reports["layout"].iloc[rows] == "table").any():
            # Exports such as HEK's report one listed flare several times, once for each observer.
            found[found < 0] = match_repeats(extents.take(rows[found < 0]), so_far)
        new = found < 0
        found[new] = count + np.arange(new.sum())
        flare[rows], count = found, count + int(new.sum())
        for have, given in zip(known, extents, strict=True):
            have[found] = np.where(np.isnan(have[found]), given[rows], have[found])
    # Identical rows are neighbours in this order.
    first_copy = np.maximum.accumulate(np.where(repeated, 0, np.arange(len(reports))))
    return reports.assign(flare=flare[first_copy])


def adopt(reports: pd.DataFrame) -> pd.DataFrame:
    """The rows of `adopted_flares`, less id and label, indexed by the reports' `flare`."""
    flares = reports.drop_duplicates("flare").set_index("flare").sort_index()
    flares = flares[["start_time", "source"]].rename(columns={"source": "time_source"})

    def take(candidates: pd.DataFrame, origin: str, *columns: str) -> None:
        chosen = candidates[["flare", "source", *columns]].dropna(subset=columns[0])
        chosen = chosen.drop_duplicates("flare").set_index("flare").reindex(flares.index)
        flares[[*columns, origin]] = chosen[[*columns, "source"]]

    def adopted(column: str) -> np.ndarray:
        return flares[column].to_numpy()[reports["flare"]]

    # A time borrowed from a later source must fit those already adopted.
    take(reports[reports["peak_time"] >= adopted("start_time")], "peak_time_source", "peak_time")
    ends_later = reports["end_time"] >= np.fmax(adopted("start_time"), adopted("peak_time"))
    take(reports[ends_later], "end_time_source", "end_time")
    take(reports[reports["peak_flux_wm2"] > 0], "flux_source", "peak_flux_wm2", "satellite")
    take(reports, "fluence_source", "fluence_jm2")

    # NCEI's values are reprocessed: best for the light curve, but not what was listed that day.
    reprocessed = reports["layout"] == "ncei"
    listed_first = reports.iloc[np.argsort(reprocessed | reports["is_thermal"], kind="stable")]
    on_the_belts = listed_first["latitude_deg"].abs() <= _HIGHEST_LATITUDE_DEG
    take(listed_first[on_the_belts], "position_source", "latitude_deg", "longitude_deg")
    take(listed_first, "region_source", "active_region")
    rescaled = reprocessed & (reports["start_time"] < scale.TRUE_SCALE_SINCE)
    take(listed_first[~rescaled[listed_first.index]], "class_source", "reported_class")

    flares["goes_class"] = flares["peak_flux_wm2"].map(scale.goes_class, na_action="ignore")
    cycle = 19 + _CYCLE_STARTS.searchsorted(flares["start_time"], side="right")
    flares["solar_cycle"] = np.where(cycle > 19, cycle, np.nan)
    flares["sources"] = _source_lists(reports, len(flares))
    return flares


def _source_lists(reports: pd.DataFrame, count: int) -> np.ndarray:
    lists = np.full(count, "", dtype=object)
    for source, flare in reports.groupby("source", observed=True)["flare"]:
        rows = flare.unique()
        lists[rows] = np.where(lists[rows] == "", source, lists[rows] + f",{source}")
    return lists

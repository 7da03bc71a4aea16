"""From the reports of flares to physical flares, each with its id."""

from flarecat_catalog.targets import TARGETS
from flarecat_ingest.merge import adopting, grouping, identity
from flarecat_ingest.merge.context import Merge

_COLUMNS = (
    "start_time, peak_time, end_time, reported_class, reported_flux_wm2, reported_fluence_jm2, "
    "operational_scale, satellite, peak_saturated, latitude_deg, longitude_deg, "
    "other_latitude_deg, other_longitude_deg, active_region, is_thermal, "
) + ", ".join(f"stated_{name}" for name in TARGETS)


def merge_flares(merge: Merge) -> None:
    reports = grouping.group(merge.records("flare_records", _COLUMNS))
    flares = adopting.adopt(reports)
    flares = flares[flares["start_time"] >= merge.since].copy()
    reports = reports[reports["flare"].isin(flares.index)].copy()
    flares["flare_id"] = identity.assign_flare_ids(merge.session, reports, flares, merge.since)
    reports["flare_id"] = reports["flare"].map(flares["flare_id"])
    merge.flares, merge.flare_reports = flares.reset_index(drop=True), reports

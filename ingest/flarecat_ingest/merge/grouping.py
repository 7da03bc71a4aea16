"""Group the reports of flares into physical flares."""

import numpy as np
import pandas as pd

from flarecat_catalog import scale
from flarecat_ingest.merge.matching import (
    Extents,
    Indices,
    first_of_repeats,
    match_corrections,
    match_flares,
    match_repeats,
)

# A layer's rows are matched with the flares of earlier layers. Corrections need the others first.
_LAYER = ["overrides", "is_export", "is_thermal", "source", "instrument"]


def group(reports: pd.DataFrame) -> pd.DataFrame:
    """The reports by precedence, with true-scale fluxes and a `flare` number from 0."""
    factor = np.where(reports["operational_scale"], scale.OPERATIONAL_LONG, 1.0)
    satellite = reports["satellite"].to_numpy(float, na_value=0)
    reports = reports.assign(
        peak_flux_wm2=reports["reported_flux_wm2"] / factor,
        fluence_jm2=reports["reported_fluence_jm2"] / factor,
        # GOES-16 first, then later satellites, then the older ones from the newest. An export
        # has merged its satellites already.
        instrument=np.where(
            satellite >= scale.FIRST_TRUE_SCALE_SATELLITE, satellite, 200 - satellite
        )
        * ~reports["is_export"],
    )
    reports = reports.sort_values([*_LAYER, "start_time", "row_hash"], ignore_index=True)
    copies = reports.duplicated(["source", "row_hash"]).to_numpy()

    extents = Extents.of(reports)
    known = Extents._make(np.full(len(reports), np.nan) for _ in extents)
    flare, count = np.zeros(len(reports), dtype=np.intp), 0
    repeats = np.zeros(len(reports), dtype=bool)
    for rows in reports.groupby(_LAYER, observed=True).indices.values():
        layer = reports.iloc[rows[0]]
        rows = rows[~copies[rows]]
        so_far = Extents._make(values[:count] for values in known)
        found, leads, first = _match(layer, extents.take(rows), so_far)
        new = leads & (found < 0)
        found[new] = count + np.arange(new.sum())
        found = np.where(found < 0, found[first], found)
        flare[rows], repeats[rows], count = found, ~leads, count + int(new.sum())
        for have, given in zip(known, extents.take(rows[leads]), strict=True):
            have[found[leads]] = np.where(np.isnan(have[found[leads]]), given, have[found[leads]])
    # Identical rows are neighbours in this order.
    original = np.maximum.accumulate(np.where(copies, 0, np.arange(len(reports))))
    reports = reports.assign(flare=flare[original], repeat=repeats[original])
    if repeats.any():
        reports = reports.sort_values([*_LAYER, "repeat"], kind="stable", ignore_index=True)
    return reports


def _match(layer: pd.Series, ours: Extents, known: Extents) -> tuple[Indices, np.ndarray, Indices]:
    """For each row: its known flare or -1, whether it is no repeat, and the row that it repeats."""
    first = np.arange(len(ours.start))
    if layer["overrides"]:
        return match_corrections(ours, known), first >= 0, first
    found = match_flares(ours, known, net_flux=layer["is_thermal"])
    leads = first >= 0
    if layer["is_users_table"]:
        # Exports such as HEK's report one flare several times, once for each observer.
        left = np.flatnonzero(found < 0)
        found[left] = match_repeats(ours.take(left), known)
        leads[left] = False
        first = first_of_repeats(ours, settled=found >= 0)
        leads |= (found < 0) & (first == np.arange(len(first)))
    return found, leads, first

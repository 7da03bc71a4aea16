"""One row of a table in the paper's layout that has no times, and so can join no flare."""

from typing import Annotated, NamedTuple

from flarecat_catalog.records.flare import Note, StatedLabel


class ThermalRow(NamedTuple):
    duration_min: Annotated[float | None, "Minutes from the flare's start to its end."]
    tmax_mk: Annotated[float | None, "Peak temperature."]
    emmax_1e49: Annotated[float | None, "Peak emission measure, in 1e49 cm^-3."]
    reported_flux_wm2: Annotated[float | None, "Long-channel peak flux as listed."]
    operational_scale: Annotated[bool, "Whether that flux is on the operational scale."]
    start_to_tmax_min: Annotated[float | None, "Minutes from the start to Tmax."]
    tmax_to_end_min: Annotated[float | None, "Minutes from Tmax to the end."]
    start_to_emmax_min: Annotated[float | None, "Minutes from the start to EMmax."]
    emmax_to_end_min: Annotated[float | None, "Minutes from EMmax to the end."]
    start_to_peak_min: Annotated[float | None, "Minutes from the start to the peak."]
    peak_to_end_min: Annotated[float | None, "Minutes from the peak to the end."]
    stated_spe: StatedLabel
    note: Note = None

"""One source's report of one flare."""

from datetime import datetime
from typing import Annotated, NamedTuple

# The `end_time_source` of an end that no list gives.
ESTIMATED_END = "estimated"

Note = Annotated[str | None, "What is wrong with a value, or why one was left NULL."]
StatedLabel = Annotated[bool | None, "The row's own label for that target, if it has one."]


class Flare(NamedTuple):
    start_time: Annotated[datetime, "Start of the flare."]
    peak_time: Annotated[datetime | None, "Peak of the long-channel (1-8 Å) flux."]
    end_time: Annotated[datetime | None, "End of the flare."]
    operational_scale: Annotated[bool, "Whether its fluxes are on the operational scale."]
    reported_class: Annotated[str | None, "GOES class as listed."] = None
    reported_flux_wm2: Annotated[float | None, "Long-channel peak flux as listed."] = None
    reported_fluence_jm2: Annotated[float | None, "Long-channel fluence as listed."] = None
    satellite: Annotated[int | None, "GOES satellite number."] = None
    latitude_deg: Annotated[float | None, "Heliographic latitude, north positive."] = None
    longitude_deg: Annotated[float | None, "Stonyhurst longitude, west positive."] = None
    active_region: Annotated[int | None, "NOAA region number, five digits after 2002."] = None
    stated_spe: StatedLabel = None
    is_thermal: Annotated[bool, "Whether the row is a thermal measurement, not a listing."] = False
    tmax_mk: Annotated[float | None, "Peak temperature."] = None
    tmax_time: Annotated[datetime | None, "Time of the peak temperature."] = None
    emmax_1e49: Annotated[float | None, "Peak emission measure, in 1e49 cm^-3."] = None
    emmax_time: Annotated[datetime | None, "Time of the peak emission measure."] = None
    duration_min: Annotated[float | None, "A thermal table's own duration."] = None
    peak_to_end_min: Annotated[float | None, "Its own minutes from the peak to the end."] = None
    tmax_to_end_min: Annotated[float | None, "Its own minutes from Tmax to the end."] = None
    emmax_to_end_min: Annotated[float | None, "Its own minutes from EMmax to the end."] = None
    note: Note = None
    peak_saturated: Annotated[bool | None, "Whether the detector clipped the peak."] = None
    other_latitude_deg: Annotated[float | None, "Latitude by a second instrument."] = None
    other_longitude_deg: Annotated[float | None, "Longitude by a second instrument."] = None
    stated_s2: StatedLabel = None
    stated_s3: StatedLabel = None
    stated_100mev: StatedLabel = None
    stated_gle: StatedLabel = None

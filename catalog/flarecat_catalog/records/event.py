"""One list's report of one proton event."""

from datetime import datetime
from typing import Annotated, NamedTuple

from flarecat_catalog.records.flare import Note


class Event(NamedTuple):
    start_time: Annotated[datetime, "When the protons passed the list's threshold."]
    peak_time: Annotated[datetime | None, "Time of the highest flux above 10 MeV."]
    peak_pfu: Annotated[float | None, "Highest flux of protons above 10 MeV."]
    flare_time: Annotated[datetime | None, "Peak of the flare that the list names."]
    flare_class: Annotated[str | None, "That flare's class, as the list gives it."]
    far_side: Annotated[bool, "Whether the list puts the origin beyond the limb."]
    note: Note = None
    end_time: Annotated[datetime | None, "When the flux fell below the threshold again."] = None
    onset_100mev_time: Annotated[datetime | None, "Onset of the protons above 100 MeV."] = None
    peak_100mev_time: Annotated[datetime | None, "Time of their highest flux."] = None
    peak_100mev_pfu: Annotated[float | None, "Highest flux of protons above 100 MeV."] = None
    gle_number: Annotated[int | None, "Its number as a ground-level enhancement."] = None
    source_latitude_deg: Annotated[float | None, "Latitude of its origin, by the list."] = None
    source_longitude_deg: Annotated[float | None, "Longitude of its origin, by the list."] = None
    stated_target: Annotated[str | None, "The target that the list says it meets."] = None
    start_is_day: Annotated[bool | None, "True if `start_time` gives only the day."] = None
    flare_is_day: Annotated[bool | None, "True if `flare_time` gives only the day."] = None


# What an event takes from its reports. The other fields serve only to find and to class it.
ADOPTED_FIELDS = tuple(
    name
    for name in Event._fields
    if name not in ("flare_time", "flare_class", "flare_is_day", "stated_target", "note")
)

"""One station's report of one radio burst."""

from datetime import datetime
from typing import Annotated, NamedTuple

from flarecat_catalog.records.flare import Note


class Burst(NamedTuple):
    start_time: Annotated[datetime, "Start of the burst."]
    end_time: Annotated[datetime | None, "End of the burst."]
    burst_type: Annotated[str, "`II` (a shock) or `IV` (trapped electrons)."]
    importance: Annotated[int | None, "From 1 (minor) to 3 (major)."] = None
    shock_speed_kms: Annotated[float | None, "Speed of the shock, from a type II's drift."] = None
    active_region: Annotated[int | None, "NOAA region number, five digits after 2002."] = None
    station: Annotated[str | None, "The observatory, such as `LEA` for Learmonth."] = None
    note: Note = None

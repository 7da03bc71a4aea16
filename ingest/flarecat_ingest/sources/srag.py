"""NASA SRAG's list of proton events, from November 1987."""

from datetime import timedelta

from flarecat_ingest.reading.records import Event, NotWanted
from flarecat_ingest.reading.rows import Row, TableLayout
from flarecat_ingest.sources.base import Source, whole_list

URL = (
    "https://raw.githubusercontent.com/ktindiana/fetchsep/main/fetchsep/reference/SRAG_SEP_List.csv"
)

# The "Deprecated" columns are the operational ones, which the older flare lists agree with.
_FLARE_PEAKS = ("Flare Xray Peak Time", "Flare Xray Peak Time Deprecated")


def _event(row: Row) -> Event:
    kind = row.text("EventType")
    if kind.upper() not in ("SPE", "ESPE"):
        raise NotWanted(f"EventType is {kind!r}, not SPE or ESPE")
    longitude = row.number("Event Source Longitude")
    return Event(
        row.start("P10_StartDT"),
        row.time("P10_PeakDT"),
        row.positive("P10_PeakVal"),
        row.time(_FLARE_PEAKS[1]) or row.time(_FLARE_PEAKS[0]),
        row.flare_class("Flare Class Deprecated")[0],
        abs(longitude) > 90 if longitude is not None else "farside" in row.text("Case").lower(),
        row.notes.text(),
    )


SOURCE = Source(
    "srag",
    whole_list(URL),
    TableLayout(
        _event,
        ("EventType", "P10_StartDT", "P10_PeakDT", "P10_PeakVal", _FLARE_PEAKS[0]),
        (_FLARE_PEAKS[1], "Flare Class Deprecated", "Event Source Longitude", "Case"),
    ),
    stale_after=timedelta(days=30),
)

"""Small files in the publishers' formats, and what tests ask of a catalogue."""

import json
from datetime import datetime, timedelta
from pathlib import Path

import flarecat
from flarecat_catalog import store
from flarecat_catalog.query import typed_frame
from flarecat_ingest.sources import ncei, ngdc, swpc

NGDC_2011 = f"{ngdc.ROOT}goes-xrs-report_2011.txt"
SRAG_HEADER = (
    "EventType,P10_StartDT,P10_PeakDT,P10_PeakVal,Flare Xray Peak Time,Flare Class Deprecated,"
    "Event Source Longitude\n"
)
NCEI_HEADER = (
    "time,start_time,end_time,xrsb_irrad,flare_class,integrated_irrad_end,xrsb_irrad_source\n"
)


def ngdc_row(day="110607", times="0616 0659 0641", size="M 25", place="", rest="", station="G15"):
    """`times` runs start, end, peak, as the report's columns do."""
    return f"31777{day}  {times:15}{place:31}{size:8}{station:5}{rest}\n"


def swpc_url(day):
    return f"{swpc.ROOT}{day[:4]}/{day[5:7]}/{day.replace('-', '')}events.txt"


def swpc_report(day, *rows):
    body = "\n".join(rows) or "NO EVENT REPORTS."
    return f":Product: events.txt\n:Date: {day.replace('-', ' ')}\n# Missing data: ////\n\n{body}\n"


def xra(times="0616   0641      0659", size="M2.5", station="G15", event="1230", region="1226"):
    return f"{event:>4} +     {times}  {station}  5   XRA  1-8A      {size:8}4.4E-02   {region}"


def ncei_url(year, version="1-0-1"):
    return f"{ncei.ROOT}sci_xrsf-l2-flrpt_geo_y{year}_v{version}.csv"


def srag_row(onset, flare_peak="", pfu=70, flare_class="", longitude=50, kind="SPE"):
    peak = datetime.fromisoformat(onset) + timedelta(hours=10)
    return f"{kind},{onset},{peak},{pfu},{flare_peak},{flare_class},{longitude}\n"


def noaa_page(*events, heading="Location"):
    """Each event is (begin, maximum, pfu, region, location, flare). Tags are left open."""
    names = ["Begin Time", "Maximum Time", "pfu", "Region", heading, "Flare Maximum", "Type II"]
    rows = ["".join(f"<td>{cell}" for cell in (*event, "", "", "", "")) for event in events]
    return (
        f"<html><body><table><tr>{''.join(f'<th>{name}' for name in names)}"
        f"<tr><td colspan=10>2011<tr>{'<tr>'.join(rows)}</table>"
    )


def live_feed(*flares):
    """Each flare is (begin, peak, end, class, flux)."""
    names = ("begin_time", "max_time", "end_time", "max_class", "max_xrlong")
    return json.dumps([dict(zip(names, flare, strict=True), satellite=18) for flare in flares])


def thermal_row(**changes):
    return {
        "Start_time": "2011-06-07 06:16:00",
        "End_time": "2011-06-07 06:59:00",
        "MinDur": 43,
        "Tmax": 12.0,
        "EMmax": 1.7,
        "PrecisePeak": 2450.0,
        "StartToTmax": 12,
        "TmaxToEnd": 31,
        "StartToEMmax": 28,
        "EMmaxToEnd": 15,
        "StartToPeak": 25,
        "PeakToEnd": 18,
        "XCtr": 710.0,
        "YCtr": -340.0,
        "CausedSPE": True,
    } | changes


def write(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return Path(name)


def rows(db, query):
    """A query's rows as tuples, with None for NULL."""
    frame = flarecat.sql(query, db=db)
    return list(frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None))


def column(db, query):
    return [row[0] for row in rows(db, query)]


def count(db, table):
    return column(db, f"select count(*) from {table}")[0]


def change(db, *statements):
    with store.writing(db) as session:
        for statement in statements:
            session.execute(statement)


def content(db):
    """Flares, labels and events, without their ids."""
    labels = (
        "select start_time, label_list, l.caused_spe "
        "from flare_labels l join flares using (flare_id)"
    )
    queries = "select * from flares", "select * from proton_events", labels
    with store.reading(db) as session:
        frames = [typed_frame(session.relation(query)) for query in queries]
    frames = [frame.drop(columns=["flare_id", "event_id"], errors="ignore") for frame in frames]
    return [sorted(frame.to_csv(index=False).splitlines()) for frame in frames]

"""Small lists of CMEs and radio bursts in the publishers' formats."""

import json
from datetime import date, datetime, timedelta

import flarecat
from flarecat_ingest.sources import donki_cme

CDAW_HEADER = (
    " ========= SOHO/LASCO CME CATALOG==========\n Date       Time     Central  Width  Linear\n\n"
)


def cdaw_row(time="2011-06-07 06:49", speed=1255, width=360, direction=250, remarks=""):
    middle = "Halo" if width == 360 else direction
    return (
        f"{datetime.fromisoformat(time):%Y/%m/%d  %H:%M:%S} {middle:>6} {width:>6} {speed:>6}"
        f"    1254   1256   1256      0.3*   -------    1.0e+29 {direction:>6}   {remarks}\n"
    )


def faint_cmes(first="2011-06-01", days=14, hours=6):
    """(time, speed, width, direction) of narrow CMEs over the north pole, which fit no flare."""
    start = datetime.fromisoformat(first)
    times = (start + timedelta(hours=n, minutes=170) for n in range(0, days * 24, hours))
    return [(str(time), 200, 10, 5) for time in times]


def cdaw_list(*cmes):
    return CDAW_HEADER + "".join(cdaw_row(*cme) for cme in sorted(cmes))


def analysis(speed=1400, half_angle=45, latitude=-20, longitude=55, **changes):
    return {
        "isMostAccurate": True,
        "latitude": latitude,
        "longitude": longitude,
        "halfAngle": half_angle,
        "speed": speed,
        "featureCode": "LE",
        "note": "",
    } | changes


def donki_entry(time, *analyses, submitted=None):
    start = datetime.fromisoformat(time)
    stamp = datetime.fromisoformat(submitted) if submitted else start + timedelta(hours=5)
    return {
        "activityID": f"{start:%Y-%m-%dT%H:%M:%S}-CME-001",
        "startTime": f"{start:%Y-%m-%dT%H:%MZ}",
        "submissionTime": f"{stamp:%Y-%m-%dT%H:%MZ}",
        "cmeAnalyses": list(analyses) or None,
        "linkedEvents": [{"activityID": f"{start:%Y-%m-%dT%H:%M:%S}-SEP-001"}],
    }


def donki_cme_url(month):
    first = date.fromisoformat(f"{month}-01")
    last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return f"{donki_cme.URL}?startDate={first}&endDate={last}"


def rsp(times="0625   ////      0650", sweep="II/2", speed="", station="SVI", region=""):
    return f"1230 +     {times}  {station}  C   RSP  025-180   {sweep:8}{speed:10}{region}"


def feed_row(kind, begin, end=None, peak=None, what="", value=None, **changes):
    return {
        "begin_datetime": begin,
        "max_datetime": peak,
        "end_datetime": end,
        "observatory": "G18" if kind == "XRA" else "SAG",
        "type": kind,
        "location": "",
        "particulars1": what,
        "particulars2": value,
        "region": None,
        "bin": 10,
        "status_text": "+",
    } | changes


def event_feed(day="2026-06-06"):
    """An M flare at 13:40 with its position and a type II burst, and a type III an hour later."""
    at = f"{day}T{{}}:00".format
    return json.dumps(
        [
            feed_row("RSP", at("15:30"), at("15:31"), what="III/1", bin=20),
            feed_row("RSP", at("13:48"), at("14:20"), what="II/3", value="783", region=4461),
            feed_row("FLA", at("13:42"), at("14:30"), at("13:55"), "2N", location="S22E24"),
            feed_row("XRA", at("13:40"), at("14:25"), at("14:01"), "M1.8", "2.9E-02", region=4461),
        ]
    )


def eruption_content(db):
    """CMEs, bursts and what they say of flares, without ids."""
    queries = [
        f"select v.*, f.start_time as flare_start from {view} v left join flares f using (flare_id)"
        for view in ("cmes", "radio_bursts", "flare_eruptions", "adopted_eruptions")
    ]
    frames = [flarecat.sql(query, db=db).filter(regex="(?<!_id)$") for query in queries]
    return [sorted(frame.to_csv(index=False).splitlines()) for frame in frames]

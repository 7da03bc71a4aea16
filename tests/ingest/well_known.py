"""A small catalogue of well-known flares and events, for the files in `cases` to meet."""

from pathlib import Path

import flarecat
from flarecat_ingest.sources import ngdc, srag
from tests.lists import column, ngdc_row

CASES = Path(__file__).with_name("cases")

# Day, then start, end and peak, then class, position and region.
FLARES = """
820709 0720 0821 0742 X98
840424 2356 2459 2401 X130
840521 0215 0300 0230 X27
840522 1451 1530 1502 M63
850101 1000 1020 1010 C20
860206 0618 0702 0625 X17
900403 1705 1750 1722 X10
900404 1315 1420 1338 M71
920628 1410 1500 1424 M16
930304 1217 1357 1225 C81 S14W56 7434
030528 0017 0039 0027 X36
031027 1055 1120 1108 M11
031028 0951 1124 1110 X172
031102 1703 1739 1725 X83
031103 1945 1955 1951 C44
031104 1929 2006 1950 X280
041107 1542 1615 1606 X20
110809 0748 0808 0805 X69
110906 2212 2224 2220 X21
120307 0002 0040 0024 X54
120517 0125 0214 0147 M51
120719 0417 0656 0558 M77
140107 1804 1858 1832 X12
140128 1134 1141 1138 M14
140128 1233 1250 1246 M13
141022 1402 1450 1428 X16
141024 2107 2213 2141 X31
141101 0444 0705 0534 C27 S08E50 12201
"""
EVENTS = """\
EventType,P10_StartDT,P10_PeakDT,P10_EndDT,P10_PeakVal,Flare Xray Peak Time,P100_StartDT,\
Onset_P100_PkVal,GLE Event Number,Event Source Latitude,Event Source Longitude
SPE,1987-11-08 01:45,1987-11-08 09:45,1987-11-09 00:00,95,,,,,,
SPE,1990-04-07 22:40,1990-04-08 13:30,1990-04-09 00:00,18,1990-04-03 17:22,,,,,
SPE,1992-08-06 11:45,1992-08-06 12:10,1992-08-06 20:35,14.2,,,,,,
SPE,1992-08-06 11:45,1992-08-06 12:10,1992-08-06 20:35,14.2,,,,,,-10
SPE,1995-10-20 07:15,1995-10-20 12:10,1995-10-20 23:50,63,,,,,,
SPE,2000-02-18 11:30,2000-02-18 12:15,2000-02-18 14:00,13,,,,,,
ESPE,2003-10-28 12:15,2003-10-29 06:15,2003-11-01 10:00,29500,2003-10-28 11:10,\
2003-10-28 11:50,186,GLE 65,-16,-8
ESPE,2003-11-02 17:35,2003-11-03 08:15,2003-11-04 21:20,1570,2003-11-02 17:25,\
2003-11-02 17:40,49,,,
SPE,2003-11-04 22:25,2003-11-05 06:00,2003-11-07 03:05,353,2003-11-04 19:50,,0.8,,,
SPE,2006-12-06 15:55,2006-12-07 01:00,2006-12-07 01:00,43,,,,,,
SPE,2011-03-21 19:50,2011-03-22 01:35,2011-03-22 03:35,14,,,,,,132
ESPE,2011-08-09 08:45,2011-08-09 12:10,2011-08-09 17:15,26,2011-08-09 08:05,2011-08-09 08:25,2.7,,,
ESPE,2012-05-17 02:10,2012-05-17 04:30,2012-05-18 16:20,255,2012-05-17 01:47,2012-05-17 02:00,20,,,
SPE,2012-07-23 15:45,2012-07-23 21:45,2012-07-24 18:00,12,,,,,,140
SPE,2012-09-01 13:35,2012-09-02 08:50,2012-09-04 06:25,60,,,,,,
SPE,2016-01-02 04:30,2016-01-02 04:50,2016-01-02 08:50,21,,,,,,
"""


def fill(db, publisher, *, events=True):
    years = {}
    for line in FLARES.strip().splitlines():
        day, start, end, peak, size, place, region = [*line.split(), "", ""][:7]
        size, rest = f"{size[0]}{size[1:]:>3}", f"{'':8}{region}"
        row = ngdc_row(day, f"{start} {end} {peak}", size, place, rest)
        years.setdefault(day[:2], []).append(row)
    for part in ngdc.parts(None):
        if part.name[2:] in years:
            publisher.put(part.url, "".join(years[part.name[2:]]))
    if events:
        publisher.put(srag.URL, EVENTS)
    flarecat.ingest(db=db, mirror=publisher.root)


def classes(db, condition):
    return column(db, f"select reported_class from flares where {condition} order by start_time")

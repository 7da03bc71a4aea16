"""Each source's known traps, with the right value."""

import json
from datetime import datetime

import pytest

from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.sources import SOURCES
from tests.lists import (
    SRAG_HEADER,
    live_feed,
    ngdc_row,
    noaa_page,
    srag_row,
    swpc_report,
    thermal_row,
    xra,
)

at = datetime.fromisoformat


def parse(source, text):
    return SOURCES[source].parse(text.encode())


def only(source, text):
    [record] = parse(source, text).records
    return record


@pytest.mark.parametrize(
    ("cell", "name", "flux"),
    [
        ("C 81", "C8.1", 8.1e-6),
        ("X172", "X17.2", 1.72e-3),
        ("M 2 ", "M2.0", 2e-5),
        ("X15 ", "X15.0", 1.5e-3),
        ("M1  ", "M1.0", 1e-5),
        ("C 09", "C0.9", 9e-7),
        ("C 0 ", "C", None),
        ("    ", None, None),
    ],
)
def test_ngdc_intensity_depends_on_its_columns(cell, name, flux):
    flare = only("ngdc", ngdc_row(size=cell))
    assert (flare.reported_class, flare.reported_flux_wm2) == (name, flux)
    assert flare.operational_scale


@pytest.mark.parametrize(
    ("day", "times", "start", "peak", "end"),
    [
        ("890306", "1354E1624D1410U", "1989-03-06 13:54", "1989-03-06 14:10", "1989-03-06 16:24"),
        ("851231", "2356 2540 2401", "1985-12-31 23:56", "1986-01-01 00:01", "1986-01-01 01:40"),
        ("031231", "2352 0007 2358", "2003-12-31 23:52", "2003-12-31 23:58", "2004-01-01 00:07"),
        ("750909", "0145E0150D", "1975-09-09 01:45", None, "1975-09-09 01:50"),
        ("810413", "0422 0451 0000", "1981-04-13 04:22", None, "1981-04-13 04:51"),
        ("810410", "1427 0000 0000", "1981-04-10 14:27", None, None),
        ("940201", "1505 1508 1512", "1994-02-01 15:05", "1994-02-01 15:08", "1994-02-01 15:12"),
    ],
)
def test_ngdc_times(day, times, start, peak, end):
    assert only("ngdc", ngdc_row(day, times))[:3] == tuple(t and at(t) for t in (start, peak, end))


def test_ngdc_position_fluence_region_and_satellite():
    flare = only("ngdc", ngdc_row("031028", place="S16E084B", rest="1.8E00  10486"))
    assert (flare.latitude_deg, flare.longitude_deg) == (-16, -8)
    assert (flare.reported_fluence_jm2, flare.active_region, flare.satellite) == (1.8, 10486, 15)
    old = only("ngdc", ngdc_row("920408", rest="T        7123", station="GOES"))
    assert (old.reported_fluence_jm2, old.active_region, old.satellite) == (None, 7123, None)
    assert (old.latitude_deg, old.note) == (None, None)


def test_ngdc_takes_odd_prefixes_crlf_and_the_dos_end_mark():
    text = ngdc_row().replace("31777", "33777") + ngdc_row("110608") + "\n\x1a"
    assert len(parse("ngdc", text.replace("\n", "\r\n")).records) == 2


def test_an_unusable_row_is_kept_with_its_line_and_reason():
    bad = ngdc_row("110231")
    [(line, reason, raw)] = parse("ngdc", ngdc_row() + "\n" + bad).rejected
    assert (line, raw) == (3, bad.rstrip())
    assert "110231" in reason


def test_swpc_takes_the_position_from_the_optical_row_of_the_same_event():
    optical = "{}       {}   0630      0700  SVI  3   FLA  {}    2N      ERU       1226"
    report = swpc_report(
        "2011-06-07",
        optical.format("1220", "0616", "N10E10"),
        optical.format(" 230", "2200", "N20E20"),  # The event numbers have wrapped.
        xra(event="230"),
        optical.format(" 230", "0618", "S21W54"),
    )
    flare = only("swpc", report)
    assert (flare.latitude_deg, flare.longitude_deg, flare.active_region) == (-21, 54, 11226)
    assert (flare.reported_flux_wm2, flare.reported_fluence_jm2) == (2.5e-5, 0.044)


@pytest.mark.parametrize(
    ("times", "peak", "end"),
    [
        ("2350   2358      0005", "2011-06-07 23:58", "2011-06-08 00:05"),
        ("2350   ////      0005", None, "2011-06-08 00:05"),
        ("B1830  U1831     A1832", "2011-06-07 18:31", "2011-06-07 18:32"),
        ("0649   0659      0075", "2011-06-07 06:59", None),
    ],
)
def test_swpc_times(times, peak, end):
    flare = only("swpc", swpc_report("2011-06-07", xra(times)))
    assert (flare.peak_time, flare.end_time) == (peak and at(peak), end and at(end))


def test_swpc_sets_aside_an_impossible_start():
    parsed = parse("swpc", swpc_report("2020-04-09", xra("0091   0932      0918")))
    assert not parsed.records
    assert "0091" in parsed.rejected[0][1]


@pytest.mark.parametrize(
    ("day", "station", "operational"),
    [
        ("2019-12-13", "G16", False),
        ("2020-01-25", "G15", True),
        ("2012-03-24", "SDO", True),
        ("2020-07-02", "SDO", False),
        ("2010-01-02", "////", True),
    ],
)
def test_swpc_scale_follows_the_satellite_else_the_date(day, station, operational):
    assert only("swpc", swpc_report(day, xra(station=station))).operational_scale is operational


def test_swpc_quiet_day_and_header_of_the_1990s():
    assert parse("swpc", swpc_report("2019-01-01")).records == []
    old = f"Space Environment Center\nEDITED EVENTS for 1997 Nov 06\n\n{xra(station='GO9')}\n"
    flare = only("swpc", old)
    assert (flare.start_time, flare.satellite) == (at("1997-11-06 06:16"), 9)


def test_live_flare_in_progress():
    flare = only("swpc-live", live_feed(("2026-05-01T10:00:00Z", "Unk", None, "Unk", None)))
    assert flare[:3] == (at("2026-05-01 10:00"), None, None)
    assert (flare.reported_flux_wm2, flare.note) == (None, None)


def test_ncei_sample(shared_data):
    sample = shared_data / "samples/flares/ncei_flrpt_2024_first_rows.csv"
    first, second, third, *_ = SOURCES["ncei"].parse(sample.read_bytes()).records
    assert second[:3] == (at("2024-01-01 07:51"), at("2024-01-01 08:06"), at("2024-01-01 08:19"))
    assert (second.reported_flux_wm2, second.reported_fluence_jm2) == (4.762e-06, 5.722e-03)
    assert (second.active_region, second.operational_scale) == (13536, False)
    assert second.longitude_deg == pytest.approx(-74.23, abs=0.01)
    assert first.longitude_deg == pytest.approx(-90, abs=1)
    assert (third.end_time, third.reported_fluence_jm2) == (None, None)


@pytest.mark.parametrize(
    ("place", "position"),
    [("N2E90", (2, -90)), ("S25E120", (-25, -120)), ("N07W634", (None, None))],
)
def test_donki_positions_and_nulls(place, position):
    event = {"flrID": "a", "beginTime": "2013-10-28T01:41Z", "peakTime": "2013-10-28T02:03Z"}
    event |= {"endTime": None, "classType": "X1.0", "sourceLocation": place}
    flare = only("donki", json.dumps([event]))
    assert (flare.latitude_deg, flare.longitude_deg) == position
    assert (flare.end_time, flare.operational_scale) == (None, True)


@pytest.mark.parametrize("body", ["", "[]"])
def test_donki_without_events(body):
    assert parse("donki", body).records == []


@pytest.mark.parametrize(
    "spelling",
    [
        {},
        {"Start_time": 1307427360000, "CausedSPE": 1},
        {"Start_time": "2011-06-07T06:16:00.000Z", "CausedSPE": "True"},
    ],
)
def test_njit_units_and_spellings(spelling):
    flare = only("njit", json.dumps([thermal_row(**spelling)]))
    assert (flare.start_time, flare.tmax_time) == (at("2011-06-07 06:16"), at("2011-06-07 06:28"))
    assert flare.reported_flux_wm2 == pytest.approx(2.45e-5)
    assert (flare.stated_spe, flare.operational_scale, flare.note) == (True, True, None)
    assert (flare.latitude_deg, flare.longitude_deg) == pytest.approx((-21, 53), abs=1)


@pytest.mark.parametrize("failure", [{"Tmax": 100}, {"TmaxToEnd": -2}])
def test_njit_failed_fits_are_kept_and_flagged(failure):
    assert "failed fit" in only("njit", json.dumps([thermal_row(**failure)])).note


@pytest.mark.parametrize("unknown", [None, 0, -9999, "NaN"])
def test_njit_unknown_position(unknown):
    assert only("njit", json.dumps([thermal_row(XCtr=unknown, YCtr=unknown)])).longitude_deg is None


def test_srag_keeps_only_proton_events_and_knows_the_far_side():
    parsed = parse(
        "srag",
        SRAG_HEADER
        + srag_row("2014-01-06 09:15", longitude=110, kind="ESPE")
        + srag_row("2012-01-01 00:00", kind="SubEvent")
        + srag_row("2011-06-07 08:20", "2011-06-07 06:41"),
    )
    assert [(e.far_side, e.flare_time) for e in parsed.records] == [
        (True, None),
        (False, at("2011-06-07 06:41")),
    ]
    assert [line for line, *_ in parsed.rejected] == [3]


@pytest.mark.parametrize(
    ("begin", "cell", "time", "name"),
    [
        ("2024 01/03 2005", "X5.0 12/31 2203", "2023-12-31 22:03", "X5.0"),
        ("1976\n04/30 2120", "X2/2B\n4/30 2114", "1976-04-30 21:14", "X2.0"),
        ("1978 04/11 1530", "X2/2B 0411 1353", "1978-04-11 13:53", "X2.0"),
        ("1978 04/11 1530", "0411 1353", "1978-04-11 13:53", None),
        ("2023 05/09 2335", "M4/1B 09/1858", "2023-05-09 18:58", "M4.0"),
        ("1989 09/12 2210", "M5/N/A", None, "M5.0"),
        ("1983 06/15 0435", "N/A 06/14", None, None),
        ("2001 08/16 0135", "farside event", None, None),
    ],
)
def test_noaa_flare_cell(begin, cell, time, name):
    event = only("noaa", noaa_page((begin, "", "24,000", "700", "N/A", cell)))
    assert (event.flare_time, event.flare_class) == (time and at(time), name)
    assert (event.peak_pfu, event.far_side) == (24000, "farside" in cell)


def test_noaa_page_rebuilt_from_its_scraped_cells(shared_data):
    events = json.loads((shared_data / "samples/spe/noaa_page_cells.json").read_text())["events"]
    page = noaa_page(
        *(
            (
                *(f"{at(event[name]):%Y %m/%d %H%M}" for name in ("begin", "peak_time")),
                f"{event['peak_pfu']:,.0f}",
                *(event[name] for name in ("region", "location", "flare")),
            )
            for event in events
        )
    )
    records = parse("noaa", page).records
    assert [record.peak_pfu for record in records] == [event["peak_pfu"] for event in events]
    assert sum(record.flare_class is None for record in records) == 38
    assert not any(record.note for record in records)


def test_noaa_notices_moved_columns():
    page = noaa_page(("2011 06/07 0820", "", "72", "", "", ""), heading="CME speed")
    with pytest.raises(FlarecatError, match="column 5 has changed"):
        parse("noaa", page)


@pytest.mark.parametrize("source", SOURCES)
def test_an_error_page_is_refused(source):
    with pytest.raises(FlarecatError, match="error page"):
        parse(source, "<!DOCTYPE html><html><body><h1>Service moved</h1></body></html>")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("ngdc", (ngdc_row() * 2)[:-40]),
        ("swpc", swpc_report("2011-06-07", xra(), xra())[:-40]),
        ("swpc", swpc_report("2011-06-07", xra())[:60]),
        ("njit", json.dumps([thermal_row()] * 2)[:-30]),
        ("srag", (SRAG_HEADER + srag_row("2011-06-07 08:20") * 2)[:-20]),
    ],
)
def test_a_cut_file_is_refused(source, text):
    with pytest.raises(FlarecatError, match="cut short"):
        parse(source, text)

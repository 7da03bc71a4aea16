import io
import json
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

import flarecat
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.importing.lists import read_list
from flarecat_ingest.lists.options import ListOptions
from flarecat_ingest.reading import files, formats
from tests.lists import (
    column,
    content,
    ngdc_row,
    noaa_page,
    rows,
    swpc_report,
    thermal_row,
    write,
    xra,
)

CLEAN = (
    "start_time,peak_time,end_time,goes_class,fluence,position,region\n"
    "2017-09-06 11:53,2017-09-06 12:02,2017-09-06 12:10,X9.3,0.57,S08W33,12673\n"
    "2017-09-17 23:50,2017-09-17 23:59,2017-09-18 00:14,C1.5,0.0012,,\n"
)


def records(data, **options):
    return read_list(write("list.dat", data), ListOptions(**options)).parsed.records


def saved(method, **options):
    buffer = io.BytesIO()
    getattr(pd.read_csv(io.StringIO(CLEAN), parse_dates=[0, 1, 2]), method)(buffer, **options)
    return buffer.getvalue()


AS_SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs, UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "mark, CRLF, other case": "\ufeff" + CLEAN.swapcase().replace("\n", "\r\n"),
    "title, empty rows, Windows text": (
        "Éruptions, 2017\n\n" + CLEAN.replace("\n", "\n,,,\n")
    ).encode("cp1252"),
    "day first": CLEAN.replace("2017-09-06", "06/09/2017")
    .replace("2017-09-17", "17/09/2017")
    .replace("2017-09-18", "18/09/2017"),
    "nameless index": CLEAN.replace("\n2017", "\n7,2017"),
    "times of day": "Date,Start (UT),Max,End,Class,Fluence,Location,AR\n"
    "6 Sep 2017,11:53,1202,1210,X9.3,0.57,S08W33,2673\n17 Sep 2017,2350,23:59,14,C1.5,1.2E-03,,0\n",
    "end without its day": CLEAN.replace("09-18", "09-17"),
    "parquet": saved("to_parquet"),
    "excel": saved("to_excel", startrow=2),
    **{
        f"json {orient}": saved("to_json", orient=orient, date_format="iso")
        for orient in ("records", "columns", "split", "table")
    },
    "json lines": saved("to_json", orient="records", lines=True, date_format="iso"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(form):
    clean = records(CLEAN)
    assert (clean[0].reported_flux_wm2, clean[0].longitude_deg) == (9.3e-4, 33)
    assert records(AS_SAVED[form]) == clean


def test_ambiguous_dates_need_an_order():
    table = "start,class\n06/09/2017 11:53,X9.3\n"
    with pytest.raises(FlarecatError, match=r"list.dat: line 2: .*06/09/2017.*--date-order"):
        records(table)
    assert records(table, date_order="mdy")[0].start_time == datetime(2017, 6, 9, 11, 53)


def test_positions_in_degrees_or_arcseconds_and_heks_unknowns():
    header = "event_starttime,fl_goescls,hgs_x,hgs_y,hpc_x,hpc_y,ar_noaanum\n"
    table = header + "".join(
        f"2011-06-07 06:16,M2.5,{place},0\n" for place in ("54,-21,,", ",,715,-340", "0,0,0,0")
    )
    degrees, arcsec, unknown = records(table)
    assert (degrees.latitude_deg, degrees.longitude_deg, degrees.active_region) == (-21, 54, None)
    assert (arcsec.latitude_deg, arcsec.longitude_deg) == pytest.approx((-21, 54), abs=0.5)
    assert unknown.longitude_deg is None


def test_a_fluence_cut_short_is_not_believed():
    assert records(CLEAN.replace("0.57", "8.23E-0"))[0].reported_fluence_jm2 is None


@pytest.mark.parametrize(
    ("data", "layout"),
    [
        (ngdc_row(), "ngdc"),
        (swpc_report("2011-06-07", xra()), "swpc"),
        (noaa_page(("2011 06/07 0820", "", "72", "", "", "")), "noaa"),
        (json.dumps([thermal_row()]), "njit"),
        (pd.DataFrame([thermal_row()]).to_csv(sep=";"), "njit"),
    ],
)
def test_publishers_formats_are_recognised(data, layout):
    assert read_list(write("anything", data)).layout == layout


def test_a_file_like_the_papers_table_does_not_pass_for_it(db):
    flarecat.import_files(write("njit", json.dumps([thermal_row()])), db=db)
    assert rows(
        db, "select thermal_origin, goes_class, reported_class, caused_spe from flares"
    ) == [("import:njit", "M3.5", None, True)]


def test_own_event_list_by_map_and_its_removal(db, cli):
    flarecat.import_files(write("flares.csv", CLEAN), db=db)
    before = content(db)
    write("mine.csv", "Began;Parent\n2017-09-06 14:00;2017-09-06 12:02\n2017-10-01 09:00;\n")
    assert "--map THEIRS=OURS" in cli("import", "mine.csv", "--db", db).stderr
    mapping = "--map", "began=onset_time", "--map", "Parent=flare_time"
    mapping += "--target", "spe", "--complete"
    assert "import 2, 2 proton events" in cli("import", "mine.csv", *mapping, "--db", db).stderr
    assert column(db, "select caused_spe from flares order by start_time") == [True, False]
    assert cli("remove", "--import", 2, "--db", db).exit_code == 0
    assert content(db) == before
    assert cli("remove", "--import", 2, "--db", db).exit_code == 1


def test_an_exports_repeats_of_a_listed_flare_are_that_flare(db):
    export = "start,peak,end,class\n" + "".join(
        f"2011-06-07 {start},{peak},{end},{size}\n"
        for start, peak, end, size in (
            ("06:16", "06:41", "06:59", "M2.5"),
            ("06:20", "06:41", "07:30", "M2.7"),
            ("06:22", "06:30", "07:10", "M2.5"),
            ("06:50", "06:55", "07:05", "M1.9"),
        )
    )
    flarecat.import_files(write("export.csv", export), db=db)
    query = "select reported_class from flares order by start_time"
    assert column(db, query) == ["M2.7", "M1.9"]
    flarecat.import_files(write("listed.txt", ngdc_row()), db=db)
    assert column(db, query) == ["M2.5", "M1.9"]
    assert column(db, "select current_id from flare_ids order by flare_id") == [1, 2]


def test_a_list_says_nothing_of_years_that_it_skips(db):
    events = (
        "onset_time,flare_peak,pfu,remark\n2011-06-08 01:00,23:10,72,\n2017-09-06 14:00,12:02,40,\n"
    )
    files = (
        write("flares.csv", CLEAN.replace("2017-09-1", "2014-09-1")),
        write("events.csv", events),
    )
    imported = flarecat.import_files(files, db=db, complete=True)[1]
    assert imported.parsed.records[0].flare_time == datetime(2011, 6, 7, 23, 10)
    assert "spe 1 now positive;" in str(imported) and "--map them: remark" in str(imported)
    assert column(db, "select caused_spe from flares order by start_time") == [None, True]


def test_a_list_that_names_no_flares_labels_none(db):
    events = write("events.csv", "onset_time,pfu\n2017-01-01 09:00,50\n2018-01-01 09:00,50\n")
    flarecat.import_files([write("flares.csv", CLEAN), events], db=db)
    assert column(db, "select caused_spe from flares") == [None, None]


def test_importing_again_revises_and_removing_restores(db):
    path = write("flares.csv", CLEAN)
    flarecat.import_files(path, db=db)
    first = content(db)
    assert not flarecat.import_files(path, db=db)[0].is_new
    flarecat.import_files(write(path, CLEAN.replace("C1.5", "C1.6")), db=db)
    assert rows(db, "select flare_id, reported_class from flares order by 1") == [
        (1, "X9.3"),
        (2, "C1.6"),
    ]
    flarecat.remove_import(2, db=db)
    assert content(db) == first
    flarecat.remove_import(1, db=db)
    assert rows(db, "select flare_id, withdrawn from flare_ids order by 1") == [
        (1, True),
        (2, True),
    ]
    assert flarecat.status(db=db).problems == []


def test_another_period_under_the_same_name_erases_nothing(db):
    for name, year in ("flares.csv", "2017"), ("flares.csv", "2016"), ("old/flares.csv", "2015"):
        flarecat.import_files(write(name, CLEAN.replace("2017", year)), db=db)
    assert rows(db, "select sources, count(*) from flares group by 1 order by 1") == [
        ("import:flares.csv", 4),
        ("import:flares.csv#2", 2),
    ]


def test_our_own_export_is_not_scaled_twice(db, tmp_path):
    flarecat.import_files(write("flares.csv", CLEAN), db=db)
    flarecat.export_sql("select * from flares", "export.csv", db=db)
    flarecat.import_files("export.csv", db=tmp_path / "other.duckdb")
    query = "select goes_class, reported_class, fluence_jm2, longitude_deg from flares order by 1"
    assert rows(tmp_path / "other.duckdb", query) == rows(db, query)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "no such file"),
        ("", "holds no flares"),
        ("<html><h1>404</h1></html>", "HTML page"),
        (CLEAN[:-25], "line 3: the file is cut short"),
        ("start,class\n" + "yesterday,X1\n" * 5, "line 2: start_time 'yesterday'"),
        ("start,class\n" + "2017-09-06 11:53,large\n" * 5, "line 2: reported_class 'large'"),
        ("start,class\n2017-09-06,X1\n2017-09-07,X2\n", "dates only"),
        ("start,max,class\n" + "2023-01-18 22:55,2023-01-19 19:15,X1\n" * 2, "onset_time"),
        ("[" * 100_000, "nested too deeply"),
        (saved("to_parquet")[:-50], "damaged or cut short"),
        (saved("to_excel")[:-50], "damaged"),
        (json.dumps([{k: v for k, v in thermal_row().items() if k != "Tmax"}]), "missing: Tmax"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_file_gets_one_message_and_nothing_is_stored(db, cli, data, cause):
    if data is not None:
        write("bad.csv", data)
    done = cli("import", write("good.csv", CLEAN), "bad.csv", "--db", db)
    [message] = done.stderr.splitlines()
    assert done.exit_code == 1
    assert message.startswith("Error: bad.csv: ") and cause in message
    assert column(db, "select count(*) from source_files") == [0]


def test_limits_are_applied_before_the_work(monkeypatch):
    with Path("huge.csv").open("wb") as sparse:
        sparse.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(FlarecatError, match="over the limit of 128 MiB"):
        read_list(Path("huge.csv"))
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 500)
    for data in saved("to_excel"), saved("to_parquet"), "\n" * 2_000_001:
        with pytest.raises(FlarecatError, match="over the limit"):
            records(data)


SAMPLES = {
    "flares/donki_flr_2010_2021.json": 682,
    "flares/donki_flr_2024-02.json": 63,
    "flares/hek_export_1992.csv": 4355,
    "flares/hek_export_2021.csv": 2081,
    "flares/hek_positions_2003_2021.csv": 18968,
    "flares/ncei_flrpt_2024_first_rows.csv": 12,
    "flares/researcher_list_1996_2018.csv": 23285,
    "flares/swpc_xray-flares-7-day.json": 65,
    "flares/tebbs_layout_standin.json": 18577,
    "spe/noaa_list_to_2017.json": 267,
    "spe/noaa_page_cells.json": 318,
}


def test_every_real_sample_imports_without_options(db, shared_data):
    imported = flarecat.import_files([shared_data / "samples" / name for name in SAMPLES], db=db)
    assert [len(each.parsed.records) for each in imported] == list(SAMPLES.values())
    assert imported[-2].parsed.records[0].peak_time == datetime(1976, 5, 1, 17)
    # DONKI has it at W53, but a selective list only fills gaps.
    assert rows(
        db,
        "select goes_class, longitude_deg, position_source, caused_spe from flares "
        "where peak_time = '2011-06-07 06:41'",
    ) == [("M3.5", 50, "import:hek_positions_2003_2021.csv", True)]
    assert flarecat.status(db=db).problems == []

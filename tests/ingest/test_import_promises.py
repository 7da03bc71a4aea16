"""What an import replaces, refuses and reports, and archives of files."""

import io
import shutil
import tarfile
import zipfile
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

import flarecat
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_ingest.importing.effects import summary
from flarecat_ingest.importing.lists import read_list
from flarecat_ingest.lists.options import ListOptions
from flarecat_ingest.reading import archives
from tests.ingest.well_known import CASES
from tests.lists import column, ngdc_row, rows, write

CORRECTIONS = CASES / "corrections"
LABELS = "select caused_spe from flares order by start_time"
JANUARY = {"complete": True, "since": "2022-01-01", "until": "2022-01-31"}
FEBRUARY = {"complete": True, "since": date(2022, 2, 1), "until": date(2022, 2, 28)}


def test_corrections_replace_their_earlier_self(db):
    def corrected_by(text):
        [imported] = flarecat.import_files(write("fix.csv", text), db=db, override=True)
        return imported.relabelled.get("spe"), column(db, LABELS)

    first, edited = ((CORRECTIONS / name).read_text() for name in ("first.csv", "edited.csv"))
    flarecat.import_files(CORRECTIONS / "flares.csv", db=db)
    assert corrected_by(first) == ({"negative": 2}, [False, False, True])
    assert corrected_by(edited) == ({"positive": 1, "negative": 1}, [True, False, False])
    assert corrected_by(first)[1] == [False, False, True]
    assert corrected_by("start_time,caused_spe\n")[1] == [True, True, True]
    assert corrected_by(edited)[1] == [True, False, False]
    assert corrected_by("")[1] == [True, True, True]


def test_corrections_that_come_to_equal_another_file_replace_their_earlier_self(db):
    flarecat.import_files(CORRECTIONS / "flares.csv", db=db)
    for name, copy in ("edited.csv", "a.csv"), ("first.csv", "b.csv"), ("edited.csv", "b.csv"):
        flarecat.import_files(shutil.copy(CORRECTIONS / name, copy), db=db, override=True)
    assert column(db, LABELS) == [True, False, False]


@pytest.mark.parametrize("text", ["", "onset_time,peak_pfu\n", "start,end", "# none\n", "[]"])
def test_an_empty_list_for_a_period_is_one_of_events(text):
    file = read_list(write("none.csv", text), ListOptions(**JANUARY))
    assert ListOptions.from_json(file.options).kind == "event"
    assert file.covered() == (datetime(2022, 1, 1), datetime(2022, 2, 1))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {"complete": True}, "--since DATE --until DATE"),
        ("", {"since": "2022-01-01", "until": "2022-01-31"}, "need --complete"),
        ("", JANUARY | {"complete": False}, "need --complete"),
        ("", JANUARY | {"until": date.today() + timedelta(days=2)}, "in the future"),
        ("", JANUARY | {"until": "2021-12-01"}, "is after"),
        ("2022-01-05 10:00,55\n", JANUARY, "under a header"),
        ("Service unavailable\n", JANUARY, "under a header"),
        ("onset_time,pfu\nyesterday,55\n", JANUARY, "line 2"),
    ],
)
def test_what_does_not_show_that_there_was_no_event_is_refused(text, options, cause):
    with pytest.raises(FlarecatError, match=cause):
        flarecat.import_files(write("none.csv", text), **options)


def test_statements_from_one_path_for_different_periods_all_hold(db):
    flares = [f"2022-{day} 10:00,X1.0\n" for day in ("01-05", "01-15", "02-10", "04-10")]
    flarecat.import_files(write("flares.csv", "".join(["start,class\n", *flares])), db=db)
    event = "onset_time,pfu,flare_time\n2022-01-05 12:00,55,2022-01-05 10:00\n"
    flarecat.import_files(write("month.csv", event), db=db, **JANUARY)
    flarecat.import_files(write("month.csv", ""), db=db, **FEBRUARY)
    assert column(db, LABELS) == [True, False, False, None]
    flarecat.import_files("month.csv", db=db, **JANUARY)
    assert column(db, LABELS) == [False, False, False, None]


@pytest.mark.parametrize(
    "options",
    [
        {"time_zone": "JST"},
        {"scale": "true"},
        {"date_order": "dmy"},
        {"satellite": 8},
        {"columns": {"a": "date"}},
        {"kind": "cme"},
    ],
)
def test_a_publishers_text_refuses_what_it_cannot_heed(options):
    path = write("report.txt", ngdc_row("031028", "0951 1124 1110", "X172"))
    assert len(read_list(path, ListOptions(time_zone="UTC", kind="flare")).parsed.records) == 1
    with pytest.raises(UsageError, match=r"report\.txt: .*--"):
        read_list(path, ListOptions(**options))


def test_a_publishers_table_heeds_a_time_zone_unless_its_times_have_one():
    text = "begin_time,max_time,end_time,max_class,max_xrlong\n2024-05-10T15:27{},,,X3.9,\n"
    file = read_list(write("feed.csv", text.format("")), ListOptions(time_zone="JST"))
    assert (file.layout, file.parsed.records[0].start_time.hour) == ("swpc-live", 6)
    with pytest.raises(UsageError, match="--time-zone"):
        read_list(write("feed.csv", text.format("Z")), ListOptions(time_zone="JST"))


def test_an_option_that_bears_on_no_file_is_refused():
    with pytest.raises(UsageError, match="--scale"):
        flarecat.import_files(CASES / "cmes_as_flares.csv", scale="true")


def test_an_import_reports_every_change_to_the_flares(known):
    text = "start,end,class,position\n2003-10-28 09:51,11:30,,S16E08\n2005-01-01 10:00,,M1.0,\n"
    [imported] = flarecat.import_files(write("fix.csv", text), db=known, override=True)
    changed = imported.changes.altered
    assert (changed["times"], changed["position"], "size" in changed) == (1, 1, False)
    assert "times 1, position 1" in str(imported)
    text = "first_seen_time,width_deg,speed_kms\n2003-10-28 11:30,360,2459\n"
    [imported] = flarecat.import_files(write("cmes.csv", text), db=known)
    assert imported.changes.altered == {"has_cme": 1, "CME's speed or width": 1}


def packed(name, files):
    if name.endswith("zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, text in files.items():
                archive.writestr(member, text)
    else:
        with tarfile.open(name, f"w:{name.partition('.tar')[2][1:]}") as archive:
            for member, text in files.items():
                info = tarfile.TarInfo(member)
                info.size = len(text)
                archive.addfile(info, io.BytesIO(text.encode()))
    return Path(name)


DAYS = {f"./days/{day}.csv": f"start,class\n2022-01-{day} 10:00,M1.0\n" for day in range(10, 20)}


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz"])
def test_an_archive_stands_for_its_files(name):
    others = {"README.md": "Some flares.", "__MACOSX/._x": "\0"}
    paths = archives.with_archives_opened([packed(name, DAYS | others)])
    assert paths == [Path(name, member) for member in DAYS]
    assert read_list(paths[3]).parsed.records[0].start_time.day == 13


def test_many_files_are_summed_up_and_removed_together(db, cli):
    files = DAYS | {"days/20.csv": "start,class\n2022-01-20 10:00,M1.0\nsoon,M2.0\n"}
    told = summary(flarecat.import_files(packed("a.tar.gz", files), db=db))
    assert "and 10 more like it: imports 1-11, 11 flares" in told
    assert "20.csv, line 3" in told
    assert len(told.splitlines()) < 12
    assert summary(flarecat.import_files("a.tar.gz", db=db)) == "11 files were already stored"
    cli("remove", "--import", "2-11", "--db", db)
    assert rows(db, "select count(*) from flares") == [(1,)]


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"../x.csv": ""}, "leads out"),
        ({"/x.csv": ""}, "leads out"),
        ({"README": "text"}, "no files"),
        ({"x.csv": "0" * 100_000}, "limit"),
        (DAYS | {"z.csv": "a,b\n1,2\n"}, r"z\.csv: cannot tell"),
    ],
)
def test_a_bad_archive_is_refused_whole(monkeypatch, name, files, cause):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(FlarecatError, match=cause):
        flarecat.import_files(packed(name, files))
    assert list(Path().iterdir()) == [Path(name)]


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz"])
def test_an_archive_that_is_cut_short_is_refused(name):
    data = packed(name, DAYS).read_bytes()
    Path(name).write_bytes(data[: 4096 if name == "a.tar" else -30])
    with pytest.raises(FlarecatError, match="cut short"):
        flarecat.import_files(name)


def test_remove_takes_one_thing_at_a_time(monkeypatch, cli):
    removed = []
    monkeypatch.setattr(flarecat, "remove_model", lambda number, db: removed.append(number))
    assert "either" in cli("remove", "--model", "3", "--study", "1").stderr
    assert "3-367" in cli("remove", "--import", "9-2").stderr
    cli("remove", "--model", "3")
    assert removed == [3]

"""Proton flux from users' files and from its publishers."""

import gzip
import json
import shutil
from datetime import datetime, timedelta

import pandas as pd
import pytest

import flarecat
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.period import utc_now
from flarecat_ingest.reading.options import ReadOptions
from flarecat_ingest.reading.protons.samples import parse_flux
from flarecat_ingest.reading.protons.tables import holds_flux
from flarecat_ingest.sources import protons, srag
from tests.lists import SRAG_HEADER, rows, srag_row
from tests.proton_feeds import HOUR, QUIET, feed, flux_table, iswa_reply, publish

START = "2012-03-07 05:00"
TIMES = ["2012-03-07 05:00:00", "2012-03-07 05:05:00", "2012-03-07 05:10:00"]
ISO = [time.replace(" ", "T") + "Z" for time in TIMES]
P10, P100 = [0.25, None, 12.5], [0.125, None, 1.5]


def lines(header, row, times=TIMES, fill="-99999"):
    rows = (row.format(*(v or fill for v in each)) for each in zip(times, P10, P100, strict=True))
    return "\n".join([*filter(None, [header]), *rows, ""])


def ncei(satellite, variable):
    attributes = "".join(f'\t\t:note_{n} = "GOES-{n % 9}, and so on";\n' for n in range(700))
    return (
        f'\tfloat {variable}(record);\n{attributes}\t:satellite_id = "GOES-{satellite}";\ndata:\n'
    )


HAPI = {"HAPI": "2.0", "parameters": [{"name": name} for name in ("Time", "P10", "P100")]}
FORMS = {
    "plain": (flux_table(START, P10, P100), None),
    "feed": (feed(START, P10, P100), 18),
    "iswa": (iswa_reply(START, P10, P100), 16),
    "all of iswa": (lines("", "{0},9,8,{1},1,{2},{2},1,1,1,1,1,GOES-16,GOES-18", ISO, "null"), 18),
    "hapi header": (
        lines("#" + json.dumps(HAPI, indent=1).replace("\n", "\n#"), "{},{},{}", ISO, "-1e5"),
        None,
    ),
    "hapi json": (json.dumps(HAPI | {"data": list(zip(ISO, P10, P100, strict=True))}), None),
    "gsep": (lines("\ufefftime_stamp,p2_flux_ic,p3_flux_ic,p7_flux_ic", "{},99,{},{}"), None),
    "ncei to 12": (
        ncei(8, "p3_flux_ic") + lines("time_tag,p3_flux,p3_flux_ic,p7_flux_ic", "{}.000,9,{},{}"),
        8,
    ),
    "ncei from 13": (
        ncei(13, "ZPGT10E")
        + lines(
            "time_tag,ZPGT10E_QUAL_FLAG,ZPGT10E,ZPGT10W_QUAL_FLAG,ZPGT10W,ZPGT100E,ZPGT100W",
            "{0},0,{1},4,500,-99999,{2}",
        ),
        13,
    ),
    "spreadsheet": (
        lines("Storm\n\nDate;Flux (>10 MeV);P>100", "{};{};{}", fill="n/a").replace(".", ","),
        None,
    ),
    "another zone": (
        lines("time,p10,p100", "{},{},{}", [t.replace(" 05", "T14") + "+09:00" for t in TIMES]),
        None,
    ),
    "nines": (lines("time,E>10 MeV,E>100 MeV", "{},{},{}", fill="9999.9"), None),
    "square centimetres": (lines("time,P10 (cm-2 s-1),P100 (1/cm^2 s sr)", "{},{},{}"), None),
    "zeros": (lines("time,>=10 MeV,>=100 MeV", "{},{},{}", fill="0"), None),
}


def p10(db):
    return [flux for (flux,) in rows(db, "select p10_pfu from proton_flux order by time")]


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode()])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_samples(form, saved, tmp_path):
    text, satellite = FORMS[form]
    (tmp_path / "file.gz").write_bytes(gzip.compress(saved(text)))
    assert holds_flux(tmp_path / "file.gz", ReadOptions())
    samples = parse_flux(saved(text)).samples
    assert samples[["time", "p10_pfu", "p100_pfu"]].to_numpy().tolist() == [
        [pd.Timestamp(TIMES[0]), 0.25, 0.125],
        [pd.Timestamp(TIMES[2]), 12.5, 1.5],
    ]
    assert samples["satellite"].fillna(0).tolist() == [satellite or 0] * 2


@pytest.mark.parametrize(
    "text",
    [
        "onset,p10_pfu\n2012-03-07 05:00,6530\n",
        "date,peak >10 MeV\n2012-03-07,6530\n",
        "date,>10 MeV (pfu)\n2012-03-07,6530\n2012-03-13,469\n",
        "time,10-30 MeV\n2012-03-07 05:00,3\n",
        "time,P10 (1/cm2 s sr MeV)\n2012-03-07 05:00,3\n",
        "2012-03-07T05:00:00Z,3.0,2.0,1.0,0.5\n2012-03-07T05:05:00Z,3.0,2.0,1.0,0.5\n",
        feed(START, [1]).replace(">=", "").replace(" MeV", "-20 keV"),
    ],
)
def test_other_tables_are_not_taken_for_flux(text, tmp_path):
    (tmp_path / "file").write_text(text)
    assert not holds_flux(tmp_path / "file", ReadOptions())


def test_finer_samples_are_averaged():
    text = "time,p10\n" + "".join(f"2012-03-07 05:{n:02},{n + 1}\n" for n in range(10))
    assert parse_flux(text.encode()).samples["p10_pfu"].tolist() == [3, 8]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FORMS["ncei to 12"][0].replace("12.5", "12.x"), "line 707: cannot read p10_pfu '12.x'"),
        (FORMS["hapi header"][0].replace("05:10", "25:10"), "line 17: cannot read time"),
        (FORMS["iswa"][0].replace("2012", "2112"), "line 1: a time in the future"),
        (FORMS["plain"][0].replace(ISO[2], ""), "line 4: a flux but no time"),
        (FORMS["feed"][0][:-30], "cut short"),
        (lines("time,p10", "{},{}", [f"2012-03-07 0{n}:00" for n in "123"]), "60 minutes apart"),
        (lines("time,>10 MeV [log10 pfu]", "{},{}"), "is not in pfu"),
        (lines("time,P10 (m-2 s-1 sr-1)", "{},{}"), "is not in pfu"),
        (flux_table(START, [1, 2], [3, 4]), "swapped"),
        (flux_table(START, [None] * 3), "no sound samples"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message, tmp_path):
    (tmp_path / "good.csv").write_text(FORMS["plain"][0])
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(FlarecatError, match=f"bad.csv: .*{message}"):
        flarecat.import_files(["good.csv", "bad.csv"], db="new.duckdb")
    assert not (tmp_path / "new.duckdb").exists()


def test_import_maps_exports_and_removes(db, cli, tmp_path):
    (tmp_path / "g15.csv").write_text(lines("", "{},{},{}"))
    done = cli("import", "g15.csv", "--map", "1=time", "--map", "2=p10_pfu", "--db", db)
    assert "2 samples of proton flux, 2012-03-07 to 2012-03-07" in done.stderr
    stored = rows(db, "select * from proton_flux order by time")
    assert stored[1] == (datetime(2012, 3, 7, 5, 10), 12.5, None, None, 15)
    assert flarecat.status(db=db).sources.loc[0, "records"] == 2
    assert cli("import", "g15.csv", "--map", "2=p10_pfu", "--override", "--db", db).exit_code == 2
    for name in "out.csv", "out.parquet":
        assert cli("sql", "select * from proton_flux", "--output", name, "--db", db).exit_code == 0
        flarecat.import_files(name, db=f"{name}.duckdb")
        assert rows(f"{name}.duckdb", "select * from proton_flux order by time") == stored
        assert rows(f"{name}.duckdb", "from flux_months") == rows(db, "select * from flux_months")
    flarecat.remove_import(1, db=db)
    assert rows(db, "select * from proton_samples") == rows(db, "select * from coverage") == []


@pytest.mark.parametrize("order", [1, -1])
def test_overlaps_resolve_alike_in_any_order(order, db, publisher, tmp_path):
    publisher.put(protons.FEED_URL.format("6-hour"), feed(START, [1, None]))
    month = next(part for part in protons.iswa_months() if part.name == "2012-03")
    publisher.put(month.url, iswa_reply(START, [2, 2]))
    files = {"g13.csv": [3] * 3, "g15.csv": [4] * 4, "a.csv": [6] * 5, "b.csv": [5] * 6}
    for name in ["swpc-protons", "iswa-protons", *files][::order]:
        if name in files:
            (tmp_path / name).write_text(flux_table(START, files[name]))
            flarecat.import_files(name, db=db)
        else:
            flarecat.ingest(name, db=db, mirror=publisher.root)
    assert p10(db) == [1, 2, 3, 4, 6, 5]
    [checksum] = rows(db, "select sha256 from flux_months")
    [(g13,)] = rows(db, "select import_id from imports where address like '%g13.csv'")
    flarecat.remove_import(g13, db=db)
    assert p10(db) == [1, 2, 4, 4, 6, 5]
    assert checksum not in rows(db, "select sha256 from flux_months")
    assert flarecat.status(db=db).problems == []


def test_a_path_imported_again_is_continued_or_replaced(db, tmp_path):
    for start, values, expected in (
        (START, [9, 9], [9, 9]),
        ("2012-03-07 05:05", [2, 2], [9, 2, 2]),
        ("2012-03-07 05:05", [1], [1]),  # No later than the others, so it replaces them.
    ):
        (tmp_path / "saved.json").write_text(feed(start, values))
        flarecat.import_files("saved.json", db=db)
        assert p10(db) == expected
    flarecat.remove_import(3, db=db)
    assert p10(db) == [9, 2, 2]


def test_the_feed_grows_by_its_shortest_version_and_loses_nothing(db, publisher):
    start = utc_now() - timedelta(hours=12)
    for values, asked in (
        ([1] * HOUR, "7-day"),
        ([2] + [None] * HOUR + [2] * 10 * HOUR, "1-day"),
        ([], "6-hour"),
    ):
        publish(publisher, start, values)
        publisher.requests.clear()
        assert not flarecat.ingest("swpc-protons", db=db, mirror=publisher.url).failed
        assert [path.rpartition("protons-")[2] for path in publisher.requests] == [f"{asked}.json"]
    assert p10(db) == [2] + [1] * (HOUR - 1) + [2] * 10 * HOUR
    assert rows(db, "select records from source_files") == [(11 * HOUR,)]


def test_a_bad_row_in_the_feed_hides_no_onset(db, publisher):
    start = utc_now() - timedelta(hours=2)
    for high in 3, 4:
        served = json.loads(feed(start, [QUIET] * HOUR + [50] * high))
        served[1]["time_tag"] = "2099-01-01T00:00:00Z"
        served[5]["time_tag"], served[9]["time_tag"], served[13]["flux"] = None, "soon", "high"
        publisher.put(protons.FEED_URL.format("7-day"), json.dumps([*served, None]))
        assert not flarecat.ingest("swpc-protons", db=db, mirror=publisher.root).failed
        assert p10(db) == [None] * 4 + [pytest.approx(QUIET)] * (HOUR - 4) + [50] * high
        assert rows(db, "select line from rejected_rows order by 1") == [(2,), (6,), (10,), (14,)]
        assert rows(db, "select peak_pfu from proton_events") == [(50,)]
    publisher.put(protons.FEED_URL.format("7-day"), feed(start, [1] * 9).replace("Z", "?"))
    with pytest.raises(FlarecatError, match="36 rows cannot be read, first line 1: cannot read"):
        flarecat.ingest("swpc-protons", db=db, mirror=publisher.root)


@pytest.mark.parametrize(("sound", "notes"), [(1, 1), (2 * HOUR, 0)])
def test_status_notes_a_feed_that_has_stopped_measuring(sound, notes, db, publisher):
    publish(publisher, utc_now() - timedelta(hours=2), ([1] * sound + [None] * 24)[:24])
    flarecat.ingest("swpc-protons", db=db, mirror=publisher.root)
    assert sum("no sound sample since" in note for note in flarecat.status(db=db).notices) == notes


def test_iswa_takes_only_the_months_that_no_list_reached_unless_named(db, publisher):
    *_, before, reached, current = protons.iswa_months()
    publisher.put(srag.URL, SRAG_HEADER + srag_row(f"{reached.name}-10 08:20"))
    for month in before, reached:
        publisher.put(month.url, iswa_reply(month.span[0], [QUIET] * 3))
    publisher.put(current.url, "")
    months = "select part, records from source_files where source = 'iswa-protons' order by 1"
    flarecat.ingest(db=db, mirror=publisher.root)
    assert rows(db, months) == [(reached.name, 3), (current.name, 0)]
    since, until = before.span[0].date(), before.span[0].date()
    flarecat.ingest("iswa-protons", db=db, mirror=publisher.url, since=since, until=until)
    assert (len(publisher.requests), rows(db, months)[0]) == (1, (before.name, 3))


def test_the_gsep_windows_show_four_fifths_of_srags_onsets(shared_data, tmp_path):
    shutil.copytree(shared_data / "mirror/raw.githubusercontent.com", "m/raw.githubusercontent.com")
    flarecat.import_files(sorted(shared_data.glob("samples/protons/gsep*")), db="gsep.duckdb")
    detected = flarecat.sql("select * from target_events where target = 'spe'", db="gsep.duckdb")
    flarecat.ingest("srag", db="gsep.duckdb", mirror="m")
    listed = flarecat.sql(
        "select start_time from proton_events where source = 'srag' and "
        "time_bucket(interval 5 minute, start_time) in (select time from proton_flux)",
        db="gsep.duckdb",
    )["start_time"]
    apart = pd.Series([(detected["onset_time"] - time).abs().min() for time in listed], listed)
    missed = apart.index[apart > pd.Timedelta("3h")]
    running = [
        ((detected["running_from"] < t) & (t < detected["running_until"])).any() for t in missed
    ]
    assert (len(listed), len(missed), sum(running)) == (181, 31, 23)
    assert len(missed) <= 0.2 * len(listed)

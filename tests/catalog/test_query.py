import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from astropy.units import Unit

import flarecat
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import locate
from flarecat_ingest.reading.fields import flag
from flarecat_ingest.reading.tables import read_table
from tests.conftest import on_a_file
from tests.lists import column

FLARES = (
    "select flare_id, start_time, goes_class, peak_flux_wm2, longitude_deg, caused_spe "
    "from flares order by flare_id limit 50"
)


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_exports_read_back_unchanged(simulated_db, cli, suffix):
    path = Path(f"flares.{suffix}")
    assert cli("sql", FLARES, "--output", path, "--db", simulated_db).exit_code == 0
    expected = flarecat.sql(FLARES, db=simulated_db)
    read = {
        "csv": lambda: pd.read_csv(path, parse_dates=["start_time"]),
        "json": lambda: pd.read_json(path, precise_float=True),
        "parquet": lambda: pd.read_parquet(path),
    }[suffix]()
    pd.testing.assert_frame_equal(read, expected, check_dtype=False, check_exact=True)
    table = Table.read(path, format="pandas.json" if suffix == "json" else suffix)
    assert list(table["peak_flux_wm2"]) == pytest.approx(
        list(expected["peak_flux_wm2"]), rel=1e-9, abs=0
    )
    assert list(table["goes_class"]) == list(expected["goes_class"])


def test_text_stays_text_in_csv_and_on_the_terminal(db, cli):
    query = """select '=1+1' as "@name", -2 as n, 'a' || chr(27) || '[2J' as b, null as c"""
    assert cli("sql", query, "--format", "csv", "--db", db).stdout.startswith(
        "'@name,n,b,c\n'=1+1,-2,"
    )
    assert (
        json.loads(cli("sql", query, "--format", "json", "--db", db).stdout)[0]["@name"] == "=1+1"
    )
    assert cli("sql", query, "--db", db).stdout.splitlines()[2] == r"=1+1   -2  a\x1b[2J"


@pytest.mark.parametrize(
    "statement",
    [
        "delete from adopted_flares",
        "select 1; drop view quiet_flares",
        "select 1) q; commit; delete from adopted_flares; select * from (select 1",
        "copy adopted_flares to 'stolen.csv'",
        "select nothing from flares",
        "selec 1",
        "select 'caf\udce9'",
        "",
    ],
)
def test_what_is_not_one_sound_query_is_refused(simulated_db, cli, statement):
    Path("kept.csv").write_text("earlier")
    done = cli("sql", statement, "--output", "kept.csv", "--db", simulated_db)
    assert (done.exit_code, done.stdout, done.stderr[:7]) == (1, "", "Error: ")
    assert Path("kept.csv").read_text() == "earlier"
    assert column(simulated_db, "select count(*) from quiet_flares") == [7976]


def test_a_missing_catalogue_is_named_and_not_created(cli):
    assert "no catalogue here" in cli("sql", "select * from flares").stderr
    assert not list(Path().glob("*.duckdb"))
    Path("notes.txt").write_text("not a database")
    with pytest.raises(FlarecatError, match=r"notes\.txt"):
        flarecat.sql("select 1", db="notes.txt")


def test_an_export_never_overwrites_a_catalogue():
    with store.writing("a.duckdb"):
        pass
    with pytest.raises(FlarecatError, match="is a database"):
        flarecat.export_sql("select 1", "a.duckdb", format="csv")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:1/sun",
        "postgresql+psycopg://me:p@ss/hunter2#%@127.0.0.1:1/sun",
        "postgres://me@127.0.0.1:1/sun?password=hunter2&nonsense=1",
        "mysql://me:hunter2@127.0.0.1:1/sun",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_no_password_appears_in_a_message(cli, url):
    done = cli("status", "--db", url)
    assert done.exit_code in (1, 2)
    assert done.stderr.startswith("Error: ") and "hunter2" not in done.stderr


def test_a_password_is_passed_on_decoded():
    assert locate("postgresql://me:a%40b@host/sun").credentials == {"user": "me", "password": "a@b"}


@pytest.mark.parametrize(
    ("args", "allowed"), [(["--help"], set()), (["sql", "select 1"], {"duckdb"})]
)
def test_light_commands_load_no_numerical_library(args, allowed):
    command = [sys.executable, "-X", "importtime", "-m", "flarecat", *args]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert loaded & {"numpy", "pandas", "pyarrow", "sqlalchemy", "sklearn", "duckdb"} == allowed


@pytest.mark.parametrize("suffix", ["ecsv", "vot", "fits"])
def test_astropy_exports_have_units_and_keep_what_is_unknown(db, cli, suffix):
    query = """
        select * from (values
            (1, timestamp '2017-09-06 11:53', 'X9.3', 9.3e-4, 12673, true, 1.5, 17.0, 2.0),
            (2, timestamp '2017-09-07 00:00', 'é', 1e-5, 0, false, 2.5, 3.0, 1.0),
            (3, null, null, null, null, null, null, null, null)
        ) t(id, start_time, name, peak_flux_wm2, region, caused_spe, emmax_1e49, duration_min,
            x_min)
    """
    path = f"a.{suffix}"
    assert cli("sql", query, "--output", path, "--db", db).exit_code == 0
    table = Table.read(path)
    units = [table[name].unit for name in ("peak_flux_wm2", "emmax_1e49", "duration_min", "x_min")]
    assert units == [Unit("W/m2"), Unit("1e49 cm-3"), Unit("min"), None]
    first, second, unknown = read_table(Path(path).read_bytes()).rows
    assert first[:5] == ["1", "2017-09-06T11:53:00", "X9.3", "0.00093", "12673"]
    assert (flag(first[5]), flag(second[5]), second[4]) == (True, False, "0")
    assert {cell.lower() for cell in unknown[1:]} <= {"", "nan"}
    assert cli("sql", f"{query} limit 0", "--output", path, "--db", db).exit_code == 0
    assert Table.read(path).colnames == table.colnames


@pytest.mark.parametrize("suffix", ["ecsv", "vot", "fits"])
@on_a_file
def test_astropy_exports_import_as_csv_does(simulated_db, suffix):
    found = []
    for path in "a.csv", f"a.{suffix}":
        query = "select * from flares where caused_spe or flare_id % 100 = 0"
        flarecat.export_sql(query, path, db=simulated_db)
        flarecat.import_files(path, db=f"{path}.duckdb")
        values = "select * exclude (sources) from flares order by 1"
        frame = flarecat.sql(values, db=f"{path}.duckdb")
        found.append(frame.drop(columns=frame.filter(regex="_source|_origin").columns))
    assert len(found[0]) > 90
    pd.testing.assert_frame_equal(*found, check_exact=True)


@pytest.mark.parametrize("source", ["'mine.csv'", "read_csv('m*.csv')", "'link.csv'"])
def test_an_export_never_overwrites_what_its_query_reads(cli, source):
    Path("mine.csv").write_text("a,b\n1,2\n")
    Path("link.csv").symlink_to("mine.csv")
    done = cli("sql", f"select a from {source}", "--output", "./mine.csv")
    assert (done.exit_code, Path("mine.csv").read_text()) == (1, "a,b\n1,2\n")
    assert "is read by this command" in done.stderr
    assert cli("sql", "select 'mine.csv' as a", "--output", "mine.csv").exit_code == 0


def test_pivot_only_reads(cli):
    query = "pivot (select 'é;' as k, 2 as n) on k using sum(n); -- done"
    assert cli("sql", query, "--format", "csv").stdout == "é;\n2\n"
    assert flarecat.sql(query).to_numpy().tolist() == [[2]]
    assert cli("sql", f"create table t as {query}\n{query}").exit_code == 1


@pytest.mark.parametrize("explain", ["explain", "EXPLAIN ANALYZE", "explain (analyze)"])
def test_explain_only_reads(db, cli, explain):
    plan = cli("sql", f"{explain} select * from flare_ids;", "--db", db).stdout
    assert "flare_ids" in plan and r"\n" not in plan
    assert cli("sql", f"{explain} copy flare_ids to 'a.csv'", "--db", db).exit_code == 1
    assert not Path("a.csv").exists()


@pytest.mark.parametrize(
    ("places", "params"),
    [(("$1", "$2", "$3", "$4"), list), ("????", list), (("$a", "$b", "$c", "$d"), dict)],
)
def test_parameters_stay_values(db, places, params):
    text, time = r"it's $1 \ ? %s", pd.Timestamp("2017-09-06 14:00+02:00")
    values = text, np.float64(-1.5), time, pd.Series([1, 2])
    query = "select {} as a, 1-{} as b, {} as c, 2 = any({}) as d, '$1?' as e -- $5 ?"
    given = list(values) if params is list else dict(zip("abcd", values, strict=True))
    [row] = flarecat.sql(query.format(*places), given, db=db).to_numpy().tolist()
    assert row == [text, 2.5, pd.Timestamp("2017-09-06 12:00"), True, "$1?"]
    with pytest.raises(FlarecatError, match="parameter"):
        flarecat.sql("select $1, $2", [1], db=db)


def test_a_query_reads_dataframes(simulated_db):
    mine = pd.DataFrame(
        {
            "score": [0.25, np.nan, 0.75],
            "kind": pd.Categorical(["a", "it's", None]),
            "seen": pd.to_datetime(["2017-09-06 14:00+02:00", None, "2017-09-07 14:00+02:00"]),
            "sure": pd.array([True, None, False]),
        },
        index=pd.Index([1, 2, 3], name="flare_id"),
    )
    query = "with m as (select * from mine) select m.* from flares join m using (flare_id) "
    found = flarecat.sql(f"{query} where flare_id < $1 order by 1", [9], db=simulated_db, mine=mine)
    expected = mine.reset_index().assign(seen=mine.seen.dt.tz_convert(None).to_numpy())
    pd.testing.assert_frame_equal(found, expected.astype({"kind": "str"}), check_dtype=False)
    assert flarecat.sql(query, db=simulated_db, mine=mine[:0]).empty
    with pytest.raises(FlarecatError, match="must be a DataFrame"):
        flarecat.sql("select $n", db=simulated_db, n=3)


@pytest.mark.parametrize("name", ["what?/a.duckdb", "[a]*#%20/b?.duckdb"])
def test_any_name_can_hold_a_catalogue(name):
    Path(name).parent.mkdir()
    for n in range(2):
        with store.writing(name) as session:
            session.execute(f"create table mine{n} as select {n} as n")
    assert column(name, "select n from mine0 union all select n from mine1") == [0, 1]


@pytest.mark.parametrize(
    ("url", "shown", "password"),
    [
        ("postgresql://me:p@ss/w#rd?[@host:5/sun", "postgresql://host:5/sun", "p@ss/w#rd?["),
        ("postgresql://h:5/sun?password=a+@b&sslmode=x", "postgresql://h:5/sun?sslmode=x", "a+@b"),
        ("postgres:///sun?host=/run/pg", "postgresql:///sun?host=/run/pg", None),
        ("postgresql://me:pw@[::1]:5/sun", "postgresql://[::1]:5/sun", "pw"),
        ("postgresql://a:1,b:2/sun", "postgresql://a:1,b:2/sun", None),
    ],
)
def test_a_url_is_parted_from_its_password(url, shown, password):
    assert (str(locate(url)), locate(url).credentials.get("password")) == (shown, password)

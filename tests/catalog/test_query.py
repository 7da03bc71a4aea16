import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from astropy.table import Table

import flarecat
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import locate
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

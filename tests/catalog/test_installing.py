import subprocess
import sys
import zipfile
from pathlib import Path

from tests.conftest import ROOT
from tests.lists import column

PACKAGES = {"flarecat", *(f"flarecat_{n}" for n in ("analysis", "catalog", "ingest", "migrations"))}


def test_users_scripts_may_have_the_plainest_names():
    Path("migrations").mkdir()
    for name in "ingest.py", "catalog.py", "migrations/__init__.py", "migrations/env.py":
        Path(name).write_text(f"raise SystemExit('{name} was run')")
    Path("flares.csv").write_text("start,class\n2017-09-06 11:53,X9.3\n")
    Path("analysis.py").write_text(
        "print('once')\n"
        "import flarecat\n"
        "from flarecat_catalog.migrate import upgrade\n"
        "flarecat.import_files('flares.csv')\n"
        "flarecat.make_method('logistic')\n"
        "upgrade(__import__('pathlib').Path('flarecat.duckdb'))\n"
    )
    done = subprocess.run([sys.executable, "analysis.py"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "once\n", "")
    assert column("flarecat.duckdb", "select reported_class from flares") == ["X9.3"]


def test_the_wheel_installs_only_typed_flarecat_packages(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    assert {name.partition("/")[0] for name in names if ".dist-info/" not in name} == PACKAGES
    assert {f"{package}/py.typed" for package in PACKAGES} <= names
    assert {"flarecat/__init__.pyi", "flarecat_migrations/versions/0001_flares.py"} <= names

import re
import subprocess
import sys

import flarecat
from tests.conftest import ROOT


def test_every_public_name_loads_and_none_before_it_is_used():
    assert all(getattr(flarecat, name) is not None for name in flarecat.__all__)
    code = "import sys, flarecat; flarecat.sql; print({'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_table_has_a_public_model():
    models = {mapper.class_.__name__ for mapper in flarecat.schema.Base.registry.mappers}
    assert models == {name for name in vars(flarecat.schema) if not name.startswith("_")} - {"Base"}


def test_a_type_checker_sees_the_signatures(tmp_path):
    (tmp_path / "script.py").write_text(
        "import flarecat\n"
        "flarecat.study(repeats='many')\nflarecat.ingest(sinse=1)\nflarecat.forecast(modle=1)\n"
        "flarecat.schema.AdoptedFlare.start_time\nflarecat.RareForestClassifier\n"
    )
    checking = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--ignore-missing-imports"]
    found = subprocess.run([*checking, "script.py"], capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in found.splitlines() if ": error" in line] == list("234")


def test_reading_a_study_imports_no_fitting_library():
    reading = "flarecat.results, flarecat.report; import flarecat_analysis.study.answers"
    code = f"import sys, flarecat; {reading}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True)
    assert not {"numba", "scipy.stats", "sklearn"} & set(done.stdout.split())


def test_the_version_is_the_changelogs_first(cli):
    [latest, *_] = re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)
    assert cli("--version").stdout == f"flarecat {latest}\n"

"""The kernels compile once, also for a package that is installed read-only."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import flarecat_analysis.forest

COUNT_COMPILATIONS = """
import numpy as np
from numba.core.event import install_recorder
import flarecat_analysis.forest
from flarecat_analysis.forest.estimator import RareForestClassifier
from flarecat_analysis.forest.bootstrap import Bootstrap

rows = np.random.default_rng(0).normal(size=(50, 4))
labels = rows[:, 0] > 1
with install_recorder("numba:compile") as recorder:
    {work}
print(flarecat_analysis.forest.__file__, len(recorder.buffer), sep="\\n")
"""
FIT = "RareForestClassifier().fit(rows, labels).predict(rows)"
FIT_OTHER_TYPES = (
    "rows = np.asfortranarray(rows); rows.flags.writeable = False; "
    "RareForestClassifier(3, max_features=np.int32(2), bootstrap=False, ccp_alpha=1, n_jobs=2)"
    ".fit(rows, labels, np.ones(50, np.float32)).predict(rows[:1].astype(int)); "
    "RareForestClassifier().fit(rows[:, :1], labels).predict(rows[:, :1])"
)
DRAW = "Bootstrap(np.ones(5, int), np.zeros(5, np.uint32)).draw(np.ones(1, np.uint64))"


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "flarecat_analysis" / "forest"
    source = Path(flarecat_analysis.forest.__file__).parent
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy.parent / "__init__.py").touch()
    (copy / "__pycache__").touch()  # A file in its place stops root too, whom no mode does.
    copy.chmod(0o555)
    yield copy
    copy.chmod(0o755)


def compiles(package, work):
    root = package.parents[1]
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(root / "home"))
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-c", COUNT_COMPILATIONS.format(work=work)]
    output = subprocess.check_output(command, cwd=root, env=environment | homes, text=True)
    imported, events = output.splitlines()
    assert Path(imported).parent.samefile(package)
    return int(events) > 0


def test_a_read_only_package_compiles_once_for_every_kind_of_input(package):
    assert compiles(package, FIT)
    assert not compiles(package, f"{FIT}; {FIT_OTHER_TYPES}")
    with (package / "kernels.py").open("a") as helpers:
        helpers.write("# A new release.\n")
    assert compiles(package, DRAW)


def test_kernels_run_where_no_cache_can_be_written(package):
    (package.parents[1] / "home").touch()
    assert compiles(package, DRAW)

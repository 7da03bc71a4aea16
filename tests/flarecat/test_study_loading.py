"""A study reads its rows while it loads scikit-learn, and only a forest loads Numba."""

import subprocess
import sys


def modules_after(code):
    script = f"import sys, flarecat; {code}; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, check=True, text=True
    )
    return set(done.stdout.split())


def test_a_study_starts_without_the_fitting_libraries():
    assert not {"numba", "scipy.stats", "sklearn"} & modules_after("flarecat.study")


def test_a_method_without_a_forest_needs_no_compiler():
    assert "numba" not in modules_after("flarecat.make_method('logistic')")

"""`make demo` and `make test`, against an earlier release. Each checkout gets its own `.venv`."""

import argparse
import subprocess
import time
from pathlib import Path

from benchmarks.measuring import print_row

# The demo's first run compiles the forest, so the quickest counts.
RUNS = {"demo": 3, "test": 1}


def make(checkout: Path, target: str) -> tuple[float, int]:
    """Its seconds and its exit code."""
    started = time.perf_counter()
    finished = subprocess.run(["make", target], cwd=checkout, capture_output=True)
    return time.perf_counter() - started, finished.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of the earlier release")
    checkouts = parser.parse_args().checkout, Path(__file__).parents[1]
    for checkout in checkouts:
        installs = "make", "--silent", ".venv/.installed", ".venv/.installed-test"
        subprocess.run(installs, cwd=checkout, check=True)
    print_row(["work", "earlier s", "s", "ratio", "exit codes"], heading=True)
    for target, runs in RUNS.items():
        (old, old_code), (new, new_code) = (
            min(make(checkout, target) for _ in range(runs)) for checkout in checkouts
        )
        cells = f"{old:.1f}", f"{new:.1f}", f"{new / old:.2f}", f"{old_code}, {new_code}"
        print_row([f"`make {target}`", *cells])


if __name__ == "__main__":
    main()

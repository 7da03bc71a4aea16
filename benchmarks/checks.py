"""`demo` and `make test`, against an earlier release. Each checkout gets its own `.venv`."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.measuring import print_row


def seconds(folder: Path | str, *command: Path | str) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started


def demo(checkout: Path) -> float:
    with tempfile.TemporaryDirectory() as empty:  # A second demo would reuse the first's catalogue.
        return seconds(empty, checkout / ".venv/bin/flarecat", "demo")


def tests(checkout: Path) -> float:
    return seconds(checkout, "make", "test")


# By name, each work and its number of runs.
WORK = {"demo": (demo, 5), "tests": (tests, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of the earlier release")
    parser.add_argument("--work", nargs="+", choices=WORK, default=WORK)
    options = parser.parse_args()
    checkouts = options.checkout.resolve(), Path(__file__).parents[1]
    for checkout in checkouts:
        seconds(checkout, "make", ".venv/.installed-test")
    print_row(["work", "earlier s", "s", "ratio"], heading=True)
    for name in options.work:
        work, runs = WORK[name]
        rounds = [[work(checkout) for checkout in checkouts] for _ in range(runs)]
        old, new = map(median, zip(*rounds, strict=True))
        print_row([name, f"{old:.1f}", f"{new:.1f}", f"{new / old:.2f}"])


if __name__ == "__main__":
    main()

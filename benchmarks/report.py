"""`report` beside a checkout of 0.1.0: the real catalogue, and a tenfold one on PostgreSQL."""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.ingest import simulated_mirror
from benchmarks.measuring import DATA, catalogue, flarecat, print_row


def compare(name: str, mirror: Path, server: str | None, released: Path, rounds: int) -> None:
    """Each version reports the same study, which 0.1.0 stores and this version upgrades."""
    with catalogue(server) as db:
        flarecat("ingest", "--mirror", mirror, "--db", db, path=released)
        flarecat("study", "--repeats", 3, "--db", db, path=released)
        seconds = []
        for path in released, None:
            flarecat("results", "--db", db, path=path)
            costs = [flarecat("report", "--db", db, path=path) for _ in range(rounds)]
            seconds.append(median(cost.seconds for cost in costs))
    print_row([name, *(f"{each:.2f}" for each in (*seconds, seconds[1] / seconds[0]))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout of 0.1.0")
    parser.add_argument("--postgres", help="URL of a server on which databases may be created")
    options = parser.parse_args()
    released = options.released.resolve()
    print_row(["catalogue", "0.1.0 s", "this version s", "ratio"], heading=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        compare("real, DuckDB", DATA / "mirror", None, released, rounds=5)
        if options.postgres:
            tenfold = simulated_mirror(Path(folder), 10)
            compare("tenfold, PostgreSQL", tenfold, options.postgres, released, rounds=1)


if __name__ == "__main__":
    main()

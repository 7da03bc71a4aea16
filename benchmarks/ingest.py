"""`ingest` against 0.2.0 and a plain pandas script, with nothing new, and at ten times the size."""

import argparse
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.measuring import DATA, Cost, catalogue, flarecat, print_row, python
from flarecat_ingest.simulation.publishers import write_mirror
from flarecat_ingest.simulation.sun import simulate_flares

REAL_FLARES = 81_000


def simulated_mirror(folder: Path, times: int) -> Path:
    """Three cycles with `times` as many flares as the real mirror."""
    mirror = folder / f"mirror-{times}"
    mirror.mkdir()
    write_mirror(simulate_flares(REAL_FLARES * times, seed=1, first_year=1986, cycles=3), mirror)
    return mirror


def ingests(mirror: Path, server: str | None, checkout: Path | None) -> tuple[Cost, Cost]:
    """Into a new catalogue, and then the quickest of three that find nothing new."""
    with catalogue(server) as db:
        first, *again = (
            flarecat("ingest", "--mirror", mirror, "--db", db, path=checkout) for _ in range(4)
        )
    return first, min(again)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout of 0.2.0")
    parser.add_argument("--postgres", help="URL of a server on which databases may be created")
    given = parser.parse_args()
    checkouts = None, given.released.resolve()
    print_row(["work", "seconds", "peak MB", "of 0.2.0's time", "of its memory"], heading=True)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        script = python(Path(__file__).with_name("pandas_load.py"), DATA / "mirror", "loaded")
        print_row(["pandas script", f"{script.seconds:.1f}", f"{script.peak_mb:.0f}", "", ""])
        for name, mirror in {
            "real mirror": DATA / "mirror",
            f"{REAL_FLARES:,} simulated flares": simulated_mirror(Path(folder), 1),
            "ten times as many": simulated_mirror(Path(folder), 10),
        }.items():
            ours, theirs = (ingests(mirror, given.postgres, each) for each in checkouts)
            for work, new, old in zip((name, "again, nothing new"), ours, theirs, strict=True):
                ratios = f"{new.seconds / old.seconds:.2f}", f"{new.peak_mb / old.peak_mb:.2f}"
                print_row([work, f"{new.seconds:.1f}", f"{new.peak_mb:.0f}", *ratios])


if __name__ == "__main__":
    main()

"""`train`, with its outlook, against release 0.2.0's without one: real and tenfold."""

import argparse
import tempfile
from pathlib import Path
from statistics import median_low

from benchmarks.ingest import simulated_mirror
from benchmarks.measuring import DATA, Cost, flarecat, print_row

RUNS = {"real": 5, "tenfold": 1}


def train(mirror: Path, db: Path, runs: int, checkout: Path | None) -> Cost:
    """The median run, on a catalogue that the same code ingested."""
    flarecat("ingest", "--mirror", mirror, "--db", db, path=checkout)
    return median_low(flarecat("train", "--db", db, path=checkout) for _ in range(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of 0.2.0")
    parser.add_argument("--sizes", nargs="+", choices=RUNS, default=RUNS)
    options = parser.parse_args()
    print_row(["s, processor s, peak MB", "0.2.0", "this checkout", "time ratio"], heading=True)
    with tempfile.TemporaryDirectory() as folder:
        for size in options.sizes:
            mirror = DATA / "mirror" if size == "real" else simulated_mirror(Path(folder), 10)
            old = train(mirror, Path(folder, f"old-{size}"), RUNS[size], options.checkout.resolve())
            new = train(mirror, Path(folder, f"new-{size}"), RUNS[size], None)
            assert "It has an outlook" in new.stdout
            cells = (f"{c.seconds:.1f}, {c.cpu_seconds:.1f}, {c.peak_mb:.0f}" for c in (old, new))
            print_row([size, *cells, f"{new.seconds / old.seconds:.2f}"])


if __name__ == "__main__":
    main()

"""`train`, with its outlook, against release 0.2.0's without one: real and tenfold."""

import argparse
import tempfile
from pathlib import Path
from statistics import median_low

from benchmarks.ingest import simulated_mirror
from benchmarks.measuring import DATA, ONE_MINUTE, Cost, flarecat, print_row

RUNS = {"real": 5, "tenfold": 1}
DERIVE = "derive", ONE_MINUTE, "--mirror", DATA / "mirror", "--where", "peak_flux_wm2 >= 1e-5"


def train(mirror: Path, db: Path, runs: int, checkout: Path | None) -> dict[str, Cost]:
    """The median run after each step, on a catalogue that the same code made."""
    costs = {}
    for step in ("ingest", "--mirror", mirror), DERIVE:
        flarecat(*step, "--db", db, path=checkout)
        costs[step[0]] = median_low(
            flarecat("train", "--db", db, path=checkout) for _ in range(runs)
        )
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of 0.2.0")
    parser.add_argument("--sizes", nargs="+", choices=RUNS, default=RUNS)
    options = parser.parse_args()
    print_row(["s (peak MB)", "0.2.0", "this version", "ratio"], heading=True)
    with tempfile.TemporaryDirectory() as folder:
        for size in options.sizes:
            mirror = DATA / "mirror" if size == "real" else simulated_mirror(Path(folder), 10)
            old = train(mirror, Path(folder, f"old-{size}"), RUNS[size], options.checkout.resolve())
            new = train(mirror, Path(folder, f"new-{size}"), RUNS[size], None)
            for step, ours in new.items():
                assert "It has an outlook" in ours.stdout
                cells = (f"{each.seconds:.1f} ({each.peak_mb:.0f})" for each in (old[step], ours))
                ratio = ours.seconds / old[step].seconds
                print_row([f"{size}, after `{step}`", *cells, f"{ratio:.2f}"])


if __name__ == "__main__":
    main()

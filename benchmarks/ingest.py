"""`ingest` against a plain pandas script, with nothing new, and at ten times the size."""

import argparse
import tempfile
from pathlib import Path
from statistics import median_low

from benchmarks.measuring import DATA, Cost, flarecat, print_row, python
from flarecat_ingest.simulation.publishers import write_mirror
from flarecat_ingest.simulation.sun import simulate_flares

REAL_FLARES = 81_000


def simulated_mirror(folder: Path, times: int) -> Path:
    """Three cycles with `times` as many flares as the real mirror."""
    mirror = folder / f"mirror-{times}"
    mirror.mkdir()
    write_mirror(simulate_flares(REAL_FLARES * times, seed=1, first_year=1986, cycles=3), mirror)
    return mirror


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as name:
        folder, real = Path(name), DATA / "mirror"
        db = folder / "catalogue"

        def afresh(*words: object) -> Cost:
            db.unlink(missing_ok=True)
            return python("-m", *words, db)

        def median_ingest(mirror: Path) -> Cost:
            words = "flarecat", "ingest", "--mirror", mirror, "--db"
            return median_low(afresh(*words) for _ in range(runs))

        script = median_low(afresh("benchmarks.pandas_load", real) for _ in range(runs))
        first = median_ingest(real)
        again = median_low(flarecat("ingest", "--mirror", real, "--db", db) for _ in range(runs))
        small, large = (median_ingest(simulated_mirror(folder, times)) for times in (1, 10))

    print_row(["work", "seconds", "peak MB", "ratio"], heading=True)
    for work, cost, ratio in (
        ("pandas script, loading only", script, ""),
        ("`ingest`, real mirror", first, f"{script.seconds / first.seconds:.1f} times as fast"),
        ("again, with nothing new", again, f"{again.seconds / first.seconds:.2f} of the first"),
        (f"{REAL_FLARES:,} simulated flares", small, ""),
        ("ten times as many", large, f"{large.seconds / small.seconds:.1f} times the time"),
    ):
        print_row([work, f"{cost.seconds:.1f}", f"{cost.peak_mb:.0f}", ratio])


if __name__ == "__main__":
    main()

"""Small imports and corrections into the tenfold catalogue, against an earlier release."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.ingest import simulated_mirror
from benchmarks.measuring import catalogue, flarecat, print_row


def rows_of(columns: str, *years: int) -> str:
    """SQL for a list that has one row for the first X flare of each year."""
    return (
        f"select distinct on (extract(year from start_time)) {columns} from flares "
        f"where peak_flux_wm2 > 1e-4 and extract(year from start_time) in {years} "
        "order by extract(year from start_time), start_time"
    )


# By name, the rows and the options of each import.
IMPORTS = {
    "correct two flares": (rows_of("start_time, 'N15W60' as position", 1989, 2014), "--override"),
    "five flares": (rows_of("start_time as start, 'X2.0' as class", *range(2000, 2005)),),
    "two events": (
        rows_of("end_time as onset_time, peak_time as flare_time, 80 as pfu", 2001, 2002),
    ),
    "two CMEs": (rows_of("end_time as cme_time, 1500 as speed, 200 as width", 1999, 2012),),
}


def measure(mirror: Path, server: str | None, checkout: Path | None) -> dict[str, float]:
    seconds = {}
    with catalogue(server) as db:
        flarecat("ingest", "--mirror", mirror, "--db", db, path=checkout)
        for name, (query, *options) in IMPORTS.items():
            flarecat("sql", query, "--output", f"{name}.csv", "--db", db, path=checkout)
            words = "import", f"{name}.csv", *options, "--db", db
            seconds[name] = flarecat(*words, path=checkout).seconds
        words = "remove", "--import", 1, "--db", db
        return seconds | {"remove the correction": flarecat(*words, path=checkout).seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the source of the earlier release")
    parser.add_argument("--postgres", help="URL of a server on which databases may be created")
    parser.add_argument("--times", type=int, default=10, help="the size, in real catalogues")
    options = parser.parse_args()
    checkout = options.checkout.resolve()
    servers = {"DuckDB": None} | ({"PostgreSQL": options.postgres} if options.postgres else {})
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        mirror = simulated_mirror(Path(folder), options.times)
        print_row(["work", "backend", "earlier s", "s", "ratio"], heading=True)
        for backend, server in servers.items():
            earlier, ours = measure(mirror, server, checkout), measure(mirror, server, None)
            for work, seconds in ours.items():
                ratio = seconds / earlier[work]
                print_row([work, backend, f"{earlier[work]:.1f}", f"{seconds:.1f}", f"{ratio:.2f}"])


if __name__ == "__main__":
    main()

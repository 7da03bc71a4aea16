"""Forty years of five-minute proton flux: what loading it costs, and how it slows other commands.

    python -m benchmarks.protons [--years 40] [--postgres SERVER_URL]

The samples are random in all their digits, so they compress worse than any publisher's.
"""

import argparse
import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.measuring import DATA, catalogue, flarecat, print_row
from flarecat_catalog.period import utc_now
from flarecat_ingest.simulation.publishers import mirror_file
from flarecat_ingest.sources.protons import FEED_URL


def simulated_flux(years: int) -> pd.DataFrame:
    """With eight events a year, and a gap each week."""
    rng = np.random.default_rng(0)
    time = pd.date_range(end="2025-12-31", periods=years * 105_192, freq="5min", unit="s")
    flux = rng.lognormal(np.log([0.3, 0.1, 0.04]), 0.3, (len(time), 3))
    for first in rng.integers(len(time) - 900, size=8 * years):
        flux[first : first + 900] *= 10 ** (rng.uniform(2, 4) * np.hanning(900))[:, None]
    for first in rng.integers(len(time), size=52 * years):
        flux[first : first + 6] = -99999
    samples = pd.DataFrame(flux.astype(np.float32), columns=["p10_pfu", "p50_pfu", "p100_pfu"])
    return samples.assign(time=time, satellite=16)


def write_feed(mirror: Path, newest: pd.Timestamp) -> None:
    rows = [
        {"time_tag": f"{time}Z", "satellite": 18, "flux": 0.3, "energy": f">={mev} MeV"}
        for time in pd.date_range(end=newest, periods=72, freq="5min")
        for mev in (10, 50, 100)
    ]
    mirror_file(mirror, FEED_URL.format("6-hour")).write_text(json.dumps(rows))


def load(samples: pd.DataFrame, folder: Path, server: str | None, db: str) -> None:
    (folder / "months").mkdir()
    for month, rows in samples.groupby(samples["time"].dt.to_period("M")):
        csv.write_csv(pa.table(rows.reset_index(drop=True)), folder / f"months/{month}.csv")
    csv.write_csv(pa.table(samples), folder / "all.csv")
    print_row([f"import of {len(samples):,} samples", "s", "CPU s", "MB"], heading=True)
    with catalogue(server) as other:
        for name, files, into in (
            ("monthly CSV files", sorted(folder.glob("months/*")), db),
            ("one CSV file", [folder / "all.csv"], other),
        ):
            cost = flarecat("import", *files, "--db", into)
            print_row(
                [name, f"{cost.seconds:.0f}", f"{cost.cpu_seconds:.0f}", f"{cost.peak_mb:.0f}"]
            )
    shutil.rmtree(folder / "months")


def compare(plain: str, loaded: str, feeds: Path, repeats: int) -> None:
    commands = {
        "sql": ["sql", "select count(*) from flares where caused_spe"],
        "status": ["status"],
        "ingest, nothing new": ["ingest", "srag", "--mirror", DATA / "mirror"],
        "ingest, one new sample": ["ingest", "swpc-protons", "--mirror", feeds],
        "train": ["train"],
    }
    print_row(["command", "s without", "s with", "ratio", "ratio of CPU time"], heading=True)
    newest = pd.Timestamp(utc_now()).floor("5min") - pd.Timedelta("3h")
    for name, words in commands.items():
        costs = []
        for n in range(repeats):
            write_feed(feeds, newest + pd.Timedelta(minutes=5 * n))
            costs.append([flarecat(*words, "--db", db)[:2] for db in (plain, loaded)])
        without, with_flux = np.min(costs, axis=0)
        print_row([name, *(f"{x:.2f}" for x in (without[0], with_flux[0], *with_flux / without))])


def megabytes(db: str, server: str | None) -> int:
    if server is None:
        return Path(db).stat().st_size >> 20
    size = "select pg_database_size(current_database())"
    return int(flarecat("sql", size, "--format", "csv", "--db", db).stdout.split()[-1]) >> 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=40)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--postgres", help="a server on which databases may be created")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as name,
        chdir(folder := Path(name)),
        catalogue(given.postgres) as plain,
        catalogue(given.postgres) as loaded,
    ):
        for db in plain, loaded:
            flarecat("ingest", "--mirror", DATA / "mirror", "--db", db)
        load(simulated_flux(given.years), folder, given.postgres, loaded)
        without, with_flux = (megabytes(db, given.postgres) for db in (plain, loaded))
        print(f"\nThe samples take {with_flux - without} MB on disk.\n")
        compare(plain, loaded, folder / "feeds", given.repeats)


if __name__ == "__main__":
    main()

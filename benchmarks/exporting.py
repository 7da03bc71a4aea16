"""All flares in Astropy's formats, the content's checksum, and a data package."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.ingest import simulated_mirror
from benchmarks.measuring import DATA, Cost, catalogue, flarecat, print_row, python

FLARES = "select * from flares"
# As a script would do it: the rows in memory, then Astropy's writer.
BY_ASTROPY = f"""
import sys, flarecat
from astropy.table import Table
flares = flarecat.sql({FLARES!r}, db=sys.argv[1])
texts = dict.fromkeys(flares.select_dtypes(["str", "datetime"]), "str")
flares = flares.astype(texts).fillna(dict.fromkeys(texts, ""))
numbers = dict.fromkeys(flares.select_dtypes(exclude="str"), float)
Table.from_pandas(flares.astype(numbers)).write("theirs.vot", format="votable")
"""


def measure(db: str, folder: Path, *, with_rival: bool) -> dict[str, Cost]:
    costs = {}
    for format in "votable", "ecsv", "fits":
        output = folder / f"flares.{format}"
        costs[f"flares to {format}"] = flarecat(
            "sql", FLARES, "--format", format, "--output", output, "--db", db
        )
    if with_rival:
        costs["votable by Astropy's writer"] = python("-c", BY_ASTROPY, db)
    for column in "simulated", "content_sha256":
        query = f"select {column} from catalog_info"
        costs[f"`{column}`"] = flarecat("sql", query, "--db", db)
    flarecat("study", "--methods", "climatology,flux-threshold", "--repeats", 2, "--db", db)
    for format in "parquet", "csv":
        costs[f"`export --study`, {format}"] = flarecat(
            "export", folder / format, "--study", 1, "--format", format, "--db", db
        )
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", help="URL of a server on which databases may be created")
    server = parser.parse_args().postgres
    found = {}
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)
        mirrors = {"real": DATA / "mirror", "tenfold": simulated_mirror(Path(name), 10)}
        for size, mirror in mirrors.items():
            with catalogue(server) as db:
                flarecat("ingest", "--mirror", mirror, "--db", db)
                found[size] = measure(db, Path(size), with_rival=size == "real" and not server)
    print_row(["CPU s (peak MB)", *found], heading=True)
    for work in found["real"]:
        costs = (each.get(work) for each in found.values())
        print_row([work, *(f"{c.cpu_seconds:.1f} ({c.peak_mb:.0f})" if c else "" for c in costs)])


if __name__ == "__main__":
    main()

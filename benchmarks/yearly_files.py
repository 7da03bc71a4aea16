"""A backfill from yearly files, beside a plain script that chooses no background.

No published yearly file was at hand, so each is one real day, repeated.
"""

import argparse
import shutil
import tempfile
from datetime import date
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from benchmarks.daily_files import SAMPLES, flares_in
from benchmarks.measuring import DATA, flarecat, print_row, python
from flarecat_ingest.fetching.download import mirror_path
from flarecat_ingest.series.xrays.products import FIRST_ONE_MINUTE_YEAR, ONE_MINUTE, minutes_first
from flarecat_ingest.series.xrays.response import URL as RESPONSE_URL
from flarecat_ingest.simulation.publishers import mirror_file

VARIABLES = "time", "xrsa_flux", "xrsb_flux", "xrsa_flag", "xrsb_flag", "xrs_primary_chan"
CHUNKS = {"65,536 samples": 65_536, "one sample": 1}
FLARES_A_YEAR = 2000
PLAIN_SCRIPT = """
import pathlib, sys, h5py, numpy as np, pandas as pd
from astropy.io import fits
folder = pathlib.Path(sys.argv[1])
response = fits.getdata(next(folder.rglob("*.fits")))[-1]
ratios = response["FSHORT_COR"] / response["FLONG_COR"]
flares = pd.read_csv(folder / "flares.csv", parse_dates=["start_time", "end_time"])
found = []
for year, listed in flares.groupby(flares.start_time.dt.year):
    with h5py.File(next(folder.rglob(f"*_y{year}_*.nc"))) as file:
        a, b, a_flag, b_flag = (file[f"xrs{c}_{n}"] for n in ("flux", "flag") for c in "ab")
        times = listed[["start_time", "end_time"]] - pd.Timestamp(year, 1, 1)
        for first, last in (times // pd.Timedelta("1min")).to_numpy():
            at = slice(first, last + 1)
            good = (a_flag[at] | b_flag[at]) & 3 == 0
            found.append(np.interp(a[at] / b[at], ratios, response["TEMP_MK"])[good].max())
pd.Series(found).to_csv(folder / "plain.csv")
"""


def write_year(sample: Path, path: Path, chunk: int) -> None:
    with h5py.File(sample) as day, h5py.File(path, "w") as year:
        for name in VARIABLES:
            values = 60.0 * np.arange(365 * 1440) if name == "time" else np.tile(day[name], 365)
            stored = year.create_dataset(
                name, values.shape, values.dtype, chunks=(chunk,), compression="gzip"
            )
            for first in range(0, len(values), step := 500 * chunk):
                stored[first : first + step] = values[first : first + step]
            kept = [key for key in day[name].attrs if key.startswith(("flag_", "_Fill"))]
            stored.attrs.update({key: day[name].attrs[key] for key in kept})


def write_mirror(sample: Path, folder: Path, years: range, chunk: int) -> None:
    write_year(sample, template := folder / "template", chunk)
    for year in years:
        series = minutes_first(year, age_days=7)[0]
        name = f"sci_{ONE_MINUTE}_g{series.satellite:02}_y{year}_v2-2-1.nc"
        path = mirror_file(folder, series.folder(date(year, 1, 1)) + name)
        shutil.copyfile(template, path)
        with h5py.File(path, "r+") as file:
            file["time"].attrs["units"] = f"seconds since {year}-01-01 00:00:00"
    shutil.copyfile(DATA / "mirror" / mirror_path(RESPONSE_URL), mirror_file(folder, RESPONSE_URL))


def list_flares(sample: Path, years: range) -> pd.DataFrame:
    flares, _ = flares_in(sample, count=6)
    midnight = flares.start_time[0].normalize()
    days = pd.DataFrame({"day": [d for y in years for d in pd.date_range(str(y), periods=364)]})
    listed = flares.merge(days, "cross").sample(FLARES_A_YEAR * len(years), random_state=0)
    for name in "start_time", "peak_time", "end_time":
        listed[name] += listed["day"] - midnight
    return listed.drop(columns="day").sort_values("start_time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=30, help="each takes 150 MB of disk")
    years = range(FIRST_ONE_MINUTE_YEAR, FIRST_ONE_MINUTE_YEAR + parser.parse_args().years)
    sample = next(DATA.glob(SAMPLES[ONE_MINUTE]))
    heading = "chunks of", "run", "seconds", "CPU seconds", "times the script's CPU", "peak MB"
    print_row([*heading, "measured"], heading=True)
    with tempfile.TemporaryDirectory() as name:
        folder, listed, db = Path(name), Path(name, "listed.duckdb"), Path(name, "a.duckdb")
        list_flares(sample, years).to_csv(folder / "flares.csv", index=False)
        flarecat("import", folder / "flares.csv", "--db", listed)
        for label, chunk in CHUNKS.items():
            write_mirror(sample, folder, years, chunk)
            shutil.copy(listed, db)
            plain = python("-c", PLAIN_SCRIPT, folder)
            ours = flarecat("derive", "--mirror", folder, "--db", db, "--jobs", 2)
            count = "select count(emmax_1e49) from flare_tebbs"
            measured = flarecat("sql", count, "--format", "csv", "--db", db).stdout.split()[-1]
            for run, cost, flares in ("plain script", plain, ""), ("`derive`", ours, measured):
                ratio = cost.cpu_seconds / plain.cpu_seconds
                figures = f"{cost.seconds:.0f}", f"{cost.cpu_seconds:.0f}", f"{ratio:.1f}"
                print_row([label, run, *figures, f"{cost.peak_mb:.0f}", flares])


if __name__ == "__main__":
    main()

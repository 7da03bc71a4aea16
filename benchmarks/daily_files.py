"""A backfill from real daily netCDF files, beside a bare h5py loop that only reads them."""

import argparse
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

import h5py
import pandas as pd
from scipy.signal import find_peaks

from benchmarks.measuring import DATA, flarecat, print_row, python
from flarecat_ingest.fetching.download import mirror_path
from flarecat_ingest.series.xrays.products import Series
from flarecat_ingest.series.xrays.readers import read_light_curves
from flarecat_ingest.series.xrays.response import URL as RESPONSE_URL
from flarecat_ingest.simulation.publishers import mirror_file

SAMPLES = {
    "xrsf-l2-avg1m": "mirror/data.ngdc*/**/*avg1m_g16_d20220420*.nc",
    "xrsf-l2-flx1s": "samples/xrs/dn_xrsf-l2-flx1s_g18_d20260424*.nc",
}
FIRST_DAY = date(2022, 7, 1)
FLARES_A_DAY = 5  # As in the lists of 1975-2021.
BARE_LOOP = """
import pathlib, sys, h5py
for path in pathlib.Path(sys.argv[1]).rglob("*.nc"):
    with h5py.File(path) as file:
        for name in file:
            if name == "time" or name.endswith("primary_chan") or name[4:] in (
                "_flux", "_flag", "_flags"
            ):
                file[name][:]
"""


def flares_in(sample: Path, count: int = FLARES_A_DAY) -> tuple[pd.DataFrame, int]:
    """The day's largest flares, from the foot of each rise to half its decay, and the satellite."""
    [curve] = read_light_curves(sample)
    flux = pd.Series(curve.long, pd.to_datetime(curve.seconds, unit="s")).resample("min").mean()
    flux = flux.interpolate()
    peaks, found = find_peaks(flux, prominence=0)
    flares = []
    for peak in peaks[found["prominences"].argsort()[-count:]]:
        rise, decay = flux.iloc[max(0, peak - 30) : peak + 1], flux.iloc[peak:]
        start = rise.index[rise <= rise.min() * 1.05][-1]
        end = (decay < (rise.min() + rise.iloc[-1]) / 2).idxmax()
        flares.append((start, decay.index[0], end, decay.iloc[0]))
    columns = ["start_time", "peak_time", "end_time", "peak_flux_wm2"]
    return pd.DataFrame(flares, columns=columns), curve.satellite


def write_days(sample: Path, product: str, days: int, folder: Path) -> Path:
    """A mirror that has the sample under each day's name and times; returns their flares' list."""
    flares, satellite = flares_in(sample)
    lists = []
    for day in (FIRST_DAY + timedelta(n) for n in range(days)):
        name = f"sci_{product}_g{satellite}_d{day:%Y%m%d}_v2-2-0.nc"
        path = mirror_file(folder, Series(satellite, product).folder(day) + name)
        shutil.copyfile(sample, path)
        shift = day - flares.start_time[0].date()
        with h5py.File(path, "r+") as file:
            file["time"][:] += shift.total_seconds()
        lists.append(flares.assign(**{c: flares[c] + shift for c in flares.columns[:3]}))
    shutil.copyfile(DATA / "mirror" / mirror_path(RESPONSE_URL), mirror_file(folder, RESPONSE_URL))
    pd.concat(lists).to_csv(folder / "flares.csv", index=False)
    return folder / "flares.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=730, help="each takes 3 MB of disk")
    days = parser.parse_args().days
    heading = "product", "run", "seconds", "CPU seconds", "times the bare loop", "peak MB"
    print_row(heading, heading=True)
    for product, pattern in SAMPLES.items():
        with tempfile.TemporaryDirectory() as name:
            folder, listed, db = Path(name), Path(name, "listed.duckdb"), Path(name, "a.duckdb")
            flares = write_days(next(DATA.glob(pattern)), product, days, folder)
            flarecat("import", flares, "--db", listed)
            costs = {"bare h5py loop": python("-c", BARE_LOOP, folder)}
            for label, files in (
                ("`derive --fine`", ["--fine"]),
                ("`derive FILE...`", folder.rglob("*.nc")),
            ):
                shutil.copy(listed, db)
                costs[label] = flarecat("derive", *files, "--mirror", folder, "--db", db)
            for label, cost in costs.items():
                ratio = cost.seconds / costs["bare h5py loop"].seconds
                times = f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{ratio:.2f}"
                print_row([f"`{product}`", label, *times, f"{cost.peak_mb:.0f}"])
            counts = "select count(*) as flares, count(tmax_mk) as measured from flare_tebbs"
            print(flarecat("sql", counts, "--format", "json", "--db", db).stdout.split()[1])


if __name__ == "__main__":
    main()

"""TEBBS against its authors' results and speed, and on one-minute data."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import DATA, ONE_MINUTE, flarecat
from flarecat_ingest.fetching.download import Downloader
from flarecat_ingest.series.xrays.attempt import attempt
from flarecat_ingest.series.xrays.curve import LightCurve, by_minute
from flarecat_ingest.series.xrays.readers import read_light_curves
from flarecat_ingest.series.xrays.response import Response, load_response
from flarecat_ingest.series.xrays.window import ListedFlare

# Recorded when the reference file was made; that code is not run here.
AUTHORS_SECONDS = 2.2
REPEATS = 50

Case = tuple[LightCurve, ListedFlare, pd.Series]


def reference_flares(data: Path) -> list[Case]:
    times = ["start_time", "end_time", "tmax_time", "emmax_time"]
    cases = []
    for name, rows in pd.read_csv(data / "reference/tebbs_goes15.csv", parse_dates=times).groupby(
        "file"
    ):
        [curve] = read_light_curves(next(data.glob(f"mirror/umbra*/goes/fits/*/{name}")))
        for _, row in rows.iterrows():
            flare = ListedFlare(0, row.start_time.timestamp(), row.end_time.timestamp(), np.nan)
            cases.append((curve, flare, row))
    return cases


def measure(cases: list[Case], response: Response) -> pd.DataFrame:
    return pd.DataFrame([attempt(curve, flare, response).outcome for curve, flare, _ in cases])


def report_flares(cases: list[Case], response: Response) -> None:
    theirs = pd.DataFrame([row for *_, row in cases]).reset_index()
    ours = measure(cases, response)
    coarse = measure([(by_minute(curve), *rest) for curve, *rest in cases], response)
    print("| value | worst against the authors | one minute: median shift | median size | range |")
    print("|---|---|---|---|---|")
    for name in "tmax_mk", "emmax_1e49", "net_long_flux_wm2", "tmax_time", "emmax_time":
        if name.endswith("_time"):
            worst = (ours[name] - theirs[name].map(pd.Timestamp.timestamp)).abs().max()
            shift, unit = coarse[name] - ours[name], " s"
        else:
            worst = 100 * (ours[name] / theirs.get(name, np.nan) - 1).abs().max()
            shift, unit = 100 * (coarse[name] / ours[name] - 1), "%"
        print(
            f"| `{name}` | {'' if np.isnan(worst) else f'{worst:.2g}{unit}'} "
            f"| {shift.median():+.1f}{unit} | {shift.abs().median():.1f}{unit} "
            f"| {shift.min():+.0f} to {shift.max():+.0f}{unit} |"
        )
    started = time.process_time()
    for curve, flare, _ in cases * REPEATS:
        attempt(curve, flare, response)
    seconds = (time.process_time() - started) / REPEATS / len(cases)
    print(
        f"\n{1000 * seconds:.2f} ms a flare, {AUTHORS_SECONDS / seconds:,.0f} times the authors'\n"
    )


def report_rise(db: Path) -> None:
    flarecat("ingest", "--mirror", DATA / "mirror", "--db", db)
    flarecat("derive", ONE_MINUTE, "--mirror", DATA / "mirror", "--db", db)
    query = """
        select case when listed_flux_wm2 < 1e-5 then 'C' else 'M and X' end as class, count(*),
            round(100 * avg((t.tmax_time <= f.peak_time)::int), 1) as percent_hottest_by_the_peak,
            quantile_cont(round(100 * (rise_tmax_mk / t.tmax_mk - 1), 1), [.05, .5, .95]) as shift
        from flare_tebbs t join flares f using (flare_id)
        where listed_flux_wm2 >= 1e-6 and rise_tmax_mk is not null and failure is null
            and f.start_time >= '1997-01-01'  -- Earlier times may be the optical flare's.
        group by 1"""
    print(flarecat("sql", query, "--db", db).stdout)


def main() -> None:
    report_flares(reference_flares(DATA), load_response(None, Downloader(DATA / "mirror")))
    with tempfile.TemporaryDirectory() as folder:
        report_rise(Path(folder, "catalogue"))


if __name__ == "__main__":
    main()

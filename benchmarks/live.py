"""The scheduled job through one flare, beside a checkout of 0.2.0."""

import argparse
import json
import shutil
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import DATA, Cost, flarecat, print_row
from flarecat_catalog.period import utc_now
from flarecat_ingest.fetching.download import mirror_path
from flarecat_ingest.series.xrays.products import FEEDS
from flarecat_ingest.series.xrays.response import URL as RESPONSE_URL
from flarecat_ingest.sources import swpc_events, swpc_live
from flarecat_ingest.sources.protons import FEED_URL
from tests import proton_feeds
from tests.ingest.xrs import made
from tests.lists import live_feed

ROUNDS = 5
REPORTS = DATA / "samples/flares/swpc_edited_events_2026-07-01.json"
CMES = DATA / "samples/cme/donki_cme_2026-06.json"
NOW = utc_now().replace(second=0, microsecond=0)
STARTS = [NOW - timedelta(hours=3), NOW - timedelta(minutes=50)]
# For each run that is timed: the minutes after the last flare's start of the run before, and of it.
RUNS = {
    "one new flare, already over": (-5, 45),
    "one new flare, at its peak": (-5, 13),
    "no new flare": (45, 50),
}


def put(mirror: Path, url: str, text: str) -> None:
    (mirror / mirror_path(url)).parent.mkdir(parents=True, exist_ok=True)
    (mirror / mirror_path(url)).write_text(text)


def recent_reports() -> list[dict]:
    """A real month of SWPC's reports, moved so that it ends a day ago."""
    reports = pd.DataFrame(json.loads(REPORTS.read_text()))
    shift = NOW - timedelta(days=1) - pd.to_datetime(reports["begin_datetime"]).max()
    for name in "begin_datetime", "max_datetime", "end_datetime":
        reports[name] = (pd.to_datetime(reports[name]) + shift).dt.strftime("%Y-%m-%dT%H:%M:%S")
    return json.loads(reports.to_json(orient="records"))


def publish(mirror: Path, reports: list[dict], until: datetime) -> None:
    """The feeds at that time, with a week of the real flares and then made-up M flares."""
    response = Path(mirror_path(RESPONSE_URL)).parent
    shutil.copytree(DATA / "mirror" / response, mirror / response)
    times = "begin_datetime", "max_datetime", "end_datetime", "particulars1"
    flares = {
        row[times[0]]: (*map(row.get, times), None) for row in reports if row["type"] == "XRA"
    }
    listed = [flares[start] for start in sorted(flares)[-70:]]
    for start in (start for start in STARTS if start < until):
        peak, end = start + timedelta(minutes=12), start + made.DURATION
        listed.append((str(start), str(peak), str(end) if end < until else None, "M3.0", None))
    put(mirror, swpc_live.URL, live_feed(*listed))
    put(mirror, swpc_events.URL, json.dumps(reports))
    week = 7 * 86_400
    light = pd.concat(made.samples(start, 60, week, 86_400) for start in STARTS)
    light = light.groupby("seconds", as_index=False).max()
    for url, reach in FEEDS.items():
        shown = light["seconds"].between(made.epoch(until - reach), made.epoch(until))
        put(mirror, url, made.live_feed(light[shown]))
    for name, hours in {"6-hour": 6, "1-day": 24, "3-day": 72, "7-day": 168}.items():
        quiet = [proton_feeds.QUIET] * (hours * proton_feeds.HOUR)
        put(mirror, FEED_URL.format(name), proton_feeds.feed(until - timedelta(hours=hours), quiet))


def run_job(folder: Path, version: str, path: Path | None, before: int | None, minute: int) -> Cost:
    """On a copy of the catalogue as the run `before` left it, so that a run can be repeated."""
    db = shutil.copy(folder / f"{version}_{before}", folder / f"{version}_{minute}")
    feeds, output = folder / f"feeds_{minute}", folder / "forecasts.csv"
    words = "forecast", "--ingest", "--mirror", feeds, "--output", output, "--db", db
    return flarecat(*words, path=path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout of 0.2.0")
    versions, reports = {"released": parser.parse_args().released, "this": None}, recent_reports()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for minute in {minute for run in RUNS.values() for minute in run}:
            publish(folder / f"feeds_{minute}", reports, STARTS[-1] + timedelta(minutes=minute))
        for version, path in versions.items():
            for command in ("ingest", "--mirror", DATA / "mirror"), ("import", CMES), ("train",):
                flarecat(*command, "--db", folder / f"{version}_None", path=path)
            run_job(folder, version, path, None, -5)  # It brings a month of flares.

        print_row(["wall s / CPU s", "0.2.0", "this version", "ratio"], heading=True)
        for title, run in RUNS.items():
            rounds = [
                [run_job(folder, *each, *run) for each in versions.items()] for _ in range(ROUNDS)
            ]
            old, new = np.median([[cost[:2] for cost in costs] for costs in rounds], axis=0)
            print_row([title, *(f"{wall:.2f} / {cpu:.2f}" for wall, cpu in (old, new, new / old))])


if __name__ == "__main__":
    main()

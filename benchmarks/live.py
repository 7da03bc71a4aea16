"""One new flare, from the live feeds to a stored forecast, beside a checkout of 0.1.0."""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.measuring import DATA, flarecat, print_row
from flarecat_ingest.fetching.download import mirror_path
from flarecat_ingest.sources import swpc_events, swpc_live

ROUNDS = 7
REPORTS = DATA / "samples/flares/swpc_edited_events_2026-07-01.json"
CMES = DATA / "samples/cme/donki_cme_2026-06.json"


def publish(mirror: Path, flares_to_come: int) -> None:
    """Both feeds as they stood before the sample's last flares."""
    reports = json.loads(REPORTS.read_text())
    flares = {row["begin_datetime"]: row for row in reports if row["type"] == "XRA"}
    starts = sorted(flares)[: len(flares) - flares_to_come]
    live = [
        {
            "begin_time": start,
            "max_time": flares[start]["max_datetime"],
            "end_time": flares[start]["end_datetime"],
            "max_class": flares[start]["particulars1"],
            "max_xrlong": None,
        }
        for start in starts[-70:]
    ]
    events = [row for row in reports if row["begin_datetime"] <= starts[-1]]
    for url, rows in (swpc_live.URL, live), (swpc_events.URL, events):
        (mirror / mirror_path(url)).parent.mkdir(parents=True, exist_ok=True)
        (mirror / mirror_path(url)).write_text(json.dumps(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout of 0.1.0")
    versions = {"0.1.0": parser.parse_args().released, "this version": None}
    seconds: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        feeds = folder / "feeds"
        for version, path in versions.items():
            db = "--db", folder / version
            flarecat("ingest", "--mirror", DATA / "mirror", *db, path=path)
            flarecat("train", *db, path=path)
        flarecat("import", shutil.copy(CMES, folder), "--db", folder / "this version")
        shutil.copy(folder / "this version", folder / "together")
        pull, forecast = ("ingest", "--mirror", feeds), ("forecast", "--output", folder / "out.csv")
        ways = {
            "0.1.0: `ingest`, then `forecast`": ("0.1.0", [pull, forecast]),
            "`ingest`, then `forecast`": ("this version", [pull, forecast]),
            "`forecast --ingest`": ("together", [(*forecast, "--ingest", *pull[1:])]),
        }
        for to_come in range(ROUNDS, -1, -1):
            publish(feeds, to_come)
            for way, (db, commands) in ways.items():
                costs = [
                    flarecat(*words, "--db", folder / db, path=versions.get(db))
                    for words in commands
                ]
                if to_come < ROUNDS:  # The first round brings a month of flares.
                    seconds[way].append(sum(cost.seconds for cost in costs))

    print_row(["commands", "seconds", "ratio"], heading=True)
    released = median(next(iter(seconds.values())))
    for way, rounds in seconds.items():
        print_row([way, f"{median(rounds):.2f}", f"{median(rounds) / released:.2f}"])


if __name__ == "__main__":
    main()

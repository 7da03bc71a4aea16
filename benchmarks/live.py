"""One new flare, from the live feeds to a stored forecast, beside a checkout of 0.1.0."""

import argparse
import json
import shutil
import tempfile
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
    seconds: dict[str, list[tuple[float, float]]] = {name: [] for name in versions}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        feeds = folder / "feeds"
        for version, path in versions.items():
            db = "--db", folder / version
            flarecat("ingest", "--mirror", DATA / "mirror", *db, path=path)
            flarecat("train", *db, path=path)
        flarecat("import", shutil.copy(CMES, folder), "--db", folder / "this version")
        for to_come in range(ROUNDS, -1, -1):
            publish(feeds, to_come)
            for version, path in versions.items():
                db = "--db", folder / version
                ingest = flarecat("ingest", "--mirror", feeds, *db, path=path)
                forecast = flarecat("forecast", "--output", folder / "out.csv", *db, path=path)
                if to_come < ROUNDS:  # The first round brings a month of flares.
                    seconds[version].append((ingest.seconds, forecast.seconds))

    print_row(["version", "`ingest` s", "`forecast` s", "both", "ratio"], heading=True)
    both = {version: median(map(sum, rounds)) for version, rounds in seconds.items()}
    for version, rounds in seconds.items():
        figures = [*map(median, zip(*rounds, strict=True)), both[version]]
        print_row([version, *(f"{s:.2f}" for s in (*figures, both[version] / both["0.1.0"]))])


if __name__ == "__main__":
    main()

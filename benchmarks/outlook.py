"""The daily outlook beside SWPC's forecast and persistence, with whole years held out."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import flarecat
from benchmarks.headline import make_catalogue, with_interval
from benchmarks.measuring import DATA, print_row
from flarecat_analysis.evaluation.metrics import Predictions, score
from flarecat_analysis.evaluation.resampling import assign_blocks, draw_weights

SCORES = {"brier_skill": "Brier skill", "average_precision": "average precision"}
FORECASTS = {"persistence": "persistence", "SWPC": "swpc_probability", "outlook": "probability"}
OTHER_TARGETS = ("s2", "s3", "100mev")
YEAR = "extract(year from start_time)"
DAYS = "select day, had_10_pfu, event_running, swpc_probability from days where settled"


def daily_rows(db: Path, where: str, first: int, last: int) -> pd.DataFrame:
    """The outlooks of days that have a forecast of SWPC's, from a model of other years."""
    model = flarecat.train(db=db, where=where)
    made = flarecat.outlook(db=db, model=model, since=f"{first}-01-01", until=f"{last}-12-31")
    days = flarecat.sql(DAYS, db=db).dropna().astype({"had_10_pfu": bool, "event_running": bool})
    days = days.merge(made.drop(columns=["event_running", "swpc_probability"]), on="day")
    return days.assign(persistence=days["event_running"].astype(float))


def years_held_out(db: Path, last: int = 2021) -> pd.DataFrame:
    """Five models. Neither the forecaster nor the outlook of one has seen the years it gets."""
    parts = []
    for fold in range(5):
        days = daily_rows(db, f"{YEAR} % 5 <> {fold} and {YEAR} <= {last}", 2000, last)
        parts.append(days[days["day"].dt.year % 5 == fold])
    days = pd.concat(parts).sort_values("day", ignore_index=True)
    assert not days["trained_on"].any()
    return days


def resampled_scores(days: pd.DataFrame, outcome: str, forecast: str) -> dict[str, np.ndarray]:
    """Each score as measured, and then on resamples of solar rotations, alike for any forecast."""
    label, probability = days[outcome].to_numpy(bool), days[forecast].to_numpy(float)
    block = assign_blocks(days["day"], np.arange(len(days)))
    said = Predictions(
        label, probability, probability > 0.5, np.full(len(days), label.mean()), block
    )
    return score(said, draw_weights(block.max() + 1, seed=0))


def cell(values: np.ndarray) -> str:
    return with_interval(values[0], *np.nanquantile(values[1:], [0.025, 0.975]))


def print_scores(title: str, days: pd.DataFrame) -> None:
    subsets = {"all": days, "no event running": days[~days["event_running"]]}
    counts = (
        f"{name}: {len(d):,} days, {d['had_10_pfu'].sum()} positive" for name, d in subsets.items()
    )
    print(f"\n{title}. {'; '.join(counts)}\n")
    print_row(["days", "forecast", *SCORES.values()], heading=True)
    for subset, rows in subsets.items():
        found = {
            name: resampled_scores(rows, "had_10_pfu", each) for name, each in FORECASTS.items()
        }
        found["outlook less SWPC"] = {s: found["outlook"][s] - found["SWPC"][s] for s in SCORES}
        for name, scores in found.items():
            print_row([subset, name, *(cell(scores[each]) for each in SCORES)])


def print_other_targets(db: Path, days: pd.DataFrame) -> None:
    print("\nThe other targets, with no event running\n")
    print_row(["target", "positive days", "sum of probabilities", *SCORES.values()], heading=True)
    for target in OTHER_TARGETS:
        events = flarecat.sql("select * from target_events where target = $1", [target], db=db)
        rows = days.dropna(subset=(column := f"probability_{target}"))
        began = events["running_from"].to_numpy() < rows[["window_end"]].to_numpy()
        ran = (began & (events["running_until"].to_numpy() >= rows[["day"]].to_numpy())).any(axis=1)
        scores = resampled_scores(rows.assign(ran=ran), "ran", column)
        print_row(
            [target, ran.sum(), f"{rows[column].sum():.1f}", *(cell(scores[s]) for s in SCORES)]
        )


def print_all(db: Path, title: str) -> pd.DataFrame:
    days = years_held_out(db)
    print_scores(f"{title}, 2000-2021", days)
    print_scores(f"{title}, 2005-2021", days[days["day"] >= "2005"])
    return days


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        make_catalogue(db := Path(folder, "catalogue.duckdb"))
        flarecat.import_files(sorted((DATA / "samples/forecasts").glob("20*_RSGA.tar.gz")), db=db)
        print_other_targets(db, print_all(db, "Without temperatures"))
        print_scores("Trained to 2004, 2005-2021", daily_rows(db, f"{YEAR} <= 2004", 2005, 2021))
        flarecat.import_files(DATA / "samples/flares/peak_temperatures_1997_2016.csv", db=db)
        print_all(db, "With temperatures")


if __name__ == "__main__":
    main()

"""Time `flarecat study`, as a whole process, against two scikit-learn scripts on every core."""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.measuring import STANDIN, Cost, flarecat, print_row, python

STYLES = ["paper", "tuned"]


def time_study(catalogue: Path, folder: Path, *options: object) -> tuple[Cost, float]:
    """The cost of a study of a copy of the catalogue, and the megabytes it adds."""
    copy = shutil.copy(catalogue, folder / "copy.duckdb")
    cost = flarecat("study", "--db", copy, *options)
    return cost, (Path(copy).stat().st_size - catalogue.stat().st_size) / 2**20


def print_cost(work: str, cost: Cost, remark: str) -> None:
    print_row(
        [work, f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_mb:.0f}", remark]
    )


def compare_with_scripts(table: Path, repeats: int, styles: list[str], folder: Path) -> None:
    imported = folder / "table.duckdb"
    flarecat("import", table, "--db", imported)
    # The kernels compile on a machine's first study only.
    flarecat("study", "--methods", "paper", "--repeats", 1, "--db", imported)
    # The scripts take minutes, so ours runs before, between and after them: the median counts.
    arguments = imported, folder, "--methods", "paper", "--repeats", repeats
    studies, scripts = [time_study(*arguments), time_study(*arguments)], {}
    for style in styles:
        scripts[style] = python("-m", "benchmarks.sklearn_study", style, table, repeats)
        studies.append(time_study(*arguments))
    ours, added = statistics.median_low(studies)
    print_cost("`flarecat study --methods paper`", ours, f"stores {added:.1f} MB")
    for style, cost in scripts.items():
        print_cost(f"{style} script", cost, ratios(cost, ours))


def ratios(cost: Cost, other: Cost) -> str:
    wall, cpu = cost.seconds / other.seconds, cost.cpu_seconds / other.cpu_seconds
    return f"{wall:.1f}x as long, {cpu:.1f}x the CPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=STANDIN, help="in the paper's layout")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--scripts", nargs="*", choices=STYLES, default=STYLES)
    options = parser.parse_args()
    print_row(["work", "seconds", "CPU seconds", "peak MB", ""], heading=True)
    with tempfile.TemporaryDirectory() as folder:
        compare_with_scripts(options.table, options.repeats, options.scripts, Path(folder))


if __name__ == "__main__":
    main()

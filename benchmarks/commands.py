"""Every command, its Python function and every view: real and tenfold, DuckDB and PostgreSQL."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from benchmarks.ingest import simulated_mirror
from benchmarks.measuring import DATA, ONE_MINUTE, Cost, catalogue, flarecat, print_row, python
from flarecat_catalog import store
from flarecat_catalog.views import VIEWS

QUERY = "select goes_class, count(*) from spe_flares group by 1"
CORRECTION = "select start_time, 'N15W60' as position from spe_flares order by 1 limit 1"
TYPED_FLARE = "--class X2 --start 2017-09-11T10:02 --peak 10:21 --position N15W50 --tmax 22"
SIZES = ("real", "tenfold")


Step = tuple[str, list[object], dict[str, object]]


def step(command: str, function: str = "", **options: object) -> Step:
    """A command and a function that take the same options."""
    words = [
        word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value)
    ]
    return function or command, [command, *words], options


def export(query: str, output: str) -> Step:
    return "export_sql", ["sql", query, "--output", output], {"query": query, "output": output}


def steps(mirror: Path) -> dict[str, Step]:
    """By name, in the order they are run: the function, the command's words, and the keywords."""
    response = next(DATA.rglob("goes_chianti_response_latest.fits"))
    positions = DATA / "samples/flares/hek_positions_2003_2021.csv"
    temperatures = DATA / "samples/flares/peak_temperatures_1997_2016.csv"
    fits = next(DATA.rglob("go1520110607.fits"))
    large = "peak_flux_wm2 >= 1e-5"
    mine = "select flare_id, peak_flux_wm2 * duration_min as mine from flares"
    rows = "select caused_spe, left(goes_class, 1) as letter, fluence_jm2 from labelled_flares"
    week = {"since": "2017-09-04", "until": "2017-09-10"}
    return {
        "ingest": step("ingest", mirror=mirror),
        "ingest, nothing new": step("ingest", mirror=mirror),
        "import": ("import_files", ["import", positions], {"files": positions}),
        "import --override": (
            "import_files",
            ["import", "fix.csv", "--override"],
            {"files": "fix.csv", "override": True},
        ),
        "derive --where": (
            "derive",
            ["derive", ONE_MINUTE, "--response", response, "--where", large],
            {"files": ONE_MINUTE, "response": response, "where": large},
        ),
        "plot": (
            "plot_flare",
            ["plot", "FLARE", fits, "--response", response, "--output", "a.png"],
            {"flare_id": "FLARE", "files": fits, "response": response, "output": "a.png"},
        ),
        "status": step("status"),
        "sql": ("sql", ["sql", QUERY], {"query": QUERY}),
        "sql, all flares to CSV": export("select * from flares", "a.csv"),
        "study": step("study", repeats=1),
        "results": step("results"),
        "report": step("report"),
        "study --again": step("study", again=1),
        "export --study": (
            "export_package",
            ["export", "by_command", "--study", 1],
            {"folder": "by_function", "study": 1},
        ),
        "study --extra --target": step(
            "study", extra=mine, target="100mev", methods="balanced", repeats=1
        ),
        "study --query": step(
            "study", query=rows, label="caused_spe", methods="balanced", repeats=1
        ),
        "train --method": step("train", method="pruned-balanced"),
        "train": step("train"),
        "forecast": step("forecast", since="2011-01-01"),
        "forecast --as-of": step("forecast", model=2, as_of="2017-09-10T16:30"),
        "forecast --class --tmax": ("", ["forecast", *TYPED_FLARE.split()], {}),
        "replay": step("replay", model=2, **week),
        "outlook --as-of": step("outlook", model=2, as_of="2017-09-10T16:30"),
        "outlook --since": step("outlook", model=2, since="2011-01-01", until="2020-12-31"),
        "import, temperatures": ("import_files", ["import", temperatures], {"files": temperatures}),
        "views": ("", [], {}),
        "remove --study": ("remove_study", ["remove", "--study", 1], {"study_id": 1}),
        "remove --model": ("remove_model", ["remove", "--model", 1], {"model_id": 1}),
        "remove --import": ("remove_import", ["remove", "--import", 1], {"import_id": 1}),
    }


def call(function: str, **keywords: object) -> Cost:
    """Time a function once its module is loaded, in a process of its own."""
    plain = {
        key: str(value) if isinstance(value, Path) else value for key, value in keywords.items()
    }
    cost = python(
        "-c",
        f"import flarecat, time; function = flarecat.{function}; began = time.perf_counter(); "
        f"function(**{plain!r}); print(time.perf_counter() - began)",
    )
    return cost._replace(seconds=float(cost.stdout))


def time_views(db: str) -> dict[str, float]:
    """Seconds to compute every column of every row, without sending them."""
    seconds = {}
    with store.reading(db) as session:
        for view in VIEWS:
            columns = session.relation(f"select * from {view.name} limit 0").columns
            counts = ", ".join(f'count("{name}")' for name in columns)
            began = time.perf_counter()
            session.rows(f"select {counts} from {view.name}")
            seconds[view.name] = time.perf_counter() - began
    return seconds


def measure(
    mirror: Path, server: str | None, *, functions: bool
) -> tuple[dict[str, str], dict[str, float]]:
    cells, views = {}, {}
    for package in "by_command", "by_function":
        shutil.rmtree(package, ignore_errors=True)
    with catalogue(server) as by_command, catalogue(server) as by_function:
        for name, (function, words, keywords) in steps(mirror).items():
            if name == "views":
                views = time_views(by_command)
                continue
            if name == "import --override":
                flarecat("sql", CORRECTION, "--output", "fix.csv", "--db", by_command)
            if name == "plot":
                with store.reading(by_command) as session:
                    flare = session.value(
                        "select min(flare_id) from flares where start_time > '2011-06-07 06:00'"
                    )
                words[1] = keywords["flare_id"] = flare
            command = flarecat(*words, "--db", by_command)
            inside = [call(function, **keywords, db=by_function)] if functions and function else []
            seconds = " / ".join(f"{cost.seconds:.1f}" for cost in (command, *inside))
            cells[name] = f"{seconds} ({command.peak_mb:.0f})"
            print(f"{mirror.name}, {name}: {cells[name]}", file=sys.stderr)
    return cells, views


def compare_start_up(mirror: Path) -> None:
    flarecat("ingest", "--mirror", mirror, "--db", "start.duckdb")
    bare = f"import duckdb; print(duckdb.connect('start.duckdb', True).sql({QUERY!r}).fetchall())"
    theirs = min(python("-c", bare).seconds for _ in range(7))
    ours = min(flarecat("sql", QUERY, "--db", "start.duckdb").seconds for _ in range(7))
    helping = min(flarecat("--help").seconds for _ in range(7))
    demo = flarecat("demo")
    print(
        f"`sql` takes {ours:.2f} s, {ours / theirs:.1f} times a bare DuckDB one-liner. `--help` "
        f"takes {helping:.2f} s. `demo` takes {demo.seconds:.1f} s and {demo.peak_mb:.0f} MB, "
        f"its function {call('demo', db='demo.duckdb').seconds:.1f} s.\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--postgres",
        default=os.environ.get("FLARECAT_TEST_POSTGRES"),
        help="URL of a server on which databases may be created",
    )
    parser.add_argument("--all", action="store_true", help="time the functions at tenfold too")
    options = parser.parse_args()
    server = options.postgres
    backends = {"DuckDB": None} | ({"PostgreSQL": server} if server else {})
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        mirrors = {"real": DATA / "mirror", "tenfold": simulated_mirror(Path(folder), 10)}
        compare_start_up(mirrors["real"])
        found = {
            (b, s): measure(mirrors[s], backends[b], functions=s == "real" or options.all)
            for b, s in product(backends, SIZES)
        }

    print_row(["command s / function s (peak MB)", *map(", ".join, found)], heading=True)
    for name in found["DuckDB", "real"][0]:
        print_row([f"`{name}`", *(cells[name] for cells, _ in found.values())])
    print()
    print_row(["view: real ms / tenfold ms / ratio", *backends], heading=True)
    for view in VIEWS:
        pairs = ([1000 * found[b, size][1][view.name] for size in SIZES] for b in backends)
        print_row([f"`{view.name}`", *(f"{a:.0f} / {b:.0f} / {b / a:.1f}" for a, b in pairs)])


if __name__ == "__main__":
    main()

"""What the benchmarks share: the real data, and timing a whole process."""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("FLARECAT_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
STANDIN = DATA / "samples/flares/tebbs_layout_standin.json"
ONE_MINUTE = DATA / "samples/xrs/one_minute_1986_2018.parquet"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str


def python(*words: object, path: Path | None = None) -> Cost:
    """Run `python WORDS`. Memory is that of the process and its workers together.

    `path` is a checkout whose code runs in place of the installed one.
    """
    import psutil

    environment = dict(os.environ)
    if path:
        folders = (str(path / name) for name in ("", "analysis", "catalog", "ingest", "migrations"))
        environment |= {"PYTHONPATH": os.pathsep.join(folders), "PYTHONSAFEPATH": "1"}
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        started, cpu_before, peak = time.perf_counter(), sum(os.times()[2:4]), 0
        process = psutil.Popen(
            [sys.executable, *map(str, words)], stdout=stdout, stderr=stderr, env=environment
        )
        sampled = started - 1
        while process.poll() is None:
            time.sleep(0.004)
            if time.perf_counter() - sampled > 0.05:
                sampled = time.perf_counter()
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
        seconds = time.perf_counter() - started
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(f"{words}: {stderr.read()}{stdout.read()}")
        return Cost(seconds, sum(os.times()[2:4]) - cpu_before, peak / 2**20, stdout.read(1000))


def flarecat(*words: object, path: Path | None = None) -> Cost:
    return python("-m", "flarecat", *words, path=path)


@contextmanager
def catalogue(server: str | None) -> Iterator[str]:
    """A place for a new catalogue: a file in this folder, or a database that is dropped after."""
    name = f"flarecat_benchmark_{uuid.uuid4().hex}"
    if server is None:
        yield f"{name}.duckdb"
        return
    import psycopg

    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"create database {name}")
        try:
            yield f"{server.rpartition('/')[0]}/{name}"
        finally:
            admin.execute(f"drop database {name} with (force)")


def print_row(cells: Iterable[object], *, heading: bool = False) -> None:
    cells = list(map(str, cells))
    print(f"| {' | '.join(cells)} |", flush=True)
    if heading:
        print(f"{'|---' * len(cells)}|")

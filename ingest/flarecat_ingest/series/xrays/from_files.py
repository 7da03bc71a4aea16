"""Measure the flares that light curves on disk cover."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from flarecat_catalog.interrupts import starting_workers
from flarecat_catalog.progress import track
from flarecat_ingest.reading import files
from flarecat_ingest.reading.isolation import MAX_HELPERS, exit_with_parent
from flarecat_ingest.reading.options import ReadOptions
from flarecat_ingest.series.xrays.attempt import Attempt, attempt_all
from flarecat_ingest.series.xrays.curve import LightCurve, join
from flarecat_ingest.series.xrays.readers import read_light_curves
from flarecat_ingest.series.xrays.response import Response
from flarecat_ingest.series.xrays.stored import StoredAttempts
from flarecat_ingest.series.xrays.window import MAX_CADENCE_S, ListedFlare, around, spans_of

# Files smaller than this are read side by side. A larger one is read alone, to bound memory.
SMALL_FILE_BYTES = 8 << 20
FLARES_PER_TASK = 500
# Fewer are done before worker processes could start.
MIN_TASKS_FOR_WORKERS = 6
MOST_SAMPLES_KEPT = 10_000_000  # 260 MB

CurvesByFile = dict[Path, list[LightCurve]]
Task = tuple[LightCurve, list[ListedFlare]]


def derive_from_files(
    paths: Sequence[Path],
    options: ReadOptions,
    stored: StoredAttempts,
    response: Response,
    jobs: int,
    already_read: CurvesByFile | None = None,
) -> None:
    """Every file is read before anything is stored, so that a bad one changes nothing."""
    paths = [path.absolute() for path in paths]
    attempts = attempt_files(paths, options, stored.flares, stored, response, jobs, already_read)
    saturated = {tried.flare.flare_id for tried in attempts if tried.saturated}
    for tried in attempts:
        if improves(stored, tried):
            tried = tried._replace(saturated_elsewhere=tried.flare.flare_id in saturated)
            # The archives may have what this file lacked.
            retry_after = math.inf if tried.measured and not tried.censored else time.time()
            stored.record(tried, retry_after, response.sha256, options)


def check_files(paths: Sequence[Path], options: ReadOptions, response: Response) -> CurvesByFile:
    """Raise what deriving from these files would. Returns their curves, as far as memory allows."""
    kept: CurvesByFile = {}
    samples = 0
    for path in map(Path.absolute, paths):
        for curve in read_light_curves(path, options):
            response.table_for(curve)
            kept.setdefault(path, []).append(curve)
            if (samples := samples + len(curve)) > MOST_SAMPLES_KEPT:
                del kept[path]
    return kept


def attempt_files(
    paths: Sequence[Path],
    options: ReadOptions,
    flares: list[ListedFlare],
    stored: StoredAttempts,
    response: Response,
    jobs: int,
    already_read: CurvesByFile | None = None,
) -> list[Attempt]:
    """Try each flare in each file that covers it and could add to what is stored."""
    flares = [flare for flare in flares if _could_add(stored, flare, cadence_s=0)]
    pairing, spans = _Pairing(flares), spans_of(flares)

    def tasks(path: Path) -> Iterator[Task]:
        for curve in (already_read or {}).get(path) or read_light_curves(path, options, spans):
            response.table_for(curve)
            near = [f for f in pairing.overlapping(curve) if _could_add(stored, f, curve.cadence_s)]
            yield from pairing.tasks(curve, near)

    def attempt_file(path: Path) -> list[Attempt]:
        return [tried for task in tasks(path) for tried in attempt_all(*task, response)]

    large = {
        path for path in paths if files.exists(path) and files.size_of(path) > SMALL_FILE_BYTES
    }
    small = [path for path in paths if path not in large]
    # Each thread waits for a helper process to read a file, and then measures its few flares.
    threads = Parallel(reading_threads(jobs), backend="threading", return_as="generator")
    found = list(track(threads(map(delayed(attempt_file), small)), "Files", len(small)))
    parts = (task for path in paths if path in large for task in tasks(path))
    found += track(_in_processes(parts, response, jobs), "Measuring")
    found += [attempt_all(*task, response) for task in pairing.tasks_across_files()]
    return [tried for attempts in found for tried in attempts]


def _in_processes(tasks: Iterator[Task], response: Response, jobs: int) -> Iterator[list[Attempt]]:
    """Thousands of short flares would keep threads waiting for the interpreter."""
    first = list(islice(tasks, MIN_TASKS_FOR_WORKERS))
    workers = Parallel(
        jobs if len(first) == MIN_TASKS_FOR_WORKERS else 1,
        return_as="generator",
        max_nbytes=None,
        initializer=exit_with_parent,
    )
    with starting_workers():
        return workers(delayed(attempt_all)(*task, response) for task in chain(first, tasks))


def reading_threads(jobs: int) -> int:
    return min(effective_n_jobs(jobs), MAX_HELPERS)


def improves(stored: StoredAttempts, tried: Attempt) -> bool:
    old, cadence_s = stored.current(tried.flare), tried.cadence_s or math.inf
    if old is None:
        return True
    if tried.censored and old.measured and not (old.outdated or old.provisional):
        return old.censored and is_finer(cadence_s, old.cadence_s)
    if tried.measured:
        return _could_add(stored, tried.flare, cadence_s)
    return not old.measured and (old.outdated or is_finer(cadence_s, old.cadence_s))


def _could_add(stored: StoredAttempts, flare: ListedFlare, cadence_s: float) -> bool:
    """Whether a light curve of this cadence could add to what is stored."""
    old = stored.current(flare)
    if old is None or old.outdated or not old.measured or old.retry_after < math.inf:
        return True
    return old.censored or is_finer(cadence_s, old.cadence_s)


def is_finer(cadence_s: float, than_s: float) -> bool:
    return cadence_s < 0.9 * than_s


class _Pairing:
    """Pairs each flare with the light curve that covers it, joining two where it spans both."""

    def __init__(self, flares: list[ListedFlare]) -> None:
        self._flares = flares
        self._firsts = np.array([flare.start for flare in flares]) - MAX_CADENCE_S
        self._lasts = np.array([flare.extended_end for flare in flares]) + MAX_CADENCE_S
        self._parts: list[tuple[ListedFlare, int, LightCurve]] = []  # With their file's cadence.

    def overlapping(self, curve: LightCurve) -> list[ListedFlare]:
        touching = (self._firsts <= curve.seconds[-1]) & (self._lasts >= curve.seconds[0])
        return [self._flares[index] for index in np.flatnonzero(touching)]

    def tasks(self, curve: LightCurve, flares: list[ListedFlare]) -> Iterator[Task]:
        inside = []
        for flare in flares:
            if curve.seconds[0] <= flare.start and flare.extended_end <= curve.seconds[-1]:
                inside.append(flare)
            else:
                # A copy, since a view would keep the whole file in memory.
                self._parts.append((flare, round(curve.cadence_s), join([around(curve, flare)])))
        for first in range(0, len(inside), FLARES_PER_TASK):
            some = inside[first : first + FLARES_PER_TASK]
            last = max(flare.extended_end for flare in some)
            yield curve.between(some[0].start - MAX_CADENCE_S, last + MAX_CADENCE_S), some

    def tasks_across_files(self) -> Iterator[Task]:
        grouped: dict[tuple[ListedFlare, int, int], list[LightCurve]] = defaultdict(list)
        # Sorted, so that the result does not depend on which thread was first.
        for flare, cadence, part in sorted(self._parts, key=lambda each: each[2].sources):
            grouped[flare, part.satellite, cadence].append(part)
        for (flare, _, _), parts in grouped.items():
            yield join(parts), [flare]

"""Measure the flares that a user's light curves cover."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from flarecat_catalog.progress import track
from flarecat_ingest.xrs.attempt import Attempt, attempt_all
from flarecat_ingest.xrs.curve import LightCurve, join
from flarecat_ingest.xrs.ledger import Ledger
from flarecat_ingest.xrs.readers import read_light_curves
from flarecat_ingest.xrs.readers.isolation import exit_with_parent
from flarecat_ingest.xrs.response import Response
from flarecat_ingest.xrs.window import MAX_CADENCE_S, Flare, around

# More samples than this are read a second time instead of being kept.
KEPT_SAMPLES = 4_000_000
# Fewer are measured before worker processes could start.
PARALLEL_SAMPLES = 1_000_000
FLARES_PER_TASK = 500

Task = tuple[LightCurve, list[Flare]]


def derive_from_files(paths: Sequence[Path], ledger: Ledger, response: Response, jobs: int) -> None:
    """Every file is read before anything is stored, so that a bad one changes nothing."""
    kept, samples, task_count = [], 0, 1
    cutter = Cutter([f for f in ledger.flares if _open_to(ledger, f, cadence_s=0)])
    for curve in _curves(track(paths, "Reading")):
        response.table_for(curve)
        samples += len(curve)
        task_count += math.ceil(len(cutter.overlapping(curve)) / FLARES_PER_TASK)
        kept.append(curve)
        if samples > KEPT_SAMPLES:
            kept.clear()

    def tasks() -> Iterator[Task]:
        for curve in kept or _curves(paths):
            flares = [f for f in cutter.overlapping(curve) if _open_to(ledger, f, curve.cadence_s)]
            yield from cutter.tasks(curve, flares)
        yield from cutter.tasks_across_files()

    worthwhile = samples >= PARALLEL_SAMPLES and task_count > 3
    parallel = Parallel(
        jobs if worthwhile else 1,
        return_as="generator",
        max_nbytes=None,
        initializer=exit_with_parent,
    )
    results = parallel(delayed(attempt_all)(*task, response) for task in tasks())
    for attempts in track(results, "Measuring", task_count):
        for tried in attempts:
            if _improves(ledger, tried):
                # The archives may have what this file lacked.
                ledger.record(tried, math.inf if tried.measured else time.time(), response.sha256)


def _curves(paths: Iterable[Path]) -> Iterator[LightCurve]:
    for path in paths:
        yield from read_light_curves(path)


def _open_to(ledger: Ledger, flare: Flare, cadence_s: float) -> bool:
    """Whether a light curve of this cadence could add to what is stored."""
    old = ledger.current(flare)
    return not (old and old.measured and old.retry_after == math.inf) or _finer(
        cadence_s, old.cadence_s
    )


def _improves(ledger: Ledger, tried: Attempt) -> bool:
    old, cadence_s = ledger.current(tried.flare), tried.cadence_s or math.inf
    if old is None:
        return True
    if tried.measured:
        return _open_to(ledger, tried.flare, cadence_s)
    return not old.measured and _finer(cadence_s, old.cadence_s)


def _finer(cadence_s: float, than_s: float) -> bool:
    return cadence_s < 0.9 * than_s


class Cutter:
    """Deals out flares to light curves that come in any order, and mends those they split."""

    def __init__(self, flares: list[Flare]) -> None:
        self._flares = flares
        self._firsts = np.array([flare.start for flare in flares]) - MAX_CADENCE_S
        self._lasts = np.array([flare.extended_end for flare in flares]) + MAX_CADENCE_S
        self._split: dict[tuple[Flare, int, int], list[LightCurve]] = defaultdict(list)

    def overlapping(self, curve: LightCurve) -> list[Flare]:
        touching = (self._firsts <= curve.seconds[-1]) & (self._lasts >= curve.seconds[0])
        return [self._flares[index] for index in np.flatnonzero(touching)]

    def tasks(self, curve: LightCurve, flares: list[Flare]) -> Iterator[Task]:
        inside = []
        for flare in flares:
            if curve.seconds[0] <= flare.start and flare.extended_end <= curve.seconds[-1]:
                inside.append(flare)
            else:
                # A copy, since a view would keep the whole file in memory.
                part = join([around(curve, flare)])
                self._split[flare, curve.satellite, round(curve.cadence_s)].append(part)
        for first in range(0, len(inside), FLARES_PER_TASK):
            some = inside[first : first + FLARES_PER_TASK]
            last = max(flare.extended_end for flare in some)
            yield curve.between(some[0].start - MAX_CADENCE_S, last + MAX_CADENCE_S), some

    def tasks_across_files(self) -> Iterator[Task]:
        for (flare, _, _), parts in self._split.items():
            yield join(parts), [flare]

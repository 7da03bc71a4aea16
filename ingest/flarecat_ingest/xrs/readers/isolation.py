"""Read binary files in a helper process: one wrong byte can crash or hang HDF5 and Astropy."""

import os
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

T = TypeVar("T")

MAX_READ_S = 30.0
MAX_READ_BYTES = 1 << 30
IDLE_S = 2.0

_one_at_a_time = threading.Lock()


def isolated(read: Callable[[Path], T], path: Path) -> T:
    """`read(path)`, or a ValueError if that crashes or takes too much time or memory."""
    with _one_at_a_time:
        try:
            return _helper().submit(read, path.absolute()).result(MAX_READ_S)
        except (BrokenProcessPool, TimeoutError, MemoryError):
            _helper().shutdown(kill_workers=True)
            _helper.cache_clear()
            raise ValueError(
                f"it is damaged: reading it crashed, or took over {MAX_READ_S:g} s or "
                f"{MAX_READ_BYTES >> 30} GiB"
            ) from None


@cache
def _helper() -> ProcessPoolExecutor:
    # Each BLAS thread's buffer would count against the memory limit, and a crash needs no dump.
    env = {"OPENBLAS_NUM_THREADS": "1", "PYTHONFAULTHANDLER": ""}
    return ProcessPoolExecutor(1, timeout=IDLE_S, initializer=_confine, env=env)


def exit_with_parent() -> None:
    """For a worker process, which would otherwise outlive a killed run."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def _confine() -> None:
    exit_with_parent()
    warnings.simplefilter("ignore")
    with suppress(ImportError, ValueError):  # Windows has no such limit; ours may be lower.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_READ_BYTES, MAX_READ_BYTES))

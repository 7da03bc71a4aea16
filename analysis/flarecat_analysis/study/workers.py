"""Run a study's fits on this machine's cores or on a Dask cluster, with the same results."""

import pickle
from collections.abc import Iterator, Sequence

import joblib
import pandas as pd

from flarecat_analysis.evaluation.splits import Split
from flarecat_analysis.methods.naming import USERS_OWN, Method
from flarecat_analysis.study.experiment import Experiment, Fit, one_thread
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import without_password
from flarecat_catalog.progress import track

CLUSTER_WAIT_S = 10

Task = tuple[Method, pd.DataFrame, Split]


def run_fits(
    experiment: Experiment, tasks: Sequence[Task], jobs: int | None, scheduler: str | None
) -> list[Fit]:
    """One fit for each task, in the tasks' order."""
    if scheduler:
        fits = _on_cluster(experiment, tasks, scheduler)
    else:
        fits = _on_this_machine(experiment, tasks, jobs)
    with one_thread():
        done = {(fit.method, fit.split.number): fit for fit in track(fits, "Fitting", len(tasks))}
    return [done[method.name, split.number] for method, _, split in tasks]


def _on_this_machine(
    experiment: Experiment, tasks: Sequence[Task], jobs: int | None
) -> Iterator[Fit]:
    # Threads start at once and share the rows. A user's estimator may hold the GIL, or draw from
    # a generator that threads would share, as liblinear does; so it gets processes.
    users_own = any(method.learner is USERS_OWN for method, _, _ in tasks)
    parallel = joblib.Parallel(
        jobs or -1, backend="loky" if users_own else "threading", return_as="generator"
    )
    yield from parallel(joblib.delayed(experiment.fit)(*task) for task in tasks)


def _on_cluster(experiment: Experiment, tasks: Sequence[Task], scheduler: str) -> Iterator[Fit]:
    try:
        import cloudpickle
        import dask
        import distributed
    except ImportError:
        raise FlarecatError("--scheduler needs flarecat's `cluster` extra; install it") from None
    try:
        with (
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
            distributed.Client(scheduler, timeout=CLUSTER_WAIT_S, set_as_default=False) as client,
        ):
            client.wait_for_workers(1, timeout=CLUSTER_WAIT_S)
            # Sent once, and as a task: scattered data would be lost with the worker that held it.
            work = client.submit(pickle.loads, cloudpickle.dumps((experiment, tasks)), pure=False)
            fits = client.map(_fit_one, range(len(tasks)), work=work, pure=False)
            for fit in distributed.as_completed(fits, loop=client.loop):
                yield fit.result()
    except Exception as error:  # A method's own errors are in its fit, so these are the cluster's.
        raise FlarecatError(
            f"the Dask cluster at {without_password(scheduler)} could not run the study: {error}"
        ) from error


def _fit_one(number: int, work: tuple[Experiment, Sequence[Task]]) -> Fit:
    experiment, tasks = work
    return experiment.fit(*tasks[number])

"""Studies on a real Dask scheduler with two worker processes, all on loopback."""

import os
import signal
import socket

import distributed
import numpy as np
import pandas as pd
import pytest

import flarecat
from flarecat_analysis.study import workers
from flarecat_catalog.errors import FlarecatError

OPTIONS = {"query": "from 'rows.csv'", "label": "hit", "methods": "edge,balanced,logistic"}


@pytest.fixture(autouse=True)
def _rows(_own_folder_and_cache):
    values = np.random.default_rng(0).normal(size=(3000, 4))
    table = pd.DataFrame(values[:, 1:], columns=list("abc"))
    table.assign(hit=values.sum(axis=1) > 3).to_csv("rows.csv", index=False)


def test_a_worker_killed_midway_changes_no_number(monkeypatch):
    expected = flarecat.study(**OPTIONS).leaderboard.drop(columns="study_id")
    unfinished = []
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:

        def kill_after_some_fits(fits, *_, **__):
            for number, fit in enumerate(fits):
                if number == 3:
                    tasks = list(cluster.scheduler.tasks.values())
                    unfinished.extend(task for task in tasks if task.state != "memory")
                    os.kill(cluster.workers[0].pid, signal.SIGKILL)
                yield fit

        monkeypatch.setattr(workers, "track", kill_after_some_fits)
        study = flarecat.study(**OPTIONS, scheduler=cluster.scheduler_address)
    assert unfinished
    assert study.leaderboard.drop(columns="study_id").equals(expected)


def test_an_absent_scheduler_gets_one_message(monkeypatch):
    monkeypatch.setattr(workers, "CLUSTER_WAIT_S", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(FlarecatError, match=r"Dask cluster at tcp://127\.0\.0\.1"):
            flarecat.study(**OPTIONS, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")

"""Time the exact forest against other forests: fit and predict, in CPU seconds on one core."""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from benchmarks.measuring import STANDIN, print_row
from flarecat_analysis.forest.estimator import RareForestClassifier

FEATURES = [
    *("MinDur", "Tmax", "EMmax", "PrecisePeak"),
    *("StartToTmax", "TmaxToEnd", "StartToEMmax", "EMmaxToEnd", "StartToPeak", "PeakToEnd"),
]
FIGURES = ["ours (s)", "theirs (s)", "ratio", "our AUC", "their AUC"]
SCIKIT_LEARN = "scikit-learn"
FIRST_FIT = """
import time
from flarecat_analysis.forest.estimator import RareForestClassifier
start = time.process_time()
RareForestClassifier().fit([[0], [1]], [0, 1], repeats=[2, 2]).predict([[0]])
RareForestClassifier().fit([[0], [1]], [0, 1])
print(time.process_time() - start)
"""


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray
    train_labels: np.ndarray
    test_labels: np.ndarray


def read_paper_table(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The ten features and the label of a file in the layout of the paper's table."""
    table = pd.read_json(path)
    return table[FEATURES].to_numpy(float), table["CausedSPE"].to_numpy(bool)


def split_table(rows: np.ndarray, labels: np.ndarray, seed: int = 0) -> Split:
    return Split(*train_test_split(rows, labels, test_size=0.3, stratify=labels, random_state=seed))


def synthetic(n_rows: int, n_features: int, share: float) -> Split:
    """Normal features; the positives are the top share of a noisy function of the first four."""
    random = np.random.default_rng(0)

    def draw(size: int) -> tuple[np.ndarray, np.ndarray]:
        rows = random.normal(size=(size, n_features))
        score = 2 * rows[:, 0] + rows[:, 1] + rows[:, 2] * rows[:, 3] + random.normal(size=size)
        return rows, score > np.quantile(score, 1 - share)

    (train, train_labels), (test, test_labels) = draw(n_rows), draw(n_rows * 3 // 7)
    return Split(train, test, train_labels, test_labels)


def after_smote(split: Split) -> Split:
    from imblearn.over_sampling import SMOTE
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler().fit(np.arcsinh(split.train))
    train, test = (scaler.transform(np.arcsinh(rows)) for rows in (split.train, split.test))
    train, labels = SMOTE(random_state=0).fit_resample(train, split.train_labels)
    return Split(train, test, labels, split.test_labels)


def rivals(n_features: int) -> dict[str, Callable[..., Any]]:
    """Forests of 100 trees: grown out like ours, and with each library's limits on their size."""
    from lightgbm import LGBMClassifier
    from xgboost import XGBRFClassifier

    share = math.isqrt(n_features) / n_features
    alike = {"n_estimators": 100, "subsample": 0.632, "n_jobs": 1}
    xgboost = partial(XGBRFClassifier, colsample_bynode=share, **alike)
    forest_mode = {"boosting_type": "rf", "subsample_freq": 1, "verbose": -1}
    lightgbm = partial(LGBMClassifier, feature_fraction_bynode=share, **forest_mode, **alike)
    return {
        SCIKIT_LEARN: RandomForestClassifier,
        "XGBoost, full trees": partial(xgboost, max_depth=0, min_child_weight=0),
        "LightGBM, full trees": partial(lightgbm, num_leaves=255, min_child_samples=1),
        "XGBoost, default limits": xgboost,
        "LightGBM, default limits": lightgbm,
    }


def measure(make: Callable[..., Any], split: Split, runs: int) -> tuple[float, float]:
    """The median CPU seconds of fitting and predicting, and the mean ROC AUC."""
    seconds, areas = [], []
    for seed in range(runs):
        start = time.process_time()
        model = make(random_state=seed).fit(split.train, split.train_labels)
        probabilities = model.predict_proba(split.test)[:, 1]
        seconds.append(time.process_time() - start)
        areas.append(roc_auc_score(split.test_labels, probabilities))
    return float(np.median(seconds)), float(np.mean(areas))


def compare(ours: Callable[..., Any], theirs: Callable[..., Any], split: Split, runs: int) -> list:
    """The cells under FIGURES."""
    our_time, our_area = measure(ours, split, runs)
    their_time, their_area = measure(theirs, split, runs)
    times = [f"{our_time:.3f}", f"{their_time:.3f}", f"{their_time / our_time:.1f}x"]
    return [*times, f"{our_area:.3f}", f"{their_area:.3f}"]


def print_table_cases(path: Path) -> None:
    rows, labels = read_paper_table(path)
    split = split_table(rows, labels)
    peak = FEATURES.index("PrecisePeak")
    halves = split_table(np.delete(rows, peak, axis=1), rows[:, peak] > np.median(rows[:, peak]))
    others = rivals(len(FEATURES))
    cases = [("as it is", split, name) for name in others]
    cases += [("after SMOTE", after_smote(split), SCIKIT_LEARN), ("balanced", halves, SCIKIT_LEARN)]
    print_row(["table", "against", *FIGURES], heading=True)
    for name, data, rival in cases:
        print_row([name, rival, *compare(RareForestClassifier, others[rival], data, runs=3)])


def print_first_fit() -> None:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        for case in ("Compiling the kernels", "Loading them from the cache"):
            seconds = subprocess.check_output([sys.executable, "-c", FIRST_FIT], env=environment)
            print(f"{case}: {float(seconds):.2f} s")


def print_grid() -> None:
    print_row(["rows", "features", "positives", "trees", *FIGURES], heading=True)
    sizes = [(2_000, 100, 3), (800_000, 2, 1)]
    for (n_rows, trees, runs), n_features, share in product(sizes, (4, 50), (0.001, 0.05, 0.5)):
        ours, theirs = partial(RareForestClassifier, trees), partial(RandomForestClassifier, trees)
        figures = compare(ours, theirs, synthetic(n_rows, n_features, share), runs)
        print_row([f"{n_rows:,}", n_features, f"{share:.1%}", trees, *figures])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=STANDIN, help="a file like the paper's table")
    parser.add_argument("--grid", action="store_true", help="time synthetic inputs instead")
    arguments = parser.parse_args()
    if not arguments.grid and not arguments.table.is_file():
        parser.error(f"{arguments.table} does not exist; give --table or --grid")
    measure(RareForestClassifier, synthetic(100, 4, 0.5), runs=1)  # Loads the kernels.
    if arguments.grid:
        print_grid()
    else:
        print_table_cases(arguments.table)
        print_first_fit()


if __name__ == "__main__":
    main()

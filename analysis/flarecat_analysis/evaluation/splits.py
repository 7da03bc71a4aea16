"""Which rows train and which are tested."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from flarecat_catalog.errors import FlarecatError

SPLITS = ("random", "years", "forward")
TEST_SHARE = 0.3
FOLDS = 5
# About one active region's life on the disc and its return.
SOLAR_ROTATION = pd.Timedelta(days=27)


@dataclass(frozen=True)
class Split:
    """Ascending positions of the training and test rows."""

    number: int
    train: np.ndarray
    test: np.ndarray


def random_splits(label: np.ndarray, repeats: int, seed: int) -> list[Split]:
    """Stratified 70/30 splits. More repeats add splits and leave the earlier ones alone."""
    random = np.random.default_rng(seed)
    classes = np.flatnonzero(label), np.flatnonzero(~label)
    splits = []
    for number in range(1, repeats + 1):
        tested = np.zeros(len(label), dtype=bool)
        for members in classes:
            tested[random.choice(members, round(TEST_SHARE * len(members)), replace=False)] = True
        splits.append(_split(number, ~tested, tested))
    return splits


def year_splits(time: pd.Series) -> list[Split]:
    """Split k tests the years that leave k - 1 when divided by five."""
    fold = time.dt.year.to_numpy() % FOLDS
    present = np.unique(fold)
    if len(present) < 2:
        raise FlarecatError(
            "The split 'years' needs years that differ modulo 5, and these rows have none. "
            "Use the split 'random' or 'forward'."
        )
    return [_split(int(each) + 1, fold != each, fold == each) for each in present]


def forward_splits(time: pd.Series, test_from: pd.Timestamp | None = None) -> list[Split]:
    """Test the later half of the rows in five periods, or everything from `test_from` in one.

    Each period trains on the rows up to one solar rotation before it.
    """
    if test_from is None:
        shares = np.linspace(0.5, 1, FOLDS, endpoint=False)
        starts = list(time.quantile(shares, interpolation="higher").unique())
    else:
        starts = [test_from]
    period = np.sum([time >= start for start in starts], axis=0)
    splits = [
        _split(number, (time < start - SOLAR_ROTATION).to_numpy(), period == number)
        for number, start in enumerate(starts, 1)
    ]
    if not (len(splits[0].train) and len(splits[0].test)):
        raise FlarecatError(
            f"The split 'forward' needs rows from {starts[0]:%Y-%m-%d} on, and rows over "
            f"{SOLAR_ROTATION.days} days before that. These run from {time.min():%Y-%m-%d} "
            f"to {time.max():%Y-%m-%d}."
        )
    return splits


def _split(number: int, trains: np.ndarray, tested: np.ndarray) -> Split:
    train, test = (np.flatnonzero(mask).astype(np.int32) for mask in (trains, tested))
    return Split(number, train, test)

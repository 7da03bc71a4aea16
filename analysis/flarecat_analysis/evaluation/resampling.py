"""The block bootstrap behind every interval. docs/studies.md describes it."""

import numpy as np
import pandas as pd

from flarecat_analysis.evaluation.splits import SOLAR_ROTATION

RESAMPLES = 1000
CONFIDENCE = 0.95
RESAMPLED_METRICS = ("tss", "hss", "pod", "far", "roc_auc", "average_precision", "brier_skill")
FEWEST_BLOCKS = 50
MOST_BLOCKS = 1000


def assign_blocks(time: pd.Series) -> np.ndarray:
    """Number each row's block, from 0: its solar rotation, or else a run of adjacent rows."""
    if time.notna().all():
        rotations, block = np.unique((time - time.min()) // SOLAR_ROTATION, return_inverse=True)
        if FEWEST_BLOCKS <= len(rotations) <= MOST_BLOCKS:
            return block
        blocks = FEWEST_BLOCKS if len(rotations) < FEWEST_BLOCKS else MOST_BLOCKS
    else:
        blocks = MOST_BLOCKS
    return np.arange(len(time)) * min(blocks, len(time)) // len(time)


def draw_weights(blocks: int, seed: int) -> np.ndarray:
    """How often each block (row) is drawn in each resample (column). Column 0 is the data as is."""
    draws = np.random.default_rng(seed).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)
    return np.column_stack([np.ones(blocks), draws.T]).copy(order="C")


def interval(resampled: np.ndarray) -> tuple[float, float]:
    """The percentile interval of the resamples in which a score is defined."""
    defined = np.sort(resampled[~np.isnan(resampled)])
    if not len(defined):
        return np.nan, np.nan
    tail = int(len(defined) * (1 - CONFIDENCE) / 2)
    return defined[tail], defined[-1 - tail]

"""Stretches of time. Here and in the outlook, a time is a number of hours since 1970."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from flarecat_catalog.store import Session

_ROUNDING_H = 1e-6


def hours(times: Any) -> np.ndarray:
    elapsed = np.asarray(times, "datetime64[us]") - np.datetime64(0, "s")
    return elapsed / np.timedelta64(1, "h")


@dataclass(frozen=True)
class Stretches:
    """In order, and apart. Each includes both of its ends."""

    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def union(cls, starts: np.ndarray, ends: np.ndarray) -> Self:
        order = np.argsort(starts)
        starts, ends = starts[order], np.maximum.accumulate(ends[order])
        opens = starts > np.r_[-np.inf, ends[:-1]]
        return cls(starts[opens], ends[np.roll(opens, -1)])

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        return cls.union(hours(table["start_time"]), hours(table["end_time"]))

    @classmethod
    def read(cls, session: Session, rows: str, *params: Any) -> Self:
        """`rows` is a table or view, with a condition."""
        return cls.of(session.frame(f"select start_time, end_time from {rows}", *params))

    def hours_since(self, times: np.ndarray) -> np.ndarray:
        """0 within a stretch, and infinite before the first."""
        last_end = np.r_[-np.inf, self.ends][np.searchsorted(self.starts, times, "right")]
        return (times - last_end).clip(0)

    def touch(self, since: np.ndarray, until: np.ndarray) -> np.ndarray:
        """Whether a stretch has any time from `since` up to, and not including, `until`."""
        return np.r_[-np.inf, self.ends][np.searchsorted(self.starts, until)] >= since

    def cover(self, since: np.ndarray, until: np.ndarray, but_for_h: float = 0) -> np.ndarray:
        """Whether they cover the time from `since` to `until`, but for so many hours."""
        if not len(self.starts):
            return until - since <= but_for_h
        totals = (self.ends - self.starts).cumsum()
        edges = np.column_stack([self.starts, self.ends]).ravel()
        so_far = np.column_stack([np.r_[0, totals[:-1]], totals]).ravel()
        within = np.interp(until, edges, so_far) - np.interp(since, edges, so_far)
        return within >= until - since - but_for_h - _ROUNDING_H

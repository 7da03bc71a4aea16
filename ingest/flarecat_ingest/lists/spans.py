"""Stretches of time, in minutes."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np
from numpy.typing import ArrayLike

from flarecat_ingest.minutes import Floats, Mask, as_times, minute_of

_MOST_RANGES = 8


class Spans:
    """Stretches that do not touch, in order. Each includes both of its ends."""

    def __init__(self, starts: ArrayLike = (), ends: ArrayLike = (), *, bridge: float = 0) -> None:
        """Stretches that touch become one, and so do those that are less than `bridge` apart."""
        starts, ends = np.asarray(starts, float), np.asarray(ends, float)
        proper = np.flatnonzero(starts <= ends)
        order = proper[np.argsort(starts[proper], stable=True)]
        starts, reach = starts[order], np.maximum.accumulate(ends[order])
        pauses = starts[1:] - reach[:-1]
        breaks = np.flatnonzero((pauses > 0) & (pauses >= bridge))
        self.starts: Floats = np.concatenate([starts[:1], starts[breaks + 1]])
        self.ends: Floats = np.concatenate([reach[breaks], reach[-1:]])

    @classmethod
    def union(cls, several: Iterable["Spans"], *, bridge: float = 0) -> "Spans":
        several = [cls(), *several]
        starts = np.concatenate([each.starts for each in several])
        return cls(starts, np.concatenate([each.ends for each in several]), bridge=bridge)

    @classmethod
    def of_times(cls, periods: Iterable[tuple[datetime, datetime]]) -> "Spans":
        edges = np.array([[minute_of(time) for time in period] for period in periods])
        return cls(*edges.reshape(-1, 2).T)

    def widened(self, by_min: float) -> "Spans":
        """To whole minutes, so that SQL and NumPy agree on what they hold."""
        return Spans(np.floor(self.starts - by_min), np.ceil(self.ends + by_min))

    def __sub__(self, other: "Spans") -> "Spans":
        edges = np.unique(np.concatenate([self.starts, self.ends, other.starts, other.ends]))
        starts, ends = edges[:-1], edges[1:]
        kept = self.cover(starts, ends) & ~other.cover(starts, ends)
        return Spans(starts[kept], ends[kept])

    def holes(self) -> "Spans":
        return Spans(self.ends[:-1], self.starts[1:])

    def cover(self, first: Floats, last: Floats) -> Mask:
        """Which of the periods from `first` to `last` lie within one stretch."""
        ends = np.concatenate([[-np.inf], self.ends])
        return last <= ends[np.searchsorted(self.starts, first, "right")]

    def touch(self, first: Floats, last: Floats) -> Mask:
        """Which of the periods from `first` to `last` share a moment with some stretch."""
        return np.append(self.starts, np.inf)[np.searchsorted(self.ends, first)] <= last

    def hold(self, times: Floats) -> Mask:
        return self.cover(times, times)

    def sql(self, column: str) -> str:
        """`hold` as an SQL condition.

        A database can skip whole blocks of rows by a few plain ranges. Among more, it searches.
        """

        def within(first: int, stop: int) -> str:
            if stop - first > _MOST_RANGES:
                middle = (first + stop) // 2
                is_before = f"{column} < '{as_times(self.starts[middle])}'"
                before, after = within(first, middle), within(middle, stop)
                return f"case when {is_before} then {before} else {after} end"
            ranges = map(between, range(first, stop))
            return f"({' or '.join(ranges) or 'false'})"

        def between(stretch: int) -> str:
            limits = {">=": self.starts[stretch], "<=": self.ends[stretch]}.items()
            finite = [f"{column} {sign} '{as_times(at)}'" for sign, at in limits if np.isfinite(at)]
            return " and ".join(finite) or "true"

        return within(0, len(self.starts))

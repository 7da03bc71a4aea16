"""What a feature set declares. A new set is one module, and one line in registry.py."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from flarecat_catalog.store import Session


class Wanted(NamedTuple):
    columns: Collection[str]
    thermal_origin: str | None


@dataclass(frozen=True, eq=False)
class FeatureSet:
    """Columns by flare, and when each became known. No set reads a label or a proton list.

    Both functions take flares as `flare_values` gives them, and answer row for row.
    """

    columns: tuple[str, ...]
    """The columns that the set's name stands for."""
    compute: Callable[[Session, pd.DataFrame, Wanted], pd.DataFrame]
    """At least the columns wanted. NaN means unknown."""
    known_at: Callable[[pd.DataFrame], Mapping[str, pd.Series]]
    """For each column, from when it could be known. NaT means never."""
    other_columns: tuple[str, ...] = ()
    """Columns that it gives only when they are named."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """Of the columns that are not as in the view `flares`."""

    @property
    def all_columns(self) -> tuple[str, ...]:
        return (*self.columns, *self.other_columns)

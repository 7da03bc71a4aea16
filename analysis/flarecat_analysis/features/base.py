"""What a feature set declares. A new set is one module, and one line in registry.py."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from flarecat_catalog.store import Session


@dataclass(frozen=True)
class FeatureSet:
    """Columns by flare, and when they became known. No set reads a label or a proton list."""

    columns: tuple[str, ...]
    """The columns that the set's name stands for."""
    read: Callable[[Session, str | None], pd.DataFrame]
    """All its columns, indexed by flare_id, for a thermal origin. NaN or no row means unknown."""
    known_at: Callable[[Session], pd.Series]
    """By flare_id, when all its columns could have been known."""
    other_columns: tuple[str, ...] = ()
    """Columns that it gives only when they are named."""

    @property
    def all_columns(self) -> tuple[str, ...]:
        return (*self.columns, *self.other_columns)

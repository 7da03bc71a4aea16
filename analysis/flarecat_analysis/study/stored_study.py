"""A stored study as Python sees it: its frames, its tables, and what to beware of."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from flarecat_analysis.features.listed import LIST
from flarecat_analysis.features.rows import (
    ONLY_SELECTIVE_LISTS,
    coverage_warning,
    describe_population,
    gap_warning,
)
from flarecat_analysis.features.thermal import THERMAL
from flarecat_analysis.study import formats, tables
from flarecat_analysis.study.cells import Cells, cells
from flarecat_analysis.study.standings import Standings
from flarecat_analysis.study.stored_rows import read_splits, stored_rows
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.location import Server, locate
from flarecat_catalog.targets import SPE, TARGETS

FEW_CASES = 20
SHOWN = 5  # rows in a study's repr


@dataclass(frozen=True, eq=False, repr=False)
class Study(Standings):
    """A stored study. Each frame holds its rows of the view or table named."""

    catalogue: Path | Server
    """Where it is stored, whatever the working folder and $FLARECAT_DB are later."""
    record: dict[str, Any]
    """Its row in `studies`."""
    command: str
    simulated: bool
    target: str | None
    """What an event is; None for a user's own rows."""
    population: pd.DataFrame
    """`study_population`."""
    notes: pd.DataFrame
    """`study_notes`."""
    failures: pd.DataFrame
    """`study_failures`."""
    features: pd.DataFrame
    """`study_features`, by rank."""
    left_out_columns: dict[str, str]
    """Why each of the user's other columns was no feature."""

    def __repr__(self) -> str:
        table, below = self._summary()
        return "\n".join([self._heading(), formats.as_text(table).rstrip(), *below])

    def _repr_html_(self) -> str:
        table, below = self._summary()
        heading = formats.paragraphs([self._heading()])
        return heading + formats.as_html(table) + formats.paragraphs(below)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows as they were studied: what is known of each, then its features."""
        with self.reading() as session:
            return stored_rows(session, self.study_id)

    @cached_property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each split's training and test positions in `rows`, as scikit-learn's `cv` takes them."""
        with self.reading() as session:
            return [(each.train, each.test) for each in read_splits(session, self.study_id)]

    @contextmanager
    def reading(self, db: store.Database = None) -> Iterator[store.Session]:
        """Its catalogue, or a copy at `db`. It must hold this very study, not just its number."""
        place = db or self.catalogue
        with store.reading(place) as session:
            query = "select created_at, row_fingerprint from studies where study_id = $1"
            identity = self.record["created_at"], self.record["row_fingerprint"]
            if session.rows(query, self.study_id) != [identity]:
                raise FlarecatError(
                    f"{locate(place)} does not hold this study {self.study_id}: it was removed, "
                    "or that is another catalogue"
                )
            yield session

    def table(self, format: str = "table", table: str = "leaderboard") -> str:
        """A table ready to paste, as "latex", "markdown", "csv" or aligned text.

        `table` is "leaderboard", "differences", "warning", "importances", "published" or "methods".
        """
        numbers = tables.required_numbers(self, table, folded=format != "csv")
        target = TARGETS[self.target].description if self.target else self.specification["label"]
        caption = [
            f"{self._heading()}. Target: {target}.",
            f"Features: {', '.join(self.features['feature'])}.",
            *tables.explanation(self, table),
            *self.cautions(),
        ]
        return formats.formatted(numbers, format, " ".join(caption))

    def cautions(self) -> list[str]:
        """What a reader must know before trusting the scores."""
        cautions = [*self.notes.loc[self.notes["is_caution"], "note"], self.bias()]
        if self.specification["include_selective"]:
            cautions.append("Flares that were listed for what they caused flatter every score.")
        parting = np.isclose((self.features["roc_auc"] - 0.5).abs(), 0.5, rtol=0, atol=1e-12)
        for name in self.features.loc[parting, "feature"]:
            cautions.append(f"{name} alone parts the classes. Does it give the label away?")
        if self.specification["feature_sets"] and self.leaderboard["feature_set"].isna().all():
            cautions.append(
                "The feature sets were not compared, since these methods choose their own inputs. "
                "Add a method such as logistic."
            )
        cautions.append(self._caution_on_intervals())
        for method, failed in self.failures.groupby("method"):
            first = failed.iloc[0]
            cautions.append(
                f"{method} failed on {len(failed)} of the splits. "
                f"{first['failure'].rstrip('.')}. {first['remedy']}"
            )
        return [caution for caution in cautions if caution]

    def bias(self) -> str | None:
        """Words of warning if the features are known mostly for one class."""
        known = self.features.set_index("feature")
        if self.specification["thermal_origin"]:
            # Its timings are missing for want of a measurement, though the lists have them.
            known = known.drop(set(LIST.columns) & set(THERMAL.columns), errors="ignore")
        by_feature = gap_warning(known, self.population)
        return " ".join(filter(None, [coverage_warning(self.population), by_feature])) or None

    def describe_population(self) -> str:
        """The rows and the user's columns that were used and left out, and the rows' groups."""
        sentences = [describe_population(self.population)]
        if ONLY_SELECTIVE_LISTS in set(self.population["reason"]):
            sentences.append(
                "Flares that are listed only for what they caused would flatter every score; "
                "--include-selective keeps them."
            )
        sentences += self.remarks()
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out_columns.items():
            by_reason.setdefault(reason, []).append(name)
        if by_reason:
            groups = [f"{', '.join(names)} ({reason})" for reason, names in by_reason.items()]
            sentences.append(f"Columns left out: {'; '.join(groups)}.")
        return " ".join(sentences)

    def remarks(self) -> list[str]:
        """The notes that are no cautions, such as how the rows were labelled and grouped."""
        if self.notes.empty and (positive := self.specification["positive"]):
            return [f"A row is positive if {self.specification['label']} is {positive}."]
        return list(self.notes.loc[~self.notes["is_caution"], "note"])

    def title(self) -> str:
        simulated = " of a simulated Sun" if self.simulated else ""
        target = "" if self.target in (None, SPE.name) else f", target {self.target}"
        return f"Study {self.study_id}{simulated}{target}"

    def _caution_on_intervals(self) -> str | None:
        cases = self.leaderboard["independent_cases"].dropna()
        if cases.empty:
            return (
                "An earlier flarecat stored this study, and its intervals are too narrow. "
                f"`flarecat study --again {self.study_id}` measures them anew."
            )
        if cases.max() < FEW_CASES:
            count = round(cases.max())
            return (
                f"The tested rows of the rarer class amount to only {count} independent "
                f"case{'' if count == 1 else 's'}, so the intervals are wide and rough."
            )
        return None

    def _heading(self) -> str:
        return (
            f"{self.title()}: {self.record['row_count']:,} rows, "
            f"{self.record['positives']:,} positive, split {self.record['split_kind']}"
        )

    def _summary(self) -> tuple[Cells, list[str]]:
        """The leaders' table, and the lines below it."""
        board = tables.numbers(self, "leaderboard").drop(columns=["brier_skill", "pod", "far"])
        below = [f"and {len(board) - SHOWN} more in .leaderboard"] if len(board) > SHOWN else []
        if self.left_out_columns:
            names = textwrap.shorten(", ".join(self.left_out_columns), 200, placeholder=" ...")
            below.append(f"Columns left out: {names}. See .left_out_columns for why.")
        return cells(board[:SHOWN]), [*below, *self.cautions()]

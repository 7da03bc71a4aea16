"""A stored study's results, and who leads by them."""

import ast
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from flarecat_analysis.evaluation.intervals import ERROR_RATE
from flarecat_analysis.study.published import PUBLISHED
from flarecat_catalog.errors import FlarecatError, UsageError

HEADLINE_METRICS = ("tss", "hss", "average_precision", "brier_skill")
# The methods that take no notice of the features.
FLUX_THRESHOLD, CLIMATOLOGY = "flux-threshold", "climatology"
REFERENCES = FLUX_THRESHOLD, CLIMATOLOGY
# In `comparisons`, the mean score of the methods that ran on a feature set.
MEAN_ON_SET = "mean of the methods [{}]"


@dataclass(frozen=True, eq=False, repr=False)
class Standings:
    """Each frame holds the study's rows of the view or table named."""

    study_id: int
    specification: dict[str, Any]
    papers_rows: bool
    """Whether the rows, features and labels are exactly those of O'Keefe et al. 2022."""
    like_papers_rows: bool
    """Whether they are the paper's ten features from a table like the paper's, without times."""
    leaderboard: pd.DataFrame
    """`leaderboard`, best TSS first. Then come the `later` methods, then those that failed."""
    comparisons: pd.DataFrame
    """`comparisons`."""
    importances: pd.DataFrame
    """`study_importances`, each method's most important feature first."""
    tested_events: int
    early_events: pd.Series
    """By method, how many tested events had begun before its inputs could be known."""
    later: list[str]
    """The methods whose inputs are known later than the others'. They are not ranked with them."""
    bars_winner: bool
    """Whether the rows are unfit to tell any methods apart. A caution then says why."""

    def definition(self, method: str) -> str:
        """The built-in method behind a name that was given to the study, without its parameters."""
        return built_in_method(self.specification, method)

    def parameter(self, method: str, name: str) -> Any:
        """A built-in method's parameter, or None if it has no such."""
        stored = self.specification["methods"][method]["parameters"]
        return ast.literal_eval(stored.get(name, "None"))

    @property
    def forecasters(self) -> list[str]:
        methods = self.specification["methods"]
        return [name for name in methods if self.definition(name).startswith("forecaster")]

    def temperature_pairs(self) -> list[tuple[str, str]]:
        """Each forecaster without temperatures, after the first of its stage that has them."""
        has_them = {name: self.parameter(name, "temperature") for name in self.forecasters}
        stage = {name: self.parameter(name, "stage") for name in has_them}
        first = {stage[name]: name for name in reversed(has_them) if has_them[name]}
        without = [name for name in has_them if has_them[name] is False and stage[name] in first]
        return [(first[stage[name]], name) for name in without]

    def published(self) -> pd.DataFrame:
        """The paper's figures for the methods that are its own; empty for rows unlike its own."""
        methods = self.specification["methods"]
        same = [name for name, method in methods.items() if method["definition"] == name]
        return PUBLISHED[PUBLISHED.index.isin(same) & (self.papers_rows or self.like_papers_rows)]

    def describe_published(self) -> str:
        """How far the published figures can be compared with this study's."""
        rows = (
            "These are the rows of O'Keefe et al. 2022."
            if self.papers_rows
            else "This table is laid out like that of O'Keefe et al. 2022, which has 24,797 rows "
            "and 76 events, but it may hold other flares."
        )
        return f"{rows} The paper used one unstratified split, so expect differences."

    def best(self, metric: str = "tss") -> str:
        """The method with the best `metric`, as it was named to the study. See also `ties`."""
        if not (ranked := self.ranking(metric)):
            raise FlarecatError(f"no method of study {self.study_id} has a {metric} on every split")
        return self.leaderboard.set_index("method").loc[ranked[0], "base_method"]

    def ranking(self, metric: str) -> list[str]:
        """The methods that completed every split and are not `later`, best first."""
        if f"{metric}_low" not in self.leaderboard:
            raise UsageError(f"{metric} has no interval, so methods are not compared on it")
        board = self.leaderboard[self.leaderboard["failed_splits"] == 0].dropna(subset=metric)
        ranked = board.sort_values(metric, ascending=metric == "far", kind="stable")["method"]
        return [method for method in ranked if method not in self.later]

    def ties(self, metric: str) -> list[str]:
        """The leader in `metric`, then the methods that cannot be told apart from it.

        The leader was picked by its score, so the 5% is shared among its rivals (Bonferroni).
        """
        ranked = self.ranking(metric)
        rivals = len(self.alike.keys() & ranked) - 1
        if rivals < 1 or self.bars_winner:
            return ranked
        pairs = self.comparisons[self.comparisons["metric"] == metric]
        pairs = pairs[(pairs["method"] == ranked[0]) & pairs["distinguishable"]]
        behind = set(pairs.loc[_p_values(pairs) < ERROR_RATE / rivals, "other_method"])
        return [method for method in ranked if method not in behind]

    @cached_property
    def alike(self) -> dict[str, list[str]]:
        """The methods that share a row of the tables, by the first of them.

        Their results are identical to three places.
        """
        shown = self.leaderboard.filter(regex="^(tss|hss|average_p|brier_skill|pod|far|median)")
        rows: dict[object, list[str]] = {}
        for row, numbers in zip(self.leaderboard.itertuples(), shown.to_numpy(float), strict=True):
            rounded = tuple(f"{each:z.3f}" for each in numbers)
            results = rounded, row.method in self.later, self.early_events.get(row.method)
            rows.setdefault(row.method if row.failed_splits else results, []).append(row.method)
        return {names[0]: names for names in rows.values()}


def built_in_method(specification: dict[str, Any], method: str) -> str:
    return specification["methods"][method]["definition"].partition(":")[0]


def _p_values(pairs: pd.DataFrame) -> pd.Series:
    """Where an earlier version stored none, they are read off the interval as if it were normal."""
    error = (pairs["difference_high"] - pairs["difference_low"]) / 2 / ndtri(1 - ERROR_RATE / 2)
    return pairs["p_value"].astype(float).fillna(2 * ndtr(-np.abs(pairs["difference"]) / error))

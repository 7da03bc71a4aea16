"""What the report reads about one study, each part once and only when it is asked for."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from flarecat_analysis.report.published import PUBLISHED
from flarecat_analysis.study.results import Study, read_rows, read_study
from flarecat_catalog.errors import UsageError
from flarecat_catalog.store import Session

FLUX_THRESHOLD, CLIMATOLOGY = "flux-threshold", "climatology"
HEADLINE_METRICS = ("tss", "hss", "average_precision", "brier_skill")
MOST_CURVES = 6

# Equal to counting in `predictions`, and faster: only the few positives need a join, and the calls
# at a fit's usual probability, which are not stored, are counted by subtraction.
_TALLIES = """
    with fits as (
        select * from study_fits where study_id = $1 and failure is null and method in ({methods})
    ), stored as (
        select fit_number, probability, count(*) as calls, 0 as positives
        from study_calls where study_id = $1 and fit_number in (select fit_number from fits)
        group by 1, 2
        union all
        select fit_number, probability, 0, count(*)
        from study_calls join study_rows using (study_id, row_number)
        where study_id = $1 and label
        group by 1, 2
    )
    select method, probability, cast(sum(positives) as bigint) as positives,
        cast(sum(calls - positives) as bigint) as negatives
    from (
        select method, probability, calls, positives from stored join fits using (fit_number)
        union all
        select method, usual_probability, tp + fn + fp + tn, tp + fn from fits
        union all
        select method, usual_probability, -calls, -positives
        from stored join fits using (fit_number)
    ) parts
    group by 1, 2
    having sum(calls) > 0
    order by 2 desc
"""


class Evidence:
    """One study in an open catalogue. With `methods`, the figures show those alone."""

    def __init__(
        self, session: Session, study: Study | int | None, methods: Sequence[str] | None = None
    ) -> None:
        self.session = session
        self.study = read_study(session, study.study_id if isinstance(study, Study) else study)
        self.board = self.study.leaderboard.set_index("method")
        self._chosen = methods is not None
        if methods is not None:
            names = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
            if not names or not set(names) <= set(self.board.index):
                raise UsageError(
                    f"methods={methods!r}: choose from study {self.study.study_id}'s methods, "
                    f"which are {', '.join(self.board.index)}"
                )
            self.board = self.board.loc[names]
        self.scored = self.board[self.board["scored_splits"] > 0]
        self.of_query = self.study.specification["query"] is not None
        self.class_names = ("Negative", "Positive") if self.of_query else ("No SPE", "SPE")
        self._calls: dict[str, pd.DataFrame] = {}

    def frame(self, sql: str, *params: Any) -> pd.DataFrame:
        """The result of a query whose $1 is the study's id."""
        return self.session.frame(sql, self.study.study_id, *params)

    def definition(self, method: str) -> str:
        """The built-in method behind a name, without its parameters."""
        return self.study.specification["methods"][method]["definition"].partition(":")[0]

    def uses(self, word: str) -> bool:
        """Whether any method's definition has this word, as `edge-pruned-balanced` has `edge`."""
        methods = self.study.specification["methods"].values()
        pattern = rf"(^|[-+]){word}($|[:+]|-(?!forest|smote))"
        return any(re.search(pattern, each["definition"]) for each in methods)

    def leader(self, metric: str) -> str | None:
        """The best of the shown methods that are ranked."""
        ranked = self.board[self.board["failed_splits"] == 0].dropna(subset=["tss", metric])
        return ranked[metric].idxmax() if len(ranked) else None

    def flux_threshold(self, metric: str) -> str | None:
        """The study's best flux threshold in `metric`."""
        named = self.board[[self.definition(name) == FLUX_THRESHOLD for name in self.board.index]]
        ranked = named.sort_values(["failed_splits", metric], ascending=[True, False])
        return ranked.index[0] if len(ranked) else None

    @cached_property
    def ties(self) -> dict[str, list[str]]:
        """Each score's leader and its rivals. Test rows of one class give no TSS, and rank none."""
        return {m: self.study.ties(m) if self.leader(m) else [] for m in HEADLINE_METRICS}

    @cached_property
    def record(self) -> dict[str, Any]:
        """The study's row in `studies`."""
        (record,) = self.frame("select * from studies where study_id = $1").to_dict("records")
        return record | {"package_versions": json.loads(record["package_versions"])}

    @cached_property
    def published(self) -> pd.DataFrame:
        """The paper's figures for the shown methods; empty unless the rows are the paper's."""
        definitions = self.study.specification["methods"]
        same = [name for name in self.scored.index if definitions[name]["definition"] == name]
        return PUBLISHED[PUBLISHED.index.isin(same) & self.record["papers_rows"]]

    @cached_property
    def rows_and_features(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return read_rows(self.session, self.study.study_id)

    @cached_property
    def feature_ranking(self) -> pd.DataFrame:
        return self.frame('select * from study_features where study_id = $1 order by "rank"')

    @cached_property
    def fits(self) -> pd.DataFrame:
        return self.frame("select * from scores where study_id = $1")

    @cached_property
    def curve_methods(self) -> list[str]:
        """As many methods as one figure can tell apart: the leaders and the reference first."""
        ranking = self.scored.dropna(subset="roc_auc").index
        if self._chosen:
            return list(ranking)
        first = [*map(self.leader, HEADLINE_METRICS), self.flux_threshold("tss")]
        rivals = [name for name in ranking if self.definition(name) != CLIMATOLOGY]
        # Methods that score alike would draw one curve twice.
        distinct = self.scored.loc[rivals].drop_duplicates(["roc_auc", "brier"]).index
        wanted = list(dict.fromkeys(name for name in (*first, *distinct) if name in rivals))
        return [name for name in rivals if name in wanted[:MOST_CURVES]]

    @cached_property
    def tallies(self) -> dict[str, pd.DataFrame]:
        """For each curve, the positives and negatives at each probability, highest first."""
        names = ", ".join(f"${place + 2}" for place in range(len(self.curve_methods)))
        query = _TALLIES.format(methods=names)
        return dict(list(self.frame(query, *self.curve_methods).groupby("method")))

    def calls(self, method: str) -> pd.DataFrame:
        """The tested positives and the rows ever warned of, with how often `method` warned."""
        query = """
            select row_number, count(*) as tests, count(*) filter (where predicted) as warnings,
                avg(probability) as probability
            from predictions where study_id = $1 and method = $2
            group by row_number having bool_or(label or predicted) order by row_number"""
        if method not in self._calls:
            calls = self.frame(query, method).set_index("row_number")
            self._calls[method] = calls.join(self.rows_and_features[0])
        return self._calls[method]

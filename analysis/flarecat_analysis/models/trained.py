"""A stored model as users hold it: fitted, and able to predict for new rows."""

import html
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.flare_values import ERUPTION_VALUES, given_flares
from flarecat_analysis.features.forecaster import FORECASTER
from flarecat_analysis.features.registry import catalogue_columns, flare_inputs
from flarecat_analysis.models.method_model import MethodModel, RowPredictions
from flarecat_analysis.models.staged import StagedModel
from flarecat_analysis.outlook.model import OutlookModel
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError

NewRows: TypeAlias = pd.DataFrame | Mapping[str, Any] | np.ndarray


class Thresholds(NamedTuple):
    """The columns of `model_thresholds` for one target at one stage."""

    threshold: float | None
    sensitive_threshold: float | None
    base_rate: float


@dataclass(frozen=True, repr=False)
class Trained:
    """A row of `models`, which describes the fields, with the fitted model that it holds."""

    model_id: int
    method: str
    target: str | None
    needs: str | None
    training_filter: str | None
    row_count: int
    positives: int
    first_time: datetime | None
    last_time: datetime | None
    row_fingerprint: str
    threshold: float | None
    sensitive_threshold: float | None
    simulated: bool
    content_sha256: str | None
    source_dates: str | None
    model: StagedModel | MethodModel
    thresholds: dict[tuple[str, str], Thresholds]
    """By target and stage. Empty for a model of the user's own rows."""
    outlook: OutlookModel | None = None
    """For the next 24 hours. Only a forecaster of `spe` with enough events has one."""
    db: store.Database = field(default=None, compare=False)
    """Where the forecaster finds the flares that came before a new one."""

    @property
    def classes_(self) -> np.ndarray:
        return np.array([0, 1])

    @property
    def estimator(self) -> Any:
        """The fitted scikit-learn estimator; for the forecaster, its coefficients by stage."""
        return self.model.estimator if isinstance(self.model, MethodModel) else self.model

    def predict_proba(self, rows: NewRows) -> np.ndarray:
        """For each row, the probabilities of no and of yes. Nothing is stored.

        Columns are found by name. For a model of flares, they are those of the view `flares`.
        """
        probability = self.predictions(rows).probability
        return np.column_stack([1 - probability, probability])

    def predict(self, rows: NewRows) -> np.ndarray:
        """For each row, 1 if the model says yes, else 0."""
        return self.predictions(rows).says_yes.astype(int)

    def predictions(self, rows: NewRows) -> RowPredictions:
        table = self._as_table(rows)
        if self.target:
            with store.reading(self.db) as session:
                table = self.given_inputs(session, table)
        if isinstance(self.model, MethodModel):
            return self.model.predictions(table)
        assert self.target
        probability = self.model.probability(table, self.target)
        limits = self.limits(self.target, self.model.stage_of(table))
        return RowPredictions(probability, probability > limits["threshold"].to_numpy())

    def given_inputs(
        self, session: store.Session, table: pd.DataFrame, extra: FeatureSet | None = None
    ) -> pd.DataFrame:
        """The inputs of flares that the user gives, without those that the table cannot yield."""
        table, flares = table.reset_index(drop=True), given_flares(table)
        brought = []  # Another method takes a column as it is given, even one such as `flux`.
        if isinstance(self.model, MethodModel):
            brought = [n for n in self.model.features if n in table and n not in ERUPTION_VALUES]
        computable = [*catalogue_columns(), *(extra.all_columns if extra else ())]
        wanted = [n for n in self.model.features if n in computable and n not in brought]
        if isinstance(self.model, StagedModel) and not self.model.uses_temperature:
            wanted.remove("relative_temperature")  # To compute it is to say how it was judged.
        if not wanted:
            return table[brought]
        if set(wanted) & set(FORECASTER.all_columns):
            for name in ("start_time", "peak_flux_wm2"):
                if len(lacking := flares.index[flares[name].isna()]):
                    raise UsageError(f"a flare needs a {name}, and row {lacking[0] + 1} has none")
        inputs = flare_inputs(session, flares, wanted, extra=extra)
        absent = [n for n in wanted if n not in table and len(table) and not inputs[n].count()]
        inputs = inputs.drop(columns=[n for n in absent if n in self.model.required])
        return inputs.join(table[brought])

    def why_tmax_is_unused(self, inputs: pd.DataFrame) -> str | None:
        """For the inputs of one flare that has a temperature."""
        if isinstance(self.model, MethodModel):
            is_taken = {"tmax_mk", "temperature", "relative_temperature"} & set(self.model.features)
            return None if is_taken else "it is not among the model's features"
        if not self.model.uses_temperature:
            return "the model needs training on temperatures; run `flarecat derive` and `train`"
        if inputs["relative_temperature"].isna().all():
            return "it counts from M1, once the catalogue has the temperatures of earlier flares"
        return None

    def limits(self, target: str, stages: np.ndarray) -> pd.DataFrame:
        """A row of `Thresholds` for each of `stages`."""
        limits = [self.thresholds[target, stage] for stage in stages]
        return pd.DataFrame(limits, columns=Thresholds._fields, dtype=float)

    def __repr__(self) -> str:
        counts = f"{self.row_count:,} rows, {self.positives:,} positive"
        return f"<Model {self.model_id}: {self._method_and_target(60)}, {counts}>"

    def __str__(self) -> str:
        name = f"Model {self.model_id}{' of a simulated Sun' if self.simulated else ''}"
        counts = f"{self.row_count:,} {'flares' if self.target else 'rows'}"
        counts += f" ({self.positives:,} positive)"
        if self.first_time:
            counts += f" from {self.first_time:%Y-%m-%d} to {self.last_time:%Y-%m-%d}"
        first = f"{name}: {self._method_and_target(80)}, trained on {counts}."
        outlook = ["It has an outlook for the next 24 hours."] if self.outlook else []
        return "\n".join([first, *self._what_it_takes(), *self._where_it_warns(), *outlook])

    def _repr_html_(self) -> str:
        return "".join(f"<p>{html.escape(line)}</p>" for line in str(self).splitlines())

    def _method_and_target(self, width: int) -> str:
        method = textwrap.shorten(self.method, width, placeholder="...")
        return f"{method} for {self.target}" if self.target else method

    def _what_it_takes(self) -> list[str]:
        if isinstance(self.model, StagedModel):
            others = [target for target in self.model.models if target != self.target]
            return [f"It also forecasts {', '.join(others)}."] if others else []
        features = textwrap.shorten(", ".join(self.model.features), 200, placeholder=" ...")
        meaning = f" Yes means {self.model.positive!r}." if self.model.positive else ""
        return [f"Features: {features}.{meaning}"]

    def _where_it_warns(self) -> list[str]:
        if self.threshold and not self.target:
            return [f"It says yes above probability {self.threshold:.2g}."]
        return [
            f"At the {stage} stage it warns above probability {limits.threshold:.2g}, "
            f"or {limits.sensitive_threshold:.2g} when sensitive."
            for (target, stage), limits in self.thresholds.items()
            if target == self.target and limits.threshold and limits.sensitive_threshold
        ]

    def _as_table(self, rows: NewRows) -> pd.DataFrame:
        if isinstance(rows, Mapping | pd.Series):
            is_one_row = all(pd.api.types.is_scalar(value) for _, value in rows.items())
            return pd.DataFrame([rows] if is_one_row else rows)
        if isinstance(rows, pd.DataFrame):
            return rows
        names = self.model.features if isinstance(self.model, MethodModel) else None
        if not names or np.shape(rows)[1:] != (len(names),):
            raise UsageError("give the rows as a DataFrame, whose columns are found by name")
        return pd.DataFrame(rows, columns=names)

"""Fit any method but the forecaster, and check that it can be stored."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from flarecat_analysis.features import registry
from flarecat_analysis.features.columns import is_category
from flarecat_analysis.features.listed import LIST
from flarecat_analysis.features.thermal import ADOPTED
from flarecat_analysis.methods.fitting import fit_method
from flarecat_analysis.methods.naming import Method
from flarecat_analysis.models.fitting import ModelToStore, cannot_fit
from flarecat_analysis.models.method_model import MethodModel
from flarecat_analysis.models.trained import Thresholds
from flarecat_analysis.study.experiment import one_thread
from flarecat_analysis.study.given_tables import TableLike
from flarecat_analysis.study.preparation import prepare
from flarecat_analysis.study.specification import Specification
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.stages import STAGES, Stage
from flarecat_catalog.targets import SPE

_ROWS_CHECKED = 200


def fit_other_method(
    db: store.Database,
    spec: Specification,
    method: Method,
    table: TableLike | None = None,
    extra: TableLike | None = None,
    *,
    calibrate: bool,
) -> ModelToStore:
    prepared = prepare(db, spec, [method], table, extra)
    spec, rows = prepared.selection.specification, prepared.selection.rows
    inputs = prepared.entries[0].inputs.columns
    try:
        with one_thread():
            estimator = fit_method(
                method,
                inputs,
                rows.label,
                groups=rows.groups,
                times=rows.facts["time"],
                seed=spec.seed % 2**32,
                calibrate=calibrate,
            )
    except Exception as error:  # Any estimator may fail in any way.
        raise cannot_fit(error, rows) from None
    features = list(inputs)
    described: dict[str, Any] = {
        "features": features,
        "categories": [name for name in features if is_category(inputs[name])],
        "required": [name for name in features if inputs[name].notna().all()],
        "stage": _stage_of(features),
        "thermal_origin": ADOPTED if prepared.selection.timeless_table else spec.thermal_origin,
        "positive": rows.positive_value,
    }
    text, own_types = _stored_form(MethodModel(estimator, **described), inputs[:_ROWS_CHECKED])
    calibrated = calibrate or bool(method.calibration) or method.learner.calibrated
    thresholds = _method_thresholds(estimator, inputs, rows.label.mean(), calibrated)
    needs = [f"trust in {', '.join(own_types)}"] if own_types else []
    if spec.of_users_rows:
        needs.append("rows of your own")
    elif beyond := [name for name in features if name not in LIST.columns]:
        needs.append(", ".join(beyond))
    key = (spec.target or SPE.name, described["stage"])
    rows = replace(rows, features=inputs)
    return ModelToStore(
        spec, rows, {"method": described}, {key: thresholds}, prepared.info, text, own_types, needs
    )


def _stage_of(features: Sequence[str]) -> Stage:
    """The first stage that knows all that they say of a flare's eruption."""
    of_stages = set(features) & set(registry.stage_columns(STAGES[-1]))
    return next(stage for stage in STAGES if of_stages <= set(registry.stage_columns(stage)))


def _method_thresholds(
    estimator: Any, inputs: pd.DataFrame, base_rate: float, calibrated: bool
) -> Thresholds:
    """A calibrated probability has its best TSS at the base rate."""
    probability, says_yes = estimator.predict_proba(inputs)[:, 1], estimator.predict(inputs) == 1
    candidates = [each for each in (estimator.threshold_, 0.5) if each is not None]
    if says_yes.any() and not says_yes.all():
        candidates.append((probability[says_yes].min() + probability[~says_yes].max()) / 2)
    cuts = [float(each) for each in candidates if np.array_equal(probability > each, says_yes)]
    threshold = cuts[0] if cuts else None
    sensitive = min(base_rate, threshold or 1) if calibrated else threshold
    return Thresholds(threshold, sensitive, base_rate)


def _stored_form(model: MethodModel, rows: pd.DataFrame) -> tuple[str, list[str]]:
    """Refuses an estimator that would not load again, or would then predict otherwise."""
    from flarecat_analysis.models.safe_format import from_text, to_text

    try:
        text, own_types = to_text(model.estimator)
        loaded = replace(model, estimator=from_text(text, own_types))
        expected = model.predictions(rows).probability
        if not np.allclose(loaded.predictions(rows).probability, expected):
            raise FlarecatError("its predictions for the same rows differ after loading")
    except (FlarecatError, AttributeError, TypeError) as error:
        raise FlarecatError(
            f"the model was not stored: {error}. Its classes and functions must be defined at the "
            "top of a module, so none may be a lambda."
        ) from None
    return text, own_types

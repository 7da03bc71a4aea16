"""A stored model's forecasts for flares, as rows for `issued_forecasts`."""

from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from flarecat_analysis.features.flare_values import ERUPTION_VALUES, FLARE_VALUES
from flarecat_analysis.features.temperature import latest_tmax
from flarecat_analysis.models.evidence import has_evidence
from flarecat_analysis.models.explanation import moved_by
from flarecat_analysis.models.method_model import MethodModel
from flarecat_analysis.models.scope import TRAINING_FLARES
from flarecat_analysis.models.staged import OTHER_TARGETS, StagedModel
from flarecat_analysis.models.trained import Trained
from flarecat_catalog.stages import STAGES
from flarecat_catalog.store import Session

# What a forecast may or may not have, depending on its model and its stage.
OPTIONAL = {
    "uncertainty": "float64",
    **{f"probability_{target}": "float64" for target in OTHER_TARGETS},
    "moved_by": "str",
    "missing_inputs": "str",
    "relative_temperature": "float64",
    **{f"{stage}_probability": "float64" for stage in STAGES},
    **{f"{stage}_warning": "boolean" for stage in STAGES},
}


def predict_flares(
    trained: Trained, target: str, flares: pd.DataFrame, inputs: pd.DataFrame
) -> pd.DataFrame:
    """A row for each flare."""
    if isinstance(trained.model, StagedModel):
        columns = _of_forecaster(trained, trained.model, target, inputs)
    else:
        columns = _of_method(trained.model, inputs)
    sensitive = trained.limits(target, columns["stage"])["sensitive_threshold"].to_numpy()
    columns = {
        "flare_id": flares["flare_id"].array,
        "target": target,
        **dict.fromkeys(OPTIONAL),
        **columns,
        "sensitive_warning": columns["warning"] | (columns["probability"] > sensitive),
        **{name: flares[name].array for name in (*FLARE_VALUES, *ERUPTION_VALUES)},
        **{name: values.array for name, values in latest_tmax(flares).items()},
    }
    return pd.DataFrame(columns).astype(OPTIONAL)


def is_revision(made: pd.DataFrame, before: pd.DataFrame) -> np.ndarray:
    """Row by row, whether the stage differs, or the probability does by more than rounding."""
    same = np.isclose(made["probability"], before["probability"].astype(float), rtol=1e-9, atol=0)
    return ~same | (made["stage"].to_numpy() != before["stage"].to_numpy())


def unissued_forecasts(
    session: Session,
    trained: Trained,
    target: str,
    made: pd.DataFrame,
    as_of: datetime | np.ndarray,
) -> pd.DataFrame:
    """Forecasts made as of past times, with the columns of `forecasts` that apply to them."""
    trained_on = session.frame(TRAINING_FLARES, trained.model_id)["current_id"]
    limits = trained.limits(target, made["stage"].to_numpy())
    shown = made.drop(columns=[f"{stage}_warning" for stage in STAGES]).assign(
        model_id=trained.model_id,
        as_of=as_of,
        trained_on=made["flare_id"].isin(trained_on).to_numpy(bool),
        threshold=limits["threshold"],
        sensitive_threshold=limits["sensitive_threshold"],
        simulated=trained.simulated,
        new=False,
    )
    first = ["model_id", "flare_id", "as_of", "start_time", "goes_class", "target", "stage"]
    return shown[list(dict.fromkeys([*first, "probability", "warning", *shown]))]


def _of_forecaster(
    trained: Trained, model: StagedModel, target: str, inputs: pd.DataFrame
) -> dict[str, Any]:
    stage, by_target = model.stage_of(inputs), model.probabilities(inputs)
    probability = by_target[target][model.stages[-1]]
    columns: dict[str, Any] = {"stage": stage}
    for each, so_far in by_target[target].items():
        unreached = ~has_evidence(inputs, each)
        warns = so_far > trained.thresholds[target, each].threshold
        columns[f"{each}_probability"] = np.where(unreached, np.nan, so_far)
        columns[f"{each}_warning"] = pd.arrays.BooleanArray(warns, unreached)
    for other in set(OTHER_TARGETS) & set(by_target):
        columns[f"probability_{other}"] = by_target[other][model.stages[-1]]
    if model.uses_temperature:
        columns["relative_temperature"] = inputs["relative_temperature"].to_numpy()
    base_rate = trained.thresholds[target, "flare"].base_rate
    return columns | {
        "probability": probability,
        "warning": probability > trained.limits(target, stage)["threshold"].to_numpy(),
        "uncertainty": model.uncertainty(inputs, target),
        "moved_by": moved_by(model, inputs, target, base_rate),
        "missing_inputs": names_where(model.missing(inputs)),
    }


def _of_method(model: MethodModel, inputs: pd.DataFrame) -> dict[str, Any]:
    probability, warning = model.predictions(inputs)
    return {
        "stage": np.full(len(inputs), model.stage, object),
        "probability": probability,
        "warning": warning,
        f"{model.stage}_probability": probability,
        f"{model.stage}_warning": warning,
        "missing_inputs": names_where(inputs[model.features].isna()),
    }


def names_where(flags: pd.DataFrame) -> list[str | None]:
    names = list(flags)
    return [",".join(compress(names, row)) or None for row in flags.to_numpy().tolist()]

"""Fit the two kinds of model, and give all that is stored of each."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from flarecat_analysis.features import registry
from flarecat_analysis.features.columns import is_category
from flarecat_analysis.features.flares import labelled_flares, settled_labels
from flarecat_analysis.features.listed import LIST
from flarecat_analysis.features.rows import (
    Rows,
    describe_population,
    require_both_classes,
    select_rows,
)
from flarecat_analysis.features.thermal import ADOPTED
from flarecat_analysis.methods.fitting import fit_method
from flarecat_analysis.methods.naming import Method
from flarecat_analysis.models.estimator import best_thresholds
from flarecat_analysis.models.method_model import MethodModel
from flarecat_analysis.models.outlook_fitting import OutlookTraining
from flarecat_analysis.models.outlook_steps import flares_bearing_on
from flarecat_analysis.models.staged import FEWEST_EVENTS, OTHER_TARGETS, StagedModel
from flarecat_analysis.models.trained import Thresholds
from flarecat_analysis.study.experiment import one_thread
from flarecat_analysis.study.given_tables import TableLike
from flarecat_analysis.study.preparation import prepare
from flarecat_analysis.study.specification import Specification
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.info import CatalogInfo, read_info
from flarecat_catalog.progress import log
from flarecat_catalog.stages import STAGES, Stage, stages_up_to
from flarecat_catalog.targets import SPE, TARGETS

_ROWS_CHECKED = 200


@dataclass(frozen=True)
class ModelToStore:
    specification: Specification
    rows: Rows
    """With the columns that it was fitted on."""
    parameters: dict[str, Any]
    thresholds: dict[tuple[str, Stage], Thresholds]
    """By target and stage, starting with its own target's first stage."""
    info: CatalogInfo
    skops_base64: str | None = None
    own_types: Sequence[str] = ()
    """The types in it that loading needs trust for."""
    needs: list[str] = field(default_factory=list)


def fit_forecaster(db: store.Database, spec: Specification, method: Method) -> ModelToStore:
    """It has all three stages, unless the method's name stops it at one."""
    own_inputs = "features", "extra", "gaps", "thermal_origin", "query", "rows"
    spec.refuse("goes with another --method: the forecaster reads its own inputs", *own_inputs)
    if method.calibration:
        raise UsageError("the forecaster is calibrated as it is")
    last_stage: Stage = method.estimator.stage if "stage" in method.definition else "cme"
    rows, labels, for_outlook, info = _read_for_forecaster(db, spec)
    inputs, target = method.estimator.heeded(rows.features), spec.target or SPE.name
    with one_thread():
        try:
            model = StagedModel.fit(inputs, labels, last_stage)
        except ValueError as error:
            raise _cannot_fit(error, rows) from None
        best = best_thresholds(model, inputs, labels.values(), method.estimator.goal, "tss")
        thresholds = {
            (name, stage): Thresholds(plain, sensitive, float(np.nanmean(labels[name])))
            for (name, stage), (plain, sensitive) in best.items()
        }
        outlook = for_outlook.fit(inputs, labels[target], last_stage) if for_outlook else None
    for stage in [each for each in stages_up_to(last_stage) if each not in model.stages]:
        log.info(
            "It has no %s stage, which needs %d events with that evidence.", stage, FEWEST_EVENTS
        )
    parameters = {"forecaster": asdict(model)["models"], "outlook": outlook and asdict(outlook)}
    return ModelToStore(spec, replace(rows, features=inputs), parameters, thresholds, info)


def _read_for_forecaster(
    db: store.Database, spec: Specification
) -> tuple[Rows, dict[str, np.ndarray], OutlookTraining | None, CatalogInfo]:
    """The rows with all its inputs, their labels by target, and what its outlook learns from."""
    target = TARGETS[spec.target or SPE.name]
    with store.reading(db) as session:
        labelled, unwanted = labelled_flares(session, target, spec.where, spec.labels)
        rows = select_rows(labelled, labelled[["peak_flux_wm2"]], unwanted)
        require_both_classes(rows)
        info, ids = read_info(session), rows.facts["flare_id"].astype("int64")
        flares = flares_bearing_on(session, rows.facts["time"].min(), rows.facts["time"].max())
        places = pd.Index(flares["flare_id"]).get_indexer(ids)
        inputs = registry.flare_inputs(session, flares.take(places), StagedModel.features)
        rows = replace(rows, features=inputs.set_axis(ids))
        labels = {target.name: rows.label.astype(float)}
        if target != SPE:
            return rows, labels, None, info
        for other in OTHER_TARGETS:
            known = settled_labels(session, TARGETS[other], spec.labels).reindex(ids)
            if known.nunique() == 2:
                labels[other] = known.to_numpy(float, na_value=np.nan)
        return rows, labels, OutlookTraining.read(session, rows.facts, flares), info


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
        raise _cannot_fit(error, rows) from None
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


def _cannot_fit(error: Exception, rows: Rows) -> FlarecatError:
    cause = " ".join(str(error).split()).rstrip(".")
    return FlarecatError(f"no model can be fitted: {cause}. {describe_population(rows.population)}")

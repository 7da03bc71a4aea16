"""Fit the forecaster, or any other method, on the rows that a study would use, and store it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from flarecat_analysis.features.labels import positive_text
from flarecat_analysis.features.rows import describe_population
from flarecat_analysis.models.fitting import ModelToStore
from flarecat_analysis.models.forecaster_fitting import fit_forecaster
from flarecat_analysis.models.stored import FORMAT_VERSION, default_model, read_model
from flarecat_analysis.models.trained import Thresholds, Trained
from flarecat_analysis.study.given_tables import TableLike, origin_of
from flarecat_analysis.study.specification import Specification, package_versions
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log
from flarecat_catalog.targets import SPE, find_target

_FEW_POSITIVES = 30


def train(
    *,
    db: store.Database = None,
    method: Any = None,
    target: str | None = None,
    features: str | Sequence[str] | None = None,
    extra: TableLike | None = None,
    extra_age: float | None = None,
    gaps: str | None = None,
    where: str | None = None,
    labels: str | Sequence[str] | None = None,
    thermal_origin: str | None = None,
    rows: TableLike | None = None,
    query: str | None = None,
    label: str | None = None,
    positive: object = None,
    time: str | None = None,
    group: str | None = None,
    calibrate: bool = True,
    seed: int = 0,
) -> Trained:
    """Fit a model, store it, and return it as `load_model` would.

    `method` is a method's name or a scikit-learn estimator. By default it is the forecaster, or
    `auto` if features or rows are given. Its probabilities are calibrated unless `calibrate` is
    false. The other arguments choose the rows, as for `study`.
    """
    spec = Specification(
        query=query,
        rows=origin_of(rows),
        label=None if label is None else str(label),
        positive=positive_text(positive),
        time=time,
        group=None if group is None else str(group),
        target=target and find_target(target).name,
        features=features if isinstance(features, str | None) else [*map(str, features)],
        extra=origin_of(extra),
        extra_age=None if extra_age is None else float(extra_age),
        gaps=gaps,
        thermal_origin=thermal_origin,
        where=where,
        labels=labels if isinstance(labels, str | None) else list(labels),
        seed=int(seed),
    )
    if method is None:
        method = "auto" if spec.of_users_rows or spec.features or spec.extra else "forecaster"
    definition, fitted = _fit(db, spec, method, query if rows is None else rows, extra, calibrate)
    log.info("%s", describe_population(fitted.rows.population))
    for note in fitted.rows.notes:
        log.log(logging.WARNING if note.is_caution else logging.INFO, note.note)
    for name, reason in fitted.rows.left_out_columns.items():
        log.info("The column %s is left out: %s.", name, reason)
    if (positives := fitted.rows.label.sum()) < _FEW_POSITIVES:
        log.warning("With only %d positives, the probabilities are rough.", positives)
    trained = _store(db, definition, fitted)
    if trained.needs:
        log.info(
            f"It needs {trained.needs}, so a plain `forecast` passes it over. "
            f"Name it with --model {trained.model_id}."
        )
    elif fitted.skops_base64:
        with store.reading(db) as session:
            if (default := default_model(session, trained.target)) != trained.model_id:
                log.info(
                    f"A plain `forecast` keeps to the forecaster {default}. "
                    f"Name this with --model {trained.model_id}."
                )
    return trained


def _fit(
    db: store.Database,
    spec: Specification,
    method: Any,
    table: TableLike | None,
    extra: TableLike | None,
    calibrate: bool,
) -> tuple[str, ModelToStore]:
    """The method's definition and its model. To look a method up loads scikit-learn."""
    if isinstance(method, str) and method == "forecaster":
        return method, fit_forecaster(db, spec)
    from flarecat_analysis.methods.naming import resolve_methods
    from flarecat_analysis.models.estimator import Forecaster
    from flarecat_analysis.models.method_fitting import fit_other_method

    chosen, *others = resolve_methods(method)
    if others:
        raise UsageError("a model is one method. To compare several, run `flarecat study`.")
    if not isinstance(chosen.estimator, Forecaster):
        fitted = fit_other_method(db, spec, chosen, table, extra, calibrate=calibrate)
        return chosen.definition, fitted
    if chosen.calibration:
        raise UsageError("the forecaster is calibrated as it is")
    options = chosen.estimator.get_params()
    if "stage" not in chosen.definition:  # A study's default is the first stage alone.
        del options["stage"]
    return chosen.definition, fit_forecaster(db, spec, **options)


def _store(db: store.Database, definition: str, fitted: ModelToStore) -> Trained:
    spec, rows = fitted.specification, fitted.rows
    target = None if spec.of_users_rows else spec.target or SPE.name
    first_stage = next(iter(fitted.thresholds.values()))
    description = {
        "created_at": utc_now(),
        "method": definition,
        "target": target,
        "training_filter": spec.where,
        "specification": json.dumps(asdict(spec)),
        "needs": " and ".join(fitted.needs) or None,
        "row_count": len(rows.label),
        "positives": rows.label.sum(),
        "row_fingerprint": rows.fingerprint(),
        "threshold": first_stage.threshold,
        "sensitive_threshold": first_stage.sensitive_threshold,
        "format_version": FORMAT_VERSION,
        "parameters": json.dumps(fitted.parameters, allow_nan=False),
        "package_versions": package_versions(),
        **fitted.info._asdict(),
        "simulated": bool(target) and fitted.info.simulated,
    }
    tables = {}
    if fitted.skops_base64:
        tables["model_estimators"] = pd.DataFrame({"skops_base64": [fitted.skops_base64]})
    if target and rows.facts["flare_id"].notna().all():  # A thermal table may name no flares.
        description["first_time"] = rows.facts["time"].min()
        description["last_time"] = rows.facts["time"].max()
        tables["model_flares"] = rows.facts[["flare_id"]]
    if target:
        tables["model_thresholds"] = pd.DataFrame(
            [(*key, *limits) for key, limits in fitted.thresholds.items()],
            columns=["target", "stage", *Thresholds._fields],
        )
    with store.writing(db) as session:
        tables["models"] = pd.DataFrame([description])
        (model_id,) = session.new_ids("model_id")
        for name, frame in tables.items():
            session.append(name, frame.assign(model_id=model_id))
        return read_model(session, model_id, db, fitted.own_types)

"""Fit the forecaster and its outlook, without the slow imports of scikit-learn and SciPy."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from flarecat_analysis.features import registry
from flarecat_analysis.features.flares import labelled_flares, settled_labels
from flarecat_analysis.features.rows import Rows, require_both_classes, select_rows
from flarecat_analysis.methods.thresholds import Goal, best_threshold
from flarecat_analysis.models.fitting import ModelToStore, cannot_fit
from flarecat_analysis.models.outlook_fitting import OutlookTraining, outlook_if_any
from flarecat_analysis.models.outlook_steps import flares_bearing_on
from flarecat_analysis.models.staged import FEWEST_EVENTS, OTHER_TARGETS, StagedModel
from flarecat_analysis.models.thinning import flare_counts
from flarecat_analysis.models.trained import Thresholds
from flarecat_analysis.study.specification import Specification
from flarecat_catalog import store
from flarecat_catalog.info import CatalogInfo, read_info
from flarecat_catalog.progress import log
from flarecat_catalog.stages import Stage, stages_up_to
from flarecat_catalog.targets import SPE, TARGETS


def fit_forecaster(
    db: store.Database,
    spec: Specification,
    goal: Goal = "hss",
    stage: Stage = "cme",
    temperature: bool = True,
) -> ModelToStore:
    """The options are those of `Forecaster`. By default it has every stage."""
    own_inputs = "features", "extra", "gaps", "thermal_origin", "query", "rows"
    spec.refuse("goes with another --method: the forecaster reads its own inputs", *own_inputs)
    rows, labels, for_outlook, info = _read_for_forecaster(db, spec)
    inputs, target = heeded(rows.features, temperature), spec.target or SPE.name
    # With one thread for each fit, sums have one order, so the result can be repeated.
    with threadpool_limits(1), ThreadPoolExecutor(1) as beside:
        fitting = for_outlook and beside.submit(for_outlook.fit, inputs, labels[target], stage)
        try:
            model = StagedModel.fit(inputs, labels, stage)
        except ValueError as error:
            raise cannot_fit(error, rows) from None
        best = best_thresholds(model, inputs, labels.values(), goal, "tss")
        thresholds = {
            (name, each): Thresholds(plain, sensitive, float(np.nanmean(labels[name])))
            for (name, each), (plain, sensitive) in best.items()
        }
        outlook = outlook_if_any(fitting) if fitting else None
    for lacking in [each for each in stages_up_to(stage) if each not in model.stages]:
        log.info(
            "It has no %s stage, which needs %d events with that evidence.", lacking, FEWEST_EVENTS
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


def heeded(inputs: pd.DataFrame, temperature: bool) -> pd.DataFrame:
    """The inputs to train on. A model has no term for one that its training lacked."""
    return inputs if temperature else inputs.assign(relative_temperature=np.nan)


def best_thresholds(
    model: StagedModel, inputs: pd.DataFrame, labels: Iterable[np.ndarray], *goals: Goal
) -> dict[tuple[str, Stage], list[float]]:
    """By target and stage, each goal's threshold of best expected score on the training flares.

    Each flare counts as a positive by its probability. With so few events, the score on the labels
    themselves is jagged, and its highest point is mostly chance.
    """
    counts = flare_counts(inputs, labels)
    kept = counts > 0
    return {
        (target, stage): [best_threshold(p, p, goal, counts[kept])[0] for goal in goals]
        for target, by_stage in model.probabilities(inputs[kept]).items()
        for stage, p in by_stage.items()
    }

"""Train a forecaster on the catalogue, and store it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from flarecat_analysis.features.flares import flare_rows
from flarecat_analysis.features.forecaster import catalogue_inputs
from flarecat_analysis.features.rows import FEWEST_IN_A_CLASS, describe_population
from flarecat_analysis.models.estimator import warning_threshold
from flarecat_analysis.models.model import FORMAT_VERSION, Model
from flarecat_analysis.models.stored import Trained, load_model
from flarecat_analysis.study.experiment import one_thread
from flarecat_analysis.study.specification import package_versions
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log

_FEW_EVENTS = 30


def train(*, db: store.Database = None, where: str | None = None) -> Trained:
    """Fit the forecaster on the labelled flares, and store it as a new model.

    `where` is a condition on the `flares` view.
    """
    with store.reading(db) as session:
        rows = flare_rows(session, ["peak_flux_wm2"], where=where)
        flare_ids = rows.facts["flare_id"].astype("int64")
        inputs = catalogue_inputs(session).reindex(flare_ids)
        simulated = session.value("select simulated from catalog_info")
    label, population = rows.label, describe_population(rows.population)
    if np.bincount(label, minlength=2).min() < FEWEST_IN_A_CLASS:
        raise FlarecatError(
            f"a model needs at least {FEWEST_IN_A_CLASS} flares of each label. {population}"
        )
    try:
        with one_thread():
            model = Model.fit(inputs, label)
            probability = model.probability(inputs)
    except ValueError as error:
        raise FlarecatError(f"no model can be fitted: {error}. {population}") from None
    log.info("%s", population)
    if label.sum() < _FEW_EVENTS:
        log.warning("With only %d proton events, the probabilities are rough.", label.sum())
    # NaN has many bit patterns, and infinity has one.
    numbers = inputs.drop(columns="thermal_origin").fillna(np.inf)
    description = {
        "created_at": utc_now(),
        "training_filter": where,
        "row_count": len(label),
        "positives": label.sum(),
        "first_time": rows.facts["time"].min(),
        "last_time": rows.facts["time"].max(),
        "row_fingerprint": replace(rows, features=numbers).fingerprint(),
        "threshold": warning_threshold(probability, "hss"),
        "sensitive_threshold": warning_threshold(probability, "tss"),
        "format_version": FORMAT_VERSION,
        "parameters": model.as_json(),
        "package_versions": package_versions(),
        "simulated": simulated,
    }
    with store.writing(db) as session:
        (model_id,) = session.new_ids("model_id")
        session.append("models", pd.DataFrame([description]).assign(model_id=model_id))
        session.append("model_flares", flare_ids.to_frame().assign(model_id=model_id))
        return load_model(session, model_id)

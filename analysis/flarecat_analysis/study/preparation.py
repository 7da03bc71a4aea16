"""Read all that a study needs from one snapshot of the catalogue."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from flarecat_analysis.features import registry
from flarecat_analysis.features.rows import compact, require_both_classes
from flarecat_analysis.study.given_tables import TableLike, frame_like, frame_of
from flarecat_analysis.study.selection import ONLY_SET, Selection, select_flares
from flarecat_analysis.study.specification import Specification
from flarecat_analysis.study.table_selection import of_population, select_table
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.info import CatalogInfo, read_info

if TYPE_CHECKING:
    from flarecat_analysis.methods.naming import Method, Methods


@dataclass(frozen=True)
class Inputs:
    """What a method is fitted on. Both fields have one element for each row of the study."""

    columns: pd.DataFrame
    warning_min: np.ndarray
    """Minutes from when the columns could be known to the event's start; NaN if there is none."""


@dataclass(frozen=True)
class Entry:
    """One line of the leaderboard: a method on one set of inputs."""

    method: Method
    """Under the entry's name."""
    inputs: Inputs
    base_method: str
    feature_set: str | None = None


@dataclass(frozen=True)
class Prepared:
    selection: Selection
    methods: Sequence[Method]
    entries: list[Entry]
    own_inputs: pd.DataFrame
    """The columns that methods such as the forecaster read from the catalogue for themselves."""
    info: CatalogInfo


def prepare(
    db: store.Database,
    spec: Specification,
    methods: Methods,
    table: TableLike | None = None,
    extra: TableLike | None = None,
    test: TableLike | None = None,
) -> Prepared:
    """Choose the rows, from `table` if there is one, and give each method its inputs."""
    needs_catalogue = table is None or store.exists(db)
    with store.reading(db) if needs_catalogue else nullcontext() as session:
        # Loading scikit-learn and Numba takes about as long as waiting for the database.
        # Both threads change the warning filters, which are therefore put back.
        with warnings.catch_warnings(), ThreadPoolExecutor(1) as background:
            loading = background.submit(_resolved, methods)
            info = read_info(session) if session else CatalogInfo()
            selection = _select(session, db, spec, table, extra, test)
        chosen = loading.result()
        require_both_classes(selection.rows)
        if selection.rows.facts["peak_flux_wm2"].isna().all():
            chosen = _without_flux_thresholds(chosen)
        own_inputs = pd.DataFrame()
        if names := own_input_names(chosen):
            if not session or selection.flares is None:
                name = next(method.name for method in chosen if method.learner.reads_own_inputs)
                raise UsageError(f"{name} reads the catalogue's flares, and these are other rows")
            own_inputs = registry.flare_inputs(session, selection.flares, names)
    entries = make_entries(selection, chosen, own_inputs)
    # The flares are as large as all the rest, and no fit needs them.
    return Prepared(replace(selection, flares=None), chosen, entries, own_inputs, info)


def is_reference(method: Method) -> bool:
    """Whether it is one of the trivial forecasts, which use no features."""
    return method.learner.on_peak_flux or method.definition == "climatology"


def own_input_names(methods: Sequence[Method]) -> list[str]:
    """The catalogue's columns that methods choose for themselves.

    Such a method may learn from more than it knows when it predicts, as from training flares' CMEs.
    """
    choosing = [method.estimator for method in methods if method.learner.reads_own_inputs]
    sets = [name for estimator in choosing for name in estimator.training_sets]
    return registry.feature_names(sets) if sets else []


def make_entries(
    selection: Selection, methods: Sequence[Method], own_inputs: pd.DataFrame
) -> list[Entry]:
    """Each method on each feature set, or once if it takes no notice of the features."""
    rows = selection.rows
    lead_min = rows.facts["lead_min"].to_numpy()

    def warning_min(columns: Sequence[str]) -> np.ndarray:
        if selection.flares is None:
            return lead_min
        return lead_min - registry.minutes_until_known(selection.flares, columns)

    of_set = {
        name: Inputs(
            rows.features if name == ONLY_SET else compact(rows.features[columns]),
            warning_min(columns),
        )
        for name, columns in selection.feature_sets.items()
    }
    entries = []
    for method in methods:
        inputs = of_set.get(ONLY_SET)
        if is_reference(method):
            inputs = Inputs(rows.facts[["peak_flux_wm2"]].fillna(0), lead_min)
        elif method.learner.reads_own_inputs:
            known = registry.feature_names(method.estimator.feature_sets)
            inputs = Inputs(own_inputs[own_input_names([method])], warning_min(known))
        if inputs:
            entries.append(Entry(method, inputs, method.name))
        else:
            entries += [
                Entry(replace(method, name=f"{method.name} [{name}]"), each, method.name, name)
                for name, each in of_set.items()
            ]
    return entries


def _select(
    session: store.Session | None,
    db: store.Database,
    spec: Specification,
    table: TableLike | None,
    extra: TableLike | None,
    test: TableLike | None,
) -> Selection:
    if table is not None:
        frame, tested = frame_of(of_population(session, spec, table), session or db), None
        if test is not None:
            tested = frame_like(of_population(session, spec, test), session or db, frame)
        return select_table(session, spec, frame, tested)
    assert session
    if extra is not None:
        extra = frame_of(of_population(session, spec, extra, every_flare=True), session)
    return select_flares(session, spec, extra)


def _resolved(methods: Methods) -> list[Method]:
    from flarecat_analysis.methods.naming import resolve_methods

    return resolve_methods(methods)


def _without_flux_thresholds(methods: list[Method]) -> list[Method]:
    """For rows without a flux: the default methods do without, but any other choice is an error."""
    from flarecat_analysis.methods.registry import GROUPS

    on_flux = [method.name for method in methods if method.learner.on_peak_flux]
    if on_flux and not set(GROUPS["default"]) <= {method.name for method in methods}:
        raise UsageError(f"{on_flux[0]} needs a column peak_flux_wm2; these rows have none")
    return [method for method in methods if method.name not in on_flux]

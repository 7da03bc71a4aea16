"""Read all that a study needs from one snapshot of the catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from flarecat_analysis.features import registry
from flarecat_analysis.features.listed import flare_ends
from flarecat_analysis.features.rows import Rows, compact, require_both_classes
from flarecat_analysis.methods.naming import Method
from flarecat_analysis.study.selection import ONLY_SET, Selection, select_flares, select_table
from flarecat_analysis.study.specification import Specification
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError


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
    entries: list[Entry]
    simulated: bool = False


def prepare(
    db: store.Database,
    spec: Specification,
    methods: Sequence[Method],
    table: pd.DataFrame | None = None,
    extra: pd.DataFrame | None = None,
) -> Prepared:
    """Choose the rows, from `table` if there is one, and give each method its inputs."""
    if table is not None and not store.exists(db):
        selection = select_table(None, spec, table)
        return Prepared(selection, _entries(None, selection, methods))
    with store.reading(db) as session:
        if table is None:
            selection = select_flares(session, spec, extra)
        else:
            selection = select_table(session, spec, table)
        of_flares = table is None and not selection.timeless_table
        entries = _entries(session if of_flares else None, selection, methods)
        return Prepared(selection, entries, session.value("select simulated from catalog_info"))


def _entries(
    flares: store.Session | None, selection: Selection, methods: Sequence[Method]
) -> list[Entry]:
    """Each method on each feature set, or once if it takes no notice of the features.

    `flares` is the catalogue, if the rows are its flares.
    """
    rows = selection.rows
    require_both_classes(rows)

    def inputs(columns: pd.DataFrame) -> Inputs:
        return Inputs(columns, _warning_min(flares, rows, list(columns)))

    @cache
    def own_columns(features: tuple[str, ...]) -> pd.DataFrame:
        assert flares is not None
        return registry.read_features(flares, features, rows.facts["flare_id"])

    of_set = {
        name: inputs(rows.features if name == ONLY_SET else compact(rows.features[columns]))
        for name, columns in selection.feature_sets.items()
    }
    at_flares_end = rows.facts["lead_min"].to_numpy()
    entries = []
    for method in methods:
        flux = rows.facts[["peak_flux_wm2"]].fillna(0)
        if method.learner.inputs and flares is None:
            raise UsageError(
                f"{method.name} reads the catalogue's flares, and these are other rows"
            )
        if method.learner.inputs:
            # It may learn from more than it knows when it predicts, as from training flares' CMEs.
            knows = method.estimator.feature_sets
            columns = own_columns(tuple(getattr(method.estimator, "training_sets", knows)))
            own = Inputs(columns, _warning_min(flares, rows, registry.feature_names(knows)))
            entries.append(Entry(method, own, method.name))
        elif method.learner.on_peak_flux or method.definition == "climatology":
            entries.append(Entry(method, Inputs(flux, at_flares_end), method.name))
        elif ONLY_SET in of_set:
            entries.append(Entry(method, of_set[ONLY_SET], method.name))
        else:
            entries += [
                Entry(replace(method, name=f"{method.name} [{name}]"), each, method.name, name)
                for name, each in of_set.items()
            ]
    return entries


def _warning_min(flares: store.Session | None, rows: Rows, columns: Sequence[str]) -> np.ndarray:
    """The rows' lead times, less the wait after each flare's end until `columns` were known."""
    lead_min = rows.facts["lead_min"].to_numpy()
    if flares is None or np.isnan(lead_min).all():
        return lead_min
    wait = (registry.known_at(flares, columns) - flare_ends(flares)) / pd.Timedelta(minutes=1)
    return lead_min - wait.reindex(rows.facts["flare_id"].astype("int64")).fillna(0).to_numpy()

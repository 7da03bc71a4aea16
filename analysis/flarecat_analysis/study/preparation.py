"""Read all that a study needs from one snapshot of the catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name

import pandas as pd

from flarecat_analysis.features import flares, registry, thermal
from flarecat_analysis.features.rows import Rows, require_both_classes
from flarecat_analysis.features.table import table_rows
from flarecat_analysis.methods.naming import Method
from flarecat_analysis.study.specification import Specification
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.query import sql

PAPERS_TABLE = "njit"


@dataclass(frozen=True)
class Prepared:
    specification: Specification
    """With the defaults that depend on the catalogue filled in."""
    rows: Rows
    own_inputs: dict[str, pd.DataFrame]
    """By method, for those whose registry entry has `inputs`."""
    simulated: bool = False
    papers_rows: bool = False

    def inputs_of(self, method: Method) -> pd.DataFrame:
        """The columns that a method is fitted on."""
        if not method.learner.on_peak_flux:
            return self.own_inputs.get(method.name, self.rows.features)
        flux = self.rows.facts[["peak_flux_wm2"]]
        if flux.isna().all(axis=None):
            raise UsageError(f"{method.name} needs a column peak_flux_wm2; these rows have none")
        return flux.fillna(0)


def prepare(db: store.Database, spec: Specification, methods: Sequence[Method]) -> Prepared:
    """Read the rows, and give each method that asks for them its settings from the catalogue."""
    if spec.query is not None and not store.exists(db):
        return Prepared(spec, _read_query(db, spec, methods, pd.Series()), {})
    with store.reading(db) as session:
        if spec.query is None:
            spec, rows = _read_flares(session, spec)
        else:
            known_flares = session.frame("select flare_id from flare_ids")["flare_id"]
            rows = _read_query(db, spec, methods, known_flares)
        for method in methods:
            if method.learner.settings:
                method.estimator.set_params(**resolve_name(method.learner.settings)(session))
        own_inputs = {
            method.name: registry.read_features(session, sets, rows.facts["flare_id"])
            if (sets := getattr(method.estimator, "feature_sets", None))
            else resolve_name(method.learner.inputs)(session).reindex(
                rows.facts["flare_id"].astype("int64")
            )
            for method in methods
            if method.learner.inputs
        }
        return Prepared(
            spec,
            rows,
            own_inputs,
            simulated=session.value("select simulated from catalog_info"),
            papers_rows=_are_papers_rows(session, spec, rows),
        )


def _read_flares(session: store.Session, spec: Specification) -> tuple[Specification, Rows]:
    features = spec.features
    if features is None:
        features = "thermal" if spec.thermal_origin or thermal.mostly_measured(session) else "list"
    names = registry.feature_names(features)
    origin = None
    if registry.needs_measurement(names):
        origin = thermal.choose_origin(session, spec.thermal_origin)
    elif spec.thermal_origin:
        raise UsageError("--thermal-origin needs a thermal feature, as in --features thermal")
    rows = flares.flare_rows(
        session,
        names,
        thermal_origin=origin,
        where=spec.where,
        labels=spec.labels,
        min_pfu=spec.min_pfu,
    )
    require_both_classes(rows)
    return replace(spec, features=features, thermal_origin=origin), rows


def _read_query(
    db: store.Database, spec: Specification, methods: Sequence[Method], known_flares: pd.Series
) -> Rows:
    assert spec.query is not None and spec.label is not None
    if hooked := [method.name for method in methods if method.learner.inputs]:
        raise UsageError(f"{hooked[0]} reads the catalogue's flares, so it cannot study a query")
    features = None if spec.features is None else registry.split_names(spec.features)
    rows = table_rows(
        sql(spec.query, db=db),
        spec.label,
        time=spec.time,
        features=features,
        known_flares=known_flares,
        keep_gaps=False,
    )
    require_both_classes(rows)
    return rows


def _are_papers_rows(session: store.Session, spec: Specification, rows: Rows) -> bool:
    if spec.thermal_origin != PAPERS_TABLE or spec.where:
        return False
    labels = session.frame(
        "select flare_id, caused_spe from flare_labels where label_list = $1", PAPERS_TABLE
    ).set_index("flare_id")["caused_spe"]
    return set(rows.features) == set(thermal.THERMAL.columns) and labels.to_dict() == dict(
        zip(rows.facts["flare_id"], rows.label, strict=True)
    )

"""The rows that a study's options ask for: the flares or a thermal table; and their splits."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from flarecat_analysis.evaluation.splits import (
    Split,
    forward_splits,
    groups_holding_each_class,
    random_splits,
    year_splits,
)
from flarecat_analysis.features import registry, thermal
from flarecat_analysis.features.extra import OwnFeatures, extra_features, own_name
from flarecat_analysis.features.flare_values import read_flares
from flarecat_analysis.features.flares import flare_rows
from flarecat_analysis.features.grouping import groups
from flarecat_analysis.features.registry import EXTRA, FEATURE_SETS, Features
from flarecat_analysis.features.rows import Note, Rows
from flarecat_analysis.study.given_tables import A_FRAME, is_query
from flarecat_analysis.study.specification import Specification
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.store import Session
from flarecat_catalog.targets import SPE, find_target

# The name of a study's feature set when it has only one.
ONLY_SET = ""


@dataclass(frozen=True)
class Selection:
    specification: Specification
    """With the defaults that depend on the rows filled in."""
    rows: Rows
    """With the features of every set."""
    feature_sets: dict[str, list[str]]
    papers_rows: bool = False
    timeless_table: bool = False
    tested: np.ndarray | None = None
    """For each row, whether it is from the table given as `--test`."""
    flares: pd.DataFrame | None = None
    """Row for row, as from `read_flares`, if these are the catalogue's flares."""


def select_flares(
    session: Session, spec: Specification, extra_table: pd.DataFrame | None = None
) -> Selection:
    """The catalogue's flares, with the columns of `extra_table` joined to them."""
    extra = None
    left_out: dict[str, str] = {}
    if extra_table is not None:
        is_file = spec.extra not in (None, A_FRAME) and not is_query(str(spec.extra))
        what = str(spec.extra) if is_file else "--extra"
        extra, left_out = extra_features(session, extra_table, what, max_age_h=spec.extra_age)
        spec = replace(spec, extra_age=extra.max_age_h)
    own = [] if extra is None else list(extra.columns)
    if not asked_sets(spec):
        measured = spec.thermal_origin or thermal.mostly_measured(session)
        spec = replace(spec, features="thermal" if measured else "list")
    sets = {name: columns_meant(each, own) for name, each in asked_sets(spec).items()}
    if own and set(own).isdisjoint(every_column(sets)):
        if spec.features is None:
            raise UsageError(f"no feature set has a column of --extra; add {EXTRA} to one")
        spec = replace(spec, features=[*registry.split_names(spec.features), EXTRA])
        sets[ONLY_SET] += own
    columns = every_column(sets)
    left_out |= {name: "it is not among the features named" for name in own if name not in columns}

    if registry.needs_measurement(columns):
        needs_flares = _what_needs_flares(spec, columns)
        origin = thermal.choose_origin(
            session,
            spec.thermal_origin,
            columns,
            needs_flares=bool(needs_flares),
            include_selective=spec.include_selective,
        )
        spec = replace(spec, thermal_origin=origin)
        if origin in thermal.timeless_tables(session):
            if needs_flares:
                raise UsageError(
                    f"{origin} gives no times, so its rows join no flare, as {needs_flares} needs"
                )
            rows = thermal.timeless_rows(session, origin, columns, spec.keeps_gaps)
            papers_rows = _are_papers_rows(session, spec, rows)
            return Selection(spec, rows, sets, papers_rows, timeless_table=True)
    else:
        spec.refuse("needs a thermal feature, as in --features thermal", "thermal_origin")
    flares = read_flares(session)
    rows = flare_rows(
        session,
        columns,
        every_flare=flares,
        target=find_target(spec.target or SPE.name),
        thermal_origin=spec.thermal_origin,
        extra=extra,
        where=spec.where,
        labels=spec.labels,
        min_pfu=spec.min_pfu,
        keep_gaps=spec.keeps_gaps,
        include_selective=spec.include_selective,
    )
    if spec.thermal_origin:
        ids = rows.facts["flare_id"]
        rows = rows.noting(*thermal.censoring_notes(session, spec.thermal_origin, ids))
    rows = _grouped(session, spec, replace(rows, left_out_columns=left_out), extra)
    flares = rows.facts[["flare_id"]].merge(flares, "left")
    return Selection(spec, rows, sets, _are_papers_rows(session, spec, rows), flares=flares)


def draw_splits(selection: Selection) -> list[Split]:
    spec, rows = selection.specification, selection.rows
    if selection.tested is not None:
        return [Split.of(1, selection.tested)]
    if groups_holding_each_class(rows.label, rows.groups) < 2:
        raise FlarecatError(
            f"one {rows.grouped_by} has all the rows of a class, so no split can both train and "
            "test on that class. Study more of them, or pass --group none to part its rows."
        )
    if spec.repeats:
        return random_splits(rows.label, spec.repeats, spec.seed, rows.groups)
    if spec.split == "years":
        return year_splits(rows.facts["time"], rows.groups)
    return forward_splits(rows.facts["time"], spec.test_from, rows.groups)


def _grouped(session: Session, spec: Specification, rows: Rows, extra: OwnFeatures | None) -> Rows:
    """Flares stand alone, as in the paper, unless features of a region or a time join them."""
    timed = extra if extra and extra.max_age_h else None
    if timed:
        whose = " for its region" if timed.by_region else ""
        note = (
            f"Each flare has your latest row{whose} from the {timed.max_age_h:g} hours before it."
        )
        rows = rows.noting(Note(note))
    if spec.group == groups.NO_GROUPS or rows.facts.empty:
        return rows
    if spec.group or (timed and timed.by_region):
        regions = session.frame("select flare_id, active_region from adopted_flares")
        return groups.by_column(rows, regions.set_index("flare_id")["active_region"])
    return groups.with_neighbours_in_time_joined(rows, spec.split) if timed else rows


def asked_sets(spec: Specification) -> dict[str, Features]:
    if spec.feature_sets:
        return dict(spec.feature_sets)
    return {} if spec.features is None else {ONLY_SET: spec.features}


def columns_meant(features: Features, own: list[str]) -> list[str]:
    """The columns meant. A name that the user's table shares with a catalogue column is theirs."""
    names = [
        own_name(name) if own_name(name) in own and name not in (*FEATURE_SETS, EXTRA) else name
        for name in registry.split_names(features)
    ]
    return registry.feature_names(names, own)


def every_column(sets: dict[str, list[str]]) -> list[str]:
    return list(dict.fromkeys(name for columns in sets.values() for name in columns))


def _what_needs_flares(spec: Specification, columns: list[str]) -> str | None:
    """The first option that a table without times cannot serve."""
    needs = {
        f"--split {spec.split}": spec.split != "random",
        f"--target {spec.target}": spec.target not in (None, SPE.name),
        "--group": spec.group not in (None, groups.NO_GROUPS),
        "--where": spec.where,
        "--min-pfu": spec.min_pfu,
        "--labels": spec.labels not in (None, spec.thermal_origin),
        **{f"the feature {name}": name not in thermal.THERMAL.columns for name in columns},
    }
    return next((option for option, needed in needs.items() if needed), None)


def _are_papers_rows(session: Session, spec: Specification, rows: Rows) -> bool:
    """Whether these are all the rows of the paper's table, with its features and its labels."""
    origin = spec.thermal_origin
    is_altered = spec.where or spec.feature_sets or rows.grouped_by
    if is_altered or set(rows.features) != set(thermal.THERMAL.columns):
        return False
    if not session.value("select is_papers_table from catalog_sources where source = $1", origin):
        return False
    if rows.facts["flare_id"].isna().all():
        return True
    stated = session.rows(
        "select flare_id, caused_spe from flare_labels where label_list = $1", origin
    )
    return dict(stated) == dict(zip(rows.facts["flare_id"], rows.label, strict=True))

"""Compare methods on labelled rows, and store everything."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pandas as pd

from flarecat_analysis.evaluation.resampling import assign_blocks, draw_weights
from flarecat_analysis.evaluation.splits import Split, forward_splits, random_splits, year_splits
from flarecat_analysis.features.registry import FEATURE_SETS
from flarecat_analysis.methods.naming import Method, Methods, resolve_methods
from flarecat_analysis.study.experiment import Experiment
from flarecat_analysis.study.preparation import Prepared, prepare
from flarecat_analysis.study.result_tables import fit_tables, row_tables
from flarecat_analysis.study.results import Study, read_study
from flarecat_analysis.study.specification import Specification, package_versions
from flarecat_analysis.study.workers import run_fits
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log

REPEATS = 20


def study(
    *,
    db: store.Database = None,
    methods: Methods | None = None,
    features: str | Sequence[str] | None = None,
    split: str = "random",
    repeats: int | None = None,
    test_from: date | str | None = None,
    where: str | None = None,
    labels: str | None = None,
    min_pfu: float | None = None,
    thermal_origin: str | None = None,
    query: str | None = None,
    label: str | None = None,
    time: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Fit and score each method on each split, and store the results as a new study.

    `methods` takes names, scikit-learn estimators, or a dict from your own names to either.
    The other arguments are the options of `flarecat study`, which docs/studies.md describes.
    """
    if repeats is None and split == "random":
        repeats = REPEATS
    asked = Specification(
        query=query,
        label=label,
        time=time,
        features=features if isinstance(features, str | None) else list(features),
        thermal_origin=thermal_origin,
        where=where,
        labels=labels,
        min_pfu=None if min_pfu is None else float(min_pfu),
        split=split,
        repeats=None if repeats is None else int(repeats),
        test_from=None if test_from is None else _utc_text(test_from),
        seed=int(seed),
    )
    chosen = resolve_methods("default" if methods is None else methods)
    prepared = prepare(db, asked, chosen)
    if methods is None and prepared.rows.facts["peak_flux_wm2"].isna().all():
        chosen = [method for method in chosen if not method.learner.on_peak_flux]
    splits, experiment = _splits(prepared), _experiment(prepared)
    inputs = [prepared.inputs_of(method) for method in chosen]
    tasks = [(*pair, each) for pair in zip(chosen, inputs, strict=True) for each in splits]
    log.info("Running %d fits. Features: %s", len(tasks), ", ".join(prepared.rows.features))
    fits = run_fits(experiment, tasks, jobs, scheduler)
    if not any(fit.result for fit in fits):
        first = fits[0]
        raise FlarecatError(
            f"every fit failed, so nothing was stored. {first.method}: "
            f"{first.details['failure'].rstrip('.')}. {first.details['remedy']}"
        )
    tables = {
        "studies": pd.DataFrame([_description(prepared, chosen, len(splits))]),
        **row_tables(prepared.rows, splits),
        **fit_tables(experiment, fits),
    }
    with store.writing(db) as session:
        (study_id,) = session.new_ids("study")
        for name, frame in tables.items():
            session.append(name, frame.assign(study_id=study_id))
        return read_study(session, study_id)


def _utc_text(moment: date | str) -> str:
    try:
        return pd.to_datetime(moment, utc=True, format="ISO8601").strftime("%Y-%m-%dT%H:%M")
    except ValueError:
        raise UsageError(f"--test-from must be a date such as 2009-01-01, not {moment!r}") from None


def _splits(prepared: Prepared) -> list[Split]:
    spec, rows = prepared.specification, prepared.rows
    if spec.repeats:
        return random_splits(rows.label, spec.repeats, spec.seed)
    if spec.split == "years":
        return year_splits(rows.facts["time"])
    test_from = pd.Timestamp(spec.test_from) if spec.test_from else None
    return forward_splits(rows.facts["time"], test_from)


def _experiment(prepared: Prepared) -> Experiment:
    spec, rows = prepared.specification, prepared.rows
    block = assign_blocks(rows.facts["time"])
    return Experiment(
        label=rows.label,
        early=(rows.facts["lead_min"] < 0).to_numpy(),
        block=block,
        weights=draw_weights(block.max() + 1, spec.seed),
        seed=spec.seed,
        pooled=spec.split != "random",
    )


def _description(prepared: Prepared, methods: Sequence[Method], splits: int) -> dict[str, Any]:
    """The study's row in `studies`."""
    spec, rows = prepared.specification, prepared.rows
    set_names = {} if spec.query else {each.columns: name for name, each in FEATURE_SETS.items()}
    return {
        "created_at": utc_now(),
        "command": spec.command(methods),
        "specification": spec.as_json(methods, list(rows.features)),
        "split_kind": spec.split,
        "splits": splits,
        "feature_set": set_names.get(tuple(rows.features)),
        "seed": spec.seed,
        "row_count": len(rows.facts),
        "positives": rows.label.sum(),
        "row_fingerprint": rows.fingerprint(),
        "package_versions": package_versions(),
        "simulated": prepared.simulated,
        "papers_rows": prepared.papers_rows,
    }

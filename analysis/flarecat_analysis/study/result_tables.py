"""Run every fit of a prepared study, and store the result tables."""

import pandas as pd

from flarecat_analysis.evaluation.resampling import assign_blocks, draw_weights
from flarecat_analysis.evaluation.splits import Split
from flarecat_analysis.study.experiment import Experiment
from flarecat_analysis.study.fit_tables import Tables, fit_tables
from flarecat_analysis.study.preparation import Prepared
from flarecat_analysis.study.recording import study_record
from flarecat_analysis.study.row_tables import row_tables
from flarecat_analysis.study.selection import Selection
from flarecat_analysis.study.workers import run_fits
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.progress import log
from flarecat_catalog.store import Session


def result_tables(
    prepared: Prepared, splits: list[Split], jobs: int | None, scheduler: str | None
) -> Tables:
    """The study's rows of each result table."""
    rows, entries = prepared.selection.rows, prepared.entries
    experiment = _experiment(prepared.selection)
    tasks = [(entry.method, entry.inputs.columns, split) for entry in entries for split in splits]
    log.info("Running %d fits. Features: %s", len(tasks), ", ".join(rows.features))
    fits = run_fits(experiment, tasks, jobs, scheduler)
    if not any(fit.result for fit in fits):
        first = fits[0]
        raise FlarecatError(
            f"every fit failed, so nothing was stored. {first.method}: "
            f"{first.details['failure'].rstrip('.')}. {first.details['remedy']}"
        )
    return {
        "studies": pd.DataFrame([study_record(prepared, len(splits))]),
        **row_tables(rows, prepared.own_inputs, splits),
        **fit_tables(experiment, entries, fits),
    }


def store_study(session: Session, tables: Tables) -> int:
    """Returns the new study's id."""
    (study_id,) = session.new_ids("study")
    for name, frame in tables.items():
        session.append(name, frame.assign(study_id=study_id))
    return study_id


def _experiment(selection: Selection) -> Experiment:
    spec, rows = selection.specification, selection.rows
    block = assign_blocks(rows.facts["time"], rows.groups)
    return Experiment(
        label=rows.label,
        block=block,
        weights=draw_weights(block.max() + 1, spec.seed),
        seed=spec.seed,
        pooled=spec.split != "random",
        permute=spec.importance,
        groups=rows.groups,
        time=rows.facts["time"].to_numpy(),
    )

"""Apply a stored model to a user's table, which comes back with two more columns."""

import pandas as pd

from flarecat_analysis.features.flare_values import given_flares
from flarecat_analysis.models.scope import within_scope
from flarecat_analysis.models.trained import Trained
from flarecat_analysis.study.given_tables import GivenTable, TableLike, frame_of
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.progress import log


def forecast_rows(trained: Trained, given: TableLike, db: store.Database) -> pd.DataFrame:
    """The model says what each column holds, so that no row's reading depends on the others."""
    table = frame_of(given, db, trained.model.numbers, trained.model.categories)
    probability, warning = trained.predictions(table)
    if taken := [name for name in ("probability", "warning") if name in table]:
        raise UsageError(f"the rows have a column {taken[0]} already; rename it")
    written = given.written if isinstance(given, GivenTable) else table
    answered = written.assign(probability=probability, warning=warning)
    answered = answered.astype({"warning": "boolean"})
    if trained.target:
        with store.reading(trained.db) as session:
            within = within_scope(session, trained, given_flares(table)).to_numpy()
        answered.loc[~within, ["probability", "warning"]] = None
    log.info(
        "Model %d. Rows: %d. Warnings: %d.", trained.model_id, len(table), answered["warning"].sum()
    )
    return answered

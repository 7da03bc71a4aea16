"""`forecast` and `replay`, taking files too. Jobs run often, so neither imports scikit-learn."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import pandas as pd

from flarecat.job.addresses import addresses
from flarecat.job.run import Run
from flarecat.user_tables import reading_files
from flarecat_analysis.models import issuing, replaying
from flarecat_analysis.models.given_rows import forecast_rows
from flarecat_analysis.models.method_model import Trust
from flarecat_analysis.models.stored import load_model
from flarecat_analysis.models.trained import Trained
from flarecat_analysis.study.given_tables import TableLike
from flarecat_catalog import store
from flarecat_catalog.errors import UsageError
from flarecat_catalog.paths import FilePath
from flarecat_catalog.period import Day, period
from flarecat_catalog.progress import log
from flarecat_catalog.targets import find_target

replay = reading_files(replaying.replay)


@reading_files
def forecast(
    *,
    db: store.Database = None,
    model: int | Trained | None = None,
    target: str | None = None,
    since: Day = None,
    until: Day = None,
    as_of: datetime | str | None = None,
    flare: Mapping[str, Any] | None = None,
    extra: TableLike | None = None,
    rows: TableLike | None = None,
    query: str | None = None,
    trust: Trust = (),
    ingest: bool = False,
    mirror: FilePath | None = None,
    notify: str | Sequence[str] | None = None,
    sensitive: bool = False,
) -> pd.DataFrame:
    """Forecast flares, and return their rows of `forecasts`; `new` marks those issued just now.

    By default the newest forecaster for `target` takes the catalogue's last seven days of flares,
    and any since its training that it has not yet forecast. `since` and `until` choose flares by
    their start instead, the day `until` included. `flare` is one from `typed_flare`. `extra` has
    your own features, if the model was trained with them. `ingest` first pulls what is new.

    Nothing is stored with `as_of`, which uses only what could have been known at that time, nor
    with `rows` or `query`, a table that comes back with each row's probability and warning.

    For the default flares alone, each new warning or onset is logged, and sent to the Apprise URLs
    in `notify` (by default $FLARECAT_NOTIFY); with `sensitive`, each `sensitive_warning` too. The
    result's `attrs` has them as `notices`, with the `failures` and the command's `exit_code`.
    """
    if flare is not None and (since or until or as_of):
        raise UsageError("a typed flare takes no --since, --until or --as-of")
    tables = [table for table in (rows, query) if table is not None]
    of_flares = target, since, until, as_of, flare, extra
    if tables and (len(tables) > 1 or any(option is not None for option in of_flares)):
        raise UsageError("--rows and --query go with no other option that chooses rows")
    request = issuing.Request(
        db=db,
        model=model,
        target=target and find_target(target).name,
        span=period(since, until) if since or until else None,
        as_of=None if as_of is None else issuing.past_moment(as_of),
        flare=flare,
        extra=extra,
        trust=trust,
    )
    tells = request.is_live and not tables
    run = Run(request, addresses(notify) if tells or notify else [], sensitive)
    if notify and not tells:
        log.info("Nothing is sent, since only a run on the latest flares tells anyone.")
    if tables:
        if ingest:
            run.ingest(mirror)
        trained = model if isinstance(model, Trained) else load_model(model, db=db, trust=trust)
        result = forecast_rows(trained, tables[0], db)
    else:
        result = issuing.summarised(run.ingest_and_forecast(mirror) if ingest else run.forecast())
    result.attrs |= {"notices": run.told, "failures": run.failures, "exit_code": run.exit_code}
    return result

"""Which flares still need measuring, and storing what was found."""

import math
import time
from datetime import datetime
from typing import Any, NamedTuple

import pandas as pd

from flarecat_catalog.store import Database, reading, writing
from flarecat_ingest.xrs.attempt import Attempt
from flarecat_ingest.xrs.tebbs import Measurement
from flarecat_ingest.xrs.window import Failure, Flare

# Each store copies the catalogue file, and a kill loses what was found since the last.
STORE_EVERY_S = 20.0
MAX_UNSTORED = 20_000

_FLARES = """
    select f.flare_id, f.start_time, f.end_time, f.peak_flux_wm2,
        t.flare_id is not null as attempted,
        (t.start_time = f.start_time and t.end_time is not distinct from f.end_time
            and t.listed_flux_wm2 is not distinct from f.peak_flux_wm2) is true as as_listed,
        t.failure, t.cadence_s, t.retry_after
    from adopted_flares f
    left join (
        select distinct on (i.current_id) i.current_id, m.*
        from tebbs_measurements m join flare_ids i using (flare_id)
        order by i.current_id, m.failure is not null, m.flare_id
    ) t on t.current_id = f.flare_id
    where f.start_time >= $1 and f.start_time < $2
    order by f.start_time, f.flare_id
"""


class Standing(NamedTuple):
    """The stored attempt at a flare. Times are seconds since 1970."""

    as_listed: bool  # The flare's times and flux have not been revised since.
    failure: str | None
    cadence_s: float  # Infinite without a light curve.
    retry_after: float  # Infinite if the archives have nothing to add.

    @property
    def measured(self) -> bool:
        return self.failure is None


class Ledger:
    """The flares that start in a span of time, and the attempts at them."""

    def __init__(self, db: Database, first: datetime, stop: datetime) -> None:
        with reading(db) as session:
            frame = session.frame(_FLARES, first, stop)
        self.flares = listed_flares(frame)
        standings = map(
            Standing,
            frame.as_listed,
            [None if pd.isna(failure) else failure for failure in frame.failure],
            frame.cadence_s.fillna(math.inf),
            _seconds(frame.retry_after).fillna(math.inf),
        )
        rows = zip(frame.flare_id, frame.attempted, standings, strict=True)
        self.standings = {flare_id: standing for flare_id, known, standing in rows if known}
        self.recorded: set[int] = set()
        self._db, self._unstored, self._stored_at = (
            db,
            dict[int, dict[str, Any]](),
            time.monotonic(),
        )

    def current(self, flare: Flare) -> Standing | None:
        """The attempt at the flare as it is listed today."""
        standing = self.standings.get(flare.flare_id)
        return standing if standing and standing.as_listed else None

    def record(self, tried: Attempt, retry_after: float, response_sha256: str) -> None:
        """Make this the flare's attempt. It is stored with the next batch."""
        flare, outcome = tried.flare, tried.outcome
        failure = outcome.value if isinstance(outcome, Failure) else None
        self.standings[flare.flare_id] = Standing(
            True, failure, tried.cadence_s or math.inf, retry_after
        )
        self.recorded.add(flare.flare_id)
        self._unstored[flare.flare_id] = {
            **(outcome._asdict() if isinstance(outcome, Measurement) else {}),
            "flare_id": flare.flare_id,
            "start_time": flare.start,
            "end_time": flare.end,
            "listed_flux_wm2": flare.peak_flux_wm2,
            "failure": failure,
            "satellite": tried.satellite,
            "cadence_s": tried.cadence_s,
            "files": "\n".join(tried.sources) or None,
            "response_sha256": response_sha256 if tried.sources else None,
            "retry_after": retry_after if retry_after < math.inf else math.nan,
        }
        if time.monotonic() - self._stored_at > STORE_EVERY_S or len(self._unstored) > MAX_UNSTORED:
            self.store()

    def store(self) -> None:
        frame, self._unstored = pd.DataFrame(list(self._unstored.values())), {}
        if len(frame):
            for name in frame.columns[frame.columns.str.endswith(("_time", "_after"))]:
                frame[name] = pd.to_datetime((frame[name] * 1000).round(), unit="ms")
            frame = frame.astype(dict.fromkeys({"satellite", "rise_samples"} & {*frame}, "Int64"))
            with writing(self._db) as session:
                # Rows of flares that were merged into these go too.
                session.execute(
                    "delete from tebbs_measurements where flare_id in (select flare_id from "
                    "flare_ids where current_id in (select cast(unnest(string_to_array($1, ',')) "
                    "as bigint)))",
                    ",".join(map(str, frame.flare_id)),
                )
                session.append("tebbs_measurements", frame)
        self._stored_at = time.monotonic()


def listed_flares(frame: pd.DataFrame) -> list[Flare]:
    """From rows of `adopted_flares`."""
    times = _seconds(frame.start_time), _seconds(frame.end_time)
    return list(map(Flare, frame.flare_id, *times, frame.peak_flux_wm2))


def _seconds(times: pd.Series) -> pd.Series:
    """Since 1970; NaN for NaT."""
    return (times - pd.Timestamp(0)).dt.total_seconds()

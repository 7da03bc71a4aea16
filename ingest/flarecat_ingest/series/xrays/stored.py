"""The flares to measure, the attempts stored for them, and storing new ones."""

import math
import time
from contextlib import nullcontext
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import pandas as pd

from flarecat_catalog.paths import path_text
from flarecat_catalog.store import Database, Session, reading, writing
from flarecat_ingest.reading.options import NO_OPTIONS, ReadOptions
from flarecat_ingest.reading.series_cells import EPOCH
from flarecat_ingest.series.xrays.attempt import Attempt
from flarecat_ingest.series.xrays.rise import Rise
from flarecat_ingest.series.xrays.tebbs import TEBBS_VERSION
from flarecat_ingest.series.xrays.window import Failure, ListedFlare

# Each store copies the catalogue file, and a kill loses what was found since the last.
STORE_EVERY_S = 20.0
MAX_UNSTORED = 20_000

_FLARES = f"""
    select f.flare_id, f.start_time, f.peak_time, f.end_time, f.peak_flux_wm2,
        t.flare_id is not null as attempted,
        (t.start_time = f.start_time and t.end_time is not distinct from f.end_time
            and t.listed_flux_wm2 is not distinct from f.peak_flux_wm2) is true as as_listed,
        (t.tebbs_version < {TEBBS_VERSION}) is true as outdated,
        t.failure, t.cadence_s, t.retry_after,
        t.censored is true as censored, t.provisional is true as provisional,
        t.failure is null and t.emmax_1e49 is null as unfinished,
        t.peak_saturated is true as saturated, t.fine_untried is true as fine_untried,
        case when t.tebbs_version < {TEBBS_VERSION} then t.files end as files, t.read_options
    from adopted_flares f
    left join flare_tebbs t using (flare_id)
    where f.start_time >= $1 and f.start_time < $2
    order by f.start_time, f.flare_id
"""
# Rows of the flares that were merged into these count as theirs.
_ROWS_OF_FLARES = (
    "flare_id in (select flare_id from flare_ids where current_id in "
    "(select cast(unnest(string_to_array($1, ',')) as bigint)))"
)


class StoredAttempt(NamedTuple):
    """Times are seconds since 1970."""

    as_listed: bool  # The flare's times and flux have not been revised since.
    outdated: bool  # An older version of TEBBS made it.
    failure: str | None
    cadence_s: float  # Infinite without a light curve.
    retry_after: float  # Infinite if the archives have nothing to add.
    censored: bool
    provisional: bool
    unfinished: bool  # Only the rise is measured.
    saturated: bool  # In any light curve so far.
    fine_untried: bool

    @property
    def measured(self) -> bool:
        return self.failure is None

    def lacks(self, tried: Attempt) -> bool:
        """Whether that attempt finishes this one, or replaces a provisional one for good."""
        finishes = self.unfinished and not isinstance(tried.outcome, Rise)
        return finishes or (self.provisional and tried.measured and not tried.provisional)


class StoredAttempts:
    """The flares that start in a span of time and meet a condition, and the attempts at them.

    `db` may be an open session, which then reads and stores.
    """

    def __init__(
        self, db: Database | Session, first: datetime, stop: datetime, where: str | None = None
    ) -> None:
        with nullcontext(db) if isinstance(db, Session) else reading(db) as session:
            frame = session.frame(_FLARES, first, stop)
            if where:
                chosen = session.frame(f"select flare_id from flares where (\n{where}\n)")
                frame = frame[frame.flare_id.isin(chosen.flare_id)]
        self.flares = listed_flares(frame)
        frame = frame[frame.attempted]
        frame = frame.assign(
            cadence_s=frame.cadence_s.fillna(math.inf),
            retry_after=_seconds(frame.retry_after).fillna(math.inf),
            failure=_or_none(frame.failure),
            read_options=_or_none(frame.read_options),
        )
        attempts = frame[list(StoredAttempt._fields)].itertuples(index=False, name=None)
        self.attempts = dict(zip(frame.flare_id, map(StoredAttempt._make, attempts), strict=True))
        # For each outdated attempt, the light curves that it came from and how they were read.
        self.outdated_sources = {
            old.flare_id: (old.files.splitlines(), old.read_options)
            for old in frame[frame.files.notna() & frame.as_listed].itertuples()
        }
        self.recorded: set[int] = set()
        self._db = db
        self._unstored: dict[int, dict[str, Any]] = {}
        self._postponed: dict[float, list[int]] = {}
        self._stored_at = time.monotonic()

    def current(self, flare: ListedFlare) -> StoredAttempt | None:
        """The attempt at the flare as it is listed today."""
        attempt = self.attempts.get(flare.flare_id)
        return attempt if attempt and attempt.as_listed else None

    def record(
        self,
        tried: Attempt,
        retry_after: float,
        response_sha256: str,
        options: ReadOptions = NO_OPTIONS,
        fine_untried: bool = False,
    ) -> None:
        """Make this the flare's attempt. It is stored with the next batch."""
        flare, outcome = tried.flare, tried.outcome
        failure = outcome.value if isinstance(outcome, Failure) else None
        old = self.current(flare)
        saturated = tried.saturated or tried.saturated_elsewhere or bool(old and old.saturated)
        self.attempts[flare.flare_id] = StoredAttempt(
            as_listed=True,
            outdated=False,
            failure=failure,
            cadence_s=tried.cadence_s or math.inf,
            retry_after=retry_after,
            censored=tried.censored,
            provisional=tried.provisional,
            unfinished=isinstance(outcome, Rise),
            saturated=saturated,
            fine_untried=fine_untried,
        )
        self.recorded.add(flare.flare_id)
        self._unstored[flare.flare_id] = {
            **({} if isinstance(outcome, Failure) else outcome._asdict()),
            "flare_id": flare.flare_id,
            "start_time": flare.start,
            "end_time": flare.end,
            "listed_flux_wm2": flare.peak_flux_wm2,
            "failure": failure,
            "satellite": tried.satellite,
            "cadence_s": tried.cadence_s,
            "files": path_text("\n".join(tried.sources)) or None,
            "read_options": None if options is NO_OPTIONS else options.as_json(),
            "response_sha256": response_sha256 if tried.sources else None,
            "tebbs_version": TEBBS_VERSION,
            "retry_after": retry_after if retry_after < math.inf else math.nan,
            "rise_tmax_mk": tried.rise.tmax_mk if tried.rise else math.nan,
            "censored": tried.censored,
            "provisional": tried.provisional,
            "peak_saturated": saturated,
            "fine_untried": fine_untried,
        }
        if time.monotonic() - self._stored_at > STORE_EVERY_S or len(self._unstored) > MAX_UNSTORED:
            self.store()

    def postpone(self, flare: ListedFlare, retry_after: float) -> None:
        """Keep the flare's attempt, and leave the archives alone until then."""
        self._postponed.setdefault(retry_after, []).append(flare.flare_id)

    def store(self) -> None:
        frame, self._unstored = pd.DataFrame(list(self._unstored.values())), {}
        postponed, self._postponed = self._postponed, {}
        frame = frame.drop(columns=["first_time", "last_time"], errors="ignore")
        for name in frame.filter(regex="_(time|after)$"):
            frame[name] = pd.to_datetime((frame[name] * 1000).round(), unit="ms")
        frame = frame.astype(dict.fromkeys({"satellite", "rise_samples"} & {*frame}, "Int64"))
        if len(frame) or postponed:
            db = self._db
            with nullcontext(db) if isinstance(db, Session) else writing(db) as session:
                for until, ids in postponed.items():
                    session.execute(
                        "update tebbs_measurements set retry_after = $2, fine_untried = false "
                        f"where {_ROWS_OF_FLARES}",
                        ",".join(map(str, ids)),
                        None if math.isinf(until) else EPOCH + timedelta(seconds=round(until)),
                    )
                if len(frame):
                    session.execute(
                        f"delete from tebbs_measurements where {_ROWS_OF_FLARES}",
                        ",".join(map(str, frame.flare_id)),
                    )
                    session.append("tebbs_measurements", frame)
        self._stored_at = time.monotonic()


def listed_flares(frame: pd.DataFrame) -> list[ListedFlare]:
    """From rows of `adopted_flares`."""
    start, peak, end = map(_seconds, (frame.start_time, frame.peak_time, frame.end_time))
    return list(map(ListedFlare, frame.flare_id, start, end, frame.peak_flux_wm2, peak))


def _seconds(times: pd.Series) -> pd.Series:
    """Since 1970; NaN for NaT."""
    return (times - pd.Timestamp(0)).dt.total_seconds()


def _or_none(texts: pd.Series) -> pd.Series:
    return texts.astype(object).where(texts.notna(), None)

"""One run of `forecast`: download with no lock, write once, and then tell."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from flarecat.job import deliveries, notices
from flarecat.job.addresses import Address
from flarecat_analysis.models import issuing
from flarecat_analysis.models.outlooks import keep_current
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.paths import FilePath
from flarecat_catalog.period import period, utc_now
from flarecat_catalog.progress import log
from flarecat_catalog.records.flare import Flare
from flarecat_catalog.targets import SPE

Parts = dict[str, Callable[[store.Session], Any]]

FAILED, PARTLY_FAILED = 1, 3


class News(NamedTuple):
    to_print: list[notices.Notice]
    to_send: list[deliveries.Delivery]


@dataclass
class Run:
    request: issuing.Request
    addresses: list[Address]
    sensitive: bool
    told: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    exit_code: int = 0
    _done: dict[str, Any] = field(default_factory=dict)
    """What each part of the write has returned."""

    def forecast(self) -> issuing.Forecasts:
        """From the catalogue as it is. With nothing new, nothing is written."""
        made = issuing.forecast(self.request)
        if self.request.is_live:
            with store.reading(self.request.db) as session:
                has_news = self._due_notices(session, made) or self._due_deliveries(session)
            if has_news:
                with store.writing(self.request.db) as session:
                    news = self._take_news(session, made)
                self._tell(news)
        return made

    def ingest(self, mirror: FilePath | None) -> None:
        self._write(self._download(mirror))

    def ingest_and_forecast(self, mirror: FilePath | None) -> issuing.Forecasts:
        parts, done, request = self._download(mirror), self._done, self.request
        # A pull that failed neither makes a catalogue nor upgrades one.
        may_write = parts or store.stored_revision(request.db) == store.REVISIONS[-1]
        if not (request.is_live and may_write):
            self._write(parts)
            return self.forecast()

        def forecasts(session: store.Session) -> issuing.Forecasts | None:
            model = done.get("model")
            return issuing.forecast_within(session, request, *model) if model else None

        def outlook(session: store.Session) -> None:
            trained, _ = done.get("model", (None, None))
            if trained and trained.outlook:
                keep_current(session, trained, utc_now())

        parts |= {
            "model": lambda session: issuing.chosen_model(session, request),
            "forecasts": forecasts,
            "outlook": outlook,
            "notices": lambda session: self._take_news(session, done.get("forecasts")),
        }
        errors = self._write(parts)
        self._tell(done.get("notices", News([], [])))
        if error := errors.get("model") or errors.get("forecasts"):
            raise error
        return done["forecasts"]

    def _download(self, mirror: FilePath | None) -> Parts:
        """Returns the parts of the write that store what has come."""
        from flarecat_ingest.fetching.download import Downloader, NotPublished
        from flarecat_ingest.series.xrays.live import fetch_xrays, measure_live
        from flarecat_ingest.updating.pull import pull
        from flarecat_ingest.updating.puller import Puller

        try:
            puller = Puller(self.request.db, Downloader(mirror), period(None, None))
            pulled = pull(puller, [])
        except Exception as error:
            self._part_failed("lists", error)
            return {}
        if pulled.failure:
            self._fail(pulled.failure, FAILED)
        else:
            for outcome in pulled.result.failed:
                self._fail(f"{outcome.source}: {outcome.message}")
        if not pulled.is_worth_storing:
            return {}
        parts: Parts = {"lists": pulled.store}
        records = (record for file in puller.files for record in file.parsed.records)
        starts = [record.start_time for record in records if isinstance(record, Flare)]
        try:
            if xrays := fetch_xrays(self.request.db, puller.downloader, starts):
                parts["temperatures"] = partial(measure_live, xrays=xrays)
        except Exception as error:
            if isinstance(error, NotPublished) and puller.downloader.mirror:
                log.info("New flares get no temperature from this mirror: %s", error)
            else:
                self._part_failed("temperatures", error)
        return parts

    def _write(self, parts: Parts) -> dict[str, Exception]:
        """Do the parts in one transaction. Returns the errors of those that failed.

        DuckDB has no savepoints, so after a failure the transaction is redone without that part.
        """
        errors: dict[str, Exception] = {}
        while left := [name for name in parts if name not in errors]:
            self._done.clear()
            doing = None
            try:
                with store.writing(self.request.db) as session:
                    for doing in left:
                        self._done[doing] = parts[doing](session)
                    doing = None
                break
            except Exception as error:
                if doing is None or _is_interrupt(error):
                    raise
                errors[doing] = error
                if doing not in ("model", "forecasts"):  # The caller raises these.
                    self._part_failed(doing, error)
        return errors

    def _take_news(self, session: store.Session, made: issuing.Forecasts | None) -> News:
        """Record it as told, so that no other run takes it too. An onset needs no forecast."""
        due = self._due_notices(session, made)
        notices.record(session, due, utc_now())
        to_send = self._due_deliveries(session)
        deliveries.claim(session, to_send)
        return News(due, to_send)

    def _due_notices(
        self, session: store.Session, made: issuing.Forecasts | None
    ) -> list[notices.Notice]:
        target, rows = (made.target, made.rows) if made else (self.request.target or SPE.name, None)
        return notices.due_notices(session, target, rows, utc_now(), self.sensitive)

    def _due_deliveries(self, session: store.Session) -> list[deliveries.Delivery]:
        return deliveries.due_deliveries(session, self.addresses, utc_now(), self.sensitive)

    def _tell(self, news: News) -> None:
        for notice in news.to_print:
            self.told.append(f"{notice.title}\n{notice.body}")
            log.warning("%s\n", self.told[-1])
        if news.to_send:
            try:
                for failure in deliveries.deliver(self.request.db, news.to_send):
                    self._fail(failure)
            except FlarecatError as error:
                self._fail(f"the deliveries were not recorded, and will be repeated: {error}")

    def _part_failed(self, part: str, error: Exception) -> None:
        if _is_interrupt(error):
            raise error
        exit_code = FAILED if part == "lists" else PARTLY_FAILED
        if isinstance(error, FlarecatError | OSError):
            self._fail(str(error) if part == "lists" else f"{part}: {error}", exit_code)
        else:  # A fault of flarecat's own, whose report needs the traceback.
            self._fail(f"{part}: {error!r}", exit_code, error)

    def _fail(
        self, message: str, exit_code: int = PARTLY_FAILED, fault: Exception | None = None
    ) -> None:
        log.error("Error: %s", message, exc_info=fault)
        self.failures.append(message)
        self.exit_code = FAILED if self.exit_code == FAILED else exit_code


def _is_interrupt(error: Exception) -> bool:
    """DuckDB turns Ctrl-C into an error of its own."""
    return isinstance(error.__cause__ or error.__context__, KeyboardInterrupt)

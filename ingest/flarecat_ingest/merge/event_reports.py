"""One list's report of one proton event, as the merge handles it.

There are only hundreds, so they are plain objects, which is quicker than frames.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from flarecat_catalog.records.event import Event
from flarecat_catalog.targets import SPE, TARGETS, implied_by
from flarecat_ingest.merge.context import Merge

DAY = timedelta(days=1)


@dataclass
class Report:
    record_id: int
    said: Event
    file: Any
    """Its row of `Merge.files`."""
    meets: dict[str, bool] = field(init=False)
    """By target, whether the row shows that it meets it. One that it leaves open is absent."""
    flare_id: int | None = None
    no_flare_reason: str | None = None

    def __post_init__(self) -> None:
        said = self.said
        stated = implied_by(TARGETS[said.stated_target]) if said.stated_target else []
        self.meets = {}
        for name, target in TARGETS.items():
            if target.threshold_pfu is None:
                flux, shown = None, bool(said.gle_number)
            elif target.energy_mev == SPE.energy_mev:
                flux, shown = said.peak_pfu, False
            else:
                flux, shown = said.peak_100mev_pfu, bool(said.onset_100mev_time)
            if flux is not None and target.threshold_pfu:
                self.meets[name] = flux >= target.threshold_pfu
            elif shown or target in stated:
                self.meets[name] = True

    @property
    def is_complete(self) -> bool:
        """Whether its list has every event of its span."""
        if isinstance(self.file.complete, bool):
            return self.file.complete
        return bool(self.file.complete_for or self.file.whole_span)


def exact_start(event: Event) -> datetime | None:
    return None if event.start_is_day else event.start_time


def latest_start(event: Event) -> datetime:
    return event.start_time + DAY if event.start_is_day else event.start_time


def read_reports(merge: Merge) -> list[Report]:
    """Every current report, by precedence and then by time. Corrections come last."""
    rows = merge.session.rows(
        f"select record_id, file_id, row_hash, {', '.join(Event._fields)} from event_records "
        "where superseded_by is null"
    )
    used = merge.files.loc[list({row[1] for row in rows})]
    used = used.assign(rank=used["source"].cat.codes, complete=used["complete"].astype(object))
    files = {file.Index: file for file in used.itertuples()}
    rows.sort(key=lambda row: (files[row[1]].overrides, files[row[1]].rank, row[3], row[2]))
    return [Report(row[0], Event._make(row[3:]), files[row[1]]) for row in rows]

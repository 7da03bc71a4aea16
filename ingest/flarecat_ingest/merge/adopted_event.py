"""One proton event's values and parents, from its reports."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from flarecat_catalog.records.event import Event
from flarecat_catalog.targets import SPE, TARGETS, Target
from flarecat_ingest.merge.event_reports import Report, exact_start

_DENIED = "a correction says that the named flare caused none"


@dataclass
class AdoptedEvent:
    reports: list[Report]
    values: Event
    targets: set[str]
    """Those that it meets."""
    source: str
    naming: Report
    """The report that gives its parent, or says why it has none."""
    flare_id: int | None

    @property
    def no_flare_reason(self) -> str | None:
        return _DENIED if self.naming.flare_id != self.flare_id else self.naming.no_flare_reason

    @property
    def sources(self) -> str:
        # An export of our own only brings back what another list says.
        listing = [r for r in self.reports if r.file.overrides or not r.file.is_export]
        return ",".join(sorted({report.file.source for report in listing or self.reports}))

    def parents(self, target: Target) -> set[int]:
        """Its adopted parent. Unless a complete list or a correction settles that, any list's."""
        named = {self.flare_id}
        if not (self.naming.file.overrides or (self.naming.flare_id and self.naming.is_complete)):
            named |= {each.flare_id for each in self.reports if each.meets.get(target.name)}
        return set(filter(None, named)) if target.name in self.targets else set()

    def onset_and_peak(self, target: Target) -> tuple[datetime | None, float | None]:
        if target.energy_mev == SPE.energy_mev:
            return exact_start(self.values), self.values.peak_pfu
        onset = self.values.onset_100mev_time or exact_start(self.values)
        return onset, self.values.peak_100mev_pfu


def adopt_event(reports: list[Report], denied: Collection[int]) -> AdoptedEvent | None:
    """None if no report shows that it meets a target. `denied` flares can be no parents."""
    # The latest correction first, then the lists by precedence.
    reports = sorted(reports, key=lambda each: -each.file.import_id * each.file.overrides)
    targets = {name for name in TARGETS if _meets(reports, name)}
    if not targets:
        return None
    # A row that shows nothing gives nothing, unless it is a correction.
    shown = [each for each in reports if each.file.overrides or any(each.meets.values())]
    columns = zip(*(each.said for each in shown), strict=True)
    values = Event._make(next((v for v in column if v is not None), None) for column in columns)
    # What a row of another energy gives as its start and its parent is not that of the SPE.
    if SPE.name in targets:
        shown = [each for each in shown if each.file.overrides or each.meets.get(SPE.name)]
    timing = min(shown, key=lambda each: bool(each.said.start_is_day))
    # A correction that puts the origin on the far side takes the parent away.
    deciding = (r for r in shown if r.flare_id or (r.file.overrides and r.said.far_side))
    naming = next(deciding, None) or min(shown, key=lambda each: each.file.overrides)
    values = values._replace(
        start_time=timing.said.start_time,
        start_is_day=timing.said.start_is_day,
        far_side=naming.said.far_side,
    )
    flare_id = None if naming.flare_id in denied else naming.flare_id
    return AdoptedEvent(reports, values, targets, timing.file.source, naming, flare_id)


def _meets(reports: list[Report], target: str) -> bool:
    """As a correction says, or else if any list shows it."""
    said = [each for each in reports if target in each.meets]
    if said and said[0].file.overrides:
        return said[0].meets[target]
    return any(each.meets[target] for each in said)

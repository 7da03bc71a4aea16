"""What an import changed in the flares that studies see."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import pandas as pd

from flarecat_catalog.session import Session
from flarecat_catalog.targets import TARGETS
from flarecat_ingest.kinds import MERGED_KINDS
from flarecat_ingest.lists.coverage import stored_coverage
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.minutes import DAY_MIN

# What a message calls a change, and the columns that show it. Studies see only those eruptions
# of `flares` that `flare_eruptions` has too.
_ASPECTS = {
    "times": "start_time peak_time end_time",
    "size": "peak_flux_wm2 fluence_jm2 reported_class peak_saturated",
    "position": "latitude_deg longitude_deg",
    "region": "active_region",
    "satellite": "satellite",
    "in_population": "in_population",
    "settled": "unsettled_targets",
    "during_event": "during_event",
    "has_cme": "f.has_cme e.has_cme",
    "CME's speed or width": "f.cme_speed_kms f.cme_width_deg e.cme_speed_kms e.cme_width_deg",
    "bursts": "f.type_ii f.type_iv e.type_ii e.type_iv",
    "temperature": "tmax_mk tmax_time emmax_1e49 emmax_time",
}
_COLUMNS = [*" ".join(_ASPECTS.values()).split(), *(each.column for each in TARGETS.values())]
_STUDIED = f"""
    select flare_id, {", ".join(f'{name} as "{name}"' for name in _COLUMNS)} from flares f
    left join flare_eruptions e using (flare_id)
    left join (
        select flare_id, string_agg(target, ' ' order by target) as unsettled_targets
        from isolated_labels group by flare_id
    ) unsettled using (flare_id)
"""


class Snapshot:
    """What studies see: all coverage, and what starts in the stretches that have been taken in."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.stretches = Spans()
        self.flares = pd.DataFrame(columns=_COLUMNS)
        self.watched: dict[tuple[str, str | None], Spans] = defaultdict(Spans)
        for (kind, _, what), spans in stored_coverage(session).items():
            self.watched[kind, what] = Spans.union([self.watched[kind, what], spans])
        self.ids: dict[str, set[int]] = defaultdict(set)

    def take_in(self, stretches: Spans) -> None:
        """Add those stretches as they are now. What is there already stays as it was."""
        new = stretches - self.stretches
        if not len(new.starts):
            return
        self.stretches, within = Spans.union([self.stretches, new]), new.sql("start_time")
        flares = self._session.frame(f"{_STUDIED} where {within}").set_index("flare_id")
        self.flares = flares if self.flares.empty else pd.concat([self.flares, flares])
        self.flares = self.flares[~self.flares.index.duplicated()]
        for kind in MERGED_KINDS:
            ids = self._session.frame(f"select {kind.name}_id from {kind.adopted} where {within}")
            self.ids[kind.name].update(ids.iloc[:, 0].tolist())

    def days_beyond(self, other: Self) -> dict[str, float]:
        """By kind, the days that were watched here and not in `other`."""
        days: dict[str, float] = {}
        for (kind, what), spans in self.watched.items():
            beyond = spans - other.watched.get((kind, what), Spans())
            if length := float((beyond.ends - beyond.starts).sum()) / DAY_MIN:
                days[kind] = max(length, days.get(kind, 0))
        return days


@dataclass(frozen=True)
class Changes:
    relabelled: dict[str, dict[str, int]]
    """By target, the flares that became `positive`, `negative` or `unknown`."""
    altered: dict[str, int]
    """How many flares are `new` or `gone`, and of the others how many changed in each aspect."""
    coverage: dict[str, dict[str, float]]
    """The days `gained` and `lost`, by kind. Those of flares alter the recent-activity inputs."""

    @classmethod
    def since(cls, earlier: Snapshot, session: Session) -> Self:
        later = Snapshot(session)
        later.take_in(earlier.stretches)
        before, after = earlier.flares, later.flares
        kept = before.index.intersection(after.index)
        old, new = before.loc[kept], after.loc[kept]
        altered = {"new": len(after) - len(kept), "gone": len(before) - len(kept)}
        for aspect, columns in _ASPECTS.items():
            differing = (_differing(old[name], new[name]) for name in columns.split())
            altered[aspect] = len(set().union(*differing))
        relabelled = {
            name: counts
            for name, target in TARGETS.items()
            if (counts := _relabelled(before[target.column], after[target.column]))
        }
        altered = {aspect: count for aspect, count in altered.items() if count}
        coverage = {"gained": later.days_beyond(earlier), "lost": earlier.days_beyond(later)}
        return cls(relabelled, altered, coverage)

    def lines(self, by: str = "") -> list[str]:
        labels = [
            f"{name} " + ", ".join(f"{count:,} now {label}" for label, count in counts.items())
            for name, counts in self.relabelled.items()
        ]
        others = [f"{aspect} {count:,}" for aspect, count in self.altered.items()]
        watched = [
            f"`coverage` {change}{by}, in days: "
            + ", ".join(f"{kind} {max(days, 0.1):,.1f}" for kind, days in by_kind.items())
            for change, by_kind in self.coverage.items()
            if by_kind
        ]
        return [
            f"flares relabelled{by}: {'; '.join(labels) or 'none'}",
            f"flares otherwise changed{by}: {', '.join(others) or 'none'}",
            *watched,
        ]


def _differing(old: pd.Series, new: pd.Series) -> set[int]:
    """The ids whose value came, went or changed."""
    both = old.notna() & new.notna()
    changed = old.index[both][old[both].to_numpy() != new[both].to_numpy()] if both.any() else []
    return {*changed, *old.index[old.isna() != new.isna()]}


def _relabelled(before: pd.Series, after: pd.Series) -> dict[str, int]:
    """A flare that is new was unknown before."""
    old, new = (labels.astype("boolean").astype("Int8").fillna(-1) for labels in (before, after))
    found = new[new != old.reindex(new.index, fill_value=-1)].value_counts()
    words = {1: "positive", 0: "negative", -1: "unknown"}
    return {word: int(found[value]) for value, word in words.items() if value in found.index}

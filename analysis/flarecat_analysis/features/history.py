"""What the flares that were over when another began say about it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from flarecat_analysis.features.flare_values import as_known_at, read_listed
from flarecat_analysis.features.stretches import Stretches, hours
from flarecat_catalog.positions import ROTATION_DEG_PER_DAY
from flarecat_catalog.store import Session

# Every list is complete from M1 up. Below it, they differ in how many flares they report.
LARGE_FLUX_WM2 = 1e-5
LARGE_LOG_FLUX = np.log10(LARGE_FLUX_WM2)

_RECENT = pd.Timedelta(days=3)
# So short a hole seldom hides a large flare, and the last pull is always a little while ago.
_LONGEST_IGNORED_HOLE_H = 12
_DISC_PASSAGE = pd.Timedelta(days=14)
_LONGEST_FLARE = pd.Timedelta(days=2)
# Other flares add no activity and place no region. The margin is for rounding.
_LARGE_OR_PLACED = f"""peak_flux_wm2 >= {0.99 * LARGE_FLUX_WM2}
    or longitude_deg is not null and active_region is not null"""


@dataclass(frozen=True)
class History:
    flares: pd.DataFrame
    """As from `read_listed`."""
    watched: Stretches
    """When a list of flares was watching."""

    @classmethod
    def before(cls, session: Session, starts: pd.Series) -> Self:
        """All that can bear on flares that start at these times."""
        first, last = (starts.min(), starts.max()) if starts.count() else [pd.Timestamp(0)] * 2
        span = first - _DISC_PASSAGE - _LONGEST_FLARE, last
        flares = read_listed(session, span, _LARGE_OR_PLACED)
        return cls(as_known_at(flares), Stretches.read(session, "coverage where kind = 'flare'"))

    def activity(self, start: pd.Series, region: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The summed peaks of recent large flares in units of M1: all, and those of `region`.

        Both are unknown if no list was watching for part of that time.
        """
        # In whole thousandths the running total is exact, so older flares leave no rounding behind.
        size = (self.flares["peak_flux_wm2"].clip(upper=1) / LARGE_FLUX_WM2 * 1000).round()
        large = _in_order(self.flares.assign(size=size)[size >= 1000], "size")
        whole_sun = _recent_size(large.assign(group=0.0), start, 0.0)
        own_region = _recent_size(large, start, region).mask(region.isna()).mask(whole_sun == 0, 0)
        is_known = self.watched.cover(hours(start - _RECENT), hours(start), _LONGEST_IGNORED_HOLE_H)
        return whole_sun.where(is_known) / 1000, own_region.where(is_known) / 1000

    def region_longitude(self, start: pd.Series, region: pd.Series) -> pd.Series:
        """Where the Sun's rotation has carried each region since its last located flare."""
        placed = _in_order(self.flares.dropna(subset="longitude_deg"))
        last = placed.reindex(last_before(placed, start, region)).set_axis(start.index)
        days = (start - last["over"]) / pd.Timedelta(days=1)
        carried = (last["longitude_deg"] + ROTATION_DEG_PER_DAY * days).clip(-90, 90)
        return carried.where(days <= _DISC_PASSAGE.days)


def _in_order(flares: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The flares that count, by when they were over. A list may leave the end blank."""
    earlier = flares[["start_time", "longitude_deg", *columns]].assign(
        over=flares["end_time"].fillna(flares["peak_time"]).fillna(flares["start_time"]),
        group=flares["active_region"].astype("float64"),
    )
    counts = flares["in_population"].fillna(False)
    return earlier[counts].sort_values(["over", "start_time", "longitude_deg"], ignore_index=True)


def _recent_size(large: pd.DataFrame, start: pd.Series, group: ArrayLike) -> pd.Series:
    totals = np.append(large.groupby("group")["size"].cumsum(), 0)  # Row -1 stands for none.
    now, before = (totals[last_before(large, time, group)] for time in (start, start - _RECENT))
    return pd.Series(now - before, start.index)


def last_before(earlier: pd.DataFrame, time: pd.Series, group: ArrayLike) -> np.ndarray:
    """For each time, the row of the last flare of `group` that was `over` before it, or -1.

    `earlier` is in order of `over`. A group, such as a region, is a float, and NaN is none.
    """
    times, groups = time.to_numpy(earlier["over"].dtype), np.broadcast_to(group, len(time))
    asked = np.flatnonzero(~np.isnat(times) & ~np.isnan(groups))
    asked = asked[times[asked].argsort(kind="stable")]
    found = np.full(len(time), -1)
    found[asked] = pd.merge_asof(
        pd.DataFrame({"over": times[asked], "group": groups[asked]}),
        earlier[["over", "group"]].assign(row=np.arange(len(earlier))),
        on="over",
        by="group",
        allow_exact_matches=False,
    )["row"].fillna(-1)
    return found

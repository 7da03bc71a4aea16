"""Which flare a row of thermal values is of, and whether its list picked such rows."""

import numpy as np
import pandas as pd

from flarecat_ingest.kinds.flares.matching import Extents, match_flares
from flarecat_ingest.kinds.flares.populations import shown_by_flares
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.verdict import Shown, Verdict
from flarecat_ingest.merge.pairing import cheapest_pairs, near
from flarecat_ingest.minutes import Floats, Indices

_LONGEST_FLARE_MIN = 12 * 60
# SQL over a list's rows without a size: whether `match_measured` needs them all to read a time.
IS_MATCHED_AS_A_WHOLE = """bool_or(coalesce(tmax_mk, emmax_1e49) is not null)
    and bool_or(coalesce(peak_time, end_time) is null or peak_time = start_time)"""


def has_thermal_values(reports: pd.DataFrame) -> pd.Series:
    return reports["tmax_mk"].notna() | reports["emmax_1e49"].notna()


def match_measured(ours: Extents, theirs: Extents) -> Indices:
    """Like `match_flares`, for one list's rows, which may have one time and no size.

    A row that gave only its peak has that as its start too. Lone times that do not say which they
    are count as starts, unless more of them fall on peaks. If most fall on neither, as the times
    of Tmax do, each is of the flare that was under way.
    """
    is_peak = ours.start == ours.peak
    is_lone = np.isnan(ours.peak) & np.isnan(ours.end)

    def match(as_peak: np.ndarray) -> Indices:
        start, peak = (
            np.where(as_peak, np.nan, ours.start),
            np.where(as_peak, ours.start, ours.peak),
        )
        return match_flares(ours._replace(start=start, peak=peak), theirs)

    def exact(found: Indices, times: np.ndarray) -> int:
        rows = np.flatnonzero(is_lone & (found >= 0))
        return int(np.count_nonzero(np.abs(ours.start[rows] - times[found[rows]]) <= 1))

    as_starts, as_peaks = match(is_peak), match(is_peak | is_lone)
    on_starts, on_peaks = exact(as_starts, theirs.start), exact(as_peaks, theirs.peak)
    found = as_peaks if on_peaks > on_starts else as_starts
    during = _under_way(np.where(is_lone, ours.start, np.nan), theirs)
    # Times in a wrong zone fall within flares too, but only a few of them.
    if np.count_nonzero(during >= 0) > max(2 * on_starts, 2 * on_peaks, len(during) / 2):
        return np.where((during >= 0) | np.isin(found, during), during, found)
    return found


def _under_way(times: Floats, flares: Extents) -> Indices:
    """Where flares overlap, the one that began last."""
    i, j = near(times, flares.start, _LONGEST_FLARE_MIN)
    age = times[i] - flares.start[j]
    during = (age >= 0) & (times[i] <= np.fmax(flares.peak, flares.end)[j])
    return cheapest_pairs(i[during], j[during], age[during], len(times))


def selective_temperatures(
    imported: pd.DataFrame, lists: Lists, parents: pd.Index
) -> dict[str, bool]:
    """For each source of thermal values, whether the flares that have them may have been picked.

    Only those rows count, since a list of every flare may give temperatures for parents alone.
    """
    selective = {}
    imported = imported[~imported["overrides"]]
    for verdict, rows in lists.by_source(imported):
        listed = imported.iloc[rows]
        measured = listed[has_thermal_values(listed)]
        if len(measured):
            shown = shown_by_flares(measured, parents)
            judged = Verdict.of(verdict.source, verdict.layout, 0, verdict.options, shown)
            picked_within = len(measured) < len(listed) and shown is Shown.A_SELECTION
            selective[verdict.source] = picked_within or not judged.complete
    return selective

"""Adopt each of a flare's values from the first source that has it, or from a correction."""

import numpy as np
import pandas as pd

from flarecat_catalog import scale
from flarecat_catalog.records.flare import ESTIMATED_END
from flarecat_ingest.merge.positions import adopt_positions
from flarecat_ingest.reading import fields

# Minima of the smoothed sunspot number, from the start of cycle 20.
_CYCLE_STARTS = pd.to_datetime(["1964-10", "1976-03", "1986-09", "1996-08", "2008-12", "2019-12"])
# A flare that starts later than this after a peak did not interrupt it.
_INTERRUPTS_WITHIN, _INTERRUPTS_WITHIN_RISES = pd.Timedelta(hours=1), 4
_MINUTE = pd.Timedelta(minutes=1)


def adopt(reports: pd.DataFrame) -> pd.DataFrame:
    """The rows of `adopted_flares`, less id and labels, indexed by the reports' `flare`."""
    number = reports["flare"].to_numpy()
    flares = pd.DataFrame(index=pd.RangeIndex(number.max(initial=-1) + 1))
    listed = np.arange(len(reports))
    # NCEI's values are best for the light curve, but are not what was listed that day.
    later = reports["reprocessed"] | reports["is_thermal"]
    as_listed = np.lexsort((later, reports["is_export"], reports["overrides"]))
    corrections = np.flatnonzero(reports["overrides"])
    corrections = corrections[
        np.argsort(-reports["import_id"].to_numpy()[corrections], kind="stable")
    ]

    def take(order: np.ndarray, usable: pd.Series, origin: str, *columns: str) -> None:
        """Fill `columns` from each flare's first usable report in that order."""
        rows = order[(usable & reports[columns[0]].notna()).to_numpy()[order]]
        chosen = np.full(len(flares), -1)
        chosen[number[rows[::-1]]] = rows[::-1]
        for ours, theirs in zip((*columns, origin), (*columns, "source"), strict=True):
            flares[ours] = reports[theirs].array.take(chosen, allow_fill=True)

    def corrected(order: np.ndarray, where: pd.Series | None = None) -> np.ndarray:
        first = corrections if where is None else corrections[where.to_numpy()[corrections]]
        return np.concatenate([first, order])

    def adopted(column: str) -> np.ndarray:
        return flares[column].to_numpy()[number]

    start, peak, end = (reports[name] for name in ("start_time", "peak_time", "end_time"))
    every = start.notna()
    # A correction with only one time gives it just to say which flare it means.
    timed = (peak > start) | (end > start)
    take(corrected(listed, timed), every, "time_source", "start_time")
    # A time borrowed from a later source must fit those already adopted.
    take(corrected(listed, timed), peak >= adopted("start_time"), "peak_time_source", "peak_time")
    fits = end >= np.fmax(adopted("start_time"), adopted("peak_time"))
    take(corrected(listed), fits, "end_time_source", "end_time")
    _estimate_ends(flares, reports)

    rescaled = reports["reprocessed"] & (start < scale.TRUE_SCALE_SINCE)
    take(as_listed, ~rescaled, "class_source", "reported_class")
    # A correction that only repeats the listed class leaves a better-measured flux alone.
    resized = pd.Series(True, reports.index)
    if len(corrections):
        names = reports["reported_class"].iloc[corrections].dropna()
        plain_flux = names.map(lambda name: fields.flare_class(name)[1]).reindex(reports.index)
        resized = reports["reported_class"] != adopted("reported_class")
        resized |= reports["reported_flux_wm2"] != plain_flux.astype(float)
    sized = reports["peak_flux_wm2"] > 0
    size = "peak_flux_wm2", "satellite", "peak_saturated"
    take(corrected(listed, resized), sized, "flux_source", *size)
    take(corrected(as_listed), ~rescaled, "class_source", "reported_class")
    take(corrected(listed), every, "fluence_source", "fluence_jm2")
    take(corrected(as_listed), every, "region_source", "active_region")

    flares = flares.join(adopt_positions(flares, reports, corrected(as_listed)))
    flares["goes_class"] = flares["peak_flux_wm2"].map(scale.goes_class, na_action="ignore")
    cycle = 19 + _CYCLE_STARTS.searchsorted(flares["start_time"], side="right")
    flares["solar_cycle"] = np.where(cycle > 19, cycle, np.nan)
    flares["sources"] = source_lists(without_echoes(reports, "flare"), "flare", len(flares))
    return flares


def is_echo(reports: pd.DataFrame, thing: str) -> pd.Series:
    """Which rows are of our own exports, and only bring back what another source reports."""
    exported = reports["is_export"] & ~reports["overrides"]
    return exported & reports[thing].isin(reports[thing][~exported]) if exported.any() else exported


def without_echoes(reports: pd.DataFrame, thing: str) -> pd.DataFrame:
    echo = is_echo(reports, thing)
    return reports[~echo] if echo.any() else reports


def source_lists(reports: pd.DataFrame, thing: str, count: int) -> np.ndarray:
    """For each number in the column `thing`, its reports' sources by precedence."""
    lists = np.full(count, "", dtype=object)
    for source, numbers in reports.groupby("source", observed=True)[thing]:
        rows = numbers.unique()
        lists[rows] = np.where(lists[rows] == "", source, lists[rows] + f",{source}")
    return lists


def _estimate_ends(flares: pd.DataFrame, reports: pd.DataFrame) -> None:
    """End an interrupted flare where the next begins. Failing that, let it fall as long as it rose.

    Slow flares are interrupted most often, and those are the likeliest to cause an event.
    """
    listing = reports.loc[reports["blank_end_is_interruption"], ["flare", "start_time"]]
    if listing.empty:
        return
    rows = flares.loc[listing["flare"].unique()].dropna(subset="peak_time")
    peak, rise = rows["peak_time"], (rows["peak_time"] - rows["start_time"]).clip(_MINUTE)
    starts = listing["start_time"].sort_values(ignore_index=True)
    next_start = starts.reindex(starts.searchsorted(peak, side="right")).set_axis(rows.index)
    interrupts = next_start - peak <= (_INTERRUPTS_WITHIN_RISES * rise).clip(_INTERRUPTS_WITHIN)
    end = next_start.where(interrupts, peak + rise)
    # An export that brings our estimate back is no source for it.
    exports = reports.loc[reports["is_export"], "source"]
    echoed = rows["end_time_source"].isin(exports) & (rows["end_time"] == end)
    end = end[rows["end_time"].isna() | echoed]
    flares["end_time_source"] = flares["end_time_source"].cat.add_categories(ESTIMATED_END)
    flares.loc[end.index, "end_time"] = end
    flares.loc[end.index, "end_time_source"] = ESTIMATED_END

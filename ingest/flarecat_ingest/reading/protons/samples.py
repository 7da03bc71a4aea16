"""From a file's bytes to its sound samples, one for each satellite and five minutes."""

import numpy as np
import pandas as pd

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.period import utc_now
from flarecat_ingest.minutes import SAMPLE_MIN, Floats, as_times, minute_of
from flarecat_ingest.reading.fields import satellite_in
from flarecat_ingest.reading.options import NO_OPTIONS, ReadOptions
from flarecat_ingest.reading.protons.columns import DETECTORS, FLAGS, FLUXES, body_of
from flarecat_ingest.reading.protons.tables import Columns, read_columns
from flarecat_ingest.reading.records import Parsed
from flarecat_ingest.reading.series_cells import OnFault, refuse

# The record is 43,500 pfu, and cosmic rays alone keep a working detector above zero.
_LOWEST_FILL_PFU = 99_999
# These could be fluxes, but are far more often fill, which would fake a storm.
_OTHER_FILLS_PFU = np.array([999, 999.9, 999.99, 9999, 9999.9, 9999.99], np.float32)
_CLOCK_ERROR_MIN = 60


def parse_published_flux(data: bytes) -> Parsed:
    """Bad rows are set aside: nobody here can mend one, and it stays in a feed for a week."""
    faults: dict[int, str] = {}
    parsed = parse_flux(data, on_fault=faults.setdefault)
    parsed.rejected = [(line, cause, "") for line, cause in sorted(faults.items())]
    if len(faults) > max(2, 0 if parsed.samples is None else len(parsed.samples)):
        line, cause, _ = parsed.rejected[0]
        raise FlarecatError(f"{len(faults):,} rows cannot be read, first line {line}: {cause}")
    return parsed


def parse_flux(
    data: bytes, options: ReadOptions = NO_OPTIONS, name: str = "", on_fault: OnFault = refuse
) -> Parsed:
    """The file's `name` may give the satellite. A reply without rows gives no samples."""
    is_blank = not data[:100].strip(b"[] \r\n")
    body = body_of(b"time,p10_pfu\n" if is_blank else data)
    try:
        read = read_columns(body, options, on_fault)
        rows = pd.DataFrame({name: _sound(read, name) for name in FLUXES.values()}, copy=False)
        minute = read.values.pop("time") / 60
        known = _well_timed(read, minute, rows.notna().any(axis="columns").to_numpy(), on_fault)
    except ValueError as error:
        raise FlarecatError(str(error)) from None
    if (rows["p100_pfu"] > rows["p10_pfu"]).sum() > 0.9 * len(rows):
        raise FlarecatError(
            "its flux above 100 MeV exceeds that above 10 MeV, so the columns are swapped or are "
            "not integral fluxes; name them with --map"
        )
    satellite = _satellites(read.values.get("satellite"), body.satellite, options, name)
    rows = rows.assign(satellite=satellite, minute=minute)[known]
    rows = _on_the_grid(rows)
    samples = rows.assign(time=as_times(rows.pop("minute").to_numpy()))
    parsed = Parsed(samples=samples, understood=read.understood)
    if len(samples):
        parsed.span = samples["time"].min().to_pydatetime(), samples["time"].max().to_pydatetime()
    return parsed


def _sound(read: Columns, name: str) -> np.ndarray:
    """Of two detectors the higher: the one that looks east misses protons of low energy."""
    highest = np.full(len(read.lines), np.nan, np.float32)
    for role in [name] if name in read.values else DETECTORS[name]:
        if (flux := read.values.pop(role, None)) is not None:
            is_flagged = read.values.get(FLAGS.get(role, ""), 0) != 0
            unsound = (flux <= 0) | (flux >= _LOWEST_FILL_PFU) | is_flagged
            unsound |= np.isin(flux.clip(0, _LOWEST_FILL_PFU).astype(np.float32), _OTHER_FILLS_PFU)
            np.fmax(highest, np.where(unsound, np.nan, flux), out=highest)
    return highest


def _well_timed(read: Columns, minute: Floats, known: np.ndarray, on_fault: OnFault) -> np.ndarray:
    """Those of the `known` rows whose time can be right."""
    faults = {
        "a flux but no time": np.isnan(minute),
        "a time before 1970": minute < 0,
        "a time in the future": minute > minute_of(utc_now()) + _CLOCK_ERROR_MIN,
    }
    for fault, rows in faults.items():
        for row in np.flatnonzero(rows & known):
            on_fault(read.lines[int(row)], fault)
        known = known & ~rows
    steps = np.diff(np.unique(minute[minute >= 0]))
    if len(steps) > 1 and steps.min() > 1.5 * SAMPLE_MIN:
        raise FlarecatError(
            f"its times are at least {steps.min():,.0f} minutes apart, and events are detected in "
            f"samples of {SAMPLE_MIN} minutes or less. If it lists events, give --kind event"
        )
    return known


def _satellites(
    column: Floats | None, in_header: int | None, options: ReadOptions, name: str
) -> Floats | np.float32:
    """As the file says, else as the user does, else as the file's name does."""
    stated = set() if column is None else set(np.unique(column[~np.isnan(column)]))
    stated |= {in_header} if in_header else set()
    if options.satellite and (others := stated - {options.satellite}):
        raise FlarecatError(
            f"it says GOES-{min(others):g}, but --satellite says {options.satellite}"
        )
    named = None if stated else satellite_in(name)
    default = np.float32(in_header or options.satellite or named or np.nan)
    return default if column is None else np.where(np.isnan(column), default, column)


def _on_the_grid(rows: pd.DataFrame) -> pd.DataFrame:
    """In time order. Of rows of one moment the highest counts, and finer samples are averaged."""
    keys = ["minute", "satellite"]
    if not (np.diff(rows["minute"]) > 0).all():
        rows = rows.groupby(keys, dropna=False, as_index=False).max()
    # A second's allowance, since spreadsheets and day counts round times down.
    rows = rows.assign(minute=(rows["minute"] + 1 / 60) // SAMPLE_MIN * SAMPLE_MIN)
    if not (np.diff(rows["minute"]) > 0).all():
        rows = rows.groupby(keys, dropna=False, as_index=False).mean()
    return rows

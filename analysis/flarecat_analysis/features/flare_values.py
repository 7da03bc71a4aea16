"""Flares as the feature sets take them: each one's values, and when each could have been known.

They come from the catalogue or from the user, in the same columns, with rows numbered from 0.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import TypeAlias

import pandas as pd

from flarecat_catalog.errors import UsageError
from flarecat_catalog.records.flare import ESTIMATED_END
from flarecat_catalog.store import Session
from flarecat_catalog.views.thermal_measurements import OFFSETS

AsOf: TypeAlias = datetime | pd.Series | None
"""One time, or one for each flare. None means once everything has come."""
Span: TypeAlias = tuple[datetime, datetime]

_ROWS_IN_A_PART = 2**16
_TIME = "datetime64[us]"
# The values that a forecast is stored with, and their types.
FLARE_VALUES = {
    "start_time": _TIME,
    "peak_time": _TIME,
    "end_time": _TIME,
    "goes_class": "str",
    "peak_flux_wm2": "float64",
    "fluence_jm2": "float64",
    "latitude_deg": "float64",
    "longitude_deg": "float64",
    "active_region": "Int64",
}
ERUPTION_VALUES = {
    "type_ii": "boolean",
    "type_iv": "boolean",
    "has_cme": "boolean",
    "cme_speed_kms": "float64",
    "cme_width_deg": "float64",
    "cme_direction_deg": "float64",
    "cme_first_seen_time": _TIME,
}
# Each column of times, with the values that come then. The others come with the peak.
ARRIVALS = {
    "peak_known_at": (
        "peak_time",
        "goes_class",
        "peak_flux_wm2",
        "start_to_peak_min",
        "rise_tmax_mk",
    ),
    "end_known_at": ("end_time", "duration_min", "peak_to_end_min", "tmax_mk"),
    "fluence_known_at": ("fluence_jm2",),
    "position_known_at": ("latitude_deg", "longitude_deg"),
    "region_known_at": ("active_region",),
    "type_ii_known_at": ("type_ii",),
    "type_iv_known_at": ("type_iv",),
    "cme_known_at": tuple(name for name in ERUPTION_VALUES if "cme" in name),
}
_ARRIVAL_OF = {name: time for time, names in ARRIVALS.items() for name in names}
# The reports that can say "none was seen", by their column of times.
_YES_OR_NO = {_ARRIVAL_OF[name]: name for name in ("type_ii", "type_iv", "has_cme")}
_DURATIONS = ("duration_min", "start_to_peak_min", "peak_to_end_min")
_TYPES = {
    "flare_id": "Int64",
    **FLARE_VALUES,
    **ERUPTION_VALUES,
    **dict.fromkeys(_DURATIONS, "float64"),
    "tmax_mk": "float64",
    "rise_tmax_mk": "float64",
    "thermal_origin": "str",
    "thermal_satellite": "Int64",
    "thermal_censored": "boolean",
    "thermal_provisional": "boolean",
    "in_population": "boolean",
    **dict.fromkeys(ARRIVALS, _TIME),
}
_COLUMNS = [*_TYPES, "solar_cycle", "satellite"]
_LISTED = [
    "start_time",
    "peak_time",
    "end_time",
    "peak_flux_wm2",
    "longitude_deg",
    "active_region",
    "in_population",
    "peak_known_at",
    "end_known_at",
    "position_known_at",
    "region_known_at",
]

OVER = "coalesce(end_time, peak_time, start_time)"
# Until a flare is over, its live measurement has only the temperature of its rise.
ONLY_RISE = "thermal_provisional and emmax_1e49 is null"
SELECTIVE_SOURCES = "select source from catalog_sources where not is_population and not overrides"
_SQL = {
    # An estimate is no measurement, so the forecaster averages over it as over any gap.
    "end_time": f"case end_time_source when '{ESTIMATED_END}' then null else end_time end",
    "peak_known_at": "coalesce(peak_time, end_time, start_time)",
    "end_known_at": OVER,
    # A selective list fills gaps mainly for flares that did something, and so tells their label.
    **{
        f"{value}_known_at": f"case when in_population and {value}_source in ({SELECTIVE_SOURCES}) "
        f"then null else {OVER} end"
        for value in ("fluence", "position", "region")
    },
    **{name: f"e.{name}" for name in ERUPTION_VALUES},
    "tmax_mk": f"case when thermal_selective or {ONLY_RISE} then null else tmax_mk end",
    # The rise may have a temperature though the whole flare's measurement failed.
    "rise_tmax_mk": "case when thermal_origin <> t.origin then null else t.rise_tmax_mk end",
    "thermal_origin": "coalesce(thermal_origin, t.origin)",
    "thermal_satellite": "coalesce(thermal_satellite, t.own_satellite)",
    "thermal_censored": "coalesce(thermal_censored, t.saturated)",
}
# Joined by flare_id alone: with the origin as a condition too, DuckDB takes quadratic time.
_FLARES = """
    flares left join adopted_eruptions e using (flare_id)
    left join (
        select flare_id, 'tebbs' as origin, satellite as own_satellite, rise_tmax_mk,
            peak_saturated as saturated
        from flare_tebbs
    ) t using (flare_id)"""


def read_flares(session: Session, starts: Span | None = None) -> pd.DataFrame:
    """Every flare in order of start, or those that start in a span, less its end.

    What only a selective list says of a flare is there too, with no time when it was known.
    """
    flares = _read(session, _COLUMNS, _FLARES, starts)
    return flares.sort_values(["start_time", "flare_id"], ignore_index=True)


def read_listed(session: Session, starts: Span, where: str) -> pd.DataFrame:
    """The times, size and place of some flares, in no order. It is far quicker than all values."""
    return _read(session, _LISTED, "adopted_flares", starts, where)


def _read(
    session: Session, names: list[str], source: str, starts: Span | None, where: str = "true"
) -> pd.DataFrame:
    columns = ", ".join(f"{_SQL.get(name, name)} as {name}" for name in names)
    if starts:
        where = f"({where}) and start_time >= '{starts[0]}' and start_time < '{starts[1]}'"
    flares = session.frame(f"select {columns} from {source} where {where}")
    return flares.astype({name: _TYPES[name] for name in names if name in _TYPES})


def flares_by_id(session: Session, flare_ids: Iterable[int]) -> pd.DataFrame:
    """The catalogue's flares in the order given."""
    return pd.DataFrame({"flare_id": flare_ids}, dtype="Int64").merge(read_flares(session), "left")


def given_flares(table: pd.DataFrame) -> pd.DataFrame:
    """A user's flares, in columns of the view `flares`. A column that they lack is unknown."""
    table = table.reset_index(drop=True)
    try:
        # They are taken as given, so neither an id nor a time of arrival counts.
        values = table.drop(columns=["flare_id", *ARRIVALS], errors="ignore")
        flares = values.reindex(columns=_COLUMNS).astype(_TYPES)
    except (ValueError, TypeError) as error:
        raise UsageError(f"the rows do not have the types of the view `flares`: {error}") from None
    for name in _DURATIONS:
        if name not in table:
            since, until = OFFSETS[name]
            flares[name] = (flares[until] - flares[since]) / pd.Timedelta(minutes=1)
    if "end_time_source" in table:
        flares.loc[table["end_time_source"].isin([ESTIMATED_END]), "end_time"] = pd.NaT
    if "thermal_selective" in table:
        flares.loc[table["thermal_selective"].isin([True]), "tmax_mk"] = None
    flares.loc[flares[["cme_speed_kms", "cme_width_deg"]].gt(0).any(axis=1), "has_cme"] = True
    return flares.assign(**dict.fromkeys(ARRIVALS, pd.Timestamp(0, unit="us")))


def in_parts(flares: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows in one part or more, so that what is computed for each part needs little memory."""
    starts = range(0, max(len(flares), 1), _ROWS_IN_A_PART)
    return [flares.iloc[start : start + _ROWS_IN_A_PART] for start in starts]


def as_received(flares: pd.DataFrame, now: datetime) -> pd.DataFrame:
    """The flares for a live forecast, which takes each burst and CME that the catalogue has.

    Only "none was seen" must wait, until a report would have come.
    """
    arrived = {
        time: flares[time].where(flares[time] <= now).mask(flares[answer].fillna(False), now)
        for time, answer in _YES_OR_NO.items()
    }
    return flares.assign(**arrived)


def as_known_at(flares: pd.DataFrame, as_of: AsOf = None) -> pd.DataFrame:
    """The flares without the values that came after `as_of`, or never."""
    known = flares.copy(deep=False)
    for time in flares.columns.intersection(list(ARRIVALS)):
        if not (arrived := has_come(flares[time], as_of)).all():
            for name in flares.columns.intersection(ARRIVALS[time]):
                known[name] = flares[name].where(arrived)
    return known


def has_come(known_at: pd.Series, as_of: AsOf) -> pd.Series:
    return known_at.notna() if as_of is None else known_at <= as_of


def arrival(flares: pd.DataFrame, value: str) -> pd.Series:
    """When each flare's `value` could have been known."""
    return flares[_ARRIVAL_OF.get(value, "peak_known_at")]

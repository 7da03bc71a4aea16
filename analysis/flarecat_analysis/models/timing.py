"""When each of a flare's values could have been known, and the flare as it stood at some time."""

from datetime import datetime

import pandas as pd

from flarecat_analysis.features.eruptions import ANSWERS
from flarecat_analysis.features.forecaster import last_time
from flarecat_catalog.errors import UsageError
from flarecat_catalog.period import utc_now

# A temperature needs the light curve well past the flare's end, from the next day's archive file.
THERMAL_DELAY = pd.Timedelta(days=1)


def past_moment(as_of: datetime | str) -> datetime:
    """The time of `--as-of`, in UTC. A date alone means its start."""
    try:
        moment = pd.to_datetime(str(as_of), utc=True, format="ISO8601").tz_localize(None)
    except ValueError:
        moment = pd.NaT
    if pd.isna(moment):
        raise UsageError(f"--as-of {str(as_of)!r}: not a time such as 2017-09-10T16:30")
    if moment > utc_now():
        raise UsageError(f"--as-of {moment:%Y-%m-%dT%H:%M} has not come yet; times are in UTC")
    return moment


def arrivals(flares: pd.DataFrame) -> list[tuple[pd.Series, list[str]]]:
    """Each group of columns of `read_flares`, after the times at which the flares' values came."""
    over = last_time(flares)
    return [
        (flares["peak_time"].fillna(over), ["peak_time", "goes_class", "peak_flux_wm2"]),
        (over, ["end_time", "fluence_jm2", "latitude_deg", "longitude_deg", "active_region"]),
        (over + THERMAL_DELAY, ["tmax_mk", "thermal_origin"]),
        *((flares[known_at], list(columns)) for known_at, columns in ANSWERS.items()),
    ]


def as_known_at(flares: pd.DataFrame, time: datetime | pd.Series) -> pd.DataFrame:
    """The flares without what came after `time`, which may be one for each flare."""
    known = {
        name: flares[name].where(arrived <= time)
        for arrived, columns in arrivals(flares)
        for name in columns
    }
    return flares.assign(**known)


def as_known_now(flares: pd.DataFrame, now: datetime) -> pd.DataFrame:
    """What the catalogue holds has come, but "none" waits until a report would have."""
    answers = {known_at: next(iter(columns)) for known_at, columns in ANSWERS.items()}
    settled = {
        name: flares[name].where(flares[name].fillna(False) | (flares[known_at] <= now))
        for known_at, name in answers.items()
    }
    return flares.assign(**settled)

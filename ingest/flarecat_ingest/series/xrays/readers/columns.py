"""What the columns of a light curve may be called."""

import re
from collections.abc import Mapping, Sequence

from flarecat_catalog.errors import UsageError
from flarecat_ingest.reading.caching import cached
from flarecat_ingest.reading.columns import UNUSED, find_series_columns
from flarecat_ingest.reading.tables import plain_name

# Ours first, then SunPy's, NCEI's, NGDC's, SWPC's and SolarSoft's.
SPELLINGS = {
    "time": "time time_tag timestamp datetime time_utc time_ut utc hhmm time_at_center_of_bin",
    "short": "short_flux_wm2 short_flux xrsa xrsa_flux a_flux a_avg xs short 0.5-4.0A",
    "long": "long_flux_wm2 long_flux xrsb xrsb_flux b_flux b_avg xl long 1.0-8.0A",
    "short_flag": "short_flag a_qual_flag",
    "long_flag": "long_flag b_qual_flag",
    "satellite": "satellite sat",
    "date": "date day",
    "flux": "flux",
    "energy": "energy",
}
_ROLES = {plain_name(name): role for role, names in SPELLINGS.items() for name in names.split()}
KNOWN_NAMES = frozenset({*_ROLES, "year", "yr", "month", "mo", "da"})
# A channel's band in nanometres or ångströms, anywhere in a name.
_BANDS = {
    "short": r"(?<![\d.])0\.0?5\D{1,4}(0\.4|4)",
    "long": r"(?<![\d.])(0\.1|1|1\.0)\D{1,4}(0\.)?8(?!\d)",
}
# Only NGDC's files of operational fluxes have these.
_OPERATIONAL_NAMES = {"bavg", "xl", "bqualflag"}
_MAP = "Name them with --map THEIRS=OURS"


@cached
def role_of(name: str) -> str | None:
    by_band = (role for role, band in _BANDS.items() if re.search(band, name))
    return next(by_band, _ROLES.get(plain_name(name)))


def check_map(columns: Mapping[str, str]) -> None:
    for ours in columns.values():
        if role_of(ours) is None and ours != UNUSED:
            raise UsageError(
                f"cannot map to {ours!r}. Write THEIRS=OURS, where OURS is one of time, date, "
                "short_flux_wm2, long_flux_wm2, satellite, short_flag, long_flag"
            )


def holds_light_curve(names: Sequence[str]) -> bool:
    """Whether each channel has a column, or a row as in SWPC's live feed."""
    roles = set(map(role_of, names))
    has_channels = {"short", "long"} <= roles or {"time", "flux", "energy"} <= roles
    return has_channels and not _is_list(names)


def is_ngdcs(names: Sequence[str]) -> bool | None:
    """Whether these are the columns of NGDC's operational files. None if only some of them are."""
    plain = set(map(plain_name, names))
    if _OPERATIONAL_NAMES.isdisjoint(plain):
        return False
    return True if "timetag" in plain else None


def find_columns(names: Sequence[str], mapped: Mapping[int, str]) -> dict[str, int]:
    """Each role's position. `mapped` gives our name for the columns that the user has named."""
    roles = {position: role_of(ours) or UNUSED for position, ours in mapped.items()}
    found = find_series_columns(names, roles, SPELLINGS, role_of)
    if not ({"time", "short", "long"} <= set(found) or {"time", "flux", "energy"} <= set(found)):
        raise ValueError(
            "it needs the columns time, short_flux_wm2 and long_flux_wm2, and has "
            f"{', '.join(names)}. {'`import` reads such a list' if _is_list(names) else _MAP}"
        )
    return found


def _is_list(names: Sequence[str]) -> bool:
    """A flare list may well give each flare's flux in both channels."""
    return any(re.search("start|begin|onset|class|goescls", name.lower()) for name in names)

"""What the columns of a plain light-curve table may be called."""

from collections.abc import Sequence

from flarecat_ingest.reading.tables import plain_name

# Ours first, then SunPy's, NCEI's and SWPC's.
SPELLINGS = {
    "time": "time time_tag timestamp datetime date_time time_utc",
    "short": "short_flux_wm2 short_flux xrsa xrsa_flux a_flux",
    "long": "long_flux_wm2 long_flux xrsb xrsb_flux b_flux",
    "satellite": "satellite sat",
    "date": "date day",
    "flux": "flux",
    "energy": "energy",
}
ROLES = {plain_name(name): role for role, names in SPELLINGS.items() for name in names.split()}


def is_wide(names: Sequence[str]) -> bool:
    """Whether each channel has a column; SWPC's live feed has a row for each instead."""
    return {"short", "long"} <= {ROLES.get(plain_name(name)) for name in names}


def find_columns(names: Sequence[str]) -> dict[str, int]:
    """Each role's position."""
    found: dict[str, int] = {}
    for position, name in enumerate(names):
        if role := ROLES.get(plain_name(name)):
            if role in found:
                raise ValueError(f"columns {names[found[role]]} and {name} hold the same thing")
            found[role] = position
    if "time" not in found and "date" in found:
        found["time"] = found.pop("date")
    if "time" not in found or not (is_wide(names) or {"flux", "energy"} <= set(found)):
        raise ValueError(
            "a table needs the columns time, short_flux_wm2, long_flux_wm2 and satellite, and "
            f"this has {', '.join(names)[:150]!r}"
        )
    return found

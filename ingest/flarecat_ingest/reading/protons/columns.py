"""What the columns of proton flux may be called, and the headers that publishers put above them."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_ingest.reading import files
from flarecat_ingest.reading.columns import UNUSED, find_series_columns
from flarecat_ingest.reading.tables import Table, plain_name

FLUXES = {10: "p10_pfu", 50: "p50_pfu", 100: "p100_pfu"}
# GOES-13 to 15 have two detectors, and NCEI flags the values of each.
DETECTORS = {name: (f"zpgt{mev}e", f"zpgt{mev}w") for mev, name in FLUXES.items()}
FLAGS = {detector: f"{detector}_qual_flag" for both in DETECTORS.values() for detector in both}

_SPELLINGS = {
    "time": "time_tag time_stamp datetime time_utc time_ut utc hhmm epoch mjd",
    "date": "day",
    "satellite": "sat satellite_proton satellite_id",
    "p10_pfu": "p3_flux_ic",
    "p50_pfu": "p5_flux_ic",
    "p100_pfu": "p7_flux_ic",
    "flux": "",
    "energy": "",
} | dict.fromkeys([*FLAGS, *FLAGS.values()], "")
_ROLES = {
    plain_name(name): role for role, names in _SPELLINGS.items() for name in (role, *names.split())
}
KNOWN_NAMES = frozenset({*_ROLES, "p10", "p50", "p100", "10mev", "50mev", "100mev"})

_WORD = "(?:goes|integral|int|protons?|flux|p|j|gt|ge|above|over|e(?=[0-9]+mev)|mev|pfu)"
_OF_AN_ENERGY = re.compile(rf"(?=.*[a-z]){_WORD}*(10|50|100){_WORD}*")
_DIFFERENTIAL = re.compile(r"(?i)mev\W*-1|/[^/]*mev|<")
_OF_A_LIST = re.compile("(?i)start|begin|onset|peak|max|class|flare")

# iSWA's columns: those that flarecat asks for, and all of them.
ISWA_PARAMETERS = "P10,P50,P100,satelliteProton"
_ISWA_HEADERS = (
    f"time,{ISWA_PARAMETERS}",
    "time,P1,P5,P10,P30,P50,P100,E_8,E2_0,E4_0,P60,P500,satelliteElectron,satelliteProton",
)
_ISWA_ROW = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+Z(,[-+.\w]*)+,(\"?GOES.*|null)?\r?$", re.I | re.M)
_HAPI_HEADER = re.compile(rb"(#.*\n)+")
_NCEI_HEADER_END = re.compile(rb"(?m)^data:[ ,;\t]*\r?\n")
_NCEI_SATELLITE = re.compile(rb"satellite_id\W+GOES\W?(\d+)")
LONGEST_HEADER_BYTES = 1 << 18


class Body(NamedTuple):
    """A file from its column names on."""

    data: bytes
    lines_above: int = 0
    satellite: int | None = None


def body_of(data: bytes) -> Body:
    """Without NCEI's or HAPI's long header. A HAPI reply is given a line of column names."""
    head, kind = data[:LONGEST_HEADER_BYTES], files.kind_of(data)
    if kind == files.JSON and b'"HAPI"' in head:
        names, rows = _from_hapi(data)
        return Body(json.dumps({"columns": names, "data": rows}).encode(), -1)
    if kind != files.TEXT:
        return Body(data)
    if end := _NCEI_HEADER_END.search(head):
        stated = _NCEI_SATELLITE.search(head)
        above = head.count(b"\n", 0, end.end())
        return Body(data[end.end() :], above, int(stated[1]) if stated else None)
    if (header := _HAPI_HEADER.match(head)) and b'"HAPI"' in header[0]:
        names, _ = _from_hapi(re.sub(rb"(?m)^#", b"", header[0]))
        return Body(",".join(names).encode() + data[header.end() - 1 :], header[0].count(b"\n") - 1)
    if row := _ISWA_ROW.match(head):
        for line in _ISWA_HEADERS:
            if line.count(",") == row[0].count(b","):
                return Body(f"{line}\n".encode() + data, -1)
    return Body(data)


def _from_hapi(text: bytes) -> tuple[list[str], list[object]]:
    """The names of the parameters, of which the first is the time, and any rows."""
    try:
        reply = json.loads(text)
        if (status := reply.get("status", {})).get("code", 1200) not in (1200, 1201):
            raise FlarecatError(f"the server answered with an error: {status.get('message')}")
        names = [str(parameter["name"]) for parameter in reply.get("parameters", [])]
        return ["time", *(names[1:] or ["P10"])], reply.get("data", [])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise FlarecatError(f"its HAPI header is damaged or cut short: {error}") from None


def role_of(heading: str) -> str | None:
    """`p10_pfu` for `P10`, `>=10 MeV` and `Proton flux (>10 MeV)`."""
    role = _ROLES.get(plain_name(heading))
    if role and role != "flux":
        return role
    for text in plain_name(heading), re.sub("[^a-z0-9]", "", heading.lower()):
        if (named := _OF_AN_ENERGY.fullmatch(text[:80])) and not _DIFFERENTIAL.search(heading):
            return FLUXES[int(named[1])]
    return role


def maps_to_flux(columns: Mapping[str, str]) -> bool:
    return not set(FLUXES.values()).isdisjoint(columns.values())


def names_flux(headings: list[str]) -> bool:
    """Whether these are the columns of a series, and not of a list of events with their fluxes."""
    roles = set(map(role_of, headings))
    return not roles.isdisjoint([*FLUXES.values(), *FLAGS]) and not any(
        map(_OF_A_LIST.search, headings)
    )


def find_columns(table: Table, mapped: Mapping[int, str]) -> dict[str, int]:
    """Each role's position. `mapped` gives our name for the columns that the user has named."""
    for ours in mapped.values():
        if ours != UNUSED and ours not in _SPELLINGS:
            raise UsageError(
                f"cannot map to {ours!r}. For proton flux, OURS is {UNUSED} or one of time, date, "
                f"{', '.join(FLUXES.values())}, satellite"
            )
    found = find_series_columns(table.columns, mapped, _SPELLINGS, role_of)
    if found.keys() & {*FLUXES.values(), *FLAGS}:
        found = {role: place for role, place in found.items() if role not in ("flux", "energy")}
    elif not {"flux", "energy"} <= found.keys():
        found = {}
    if "time" not in found:
        raise FlarecatError(
            f"proton flux needs a time and one of {', '.join(FLUXES.values())}, and these are its "
            f"columns: {', '.join(table.columns)[:300]}. Name them with --map THEIRS=OURS"
        )
    return found

"""Which flux scale a user's table of flares is on, by the evidence of its values."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

import pyarrow as pa

from flarecat_catalog import scale, store
from flarecat_catalog.records.flare import Flare
from flarecat_ingest.kinds.named_table import NamedTable
from flarecat_ingest.lists.options import OWN_EXPORT, USERS_TABLE

_SAME_FLUX_SHARE = 0.12
# Fewer flares may agree with another scale than their column's because they are corrections.
_FEWEST_FLARES = 3
# A class that was listed has seven chances in ten of also being one that conversion gives.
_FEWEST_CONVERTED_CLASSES = 12
# Nobody else's table has these beside `goes_class`.
_ONLY_IN_EXPORTS = {
    "reported_class",
    "in_population",
    "during_event",
    "flux_source",
    "class_source",
}


class FluxScale(NamedTuple):
    name: str | None
    """`true` or `operational`. None if each row is as it was listed in its day."""
    why: str = ""

    def __str__(self) -> str:
        as_listed = "as listed in their day: operational before GOES-16, and true since"
        return f"{self.name or as_listed}, {self.why}".removesuffix(", ")


def declared_scale(named: NamedTable) -> FluxScale:
    """By the user, or by the name of the very column that holds the sizes."""
    if named.options.scale:
        return FluxScale(named.options.scale, "by --scale")
    if "peak_flux_wm2" in named.positions:
        return FluxScale("true", "as in any column peak_flux_wm2")
    if "goes_class" in (named.heading("reported_class"), named.heading("goes_class")):
        if not _ONLY_IN_EXPORTS.isdisjoint(named.table.columns):
            return FluxScale("true", "as flarecat exports goes_class")
        if named.options.override:
            return FluxScale("true", "as in the goes_class that it corrects")
    return FluxScale(None)


def shown_scale(named: NamedTable, declared: FluxScale, flares: Sequence[Flare]) -> FluxScale:
    """The scale that the values show, if they show one."""
    listed = {
        flare.start_time: flare.reported_flux_wm2
        for flare in flares
        if flare.reported_flux_wm2 and scale.is_operational(flare.satellite, flare.start_time)
    }
    if named.options.scale or not listed:
        return declared
    ratios = _ratios_to_the_catalogue(listed, named.db)
    if named.options.override:
        # A correction differs on purpose, unless its classes only repeat the listed ones.
        repeats = ratios and all(abs(ratio - scale.OPERATIONAL_LONG) < 1e-6 for ratio in ratios)
        return FluxScale(None) if repeats and "peak_flux_wm2" not in named.positions else declared
    fewest = 1 if named.heading("reported_class") == "goes_class" else _FEWEST_FLARES
    for name, expected in ("true", 1), (None, scale.OPERATIONAL_LONG):
        agreeing = sum(abs(ratio / expected - 1) < _SAME_FLUX_SHARE for ratio in ratios)
        if agreeing >= fewest and 3 * agreeing > 2 * len(ratios):
            return FluxScale(name, f"as {agreeing:,} flares that the catalogue has show")
    classes = set(map(scale.goes_class, listed.values()))
    # Every round class, and every class up to 1.4, can come of a conversion.
    telling = [name for name in classes if not name.endswith(".0") and float(name[1:]) > 1.4]
    if len(telling) >= _FEWEST_CONVERTED_CLASSES and _converted_classes().issuperset(telling):
        return FluxScale("true", "as its classes are just those that conversion gives")
    return declared


def _ratios_to_the_catalogue(fluxes: dict[datetime, float], db: store.Database) -> list[float]:
    """Of these fluxes, by their flares' starts, to those that the publishers give."""
    starts = pa.table({"start_time": pa.array(list(fluxes), pa.timestamp("us"))})
    with store.reading_if_any(db) as session:
        if session is None:
            return []
        known = session.query(
            "select start_time, max(peak_flux_wm2) from adopted_flares "
            "where start_time in (select start_time from starts) and flux_source in "
            "(select source from catalog_sources where layout not in ($1, $2)) group by 1",
            (USERS_TABLE, OWN_EXPORT),
            {"starts": starts},
        ).fetchall()
    return [fluxes[start] / flux for start, flux in known]


@cache
def _converted_classes() -> set[str]:
    """The true classes of all the classes that can be listed."""
    return {
        scale.goes_class(floor * tenths / 10 / scale.OPERATIONAL_LONG)
        for letter, floor in scale.CLASS_FLOORS_WM2.items()
        for tenths in range(10, 300 if letter == "X" else 100)
    }

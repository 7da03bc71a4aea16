"""The feature set `thermal`: the paper's ten features, all from one measurement of the flare."""

import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.listed import flare_ends
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.store import Session

# As a thermal origin: each flare's own adopted measurement, so origins mix.
ADOPTED = "adopted"


def mostly_measured(session: Session) -> bool:
    """Whether one origin has measured most of the labelled flares."""
    labelled = session.value("select count(caused_spe) from adopted_flares")
    return 2 * max(_labelled_flares_by_origin(session).values(), default=0) > labelled


def choose_origin(session: Session, asked: str | None) -> str:
    """The origin asked for, or else the one that has measured the most labelled flares."""
    origins = _labelled_flares_by_origin(session)
    if not origins:
        raise FlarecatError(
            "no flare has a thermal measurement. Run `flarecat derive` or `flarecat ingest njit`, "
            "or use the features `list`."
        )
    if asked not in (None, ADOPTED, *origins):
        raise UsageError(
            f"there is no thermal origin {asked!r}. There are: {', '.join([*origins, ADOPTED])}."
        )
    return asked or max(origins, key=origins.__getitem__)


def _labelled_flares_by_origin(session: Session) -> dict[str, int]:
    counts = session.rows(
        "select origin, count(caused_spe) from thermal_measurements "
        "join adopted_flares using (flare_id) where tmax_mk is not null group by origin"
    )
    return dict(sorted(counts))


def _read(session: Session, origin: str | None) -> pd.DataFrame:
    query = f"select flare_id, {', '.join(THERMAL.all_columns)} from thermal_measurements where "
    if origin in (None, ADOPTED):
        query += "(flare_id, origin) in (select flare_id, thermal_origin from flares)"
        return session.frame(query).set_index("flare_id")
    return session.frame(query + "origin = $1", origin).set_index("flare_id")


THERMAL = FeatureSet(
    columns=(
        "duration_min",
        "tmax_mk",
        "emmax_1e49",
        "net_long_flux_wm2",
        "start_to_tmax_min",
        "tmax_to_end_min",
        "start_to_emmax_min",
        "emmax_to_end_min",
        "start_to_peak_min",
        "peak_to_end_min",
    ),
    other_columns=("net_short_flux_wm2",),
    read=_read,
    known_at=flare_ends,
)

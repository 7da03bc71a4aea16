"""The feature set `thermal`: the paper's ten features, all from one measurement of the flare."""

from collections.abc import Sequence

import pandas as pd

from flarecat_analysis.features.base import FeatureSet, Wanted
from flarecat_analysis.features.columns import as_feature
from flarecat_analysis.features.flare_values import arrival
from flarecat_analysis.features.rows import Note, Rows, select_rows
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.store import Session

# As a thermal origin: each flare's own adopted measurement, so origins mix.
ADOPTED = "adopted"


def mostly_measured(session: Session) -> bool:
    """Whether one origin has the ten features of most labelled flares, or there are only tables."""
    labelled = session.value("select count(caused_spe) from adopted_flares where in_population")
    origins = {} if labelled else timeless_tables(session)
    return 2 * max((measured_flares(session) | origins).values(), default=0) > labelled


def choose_origin(
    session: Session,
    asked: str | None,
    columns: Sequence[str] = (),
    *,
    needs_flares: bool = False,
    include_selective: bool = False,
) -> str:
    """The origin asked for, or else the one with the most labelled rows that have `columns`.

    With `needs_flares`, a table without times is the last choice.
    """
    timeless = timeless_tables(session)
    # To name a table in the paper's layout is to study its own flares, however they were chosen.
    may_be_named = dict(
        session.rows(
            "select origin, bool_and(not selective or is_thermal) from thermal_measurements "
            "left join catalog_sources on source = origin group by origin order by origin"
        )
    )
    origins = [*may_be_named, *timeless]
    if not origins:
        raise FlarecatError(
            "no flare has a thermal measurement. Run `flarecat derive` or `flarecat ingest njit`, "
            "or use the features `list`."
        )
    if asked not in (None, ADOPTED, *origins):
        raise UsageError(
            f"there is no thermal origin {asked!r}. There are: {', '.join([*origins, ADOPTED])}."
        )
    if asked and (include_selective or may_be_named.get(asked, True)):
        return asked
    measured = measured_flares(session, columns, include_selective=include_selective)
    candidates = measured if measured and needs_flares else measured | timeless
    if asked or not candidates:
        raise UsageError(
            f"the temperatures of {asked or origins[0]} are a selective list's, so having one may "
            "tell the label. Import it with --complete if it takes flares as they come, or pass "
            "--include-selective."
        )
    return max(candidates, key=lambda origin: candidates[origin])


def timeless_tables(session: Session) -> dict[str, int]:
    """The tables in the paper's layout that give no times, each with its count of labelled rows."""
    query = "select origin, count(caused_spe) from thermal_rows group by origin"
    return dict(sorted(session.rows(query)))


def timeless_rows(session: Session, origin: str, columns: Sequence[str], keep_gaps: bool) -> Rows:
    """The rows of one of `timeless_tables`."""
    table = session.frame("select * from thermal_rows where origin = $1", origin)
    facts = pd.DataFrame(
        {
            "name": "row " + table["row_number"].astype("str"),
            "label": table["caused_spe"].astype("boolean"),
            "peak_flux_wm2": table["net_long_flux_wm2"],
        }
    )
    features = pd.DataFrame({name: as_feature(table[name]) for name in columns})
    return select_rows(facts, features, {"no label": facts["label"].isna()}, keep_gaps=keep_gaps)


def measured_flares(
    session: Session, columns: Sequence[str] = (), *, include_selective: bool = False
) -> dict[str, int]:
    """By origin, how many labelled flares have its thermal `columns`: by default, the ten."""
    needed = [name for name in columns or THERMAL.columns if name in THERMAL.all_columns]
    has_them = " and ".join(f"{name} is not null" for name in needed)
    counts = session.rows(
        f"select origin, count(caused_spe) filter (where {has_them}) from thermal_measurements "
        "join adopted_flares using (flare_id) where ($1 or not selective) and not provisional "
        "group by origin",
        include_selective,
    )
    return dict(sorted(counts))


def read_measurements(session: Session, origin: str | None) -> pd.DataFrame:
    """By flare_id, the columns of the set from that origin's final measurement."""
    return _final(session, origin, ["flare_id", *THERMAL.all_columns], "true")


def measured_ids(session: Session, origin: str, where: str = "true") -> pd.Index:
    return _final(session, origin, ["flare_id"], where).index


def _final(session: Session, origin: str | None, columns: list[str], where: str) -> pd.DataFrame:
    query = f"select {', '.join(columns)} from thermal_measurements where "
    query += f"{where} and not provisional and "
    if origin in (None, ADOPTED):
        query += "not selective and (flare_id, origin) in "
        query += "(select flare_id, thermal_origin from flares)"
        return session.frame(query).set_index("flare_id")
    return session.frame(query + "origin = $1", origin).set_index("flare_id")


def censoring_notes(session: Session, origin: str, flare_ids: pd.Series) -> list[Note]:
    censored = measured_ids(session, origin, "censored").isin(flare_ids).sum()
    note = f"{censored:,} of the flares saturated the detector, so their values are censored."
    return [Note(note)] if censored else []


def _compute(session: Session, flares: pd.DataFrame, wanted: Wanted) -> pd.DataFrame:
    measured = read_measurements(session, wanted.thermal_origin)
    return measured.reindex(flares["flare_id"]).set_axis(flares.index)


THERMAL: FeatureSet = FeatureSet(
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
    compute=_compute,
    known_at=lambda flares: dict.fromkeys(THERMAL.all_columns, arrival(flares, "tmax_mk")),
)

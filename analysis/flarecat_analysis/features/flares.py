"""The catalogue's flares as labelled rows."""

from collections.abc import Sequence

import pandas as pd

from flarecat_analysis.features.rows import Rows, refuse_leaks, select_rows
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.store import Session

FEATURE_SETS = {
    "thermal": (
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
    "list": ("peak_flux_wm2", "duration_min", "start_to_peak_min", "peak_to_end_min"),
}
LISTED = (*FEATURE_SETS["list"], "fluence_jm2", "latitude_deg", "longitude_deg")
LISTED += ("active_region", "solar_cycle", "satellite")
MEASURED = (*FEATURE_SETS["thermal"], "net_short_flux_wm2")

# As a thermal origin: each flare's own adopted measurement, so origins mix.
ADOPTED = "adopted"
SPE_PFU = 10


def feature_names(features: str | Sequence[str]) -> list[str]:
    """The columns meant by a comma-separated text or a list of sets and columns."""
    named = split_names(features)
    names = list(dict.fromkeys(c for name in named for c in FEATURE_SETS.get(name, [name])))
    refuse_leaks(names)
    if unknown := [name for name in names if name not in (*LISTED, *MEASURED)]:
        raise UsageError(
            f"there is no feature {unknown[0]!r}. Sets: {', '.join(FEATURE_SETS)}. Columns: "
            f"{', '.join(dict.fromkeys([*LISTED, *MEASURED]))}. For others, study a query."
        )
    return names


def split_names(names: str | Sequence[str]) -> list[str]:
    listed = [name.strip() for name in names.split(",")] if isinstance(names, str) else list(names)
    if not any(listed):
        raise UsageError("a study needs at least one feature")
    return [name for name in listed if name]


def needs_measurement(features: Sequence[str]) -> bool:
    return not set(features) <= set(LISTED)


def default_feature_set(session: Session) -> str:
    """`thermal` if one origin has measured most of the labelled flares, else `list`."""
    labelled = session.value("select count(caused_spe) from adopted_flares")
    return "thermal" if 2 * max(_origins(session).values(), default=0) > labelled else "list"


def choose_origin(session: Session, asked: str | None) -> str:
    """The origin asked for, or else the one that has measured the most labelled flares."""
    origins = _origins(session)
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


def flare_rows(
    session: Session,
    features: Sequence[str],
    *,
    thermal_origin: str | None = None,
    where: str | None = None,
    labels: str | None = None,
    min_pfu: float | None = None,
) -> Rows:
    """The labelled flares that have `features`.

    With a `thermal_origin`, every feature that a measurement has, timings included, comes from
    that origin's one measurement of the flare.
    """
    flares = session.frame(
        "select flare_id, start_time as time, goes_class, sources, caused_spe as label, "
        f"{', '.join(LISTED)} from flares"
    ).set_index("flare_id", drop=False)
    flares = flares.assign(**_labels(session, labels).reindex(flares.index))
    flares["label"] = flares["label"].astype("boolean")
    positive = flares["label"].fillna(False)
    flares["lead_min"] = flares["lead_min"].where(positive)
    unwanted = {}
    if where:
        unwanted["outside the filter"] = ~flares["flare_id"].isin(_matching(session, where))
    unwanted["no label"] = flares["label"].isna()
    unwanted["only donki lists it"] = flares["sources"] == "donki"
    if min_pfu is not None:
        unwanted["its event's peak is unknown"] = positive & flares["peak_pfu"].isna()
        weak = flares["peak_pfu"] < min_pfu
        flares.loc[weak, ["label", "lead_min"]] = False, float("nan")
    values, unmeasured = flares, {}
    if thermal_origin:
        measured = _measurements(session, thermal_origin)
        values = flares.assign(**measured.reindex(flares.index))
        unmeasured[f"no measurement by {thermal_origin}"] = ~flares["flare_id"].isin(measured.index)
    return select_rows(flares, values[list(features)], unwanted, unmeasured)


def _origins(session: Session) -> dict[str, int]:
    counts = session.rows(
        "select origin, count(caused_spe) from thermal_measurements "
        "join adopted_flares using (flare_id) where tmax_mk is not null group by origin"
    )
    return dict(sorted(counts))


def _matching(session: Session, where: str) -> pd.Series:
    # The line breaks keep a trailing comment from swallowing the bracket.
    return session.frame(f"select flare_id from flares where (\n{where}\n)")["flare_id"]


def _labels(session: Session, label_list: str | None) -> pd.DataFrame:
    """Each event's size and lead time; for a named list, its own label too."""
    if label_list is None:
        return session.frame(
            "select flare_id, max(peak_pfu) as peak_pfu, min(flare_end_to_onset_min) as lead_min "
            "from proton_events where flare_id is not null group by flare_id"
        ).set_index("flare_id")
    labels = session.frame(
        "select flare_id, caused_spe as label, peak_pfu, flare_end_to_onset_min as lead_min "
        "from flare_labels where label_list = $1",
        label_list,
    )
    if labels.empty:
        lists = session.rows("select distinct label_list from flare_labels order by 1")
        known = ", ".join(name for (name,) in lists) or "none"
        raise UsageError(f"there is no label list {label_list!r}. The catalogue has: {known}.")
    return labels.set_index("flare_id")


def _measurements(session: Session, origin: str) -> pd.DataFrame:
    query = f"select flare_id, {', '.join(MEASURED)} from thermal_measurements where "
    if origin == ADOPTED:
        query += "(flare_id, origin) in (select flare_id, thermal_origin from flares)"
        return session.frame(query).set_index("flare_id")
    return session.frame(query + "origin = $1", origin).set_index("flare_id")

"""The catalogue's flares as labelled rows."""

import pandas as pd

from flarecat_analysis.features.leaks import refuse_copies_of_the_label, refuse_echoes_of_events
from flarecat_analysis.features.registry import Features, read_features
from flarecat_analysis.features.rows import Rows, select_rows
from flarecat_analysis.features.thermal import THERMAL
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.store import Session
from flarecat_catalog.targets import SPE, Target


def flare_rows(
    session: Session,
    features: Features,
    *,
    target: Target = SPE,
    thermal_origin: str | None = None,
    extra: pd.DataFrame | None = None,
    where: str | None = None,
    labels: str | None = None,
    min_pfu: float | None = None,
    keep_gaps: bool = False,
    include_selective: bool = False,
) -> Rows:
    """The flares whose label for `target` is known, and that have `features` unless `keep_gaps`.

    With a `thermal_origin`, every feature that a measurement has, timings included, comes from
    that origin's one measurement of the flare. `extra` is from `extra_features`.
    """
    flares = session.frame(
        "select flare_id, start_time as time, goes_class, peak_flux_wm2, solar_cycle, "
        f"sources <> 'donki' as in_population, {target.column} as label from adopted_flares"
    ).set_index("flare_id", drop=False)
    flares = flares.assign(**_labels(session, labels).reindex(flares.index))
    flares["label"] = flares["label"].astype("boolean")
    positive = flares["label"].fillna(False)
    flares["lead_min"] = flares["lead_min"].where(positive)
    unwanted = {}
    if where:
        unwanted["outside the filter"] = ~flares["flare_id"].isin(_matching(session, where))
    unwanted["no label"] = flares["label"].isna()
    if not include_selective:
        unwanted["only donki lists it"] = ~flares["in_population"]
    if min_pfu is not None:
        unwanted["its event's peak is unknown"] = positive & flares["peak_pfu"].isna()
        weak = flares["peak_pfu"] < min_pfu
        flares.loc[weak, ["label", "lead_min"]] = False, float("nan")
    values = read_features(
        session, features, flares.index, thermal_origin=thermal_origin, extra=extra
    )
    unmeasured = {}
    if thermal_origin:
        measured = THERMAL.read(session, thermal_origin).index
        unmeasured[f"no measurement by {thermal_origin}"] = ~flares["flare_id"].isin(measured)
    own = values.filter(items=[] if extra is None else extra.columns)
    refuse_copies_of_the_label(values if keep_gaps else own, flares["label"])
    if len(own.columns):
        refuse_echoes_of_events(session, own)
    if keep_gaps and len(empty := values.columns[values.isna().all()]):
        raise FlarecatError(f"no flare has a value for {empty[0]}; leave it out of the features")
    return select_rows(flares, values, unwanted, unmeasured, keep_gaps=keep_gaps)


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

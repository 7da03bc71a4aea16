"""The catalogue's flares as labelled rows."""

from collections.abc import Sequence

import pandas as pd

from flarecat_analysis.features.base import FeatureSet
from flarecat_analysis.features.flare_values import read_flares
from flarecat_analysis.features.leaks import refuse_copies_of_the_label, refuse_echoes_of_events
from flarecat_analysis.features.registry import Features, flare_inputs
from flarecat_analysis.features.rows import UNSETTLED, Rows, select_rows
from flarecat_analysis.features.selective import selected_by_their_label
from flarecat_analysis.features.thermal import ADOPTED, THERMAL, measured_ids
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.store import Session
from flarecat_catalog.targets import SPE, Target
from flarecat_catalog.views.base import minutes


def flare_rows(
    session: Session,
    features: Features,
    *,
    every_flare: pd.DataFrame | None = None,
    target: Target = SPE,
    thermal_origin: str | None = None,
    extra: FeatureSet | None = None,
    where: str | None = None,
    labels: str | Sequence[str] | None = None,
    min_pfu: float | None = None,
    keep_gaps: bool = False,
    include_selective: bool = False,
) -> Rows:
    """The flares whose label for `target` is known, and that have `features` unless `keep_gaps`.

    With a `thermal_origin`, every feature that a measurement has, timings included, comes from
    that origin's one measurement of the flare. `extra` is from `extra_features`, and
    `every_flare` from `read_flares`, if the caller has that already.
    """
    flares, unwanted = labelled_flares(
        session, target, where, labels, thermal_origin, include_selective=include_selective
    )
    if min_pfu is not None:
        positive = flares["label"].fillna(False)
        # An event of another target may have stayed under 10 pfu, and so have no such peak.
        weak = (flares["peak_pfu"] < min_pfu) | ~flares[SPE.column].fillna(True)
        unwanted["its event's peak is unknown"] = positive & flares["peak_pfu"].isna() & ~weak
        flares.loc[weak & positive, ["label", "lead_min"]] = False, float("nan")
    if every_flare is None:
        every_flare = read_flares(session)
    values = flare_inputs(
        session, every_flare, features, thermal_origin=thermal_origin, extra=extra
    )
    values = values.set_axis(every_flare["flare_id"].astype("int64")).reindex(flares.index)
    unmeasured = {}
    if thermal_origin:
        _refuse_ungiven(thermal_origin, values)
        unmeasured = _failed_measurements(session, thermal_origin, values)
        measured = measured_ids(session, thermal_origin)
        # Were a selective origin's gaps kept, they would tell the label.
        picked = "select bool_or(selective) from thermal_measurements where origin = $1"
        reasons = unwanted if session.value(picked, thermal_origin) else unmeasured
        reasons[f"no measurement by {thermal_origin}"] = ~flares["flare_id"].isin(measured)
    own = values.filter(items=[] if extra is None else extra.columns)
    refuse_copies_of_the_label(values if keep_gaps else own, flares["label"])
    if len(own.columns):
        refuse_echoes_of_events(session, own)
    if keep_gaps and len(empty := values.columns[values.isna().all()]):
        raise FlarecatError(f"no flare has a value for {empty[0]}; leave it out of the features")
    return select_rows(flares, values, unwanted, unmeasured, keep_gaps=keep_gaps)


def labelled_flares(
    session: Session,
    target: Target,
    where: str | None,
    labels: str | Sequence[str] | None,
    thermal_origin: str | None = None,
    *,
    include_selective: bool = False,
) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """Every flare with its label and, by reason, those to leave out whatever their features."""
    lists = _as_list(labels)
    flares = _labelled(session, target, lists)
    if target != SPE and flares[SPE.column].count() and not flares["label"].count():
        remedy = "choose another list" if lists else "run `flarecat ingest`, or import a list"
        raise FlarecatError(f"no flare has a label for the target {target.name}; {remedy}")
    unwanted = {}
    if where:
        unwanted["outside the filter"] = ~flares["flare_id"].isin(_matching(session, where))
    unwanted["no label"] = flares["label"].isna()
    if not include_selective:
        unwanted |= _selected_by_their_label(session, flares, target, lists, thermal_origin)
    return flares, unwanted


def settled_labels(
    session: Session, target: Target, labels: str | Sequence[str] | None = None
) -> pd.Series:
    """By flare_id, each label for `target` that `flare_rows` would use; the others are NA."""
    lists = _as_list(labels)
    flares = _labelled(session, target, lists)
    reasons = _selected_by_their_label(session, flares, target, lists, None)
    return flares["label"].mask(pd.DataFrame(reasons).any(axis="columns"))


def _as_list(labels: str | Sequence[str] | None) -> list[str]:
    return [labels] if isinstance(labels, str) else list(labels or [])


def _refuse_ungiven(origin: str, values: pd.DataFrame) -> None:
    has_any = values.filter(items=THERMAL.all_columns).notna().any()
    if has_any.any() and not has_any.all():
        raise FlarecatError(
            f"{origin} gives no {', '.join(has_any.index[~has_any])}. Name only what it has, as in "
            "--features list,tmax_mk."
        )


def _failed_measurements(
    session: Session, origin: str, values: pd.DataFrame
) -> dict[str, pd.Series]:
    """By cause, the flares that lack a feature because their measurement failed."""
    query = "select flare_id, origin, failure from thermal_measurements where failure is not null"
    failed = session.frame(query)
    if origin == ADOPTED:
        failed = failed[~failed["flare_id"].isin(measured_ids(session, origin))]
    else:
        failed = failed[failed["origin"] == origin]
    lacking = values.filter(items=THERMAL.all_columns).isna().any(axis="columns")
    return {
        f"its temperature failed ({cause})": lacking & values.index.isin(flare_ids)
        for cause, flare_ids in failed.groupby("failure")["flare_id"]
    }


def _matching(session: Session, where: str) -> pd.Series:
    # The line breaks keep a trailing comment from swallowing the bracket.
    return session.frame(f"select flare_id from flares where (\n{where}\n)")["flare_id"]


def _labelled(session: Session, target: Target, lists: Sequence[str]) -> pd.DataFrame:
    """Every flare, with its label, its event's 10 MeV peak and its lead time; by `lists` if any."""
    flares = session.frame(
        f"""select flare_id, start_time as time, goes_class, peak_flux_wm2, solar_cycle,
            {target.column} as label, {SPE.column}, sizes.peak_pfu,
            {minutes("end_time", "onset_time")} as lead_min
        from adopted_flares
        left join (select flare_id, onset_time from event_onsets where target = $1) onsets
            using (flare_id)
        left join (select flare_id, peak_pfu from event_onsets where target = $2) sizes
            using (flare_id)""",
        target.name,
        SPE.name,
    ).set_index("flare_id", drop=False)
    if lists:
        said = pd.concat([_list_labels(session, target, name) for name in lists])
        said = said.groupby(level=0).agg(dict.fromkeys(said, "max") | {"lead_min": "min"})
        # A list's own lead time is that of its onset above 10 MeV.
        said = said if target.energy_mev == SPE.energy_mev else said.drop(columns="lead_min")
        flares = flares.assign(**said.reindex(flares.index))
    flares = flares.astype({"label": "boolean", SPE.column: "boolean"})
    return flares.assign(lead_min=flares["lead_min"].where(flares["label"].fillna(False)))


def _list_labels(session: Session, target: Target, label_list: str) -> pd.DataFrame:
    labels = session.frame(
        f"select flare_id, {target.column} as label, {SPE.column}, peak_pfu, "
        "flare_end_to_onset_min as lead_min from list_labels where label_list = $1",
        label_list,
    )
    if labels.empty:
        lists = session.rows("select distinct label_list from list_labels order by 1")
        known = ", ".join(name for (name,) in lists) or "none"
        raise UsageError(f"no flare has a label from {label_list!r}. Lists with labels: {known}.")
    return labels.set_index("flare_id").astype(float)


def _selected_by_their_label(
    session: Session,
    flares: pd.DataFrame,
    target: Target,
    lists: Sequence[str],
    thermal_origin: str | None,
) -> dict[str, pd.Series]:
    """The flares that are known, or labelled, only because something came of them, by reason.

    To name a table of flares as the labels, or one in the paper's layout as the thermal origin, is
    to study its own flares.
    """
    named = pd.Series(False, flares.index)
    in_papers_layout = "select source from catalog_sources where is_thermal and source = $1"
    for source in filter(None, {*lists, session.value(in_papers_layout, thermal_origin)}):
        query = "select flare_id from flare_history where source = $1 and superseded_at is null"
        named |= flares.index.isin(session.frame(query, source)["flare_id"])
    reasons = selected_by_their_label(session, flares["flare_id"], target.name)
    if lists:  # A list that is named is the truth over its span.
        del reasons[UNSETTLED]
    return {reason: applies & ~named for reason, applies in reasons.items()}

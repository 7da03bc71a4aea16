"""The flares that a model may be asked about: those not unlike all that it trained on."""

import logging
from typing import NamedTuple

import pandas as pd

from flarecat_analysis.models.method_model import MethodModel
from flarecat_analysis.models.trained import Trained
from flarecat_catalog.progress import log
from flarecat_catalog.scale import CLASS_FLOORS_WM2, goes_class
from flarecat_catalog.store import Session
from flarecat_catalog.targets import find_target

_FLUX = "peak_flux_wm2"
_YES_OR_NO = ("type_ii", "type_iv", "has_cme")
_OF_THE_FLARE = (_FLUX, "duration_min", "longitude_deg", "tmax_mk")
_COLUMNS = (*_OF_THE_FLARE, *_YES_OR_NO, "cme_speed_kms", "cme_width_deg")
# Some flares always lie beyond a sample's range. More than this many were left out on purpose.
_MOST_BY_CHANCE = 10
_LARGEST_SHARE_BY_CHANCE = 0.01
_FLARES_NAMED = 3
TRAINING_FLARES = """
    select current_id from model_flares join flare_ids using (flare_id) where model_id = $1"""


class Limit(NamedTuple):
    column: str
    value: float
    is_upper: bool

    def excludes(self, flares: pd.DataFrame) -> pd.Series:
        values = flares[self.column].astype("float64")
        return values > self.value if self.is_upper else values < self.value

    def __str__(self) -> str:
        side = "above" if self.is_upper else "below"
        if self.column == _FLUX:
            return f"{side} {goes_class(self.value)}"
        if self.column in _YES_OR_NO:
            return f"with {self.column} {'true' if self.is_upper else 'false'}"
        return f"with {self.column} {side} {self.value:g}"


def within_scope(session: Session, trained: Trained, flares: pd.DataFrame) -> pd.Series:
    """Row for row, whether the model may forecast the flare. It says which it passes over."""
    within = pd.Series(True, flares.index)
    for limit in training_limits(session, trained):
        excluded = flares[within & limit.excludes(flares)]
        within[excluded.index] = False
        # In a replay, a flare has a row for each time.
        excluded = excluded[excluded["flare_id"].isna() | ~excluded["flare_id"].duplicated()]
        if len(excluded):
            largest = excluded.nlargest(_FLARES_NAMED, _FLUX).dropna(subset=[_FLUX, "start_time"])
            names = ", ".join(
                f"the {goes_class(flux)} of {start:%Y-%m-%d %H:%M}"
                for flux, start in zip(largest[_FLUX], largest["start_time"], strict=True)
            )
            # Small flares are passed over every day, which is no trouble for a scheduled job.
            is_routine = limit.column == _FLUX and not limit.is_upper
            log.log(
                logging.INFO if is_routine else logging.WARNING,
                f"Model {trained.model_id} trained on no flare {limit}. Such flares passed over: "
                f"{len(excluded):,}{f', the largest being {names}' if names else ''}.",
            )
    return within


def training_limits(session: Session, trained: Trained) -> list[Limit]:
    """Where its training flares end, though the Sun's do not."""
    smallest, largest = session.rows(
        f"select min({_FLUX}), max({_FLUX}) from adopted_flares "
        f"where flare_id in ({TRAINING_FLARES})",
        trained.model_id,
    )[0]
    if smallest is None:  # Its rows were a table's, and name no flare.
        return []
    limits = {}
    if trained.training_filter or isinstance(trained.model, MethodModel):
        limits = {(each.column, each.is_upper): each for each in _chosen_limits(session, trained)}
    # A list may itself begin at some class. Below C1 that is harmless: all chances are near zero.
    if smallest >= CLASS_FLOORS_WM2["C"] or (_FLUX, False) in limits:
        letter, size = goes_class(smallest)[0], float(goes_class(smallest)[1:])
        # From M1 if the smallest was M1.2, less what a scale's rounding may take off.
        floor = CLASS_FLOORS_WM2[letter] * int(size) * (1 - 1e-12)
        limits[_FLUX, False] = Limit(_FLUX, floor, is_upper=False)
    if largest >= CLASS_FLOORS_WM2["X"]:  # A flare that breaks the record is one more X flare.
        limits.pop((_FLUX, True), None)
    return list(limits.values())


def _chosen_limits(session: Session, trained: Trained) -> list[Limit]:
    """The ends of the training flares' ranges, beyond which many of their time were left out."""
    assert trained.target
    flares = session.frame(
        f"select current_id is not null as trained_on, {', '.join(_COLUMNS)} from flares "
        f"left join ({TRAINING_FLARES} group by 1) trained on current_id = flare_id "
        f"where in_population and {find_target(trained.target).column} is not null "
        "and start_time between $2 and $3",
        trained.model_id,
        trained.first_time,
        trained.last_time,
    )
    seen = flares[flares["trained_on"]].astype("float64")
    ends = [Limit(column, seen[column].min(), is_upper=False) for column in _COLUMNS]
    ends += [Limit(column, seen[column].max(), is_upper=True) for column in _COLUMNS]
    limits = []
    # The widest cut comes first, since it explains others: large flares are seldom short.
    for limit in sorted(ends, key=lambda each: -each.excludes(flares).sum()):
        beyond = limit.excludes(flares)
        # Large flares are too rare to be judged by their share.
        share = 0 if limit.column == _FLUX else _LARGEST_SHARE_BY_CHANCE
        if beyond.sum() > max(_MOST_BY_CHANCE, share * flares[limit.column].count()):
            limits.append(limit)
            flares = flares[~beyond]
    return limits

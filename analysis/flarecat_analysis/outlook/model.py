"""The outlook: a few logistic regressions, of which each time gets the first that it can use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from flarecat_analysis.outlook.newton import most_probable
from flarecat_analysis.outlook.terms import Delay
from flarecat_catalog.targets import SPE, TARGETS, implied_by

FEWEST_EVENTS = 10
# The terms of each regression. The last needs nothing to have been watching for events.
_WITH_FLARES = (
    ("strong_flares",),
    ("event_to_come", "activity", "cmes", "last_event", "lead"),
    ("event_to_come", "activity", "last_event", "lead"),
    ("event_unseen", "activity", "lead"),
)
_WITHOUT_FLARES = (("last_event", "lead"), ("lead",))
# The flux was above the threshold within the last minutes, and the window is already open.
_WHILE_RUNNING = 0.99
_PRIOR_WIDTH, _INTERCEPT_PRIOR_WIDTH = 1.0, 10.0


class TooFewEvents(ValueError):
    """The training period has too few proton events."""


@dataclass(frozen=True)
class Regression:
    intercept: float
    slopes: dict[str, float]
    means: dict[str, float]
    """Of each term over the training times. The intercept is the log odds there."""

    @classmethod
    def fit(cls, terms: pd.DataFrame, outcome: np.ndarray, names: Sequence[str]) -> Self | None:
        """On the rows that have the outcome and the terms, unless too few events fall in them."""
        values = terms[list(names)].to_numpy(float)
        rows = ~np.isnan(values.sum(axis=1) + outcome)
        values, outcome = values[rows], outcome[rows]
        # The windows of one event follow each other within a day.
        with_event = np.unique(terms["time"].to_numpy()[rows][outcome == 1])
        if (np.diff(with_event, prepend=-np.inf) > 24).sum() < FEWEST_EVENTS:
            return None
        means = values.mean(axis=0)
        intercept, *slopes = _coefficients(values - means, outcome).tolist()
        slopes_by_name = dict(zip(names, slopes, strict=True))
        return cls(intercept, slopes_by_name, dict(zip(names, means.tolist(), strict=True)))

    def log_factors(self, terms: pd.DataFrame) -> dict[str, np.ndarray]:
        return {
            name: (terms[name].to_numpy(float) - self.means[name]) * slope
            for name, slope in self.slopes.items()
        }

    def probability(self, terms: pd.DataFrame) -> np.ndarray:
        """NaN where a term is."""
        return _logistic(self.intercept + np.sum([*self.log_factors(terms).values()], axis=0))


@dataclass(frozen=True)
class OutlookModel:
    """It is plain numbers throughout."""

    delay: Delay
    with_flares: list[Regression]
    without_flares: list[Regression]
    shares: dict[str, Regression]
    """For each rarer target, its chance given an event of the next wider one."""
    periods: list[list[float]]
    """The start and end of each stretch of time that it learnt from."""

    @classmethod
    def fit(
        cls,
        terms: pd.DataFrame,
        outcomes: Mapping[str, np.ndarray],
        delay: Delay,
        periods: list[list[float]],
    ) -> Self:
        """`terms` has each row's `time` too. `outcomes` is by target, the wider ones first."""
        outcome = np.where(terms["flares_watched"], outcomes[SPE.name], np.nan)
        fitted = {
            names: Regression.fit(terms, outcome, names) for names in _WITH_FLARES + _WITHOUT_FLARES
        }
        if not all(each or "cmes" in names for names, each in fitted.items()):
            raise TooFewEvents
        shares: dict[str, Regression] = {}
        for name in [name for name in outcomes if name != SPE.name]:
            wider = _wider_target(name)
            rows = (outcome == 1) & (outcomes[wider] == 1) & (terms["event_running"] == 0)
            share = Regression.fit(terms[rows], outcomes[name][rows], ["activity"])
            if share and wider in (SPE.name, *shares):
                shares[name] = share
        with_flares, without_flares = (
            [each for names in table if (each := fitted[names])]
            for table in (_WITH_FLARES, _WITHOUT_FLARES)
        )
        return cls(delay, with_flares, without_flares, shares, periods)

    def predict(self, terms: pd.DataFrame) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
        """The probabilities by target, and what each term multiplied the odds of 10 pfu by."""
        probability, log_factors = _by_first_usable(self.with_flares, terms)
        running = (terms["event_running"] == 1).to_numpy()
        # A hole in the flare lists is no quiet Sun: the flares that were seen can only add.
        usual, usual_log_factors = _by_first_usable(self.without_flares, terms)
        is_usual = ~terms["flares_watched"].to_numpy(bool) & ~running & (usual > probability)
        probability[is_usual] = usual[is_usual]
        log_factors[is_usual] = usual_log_factors.reindex(columns=log_factors.columns)[is_usual]
        is_open = running & (terms["lead"] == 0).to_numpy()
        lasts = np.where(is_open, 1, terms["still_runs"]) * _WHILE_RUNNING
        running = running | (lasts > probability)
        log_factors[is_open | (lasts > probability)] = np.nan
        probability = np.where(is_open, lasts, np.maximum(probability, lasts))
        by_target = {SPE.name: probability}
        for name, share in self.shares.items():
            # No list says when in an event the flux passed these thresholds.
            chance = np.where(running, np.nan, share.probability(terms))
            by_target[name] = by_target[_wider_target(name)] * chance
        return by_target, np.exp(log_factors.drop(columns="lead").fillna(0))

    @classmethod
    def from_numbers(cls, stored: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""

        def regression(numbers: dict[str, Any]) -> Regression:
            found = Regression(**numbers)
            means = [found.means[name] for name in found.slopes]
            if not np.isfinite([found.intercept, *found.slopes.values(), *means]).all():
                raise ValueError("a coefficient of the outlook is no number")
            return found

        return cls(
            Delay(**{name: float(value) for name, value in stored["delay"].items()}),
            [*map(regression, stored["with_flares"])],
            [*map(regression, stored["without_flares"])],
            {name: regression(each) for name, each in stored["shares"].items()},
            stored["periods"],
        )


def _wider_target(name: str) -> str:
    """The target of whose events those of this one are a part."""
    return [SPE, *implied_by(TARGETS[name])[:-1]][-1].name


def _by_first_usable(
    regressions: list[Regression], terms: pd.DataFrame
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's probability, and the log factors of the terms that its regression has."""
    probability = np.full(len(terms), np.nan)
    log_factors: dict[str, np.ndarray] = {}
    for regression in regressions:
        rows = np.isnan(probability) & ~np.isnan(own := regression.probability(terms))
        probability[rows] = own[rows]
        for name, values in regression.log_factors(terms).items():
            log_factors[name] = np.where(rows, values, log_factors.get(name, np.nan))
    return probability, pd.DataFrame(log_factors, terms.index)


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


def _coefficients(values: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """The intercept and the slopes."""
    design = np.vstack([np.ones(len(values)), values.T])

    def likelihood(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        p = _logistic(log_odds := beta @ design)
        value = outcome @ log_odds - np.logaddexp(0, log_odds).sum()
        return value, design @ (outcome - p), design * (p * (1 - p)) @ design.T

    width = np.r_[_INTERCEPT_PRIOR_WIDTH, np.full(values.shape[1], _PRIOR_WIDTH)]
    start = np.zeros(len(design))
    start[0] = np.log((outcome.sum() + 1) / ((1 - outcome).sum() + 1))
    return most_probable(likelihood, np.zeros(len(design)), width, start)[0]

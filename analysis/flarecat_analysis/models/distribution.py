"""How the inputs of large flares vary together, and so what a missing one may have been.

No label is used, and an input's absence says nothing about its value.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from flarecat_analysis.features.history import LARGE_LOG_FLUX

# Each input is a straight line in earlier ones, plus normal scatter. Together they are one normal
# distribution, which can be fitted even if no flare has every input.
DEPENDS_ON = {
    "flux": (),
    "rise": ("flux",),
    "decay": ("flux", "rise"),
    "fluence": ("flux", "rise", "decay"),
    "sun_activity": ("flux",),
    "region_activity": ("flux", "sun_activity"),
    "relative_temperature": ("flux", "rise", "decay"),
}
FEWEST_FLARES = 30
_WANTED_FLARES = 200
_LEAST_SCATTER = 0.01
_MOST_DEVIATIONS = 3


@dataclass(frozen=True)
class InputDistribution:
    """A normal distribution of the inputs that enough training flares had."""

    names: list[str]
    mean: list[float]
    covariance: list[list[float]]
    median_flux: float
    """Stands in for an unknown flux, which is seldom that of a large flare."""
    temperature_lines: dict[str, list[float]] = field(default_factory=dict)
    """Up to format 2: by origin, the intercept, slope and scatter of temperature against flux."""

    @classmethod
    def fit(cls, inputs: pd.DataFrame) -> Self:
        if (known := inputs["flux"].count()) < FEWEST_FLARES:
            raise ValueError(f"{known} flares have a peak flux, and {FEWEST_FLARES} are needed")
        names: list[str] = []
        slopes = pd.DataFrame(0.0, list(DEPENDS_ON), list(DEPENDS_ON))
        intercepts, scatters = [], []
        for name, candidates in DEPENDS_ON.items():
            earlier = [each for each in candidates if each in names]
            if line := straight_line(inputs, name, earlier):
                names.append(name)
                intercepts.append(line[0])
                slopes.loc[name, earlier] = line[1:-1]
                scatters.append(line[-1])
        effects = np.linalg.inv(np.eye(len(names)) - slopes.loc[names, names].to_numpy())
        spread = effects * scatters
        return cls(
            names,
            (effects @ intercepts).tolist(),
            (spread @ spread.T).tolist(),
            float(inputs["flux"].median()),
        )

    def anomalies(self, inputs: pd.DataFrame) -> np.ndarray:
        """A column for each of `names`: the input less its mean, or NaN where it is unknown."""
        columns = {name: inputs[name].to_numpy(float) for name in self.names}
        columns["flux"] = np.nan_to_num(columns["flux"], nan=self.median_flux)
        if "temperature" in columns:
            columns["temperature"] = _against_stored_lines(inputs, self.temperature_lines)
        return np.column_stack(list(columns.values())) - self.mean

    def complete(self, inputs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The anomalies with each gap at its expected value, and the gaps' covariances.

        Those are given for each pattern of gaps, with each row's pattern.
        """
        values = self.anomalies(inputs)
        missing, whole = np.isnan(values), np.array(self.covariance)
        codes = missing @ (1 << np.arange(len(self.names)))
        _, examples, pattern = np.unique(codes, return_index=True, return_inverse=True)
        covariances = np.zeros((len(examples), *whole.shape))
        for number, gap in enumerate(missing[examples]):
            rows, across = pattern == number, whole[np.ix_(~gap, gap)]
            slopes = np.linalg.solve(whole[np.ix_(~gap, ~gap)], across)
            values[np.ix_(rows, gap)] = values[np.ix_(rows, ~gap)] @ slopes
            covariances[number][np.ix_(gap, gap)] = whole[np.ix_(gap, gap)] - across.T @ slopes
        return values, covariances, pattern

    def sizes(self, completed: np.ndarray) -> np.ndarray:
        """The columns for flux and fluence, of the anomalies that `complete` gave."""
        return completed[:, np.isin(self.names, ["flux", "fluence"])]


def straight_line(inputs: pd.DataFrame, name: str, others: list[str]) -> list[float] | None:
    """The intercept, slopes and scatter of one input; None if too few flares have it.

    It is fitted on large flares, since they are the ones whose forecast is in doubt.
    """
    columns = [inputs[each].to_numpy(float) for each in ("flux", name, *others)]
    known = ~np.isnan(sum(columns))
    if (count := known.sum()) < FEWEST_FLARES:
        return None
    least_wanted = np.sort(columns[0][known])[-min(count, _WANTED_FLARES)]
    rows = known & (columns[0] >= min(LARGE_LOG_FLUX, least_wanted))
    _, values, *predictors = (column[rows] for column in columns)
    terms = np.column_stack([np.ones(len(values)), *predictors])
    line = np.linalg.lstsq(terms, values)[0]
    return [*line.tolist(), max(float(np.std(values - terms @ line)), _LEAST_SCATTER)]


def _against_stored_lines(inputs: pd.DataFrame, lines: dict[str, list[float]]) -> np.ndarray:
    """Temperature in standard deviations from what its origin found at that flux in training."""
    temperature, flux = (inputs[name].to_numpy(float) for name in ("temperature", "flux"))
    deviations = np.full(len(inputs), np.nan)
    for origin, (intercept, slope, scatter) in lines.items():
        own = (inputs["thermal_origin"] == origin).to_numpy()
        deviations[own] = (temperature[own] - intercept - slope * flux[own]) / scatter
    return deviations.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)

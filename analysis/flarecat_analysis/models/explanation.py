"""Which inputs moved a forecast, and by how much."""

from itertools import islice

import numpy as np
import pandas as pd

from flarecat_analysis.features.flare_values import in_parts
from flarecat_analysis.models.staged import StagedModel

# The inputs in the order in which they are told, each with its columns.
_STEPS = {
    "flux": ["flux"],
    "duration": ["rise", "decay", "fluence"],
    "activity": ["sun_activity", "region_activity"],
    "temperature": ["temperature", "relative_temperature"],
    "longitude": ["longitude"],
    "type_ii": ["type_ii"],
    "type_iv": ["type_iv"],
    "cme_speed": ["has_cme", "cme_speed_kms"],
    "cme_width": ["cme_width_deg"],
    "cme_direction": ["cme_westward"],
}
# How a step is called when the answer in its first column is "none".
_NONE = {"type_ii": "no_type_ii", "type_iv": "no_type_iv", "cme_speed": "no_cme"}
_LEAST_FACTOR = 1.1


def odds_factors(
    model: StagedModel, inputs: pd.DataFrame, target: str, base_rate: float
) -> pd.DataFrame:
    """What each input multiplies the odds by, given those before it and none after.

    So a flare's factors lead from the odds of `base_rate` to those of its forecast.
    """
    # A step that tells nothing leaves the probability as it was, and need not be computed.
    tells = np.array([inputs[columns].notna().any(axis=1) for columns in _STEPS.values()])
    tells[0] = True
    step, row = np.nonzero(tells)
    told = inputs.iloc[row]
    for number, columns in enumerate(_STEPS.values()):
        told[columns] = np.where(step[:, None] < number, np.nan, told[columns])
    probability = np.full((len(_STEPS) + 1, len(inputs)), np.nan)
    probability[0], probability[1:][tells] = base_rate, model.probability(told, target)
    probability = pd.DataFrame(probability).ffill().to_numpy()
    odds = probability / (1 - probability)
    return pd.DataFrame((odds[1:] / odds[:-1]).T, inputs.index, list(_STEPS))


def moved_by(model: StagedModel, inputs: pd.DataFrame, target: str, base_rate: float) -> list[str]:
    """For each flare, text such as `flux x95, longitude x1.9, no_type_iv /1.4`, largest first."""
    factors = np.vstack([odds_factors(model, part, target, base_rate) for part in in_parts(inputs)])
    names_by_step = [
        np.where(inputs[columns[0]] == 0, _NONE.get(name, name), name)
        for name, columns in _STEPS.items()
    ]
    return factors_text(np.column_stack(names_by_step), factors)


def factors_text(names: np.ndarray, factors: np.ndarray) -> list[str]:
    """For each row of factors, those that matter, each with the name in its place in `names`."""
    sizes = np.maximum(factors, 1 / factors)
    order = np.argsort(-sizes, axis=1, kind="stable")
    names, factors, sizes = (np.take_along_axis(each, order, 1) for each in (names, factors, sizes))
    matters = sizes >= _LEAST_FACTOR
    shown = (each[matters].tolist() for each in (names, np.where(factors > 1, "x", "/"), sizes))
    words = (f"{name} {sign}{_two_digits(size)}" for name, sign, size in zip(*shown, strict=True))
    return [", ".join(islice(words, count)) for count in matters.sum(axis=1)]


def _two_digits(number: float) -> str:
    """Rounded, and without an exponent: 1234 is 1200."""
    return f"{float(f'{number:.2g}'):.10g}"

"""Check an estimator's parameters against the rules that its class declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np


class InvalidParameter(ValueError, TypeError):
    """Of both kinds, like the error that scikit-learn raises for a bad parameter."""


@dataclass(frozen=True)
class Rule:
    """The values that a parameter may take. `a | b` allows those of either."""

    description: str
    allows: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.description} or {other.description}",
            lambda value: self.allows(value) or other.allows(value),
        )


def one_of(*options: str | None) -> Rule:
    return Rule(
        " or ".join(map(repr, options)),
        lambda value: isinstance(value, str | None) and value in options,
    )


def instance_of(kind: Any, description: str) -> Rule:
    return Rule(description, lambda value: isinstance(value, kind))


def number(description: str, allows: Callable[[Any], bool]) -> Rule:
    return Rule(f"a number {description}", lambda value: isinstance(value, Real) and allows(value))


NONE = one_of(None)
FLAG = instance_of(bool | np.bool_, "true or false")
COUNT = number("that is whole and at least 1", lambda n: n >= 1 and isinstance(n, Integral))
JOBS = instance_of(Integral, "a whole number") | NONE
CLASS_WEIGHT = one_of("balanced", None) | instance_of(dict, "a dict")
SEED = (
    number("that is whole and below 2**32", lambda n: 0 <= n < 2**32 and isinstance(n, Integral))
    | instance_of(np.random.RandomState, "a RandomState")
    | NONE
)


def check_parameters(estimator: Any, rules: Mapping[str, Rule]) -> None:
    for name, rule in rules.items():
        if not rule.allows(value := getattr(estimator, name)):
            raise InvalidParameter(
                f"The {name!r} parameter of {type(estimator).__name__} must be "
                f"{rule.description}. Got {value!r} instead."
            )

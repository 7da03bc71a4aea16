"""From a method's name, such as `smote:ratio=0.2+logistic:C=10`, to its estimator."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, TypeAlias

from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import make_pipeline

from flarecat_analysis.forest.parameters import check_parameters
from flarecat_analysis.methods.calibration import CALIBRATION_RULES, Calibrated
from flarecat_analysis.methods.registry import GROUPS, LEARNERS, SAMPLERS, Learner
from flarecat_analysis.methods.resampled import Resampled
from flarecat_analysis.methods.scaling import LogScaler
from flarecat_analysis.methods.thresholds import Goal
from flarecat_catalog.errors import UsageError

Methods: TypeAlias = (
    str | BaseEstimator | Iterable[str | BaseEstimator] | Mapping[str, str | BaseEstimator]
)

USERS_OWN = Learner("", "your own estimator", needs_names=True)


@dataclass(frozen=True)
class Method:
    """An unfitted estimator, with its name in the results and the text that describes it."""

    name: str
    definition: str
    estimator: BaseEstimator
    learner: Learner
    goal: Goal | None = None
    calibration: str | None = None

    def complete_estimator(self) -> BaseEstimator:
        """The estimator, with the threshold and the calibration that the method asks for."""
        if not (self.goal or self.calibration):
            return self.estimator
        return Calibrated(self.estimator, goal=self.goal, calibration=self.calibration)


def make_method(name: str) -> BaseEstimator:
    """The unfitted scikit-learn estimator that a method's name stands for."""
    return _parse(name, name).complete_estimator()


def resolve_methods(methods: Methods) -> list[Method]:
    """Methods from comma-separated names, a list of names and estimators, or a dict of either."""
    if isinstance(methods, str):
        methods = [name.strip() for name in methods.split(",") if name.strip()]
    elif hasattr(methods, "fit"):
        methods = [methods]
    named: dict[str, Any] = {}
    if isinstance(methods, Mapping):
        named = {str(name): method for name, method in methods.items()}
    else:
        for method in methods:
            if isinstance(method, str):
                named |= {name: name for name in GROUPS.get(method, [method])}
            elif isinstance(method, Method):
                named[method.name] = method
            elif (name := type(method).__name__) in named:
                raise UsageError(f"two methods are called {name}; give a dict of names instead")
            else:
                named[name] = method
    if not named:
        raise UsageError("a study needs at least one method")
    return [_resolve(name, method) for name, method in named.items()]


def seeded(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """An unfitted copy in which every `random_state` left unset is `seed`."""
    copy = clone(estimator)
    unset = [
        name
        for name, value in copy.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return copy.set_params(**dict.fromkeys(unset, seed))


def _resolve(name: str, method: Any) -> Method:
    if isinstance(method, Method):
        return method
    # Results are compared across studies by name, so a built-in name keeps its meaning.
    is_renamed = not isinstance(method, str) or method != name
    if is_renamed and (name in LEARNERS or name in SAMPLERS):
        raise UsageError(f"{name} is one of flarecat's methods; give yours another name")
    if isinstance(method, str):
        return _parse(name, method)
    # Asked of its class: some, such as a stack, hide `predict` until they are fitted.
    if not all(hasattr(type(method), each) for each in ("fit", "predict", "get_params")):
        raise UsageError(
            f"{method!r} is neither a method's name nor an instance of a scikit-learn classifier"
        )
    return Method(name, " ".join(repr(method).split()), method, USERS_OWN)


def _parse(method_name: str, text: str) -> Method:
    # A plus before a digit belongs to a number, as in 1e+3.
    parts = [_name_and_parameters(part) for part in re.split(r"\+(?!\d)", text)]
    if parts[-1][0] in SAMPLERS:
        parts.append(("baseline", {}))
    *sampling, (name, parameters) = parts
    if len(sampling) > 1 or (sampling and sampling[0][0] not in SAMPLERS):
        raise UsageError(f"{text}: write one sampler and then one learner, as in smote+logistic")
    learner = LEARNERS[name]
    asked = {key: given.pop(key) for _, given in parts for key in CALIBRATION_RULES if key in given}
    for key, value in asked.items():
        if not CALIBRATION_RULES[key].allows(value):
            raise UsageError(f"{text}: {key} must be {CALIBRATION_RULES[key].description}")
    if "goal" in asked and "goal" in resolve_name(learner.estimator)().get_params():
        parameters["goal"] = asked.pop("goal")
    estimator = _construct(name, learner.estimator, learner.parameters, parameters, {})
    if learner.scaled:
        estimator = make_pipeline(LogScaler(), estimator)
    if sampling:
        if "goal" in estimator.get_params():
            raise UsageError(f"{text}: {name} chooses its own threshold, and takes no sampler")
        estimator = Resampled(_sampler(*sampling[0]), estimator)
        learner = replace(learner, calibrated=False)
    if asked:
        learner = replace(learner, votes=False)
    return Method(method_name, text, estimator, learner, **asked)


def _sampler(name: str, parameters: dict[str, Any]) -> BaseEstimator:
    sampler = SAMPLERS[name]
    synonyms = {"ratio": "sampling_strategy"}
    if sampler.neighbours:
        synonyms["neighbours"] = sampler.neighbours
    return _construct(name, sampler.estimator, {}, parameters, synonyms)


def _name_and_parameters(part: str) -> tuple[str, dict[str, Any]]:
    name, *settings = part.strip().split(":")
    if name not in LEARNERS and name not in SAMPLERS:
        raise UsageError(
            f"there is no method {name!r}. Learners: {', '.join(LEARNERS)}. "
            f"Samplers: {', '.join(SAMPLERS)}. Groups: {', '.join(GROUPS)}."
        )
    parameters = {}
    for setting in settings:
        key, _, value = setting.partition("=")
        if not value:
            raise UsageError(f"{part}: write a parameter as NAME=VALUE, not {setting!r}")
        parameters[key] = _value(value)
    return name, parameters


def _value(text: str) -> Any:
    """A Python literal, with true, false and none in any case; anything else is text."""
    try:
        return ast.literal_eval(text.capitalize())
    except (ValueError, SyntaxError):
        return text


def _construct(
    name: str,
    path: str,
    defaults: dict[str, Any],
    given: dict[str, Any],
    synonyms: dict[str, str],
) -> BaseEstimator:
    estimator = resolve_name(path)(**defaults)
    known = dict.fromkeys([*synonyms, *estimator.get_params(), *CALIBRATION_RULES])
    if unknown := [key for key in given if key not in known]:
        raise UsageError(f"{name} has no parameter {unknown[0]!r}. It has: {', '.join(known)}.")
    if given:
        estimator.set_params(**{synonyms.get(key, key): value for key, value in given.items()})
        _refuse_bad_values(name, estimator)
    return estimator


def _refuse_bad_values(name: str, estimator: BaseEstimator) -> None:
    try:
        check_parameters(estimator, getattr(estimator, "parameter_rules", {}))
        if hasattr(estimator, "_parameter_constraints"):  # scikit-learn's and imbalanced-learn's
            estimator._validate_params()
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from None

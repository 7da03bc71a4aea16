"""What a study was asked to do: checked, written down, and turned back into a command."""

import json
import platform
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version

from flarecat_analysis.evaluation.splits import SPLITS
from flarecat_analysis.methods.naming import USERS_OWN, Method
from flarecat_analysis.methods.registry import GROUPS
from flarecat_catalog.errors import UsageError
from flarecat_catalog.targets import SPE_PFU

MOST_REPEATS = 1000

# Distributions whose version can change a result, by the module that shows they were used.
_PACKAGES = {
    "flarecat_analysis": "flarecat",
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "numba": "numba",
    "duckdb": "duckdb",
    "torch": "torch",
}


@dataclass(frozen=True)
class Specification:
    """The options that decide a study's numbers, apart from its methods."""

    query: str | None
    label: str | None
    time: str | None
    features: str | list[str] | None
    thermal_origin: str | None
    where: str | None
    labels: str | None
    min_pfu: float | None
    split: str
    repeats: int | None
    test_from: str | None
    seed: int

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise UsageError(f"there is no split {self.split!r}. There are: {', '.join(SPLITS)}.")
        if self.split != "random":
            self._refuse("goes with --split random only", "repeats")
        if self.split != "forward":
            self._refuse("goes with --split forward only", "test_from")
        if self.query is None:
            self._refuse("goes with --query only", "label", "time")
        else:
            options = "where", "labels", "min_pfu", "thermal_origin"
            self._refuse("does not go with --query; put it in the query", *options)
            if not self.label:
                raise UsageError("--query needs --label, the column that holds the label")
            if self.split != "random" and not self.time:
                raise UsageError(f"--split {self.split} needs --time, the column of times")
        if self.repeats is not None and not 1 <= self.repeats <= MOST_REPEATS:
            raise UsageError(f"--repeats must be from 1 to {MOST_REPEATS}")
        if not 0 <= self.seed < 2**63:
            raise UsageError("--seed must be from 0 to 2**63 - 1")
        if self.min_pfu is not None and not self.min_pfu >= SPE_PFU:
            raise UsageError(f"--min-pfu must be at least {SPE_PFU}, where the event lists begin")

    def as_json(self, methods: Sequence[Method], features: Sequence[str]) -> str:
        """With every method's definition and parameters, and the features' names."""
        described = {
            method.name: {"definition": method.definition, "parameters": _parameters(method)}
            for method in methods
        }
        return json.dumps(asdict(self) | {"feature_columns": features, "methods": described})

    def command(self, methods: Sequence[Method]) -> str:
        """The shell command that repeats the study, or the Python call if only that can."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        features = self.features if isinstance(self.features, list) else []
        names = [method.name for method in methods]
        if any("," in word for word in [*features, *names]) or any(
            method.name != method.definition for method in methods
        ):
            pairs = ", ".join(f"{method.name!r}: {_as_python(method)}" for method in methods)
            options = ", ".join(f"{name}={value!r}" for name, value in given.items())
            return f"flarecat.study(methods={{{pairs}}}, {options})"
        groups = {members: group for group, members in GROUPS.items()}
        words = ["flarecat", "study", "--methods", groups.get(tuple(names), ",".join(names))]
        for name, value in given.items():
            words += [_option(name), ",".join(value) if isinstance(value, list) else str(value)]
        return " ".join(map(_shell_word, words))

    def _refuse(self, why: str, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise UsageError(f"{_option(name)} {why}")


def package_versions() -> str:
    used = {name: version(name) for module, name in _PACKAGES.items() if module in sys.modules}
    return json.dumps({"python": platform.python_version(), **used})


def _shell_word(word: str) -> str:
    """SQL is full of single quotes, and reads better in double ones where those are safe."""
    if "'" in word and not re.search(r'["$`\\!]', word):
        return f'"{word}"'
    return shlex.quote(word)


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _as_python(method: Method) -> str:
    return method.definition if method.learner is USERS_OWN else repr(method.definition)


def _parameters(method: Method) -> dict[str, str]:
    return {name: repr(value) for name, value in method.estimator.get_params().items()}

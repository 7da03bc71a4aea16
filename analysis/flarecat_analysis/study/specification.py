"""What a study was asked to do: its options, checked."""

import json
import platform
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

from flarecat_analysis.evaluation.splits import SPLITS, TEST_FILE
from flarecat_analysis.features.grouping.groups import NO_GROUPS
from flarecat_catalog.errors import UsageError
from flarecat_catalog.targets import SPE_PFU

MOST_REPEATS = 1000
MOST_AGE_H = 365 * 24
GAPS = ("keep", "drop")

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
    "lightgbm": "lightgbm",
}


@dataclass(frozen=True)
class Specification:
    """The options that decide a study's numbers, apart from its methods."""

    query: str | None = None
    rows: str | None = None
    label: str | None = None
    positive: str | None = None
    time: str | None = None
    group: str | None = None
    test: str | None = None
    target: str | None = None
    features: str | list[str] | None = None
    feature_sets: dict[str, str | list[str]] | None = None
    extra: str | None = None
    extra_age: float | None = None
    gaps: str | None = None
    thermal_origin: str | None = None
    where: str | None = None
    labels: str | list[str] | None = None
    min_pfu: float | None = None
    include_selective: bool = False
    split: str = "random"
    repeats: int | None = None
    test_from: str | None = None
    importance: bool = False
    seed: int = 0
    again: int | None = None
    """The study whose stored rows and splits these are."""
    package: str | None = None
    """The data package that they first came from, if they are another catalogue's."""

    def __post_init__(self) -> None:
        if self.test is not None:
            if self.split != TEST_FILE:
                raise UsageError(f"--test is a split of its own, so --split {self.split} cannot be")
        elif self.split not in SPLITS:
            raise UsageError(f"there is no split {self.split!r}. There are: {', '.join(SPLITS)}.")
        if self.split != "random":
            self.refuse("goes with --split random only", "repeats")
        if self.split != "forward":
            self.refuse("goes with --split forward only", "test_from")
        if self.of_users_rows:
            self._check_users_rows()
        else:
            self.refuse("goes with --query or --rows only", "label", "positive", "time", "test")
            if self.group not in (None, NO_GROUPS, "active_region"):
                raise UsageError(f"--group is active_region or none for flares, not {self.group!r}")
        if self.extra is None:
            self.refuse("goes with --extra only", "extra_age")
        if self.extra_age is not None and not 0 < self.extra_age <= MOST_AGE_H:
            raise UsageError(f"--extra-age is in hours, above 0 and at most {MOST_AGE_H:,}")
        if self.feature_sets is not None and self.features is not None:
            raise UsageError("give features or feature_sets, not both")
        if self.gaps not in (None, *GAPS):
            raise UsageError(f"--gaps is {' or '.join(GAPS)}, not {self.gaps!r}")
        if self.repeats is not None and not 1 <= self.repeats <= MOST_REPEATS:
            raise UsageError(f"--repeats must be from 1 to {MOST_REPEATS}")
        if not 0 <= self.seed < 2**63:
            raise UsageError("--seed must be from 0 to 2**63 - 1")
        if self.min_pfu is not None and not self.min_pfu >= SPE_PFU:
            raise UsageError(f"--min-pfu must be at least {SPE_PFU}, where the event lists begin")

    @property
    def of_users_rows(self) -> bool:
        """Whether the rows are the user's own table or query, and not the catalogue's flares."""
        return self.query is not None or self.rows is not None

    @property
    def keeps_gaps(self) -> bool:
        return self.of_users_rows if self.gaps is None else self.gaps == "keep"

    def refuse(self, why: str, *names: str) -> None:
        """Raise an error if any of these options was given."""
        for name in self.given():
            if name in names:
                raise UsageError(f"{option_of(name)} {why}")

    def given(self) -> dict[str, Any]:
        """The options that are set, by name."""
        options = asdict(self)
        if self.test:  # It implies the split.
            del options["split"]
        return {name: v for name, v in options.items() if v is not None and v is not False}

    def _check_users_rows(self) -> None:
        option, place = ("--rows", "table") if self.query is None else ("--query", "query")
        if self.query is not None:
            self.refuse("does not go with --query", "rows")
        of_flares = "target", "extra", "where", "labels", "min_pfu", "thermal_origin"
        self.refuse(f"does not go with {option}; put it in the {place}", *of_flares)
        if not self.label:
            raise UsageError(f"{option} needs --label, the column that holds the label")
        if self.split in ("years", "forward") and not self.time:
            raise UsageError(f"--split {self.split} needs --time, the column of times")


def as_text(features: str | Sequence[str]) -> str:
    """Features as `--features` spells them."""
    return features if isinstance(features, str) else ",".join(map(str, features))


def package_versions() -> str:
    used = {name: version(name) for module, name in _PACKAGES.items() if module in sys.modules}
    return json.dumps({"python": platform.python_version(), **used})


def option_of(name: str) -> str:
    """The command's option for a field of `Specification`."""
    return "--features" if name == "feature_sets" else "--" + name.replace("_", "-")

"""What the fit of either kind of model gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from flarecat_analysis.features.rows import Rows, describe_population
from flarecat_analysis.models.trained import Thresholds
from flarecat_analysis.study.specification import Specification
from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.info import CatalogInfo
from flarecat_catalog.stages import Stage


@dataclass(frozen=True)
class ModelToStore:
    specification: Specification
    rows: Rows
    """With the columns that it was fitted on."""
    parameters: dict[str, Any]
    thresholds: dict[tuple[str, Stage], Thresholds]
    """By target and stage, starting with its own target's first stage."""
    info: CatalogInfo
    skops_base64: str | None = None
    own_types: Sequence[str] = ()
    """The types in it that loading needs trust for."""
    needs: list[str] = field(default_factory=list)


def cannot_fit(error: Exception, rows: Rows) -> FlarecatError:
    cause = " ".join(str(error).split()).rstrip(".")
    return FlarecatError(f"no model can be fitted: {cause}. {describe_population(rows.population)}")

"""What every view shares."""

from dataclasses import dataclass, field

from flarecat_catalog.scale import OPERATIONAL_LONG
from flarecat_catalog.targets import TARGETS


@dataclass(frozen=True)
class View:
    """A view whose SQL runs on DuckDB and PostgreSQL alike.

    `columns` describes the columns it computes. The others take their description from the first
    table or view in `like` that has a column of that name.
    """

    name: str
    description: str
    sql: str
    like: tuple[str, ...] = ()
    columns: dict[str, str] = field(default_factory=dict)


def minutes(since: str, until: str) -> str:
    """SQL for the minutes between two timestamps."""
    return f"date_part('epoch', {until} - {since}) / 60"


def _ratio(numerator: str, denominator: str) -> str:
    return f"cast({numerator} as double precision) / nullif({denominator}, 0)"


# SQL for the scores of the columns tp, fp, fn and tn.
SKILL_SCORES = f"""
    {_ratio("tp", "tp + fn")} - {_ratio("fp", "fp + tn")} as tss,
    {_ratio("2 * (tp * tn - fn * fp)", "(tp + fn) * (fn + tn) + (tp + fp) * (tn + fp)")} as hss,
    {_ratio("tp", "tp + fn")} as pod, {_ratio("fp", "tp + fp")} as far"""


def true_scale(flux: str) -> str:
    """SQL for a flux of the record `r` on the true scale."""
    return f"r.{flux} / case when r.operational_scale then {OPERATIONAL_LONG} else 1 end"


LABELS = ", ".join(target.column for target in TARGETS.values())

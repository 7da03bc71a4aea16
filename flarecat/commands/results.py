"""`results`, and how every command prints a study."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from flarecat.options import Db, Output
from flarecat_catalog.progress import log

if TYPE_CHECKING:
    from flarecat_analysis.study.stored_study import Study

_FORMAT_OF_SUFFIX = {".tex": "latex", ".md": "markdown", ".csv": "csv"}


def results(
    study: Annotated[int | None, Argument(metavar="[STUDY]", help="Default: the latest.")] = None,
    format: Annotated[
        Literal["table", "latex", "markdown", "csv"] | None,
        Option(help="Default: by the suffix of --output, else table."),
    ] = None,
    table: Annotated[
        Literal["leaderboard", "differences", "warning", "importances", "published", "methods"]
        | None,
        Option(help="Only this table. Default, in the formats to paste: leaderboard."),
    ] = None,
    output: Output = None,
    db: Db = None,
) -> None:
    """Show a stored study, or give one of its tables ready to paste.

    Example: flarecat results 1 --format latex
    """
    from flarecat_analysis.study.results import results
    from flarecat_catalog.output import write_output

    found = results(study, db=db)
    if format in (None, "table") and not (table or output):
        print_study(found)
        return
    by_suffix = _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "table")
    text = found.table(format or by_suffix, table or "leaderboard")
    if output:
        write_output(output, text)
    else:
        print(text, end="")
    if found.simulated:
        log.warning("These results are of a simulated Sun.")
    _warn(found)


def print_study(study: Study, *, brief: bool = False) -> None:
    """The tables on stdout, and what they rest on and mean on stderr."""
    from flarecat_analysis.study.answers import answers, verdicts
    from flarecat_analysis.study.tables import terminal_tables

    log.info("%s", "\n".join([study.command, study.describe_population(), *verdicts(study)]))
    print(terminal_tables(study, study.title(), brief=brief), end="")
    for answer in answers(study):
        print(f"\n{answer}")
    if study.specification.get("again") and not study.notes["is_caution"].iloc[-1]:
        print(f"\n{study.notes['note'].iloc[-1]}")  # That its scores are the same.
    _warn(study)


def _warn(study: Study) -> None:
    for caution in study.cautions():
        log.warning("%s", caution)

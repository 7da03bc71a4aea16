"""`report`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from flarecat.options import Db


def report(
    study: Annotated[int | None, Argument(metavar="[STUDY]", help="Default: the latest.")] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Default: study-N-report.html in this folder.")
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Also save each figure in this folder.")
    ] = None,
    figure_format: Annotated[
        Literal["png", "pdf"] | None, Option(help="The saved figures' format. Default: png.")
    ] = None,
    db: Db = None,
) -> None:
    """Write a stored study as one HTML file, and print its path.

    Example: flarecat report 1 --output report.html --figures figures --figure-format pdf
    """
    from flarecat_analysis.report import report

    print(report(study, output, db=db, figures=figures, figure_format=figure_format))

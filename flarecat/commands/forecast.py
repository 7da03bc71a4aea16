"""`train` and `forecast`."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import BadParameter, Option

from flarecat.options import Db, Since, Until
from flarecat.printing import print_frame
from flarecat_catalog.progress import log

_TABLE = ["flare_id", "start_time", "goes_class", "probability", "warning", "sensitive_warning"]
_TABLE += ["trained_on", "new", "missing_inputs"]


def train(
    where: Annotated[
        str | None, Option(metavar="SQL", help="A condition on the `flares` view.")
    ] = None,
    db: Db = None,
) -> None:
    """Fit the forecaster on the labelled flares and store it.

    Example: flarecat train --where "start_time < '2020-01-01'"
    """
    from flarecat_analysis.models.training import train

    print(train(db=db, where=where))


def forecast(
    model: Annotated[int | None, Option(metavar="N", help="Default: the newest.")] = None,
    since: Since = None,
    until: Until = None,
    goes_class: Annotated[
        str | None,
        Option("--class", metavar="CLASS", help="Forecast one typed flare, of this listed class."),
    ] = None,
    start: Annotated[
        str | None, Option(metavar="TIME", help="Its start in UTC, as 2017-09-06T11:53.")
    ] = None,
    peak: Annotated[str | None, Option(metavar="TIME", help="Its peak; 12:02 will do.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Its end, if it is over.")] = None,
    position: Annotated[str | None, Option(metavar="N15W60", help="Its position.")] = None,
    region: Annotated[str | None, Option(metavar="N", help="Its NOAA region.")] = None,
    fluence: Annotated[float | None, Option(metavar="J/M2", help="Its listed fluence.")] = None,
    true_scale: Annotated[
        bool,
        Option("--true-scale", help="Its class and fluence are on the true scale, as in `flares`."),
    ] = False,
    format: Annotated[
        Literal["table", "csv", "json", "parquet", "scoreboard"] | None,
        Option(help="Default: by the suffix of --output, else table."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="PATH", help="Write to this file; for scoreboard, into this folder."),
    ] = None,
    sensitive: Annotated[
        bool, Option("--sensitive", help="Scoreboard: all-clear by the sensitive threshold.")
    ] = False,
    spase_id: Annotated[
        str | None, Option(metavar="ID", help="Scoreboard: the id that the CCMC gave you.")
    ] = None,
    db: Db = None,
) -> None:
    """Give and store each flare's probability of a proton event.

    By default: the catalogue's last seven days, and flares since the training not yet forecast.

    Example: flarecat forecast --class X2.1 --start 2025-03-01T10:02 --peak 10:21 --position N15W60
    """
    from flarecat_analysis.models.issuing import forecast
    from flarecat_analysis.models.scoreboard import scoreboard, write_submissions
    from flarecat_catalog.export import export
    from flarecat_ingest.importing.typed_flare import typed_flare

    style = _checked_format(format, output)
    if style != "scoreboard" and (sensitive or spase_id):
        raise BadParameter("--sensitive and --spase-id belong to --format scoreboard")
    details: dict[str, Any] = {
        "peak": peak,
        "end": end,
        "position": position,
        "region": region,
        "fluence": fluence,
    }
    flare = None
    if goes_class is not None and start is not None:
        flare = typed_flare(goes_class, start, true_scale=true_scale, **details)
    elif true_scale or any(value is not None for value in (goes_class, start, *details.values())):
        raise BadParameter("a typed flare needs both --class and --start")

    if output and not sys.stderr.isatty():  # A scheduled job speaks only of trouble.
        log.setLevel(logging.WARNING)
    forecasts = forecast(db=db, model=model, since=since, until=until, flare=flare)
    if style == "table":
        print_frame(forecasts[_TABLE])
    elif style != "scoreboard":
        export(forecasts, output, style)
    else:
        submissions = scoreboard(forecasts, sensitive=sensitive, spase_id=spase_id)
        if output:
            write_submissions(forecasts, submissions, output)
        else:
            print(json.dumps(submissions[0] if flare else submissions, indent=2))


def _checked_format(format: str | None, output: Path | None) -> str:
    """Settled before anything is issued, since a later run would not show it as new."""
    from flarecat_catalog.export import FORMATS

    if output is None:
        return format or "table"
    format = format or output.suffix.lower().lstrip(".")
    if format == "scoreboard":
        if not output.is_dir():
            raise BadParameter(f"{output} is no folder; each submission is a file of its own")
    elif format not in FORMATS:
        raise BadParameter(f"{output}: --output takes csv, json, parquet or scoreboard")
    elif output.is_dir() or not output.parent.is_dir():
        raise BadParameter(f"{output}: name a file in a folder that exists")
    return format

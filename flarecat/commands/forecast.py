"""`forecast`."""

import json
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Exit, Option

from flarecat.model_options import Extra, Trust
from flarecat.options import Db, Mirror, Since, TargetName, Until
from flarecat.printing import print_frame
from flarecat_catalog.progress import log

if TYPE_CHECKING:
    import pandas as pd

_TABLE = ["flare_id", "start_time", "goes_class", "stage", "probability", "warning"]
_TABLE += ["sensitive_warning", "probability_s2", "probability_s3", "probability_100mev"]
_TABLE += ["trained_on", "new", "missing_inputs", "moved_by"]


def forecast(
    model: Annotated[
        int | None,
        Option(metavar="N", help="Default: the newest forecaster, else the newest model."),
    ] = None,
    target: TargetName = None,
    since: Since = None,
    until: Until = None,
    as_of: Annotated[
        str | None,
        Option(metavar="TIME", help="Use only what could be known then, and store nothing."),
    ] = None,
    goes_class: Annotated[
        str | None,
        Option("--class", metavar="CLASS", help="Forecast one typed flare, of this listed class."),
    ] = None,
    start: Annotated[
        str | None, Option(metavar="TIME", help="Its start in UTC, as 2017-09-06T11:53.")
    ] = None,
    peak: Annotated[str | None, Option(metavar="TIME", help="Its peak; 12:02 will do.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Its end, if it is over.")] = None,
    position: Annotated[
        str | None, Option(metavar="N15W60", help="Its position; W60 will do.")
    ] = None,
    region: Annotated[str | None, Option(metavar="N", help="Its NOAA region.")] = None,
    fluence: Annotated[float | None, Option(metavar="J/M2", help="Its listed fluence.")] = None,
    tmax: Annotated[
        float | None,
        Option(metavar="MK", help="Its peak temperature, judged against the catalogue's latest."),
    ] = None,
    true_scale: Annotated[
        bool,
        Option("--true-scale", help="Its class and fluence are on the true scale, as in `flares`."),
    ] = False,
    type_ii: Annotated[
        bool | None, Option(help="It had a type II burst, or had none. Default: not yet known.")
    ] = None,
    type_iv: Annotated[
        bool | None, Option(help="It had a type IV burst, or had none. Default: not yet known.")
    ] = None,
    cme_speed: Annotated[
        float | None, Option(metavar="KM/S", help="Its CME's speed in the plane of the sky.")
    ] = None,
    cme_width: Annotated[
        str | None, Option(metavar="DEG", help="Its CME's full width; 360 or halo for a halo.")
    ] = None,
    cme_time: Annotated[
        str | None, Option(metavar="TIME", help="When its CME was first seen, for the Scoreboard.")
    ] = None,
    no_cme: Annotated[
        bool, Option("--no-cme", help="A coronagraph was watching, and saw no CME.")
    ] = False,
    extra: Extra = None,
    rows: Annotated[
        Path | None, Option(metavar="FILE", help="Apply the model to this table; store nothing.")
    ] = None,
    query: Annotated[
        str | None, Option(metavar="SQL", help="Apply the model to this query; store nothing.")
    ] = None,
    trust: Trust = None,
    ingest: Annotated[
        bool, Option("--ingest", help="Also pull what is new, and keep the outlook current.")
    ] = False,
    mirror: Mirror = None,
    notify: Annotated[
        list[str] | None,
        Option(
            metavar="URL",
            help="Send new warnings and onsets to this Apprise URL. May be repeated. "
            "Default: $FLARECAT_NOTIFY.",
        ),
    ] = None,
    format: Annotated[
        Literal["table", "csv", "json", "parquet", "scoreboard"] | None,
        Option(help="Default: by the suffix of --output, else table."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="PATH", help="Write to this file; for scoreboard, into this folder."),
    ] = None,
    sensitive: Annotated[
        bool,
        Option(
            "--sensitive",
            help="Tell, and give the Scoreboard's all-clear, by the sensitive threshold.",
        ),
    ] = False,
    spase_id: Annotated[
        str | None, Option(metavar="ID", help="Scoreboard: the id that the CCMC gave you.")
    ] = None,
    db: Db = None,
) -> None:
    """Give and store each flare's probability of a proton event.

    By default: the catalogue's last seven days, and flares since the training not yet forecast.
    Each new warning, detected onset or silence of the proton flux is told once, on stderr. Exits 3
    if a source or a delivery failed and the rest was done.

    Example: flarecat forecast --class X2 --start 2025-03-01T10:02 --position N15W50 --type-ii
    """
    from flarecat.forecasting import forecast
    from flarecat_analysis.models.scoreboard import check_options
    from flarecat_catalog.export import export
    from flarecat_catalog.output import checked_output

    style, own_rows = checked_format(format, output), rows or query
    if style == "scoreboard":
        if own_rows:
            raise BadParameter("the Scoreboard takes forecasts of flares, not of --rows or --query")
        check_options([target] if target else [], spase_id)
    elif spase_id:
        raise BadParameter("--spase-id belongs to --format scoreboard")
    elif sensitive and any((since, until, as_of, goes_class, own_rows)):
        raise BadParameter("--sensitive belongs to the latest flares, or to --format scoreboard")
    if output and style != "scoreboard":
        # Refused before anything is issued, since a later run would not show it as new.
        checked_output(output, _files_read(db, rows, query, extra) if output.is_file() else ())
    flare = _typed_flare(
        goes_class,
        start,
        peak=peak,
        end=end,
        position=position,
        region=region,
        fluence=fluence,
        tmax=tmax,
        true_scale=true_scale or None,
        type_ii=type_ii,
        type_iv=type_iv,
        cme=False if no_cme else None,
        cme_speed=cme_speed,
        cme_width=cme_width,
        cme_time=cme_time,
    )
    if output and not sys.stderr.isatty():  # A scheduled job speaks only of news and trouble.
        log.setLevel(logging.WARNING)
    forecasts = forecast(
        db=db,
        model=model,
        target=target,
        since=since,
        until=until,
        as_of=as_of,
        flare=flare,
        extra=extra,
        rows=rows,
        query=query,
        trust=trust or (),
        ingest=ingest,
        mirror=mirror,
        notify=notify,
        sensitive=sensitive,
    )
    exit_code, forecasts.attrs = forecasts.attrs["exit_code"], {}
    if style == "table" and own_rows:
        _print_own_rows(forecasts)
    elif style == "table":
        print_forecasts(forecasts, _TABLE)
    elif style == "scoreboard":
        _submit(forecasts, output, sensitive, spase_id, one=flare is not None)
    else:
        export(forecasts, output, style)
    raise Exit(exit_code)


def _files_read(db: str | None, *tables: Path | str | None) -> list[Path | str]:
    """The files among `tables`, and those that the queries among them read."""
    from flarecat_analysis.study.given_tables import is_query
    from flarecat_catalog.query import query_session

    files: list[Path | str] = []
    for table in filter(None, tables):
        if is_query(table):
            with query_session(db) as session:
                files_read = session.watch_files()
                session.frame(str(table))
                files += files_read()
        else:
            files.append(table)
    return files


def _typed_flare(goes_class: str | None, start: str | None, **details: Any) -> dict | None:
    given = {name: value for name, value in details.items() if value is not None}
    if goes_class is None and start is None and not given:
        return None
    if goes_class is None or start is None:
        raise BadParameter("a typed flare needs both --class and --start")
    from flarecat_ingest.importing.typed_flare import typed_flare

    return typed_flare(goes_class, start, **given)


def print_forecasts(forecasts: "pd.DataFrame", columns: list[str]) -> None:
    """Probabilities to three digits, and none for a target that the model lacks."""
    shown = forecasts[columns].copy()
    for name in [name for name in columns if name.startswith("probability")]:
        if name != "probability" and shown[name].isna().all():
            del shown[name]
        else:
            shown[name] = _three_digits(shown[name])
    print_frame(shown)


def _print_own_rows(rows: "pd.DataFrame") -> None:
    """The user's numbers keep all their digits."""
    floats = rows.select_dtypes("float").columns
    shown = rows.astype(dict.fromkeys(floats, "str"))
    print_frame(shown.assign(probability=_three_digits(rows["probability"])))


def _three_digits(values: "pd.Series") -> list[float]:
    return [float(f"{value:.3g}") for value in values]


def _submit(
    forecasts: "pd.DataFrame", folder: Path | None, sensitive: bool, spase_id: str | None, one: bool
) -> None:
    from flarecat_analysis.models.scoreboard import scoreboard, write_submissions

    submissions = scoreboard(forecasts, sensitive=sensitive, spase_id=spase_id)
    if folder:
        write_submissions(forecasts, submissions, folder)
    else:
        print(json.dumps(submissions[0] if one else submissions, indent=2))


def checked_format(format: str | None, output: Path | None) -> str:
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

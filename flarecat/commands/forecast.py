"""`train`, `forecast` and `replay`."""

import json
import logging
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Option

from flarecat.options import Db, Since, TargetName, Until
from flarecat.printing import print_frame
from flarecat_catalog.progress import log

if TYPE_CHECKING:
    import pandas as pd

_TABLE = ["flare_id", "start_time", "goes_class", "stage", "probability", "warning"]
_TABLE += ["sensitive_warning", "probability_s2", "probability_s3", "probability_100mev"]
_TABLE += ["trained_on", "new", "missing_inputs", "moved_by"]
_REPLAY = ["flare_id", "goes_class", "as_of", "stage", "probability", "warning", "warning_min"]
_REPLAY += ["moved_by"]

Model = Annotated[
    int | None, Option(metavar="N", help="Default: the newest that can forecast any listed flare.")
]
Extra = Annotated[
    str | None, Option(metavar="FILE|SQL", help="Your own features, with a column flare_id.")
]
Trust = Annotated[
    list[str] | None,
    Option(metavar="MODULE.CLASS", help="Let the model load this code from outside flarecat."),
]


def train(
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Any method of `study`. Default: forecaster, or auto for chosen features or rows.",
        ),
    ] = None,
    target: TargetName = None,
    features: Annotated[
        str | None, Option(metavar="SET|A,B", help="Sets and columns, as for `study`.")
    ] = None,
    extra: Extra = None,
    gaps: Annotated[
        Literal["keep", "drop"] | None,
        Option(help="Rows that lack a feature. Default: drop flares, keep your own rows."),
    ] = None,
    where: Annotated[
        str | None, Option(metavar="SQL", help="A condition on the `flares` view.")
    ] = None,
    labels: Annotated[
        list[str] | None, Option(metavar="LIST", help="Take this list as the truth over its span.")
    ] = None,
    thermal_origin: Annotated[
        str | None, Option(metavar="ORIGIN", help="Whose thermal features, as for `study`.")
    ] = None,
    rows: Annotated[
        Path | None, Option(metavar="FILE", help="Train on this table's rows, not the flares.")
    ] = None,
    query: Annotated[
        str | None, Option(metavar="SQL", help="Train on this query's rows, not the flares.")
    ] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="Your rows' label.")] = None,
    positive: Annotated[
        str | None,
        Option(metavar="VALUE", help="The label of a positive. Default: yes, or the rarer value."),
    ] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="Your rows' time.")] = None,
    calibrate: Annotated[bool, Option(help="Calibrate the method's probabilities.")] = True,
    seed: Annotated[int, Option(metavar="N", help="Seed of every random choice.")] = 0,
    db: Db = None,
) -> None:
    """Fit the forecaster, or any other method, and store it as a model.

    Example: flarecat train --where "start_time < '2020-01-01'"
    """
    options = dict(locals())
    from flarecat.fitting import train

    print(train(**options))


def forecast(
    model: Model = None,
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

    Example: flarecat forecast --class X2 --start 2025-03-01T10:02 --position N15W50 --type-ii
    """
    from flarecat.forecasting import forecast
    from flarecat_analysis.models.scoreboard import check_options
    from flarecat_catalog.export import export

    style, own_rows = _checked_format(format, output), rows or query
    if style == "scoreboard":
        if own_rows:
            raise BadParameter("the Scoreboard takes forecasts of flares, not of --rows or --query")
        check_options([target] if target else [], spase_id)
    elif sensitive or spase_id:
        raise BadParameter("--sensitive and --spase-id belong to --format scoreboard")
    flare = _typed_flare(
        goes_class,
        start,
        peak=peak,
        end=end,
        position=position,
        region=region,
        fluence=fluence,
        true_scale=true_scale or None,
        type_ii=type_ii,
        type_iv=type_iv,
        cme=False if no_cme else None,
        cme_speed=cme_speed,
        cme_width=cme_width,
        cme_time=cme_time,
    )
    if output and not sys.stderr.isatty():  # A scheduled job speaks only of trouble.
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
    )
    if style == "table":
        _print(forecasts, list(forecasts) if own_rows else _TABLE)
    elif style == "scoreboard":
        _submit(forecasts, output, sensitive, spase_id, one=flare is not None)
    else:
        export(forecasts, output, style)


def replay(
    since: Annotated[datetime, Option(formats=["%Y-%m-%d"], metavar="DATE", help="First day.")],
    until: Annotated[
        datetime, Option(formats=["%Y-%m-%d"], metavar="DATE", help="Last day, included.")
    ],
    model: Annotated[
        int | None, Option(metavar="N", help="Default: the newest trained before those days.")
    ] = None,
    target: TargetName = None,
    output: Annotated[
        Path | None, Option(metavar="IMAGE", help="Draw the days in this .png, .pdf or .svg.")
    ] = None,
    trust: Trust = None,
    db: Db = None,
) -> None:
    """Show how past flares' forecasts would have changed as the evidence came. Stores nothing.

    It lists the flares that got a warning or caused an event.

    Example: flarecat replay --since 2017-09-04 --until 2017-09-10 --output replay.png
    """
    from flarecat_analysis.models.replay import replay

    forecasts = replay(
        since, until, output=output, db=db, model=model, target=target, trust=trust or ()
    )
    notable = forecasts["warning"] | forecasts["onset_time"].notna()
    _print(forecasts[notable.groupby(forecasts["flare_id"]).transform("any")], _REPLAY)


def _typed_flare(goes_class: str | None, start: str | None, **details: Any) -> dict | None:
    given = {name: value for name, value in details.items() if value is not None}
    if goes_class is None and start is None and not given:
        return None
    if goes_class is None or start is None:
        raise BadParameter("a typed flare needs both --class and --start")
    from flarecat_ingest.importing.typed_flare import typed_flare

    return typed_flare(goes_class, start, **given)


def _print(forecasts: "pd.DataFrame", columns: list[str]) -> None:
    """Probabilities to three digits, and none for a target that the model lacks."""
    shown = forecasts[columns].copy()
    for name in [name for name in columns if str(name).startswith("probability")]:
        if name in _TABLE and name != "probability" and shown[name].isna().all():
            del shown[name]
        elif name in _TABLE:
            shown[name] = [float(f"{value:.3g}") for value in shown[name]]
    print_frame(shown)


def _submit(
    forecasts: "pd.DataFrame", folder: Path | None, sensitive: bool, spase_id: str | None, one: bool
) -> None:
    from flarecat_analysis.models.scoreboard import scoreboard, write_submissions

    submissions = scoreboard(forecasts, sensitive=sensitive, spase_id=spase_id)
    if folder:
        write_submissions(forecasts, submissions, folder)
    else:
        print(json.dumps(submissions[0] if one else submissions, indent=2))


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

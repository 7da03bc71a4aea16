"""`outlook`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import BadParameter, Option

from flarecat.commands.forecast import checked_format, print_forecasts
from flarecat.options import Db, Since, Until
from flarecat.printing import percent

if TYPE_CHECKING:
    import pandas as pd

_IMAGES = ("png", "pdf", "svg")
_OTHER_TARGETS = {"s2": "an S2 storm", "s3": "an S3 storm", "100mev": "a 100 MeV event"}
_TABLE = [
    "day",
    "probability",
    "swpc_probability",
    *(f"probability_{name}" for name in _OTHER_TARGETS),
    "event_running",
    "trained_on",
    "missing_inputs",
    "driven_by",
]


def outlook(
    as_of: Annotated[
        str | None,
        Option(metavar="TIME", help="Use only what could be known then, and store nothing."),
    ] = None,
    since: Since = None,
    until: Until = None,
    model: Annotated[
        int | None, Option(metavar="N", help="Default: the newest forecaster.")
    ] = None,
    format: Annotated[
        Literal["table", "csv", "json", "parquet"] | None,
        Option(help="Default: by the suffix of --output, else table."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write to this file; a .png, .pdf or .svg shows the last week."
        ),
    ] = None,
    db: Db = None,
) -> None:
    """Give and store the chance of 10 pfu above 10 MeV in the next 24 hours.

    With --since and --until: one row for each UTC day, as of 21:00 the day before.

    Example: flarecat outlook --as-of 2017-09-06T12:10
    """
    from flarecat_analysis.models.outlooks import outlook
    from flarecat_analysis.models.replaying import plot_outlook
    from flarecat_catalog.export import FORMATS, export
    from flarecat_catalog.output import checked_output

    suffix = output.suffix.lower()[1:] if output and not format else ""
    if output and not format and suffix not in (*FORMATS, *_IMAGES):
        raise BadParameter(f"{output}: --output takes {', '.join([*FORMATS, *_IMAGES])}")
    is_image = suffix in _IMAGES
    if is_image and (since or until):
        raise BadParameter("the figure shows the last week; to draw other days, use `replay`")
    style = "table" if is_image else checked_format(format, output)
    if output:
        checked_output(output)
    outlooks = outlook(db=db, model=model, as_of=as_of, since=since, until=until)
    if output and is_image:
        plot_outlook(output, db=db, model=model, as_of=as_of)
    if style != "table":
        export(outlooks, output, style)
    elif since or until:
        has_swpc = outlooks["swpc_probability"].notna().any()
        columns = [name for name in _TABLE if has_swpc or name != "swpc_probability"]
        print_forecasts(outlooks.assign(day=outlooks["day"].dt.date), columns)
    else:
        print(_in_words(outlooks.iloc[0].dropna()))


def _in_words(row: "pd.Series") -> str:
    lines = [
        f"From {row['window_start']:%Y-%m-%d %H:%M} UTC for 24 hours, the chance of 10 pfu above "
        f"10 MeV is {percent(row['probability'])}."
    ]
    others = [
        f"{percent(row[f'probability_{name}'])} for {kind}"
        for name, kind in _OTHER_TARGETS.items()
        if f"probability_{name}" in row
    ]
    if others:
        lines.append(f"It is {', '.join(others)}.")
    lines.append(f"Driven by: {row.get('driven_by', 'nothing; this is the usual chance')}.")
    if "swpc_probability" in row:
        chance, day = percent(row["swpc_probability"]), row["swpc_day"]
        lines.append(f"SWPC's own forecast for the UTC day {day:%Y-%m-%d} is {chance}.")
    if "missing_inputs" in row:
        lines.append(f"Not watched: {row['missing_inputs'].replace(',', ', ')}.")
    if row["trained_on"]:
        lines.append(f"Model {row['model_id']} trained on this time, so this is no forecast.")
    return "\n".join(lines)

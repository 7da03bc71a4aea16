"""`study` and `results`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from flarecat.model_options import (
    Extra,
    Gaps,
    Label,
    Labels,
    Positive,
    Seed,
    ThermalOrigin,
    Time,
    Where,
)
from flarecat.options import Db, Jobs, Output, TargetName
from flarecat_catalog.progress import log

if TYPE_CHECKING:
    from flarecat_analysis.study.stored_study import Study

Repeats = Annotated[int | None, Option(metavar="N", help="How many random splits. Default: 20.")]

_FORMAT_OF_SUFFIX = {".tex": "latex", ".md": "markdown", ".csv": "csv"}


def study(
    methods: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Such as pruned-balanced,smote:ratio=0.2+logistic,auto. "
            "Default: the paper's eleven, flux-threshold (for TSS and for HSS) and climatology.",
        ),
    ] = None,
    target: TargetName = None,
    features: Annotated[
        list[str] | None,
        Option(
            metavar="SET|A,B",
            help="Sets (list, thermal, radio, cme, extra) and columns. Repeat it to compare "
            "several choices on the same rows. Default: thermal if most flares have it, else list.",
        ),
    ] = None,
    extra: Extra = None,
    gaps: Gaps = None,
    split: Annotated[
        Literal["random", "years", "forward"], Option(help="Which rows train and which are tested.")
    ] = "random",
    repeats: Repeats = None,
    test_from: Annotated[
        str | None, Option(metavar="DATE", help="With --split forward: test all from this day on.")
    ] = None,
    where: Where = None,
    labels: Labels = None,
    min_pfu: Annotated[
        float | None, Option(metavar="N", help="Count weaker events' flares as negatives.")
    ] = None,
    thermal_origin: ThermalOrigin = None,
    include_selective: Annotated[
        bool, Option("--include-selective", help="Keep flares that only selective lists have.")
    ] = False,
    rows: Annotated[
        Path | None, Option(metavar="FILE", help="Study this table's rows, not the flares.")
    ] = None,
    query: Annotated[
        str | None, Option(metavar="SQL", help="Study this query's rows, not the flares.")
    ] = None,
    label: Label = None,
    positive: Positive = None,
    time: Time = None,
    importance: Annotated[
        bool, Option("--importance", help="Also measure each feature's permutation importance.")
    ] = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the fits on this Dask cluster.")
    ] = None,
    db: Db = None,
) -> None:
    """Compare methods and store the results.

    Example: flarecat study --methods smote,balanced --split years --where "solar_cycle = 24"
    """
    options = dict(locals())
    from flarecat.fitting import study

    several = len(features or []) > 1
    options["feature_sets"] = features if several else None
    options["features"] = features[0] if features and not several else None
    options["labels"] = labels[0] if labels and len(labels) == 1 else labels
    print_study(study(**options))


def results(
    study: Annotated[int | None, Argument(metavar="[STUDY]", help="Default: the latest.")] = None,
    format: Annotated[
        Literal["table", "latex", "markdown", "csv"] | None,
        Option(help="Default: by the suffix of --output, else table."),
    ] = None,
    table: Annotated[
        Literal["leaderboard", "differences", "warning", "importances", "published"] | None,
        Option(help="Only this table. Default, in the formats to paste: leaderboard."),
    ] = None,
    output: Output = None,
    db: Db = None,
) -> None:
    """Show a stored study, or give one of its tables ready to paste.

    Example: flarecat results 1 --format latex
    """
    from flarecat_analysis.study.results import results
    from flarecat_catalog.export import refuse_catalogue

    found = results(study, db=db)
    if format in (None, "table") and not (table or output):
        print_study(found)
        return
    by_suffix = _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "table")
    text = found.table(format or by_suffix, table or "leaderboard")
    if output:
        refuse_catalogue(output)
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(text, encoding="utf-8")
    else:
        print(text, end="")
    if found.simulated:
        log.warning("These results are of a simulated Sun.")
    _warn(found)


def print_study(study: Study) -> None:
    """The tables on stdout, and what they rest on and mean on stderr."""
    from flarecat_analysis.study.tables import further_tables

    log.info("%s\n%s", study.command, study.describe_population())
    print(f"{study.title()}, with 95% intervals\n{study.table()}", end="")
    for heading, text in further_tables(study).items():
        print(f"\n{heading}\n{text}", end="")
    for metric in ("tss", "hss") if len(study.comparisons) else ():
        if ties := study.ties(metric):
            leader, *rivals = ties
            verdict = f"not told apart from {', '.join(rivals)}" if rivals else "ahead of the rest"
            if (early := study.early_events.get(leader, 0)) > study.early_events.min():
                verdict += f". Its inputs come late: {early} events had begun by then"
            log.info("Best %s: %s, %s.", metric.upper(), leader, verdict)
    _warn(study)


def _warn(study: Study) -> None:
    for caution in study.cautions():
        log.warning("%s", caution)

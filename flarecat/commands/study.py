"""`study` and `results`."""

from __future__ import annotations

from math import isnan
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from flarecat.options import Db, Jobs
from flarecat.printing import print_table
from flarecat_catalog.progress import log

if TYPE_CHECKING:
    from flarecat_analysis.study.results import Study

_WITH_INTERVAL = ("tss", "hss", "average_precision")
_ALONE = ("brier_skill", "pod", "far")


def study(
    methods: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Such as pruned-balanced,smote:ratio=0.2+logistic,auto. "
            "Default: the paper's eleven, flux-threshold (for TSS and for HSS) and climatology.",
        ),
    ] = None,
    features: Annotated[
        str | None,
        Option(
            metavar="SET|A,B",
            help="thermal, list, or columns. Default: thermal if most flares have it, else list.",
        ),
    ] = None,
    split: Annotated[
        Literal["random", "years", "forward"], Option(help="Which rows train and which are tested.")
    ] = "random",
    repeats: Annotated[
        int | None, Option(metavar="N", help="How many random splits. Default: 20.")
    ] = None,
    test_from: Annotated[
        str | None, Option(metavar="DATE", help="With --split forward: test all from this day on.")
    ] = None,
    where: Annotated[
        str | None, Option(metavar="SQL", help="A condition on the `flares` view.")
    ] = None,
    labels: Annotated[
        str | None, Option(metavar="LIST", help="Take the labels from this list alone.")
    ] = None,
    min_pfu: Annotated[
        float | None, Option(metavar="N", help="Count weaker events' flares as negatives.")
    ] = None,
    thermal_origin: Annotated[
        str | None,
        Option(
            metavar="ORIGIN",
            help="njit, tebbs, import:NAME, or adopted to mix them. Default: the largest.",
        ),
    ] = None,
    query: Annotated[
        str | None, Option(metavar="SQL", help="Study this query's rows, not the flares.")
    ] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="The query's label.")] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="The query's time.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Seed of every random choice.")] = 0,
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
    from flarecat_analysis.study.running import study

    print_study(study(**options))


def results(
    study: Annotated[int | None, Argument(metavar="[STUDY]", help="Default: the latest.")] = None,
    db: Db = None,
) -> None:
    """Show a stored study's leaderboard.

    Example: flarecat results 1
    """
    from flarecat_analysis.study.results import results

    print_study(results(study, db=db))


def print_study(study: Study) -> None:
    """The leaderboard on stdout, and what it rests on and means on stderr."""
    log.info("%s\n%s", study.command, study.describe_population())
    print(f"Study {study.study_id}{' of a simulated Sun' * study.simulated}, with 95% intervals")
    print_table(
        ["method", *_WITH_INTERVAL, *_ALONE],
        [
            [
                row["method"] + " (incomplete)" * (row["failed_splits"] > 0),
                *(_with_interval(row, name) for name in _WITH_INTERVAL),
                *(_rounded(row[name]) for name in _ALONE),
            ]
            for row in study.leaderboard.to_dict("records")
        ],
    )
    for metric in ("tss", "hss") if len(study.comparisons) else ():
        if ties := study.ties(metric):
            leader, *rivals = ties
            verdict = f"not told apart from {', '.join(rivals)}" if rivals else "ahead of the rest"
            log.info("Best %s: %s, %s.", metric.upper(), leader, verdict)
    for caution in study.cautions():
        log.warning("%s", caution)


def _with_interval(row: dict, name: str) -> str:
    score, low, high = row[name], row[f"{name}_low"], row[f"{name}_high"]
    return "" if isnan(score) else f"{_rounded(score)} [{low:z.2f}, {high:z.2f}]"


def _rounded(score: float) -> str:
    return "" if isnan(score) else f"{score:z6.3f}"

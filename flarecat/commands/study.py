"""`study`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from flarecat import model_options
from flarecat.commands.results import print_study
from flarecat.options import Db, Jobs, TargetName

Repeats = Annotated[int | None, Option(metavar="N", help="How many random splits. Default: 20.")]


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
    extra: model_options.Extra = None,
    extra_age: model_options.ExtraAge = None,
    gaps: model_options.Gaps = None,
    split: Annotated[
        Literal["random", "years", "forward"], Option(help="Which rows train and which are tested.")
    ] = "random",
    repeats: Repeats = None,
    test_from: Annotated[
        str | None, Option(metavar="DATE", help="With --split forward: test all from this day on.")
    ] = None,
    where: model_options.Where = None,
    labels: model_options.Labels = None,
    min_pfu: Annotated[
        float | None, Option(metavar="N", help="Count weaker events' flares as negatives.")
    ] = None,
    thermal_origin: model_options.ThermalOrigin = None,
    include_selective: Annotated[
        bool, Option("--include-selective", help="Keep flares that only selective lists have.")
    ] = False,
    rows: Annotated[
        Path | None, Option(metavar="FILE", help="Study this table's rows, not the flares.")
    ] = None,
    query: Annotated[
        str | None, Option(metavar="SQL", help="Study this query's rows, not the flares.")
    ] = None,
    label: model_options.Label = None,
    positive: model_options.Positive = None,
    time: model_options.Time = None,
    group: model_options.Group = None,
    test: Annotated[
        Path | None,
        Option(metavar="FILE", help="Train on all your rows, and test on this table's."),
    ] = None,
    importance: Annotated[
        bool, Option("--importance", help="Also measure each feature's permutation importance.")
    ] = False,
    seed: model_options.Seed = 0,
    again: Annotated[
        str | None,
        Option(
            metavar="STUDY|DIR",
            help="Repeat this study, or an exported package's, on its stored rows and splits.",
        ),
    ] = None,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the fits on this Dask cluster.")
    ] = None,
    db: Db = None,
) -> None:
    """Compare methods and store the results.

    Example: flarecat study --methods smote,balanced --split years --where "solar_cycle = 24"
    """
    from flarecat.studying import study

    sets = features or []
    done = study(
        db=db,
        methods=methods,
        target=target,
        features=sets[0] if len(sets) == 1 else None,
        feature_sets=sets if len(sets) > 1 else None,
        extra=extra,
        extra_age=extra_age,
        gaps=gaps,
        split=split,
        repeats=repeats,
        test_from=test_from,
        where=where,
        labels=labels[0] if labels and len(labels) == 1 else labels,
        min_pfu=min_pfu,
        thermal_origin=thermal_origin,
        include_selective=include_selective,
        rows=rows,
        query=query,
        label=label,
        positive=positive,
        time=time,
        group=group,
        test=test,
        importance=importance,
        seed=seed,
        again=int(again) if again and again.isdecimal() else again,
        jobs=jobs,
        scheduler=scheduler,
    )
    print_study(done)

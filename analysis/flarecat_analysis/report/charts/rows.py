"""The rows that were studied: their flux, their lead times, and what samplers make of them."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from flarecat_analysis.report.charts import style
from flarecat_analysis.report.charts.style import BLUE, GREY, INK, PALE, VERMILION, NothingToDraw
from flarecat_analysis.report.evidence import Evidence

FLUXES = {"net_long_flux_wm2": "Peak flux above background", "peak_flux_wm2": "Peak flux"}
GOES_CLASSES = {-8: "A1", -7: "B1", -6: "C1", -5: "M1", -4: "X1", -3: "X10"}
LEAD_EDGES_MIN = (-np.inf, 0, 30, 60, 120, 240, 720, np.inf)
LEAD_NAMES = ("Early", "0-½", "½-1", "1-2", "2-4", "4-12", "12+")
SAMPLED_RARE, SAMPLED_COMMON, MOST_DOTS = 500, 5000, 2000
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def peak_flux(figure: Figure, evidence: Evidence) -> str:
    rows, features = evidence.rows_and_features
    columns = rows[["peak_flux_wm2"]].join(features.drop(columns="peak_flux_wm2", errors="ignore"))
    fluxes = [name for name in FLUXES if name in columns and (columns[name] > 0).any()]
    name = fluxes[0] if fluxes else evidence.feature_ranking["feature"][0]
    on_axis = np.log10 if fluxes else np.positive
    values = on_axis(columns[name].where(columns[name] > 0) if fluxes else columns[name])
    known, positive = np.isfinite(values), rows["label"].to_numpy(bool)
    if np.isclose(values.min(), values.max(), rtol=1e-12, atol=0):
        raise NothingToDraw(f"{name} is the same in every row")
    edges = np.histogram_bin_edges(values[known], 30)
    axes = style.panel(figure, yscale="log", ylabel="Rows" if evidence.of_query else "Flares")
    handles: list = []
    for members, label, colour in zip(
        (~positive, positive), evidence.class_names, (PALE, VERMILION), strict=True
    ):
        counts, _ = np.histogram(values[known & members], edges)
        label = f"{label} ({counts.sum():,})"
        handles.append(axes.stairs(counts, edges, baseline=0.5, fill=True, fc=colour, label=label))
        if colour == PALE:
            axes.stairs(counts, edges, baseline=0.5, color=GREY, lw=0.8, zorder=3)
    axes.set(ylim=(0.5, max(12, axes.get_ylim()[1])), xlabel=style.plain(name, 50))
    style.log_counts(axes.yaxis)
    if fluxes:
        _label_fluxes(axes, edges, f"{FLUXES[name]} (W/m²) and GOES class")
    cuts = evidence.fits.loc[evidence.fits["edge_feature"] == name, "edge_threshold"].dropna()
    if len(cuts) and (cuts.median() > 0 or not fluxes):
        cut = float(on_axis(cuts.median()))
        handles.append(axes.axvline(cut, color=INK, ls="--", lw=1, label="Edge cut"))
    style.legend(figure, handles, 3)
    negative_median, positive_median = (
        columns[name][each].median() for each in (~positive, positive)
    )
    return (
        f"Histograms of {name} on a logarithmic count axis. The median is {positive_median:.2g} "
        f"for the positives and {negative_median:.2g} for the negatives."
    )


def _label_fluxes(axes: Axes, log_edges: np.ndarray, label: str) -> None:
    first, last = int(np.floor(log_edges[0] + 0.1)), int(np.ceil(log_edges[-1] - 0.1))
    decades = range(first, last + 1, 1 + (last - first) // 9)
    names = [f"10{str(n).translate(_SUPERSCRIPTS)}\n{GOES_CLASSES.get(n, '')}" for n in decades]
    axes.set_xticks(decades, names)
    axes.set_xlabel(label)


def lead_times(figure: Figure, evidence: Evidence) -> str:
    method = evidence.leader("tss")
    if method is None or (events := evidence.calls(method).dropna(subset="lead_min")).empty:
        raise NothingToDraw("no ranked method was tested on an event with a lead time")
    share = events["warnings"] / events["tests"]
    bins = share.groupby(pd.cut(events["lead_min"], LEAD_EDGES_MIN, right=False), observed=False)
    axes = style.panel(figure, xlabel="Hours from the flare's end to the event's start")
    every = axes.bar(LEAD_NAMES, bins.size(), color=PALE, label="Missed")
    warned = axes.bar(
        LEAD_NAMES, bins.sum(), color=BLUE, label=f"Warned of by {style.plain(method)}"
    )
    axes.bar_label(every, size=9, padding=2)
    axes.axvline(0.5, color=GREY, ls=":", lw=1)
    axes.set_ylabel("Events")
    axes.locator_params(axis="y", integer=True)
    axes.margins(y=0.1)
    style.legend(figure, [warned, every])
    counts = ", ".join(map("{}: {}".format, LEAD_NAMES, bins.size()))
    return f"Events by hours of lead time. {counts}."


def samplers(figure: Figure, evidence: Evidence) -> str:
    # These take longer to import than the other figures take to draw.
    from flarecat_analysis.methods.naming import make_method, seeded
    from flarecat_analysis.methods.registry import SAMPLERS

    values, label = _sample(evidence)
    project = _projection(values)
    before = project(values)
    figure.set_size_inches(style.WIDTH_IN, 6.4)
    low, high = before.min(axis=0) - 0.3, before.max(axis=0) + 0.3
    settings = {"xticks": [], "yticks": [], "xlim": (low[0], high[0]), "ylim": (low[1], high[1])}
    panels = figure.subplots(-(-len(SAMPLERS) // 2), 2, subplot_kw=settings)
    outcomes = []
    for name, axes in zip(SAMPLERS, panels.flat, strict=False):
        try:
            after, labels = seeded(make_method(name), 0).resample(values, label)
        except (ValueError, RuntimeError):
            outcome = "cannot sample these rows"
        else:
            outcome = f"{(labels == 0).sum():,} : {(labels == 1).sum():,}"
            # A sampler that adds rows puts them after those it was given.
            kept, points = labels[: len(label)], project(after)
            _dots(axes, points[: len(label)][kept == 0], GREY, 2)
            _dots(axes, points[len(label) :][:: 1 + len(points) // MOST_DOTS], style.SKY, 3.6)
            _dots(axes, points[: len(label)][kept == 1], VERMILION, 2.2)
        axes.set_title(f"{name}\n{outcome}", size=9, pad=3)
        axes.spines[:].set(visible=True, color=PALE)
        outcomes.append(f"{name}, {outcome}")
    negative, positive = evidence.class_names
    keys = {negative: GREY, positive: VERMILION, "Added": style.SKY}
    handles = [Line2D([], [], ls="", marker="o", color=c, label=name) for name, c in keys.items()]
    given = f"{(label == 0).sum():,} : {(label == 1).sum():,}"
    style.legend(figure, handles, 3, f"Before sampling, {negative} : {positive} = {given}")
    return f"Scatter plots. Negatives to positives, from {given}: {'; '.join(outcomes)}."


def _sample(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Few enough rows that every sampler is quick, whatever the study's size."""
    rows, features = evidence.rows_and_features
    label, random = rows["label"].to_numpy(int), np.random.default_rng(0)
    rare, common = sorted((np.flatnonzero(label == each) for each in (1, 0)), key=len)
    chosen = np.append(
        random.permutation(rare)[:SAMPLED_RARE], random.permutation(common)[:SAMPLED_COMMON]
    )
    return features.to_numpy()[chosen], label[chosen]


def _projection(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Onto the first two principal components of the space in which samplers find neighbours."""
    from flarecat_analysis.methods.scaling import LogScaler

    scaler = LogScaler().fit(values)
    components = np.linalg.svd(scaler.transform(values), full_matrices=False).Vh[:2]
    components *= np.where(components.sum(axis=1, keepdims=True) < 0, -1, 1)

    def project(rows: np.ndarray) -> np.ndarray:
        # A lone feature has no second component, so its rows are spread at random.
        spread = np.random.default_rng(0).uniform(-1, 1, len(rows))
        return np.column_stack([scaler.transform(rows) @ components.T, spread])[:, :2]

    return project


def _dots(axes: Axes, points: np.ndarray, colour: str, size: float) -> None:
    alpha = 0.45 if colour == GREY and len(points) > SAMPLED_RARE else 1
    axes.plot(*points.T, "o", color=colour, ms=size, mew=0, alpha=alpha, rasterized=True)

"""The report's tables, as rows for its template."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from flarecat_analysis.report.evidence import Evidence
from flarecat_analysis.report.overview import Overview

MOST_MISSES, MOST_FALSE_ALARMS = 200, 10
FEATURES_SHOWN = 2

Records = list[dict[str, Any]]


@dataclass(frozen=True)
class Mistakes:
    """The worst of one kind of mistake, as text by column, and how many rows had it."""

    worst: Records
    total: int


def population(evidence: Evidence) -> Records:
    """Rows by class: those used first, then each reason for leaving some out."""
    counts = evidence.study.population.pivot(
        index=["step", "reason"], columns="class_name", values="row_count"
    ).reindex(columns=["positive", "negative", "unlabelled"])
    return counts.fillna(0).astype(int).reset_index().to_dict("records")


def sources(overview: Overview) -> Records:
    groups = overview.coverage.groupby(["kind", "source"], sort=False)
    spans = groups.agg(flares=("flares", "sum"), first=("month", "min"), last=("month", "max"))
    spans[["first", "last"]] //= 12
    return spans.reset_index().to_dict("records")


def mistakes(evidence: Evidence, method: str) -> tuple[Mistakes, Mistakes]:
    """A method's misses and false alarms: the most often wrong first, then the most confident."""
    calls = evidence.calls(method)
    positive = calls["label"].astype(bool)
    calls = calls.assign(
        wrong=calls["warnings"].mask(positive, calls["tests"] - calls["warnings"]),
        # Rounded, so that the order in which a backend adds cannot reorder equal rows.
        error=(calls["probability"] - positive).abs().round(6),
    )
    calls = calls[calls["wrong"] > 0].assign(share=lambda each: each["wrong"] / each["tests"])
    calls = calls.sort_values(["share", "error", "peak_flux_wm2"], ascending=False, kind="stable")
    misses, false_alarms = calls[calls["label"]], calls[~calls["label"]]
    return (
        Mistakes(_named(evidence, misses[:MOST_MISSES]), len(misses)),
        Mistakes(_named(evidence, false_alarms[:MOST_FALSE_ALARMS]), len(false_alarms)),
    )


def _named(evidence: Evidence, calls: pd.DataFrame) -> Records:
    """Whatever tells a reader which rows these are. Columns that no row has are left out."""
    columns = {
        "Name": calls["name"],
        "Time" if evidence.of_query else "Start (UTC)": calls["time"].dt.strftime("%Y-%m-%d %H:%M"),
        "Class": calls["goes_class"],
        "Position": calls["flare_id"].map(_positions(evidence, calls["flare_id"].dropna())),
        "Flare id": calls["flare_id"].astype("string"),
    }
    if evidence.of_query:
        features = evidence.rows_and_features[1].loc[calls.index]
        for name in evidence.feature_ranking["feature"][:FEATURES_SHOWN]:
            # The space keeps a feature called Name from replacing that column.
            columns[f"{name} "] = features[name].map("{:.4g}".format)
    columns["Prob."] = calls["probability"].map("{:.2f}".format)
    if evidence.record["split_kind"] == "random":
        columns["Wrong"] = calls["wrong"].astype(str) + " of " + calls["tests"].astype(str)
    table = pd.DataFrame(columns).dropna(axis="columns", how="all")
    return table.astype(object).fillna("").to_dict("records")


def _positions(evidence: Evidence, flare_ids: pd.Series) -> dict[int, str]:
    """Today's positions, as in S16W08."""
    if flare_ids.empty:
        return {}
    located = evidence.session.rows(
        "select i.flare_id, f.latitude_deg, f.longitude_deg from flare_ids i "
        "join adopted_flares f on f.flare_id = i.current_id "
        "where f.latitude_deg is not null and f.longitude_deg is not null "
        f"and i.flare_id in ({', '.join(str(int(each)) for each in flare_ids)})"
    )
    return {
        flare_id: f"{'NS'[north < 0]}{abs(north):02.0f}{'WE'[west < 0]}{abs(west):02.0f}"
        for flare_id, north, west in located
    }

"""What a study found, in words."""

from dataclasses import dataclass

import pandas as pd

from flarecat_analysis.report.reported import ReportedStudy
from flarecat_analysis.study.answers import listed
from flarecat_analysis.study.cells import MARKED
from flarecat_analysis.study.standings import CLIMATOLOGY
from flarecat_analysis.study.tables import numbers

METRIC_NAMES = {
    "tss": "TSS",
    "hss": "HSS",
    "average_precision": "average precision",
    "brier_skill": "Brier skill",
}
NOTHING_BETTER = "It only forecasts the base rate, so no ranked method shows skill by this score."


@dataclass(frozen=True)
class Finding:
    """Who leads in one score, whether that is significant, and how the flux threshold fares."""

    metric: str
    score: str
    lead: str
    details: str


def findings(reported: ReportedStudy) -> list[Finding]:
    """One finding for each headline score that some method earned on every split."""
    return [_finding(reported, metric, ties) for metric, ties in reported.ties.items() if ties]


def feature_findings(reported: ReportedStudy) -> list[str]:
    """For each method and each feature set after the first, whether that set did better."""
    if reported.study.bars_winner:
        return []
    board, sentences = reported.board, []
    for pair in numbers(reported.study, "differences").to_dict("records"):
        if pair["method"] not in board.index:  # The methods' mean has a finding of its own.
            continue
        one, other = (board.loc[pair[name]] for name in ("method", "other_method"))
        if one["base_method"] != other["base_method"]:
            continue
        gaps = {
            name: pair[metric] for metric, name in METRIC_NAMES.items() if pair[metric + MARKED]
        }
        better = [name for name, gap in gaps.items() if gap > 0]
        worse = [name for name, gap in gaps.items() if gap < 0]
        verdicts = [
            f"{word} in {listed(names)}"
            for word, names in [("better", better), ("worse", worse)]
            if names
        ]
        if pd.isna(pair["tss"]):
            verdict = "not comparable, since the two were not scored on the same splits"
        elif verdicts:
            verdict = f"significantly {', and '.join(verdicts)}"
        else:
            verdict = "not significantly better or worse in any of the four scores"
        sentences.append(
            f"With {one['feature_set']} in place of {other['feature_set']}, "
            f"{one['base_method']} is {verdict}."
        )
    return sentences


def decimals(value: float, places: int = 2, sign: str = "") -> str:
    """A score as it is printed; an undefined one is a dash."""
    if pd.isna(value):
        return "\N{EN DASH}"
    return f"{value:{sign}z.{places}f}".replace("-", "\N{MINUS SIGN}")


def _finding(reported: ReportedStudy, metric: str, ties: list[str]) -> Finding:
    board, name = reported.board, METRIC_NAMES[metric]
    scores = board.loc[reported.study.ranking(metric), metric]
    leaders = [method for method in ties if abs(scores[method] - scores[ties[0]]) < 1e-9]
    best = board.loc[leaders[0]]
    if len(scores) == 1:
        lead = f"{leaders[0]} is the only method ranked by {name}"
    elif len(leaders) == 1:
        lead = f"{leaders[0]} has the highest {name}"
    else:
        lead = f"{leaders[0]} shares the highest {name} with {listed(leaders[1:])}"
    low, high = best[f"{metric}_low"], best[f"{metric}_high"]
    is_climatology = reported.definition(leaders[0]) == CLIMATOLOGY
    sentences = [
        f"It scores {decimals(best[metric])} (95% interval {decimals(low)} to {decimals(high)}).",
        _lack_of_skill(metric, low, high) if not is_climatology else NOTHING_BETTER,
        _warnings(reported, best) if metric in ("tss", "hss") else "",
        _lateness(reported, leaders[0], metric),
    ]
    if reported.study.bars_winner:
        sentences.append("These rows cannot show which method is better; see the caution.")
    else:
        sentences.append(_significance(leaders, ties, len(scores)))
        sentences.append(_against_flux_threshold(reported, metric, leaders[0], len(scores)))
    return Finding(name, decimals(best[metric]), f"{lead}.", " ".join(filter(None, sentences)))


def _lack_of_skill(metric: str, low: float, high: float) -> str:
    if metric == "average_precision" or not low <= 0:
        return ""
    reference = "climatology" if metric == "brier_skill" else "chance"
    return f"That is {'worse' if high < 0 else 'not significantly better'} than {reference}."


def _lateness(reported: ReportedStudy, method: str, metric: str) -> str:
    """Keeps the skill of inputs that arrive after the flare from passing for warning skill."""
    early = reported.study.early_events.get(method, 0)
    if early <= (reported.leads < 0).sum():
        return ""
    late = f"Its inputs come late: {early} of the {len(reported.leads)} events had already begun"
    if metric not in ("tss", "hss"):
        return f"{late}."
    score = decimals(reported.board.loc[method, f"{metric}_without_early"])
    return f"{late}, and on the rest it scores {score}."


def _significance(leaders: list[str], ties: list[str], ranked: int) -> str:
    if ranked == len(leaders):
        return ""
    if rivals := [method for method in ties if method not in leaders]:
        return f"The lead is not significant: {listed(rivals)} cannot be told apart from it."
    return "The lead over every method ranked below it is significant."


def _against_flux_threshold(reported: ReportedStudy, metric: str, leader: str, ranked: int) -> str:
    reference = reported.flux_threshold(metric)
    if reference is None or reported.board.loc[reference, "failed_splits"]:
        absent = "The study has no flux threshold" if reference is None else f"{reference} failed"
        return f"{absent}, so there is no comparison with flux alone." if metric == "tss" else ""
    if reference == leader:
        return "No ranked method beats this plain threshold on peak flux." if ranked > 1 else ""
    pairs = reported.study.comparisons.set_index(["metric", "method", "other_method"])
    if (metric, leader, reference) not in pairs.index:
        return ""
    pair = pairs.loc[metric, leader, reference]
    # Two places could round the end of a significant interval to zero.
    places = 3 if 0 < abs(pair["difference_low"]) < 0.005 else 2
    margin, low, high = (
        decimals(pair[f"difference{end}"], places) for end in ("", "_low", "_high")
    )
    threshold = f"the flux threshold ({decimals(reported.board.loc[reference, metric])})"
    gap = f"{margin} ({low} to {high})"
    if reference not in reported.ties[metric]:
        verdict = f"It beats {threshold} significantly, by {gap}"
    elif pair["distinguishable"]:
        verdict = f"It is above {threshold} by {gap}: not significant among so many methods"
    else:
        verdict = f"It is not significantly above {threshold}: the gap is {gap}"
    goal = reported.study.parameter(reference, "goal")
    if metric in ("tss", "hss") and goal != metric:
        verdict += f", but that threshold was set for {goal.upper()}, not for {metric.upper()}"
    return f"{verdict}."


def _warnings(reported: ReportedStudy, best: pd.Series) -> str:
    if pd.isna(best["far"]):
        return "It never warns."
    events = "positives" if reported.of_users_rows else "events"
    return (
        f"It warns of {best['pod']:.0%} of the {events}, "
        f"and {best['far']:.0%} of its warnings are false."
    )

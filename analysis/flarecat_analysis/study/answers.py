"""What a study found, in sentences: who leads, and whether each later feature set helped."""

from flarecat_analysis.features.registry import split_names
from flarecat_analysis.study.standings import MEAN_ON_SET, Standings

_METRIC = "average_precision"  # It needs no threshold, so it is fair to every method.
MOST_NAMED = 4


def verdicts(study: Standings) -> list[str]:
    """The leaders in TSS and HSS, if they have rivals and may be named."""
    metrics = [each for each in ("tss", "hss") if len(study.ranking(each)) > 1]
    return [] if study.bars_winner else [_verdict(study, metric) for metric in metrics]


def answers(study: Standings) -> list[str]:
    """Each rests on one paired test: that of the only method, or of the mean of several."""
    sets = list(study.specification["feature_sets"] or [])
    if study.bars_winner:
        return []
    return [answer for name in sets[1:] if (answer := _answer(study, name, sets[0]))]


def listed(names: list[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _verdict(study: Standings, metric: str) -> str:
    ties = study.ties(metric)
    row_of = {name: " = ".join(names) for names in study.alike.values() for name in names}
    leader, *rivals = dict.fromkeys(row_of[name] for name in ties)
    scores = study.leaderboard.set_index("method").loc[ties[0]]
    score, low, high = (f"{scores[metric + end]:z.2f}" for end in ("", "_low", "_high"))
    among = " without later inputs" if study.later else ""
    verdict = f"Best {metric.upper()}{among}: {leader}, {score} [{low}, {high}]"
    if rivals:
        verdict += f", not told apart from {listed(rivals)}"
    elif len(ties) < len(study.ranking(metric)):
        verdict += ", ahead of the rest"
    if (early := study.early_events.get(ties[0], 0)) > study.early_events.min():
        verdict += f". Its inputs come late: {early} events had begun by then"
    return f"{verdict}."


def _answer(study: Standings, name: str, first: str) -> str | None:
    methods = study.leaderboard.groupby("feature_set")["method"].agg(list)
    ours = methods.get(name, [])
    if len(ours) == 1:
        pair, score = (ours[0], methods[first][0]), "average precision"
    else:
        pair = MEAN_ON_SET.format(name), MEAN_ON_SET.format(first)
        score = "the methods' mean average precision"
    pairs = study.comparisons.set_index(["metric", "method", "other_method"])
    if (_METRIC, *pair) not in pairs.index:
        return None
    gap, low, high = pairs.loc[_METRIC, *pair][["difference", "difference_low", "difference_high"]]
    adds_temperatures = _has_temperatures(study, name) and not _has_temperatures(study, first)
    subject = "The temperatures" if adds_temperatures else f"The features {name}"
    verdict = "helped" if low > 0 else "did harm" if high < 0 else "made no significant difference"
    late = ", counting events that had already begun" if set(ours) & set(study.later) else ""
    return (
        f"{subject} {verdict}: with {name} in place of {first}, on the same rows, {score} "
        f"changes by {gap:+z.3f} [{low:z.3f}, {high:z.3f}]{late}."
    )


def _has_temperatures(study: Standings, name: str) -> bool:
    features = split_names(study.specification["feature_sets"][name])
    return "thermal" in features or "tmax_mk" in features

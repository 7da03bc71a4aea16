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
    if study.bars_winner:
        return []
    sets = list(study.specification["feature_sets"] or [])
    found = [_of_feature_set(study, name, sets[0]) for name in sets[1:]]
    for pair in study.temperature_pairs():
        subject = f"For {pair[0]}, the temperatures"
        found.append(_answer(study, pair, subject, "its average precision"))
    return [answer for answer in found if answer]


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


def _of_feature_set(study: Standings, name: str, first: str) -> str | None:
    methods = study.leaderboard.groupby("feature_set")["method"].agg(list)
    ours = methods.get(name, [])
    if len(ours) == 1:
        method = study.leaderboard.set_index("method").loc[ours[0], "base_method"]
        pair, score = (ours[0], methods[first][0]), f"the average precision of {method}"
    else:
        pair = MEAN_ON_SET.format(name), MEAN_ON_SET.format(first)
        score = "the methods' mean average precision"
    adds_temperatures = _has_temperatures(study, name) and not _has_temperatures(study, first)
    subject = "The temperatures" if adds_temperatures else f"The features {name}"
    late = ", counting events that had already begun" if set(ours) & set(study.later) else ""
    change = f"with {name} in place of {first}, on the same rows{late}, {score}"
    return _answer(study, pair, subject, change)


def _answer(study: Standings, pair: tuple[str, str], subject: str, change: str) -> str | None:
    pairs = study.comparisons.set_index(["metric", "method", "other_method"])
    if (_METRIC, *pair) not in pairs.index:
        return None
    gap, low, high = pairs.loc[_METRIC, *pair][["difference", "difference_low", "difference_high"]]
    verdict = "helped" if low > 0 else "did harm" if high < 0 else "made no significant difference"
    return f"{subject} {verdict}: {change} changes by {gap:+z.3f} [{low:z.3f}, {high:z.3f}]."


def _has_temperatures(study: Standings, name: str) -> bool:
    features = split_names(study.specification["feature_sets"][name])
    return "thermal" in features or "tmax_mk" in features

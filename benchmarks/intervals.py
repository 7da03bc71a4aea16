"""How often a study tells equally good methods apart, and how often it finds a real difference.

Each simulated study fits one learner on two sets of features. Every feature is normal noise, and
is shifted for the positives: equally in both sets, or by more in the first. The splits, scores and
intervals are a study's own. To save time there are fewer resamples, and nothing is stored.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from benchmarks.measuring import print_row
from flarecat_analysis.evaluation.intervals import ERROR_RATE
from flarecat_analysis.evaluation.resampling import assign_blocks, draw_weights
from flarecat_analysis.evaluation.splits import Split, forward_splits, year_splits
from flarecat_analysis.forest.estimator import RareForestClassifier
from flarecat_analysis.methods.naming import resolve_methods
from flarecat_analysis.study.experiment import Experiment, SplitOutcome
from flarecat_analysis.study.leaderboard import leaderboard_tables
from flarecat_analysis.study.preparation import Entry, Inputs
from flarecat_analysis.study.standings import Standings

METRICS = ["tss", "hss", "average_precision"]
HEADINGS = ["equals told apart, %", "a real gap", "found, %", "own score covered, %"]
RESAMPLES = 200
EQUALS = 8
FEATURES = 4
GAIN = 0.5  # what a real difference adds to each feature's shift, in standard deviations

# From the training rows, their labels and the test rows: probabilities, with yes above 0.5.
Learner = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def linear(train: np.ndarray, label: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The nearer of the two classes' means."""
    yes, no = train[label].mean(axis=0), train[~label].mean(axis=0)
    return expit((test - (yes + no) / 2) @ (yes - no))


def neighbours(train: np.ndarray, label: np.ndarray, test: np.ndarray) -> np.ndarray:
    distances = (train**2).sum(axis=1) - 2 * test @ train.T
    share = label[np.argpartition(distances, 7, axis=1)[:, :7]].mean(axis=1)
    return share / (share + 1.5 * label.mean())


def forest(train: np.ndarray, label: np.ndarray, test: np.ndarray) -> np.ndarray:
    model = RareForestClassifier(n_estimators=25, random_state=0).fit(train, label)
    share = model.predict_proba(test)[:, 1]
    return share / (share + 2 * label.mean())


@dataclass(frozen=True)
class Setting:
    learner: Learner = linear
    split: str = "random"
    repeats: int = 20
    test_share: float = 0.3
    rows: int = 400
    positives: int = 40
    shift: float = 0.2
    group_size: int = 1
    """Rows of a group share their label and four fifths of their features' variance."""


DESIGNED_ON = {
    "linear": Setting(),
    "linear, strong features": Setting(shift=0.7),
    "neighbours": Setting(neighbours),
    "neighbours, strong features": Setting(neighbours, shift=0.7),
    "linear, `years`": Setting(split="years"),
    "neighbours, `years`, strong features": Setting(neighbours, "years", shift=0.7),
    "linear, `--test` of 67%": Setting(split="file", test_share=0.67),
}
CHECKED_ON = {
    "forest": Setting(forest, shift=0.4),
    "forest, `years`": Setting(forest, "years", shift=0.4),
    "forest, `forward`": Setting(forest, "forward", shift=0.4),
    "forest, `--test` of 30%": Setting(forest, "file", shift=0.4),
    "linear, `forward`": Setting(split="forward", shift=0.4),
    "linear, `--test` of 90%, 2,000 rows": Setting(
        split="file", test_share=0.9, rows=2000, positives=200
    ),
    "linear, 1 repeat": Setting(repeats=1, shift=0.4),
    "linear, 3 repeats": Setting(repeats=3, shift=0.4),
    "linear, 60 repeats": Setting(repeats=60, shift=0.4),
    "linear, no signal": Setting(shift=0),
    "linear, 150 rows, 10 positive": Setting(rows=150, positives=10, shift=0.7),
    "linear, 200 rows, 100 positive": Setting(rows=200, positives=100),
    "linear, `years`, 10,000 rows, 130 positive": Setting(
        split="years", rows=10_000, positives=130, shift=1
    ),
    "linear, 100 groups, 20 positive": Setting(rows=1000, positives=200, group_size=10, shift=0.4),
    "forest, 30 groups, 6 positive": Setting(forest, rows=300, positives=60, group_size=10),
}


def simulate(setting: Setting, shifts: list[float], seed: int) -> dict[str, pd.DataFrame]:
    """The result tables of one study, whose method "0" has features with the first shift."""
    random = np.random.default_rng(seed)
    groups = np.arange(setting.rows) // setting.group_size
    of_group = random.permutation(groups[-1] + 1) < setting.positives // setting.group_size
    label = of_group[groups]
    time = pd.Series(pd.date_range("2000", "2020", periods=setting.rows))
    if setting.split not in ("years", "forward"):
        time[:] = pd.NaT
    splits = _splits(setting, of_group, groups, time, random)
    block = assign_blocks(time, groups)
    weights = draw_weights(block.max() + 1, seed, RESAMPLES)
    pooled = setting.split != "random"
    experiment = Experiment(
        label=label,
        groups=groups,
        time=time,
        block=block,
        weights=weights,
        seed=seed,
        pooled=pooled,
    )
    (method,) = resolve_methods("climatology")  # It only carries each entry's name.
    of_one_split = weights[:, :1] if pooled else weights
    entries, fits = [], []
    for number, shift in enumerate(shifts):
        shared, own = random.normal(size=(2, setting.rows, FEATURES))
        features = 0.8**0.5 * shared[groups] + 0.2**0.5 * own + shift * label[:, None]
        name, no_times = str(number), np.full(setting.rows, np.nan)
        entries.append(Entry(replace(method, name=name), Inputs(pd.DataFrame(), no_times), name))
        for split in splits:
            train, test = features[split.train], features[split.test]
            chance = setting.learner(train, label[split.train], test)
            scores = experiment.evaluate([split], chance, chance > 0.5, of_one_split)
            fits.append(SplitOutcome(name, split, {}, scores, chance, chance > 0.5))
    return leaderboard_tables(experiment, entries, fits)


def _splits(
    setting: Setting,
    of_group: np.ndarray,
    groups: np.ndarray,
    time: pd.Series,
    random: np.random.Generator,
) -> list[Split]:
    if setting.split == "years":
        return year_splits(time)
    if setting.split == "forward":
        return forward_splits(time)
    splits = []
    for number in range(1, 1 + (setting.repeats if setting.split == "random" else 1)):
        classes = np.flatnonzero(of_group), np.flatnonzero(~of_group)
        drawn = [
            random.permutation(each)[: round(setting.test_share * len(each))] for each in classes
        ]
        tested = np.isin(groups, np.concatenate(drawn))
        splits.append(Split(number, np.flatnonzero(~tested), np.flatnonzero(tested)))
    return splits


def measure(setting: Setting, studies: int) -> list[str]:
    """The cells under HEADINGS. Methods 1 and 2 are equally good, and method 0 is better."""
    shifts = [setting.shift + GAIN, setting.shift, setting.shift]
    done = [simulate(setting, shifts, seed) for seed in range(studies)]
    pairs = pd.concat(each["study_comparisons"] for each in done).set_index("metric")
    equal = pairs.query("method == '1' and other_method == '2'")
    unequal = pairs.query("method == '0' and other_method == '1'")
    board = pd.concat(each["study_methods"] for each in done)
    truth = board.groupby("method")[METRICS].transform("mean")
    return [
        _cell(".1%", lambda m: (equal.loc[m, "p_value"] < ERROR_RATE).mean()),
        _cell(".2f", lambda m: unequal.loc[m, "difference"].mean()),
        _cell(".0%", lambda m: (unequal.loc[m, "difference_low"] > 0).mean()),
        _cell(".0%", lambda m: truth[m].between(board[f"{m}_low"], board[f"{m}_high"]).mean()),
    ]


def measure_leaders(setting: Setting, studies: int) -> list[str]:
    """How often the best of several equals is ahead of any of them, and of all."""
    ties = []
    for seed in range(studies):
        tables = simulate(setting, [setting.shift] * EQUALS, seed)
        pairs = tables["study_comparisons"].eval("distinguishable = p_value < @ERROR_RATE")
        standings = Standings(
            **dict.fromkeys(Standings.__dataclass_fields__)
            | {"leaderboard": tables["study_methods"], "comparisons": pairs, "later": []}
            | {"early_events": pd.Series()}
        )
        ties.append({metric: len(standings.ties(metric)) for metric in METRICS})
    counts = pd.DataFrame(ties)
    return [_cell(".1%", (counts < EQUALS).mean().get), _cell(".1%", (counts == 1).mean().get)]


def _cell(format: str, of_metric: Callable[[str], float]) -> str:
    return " / ".join(f"{of_metric(metric):{format}}".removesuffix("%") for metric in METRICS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300, help="for each setting")
    options = parser.parse_args()
    print("Each cell has TSS / HSS / average precision.\n")
    print_row(["setting", *HEADINGS], heading=True)
    with threadpool_limits(1):
        for name, setting in (DESIGNED_ON | CHECKED_ON).items():
            print_row([name, *measure(setting, options.studies)])
        print()
        print_row([f"{EQUALS} equals", "best ahead of any, %", "of all, %"], heading=True)
        for name in ("linear", "neighbours, `years`, strong features"):
            print_row([name, *measure_leaders(DESIGNED_ON[name], options.studies)])


if __name__ == "__main__":
    main()

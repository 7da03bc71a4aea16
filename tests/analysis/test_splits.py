import numpy as np
import pandas as pd
import pytest

from flarecat_analysis.evaluation.splits import forward_splits, random_splits, year_splits
from flarecat_catalog.errors import FlarecatError

TIME = pd.Series(pd.date_range("2000-01-01", "2011-12-31", periods=2000))


def test_random_splits_are_stratified_and_stable():
    label = np.arange(1000) % 25 == 0
    splits = random_splits(label, 5, seed=1)
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(1000))
        assert (len(split.test), label[split.test].sum()) == (300, 12)
    assert len({tuple(split.test) for split in splits}) == 5
    assert (random_splits(label, 2, seed=1)[1].test == splits[1].test).all()
    assert (random_splits(label, 2, seed=2)[1].test != splits[1].test).any()


def test_year_splits_test_each_row_once_and_share_no_year():
    splits, years = year_splits(TIME), TIME.dt.year
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(2000))
    assert set(years[splits[0].test]) == {2000, 2005, 2010}
    assert all(set(years[split.train]).isdisjoint(years[split.test]) for split in splits)


def test_forward_splits_train_on_the_past_with_a_gap():
    splits = forward_splits(TIME)
    assert list(np.concatenate([split.test for split in splits])) == list(range(1000, 2000))
    assert len(splits) == 5
    for split in splits:
        assert 27 <= (TIME[split.test].min() - TIME[split.train].max()).days <= 30


def test_forward_can_test_everything_from_a_day():
    (split,) = forward_splits(TIME, pd.Timestamp("2009-01-01"))
    assert set(TIME[split.test].dt.year) == {2009, 2010, 2011}
    assert TIME[split.train].max() < pd.Timestamp("2008-12-05")


@pytest.mark.parametrize(
    "make",
    [
        lambda: year_splits(TIME[:100]),
        lambda: forward_splits(TIME[:10]),
        lambda: forward_splits(TIME, pd.Timestamp("2020-01-01")),
    ],
)
def test_rows_that_cannot_be_split_are_refused(make):
    with pytest.raises(FlarecatError, match="needs"):
        make()

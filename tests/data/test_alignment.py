import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from modeldiff_nb import stats
from modeldiff_nb.data.tables.table import Table
from modeldiff_nb.stats.arrays import check_aligned

N = 40
DEFAULT, TAIL = pd.RangeIndex(N), pd.RangeIndex(5, N + 5)
SPLIT = pd.Index(np.random.default_rng(0).permutation(2 * N)[:N])
DAYS = pd.date_range("2024-01-01", periods=N, tz="UTC")


def on(index):
    return pd.Series(np.arange(N) % 2, index)


def check(X, y, predictions):
    table = Table(np.zeros((N, 1)) if X is None else on(X).to_frame())
    check_aligned(X=table.frame, y=on(y), candidate_predictions=on(predictions))


@pytest.mark.parametrize(
    "indexes",
    [
        (DEFAULT, TAIL, DEFAULT),
        (TAIL, DEFAULT, TAIL),
        (DEFAULT, DEFAULT, TAIL),
        (DEFAULT, DEFAULT, pd.Index(list(TAIL))),
        (SPLIT, SPLIT, SPLIT + 5),
        (DAYS, DAYS, DAYS.shift(5)),
        (None, DAYS, DAYS.shift(-1)),
    ],
)
def test_a_shifted_index_is_refused(indexes):
    with pytest.raises(ValueError, match=r"overlaps that of .* to pair by position"):
        check(*indexes)


def test_two_arguments_are_checked_against_each_other_as_well_as_against_x():
    with pytest.raises(ValueError, match="same index labels as y in another order"):
        check(DEFAULT, SPLIT, SPLIT.sort_values())


@pytest.mark.parametrize(
    "indexes",
    [
        (SPLIT, SPLIT, DEFAULT),
        (TAIL, TAIL, DEFAULT),
        (DAYS, DAYS, DEFAULT),
        (DEFAULT, SPLIT, DEFAULT),
        (SPLIT, DEFAULT, DEFAULT),
        (DEFAULT, DEFAULT, DEFAULT + N),
        (DAYS, DAYS, DAYS.tz_convert("Asia/Tokyo")),
        (DEFAULT % 20, DEFAULT % 20, DEFAULT),
        (None, TAIL, TAIL),
        (None, DEFAULT[::-1], DEFAULT[::-1]),
    ],
)
def test_indexes_that_are_plainly_meant_by_position_are_accepted(indexes):
    assert check(*indexes) is None


def test_a_comparison_and_a_model_refuse_a_shifted_series():
    old, new, X, y = md.datasets.make_example(N)
    with pytest.raises(ValueError, match="index of candidate_predictions overlaps that of X"):
        md.compare_predictions(old, pd.Series(new, TAIL), X, y)
    with pytest.raises(ValueError, match="index of candidate's output overlaps that of X"):
        md.compare(lambda X: old, lambda X: pd.Series(new, TAIL), X, y)


@pytest.mark.parametrize("index", [DEFAULT[::-1], TAIL], ids=["reordered", "shifted"])
@pytest.mark.parametrize(
    "test",
    [
        stats.mcnemar_test,
        stats.f1_interval,
        stats.diebold_mariano_test,
        lambda a, b: stats.delong_test(a, a, b),
        lambda a, b: stats.delong_test(a.to_numpy(), a, b),
        lambda a, b: stats.sign_flip_test(a, groups=b),
        lambda a, b: stats.bootstrap_interval(a, groups=b),
        lambda a, b: stats.bootstrap_interval(a, b, statistic=np.dot),
    ],
)
def test_paired_statistics_refuse_another_index(test, index):
    with pytest.raises(ValueError, match="index"):
        test(on(DEFAULT), on(index))

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md

RNG = np.random.default_rng(0)
X = pd.DataFrame({"x": RNG.normal(size=2000)})
Y = X.x * 3 + RNG.normal(size=2000)
OLD, NEW = (X.x * 3 + RNG.normal(size=2000) for _ in range(2))


@pytest.mark.parametrize(
    ("column", "what"),
    [
        (Y, "the outcome"),
        ((OLD - Y).abs().round(2), "the baseline's error"),
        ((Y - NEW).astype("float32"), "the candidate's error"),
        ((OLD - Y) ** 2, "the baseline's error"),
        (OLD.round(1), "the baseline's prediction"),
        ((NEW - Y).abs() - (OLD - Y).abs(), "the difference in error"),
    ],
)
def test_a_figure_under_another_name_is_not_searched(column, what):
    report = md.compare(OLD, NEW, X.assign(kept=column), Y)
    assert report.search.skipped == {"kept": what}
    assert f"Not searched: 'kept' ({what})." in report.notes
    assert not report.is_worse_anywhere


def test_labels_are_recognised_in_any_spelling():
    old, new, y = 1 / (1 + np.exp(-OLD)), 1 / (1 + np.exp(-NEW)), Y > 0
    table = X.assign(churned=np.where(y, "yes", "no"), was_right=(old >= 0.5) == y)
    skipped = md.compare(old, new, table, y).search.skipped
    assert skipped == {"churned": "the outcome", "was_right": "the baseline's error"}


def test_a_feature_that_a_model_merely_follows_is_searched():
    assert md.compare(X.x * 3, NEW, X, Y).search.skipped == {}


def test_each_candidate_has_its_own_leaks():
    board = md.compare(OLD, {"a": NEW, "b": NEW + X.x}, X.assign(kept=NEW), Y)
    assert [list(board.reports[name].search.skipped) for name in "ab"] == [["kept"], []]

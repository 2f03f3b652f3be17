"""Rows that repeat a cycle, as a backtest's horizons do, are sampled from all of that cycle."""

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from modeldiff_nb.stats.arrays import GLANCED_ROWS, thinned_rows
from tests.cases import quick

ROWS = 45_000  # A sample of these takes one row in three.
RNG = np.random.default_rng(0)
STEP = np.arange(ROWS) % 3
X = pd.DataFrame({"size": RNG.gamma(2, 50, ROWS), "step": STEP})
OLD, NEW, Y = X["size"].to_numpy() + RNG.normal(size=(3, ROWS))


@pytest.mark.parametrize("cycle", [2, 3, 7, 12, 24])
def test_a_sample_holds_each_place_of_a_cycle_about_equally(cycle):
    rows = thinned_rows(cycle * GLANCED_ROWS - 1)
    assert len(rows) == GLANCED_ROWS
    assert (np.diff(rows) > 0).all()
    assert np.bincount(rows % cycle) == pytest.approx(GLANCED_ROWS / cycle, rel=0.15)


def test_a_move_of_all_but_every_third_row_is_no_pass():
    report = md.compare(OLD, np.where(STEP > 0, 1.6 * NEW, NEW), X[["size"]], config=quick())
    assert report.overall_status == "fail"


def test_a_suggested_suite_checks_each_step():
    names = {
        check.name for check in md.compare(OLD, NEW, X, Y, config=quick()).suggest_checks().checks
    }
    assert {"step = 0", "step = 1", "step = 2"} <= names


def test_swapped_columns_are_named_where_the_classes_take_turns():
    old, new = 0.6 * np.eye(3)[STEP] + 0.4 * RNG.dirichlet([1, 1, 1], (2, ROWS))
    report = md.compare(old, new[:, [0, 2, 1]], X[["size"]], STEP, config=quick())
    assert "the candidate's order of classes" in [doubt.subject for doubt in report.doubts]


def test_the_stated_reach_allows_for_noise_in_every_other_row():
    rows = np.arange(6000)
    old, new = RNG.normal(size=(2, len(rows))) * np.where(rows % 2, 10, 1)

    def reach(order):
        table, y = pd.DataFrame({"odd": rows[order] % 2}), np.zeros(len(rows))
        sides = {"discovery_indices": rows < 3000, "validation_indices": rows >= 3000}
        report = md.compare(old[order], new[order], table, y, "regression", config=quick(), **sides)
        return report.search.detectable

    shuffled = np.concatenate([RNG.permutation(half) for half in np.split(rows, 2)])
    assert reach(rows) == pytest.approx(reach(shuffled), rel=0.1)

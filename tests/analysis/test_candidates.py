"""Several candidates: their ranks, the best set, and who avoids which regression."""

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from tests.cases import HOSTILE, features, findings, quick

X = features(4000)
Y, *ERRORS = np.random.default_rng(0).normal(size=(7, len(X)))
BASELINE = Y + ERRORS[0]
CANDIDATES = {
    "poor": Y + 1.3 * ERRORS[1],
    "buggy": Y + 0.4 * ERRORS[2] + 2.5 * (X.age > 72).to_numpy(),
    "good": Y + 0.5 * ERRORS[3],
    HOSTILE[0]: lambda rows: Y + 0.5 * ERRORS[4],
}


@pytest.fixture(scope="module")
def board():
    return md.compare_candidates(BASELINE, CANDIDATES, X, Y, config=quick())


def test_candidates_are_ranked_and_the_best_are_a_set(board):
    frame = board.to_frame()
    assert set(board.best) == set(frame.index[:2]) == {"good", HOSTILE[0]}
    assert frame.loc["buggy", ["verdict", "worst_finding"]].tolist() == ["better", "age > 72"]
    assert frame["verdict"].iloc[-1] == "worse"
    assert frame["delta"].is_monotonic_increasing


def test_a_candidates_report_is_its_own_comparison_with_wider_intervals(board):
    alone = md.compare_predictions(BASELINE, CANDIDATES["buggy"], X, Y, config=quick())
    own = board["buggy"]
    assert (findings(own), own.loss.difference.value) == (
        findings(alone),
        alone.loss.difference.value,
    )
    assert own.loss.difference.confidence == 1 - 0.05 / 4
    assert own.loss.difference.low < alone.loss.difference.low
    with pytest.raises(KeyError, match="Did you mean 'buggy'"):
        board["bugy"]


def test_every_finding_is_shown_against_every_candidate(board, tmp_path):
    finding = next(f for f in board.findings if f.description == "age > 72")
    assert (finding.found_in, finding.measures["good"].delta.sign) == (["buggy"], -1)
    assert "Where age > 72" in board.summary()
    assert HOSTILE[0] not in board._repr_html_()
    board.to_json(tmp_path / "board.json")
    reopened = md.load_report(tmp_path / "board.json")
    assert (reopened, reopened.summary()) == (board, board.summary())


def test_many_candidates_get_enough_resamples_to_confirm_a_finding():
    many = {str(i): Y + ERRORS[1] + (i == 0) * 2 * (X.age > 60).to_numpy() for i in range(15)}
    rows = slice(1500)
    many = {name: values[rows] for name, values in many.items()}
    board = md.compare_candidates(BASELINE[rows], many, X[rows], Y[rows], config=quick())
    assert (findings(board["0"]), len(board.best)) == (["age > 60"], 14)


@pytest.mark.parametrize(
    ("candidates", "said"),
    [
        ({}, "number of candidates"),
        ([("a", BASELINE), ("a", Y)], "the name 'a' twice"),
        (pd.DataFrame(np.zeros((4000, 2)), columns=["a", "a"]), "the name 'a' twice"),
        ({"a": BASELINE, "b": Y[:9]}, r"candidates\['b'\] has 9"),
        ([BASELINE, Y], "must be a dict"),
    ],
)
def test_unusable_candidates_get_a_clear_error(candidates, said):
    with pytest.raises((ValueError, TypeError), match=said):
        md.compare_candidates(BASELINE, candidates, X, Y)

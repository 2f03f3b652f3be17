"""Probabilities reach the classes that they are for."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modeldiff_nb as md
from tests.cases import quick, three_classes

BEFORE, AFTER, X, ANIMALS = three_classes(600)
POSITIONS = np.unique(ANIMALS, return_inverse=True)[1]
TRUE_DELTA = np.log(BEFORE / AFTER)[np.arange(600), POSITIONS].mean()
SUITE = md.CheckSuite("multiclass_classification", "log_loss").with_check()


def named(values, names, order=(0, 1, 2)):
    return pd.DataFrame(values, columns=names).iloc[:, list(order)]


@given(
    st.sampled_from(
        [["low", "mid", "high"], ["low", "very low", "very_high"], [3, 20, 100], [0, 1, 2]]
    ),
    st.sampled_from(["{}", "old_{}", "P({})", "{} PROB"]),
    st.permutations(range(3)),
    st.permutations(range(3)),
)
def test_columns_are_matched_by_name(labels, pattern, first, second):
    names = [pattern.format(label) for label in labels]
    y = np.array(labels)[POSITIONS]
    result = md.evaluate_checks(
        SUITE, named(BEFORE, names, first), named(AFTER, names, second), X, y
    )
    assert result.outcomes[0].loss_delta == pytest.approx(TRUE_DELTA)


def test_two_named_columns_and_a_class_that_y_lacks():
    before, after, rows, y = md.datasets.make_example(500)
    frames = [pd.DataFrame({"yes": p, "no": 1 - p}) for p in (before, after)]
    words = md.compare_predictions(*frames, rows, np.where(y, "yes", "no"), config=quick())
    assert words.overall == md.compare_predictions(before, after, rows, y, config=quick()).overall
    kept, names = ANIMALS != "bird", ["bird", "cat", "dog"]
    frames = [named(p[kept], names, (2, 0, 1)) for p in (BEFORE, AFTER)]
    result = md.evaluate_checks(SUITE, *frames, X[kept].reset_index(), ANIMALS[kept])
    expected = np.log(BEFORE / AFTER)[np.arange(600), POSITIONS][kept].mean()
    assert result.outcomes[0].loss_delta == pytest.approx(expected)


def test_names_that_contradict_the_labels_or_classes_are_refused():
    y = np.array(["low", "mid", "high"])[POSITIONS]
    with pytest.raises(ValueError, match="name only some of the labels"):
        md.evaluate_checks(SUITE, named(BEFORE, ["low", "medium", "high"]), AFTER, X, y)
    with pytest.raises(ValueError, match="Leave classes out"):
        md.evaluate_checks(
            SUITE,
            named(BEFORE, ["low", "mid", "high"]),
            AFTER,
            X,
            y,
            classes=["high", "low", "mid"],
        )


@pytest.mark.parametrize("order", [(1, 2, 0), (0, 2, 1)])
def test_unnamed_columns_in_another_order_are_a_doubt(order):
    assert md.evaluate_checks(SUITE, BEFORE, AFTER, X, ANIMALS).doubts == ()
    result = md.evaluate_checks(SUITE, BEFORE[:, order], BEFORE, X, ANIMALS)
    assert "The baseline's probabilities fit y far better" in result.warnings[0]


def test_classes_that_are_not_those_of_y_are_a_doubt():
    result = md.evaluate_checks(SUITE, BEFORE, AFTER, X, POSITIONS + 1, classes=[0, 1, 2])
    assert "no probability of 3 in the baseline" in result.warnings[0]


def test_whole_numbers_that_could_be_classes_are_refused_until_the_task_is_given():
    y = np.arange(600) % 4
    arguments = np.where(X.index % 5, y, 4), np.where(X.index % 3, y, y + 1), X, y
    with pytest.raises(ValueError, match="whole numbers too"):
        md.compare_predictions(*arguments, config=quick())
    counts = np.random.default_rng(0).poisson(np.arange(600) % 50, (3, 600))
    assert md.compare_predictions(*counts[:2], X, counts[2], config=quick()).task == "regression"
    told = md.compare_predictions(*arguments, "regression", config=quick())
    assert "input" not in [doubt.kind for doubt in told.doubts]

"""A finding names the input that stands out in the predictions, and only then."""

import re

import numpy as np
import pytest
from scipy.special import expit, softmax

import modeldiff_nb as md

from .cases import ROWS, compare, damaged, first, model, outcomes, table

X = table()
SHOP = X.shop == "b"
HALVED = damaged(X, "size", X["size"] / 2, SHOP)


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("size", X["size"] / 2, "were halved"),
        ("size", X["size"] * 2, "were doubled"),
        ("size", X["size"] * 3, "were tripled"),
        ("size", 0, "were always 0"),
        ("size", X["size"].to_numpy()[::-1], "came from other rows"),
        ("plan", "pro", 'were always "pro"'),
        ("score", np.nan, "were missing"),
    ],
)
def test_the_damaged_input_is_named(name, values, words):
    report = compare(X, model(damaged(X, name, values, SHOP)))
    suspect = first(report).suspect
    assert suspect.feature == name
    assert suspect.description == f"The candidate predicts here as if {name} {words}."
    assert 0.4 < suspect.explained <= 1
    assert report.headline.endswith(f"of rows; it predicts there as if {name} {words}.")


def curved(X):
    return model(X) + 3 * np.sin(X["size"].clip(upper=10).to_numpy())


def test_a_shift_is_not_called_a_factor():
    served = damaged(X, "size", X["size"] + 1.5, SHOP)
    change = first(compare(X, curved(served), curved(X), curved(X))).suspect.change
    assert float(re.fullmatch(r"were about (.*) higher", change)[1]) == pytest.approx(1.5, 0.15)


def test_a_shift_and_a_factor_that_fit_alike_get_words_that_are_true_of_both():
    def by_plan(X):
        slopes = X.plan.map({"basic": 1, "plus": 2, "pro": 3})
        return (X["size"] * slopes + X.age / 5).to_numpy() + np.random.default_rng(7).normal(
            0, 0.6, ROWS
        )

    served = damaged(X, "size", X["size"] + 1.5, X["size"].between(4, 6))
    sound = by_plan(X) + np.random.default_rng(8).normal(0, 1, ROWS)
    change = first(compare(X, by_plan(served), by_plan(X), sound)).suspect.change
    step = re.fullmatch(r"were about (.*) higher on average", change)[1]
    assert float(step) == pytest.approx(1.5, 0.15)


def test_a_factor_on_the_only_input_is_not_taken_for_a_rescaling():
    def line(X):
        return 3 * X["size"].to_numpy() + 20

    report = compare(X, line(damaged(X, "size", X["size"] * 2, SHOP)), line(X), line(X))
    assert first(report).suspect.change == "were doubled"
    assert first(compare(X, line(X) * (1 + SHOP), line(X), line(X))).suspect is None


@pytest.mark.parametrize(
    "harm", [2, np.random.default_rng(5).normal(0, 2, ROWS), model(X) / 2, model(X) / 2 + 3]
)
def test_an_offset_noise_or_a_rescaling_has_no_suspect(harm):
    assert first(compare(X, model(X) + SHOP * harm)).suspect is None


@pytest.mark.parametrize("classes", [2, 3])
def test_classifiers(classes):
    def probabilities(X):
        return expit(model(X)) if classes == 2 else softmax(np.outer(model(X), [-1, 0, 1]), axis=1)

    y = np.digitize(outcomes(X), [0] if classes == 2 else [-0.7, 0.7])
    report = compare(X, probabilities(HALVED), y, probabilities(X))
    assert {f.suspect.feature for f in report.regressions(True) if f.suspect} == {"size"}


def test_without_labels_and_on_all_rows():
    report = compare(X, model(HALVED), None)
    assert "as if size were halved" in report.headline
    assert first(report).suspect.description in report.summary()
    everywhere = compare(X, model(X.assign(plan="plus"))).regressions(True)
    assert {finding.suspect.feature for finding in everywhere} == {"plan"}


@pytest.mark.parametrize("rare", [1, 1e300, np.inf])
def test_a_column_that_is_nearly_constant_or_vast(rare):
    order = np.arange(ROWS)
    wider = X.assign(odd=np.where(order < 6, rare, (order < 30) * order))
    report = compare(wider, model(HALVED), outcomes(X), model(X))
    assert first(report).suspect.feature == "size"


def test_rows_without_weight_are_no_evidence():
    counts = np.arange(ROWS) % 3 == 0
    served = damaged(HALVED, "score", np.nan, ~counts)
    assert first(compare(X, model(served), sample_weight=counts * 1.0)).suspect.feature == "size"


def test_every_view_and_a_saved_report_say_it(tmp_path):
    report = compare(X, model(HALVED), segments={"b": [("shop", "==", "b")]})
    suspect = first(report).suspect
    assert report.segments[0].suspect.feature == "size"
    for view in (report.summary(), report.to_markdown(), report.to_html()):
        assert suspect.description in view
    report.to_json(tmp_path / "report.json")
    assert first(md.load_report(tmp_path / "report.json")).suspect == suspect


def test_the_example():
    report = md.compare(*md.datasets.make_example(bug="input"))
    assert report.headline.endswith("as if x1 had the opposite sign.")
    assert first(md.compare(*md.datasets.make_example())).suspect is None


def test_an_input_that_reproduces_almost_none_of_a_move_is_no_suspect(monkeypatch):
    monkeypatch.setattr("modeldiff_nb.diagnosis.behaviour.Evidence.explained", lambda *_: 0.01)
    assert first(compare(X, model(HALVED))).suspect is None

"""A result that could mislead says so."""

import numpy as np
import pytest

import modeldiff_nb as md
from tests.cases import compare, features, findings, quick

X = features(6000)
OLD = X.age > 60
ALL_ROWS = md.CheckSuite("binary_classification", "log_loss").with_check()


def over_years(held_out):
    """Compare a candidate that is better overall, and clearly worse for old people each year."""
    years = np.arange(len(X)) * 2 * held_out // len(X)
    rng = np.random.default_rng(0)
    y, before, after = rng.normal(size=(3, len(X)))
    return md.compare_predictions(
        *(y + 2 * before, y + 0.2 * after + 3 * OLD, X, y),
        validation_strategy="time",
        time_values=years,
    )


@pytest.mark.parametrize("years", [4, 5])
def test_too_few_time_blocks_are_no_all_clear(years):
    report = over_years(years)
    assert (report.verdict, findings(report)) == ("better", [])
    assert f"only {years} time blocks: too few to rule out local harm" in report.headline
    assert "looks worse where age > 60" in report.warnings[-1]
    assert "would usually have been found" not in report.summary()


def test_enough_time_blocks_confirm_the_region():
    report = over_years(8)
    assert (findings(report), report.warnings) == (["age > 60"], [])


def test_a_region_within_a_few_groups_is_a_finding():
    groups = np.where(OLD, X.index % 6, 6 + X.index % 100)
    report = compare(X, 2 * OLD, validation_strategy="group", groups=groups)
    assert report.search.shortage is None
    (finding,) = report.regressions(significant_only=True)
    assert sorted(report.rows(finding).index) == list(X.index[OLD])


@pytest.mark.parametrize(
    ("flips", "who"), [((1, 1), "the baseline and the candidate"), ((1, 0), "the baseline")]
)
def test_the_other_classs_probability_is_noticed(example, flips, who, tmp_path):
    arguments = abs(flips[0] - example[0]), abs(flips[1] - example[1]), *example[2:]
    result = md.evaluate_checks(ALL_ROWS, *arguments)
    assert result.warnings == md.compare_predictions(*arguments, config=quick()).warnings
    assert f"far below 0.5 for {who}:" in result.warnings[0]
    assert "suspect" in result.headline
    result.to_json(tmp_path / "result.json")
    assert md.CheckEvaluationResult.load(tmp_path / "result.json") == result


def test_probabilities_of_zero_are_named_when_they_drive_the_log_loss(example):
    baseline, candidate, X, y = example
    assert md.evaluate_checks(ALL_ROWS, *example).warnings == []
    certain = np.where(np.arange(len(y)) < 9, 1 - y, candidate)
    (warning,) = md.evaluate_checks(ALL_ROWS, baseline, certain, X, y).warnings
    assert "In 9 of the rows, the true class gets a probability of 0 from the candidate." in warning


def test_harm_everywhere_has_one_figure_in_the_headline():
    assert compare(X, 1).headline.endswith("). No single region was found to account for the harm.")

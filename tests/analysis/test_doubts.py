"""Certainty that the data does not give comes with a doubt, and clean data with none."""

import io
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import modeldiff_nb as md
from tests.cases import compare, features, harmed, quick

X = features(3000)


def kinds(report):
    return {doubt.kind for doubt in report.doubts}


def test_a_constant_model_that_wins_on_log_loss_is_no_plain_better():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=len(X))
    y = rng.random(len(X)) < expit(signal - 3)
    arguments = expit(signal), np.full(len(X), y.mean()), X, y
    report = md.compare_predictions(*arguments, config=quick())
    assert (report.verdict, kinds(report)) == ("better", {"predictions", "metrics_disagree"})
    assert "ROC AUC 0.7" in report.headline
    assert "constant model" in report.warnings[0]
    assert ">Better<" not in report._repr_html_()
    with pytest.raises(AssertionError):
        report.raise_for_status(strict=True)
    result = md.evaluate_checks(report.export_checks([[]]), *arguments)
    assert (result.overall_status, kinds(result)) == ("inconclusive", kinds(report))


def test_a_skipped_column_is_a_note_and_fails_no_strict_gate():
    report = compare(X.assign(user_id=X.index), 0)
    assert (report.doubts, report.warnings) == ((), list(report.notes))
    assert "user_id" in report.notes[0]
    report.raise_for_status(strict=True)


def test_worse_overall_fails_the_gate_though_no_region_can_be_confirmed():
    report = compare(X, 2, validation_strategy="group", groups=X.index % 8)
    assert (report.verdict, report.regressions(True)) == ("worse", [])
    with pytest.raises(AssertionError, match="Worse overall"):
        report.raise_for_status()


@pytest.mark.parametrize("positives", [0, 3])
def test_a_handful_of_positives_is_a_doubt(positives):
    low, high = np.exp(X.score.fillna(0) / 10) * 0.0005, np.full(len(X), 0.0018)
    report = md.compare_predictions(high, low, X, X.index < positives, config=quick())
    assert f"Only {positives} of the rows have the label True" in str(report.warnings)


def test_a_verdict_that_an_unseen_tail_could_undo_is_a_doubt():
    def report(seed, constant):
        errors = np.random.default_rng(seed).lognormal(0, 2, 1000)
        arguments = np.full(1000, constant), errors, X[:1000], np.zeros(1000)
        return md.compare_predictions(*arguments, "regression", config=quick())

    wrong = [r for r in (report(seed, np.exp(2)) for seed in range(30)) if r.verdict == "better"]
    assert wrong
    assert all("heavy_tails" in kinds(r) for r in wrong)
    assert "heavy_tails" not in kinds(report(0, 100))


def test_folds_never_contradict_themselves():
    scores = np.array([0.8, 0.82, 0.79, 0.85, 0.81])
    constant = md.compare_folds(scores, scores + 0.05, 80, 20)
    assert (constant.verdict, kinds(constant)) == ("better", {"input"})
    uneven = md.compare_folds(scores, scores + np.array([1, 1, 1, 1, 90]) / 1000, 80, 20)
    assert (uneven.verdict, uneven.candidate_wins) == ("inconclusive", 5)
    assert "their wins are not independent" in uneven.headline
    with pytest.raises(ValueError, match="index"):
        md.compare_folds(pd.Series(scores), pd.Series(scores)[::-1], 80, 20)


def test_a_forecast_says_which_evidence_disagrees():
    def result(seed):
        errors = lfilter([1], [1, -0.9], np.random.default_rng(seed).normal(size=(2, 60)))
        return md.compare_forecasts(*errors, np.zeros(60), n_resamples=500)

    split = [
        r for r in map(result, range(20)) if r.verdict == "inconclusive" and r.test.p_value < 0.05
    ]
    assert split
    assert all("a verdict needs both" in r.headline for r in split)


def test_a_report_prints_on_a_windows_pipe(monkeypatch):
    report = md.compare_predictions(*harmed(X, 2 * (X.age <= 30)), config=quick())
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    print(report.headline, report.summary(), report, f"{report.headline}")
    assert sys.stdout.buffer.getvalue().count(b"age <= 30") >= 4
    assert "age ≤ 30" in report.headline


def test_outcomes_in_the_place_of_predictions_are_a_doubt():
    baseline, candidate, X, y = md.datasets.make_example(2000)
    report = md.compare_predictions(y, candidate, X, baseline)
    assert "may have changed places" in report.doubts[0].message

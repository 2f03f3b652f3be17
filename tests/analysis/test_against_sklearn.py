import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import modeldiff_nb as md
from tests.cases import features, harmed, quick, three_classes


def weights_for(n, weighted):
    return np.random.default_rng(0).exponential(size=n) if weighted else None


def calibration_error(outcome, probability, sample_weight):
    weights = np.ones(len(outcome)) if sample_weight is None else sample_weight
    gaps = (
        pd.Series(weights * (probability - outcome))
        .groupby(pd.qcut(probability, 10), observed=True)
        .sum()
    )
    return gaps.abs().sum() / weights.sum()


def assert_metrics(report, expected):
    assert report.aggregate_metrics["candidate"] == pytest.approx(expected)
    for metric in report.metrics.values():
        assert metric.difference.value == pytest.approx(
            metric.candidate.value - metric.baseline.value
        )
        for estimate in (metric.baseline, metric.candidate, metric.difference):
            assert estimate.low < estimate.value < estimate.high


@pytest.mark.parametrize("n", [400, 3000])
@pytest.mark.parametrize("weighted", [False, True])
def test_binary_metrics(n, weighted):
    before, after, X, y = md.datasets.make_example(n)
    after, w = after.round(2).clip(0.01, 0.99), {"sample_weight": weights_for(n, weighted)}
    called = after >= 0.5
    expected = {
        "accuracy": metrics.accuracy_score(y, called, **w),
        "precision": metrics.precision_score(y, called, **w),
        "recall": metrics.recall_score(y, called, **w),
        "f1": metrics.f1_score(y, called, **w),
        "log_loss": metrics.log_loss(y, after, **w),
        "brier": metrics.brier_score_loss(y, after, **w),
        "roc_auc": metrics.roc_auc_score(y, after, **w),
        "average_precision": metrics.average_precision_score(y, after, **w),
        "mean_prediction": np.average(after, weights=w["sample_weight"]),
        "calibration_error": calibration_error(y, after, **w),
    }
    assert_metrics(md.compare_predictions(before, after, X, y, config=quick(), **w), expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_multiclass_metrics(weighted):
    before, after, X, y = three_classes()
    w, called = {"sample_weight": weights_for(len(y), weighted)}, np.unique(y)[after.argmax(axis=1)]
    macro = metrics.precision_recall_fscore_support(y, called, average="macro", **w)
    expected = dict(zip(["macro_precision", "macro_recall", "macro_f1"], macro, strict=False)) | {
        "accuracy": metrics.accuracy_score(y, called, **w),
        "log_loss": metrics.log_loss(y, after, **w),
        "brier": metrics.brier_score_loss(y, after, **w),
        "calibration_error": calibration_error(called == y, after.max(axis=1), **w),
    }
    assert_metrics(md.compare_predictions(before, after, X, y, config=quick(), **w), expected)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("metric", "reference", "options"),
    [
        ("poisson_deviance", metrics.mean_poisson_deviance, {}),
        ("pinball:0.9", metrics.mean_pinball_loss, {"alpha": 0.9}),
    ],
)
def test_regression_metrics(metric, reference, options, weighted):
    before, after, X, y = harmed(features(1500), 0.2)
    before, after, y = np.exp(before), np.exp(after), np.exp(y).round()
    w = {"sample_weight": weights_for(len(y), weighted)}
    expected = {
        metric: reference(y, after, **options, **w),
        "mae": metrics.mean_absolute_error(y, after, **w),
        "mse": metrics.mean_squared_error(y, after, **w),
        "rmse": metrics.root_mean_squared_error(y, after, **w),
        "r2": metrics.r2_score(y, after, **w),
        "bias": np.average(after - y, weights=w["sample_weight"]),
    }
    if options:
        expected["coverage"] = np.average(y <= after, weights=w["sample_weight"])
    report = md.compare_predictions(before, after, X, y, metric=metric, config=quick(), **w)
    assert_metrics(report, expected)
    assert report.overall["candidate"] == pytest.approx(expected[metric])


def test_the_auc_interval_on_large_data_agrees_with_resampling_rows():
    before, after, X, y = md.datasets.make_example(2500)
    ours = md.compare_predictions(before, after, X, y).metrics["roc_auc"].candidate
    draws = np.random.default_rng(0).integers(0, len(y), (400, len(y)))
    low, high = np.quantile([metrics.roc_auc_score(y[d], after[d]) for d in draws], [0.025, 0.975])
    assert (ours.low, ours.high) == pytest.approx((low, high), abs=0.12 * (high - low))

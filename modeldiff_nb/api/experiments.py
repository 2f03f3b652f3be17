"""Comparing forecasts, cross-validation folds and training seeds."""

from __future__ import annotations

from typing import Any

from ..analysis.forecasts import compare_series
from ..analysis.runs import over_folds, over_seeds
from ..metrics.losses import CustomLoss
from ..reports.experiments import FoldsReport, ForecastReport, SeedsReport
from ..stats.arrays import DEFAULT_RESAMPLES, DEFAULT_SEED, real_number


def compare_forecasts(
    baseline_predictions: Any,
    candidate_predictions: Any,
    y: Any,
    horizon: int = 1,
    metric: str | CustomLoss = "mae",
    time_values: Any = None,
    origins: Any = None,
    *,
    confidence: float = 0.95,
    n_resamples: int = DEFAULT_RESAMPLES,
    random_state: int = DEFAULT_SEED,
) -> ForecastReport:
    """Compare two forecasts of the same days, with block intervals and the Diebold–Mariano test.

    Rows are in time order unless `time_values` gives it. `horizon` is how many steps ahead the
    forecasts look. `baseline_predictions=None` means the flat forecast: the value `horizon` steps
    earlier, or with `origins` the last value known at each origin, where `y` holds it.

    `origins` labels each row with the origin it was forecast from. An origin is then one
    observation, and fewer than 20 get the exact sign test.
    """
    resampling = {
        "confidence": real_number("confidence", confidence),
        "n_resamples": n_resamples,
        "random_state": random_state,
    }
    predictions = baseline_predictions, candidate_predictions
    return compare_series(predictions, y, horizon, metric, time_values, origins, resampling)


def compare_folds(
    baseline_scores: Any,
    candidate_scores: Any,
    n_train: float,
    n_test: float,
    greater_is_better: bool = True,
    fold_seed: int | None = None,
    *,
    confidence: float = 0.95,
) -> FoldsReport:
    """Compare two models' `cross_val_score` results on the same folds, by the corrected t test.

    `n_train` and `n_test` are the row counts within one fold. `fold_seed` is recorded in the
    report, so that the folds can be made again.
    """
    scores, sizes = (baseline_scores, candidate_scores), (n_train, n_test)
    return over_folds(scores, sizes, greater_is_better, fold_seed, confidence)


def compare_seeds(
    baseline_scores: Any, candidate_scores: Any, seeds: Any = None, greater_is_better: bool = True
) -> SeedsReport:
    """Show two models' scores over training `seeds` as a spread, and count each side's wins."""
    scores = baseline_scores, candidate_scores
    return over_seeds(scores, seeds, greater_is_better)

"""Comparing forecasts, cross-validation folds and training seeds."""

from __future__ import annotations

from typing import Any

from ..analysis.forecasts import compare_series
from ..data.tables.columns import as_level
from ..metrics.estimation import MetricComparison
from ..metrics.families.losses import CustomLoss
from ..reports.experiments import FoldsReport, ForecastReport, SeedsReport
from ..results.experiments import Runs, Spread
from ..stats.arrays import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    Floats,
    boolean,
    check_aligned,
    count,
    numbers,
    real_number,
    whole_number,
)
from ..stats.intervals import corrected_t


def compare_forecasts(
    baseline_predictions: Any,
    candidate_predictions: Any,
    y: Any,
    horizon: int = 1,
    metric: str | CustomLoss | None = None,
    time_values: Any = None,
    origins: Any = None,
    *,
    history: Any = None,
    confidence: float = 0.95,
    n_resamples: int = DEFAULT_RESAMPLES,
    random_state: int = DEFAULT_SEED,
) -> ForecastReport:
    """Compare two forecasts of the same times, allowing for autocorrelated errors.

    The intervals come from a moving-block bootstrap [1]_, and the p-value from the Diebold–Mariano
    test [2]_ with a correction for small samples [3]_.

    Parameters
    ----------
    baseline_predictions : array-like of float, or None
        None means the flat (naive) forecast: the value `horizon` steps earlier, or with `origins`
        the last value known at each origin, where `y` holds it.
    candidate_predictions : array-like of float
        The new forecast.
    y : array-like of float
        The actual values, or whether the event happened.
    horizon : int, default 1
        How many steps ahead the forecasts look.
    metric : str or callable, optional
        Any metric or function, as for `compare`. The default is "mae", or "brier" for
        probabilities of an outcome that is 0 or 1.
    time_values : array-like, optional
        Each row's time. The default is the dates in a pandas index; without those, the rows must
        be in time order.
    origins : array-like, optional
        The origin that each row was forecast from. An origin is then one observation, and fewer
        than 20 get the exact sign test and no interval.
    history : array-like of float, optional
        For "mase" and "rmsse": the outcomes before the first forecast, in time order.
    confidence : float, default 0.95
        The level of the intervals, between 0 and 1.
    n_resamples : int, default 10000
        The number of resamples.
    random_state : int, default 2026
        The seed of the resamples.

    Returns
    -------
    ForecastReport

    References
    ----------
    .. [1] Künsch, H. R. (1989). The jackknife and the bootstrap for general stationary
           observations. The Annals of Statistics, 17(3), 1217-1241.
    .. [2] Diebold, F. X. and Mariano, R. S. (1995). Comparing predictive accuracy. Journal of
           Business & Economic Statistics, 13(3), 253-263.
    .. [3] Harvey, D., Leybourne, S. and Newbold, P. (1997). Testing the equality of prediction mean
           squared errors. International Journal of Forecasting, 13(2), 281-291.

    Examples
    --------
    >>> y, old_error, new_error = np.random.default_rng(0).normal(size=(3, 200))
    >>> md.compare_forecasts(y + old_error, y + new_error / 2, y).verdict
    'better'
    """
    resampling = {
        "confidence": real_number("confidence", confidence),
        "n_resamples": n_resamples,
        "random_state": random_state,
    }
    predictions = baseline_predictions, candidate_predictions
    return compare_series(
        predictions, y, horizon, metric, time_values, origins, history, resampling
    )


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
    """Compare two models' cross-validation scores on the same folds.

    Folds share training rows, so an ordinary paired t test finds too many differences. This uses
    the corrected resampled t test [1]_.

    Parameters
    ----------
    baseline_scores, candidate_scores : array-like of float
        One score for each fold, as ``cross_val_score`` returns them, and at least two.
    n_train, n_test : float
        The numbers of training and test rows within one fold.
    greater_is_better : bool, default True
        Pass False for a loss.
    fold_seed : int, optional
        Recorded in the report, so that the folds can be made again.
    confidence : float, default 0.95
        The level of the intervals, between 0 and 1.

    Returns
    -------
    FoldsReport

    References
    ----------
    .. [1] Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine
           Learning, 52(3), 239-281.

    Examples
    --------
    >>> baseline, candidate = [0.80, 0.82, 0.78, 0.81, 0.79], [0.85, 0.86, 0.84, 0.85, 0.85]
    >>> md.compare_folds(baseline, candidate, n_train=800, n_test=200).verdict
    'better'
    """
    runs = _runs(baseline_scores, candidate_scores, greater_is_better)
    before, after, test = (
        corrected_t("baseline_scores", spread.values, n_train, n_test, confidence)
        for spread in (runs.baseline_spread, runs.candidate_spread, runs.difference_spread)
    )
    estimates = before.effect, after.effect, test.effect
    return FoldsReport(
        **vars(runs),
        n_train=float(n_train),
        n_test=float(n_test),
        fold_seed=None if fold_seed is None else whole_number("fold_seed", fold_seed),
        score=MetricComparison("score", "mean score", runs.greater_is_better, *estimates, test),
        test=test,
    )


def compare_seeds(
    baseline_scores: Any, candidate_scores: Any, seeds: Any = None, greater_is_better: bool = True
) -> SeedsReport:
    """Show how two models' scores spread over training seeds, and count each model's wins.

    It describes these runs, and gives no interval or test.

    Parameters
    ----------
    baseline_scores, candidate_scores : array-like of float
        One score for each seed, in the same order.
    seeds : array-like, optional
        The seeds, to label the runs.
    greater_is_better : bool, default True
        Pass False for a loss.

    Returns
    -------
    SeedsReport

    Examples
    --------
    >>> report = md.compare_seeds([0.80, 0.83, 0.81], [0.82, 0.82, 0.85], seeds=[0, 1, 2])
    >>> report.candidate_wins, report.baseline_wins
    (2, 1)
    """
    runs = _runs(baseline_scores, candidate_scores, greater_is_better)
    if seeds is not None:
        seeds = tuple(map(as_level, seeds))
        check_aligned(baseline_scores=runs.baseline_spread.values, seeds=seeds)
    return SeedsReport(**vars(runs), seeds=seeds)


def _runs(baseline_scores: Any, candidate_scores: Any, greater_is_better: bool) -> Runs:
    before = numbers("baseline_scores", baseline_scores)
    after = numbers("candidate_scores", candidate_scores)
    check_aligned(baseline_scores=baseline_scores, candidate_scores=candidate_scores)
    greater_is_better = boolean("greater_is_better", greater_is_better)
    gains = after - before if greater_is_better else before - after
    return Runs(
        greater_is_better=greater_is_better,
        baseline_spread=_spread(before),
        candidate_spread=_spread(after),
        difference_spread=_spread(after - before),
        candidate_wins=count(gains > 0),
        baseline_wins=count(gains < 0),
        ties=count(gains == 0),
    )


def _spread(values: Floats) -> Spread:
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    ends = float(values.min()), float(values.max())
    return Spread(float(values.mean()), deviation, *ends, tuple(values.tolist()))

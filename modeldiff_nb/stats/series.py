"""Intervals and tests for time-ordered values, such as forecast errors."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .arrays import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    LARGEST,
    ROUNDING,
    Floats,
    check_aligned,
    norm,
    numbers,
    real_number,
    refuse_rows,
    stream,
    whole_number,
)
from .dependence.autocorrelation import (
    QUIET_LAGS,
    autocovariances,
    independent_stretches,
    politis_white_length,
    variance_inflation,
)
from .dependence.units import FEWEST_STRETCHES, MOST_UNITS, is_short
from .estimate import Estimate, PairedTest, student_test, without_interval
from .intervals import make_resampler
from .means import FEWEST_UNITS, LEAST_ERROR, t_multiplier


def block_bootstrap_interval(
    values: ArrayLike,
    horizon: int = 1,
    *,
    block_length: int | None = None,
    confidence: float = 0.95,
    n_resamples: int = DEFAULT_RESAMPLES,
    random_state: int = DEFAULT_SEED,
) -> Estimate:
    """Estimate the mean of a time series with a studentised moving-block bootstrap interval.

    Parameters
    ----------
    values : array-like of float
        The series, in time order.
    horizon : int, default 1
        How many steps ahead the forecasts behind the values look.
    block_length : int, optional
        By default at least `horizon` and the cube root of the length, and longer where the
        autocorrelation calls for it: twice the length of [2]_.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.
    n_resamples : int, default 10000
        The number of resamples.
    random_state : int, default 2026
        The seed of the resamples.

    Returns
    -------
    Estimate
        It has no interval if the series holds too few blocks.

    References
    ----------
    .. [1] Künsch, H. R. (1989). The jackknife and the bootstrap for general stationary
           observations. The Annals of Statistics, 17(3), 1217-1241.
    .. [2] Politis, D. N. and White, H. (2004). Automatic block-length selection for the dependent
           bootstrap. Econometric Reviews, 23(1), 53-70. Corrected by Patton, Politis and White
           (2009), 28(4), 372-375.

    Examples
    --------
    >>> values = np.random.default_rng(0).normal(size=500)
    >>> md.stats.block_bootstrap_interval(values, horizon=12).method
    'studentised moving-block bootstrap, blocks of 12'
    """
    series = numbers("values", values)
    n, mean, horizon = len(series), float(series.mean()), whole_number("horizon", horizon, 1)
    settings = make_resampler(n, None, confidence, n_resamples, random_state)
    confidence, n_resamples = settings.confidence, settings.n_resamples
    # Politis and White's length is best for a variance; an interval needs less bias than that.
    wanted = math.ceil(2 * politis_white_length(series))
    if block_length is None:
        length = max(round(n ** (1 / 3)), wanted, math.ceil(n / MOST_UNITS))
        length = max(horizon, min(length, n // FEWEST_UNITS))
    else:
        length = whole_number("block_length", block_length, 1, n)
    blocks = n // length
    if blocks < FEWEST_UNITS:
        reason = f"an interval needs {FEWEST_UNITS} blocks of {length}, and there are {n} values"
        return without_interval(mean, confidence, n, reason)

    method = f"studentised moving-block bootstrap, blocks of {length}"
    estimate = Estimate(mean, mean, mean, confidence, method, n, settings.seed, n_resamples)
    running = np.concatenate([[0], np.cumsum(series - mean)])
    windows = (running[length:] - running[:-length]) / length
    if np.ptp(windows) <= ROUNDING * np.abs(series).max():
        return replace(estimate, degenerate=True, reason="every block has the same mean")
    error = norm(windows) * math.sqrt(length / (n - length) / len(windows))
    t = _block_t_statistics(windows - windows.mean(), blocks, n_resamples, settings.seed)
    t_low, t_high = np.quantile(t, [(1 - confidence) / 2, (1 + confidence) / 2]).tolist()
    low, high = mean - t_high * error, mean - t_low * error
    estimate = replace(estimate, low=low, high=high, caution=settings.too_few_resamples)
    return _over_stretches(estimate, series, horizon) if is_short(series) else estimate


def _over_stretches(estimate: Estimate, series: Floats, horizon: int) -> Estimate:
    """Return an interval at least as wide as Student's over the means of a few long stretches.

    Ibragimov and Müller (2010).
    """
    count = max(
        min(independent_stretches(series), len(series) // (3 * horizon)) // 2, FEWEST_STRETCHES
    )
    if estimate.low is None or estimate.high is None or len(series) < count:
        return estimate
    means = np.array([stretch.mean() for stretch in np.array_split(series, count)])
    error = norm(means - means.mean()) / math.sqrt(count * (count - 1))
    mean, margin = float(series.mean()), error * t_multiplier(np.ones(count), estimate.confidence)
    low, high = min(estimate.low, mean - margin), max(estimate.high, mean + margin)
    return replace(
        estimate, low=low, high=high, method=f"{estimate.method}, widened over {count} stretches"
    )


def _block_t_statistics(windows: Floats, blocks: int, resamples: int, seed: int) -> Floats:
    rng, batch_size = stream(seed, "blocks"), max(1, 100_000 // blocks)
    windows = windows / np.abs(windows).max()
    smallest, statistics = LEAST_ERROR * windows.std() / math.sqrt(blocks), []
    for done in range(0, resamples, batch_size):
        drawn = rng.choice(windows, (min(batch_size, resamples - done), blocks))
        error = drawn.std(axis=1, ddof=1) / math.sqrt(blocks)
        statistics.append(drawn.mean(axis=1) / np.maximum(error, smallest))
    return np.concatenate(statistics)


def diebold_mariano_test(
    baseline_errors: ArrayLike,
    candidate_errors: ArrayLike,
    horizon: int = 1,
    power: float = 2,
    confidence: float = 0.95,
) -> PairedTest:
    """Compare two forecasts with the Diebold–Mariano test, corrected for small samples.

    It equals R's ``forecast::dm.test(candidate, baseline)``, except that a variance that is not
    positive is replaced by one with Bartlett weights, which `method` then names.

    The test assumes that loss differences `horizon` or more steps apart are uncorrelated. Where the
    data says otherwise, or is short for the horizon, the p-value is too small and `note` says so.
    The interval of `effect` is then widened, and is the one to go by.

    Parameters
    ----------
    baseline_errors, candidate_errors : array-like of float
        The forecast errors, in time order.
    horizon : int, default 1
        How many steps ahead the forecasts look.
    power : float, default 2
        The loss is ``abs(error) ** power``.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.

    Returns
    -------
    PairedTest
        `effect` is the candidate's mean loss minus the baseline's.

    References
    ----------
    .. [1] Diebold, F. X. and Mariano, R. S. (1995). Comparing predictive accuracy. Journal of
           Business & Economic Statistics, 13(3), 253-263.
    .. [2] Harvey, D., Leybourne, S. and Newbold, P. (1997). Testing the equality of prediction mean
           squared errors. International Journal of Forecasting, 13(2), 281-291.

    Examples
    --------
    >>> baseline, candidate = np.random.default_rng(0).normal(size=(2, 200))
    >>> test = md.stats.diebold_mariano_test(baseline, 2 * candidate)
    >>> test.effect.low > 0, test.p_value < 0.001
    (True, True)
    """
    before = numbers("baseline_errors", baseline_errors)
    after = numbers("candidate_errors", candidate_errors)
    check_aligned(baseline_errors=baseline_errors, candidate_errors=candidate_errors)
    power = real_number("power", power, 0, math.inf)
    with np.errstate(over="ignore"):
        losses = np.abs(np.column_stack([before, after])) ** power
    refuse_rows(f"abs(error) ** {power:g}", losses > LARGEST, "an overflow", "Rescale the errors.")
    return diebold_mariano(losses[:, 1] - losses[:, 0], horizon, confidence)


def diebold_mariano(gaps: Floats, horizon: int, confidence: float) -> PairedTest:
    """Return the Diebold–Mariano test from the differences of two forecasts' losses."""
    n, horizon = len(gaps), whole_number("horizon", horizon, 1)
    if horizon >= n:
        raise InputError(
            f"horizon is {horizon}, but there are only {n} errors. Pass more errors than that.",
            "horizon",
        )
    scale = float(np.abs(gaps).max()) or 1.0
    covariance = autocovariances(gaps / scale, horizon - 1)
    method = "Diebold–Mariano with the Harvey–Leybourne–Newbold correction"
    variance = covariance[0] + 2 * covariance[1:].sum()
    if variance <= ROUNDING * covariance[0] and covariance[0] > 0:
        weights = 1 - np.arange(1, horizon) / horizon
        variance = covariance[0] + 2 * np.sum(weights * covariance[1:])
        method += " and Bartlett weights"
    correction = (n + 1 - 2 * horizon + horizon * (horizon - 1) / n) / n
    error = scale * math.sqrt(max(variance, 0) / n / correction)
    test = student_test(float(gaps.mean()), error, n - 1, method, n, confidence)
    if test.effect.degenerate:
        return test
    if horizon > 1 and n < 20 * horizon:
        problem = f"{n} errors are few for a horizon of {horizon}"
    elif _correlated_beyond(gaps / scale, horizon, variance):
        problem = "the loss gaps stay correlated beyond the horizon"
    else:
        return test
    note = f"{problem}, so the p-value may be too small"
    return replace(test, effect=_over_stretches(test.effect, gaps, horizon), note=note)


def _correlated_beyond(gaps: Floats, horizon: int, variance: float) -> bool:
    """Return whether the lags that `variance` leaves out matter, one of them or all together."""
    n, covariance = len(gaps), autocovariances(gaps, horizon + QUIET_LAGS)
    correlation = covariance / covariance[0]
    noise = math.sqrt((2 * np.square(correlation[:horizon]).sum() - 1) / n)  # Bartlett's formula.
    if correlation[horizon:].max() > max(0.1, 3 * noise):
        return True
    # About two standard errors of the ratio of the two variances, and at least a fifth.
    allowed_ratio = 1 + max(0.2, 4 * math.sqrt(horizon / n))
    return bool(variance_inflation(gaps) * covariance[0] > allowed_ratio * variance)

"""Intervals for rates, means, any other statistic, and cross-validation scores."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaincinv

from ..errors import InputError, InputTypeError
from .arrays import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    MAX_RESAMPLES,
    check_aligned,
    norm,
    numbers,
    real_number,
    refuse_rows,
    whole_number,
)
from .dependence.units import group_units, row_units
from .estimate import Estimate, PairedTest, student_test, without_interval, z_multiplier
from .means import FEWEST_UNITS
from .resampling import COSTLY_RESAMPLES, Resampler

_HANDFUL = 3  # The counts at which Brown, Cai and DasGupta (2001) mend Wilson's interval.


def wilson_interval(successes: int, n: int, confidence: float = 0.95) -> Estimate:
    """Estimate a proportion with Wilson's score interval.

    Parameters
    ----------
    successes : int
        The number of successes.
    n : int
        The number of trials.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.

    Returns
    -------
    Estimate
        The proportion ``successes / n``, which is None without trials.

    References
    ----------
    .. [1] Wilson, E. B. (1927). Probable inference, the law of succession, and statistical
           inference. Journal of the American Statistical Association, 22(158), 209-212.

    Examples
    --------
    >>> round(md.stats.wilson_interval(38, 38).low, 3)
    0.908
    """
    n = whole_number("n", n)
    successes = whole_number("successes", successes, 0, n)
    confidence = real_number("confidence", confidence)
    if n == 0:
        return without_interval(None, confidence, 0, "there are no rows to compute it from")
    z = z_multiplier(confidence)
    centre, spread = successes + z**2 / 2, z * math.sqrt(successes * (1 - successes / n) + z**2 / 4)
    low = (centre - spread) / (n + z**2) if successes else 0.0
    high = (centre + spread) / (n + z**2) if successes < n else 1.0
    estimate = Estimate(successes / n, low, high, confidence, "Wilson score interval", n)
    # Coverage dips as low as 84% where only a few rows are expected to differ from the rest.
    if 0 < min(successes, n - successes) <= _HANDFUL:
        side = "high" if 2 * successes > n else "low"
        caution = f"so few rows differ from the rest that the {side} end may run narrow"
        return replace(estimate, caution=caution)
    return estimate


def rate_interval(successes: int, n: int, confidence: float) -> Estimate:
    """Return Wilson's interval, with Poisson's bound on the side where a handful leave it narrow.

    Brown, Cai and DasGupta (2001).
    """
    estimate, rarer = wilson_interval(successes, n, confidence), min(successes, n - successes)
    if estimate.low is None or estimate.high is None or not 0 < rarer <= _HANDFUL:
        return estimate
    least = float(gammaincinv(rarer, 1 - confidence)) / n
    low = min(estimate.low, least) if rarer == successes else estimate.low
    high = max(estimate.high, 1 - least) if rarer == n - successes else estimate.high
    return replace(estimate, low=low, high=high, method="modified Wilson interval", caution=None)


def make_resampler(
    n: int, groups: ArrayLike | None, confidence: float, n_resamples: int, random_state: int
) -> Resampler:
    """Return a resampler of rows or groups from the public functions' common arguments."""
    seed = whole_number("random_state", random_state)
    count = whole_number("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    if groups is None:
        units = row_units(n, seed)
    else:
        labels = np.asarray(groups, dtype=object)
        if labels.ndim != 1:
            raise InputError(
                f"groups must hold one label a row, but has shape {labels.shape}.", "groups"
            )
        codes = pd.factorize(labels)[0]
        check_aligned(values=range(n), groups=codes)
        refuse_rows("groups", codes < 0, "a missing value", "Give every row a group.")
        units = group_units(codes, seed)
    return Resampler(units, real_number("confidence", confidence), count, count, seed)


def bootstrap_interval(
    *samples: ArrayLike,
    statistic: Callable[..., float] | None = None,
    groups: ArrayLike | None = None,
    confidence: float = 0.95,
    n_resamples: int | None = None,
    random_state: int = DEFAULT_SEED,
) -> Estimate:
    """Estimate a mean, or any other statistic, with a bootstrap interval.

    The interval is the percentile one. That of a mean is studentised where the data is skewed, or
    has few rows or groups.

    Parameters
    ----------
    *samples : array-like of float
        One sample, or with `statistic` several whose rows are resampled together.
    statistic : callable, optional
        Called as ``statistic(*samples)`` on each resample. The default is the mean.
    groups : array-like, optional
        A label for each row. Whole groups are then resampled.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.
    n_resamples : int, optional
        The default is 10,000 for a mean and 2,000 for a `statistic`.
    random_state : int, default 2026
        The seed of the resamples.

    Returns
    -------
    Estimate
        Its `method` names the interval that was used.

    References
    ----------
    .. [1] Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman & Hall.

    Examples
    --------
    >>> mean = md.stats.bootstrap_interval(range(100))
    >>> mean.value, mean.method
    (49.5, 'percentile bootstrap over rows')
    """
    if not samples or (statistic is None and len(samples) > 1):
        raise InputTypeError("Pass one sample for its mean, or several with statistic=.")
    arrays = {f"sample {i + 1}": numbers(f"sample {i + 1}", s) for i, s in enumerate(samples)}
    check_aligned(**dict(zip(arrays, samples, strict=True)), groups=groups)
    first = arrays["sample 1"]
    if n_resamples is None:
        n_resamples = DEFAULT_RESAMPLES if statistic is None else COSTLY_RESAMPLES
    resampler = make_resampler(len(first), groups, confidence, n_resamples, random_state)
    units = resampler.units
    if statistic is None:
        return resampler.means([units.tally(first)])[0]

    value, rows = float(statistic(*arrays.values())), np.arange(len(first))
    if not math.isfinite(value):
        return without_interval(None, confidence, len(rows), "the statistic is not finite")
    if units.count < FEWEST_UNITS:
        return resampler.too_few(value, units.count, len(rows))
    resamples = (np.repeat(rows, drawn[units.index]) for drawn in resampler.draws())
    replicates = np.array([statistic(*(a[r] for a in arrays.values())) for r in resamples])
    return resampler.percentile(value, replicates, len(rows), worth=units.count)


def corrected_t_interval(
    scores: ArrayLike, n_train: float, n_test: float, confidence: float = 0.95
) -> Estimate:
    """Estimate the mean of cross-validation scores with the corrected resampled t interval.

    Folds share training rows, so the variance of the mean of k scores is taken as ``1/k +
    n_test/n_train`` times their variance, not ``1/k`` times.

    Parameters
    ----------
    scores : array-like of float
        One score for each fold, and at least two.
    n_train, n_test : float
        The numbers of training and test rows within one fold.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.

    Returns
    -------
    Estimate
        The mean score.

    References
    ----------
    .. [1] Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine
           Learning, 52(3), 239-281.

    Examples
    --------
    >>> mean = md.stats.corrected_t_interval([0.8, 0.82, 0.78, 0.84, 0.76], n_train=80, n_test=20)
    >>> round(mean.low, 3), round(mean.high, 3)
    (0.741, 0.859)
    """
    return corrected_t("scores", scores, n_train, n_test, confidence).effect


def corrected_t(
    name: str, scores: ArrayLike, n_train: float, n_test: float, confidence: float
) -> PairedTest:
    """Return the corrected resampled t test of the mean of the argument called `name`."""
    values = numbers(name, scores)
    n_test = real_number("n_test", n_test, 0, math.inf)
    n_train = real_number("n_train", n_train, 0, math.inf)
    folds = len(values)
    if folds < 2:
        raise InputError(
            f"{name} has one fold, and a variance needs two. Pass every fold's score.", name
        )
    error = norm(values - values.mean()) * math.sqrt((1 / folds + n_test / n_train) / (folds - 1))
    method = "Nadeau–Bengio corrected resampled t"
    return student_test(float(values.mean()), error, folds - 1, method, folds, confidence)

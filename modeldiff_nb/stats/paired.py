"""Tests of two models on the same items."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, betainc, betaincinv

from .arrays import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    Floats,
    check_aligned,
    flags,
    numbers,
    real_number,
)
from .estimate import Estimate, PairedTest, without_interval, z_multiplier
from .intervals import corrected_t, make_resampler


def mcnemar_test(
    baseline_correct: ArrayLike, candidate_correct: ArrayLike, confidence: float = 0.95
) -> PairedTest:
    """Compare two classifiers' accuracy on the same rows with McNemar's exact test.

    Parameters
    ----------
    baseline_correct, candidate_correct : array-like of bool, or of 0 and 1
        Whether each model is right on each row.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.

    Returns
    -------
    PairedTest
        `effect` is the candidate's accuracy minus the baseline's, with the interval of [2]_.
        `odds_ratio` is the rows that only the baseline got right over those that only the candidate
        did, with its exact interval. `statistic` is the smaller of those counts.

    References
    ----------
    .. [1] McNemar, Q. (1947). Note on the sampling error of the difference between correlated
           proportions or percentages. Psychometrika, 12(2), 153-157.
    .. [2] Bonett, D. G. and Price, R. M. (2012). Adjusted Wald confidence interval for a difference
           of binomial proportions based on paired data. Journal of Educational and Behavioral
           Statistics, 37(4), 479-488.

    Examples
    --------
    >>> test = md.stats.mcnemar_test([1] * 14 + [0] * 6, [1] * 20)
    >>> test.effect.value, round(test.p_value, 5)
    (0.3, 0.03125)
    """
    before = flags("baseline_correct", baseline_correct)
    after = flags("candidate_correct", candidate_correct)
    check_aligned(baseline_correct=baseline_correct, candidate_correct=candidate_correct)
    broken, fixed = int(np.sum(before & ~after)), int(np.sum(after & ~before))
    return mcnemar_from_counts(broken, fixed, len(before), real_number("confidence", confidence))


def mcnemar_from_counts(broken: int, fixed: int, n: int, confidence: float) -> PairedTest:
    """Return McNemar's exact test from the two counts of discordant items."""
    if n == 0:
        effect = without_interval(None, confidence, 0, "there are no rows to compute it from")
        return PairedTest(None, None, "not tested", effect, effect, note=effect.reason)
    # Bonett and Price (2012): Wald's interval with one item added to each discordant cell.
    lost, gained = (broken + 1) / (n + 2), (fixed + 1) / (n + 2)
    centre = gained - lost
    margin = z_multiplier(confidence) * math.sqrt((lost + gained - centre**2) / (n + 2))
    bounds = max(-1.0, centre - margin), min(1.0, centre + margin)
    effect = Estimate((fixed - broken) / n, *bounds, confidence, "Bonett–Price interval", n)
    p_value = _binomial_p_value(broken, fixed)
    odds_ratio = _odds_ratio(broken, fixed, confidence)
    return PairedTest(float(min(broken, fixed)), p_value, "exact McNemar", effect, odds_ratio)


def _odds_ratio(broken: int, fixed: int, confidence: float) -> Estimate:
    n = broken + fixed
    if n == 0:
        return without_interval(None, confidence, 0, "the models are right on the same items")
    # Clopper and Pearson's interval of the share that was broken, as odds.
    tail = (1 - confidence) / 2
    least = float(betaincinv(broken, fixed + 1, tail)) if broken else 0.0
    low = least / (1 - least)
    if fixed == 0:
        reason = f"it is infinite, since no item was fixed (lower bound {low:.3g})"
        return without_interval(None, confidence, n, reason)
    high = 1 / float(betaincinv(fixed, broken + 1, tail)) - 1
    return Estimate(broken / fixed, low, high, confidence, "exact conditional interval", n)


def _binomial_p_value(successes: int, failures: int) -> float:
    """Return the exact two-sided p-value of both outcomes being equally likely."""
    fewer, more = sorted((successes, failures))
    return 1.0 if more - fewer < 2 else 2 * float(betainc(more, fewer + 1, 0.5))


def sign_test(differences: ArrayLike, confidence: float = 0.95) -> PairedTest:
    """Test whether the median of paired differences is zero with the exact sign test.

    Parameters
    ----------
    differences : array-like of float
        Candidate minus baseline. The test drops zeros.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.

    Returns
    -------
    PairedTest
        `effect` is the median difference, `statistic` half the excess of positive over negative
        differences, and `smallest_p` the least p-value that so many differences allow.

    References
    ----------
    .. [1] Dixon, W. J. and Mood, A. M. (1946). The statistical sign test. Journal of the American
           Statistical Association, 41(236), 557-566.

    Examples
    --------
    >>> round(md.stats.sign_test([0.3, 1.2, 0.8, 0.5]).p_value, 3)
    0.125
    """
    values = numbers("differences", differences)
    above, below = int(np.sum(values > 0)), int(np.sum(values < 0))
    effect = _median(values, real_number("confidence", confidence))
    p_value, smallest = _binomial_p_value(above, below), _binomial_p_value(above + below, 0)
    return PairedTest((above - below) / 2, p_value, "exact sign test", effect, smallest_p=smallest)


def _median(values: Floats, confidence: float) -> Estimate:
    n, ordered, median = len(values), np.sort(values), float(np.median(values))
    rank = bisect_left(range(n), (1 - confidence) / 2, key=lambda k: float(bdtr(k, n, 0.5)))
    if rank == 0:
        reason = f"{n} values are too few for a {confidence * 100:g}% interval of their median"
        return without_interval(median, confidence, n, reason)
    low, high = float(ordered[rank - 1]), float(ordered[-rank])
    estimate = Estimate(median, low, high, confidence, "order-statistic interval of the median", n)
    if low == high:
        return replace(estimate, degenerate=True, reason="the middle values are equal")
    return estimate


def sign_flip_test(
    differences: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    confidence: float = 0.95,
    n_resamples: int = DEFAULT_RESAMPLES,
    random_state: int = DEFAULT_SEED,
) -> PairedTest:
    """Test whether the mean of paired differences is zero with a permutation test of their signs.

    It assumes that the differences are symmetric about zero if the models are equal.

    Parameters
    ----------
    differences : array-like of float
        Candidate minus baseline.
    groups : array-like, optional
        A label for each row. The signs of whole groups are then flipped.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.
    n_resamples : int, default 10000
        The number of resamples. The test is exact if there are no more patterns of signs.
    random_state : int, default 2026
        The seed of the resamples.

    Returns
    -------
    PairedTest
        `effect` is the mean difference, with a bootstrap interval.

    References
    ----------
    .. [1] Phipson, B. and Smyth, G. K. (2010). Permutation p-values should never be zero:
           calculating exact p-values when permutations are randomly drawn. Statistical Applications
           in Genetics and Molecular Biology, 9(1), Article 39.

    Examples
    --------
    >>> md.stats.sign_flip_test([0.3, 1.2, 0.8, 0.5, 0.9, 0.4]).p_value
    0.03125
    """
    values = numbers("differences", differences)
    resampler = make_resampler(len(values), groups, confidence, n_resamples, random_state)
    check_aligned(differences=differences, groups=groups)
    tally = resampler.units.tally(values)
    (p_value, method), effect = resampler.sign_flips([tally])[0], resampler.means([tally])[0]
    return PairedTest(effect.value, p_value, method, effect)


def corrected_t_test(
    differences: ArrayLike, n_train: float, n_test: float, confidence: float = 0.95
) -> PairedTest:
    """Test cross-validation differences with the corrected resampled t test.

    Parameters
    ----------
    differences : array-like of float
        The candidate's score minus the baseline's, in each of at least two folds.
    n_train, n_test : float
        The numbers of training and test rows within one fold.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.

    Returns
    -------
    PairedTest
        `effect` is the mean difference, as from `corrected_t_interval`.

    References
    ----------
    .. [1] Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine
           Learning, 52(3), 239-281.

    Examples
    --------
    >>> test = md.stats.corrected_t_test([0.02, 0.01, 0.03, 0.0, 0.04], n_train=80, n_test=20)
    >>> round(test.statistic, 2), round(test.p_value, 2)
    (1.89, 0.13)
    """
    return corrected_t("differences", differences, n_train, n_test, confidence)

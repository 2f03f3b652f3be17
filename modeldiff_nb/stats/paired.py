"""Tests of two models on the same items."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, betaincinv, ndtri

from .arrays import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    Floats,
    flags,
    numbers,
    real_number,
    same_index,
    same_length,
)
from .estimate import Estimate, PairedTest, without_interval
from .intervals import corrected_t, make_resampler


def mcnemar_test(
    baseline_correct: ArrayLike, candidate_correct: ArrayLike, confidence: float = 0.95
) -> PairedTest:
    """Return McNemar's exact test of two classifiers' accuracy on the same items.

    `effect` is the candidate's accuracy minus the baseline's. `odds_ratio` is the items that only
    the baseline got right over those that only the candidate did, with its exact interval.
    `statistic` is the smaller of those two counts.
    """
    before = flags("baseline_correct", baseline_correct)
    after = flags("candidate_correct", candidate_correct)
    same_length(baseline_correct=before, candidate_correct=after)
    same_index(baseline_correct=baseline_correct, candidate_correct=candidate_correct)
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
    margin = float(ndtri((1 + confidence) / 2)) * math.sqrt((lost + gained - centre**2) / (n + 2))
    bounds = max(-1.0, centre - margin), min(1.0, centre + margin)
    effect = Estimate((fixed - broken) / n, *bounds, confidence, "Bonett–Price interval", n)
    p_value = _fair_coin_p(broken, fixed)
    odds_ratio = _odds_ratio(broken, fixed, confidence)
    return PairedTest(float(min(broken, fixed)), p_value, "exact McNemar", effect, odds_ratio)


def _odds_ratio(broken: int, fixed: int, confidence: float) -> Estimate:
    n = broken + fixed
    if n == 0:
        return without_interval(None, confidence, 0, "the models are right on the same items")
    low = _least_odds(broken, fixed, confidence) if broken else 0.0
    if fixed == 0:
        reason = f"it is infinite, since no item was fixed (lower bound {low:.3g})"
        return without_interval(None, confidence, n, reason)
    high = 1 / _least_odds(fixed, broken, confidence)
    return Estimate(broken / fixed, low, high, confidence, "exact conditional interval", n)


def _least_odds(heads: int, tails: int, confidence: float) -> float:
    """Return Clopper and Pearson's lower bound, as odds."""
    rate = float(betaincinv(heads, tails + 1, (1 - confidence) / 2))
    return rate / (1 - rate)


def _fair_coin_p(heads: int, tails: int) -> float:
    return min(1.0, 2 * float(bdtr(min(heads, tails), heads + tails, 0.5)))


def sign_test(differences: ArrayLike, confidence: float = 0.95) -> PairedTest:
    """Return the exact sign test of paired differences. Zeros are dropped.

    `effect` is the median difference, `statistic` half the excess of positive over negative
    differences, and `smallest_p` the least p-value that so many differences allow.

    >>> sign_test([0.3, 1.2, 0.8, 0.5]).p_value
    0.125
    """
    values = numbers("differences", differences)
    above, below = int(np.sum(values > 0)), int(np.sum(values < 0))
    effect = _median(values, real_number("confidence", confidence))
    p_value, smallest = _fair_coin_p(above, below), _fair_coin_p(above + below, 0)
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
    """Test whether the mean of paired differences is zero, by flipping their signs.

    The test is exact where `n_resamples` can hold every pattern of signs. It assumes that the
    differences are symmetric if the models are equal. Whole `groups` are flipped where given.
    """
    values = numbers("differences", differences)
    same_index(differences=differences, groups=groups)
    resampler = make_resampler(len(values), groups, confidence, n_resamples, random_state)
    tally = resampler.units.tally(values)
    (p_value, method), effect = resampler.sign_flips([tally])[0], resampler.means([tally])[0]
    return PairedTest(effect.value, p_value, method, effect)


def corrected_t_test(
    differences: ArrayLike, n_train: float, n_test: float, confidence: float = 0.95
) -> PairedTest:
    """Return Nadeau and Bengio's corrected resampled t test of per-fold differences.

    `n_train` and `n_test` are the sizes within one fold.
    """
    return corrected_t("differences", differences, n_train, n_test, confidence)

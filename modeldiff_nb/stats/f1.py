"""Bootstrap intervals for F1.

F1 depends only on how many rows fall in each cell of the confusion table, so resampling rows is
the same as drawing those counts from a multinomial distribution, at any sample size.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .arrays import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    Floats,
    Ints,
    Mask,
    check_aligned,
    flags,
    stream,
)
from .estimate import Estimate, without_interval
from .intervals import make_resampler
from .resampling import Resampler
from .unseen import with_unseen

FEWEST_POSITIVES = 10


def f1_interval(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    stratified: bool = False,
    confidence: float = 0.95,
    n_resamples: int = DEFAULT_RESAMPLES,
    random_state: int = DEFAULT_SEED,
) -> Estimate:
    """Estimate the F1 score with a percentile bootstrap interval.

    Parameters
    ----------
    y, predicted : array-like of bool, or of 0 and 1
        Whether each row is positive, and whether it is predicted to be.
    stratified : bool, default False
        True resamples positives and negatives apart, for a test set whose class counts were fixed
        by design. It is too narrow for a population, whose base rate varies between samples.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.
    n_resamples : int, default 10000
        The number of resamples.
    random_state : int, default 2026
        The seed of the resamples.

    Returns
    -------
    Estimate
        It has no interval with fewer than 10 positives, or for a model without a mistake.

    References
    ----------
    .. [1] Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman & Hall.

    Examples
    --------
    >>> y = [1] * 50 + [0] * 50
    >>> predicted = [1] * 40 + [0] * 50 + [1] * 10
    >>> f1 = md.stats.f1_interval(y, predicted)
    >>> f1.value, round(f1.low, 1), round(f1.high, 1)
    (0.8, 0.7, 0.9)
    """
    positive, called = flags("y", y), flags("predicted", predicted)
    check_aligned(y=y, predicted=predicted)
    resampler = make_resampler(len(positive), None, confidence, n_resamples, random_state)
    return f1_estimate(positive, [called], resampler, stratified)


def f1_estimate(
    positive: Mask,
    models: Sequence[Mask],
    resampler: Resampler,
    stratified: bool = False,
    counts: Ints | None = None,
) -> Estimate:
    """Return one model's F1, or for two models the second's minus the first's.

    With `counts`, each entry stands for so many rows.
    """
    cell = positive.astype(np.uint8)
    for called in models:
        cell = 2 * cell + called
    table = np.bincount(cell, counts, 2 ** (len(models) + 1)).astype(np.int64).reshape(2, -1)
    n, confidence = int(table.sum()), resampler.confidence
    value = float(_f1_contrast(table[None])[0])
    if np.isnan(value):
        return without_interval(None, confidence, n, "no row is positive or called positive")
    if reason := why_no_f1_interval(positive, models, counts):
        return without_interval(value, confidence, n, reason)

    # Draw for one fixed order of two models, so that swapping them mirrors the interval exactly.
    swap = len(models) == 2 and table[:, 1].tolist() > table[:, 2].tolist()
    if swap:
        table = table[:, [0, 2, 1, 3]]
    rng, count = stream(resampler.seed, "f1"), resampler.n_resamples
    strata = table if stratified else table.reshape(1, -1)
    drawn = [rng.multinomial(s.sum(), s / max(s.sum(), 1), count) for s in strata]
    replicates = _f1_contrast(np.hstack(drawn).reshape(count, *table.shape))
    method = "percentile bootstrap over rows"
    if stratified:
        method = "class-stratified percentile bootstrap, for these class counts"
    estimate = resampler.percentile(value, -replicates if swap else replicates, n, method)
    # The slope of 2 × hits / (positives + calls) as one more positive row is missed.
    slope = 2 - value if len(models) == 1 else 2
    calls = min(int(np.sum(called if counts is None else counts[called])) for called in models)
    return with_unseen(estimate, slope / (table[1].sum() + calls))


def why_no_f1_interval(
    positive: Mask, models: Sequence[Mask], counts: Ints | None = None
) -> str | None:
    """Return why resampling would understate the uncertainty of F1, if it would."""
    count = np.count_nonzero(positive) if counts is None else counts[positive].sum()
    if count < FEWEST_POSITIVES:
        return f"an interval needs {FEWEST_POSITIVES} positive rows, and there are {count}"
    if all(np.array_equal(called, positive) for called in models):
        return "there is no mistake to resample"
    return None


def _f1_contrast(tables: np.ndarray) -> Floats:
    """Return F1, or its difference, for tables shaped (resample, true class, joint prediction)."""
    # Two models' joint predictions are ordered: neither positive, the second, the first, both.
    positive_columns = [[1]] if tables.shape[2] == 2 else [[2, 3], [1, 3]]
    scores = []
    for columns in positive_columns:
        false_positives, true_positives = tables[:, :, columns].sum(axis=2).T
        denominator = tables[:, 1].sum(axis=1) + true_positives + false_positives
        scores.append(2 * true_positives / np.where(denominator > 0, denominator, np.nan))
    contrast: Floats = scores[0] if len(scores) == 1 else scores[1] - scores[0]
    return contrast

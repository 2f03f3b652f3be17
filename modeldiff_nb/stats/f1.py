"""Bootstrap intervals for F1.

F1 depends only on how many rows fall in each cell of the confusion table, so resampling rows is
the same as drawing those counts from a multinomial distribution, at any sample size.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .arrays import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    Floats,
    Mask,
    flags,
    same_index,
    same_length,
    stream,
)
from .estimate import Estimate, without_interval
from .intervals import make_resampler
from .resampling import Resampler

FEWEST_POSITIVES = 10
FEW_IN_A_CELL = 10  # Hits, mistakes or disagreements: fewer resample too coarsely.


def f1_interval(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    stratified: bool = True,
    confidence: float = 0.95,
    n_resamples: int = DEFAULT_RESAMPLES,
    random_state: int = DEFAULT_SEED,
) -> Estimate:
    """Return F1 with a percentile bootstrap interval. Both arrays hold booleans, or 0 and 1.

    Positives and negatives are resampled apart, so the interval is for these class counts.
    `stratified=False` lets the base rate vary too, as it does between samples of a population.
    Fewer than 10 positives, or a model without a mistake, gives no interval.
    """
    positive, called = flags("y", y), flags("predicted", predicted)
    same_length(y=positive, predicted=called)
    same_index(y=y, predicted=predicted)
    resampler = make_resampler(len(positive), None, confidence, n_resamples, random_state)
    return f1_estimate(positive, [called], resampler, stratified)


def f1_estimate(
    positive: Mask, models: Sequence[Mask], resampler: Resampler, stratified: bool = True
) -> Estimate:
    """Return one model's F1, or for two models the second's minus the first's."""
    cell = positive.astype(np.uint8)
    for called in models:
        cell = 2 * cell + called
    table = np.bincount(cell, minlength=2 ** (len(models) + 1)).reshape(2, -1)
    n, confidence = len(positive), resampler.confidence
    value = float(_f1_contrast(table[None])[0])
    if np.isnan(value):
        return without_interval(None, confidence, n, "no row is positive or called positive")
    if reason := why_no_f1_interval(positive, models):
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
    if estimate.degenerate:
        return estimate
    return replace(estimate, caution=estimate.caution or _coarse_table(table))


def _coarse_table(table: np.ndarray) -> str | None:
    if table.shape[1] == 2:
        counts = {"mistakes": table[0, 1] + table[1, 0], "hits": table[1, 1]}
    else:
        counts = {"disagreements": table[:, 1:3].sum()}
    for name, count in counts.items():
        if count < FEW_IN_A_CELL:
            return f"with fewer than {FEW_IN_A_CELL} {name}, the interval may run narrow"
    return None


def why_no_f1_interval(positive: Mask, models: Sequence[Mask]) -> str | None:
    """Return why resampling would understate the uncertainty of F1, if it would."""
    if (count := np.count_nonzero(positive)) < FEWEST_POSITIVES:
        return f"an interval needs {FEWEST_POSITIVES} positive rows, and there are {count}"
    if all(np.array_equal(called, positive) for called in models):
        return "there is no mistake to resample"
    return None


def _f1_contrast(tables: np.ndarray) -> Floats:
    """`tables` is resamples by true class by the models' joint calls, read as binary digits."""
    calls = np.arange(tables.shape[2])
    scores = []
    for digit in reversed(range(len(calls).bit_length() - 1)):
        false_alarms, hits = tables[:, :, (calls >> digit & 1) == 1].sum(axis=2).T
        denominator = tables[:, 1].sum(axis=1) + hits + false_alarms
        scores.append(2 * hits / np.where(denominator > 0, denominator, np.nan))
    contrast: Floats = scores[0] if len(scores) == 1 else scores[1] - scores[0]
    return contrast

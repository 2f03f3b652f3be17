"""ROC AUC by way of DeLong's placement values."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .arrays import Floats, Ints, Mask, check_aligned, flags, numbers
from .draws import Draws
from .estimate import PairedTest, student_test, without_interval
from .unseen import FEW_EVENTS

# An AUC rests on its few worst-ranked rows. One that was not sampled is taken to be out of order
# with a quarter of the other class: halfway between a perfect ranking and chance.
UNSEEN_MISRANKING = 0.25


def placements(positive: Mask, scores: Floats, weights: Floats | None = None) -> Floats:
    """Return the share of the other class that each row is correctly ranked against.

    Ties count half. The AUC is the mean of these over either class.
    """
    return placements_by_rank(positive, dense_ranks(scores), weights)


def dense_ranks(scores: Floats) -> Ints:
    """Return each score's place among the distinct scores, from 0 up."""
    order = np.argsort(scores)
    ordered, ranks = scores.take(order), np.zeros(len(order), np.int32)
    ranks[order[1:]] = np.cumsum(ordered[1:] != ordered[:-1], dtype=np.int32)
    return ranks


def placements_by_rank(positive: Mask, ranks: Ints, weights: Floats | None) -> Floats:
    """Return `placements` from the scores' dense ranks."""
    # Row r of the table holds each class's weight below rank r, and so row r + 1 that up to it.
    cells = ranks.astype(np.intp)
    cells <<= 1
    cells += positive
    cells += 2
    table = np.bincount(cells, weights, 2 * int(ranks.max()) + 4).reshape(-1, 2)
    negatives, positives = np.cumsum(table, axis=0, out=table)[-1]
    cells ^= 1  # The other class.
    beaten = table.ravel().take(cells)
    cells -= 2
    beaten += table.ravel().take(cells)
    del cells, table
    placed: Floats = beaten / np.where(positive, 2 * negatives, -2 * positives)
    placed += ~positive
    return placed


def resampled_aucs(positive: Mask, scores: Floats, draws: Draws) -> Floats:
    """Return the AUC of each resample of rows: NaN where it holds one class only."""
    order, starts = _tied_runs(scores)
    positives, negatives = (
        np.add.reduceat(draws[:, order] * members[order], starts, axis=1, dtype=np.int32)
        for members in (positive, ~positive)
    )
    wins = np.sum(positives * (2 * np.cumsum(negatives, axis=1) - negatives), axis=1)
    pairs = 2 * positives.sum(axis=1) * negatives.sum(axis=1)
    aucs: Floats = wins / np.where(pairs > 0, pairs, np.nan)
    return aucs


def _tied_runs(scores: Floats) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(scores)
    ordered = scores[order]
    return order, np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


def delong_test(
    y: ArrayLike, baseline_scores: ArrayLike, candidate_scores: ArrayLike, confidence: float = 0.95
) -> PairedTest:
    """Compare two ROC AUCs on the same rows with DeLong's test.

    Parameters
    ----------
    y : array-like of bool, or of 0 and 1
        Whether each row is positive.
    baseline_scores, candidate_scores : array-like of float
        Scores that are higher for positive rows. They need not be probabilities.
    confidence : float, default 0.95
        The level of the interval, between 0 and 1.

    Returns
    -------
    PairedTest
        `effect` is the candidate's AUC minus the baseline's, with a normal interval, or Student's
        where a class has fewer than 10 rows.

    References
    ----------
    .. [1] DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988). Comparing the areas under
           two or more correlated receiver operating characteristic curves: a nonparametric
           approach. Biometrics, 44, 837-845.

    Examples
    --------
    >>> baseline, candidate, _, y = md.datasets.make_example(2000, bug=False)
    >>> test = md.stats.delong_test(y, baseline, candidate)
    >>> test.effect.low > 0, test.p_value < 0.001
    (True, True)
    """
    positive = flags("y", y)
    before = numbers("baseline_scores", baseline_scores)
    after = numbers("candidate_scores", candidate_scores)
    check_aligned(y=y, baseline_scores=baseline_scores, candidate_scores=candidate_scores)
    if positive.all() or not positive.any():
        raise InputError(
            "y holds one class only, so there is no AUC. Pass rows of both classes.", "y"
        )
    gaps = placements(positive, after) - placements(positive, before)
    return delong_from_gaps(positive, gaps, confidence)


def delong_from_gaps(positive: Mask, gaps: Floats, confidence: float) -> PairedTest:
    """Return DeLong's test from the differences of two models' placement values."""
    classes = gaps[positive], gaps[~positive]
    value, rarer = float(classes[0].mean()), min(map(len, classes))
    if rarer < 2:
        effect = without_interval(value, confidence, len(gaps), "it needs two rows of each class")
        return PairedTest(None, None, "DeLong", effect, note=effect.reason)
    error = math.sqrt(sum(members.var(ddof=1) / len(members) for members in classes))
    # A variance that comes from a handful of rows has only their degrees of freedom.
    df = rarer - 1 if rarer < FEW_EVENTS else math.inf
    return student_test(value, error, df, "DeLong", len(gaps), confidence)

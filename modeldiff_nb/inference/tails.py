"""Whether a claim about a mean delta could be undone by rows too rare to have been sampled."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ..data.predictions.scored import Scored
from ..doubts import Doubt
from ..metrics.rows import BINARY
from ..stats.arrays import Floats, Ints
from ..stats.unseen import FEW_EVENTS

_TAIL_ROWS = 20  # Enough to estimate a tail's index, and few enough to lie in the tail.
_MISS_CHANCE = 0.025  # One side of a 95% interval.
_FEWEST_ROWS = 100  # In fewer, any one row is a large part, and intervals allow for that.


def overall_tail_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield a doubt if a handful of rows decide every figure."""
    if not scored.pair.labelled:
        return
    if scored.spec.task == BINARY:
        counted = scored.y if scored.weights is None else scored.y[scored.weights > 0]
        sizes = np.bincount(counted, minlength=2)
        if (fewest := sizes.min()) < FEW_EVENTS:
            label = (scored.spec.labels or (0, 1))[sizes.argmin()]
            yield Doubt(
                "too_few_units",
                f"Only {fewest} of the rows have the label {label!r}. With fewer than "
                f"{FEW_EVENTS}, little can be said of how either model treats that class. Compare "
                "on more rows.",
                subject=f"rows with the label {label!r}",
            )
    elif scored.spec.is_regression and len(scored.y) >= _FEWEST_ROWS:
        shared = np.minimum(scored.baseline_loss, scored.candidate_loss)
        row = int(shared.argmax())
        if shared.min() >= 0 and shared[row] > 0.9 * shared.sum():
            yield Doubt(
                "heavy_tails",
                f"The row at position {row}, where y is {scored.y[row]:g}, holds over 90% of both "
                "models' loss. If that value stands for a missing one, drop the row.",
                subject="one extreme outcome",
            )


def tail_doubts(
    scored: Scored, rows: Ints, sign: int, claim: str, limit: float = 0, check_id: str | None = None
) -> Iterator[Doubt]:
    """Yield a doubt if the mean delta of `rows` is on the side `sign` of `limit` only by luck.

    A bootstrap knows only the rows that it was given. Where rare rows go far the other way, most
    samples hold too few of them, and the interval is then on the wrong side and narrow.
    """
    if scored.columns.denominator is not None:  # A score is bounded.
        return
    weights = 1.0 if scored.weights is None else scored.weights.take(rows)
    against = (limit - scored.delta.take(rows)) * (sign * weights)
    if 0 < -against.sum() < _extreme_row(against):
        yield Doubt(
            "heavy_tails",
            f"{claim} rests on how few extreme rows were sampled: one or two more could undo it. "
            "Compare on more rows, or on a loss that outliers move less.",
            check_id,
            subject="extreme rows",
        )


def _extreme_row(values: Floats) -> float:
    """Return how large the largest of so many values could plausibly have been.

    This is Weissman's (1978) extreme quantile, with Hill's (1975) estimate of the tail index.
    """
    k = min(_TAIL_ROWS, math.isqrt(len(values)))
    if len(values) < _FEWEST_ROWS or values.max() <= 0:
        return 0.0
    centre = np.median(values[:: 1 + len(values) // 10_000])
    threshold, *tail = np.partition(values, -k - 1)[-k - 1 :] - centre
    if threshold <= 0:  # Nearly all rows are alike, so there is no tail to extend.
        return 0.0
    index = min(float(np.mean(np.log(np.array(tail) / threshold))), 1.0)
    return float(threshold * (k / _MISS_CHANCE) ** index)

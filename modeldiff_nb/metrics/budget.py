"""The noise of a threshold that the rows themselves set, as a review budget does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..stats.arrays import Floats
from .columns import Columns, PairedColumns
from .rows import ModelRows, PairedRows

Losses = Callable[[ModelRows, Floats | None], Columns]


def with_moving_thresholds(
    columns: PairedColumns, pair: PairedRows, costs: Floats, losses: Losses
) -> PairedColumns:
    """Return all rows' columns as each model's loss plus each row's influence on it.

    On other rows the budget is the same, so one more flagged row pushes out one at the threshold.
    Its influence is thus its own less that row's, as for any statistic above a sample quantile.
    `costs` is what each row takes of the budget. Both losses stay exact.
    """
    weights = np.ones(len(costs)) if pair.weights is None else pair.weights
    counted = np.ones(len(costs)) if columns.denominator is None else columns.denominator
    if not (total := float(np.sum(counted * weights))):
        return columns
    even = np.full(len(costs), total / weights.sum())

    def expanded(model: ModelRows, numerator: Floats) -> Floats:
        flags = model.predicted_labels
        spent = costs * (flags - np.average(flags, weights=costs))
        pushed_out = total * _slope(model, pair.weights, costs, losses) * spent
        loss = np.sum(numerator * weights) / total
        own = numerator + loss * (even - counted)
        return np.asarray(own - pushed_out / np.where(weights > 0, weights, 1))

    return replace(
        columns,
        baseline=expanded(pair.baseline, columns.baseline),
        candidate=expanded(pair.candidate, columns.candidate),
        denominator=even,
    )


def _slope(model: ModelRows, weights: Floats | None, costs: Floats, losses: Losses) -> float:
    """Return what one more unit of budget adds to the loss, from the rows near the threshold."""
    scores, flags = model.predictions[costs > 0], model.predicted_labels
    flagged = int(np.count_nonzero(flags[costs > 0]))
    reach = int(flagged ** (2 / 3))  # The rate of Hall and Sheather (1988) for such a window.
    places = np.clip(
        [len(scores) - flagged - reach, len(scores) - flagged + reach], 0, len(scores) - 1
    )
    low, high = np.partition(scores, places)[places]
    more, fewer = model.predictions >= low, model.predictions > high
    fewer = fewer if costs[fewer].any() else flags  # Without flags there is no precision.
    wide, narrow = (
        losses(replace(model, flags=each), weights).loss(weights) or 0 for each in (more, fewer)
    )
    width = costs[more].sum() - costs[fewer].sum()
    return float((wide - narrow) / width) if width > 0 else 0.0

"""Without outcomes: whether the predictions moved everywhere, further than retraining takes them.

Regions are judged against the usual move, which says nothing where every row is broken. Two sound
models of one outcome agree in their mean, in their scale and roughly in their order.
"""

from __future__ import annotations

import math

import numpy as np

from ...data.predictions.scored import Scored
from ...data.units.splits import FEW_ROWS
from ...doubts import CLEAR_Z
from ...metrics.rows import CLASSIFICATION
from ...stats.arrays import Ints, thinned

_MEAN_SHIFT = 0.25  # A change of mean counts from this share of the predictions' mean size.
_RESCALED = 1.5  # Regressed on the other, neither of two calibrated models has a slope above 1.
_CONCORDANCE = 0.4  # Below this, agreement is poor by the usual rules of thumb.


def have_all_moved(scored: Scored, rows: Ints) -> bool:
    """Return whether these rows' predictions changed in mean or scale, or lost their order."""
    if scored.weights is not None:
        rows = rows[scored.weights[rows] > 0]
    rows = thinned(rows)
    if len(rows) < FEW_ROWS:
        return False
    pair = [p[rows].reshape(len(rows), -1) for p in (scored.baseline, scored.candidate)]
    if scored.metric.uses_threshold:  # Only the decisions matter.
        classes = np.eye(scored.pair.baseline.class_count)
        pair = [classes[labels[rows].astype(np.intp)] for labels in scored.predicted_labels]
    before, after = (np.clip(p, *np.quantile(p, [0.001, 0.999], axis=0)) for p in pair)
    error, moves = CLEAR_Z / math.sqrt(len(rows)), after - before
    gap, size = moves.mean(axis=0), np.abs(before).mean(axis=0)
    if scored.spec.task in CLASSIFICATION:
        size = np.minimum(size, 1 - size)
    if (np.abs(gap) - error * moves.std(axis=0)).sum() > _MEAN_SHIFT * size.sum():
        return True
    first, second = (float(values.var(axis=0).sum()) for values in (before, after))
    if not np.ptp(before, axis=0).any():  # A constant baseline has no order or scale to keep.
        return False
    covariance = float(((before - before.mean(axis=0)) * after).mean(axis=0).sum())
    concordance = 2 * covariance / (first + second + np.square(gap).sum())  # Lin (1989).
    slope = covariance / min(first, second or first)
    return bool(concordance < _CONCORDANCE - error or slope > _RESCALED + error)

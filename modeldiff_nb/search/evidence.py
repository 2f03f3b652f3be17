"""What the discovery rows say about a set of rows: is it harmed, and is it like a known cause?"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..stats.arrays import Floats, Ints, Mask
from ..stats.resampling import FEWEST_UNITS

_TAIL = 0.001
_CELL_QUANTILES = (0.01, 0.04, 0.12, 0.3, 0.5, 0.7, 0.88, 0.96, 0.99)
_SIDE = len(_CELL_QUANTILES) + 3  # Two more edges set exact zeros apart.
_DELTA_CELL, _SHIFT_CELL = np.divmod(np.arange(_SIDE**2), _SIDE)
# Ways to merge cells: few rows can only fill a coarse table.
_TABLES = (
    _DELTA_CELL,
    _SHIFT_CELL,
    _DELTA_CELL // 3 * _SIDE + _SHIFT_CELL // 2,
    _DELTA_CELL * _SIDE + _SHIFT_CELL,
)


@dataclass(frozen=True)
class Evidence:
    """The discovery rows' outcomes, on a scale on which the typical loss is 1.

    `level` is both models' loss together. `softened` is the delta, `shift` the prediction's move
    and `movement` its size, all on log scales, so that a few extreme rows do not decide.
    `cells` places each row in a table of its delta by its prediction's signed shift.
    `units` is each row's group or time block, where rows are not independent.
    """

    delta: Floats
    level: Floats
    softened: Floats
    shift: Floats
    movement: Floats
    cells: np.ndarray
    weights: Floats | None
    units: Ints | None

    def clipped(self, scope: Mask) -> Floats:
        """Return the deltas with the scope's extreme tails pulled in, so no outlier is chased."""
        changed = self.delta.compress(scope & (self.delta != 0))
        if not (tail := int(_TAIL * len(changed))):
            return self.delta
        changed.partition(tail)  # One end at a time is several times quicker than both at once.
        low = min(changed[tail], 0)
        changed.partition(-tail - 1)
        return np.clip(self.delta, low, max(changed[-tail - 1], 0))

    def mean(self, values: Floats, mask: Mask) -> float:
        """Return the weighted mean of `values` over some rows, or 0 if there are none."""
        weights = None if self.weights is None else self.weights.compress(mask)
        return float(np.average(values.compress(mask), weights=weights)) if mask.any() else 0.0

    def z(self, values: Floats, these: Mask, those: Mask | None = None) -> float:
        """Return the z-score of the mean over `these` rows against that over `those`, or zero."""
        sides = [np.flatnonzero(mask) for mask in (these, those) if mask is not None]
        if min(map(len, sides)) < FEWEST_UNITS:
            return 0.0
        gap, variance, by_unit = 0.0, 0.0, np.zeros(1)
        for sign, rows in zip((1, -1), sides, strict=False):
            chosen = values.take(rows)
            weights = None if self.weights is None else self.weights.take(rows)
            mean = np.average(chosen, weights=weights)
            chosen -= mean
            chosen *= 1 / len(rows) if weights is None else weights / weights.sum()
            gap, variance = gap + sign * mean, variance + np.einsum("i,i", chosen, chosen)
            if self.units is not None:
                count = self.units.max() + 1
                by_unit = by_unit + sign * np.bincount(self.units.take(rows), chosen, count)
        # However alike a few rows are, their z-score stays below their count.
        variance = max(variance, np.square(by_unit).sum()) + (gap / min(map(len, sides))) ** 2
        return float(gap / math.sqrt(variance + 1e-18))

    def likeness(self, inside: Mask, scope: Mask) -> Floats:
        """Return each row's log-likelihood ratio of being like the `inside` rows, not the rest.

        A cause moves predictions in its own way, which marks its rows far more sharply than their
        noisy losses do. Each row is left out of its own count, so a rule cannot confirm itself.
        """
        keys = self.cells + np.uint16(_SIDE**2) * inside
        counts = np.bincount(keys.compress(scope), minlength=2 * _SIDE**2).reshape(2, -1)
        ratios = [_log_ratios(counts, merged) for merged in _TABLES]
        best: Floats = max(ratios, key=lambda ratio: np.sum(ratio[1] * counts[1]))
        return np.asarray(best.take(keys))


def _log_ratios(counts: Ints, merged: Ints) -> Floats:
    """Return each cell's log ratio for a row that is outside (row 0) or inside (row 1)."""
    outside, inside = (np.bincount(merged, side).astype(np.float64) for side in counts)
    common = (outside + inside + 0.5) / (outside + inside + 0.5).sum()
    prior = np.count_nonzero(outside + inside)

    def share(side: Floats, left_out: int) -> Floats:
        return np.asarray(
            (np.maximum(side - left_out, 0) + prior * common) / (side.sum() - left_out + prior)
        )

    ratios = [share(inside, 0) / share(outside, 1), share(inside, 1) / share(outside, 0)]
    return np.log(ratios)[:, merged]


def gather(
    before: Floats,
    after: Floats,
    shift: Floats,
    weights: Floats | None,
    units: Ints | None,
    sample: Ints,
) -> Evidence:
    """Return the evidence in two models' losses and the `shift` between their predictions."""
    level = np.abs(before) + np.abs(after)
    scale = level.mean() or 1.0
    delta = (after - before) / scale
    shift = shift / _typical(shift[sample])
    movement = np.log(np.abs(shift) + 0.3)
    cells = _coarse(delta, sample) * np.uint16(_SIDE) + _coarse(shift, sample)
    softened = np.arcsinh(delta / _typical(delta[sample]))
    return Evidence(
        delta, level / scale, softened, np.arcsinh(shift), movement, cells, weights, units
    )


def _typical(values: Floats) -> float:
    return float(np.median(np.abs(values[values != 0]))) if values.any() else 1.0


def _coarse(values: Floats, sample: Ints) -> np.ndarray:
    """Return which of _SIDE bins each value is in. Negating the values reverses the bins."""
    codes = np.zeros(len(values), np.uint16)
    typical = values[sample]
    hair = 1e-9 * np.abs(typical).mean()
    for edge in (*np.quantile(typical, _CELL_QUANTILES), -hair, hair):
        codes += values >= edge if edge < 0 or (edge == 0 and np.signbit(edge)) else values > edge
    return codes

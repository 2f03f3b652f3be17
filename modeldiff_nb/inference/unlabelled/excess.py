"""Without outcomes: by how much each row's prediction moved more than is usual."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import add

import numpy as np

from ...data.predictions.scored import Scored
from ...metrics.columns import PairedColumns
from ...metrics.families.movement import Movement
from ...metrics.rows import CLASSIFICATION, ModelRows, PairedRows
from ...stats.arrays import Floats, Ints, thinned
from .movement import HIGH_RATE

_BINS = 10
_POWERS = np.linspace(0, 1, 11)

Distance = Callable[[ModelRows, ModelRows], Floats]


class _Excess(Movement):
    def paired_columns(self, pair: PairedRows) -> PairedColumns:
        excess = self.distance(*pair.models)
        ones = np.zeros_like(excess) + 1  # The search weighs a delta against the baseline's loss.
        return PairedColumns(ones, ones + excess)


def excess_metric(scored: Scored, metric: Movement, rows: Ints) -> Movement:
    """Return a metric that is positive only on rows which moved more than is usual.

    What is usual is learnt from these `rows`. The search and its tests then run on that metric:
    the log of a move over the usual one, or a flip less a rate well above the usual one.
    """
    rows = thinned(rows)
    if metric.is_rate:
        rate = scored.delta[rows].mean()
        high_rate = min(HIGH_RATE * rate, (1 + rate) / 2)

        def excess(baseline: ModelRows, candidate: ModelRows) -> Floats:
            return metric.distance(baseline, candidate) - float(high_rate)

    else:
        scale = _natural_scale(scored, rows)
        moves = scored.delta[rows] / scale(*scored.pair.take(rows).models)
        # Keeps the logarithm finite where nothing moved. Perhaps only later rows did.
        floor = 0.1 * (moves.mean() or scored.delta.mean()) or 1.0
        usual = np.median(moves) + 2 * floor

        def excess(baseline: ModelRows, candidate: ModelRows) -> Floats:
            move = metric.distance(baseline, candidate) / scale(baseline, candidate)
            return np.log((move + floor) / usual)

    return replace(_Excess(**vars(metric)), name=f"excess_{metric.name}", distance=excess)


def with_excess(scored: Scored, metric: Movement) -> Scored:
    """Return the rows with their excess as the delta."""
    return scored.with_columns(metric.paired_columns(scored.pair), tested_by=metric)


def _natural_scale(scored: Scored, rows: Ints) -> Distance:
    """Return how far each prediction would move, up to a factor, if all moved alike.

    A change may add to values or multiply them, and may act on probabilities or on log-odds. Any
    fit is also less sure far from the middle of its data. Powers from 0 to 1 of the `_sizes` span
    all of those, and leave any steeper pattern in view. They are fitted to bins' medians by least
    absolute deviations.
    """
    task, quartiles = scored.spec.task, np.quantile(scored.baseline[rows], [0.25, 0.5, 0.75])
    before = _sizes(scored.baseline[rows], task, quartiles)
    floors = [max(1e-3 * size.mean(), 1e-300) for size in before]
    logs = np.log(np.column_stack(before) + floors)
    bins = np.array_split(np.argsort(logs[:, 0], kind="stable"), min(_BINS, len(rows)))
    sizes = np.array([np.median(logs[own], axis=0) for own in bins])
    moves = np.array([np.median(scored.delta[rows[own]]) for own in bins])
    best = np.zeros(len(floors))
    if np.count_nonzero(moves) >= 2:
        powers = np.array(list(product(_POWERS, repeat=len(floors))))
        # A steady move at the ends is no noise of the fit, but a cap or a wrong scale.
        if task not in CLASSIFICATION and _move_steadily(scored, rows[bins[0]], rows[bins[-1]]):
            powers = powers[powers[:, 1] == 0]
        residuals = np.log(moves[moves > 0]) - powers @ sizes[moves > 0].T
        misfit = np.abs(residuals - np.median(residuals, axis=1, keepdims=True)).sum(axis=1)
        best = powers[misfit.round(6).argmin()]

    def scale(baseline: ModelRows, candidate: ModelRows) -> Floats:
        # A move is measured halfway along, or any step away from near zero would look vast.
        halfway = _sizes((baseline.predictions + candidate.predictions) / 2, task, quartiles)
        terms = zip(best, halfway, floors, strict=True)
        return np.exp(reduce(add, (power * np.log(size + floor) for power, size, floor in terms)))

    return scale


def _move_steadily(scored: Scored, *parts: Ints) -> bool:
    """Return whether under half of the movement cancels out within these sets of rows."""
    shifts = [scored.candidate[rows] - scored.baseline[rows] for rows in parts]
    return bool(2 * sum(abs(part.sum()) for part in shifts) > np.abs(np.concatenate(shifts)).sum())


def _sizes(predictions: Floats, task: str, quartiles: Floats) -> list[Floats]:
    """Return how far values lie from zero and from the middle, or probabilities from 0 and 1."""
    if task not in CLASSIFICATION:
        low, middle, high = quartiles.tolist()
        return [np.abs(predictions), np.abs(predictions - middle) + (high - low) / 2]
    top = predictions if predictions.ndim == 1 else predictions.max(axis=1)
    return [top, np.abs(1 - top)]

"""Without outcomes: which rows' predictions moved much more than is usual, and which way."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import product

import numpy as np

from ..data.scored import Scored
from ..metrics.base import Metric
from ..metrics.columns import PairedColumns
from ..metrics.rows import BINARY, MULTICLASS
from ..stats.arrays import Floats, Ints
from .describing import Describer
from .result import Flip, RegionResult

# A finding's typical move is `MUCH_MORE` times the usual one if it holds up to `SMALL_SHARE` of
# the rows. Less is asked of a broader one, down to `CLEARLY_MORE` times.
MUCH_MORE, CLEARLY_MORE, SMALL_SHARE = 2.5, 1.5, 0.02
_BINS, _SAMPLED_ROWS, _MOST_FLIPS = 10, 20_000, 6
_POWERS = np.linspace(0, 1, 11)


def with_excess_movement(scored: Scored, rows: Ints) -> Scored:
    """Return the rows with a delta that is positive only where they moved more than is usual.

    What is usual is learnt from these `rows`. The search and its tests then run on that delta:
    the log of a move over the usual one, or a flip less a rate well above the usual one.
    """
    moves, rows = scored.delta, rows[:: 1 + len(rows) // _SAMPLED_ROWS]
    if scored.metric.uses_threshold:
        excess = moves - min(MUCH_MORE * moves[rows].mean(), (1 + moves[rows].mean()) / 2)
    else:
        moves = moves / _natural_scale(scored, rows)
        floor = 0.1 * moves[rows].mean() or 1.0  # Keeps the logarithm finite where nothing moved.
        excess = np.log((moves + floor) / (np.median(moves[rows]) + 2 * floor))
    ones = np.ones(len(excess))
    return replace(scored, columns=PairedColumns(ones, ones + excess))


def _natural_scale(scored: Scored, rows: Ints) -> Floats:
    """Return how far each prediction would move, up to a factor, if all moved alike.

    A change may add to values or multiply them, and may act on probabilities or on log-odds.
    Powers from 0 to 1 of a value's size, or of p and 1 − p, span all of those, and leave any
    steeper pattern in view. The powers are fitted to bins' medians by least absolute deviations.
    """
    before = _log_sizes(scored.baseline[rows], scored)
    order = np.argsort(before[:, 0], kind="stable")
    bins = np.array_split(order, min(_BINS, len(rows)))
    sizes = np.array([np.median(before[own], axis=0) for own in bins])
    moves = np.array([np.median(scored.delta[rows[own]]) for own in bins])
    if np.count_nonzero(moves) < 2:
        return np.ones(len(scored.delta))
    powers = np.array(list(product(_POWERS, repeat=sizes.shape[1])))
    residuals = np.log(moves[moves > 0]) - powers @ sizes[moves > 0].T
    misfit = np.abs(residuals - np.median(residuals, axis=1, keepdims=True)).sum(axis=1)
    # A move is measured halfway along, or any step away from near zero would look vast.
    halfway = _log_sizes((scored.baseline + scored.candidate) / 2, scored)
    return np.asarray(np.exp(halfway @ powers[misfit.round(6).argmin()]))


def _log_sizes(predictions: Floats, scored: Scored) -> Floats:
    """Return the log of each prediction's distance from each end of its range, a column an end."""
    sizes = np.abs(predictions)[:, None]
    if scored.spec.task in (BINARY, MULTICLASS):
        top = predictions if predictions.ndim == 1 else predictions.max(axis=1)
        sizes = np.column_stack([top, np.abs(1 - top)])
    return np.asarray(np.log(sizes + np.maximum(1e-3 * sizes.mean(axis=0), 1e-300)))


def stands_out(judged: RegionResult, metric: Metric, clearly: bool = False) -> bool:
    """Return whether a region's excess, or with `clearly` its whole interval, is worth a finding.

    Any two fits differ most where they had few rows to learn from, as one over the root of their
    number. So a small region must move further than a broad one.
    """
    own = judged.outside or judged.validation
    excess = own.delta.low if clearly else own.delta.value
    if excess is None:
        return not clearly
    if metric.uses_threshold:
        return True
    factor = 1 + (MUCH_MORE - 1) * math.sqrt(SMALL_SHARE / max(own.share, SMALL_SHARE))
    return excess > math.log(max(factor, CLEARLY_MORE))


def as_movement(judged: RegionResult, describer: Describer) -> RegionResult:
    """Return a region that was judged on its excess with its own movement as its figures."""
    (region,) = describer.in_full([judged.conditions], "exploratory")
    metric = describer.sample.scored.metric
    significant = (
        judged.significant and judged.sign > 0 and stands_out(judged, metric, clearly=True)
    )
    rows = describer.sample.positions(np.flatnonzero(describer.sample.members(region.conditions)))
    note = "it did not clearly move much more than the other rows"
    return replace(
        describer.with_metrics(region),
        origin=judged.origin,
        direction="regression",
        name=judged.name,
        p_value=judged.p_value,
        q_value=judged.q_value,
        test_method=judged.test_method,
        significant=significant,
        note=None if significant else note,
        flips=flips(describer.sample.scored, rows),
        hot_spots=tuple(describer.briefly(s.conditions, "hot_spot") for s in judged.hot_spots),
        alternatives=tuple(
            replace(describer.briefly(other.conditions, "alternative"), overlap=other.overlap)
            for other in judged.alternatives
        ),
    )


def flips(scored: Scored, rows: Ints | slice) -> tuple[Flip, ...]:
    """Return the most common changes of decision among some rows: for two classes, both."""
    if not (labels := scored.spec.labels):
        return ()
    before, after = (each[rows].astype(np.intp) for each in scored.predicted_labels)
    counts = np.bincount(before * len(labels) + after, minlength=len(labels) ** 2)
    cells = [
        divmod(int(cell), len(labels))
        for cell in np.argsort(-counts, kind="stable")[: len(labels) + _MOST_FLIPS]
    ]
    changes = [
        Flip(labels[i], labels[j], int(counts[i * len(labels) + j])) for i, j in cells if i != j
    ]
    return tuple(flip for flip in changes[:_MOST_FLIPS] if flip.rows or len(labels) == 2)

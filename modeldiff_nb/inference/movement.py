"""Without outcomes: which rows' predictions moved much more than is usual, and which way."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..data.scored import Scored
from ..metrics.columns import PairedColumns
from ..metrics.rows import BINARY, MULTICLASS
from ..stats.arrays import Floats, Ints
from .describing import Describer
from .result import Flip, RegionResult

MUCH_MORE = 2.5  # A finding's typical move is at least this many times the usual one.
_BINS, _SAMPLED_ROWS, _MOST_FLIPS = 10, 20_000, 6


def with_excess_movement(scored: Scored, rows: Ints) -> Scored:
    """Return the rows with a delta that is positive only where they moved much more than usual.

    What is usual is learnt from these `rows`. The search and its tests then run on that delta.
    """
    moves, rows = scored.delta, rows[:: 1 + len(rows) // _SAMPLED_ROWS]
    if scored.metric.uses_threshold:
        excess = moves - min(MUCH_MORE * moves[rows].mean(), (1 + moves[rows].mean()) / 2)
    else:
        moves = moves / _natural_scale(scored, rows)
        floor = 0.1 * moves[rows].mean() or 1.0  # Keeps the logarithm finite where nothing moved.
        excess = np.log((moves + floor) / (MUCH_MORE * np.median(moves[rows]) + 2 * floor))
    ones = np.ones(len(excess))
    return replace(scored, columns=PairedColumns(ones, ones + excess))


def _natural_scale(scored: Scored, rows: Ints) -> Floats:
    """Return how far each prediction would move, up to a factor, if all moved alike.

    A change may add to values or multiply them, and may act on probabilities or on log-odds. A
    power from 0 to 1 of the prediction's size spans both, and leaves any steeper pattern in view.
    """
    before = scored.baseline
    size = np.abs(before)
    if scored.spec.task in (BINARY, MULTICLASS):
        top = before if before.ndim == 1 else before.max(axis=1)
        size = top * (1 - top)
    size = size + (1e-3 * size[rows].mean() or 1.0)
    bins = np.array_split(rows[np.argsort(size[rows], kind="stable")], min(_BINS, len(rows)))
    medians = np.array([(np.median(size[own]), np.median(scored.delta[own])) for own in bins])
    sizes, moves = np.log(medians[medians[:, 1] > 0]).T
    first, second = np.nonzero(np.subtract.outer(sizes, sizes) > 0.01)
    if not len(first):
        return np.ones(len(size))
    slope = np.median((moves[first] - moves[second]) / (sizes[first] - sizes[second]))  # Theil–Sen.
    return np.asarray(size ** np.clip(slope, 0, 1))


def as_movement(judged: RegionResult, describer: Describer) -> RegionResult:
    """Return a region that was judged on its excess with its own movement as its figures."""
    (region,) = describer.in_full([judged.conditions], "exploratory")
    significant = judged.significant and judged.sign > 0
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

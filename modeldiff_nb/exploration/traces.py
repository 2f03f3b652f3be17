"""What both models predict, beside the outcome, along a feature or over time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..data.predictions.scored import Scored
from ..metrics.rows import PRECOMPUTED, weighted
from ..stats.arrays import Ints

_MOST_TIMES = 120  # About one for every three pixels of a chart.


@dataclass(frozen=True)
class Trace:
    """Weighted means at each of some places. Without labels, there is no `outcome`."""

    places: list[str]
    baseline: list[float]
    candidate: list[float]
    outcome: list[float]


def can_trace(scored: Scored) -> bool:
    """Return whether each model predicts one number a row."""
    return scored.spec.task != PRECOMPUTED and scored.pair.baseline.predictions.ndim == 1


def trace(scored: Scored, rows: Ints, places: Ints, names: list[str]) -> Trace:
    """Return the means of some rows, each of which has its place among the `names`."""
    weights = None if scored.weights is None else scored.weights.take(rows)
    totals = np.bincount(places, weights)
    used = np.flatnonzero(totals)
    columns = [model.predictions for model in scored.pair.models]
    columns += [scored.y] if scored.pair.labelled else []
    baseline, candidate, *outcome = (
        (np.bincount(places, weighted(column.take(rows), weights))[used] / totals[used]).tolist()
        for column in columns
    )
    return Trace([names[i] for i in used], baseline, candidate, outcome[0] if outcome else [])


def trace_over_time(scored: Scored, rows: Ints) -> Trace | None:
    """Return the means at each time, or over equal runs of times where there are many."""
    if (timeline := scored.dependence.timeline) is None or not len(rows):
        return None
    times, places = np.unique(timeline.ranks.take(rows), return_inverse=True)
    run = -(-len(times) // _MOST_TIMES)
    return trace(scored, rows, places // run, [str(timeline.label(t)) for t in times[::run]])

"""What both models predict, beside the outcome, along a feature or over time."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data.predictions.scored import Scored
from ..inference.sample import Sample
from ..metrics.rows import PRECOMPUTED, weighted
from ..stats.arrays import Ints
from .profiles import Profiler

_MOST_TIMES = 120  # About one for every three pixels of a chart.
_MOST_LEVELS = 5  # Whose names fit side by side.


@dataclass(frozen=True)
class Trace:
    """Weighted means at each of some places. Without labels, there is no `outcome`."""

    along: str
    ordered: bool
    places: list[str]
    baseline: list[float]
    candidate: list[float]
    outcome: list[float]


def can_trace(scored: Scored) -> bool:
    """Return whether each model predicts one number a row."""
    return scored.spec.task != PRECOMPUTED and scored.pair.baseline.predictions.ndim == 1


def trace_along(sample: Sample, rows: Ints, feature: str) -> Trace | None:
    """Return some rows' means in each of a feature's bars, or in its commonest levels."""
    if not len(rows):
        return None
    scale = Profiler(replace(sample, rows=rows)).scale(feature)
    ordered = scale.column.ordered
    kept = scale.bar_of_row < (len(scale.labels) - 1 if ordered else _MOST_LEVELS)
    means = _means(sample.scored, rows[kept], scale.bar_of_row[kept], scale.labels)
    return Trace(feature, ordered, *means) if kept.any() else None


def trace_over_time(scored: Scored, rows: Ints) -> Trace | None:
    """Return the means at each time, or over equal runs of times where there are many."""
    if (timeline := scored.dependence.timeline) is None or not len(rows):
        return None
    times, places = np.unique(timeline.ranks.take(rows), return_inverse=True)
    run = math.ceil(len(times) / _MOST_TIMES)
    names = [str(timeline.label(time)) for time in times[::run]]
    return Trace("time", True, *_means(scored, rows, places // run, names))


def _means(
    scored: Scored, rows: Ints, places: Ints, names: list[str]
) -> tuple[list[str], list[float], list[float], list[float]]:
    """Return the names of the places that hold any weight, and each of the means there."""
    weights = None if scored.weights is None else scored.weights.take(rows)
    totals = np.bincount(places, weights)
    used = np.flatnonzero(totals)

    def means(column: Any) -> list[float]:
        sums = np.bincount(places, weighted(column.take(rows), weights))
        return [float(mean) for mean in sums[used] / totals[used]]

    baseline, candidate = (means(model.predictions) for model in scored.pair.models)
    outcome = means(scored.y) if scored.pair.labelled else []
    return [names[i] for i in used], baseline, candidate, outcome

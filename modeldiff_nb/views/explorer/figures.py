"""Metrics and their figures as the front end's payload."""

from __future__ import annotations

import math
from typing import Any

from ...inference.measurable import Measure
from ...metrics.base import Metric
from ...metrics.catalog import TABLE_METRICS
from ...metrics.estimation import MetricComparison
from ...stats.estimate import Estimate
from ..figures import from_to
from ..formats.numbers import capitalised, interval, percent_and_ends, point
from ..methods import method_of
from . import payload

_TONES: dict[int, Any] = {1: "worse", -1: "better", 0: "neutral"}


def pack_metric(metric: Metric) -> payload.Metric:
    least, most = (end if math.isfinite(end) else None for end in metric.limits)
    return payload.Metric(
        name=metric.name,
        rows=metric.rows,
        label=metric.label,
        greater_is_better=metric.greater_is_better,
        is_rate=metric.is_rate,
        is_movement=metric.is_movement,
        least=least,
        most=most,
    )


def pack_bounds(estimate: Estimate) -> payload.Bounds:
    return payload.Bounds(estimate.value, estimate.low, estimate.high, estimate.degenerate)


def pack_interval(estimate: Estimate) -> payload.Interval:
    method = "; ".join(filter(None, [method_of(estimate), estimate.reason, estimate.caution]))
    return payload.Interval(
        estimate.value, estimate.low, estimate.high, estimate.degenerate, method
    )


def pack_difference(
    before: float | None, after: float | None, change: Estimate, metric: Metric
) -> payload.Difference:
    """Return a `change` in the figure that people know, with that figure `before` and `after`."""
    if metric.is_movement:
        in_units = point(change), interval(change)
        size, ends = percent_and_ends(change) if metric.is_rate else in_units
        return _difference(change, size, "moved", [ends])
    worse = -change.sign if metric.greater_is_better else change.sign
    return _difference(change, from_to(before, after, metric.is_rate), _TONES[worse])


def pack_delta(baseline_loss: float | None, delta: Estimate, metric: Metric) -> payload.Difference:
    """Return a difference in loss as one in the figure that people know."""
    loss = baseline_loss or 0
    before, after = metric.figure(loss), metric.figure(loss + (delta.value or 0))
    return pack_difference(before, after, metric.figure_change(delta), metric)


def pack_figures(measure: Measure, metric: Metric) -> payload.Figures:
    adds = measure.contribution
    return payload.Figures(
        rows=measure.rows,
        share=measure.share,
        change=pack_delta(measure.baseline_loss, measure.delta, metric),
        contribution=0.0 - adds if metric.greater_is_better else adds,
        broken=measure.broken,
        fixed=measure.fixed,
    )


def pack_metric_row(row: MetricComparison, chosen: Metric) -> payload.MetricRow:
    label, known = capitalised(row.label), TABLE_METRICS.get(row.name.partition(":")[0])
    if isinstance(known, Metric) and known.is_movement:
        size = pack_difference(None, None, row.difference, known)
        return payload.MetricRow(label, None, None, size, None, None, None)
    figures = from_to(row.baseline.value, row.candidate.value, known is not None and known.is_rate)
    return payload.MetricRow(
        label=label,
        baseline=pack_interval(row.baseline),
        candidate=pack_interval(row.candidate),
        difference=_difference(row.difference, figures, "neutral"),
        ideal=row.ideal if not chosen.is_movement else None,
        p_value=row.p_value,
        verdict=None if chosen.is_movement else row.verdict,
    )


def _difference(
    change: Estimate, figures: str, tone: Any, details: list[str] | None = None
) -> payload.Difference:
    details = details or [point(change, signed=True), f"({interval(change, signed=True)})"]
    if change.value is None:
        figures = (change.reason or "undefined") if change.n else "no rows"
        details, tone = [], "neutral"
    method = pack_interval(change).method
    return payload.Difference(
        change.value, change.low, change.high, change.degenerate, method, figures, details, tone
    )

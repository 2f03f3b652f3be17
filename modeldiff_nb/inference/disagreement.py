"""Metrics that contradict the chosen one."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from ..doubts import CLEAR_Z, Doubt
from ..metrics.catalog import TABLE_METRICS
from ..metrics.estimation import MetricComparison
from ..stats.estimate import z_multiplier

_MATERIAL = 0.02  # A metric that worsens by a smaller share than this is no reason to stop.
# Any two models trade a little precision for recall at a fixed threshold, which F1 nets out.
_TRADED_POINTS, _TRADED_SHARE = 0.05, 0.1
_SURELY_BETTER = 2.8  # A z-score that equal models reach in one run of 400.


def clearly_worse(
    loss: MetricComparison, metrics: Iterable[MetricComparison], passed: bool = False
) -> list[MetricComparison]:
    """Return the metrics that got clearly and materially worse, while the chosen one did not.

    Where a suite has `passed`, a worse chosen metric stops nothing, so the others still count.
    """
    if loss.verdict == "worse" and not passed:
        return []
    # Two losses weigh large errors differently, and often part ways when neither model is better.
    is_better = loss.verdict == "better" and _z_score(loss) > _SURELY_BETTER
    others = (m for m in metrics if m.name in TABLE_METRICS and (is_better or m.greater_is_better))
    # Scores of the ranking come first, since no other threshold can mend them.
    return sorted(
        filter(_is_clearly_worse, others),
        key=lambda m: not TABLE_METRICS[m.name].needs_probabilities,
    )


def _z_score(metric: MetricComparison) -> float:
    gap = metric.difference
    size, nearer_end = abs(gap.value or 0), min(abs(gap.low or 0), abs(gap.high or 0))
    standard_error = abs(size - nearer_end) / z_multiplier(gap.confidence)
    return size / standard_error if standard_error else math.inf


def _is_clearly_worse(metric: MetricComparison) -> bool:
    gap, before = metric.difference.value, metric.baseline.value
    if metric.verdict != "worse" or gap is None or before is None:
        return False
    role = TABLE_METRICS[metric.name].role
    material = _MATERIAL * (min(before, 1 - before) if metric.greater_is_better else before)
    if role == "traded":
        material = min(_TRADED_POINTS, _TRADED_SHARE * before)
    return role != "aside" and abs(gap) >= material and _z_score(metric) >= CLEAR_Z


def disagreement_doubts(
    loss: MetricComparison, metrics: Iterable[MetricComparison], passed: bool = False
) -> Iterator[Doubt]:
    """Yield a doubt if another metric contradicts the chosen one."""
    if worse := clearly_worse(loss, metrics, passed):
        moves = [f"{m.label} {m.baseline.value:#.3g} → {m.candidate.value:#.3g}" for m in worse]
        fine = f"is no worse overall on {loss.label}"
        if loss.verdict == "worse":
            fine = "is within these checks"
        yield Doubt(
            "metrics_disagree",
            f"The candidate {fine}, but clearly worse on "
            f"{', '.join(moves)}. If that is meant, accept it, or add a check on all rows for "
            "each such metric.",
            summary=f"{' and '.join(moves[:2])} got worse",
            subject="; ".join(metric.label for metric in worse),
            size=max(abs((m.difference.value or 0) / (m.baseline.value or 1)) for m in worse),
        )

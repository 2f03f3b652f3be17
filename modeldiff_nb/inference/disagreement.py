"""Metrics that contradict the chosen one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from scipy.special import ndtri

from ..data.doubts import CLEAR_Z, Doubt
from ..metrics.estimation import MetricComparison

_MATERIAL = 0.02  # A metric that worsens by a smaller share than this is no reason to stop.
# Any two models trade a little precision for recall at a fixed threshold, which F1 nets out.
_TRADED_POINTS, _TRADED_SHARE = 0.05, 0.1
_RESTATED = ("rmse", "r2")  # They say what MSE says.


def clearly_worse(
    loss: MetricComparison, metrics: Iterable[MetricComparison]
) -> list[MetricComparison]:
    """Return the metrics that got clearly and materially worse, while the chosen one did not."""
    if loss.verdict == "worse":
        return []
    worse = [m for m in metrics if m.name not in _RESTATED and _is_clearly_worse(m)]
    return sorted(worse, key=lambda metric: metric.name != "roc_auc")


def _is_clearly_worse(metric: MetricComparison) -> bool:
    gap, before = metric.difference, metric.baseline.value
    if metric.verdict != "worse" or gap.value is None or before is None:
        return False
    nearer_end = min(abs(gap.low or 0), abs(gap.high or 0))
    standard_error = abs(abs(gap.value) - nearer_end) / ndtri((1 + gap.confidence) / 2)
    material = _MATERIAL * (min(before, 1 - before) if metric.greater_is_better else before)
    if metric.name.endswith(("precision", "recall")):
        material = min(_TRADED_POINTS, _TRADED_SHARE * before)
    return bool(abs(gap.value) >= max(CLEAR_Z * standard_error, material))


def disagreement_doubts(
    loss: MetricComparison, metrics: Iterable[MetricComparison]
) -> Iterator[Doubt]:
    """Yield a doubt if another metric contradicts the chosen one."""
    if worse := clearly_worse(loss, metrics):
        moves = (f"{m.label} {m.baseline.value:.3g} → {m.candidate.value:.3g}" for m in worse)
        yield Doubt(
            "metrics_disagree",
            f"The candidate is no worse overall on {loss.label}, but clearly worse on "
            f"{', '.join(moves)}. Decide which matters for this release.",
        )

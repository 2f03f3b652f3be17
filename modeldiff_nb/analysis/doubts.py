"""Why a comparison's verdict or findings may not mean what they say."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.special import ndtri

from ..data.doubts import CLEAR_Z, Doubt
from ..data.losses import BINARY
from ..data.predictions import Scored
from ..data.suspect_predictions import prediction_doubts
from ..inference.result import RegionResult
from ..inference.sample import Sample
from ..inference.tails import overall_tail_doubts, tail_doubts
from .metrics import MetricComparison

_MATERIAL = 0.02  # A metric that worsens by a smaller share than this is no reason to stop.
# Any two models trade a little precision for recall at a fixed threshold, which F1 nets out.
_TRADED_POINTS, _TRADED_SHARE = 0.05, 0.1
_RESTATED = ("rmse", "r2")  # They say what MSE says.


def row_doubts(scored: Scored) -> list[Doubt]:
    """Return the doubts that the rows raise, whatever is then asked of them."""
    return [
        *prediction_doubts(scored),
        *_class_never_predicted(scored),
        *overall_tail_doubts(scored),
    ]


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


def claim_doubts(
    loss: MetricComparison, findings: Sequence[RegionResult], sample: Sample
) -> Iterator[Doubt]:
    """Yield what may undo the verdict or a finding. `sample` holds the validation rows."""
    scored = sample.scored
    if sign := {"worse": 1, "better": -1}.get(loss.verdict):
        yield from tail_doubts(scored, np.arange(len(scored.y)), sign, "The overall verdict")
    fragile: list[Doubt] = []
    for region in findings:
        judged_on = sample.whole() if region.origin == "segment" else sample
        rows = judged_on.positions(np.flatnonzero(judged_on.members(region.conditions)))
        doubts = list(
            tail_doubts(scored, rows, region.sign, f"The finding in {region.description}")
        )
        if not doubts:
            return  # The models surely differ, and a lesser finding then decides nothing.
        fragile += doubts
    yield from fragile


def _class_never_predicted(scored: Scored) -> Iterator[Doubt]:
    if scored.spec.is_regression:
        return
    labels = scored.spec.labels or ()
    before, after = (np.bincount(calls, minlength=len(labels)) for calls in scored.calls)
    where = " at its threshold" if scored.spec.task == BINARY else ""
    for position in np.flatnonzero((after == 0) & (before > CLEAR_Z**2)):
        yield Doubt(
            "predictions",
            f"The candidate never predicts {labels[position]!r}{where}; the baseline does in "
            f"{before[position]:,} rows.",
        )

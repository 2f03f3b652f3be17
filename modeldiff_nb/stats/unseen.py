"""Intervals that allow for rows of a kind too rare to have been sampled.

Resampling knows only the rows at hand, so with few events it is too sure, and with none it is
certain. As in Agresti and Caffo (2000) and Bonett and Price (2012), one more event is therefore
supposed on each side. A `step` is how far one event moves the estimate.
"""

from __future__ import annotations

import math
from dataclasses import replace

from .estimate import Estimate, z_multiplier

FEW_EVENTS = 10  # The usual least count for a normal approximation.


def margin_with_unseen(margin: float, step: float, confidence: float) -> float:
    """Return an interval's half-width, widened if it rests on few events of this size."""
    one_event = step * z_multiplier(confidence)
    if margin >= math.sqrt(FEW_EVENTS) * one_event:
        return margin
    return math.hypot(margin, one_event, one_event)


def with_unseen(estimate: Estimate, step: float) -> Estimate:
    """Return an estimate whose interval is widened if it rests on few events of this size."""
    value, low, high = estimate.value, estimate.low, estimate.high
    if not step or value is None or low is None or high is None:
        return estimate
    shorter = max(min(value - low, high - value), 0)
    if (margin := margin_with_unseen(shorter, step, estimate.confidence)) == shorter:
        return estimate
    return replace(
        estimate,
        low=min(low, value - margin),
        high=max(high, value + margin),
        method=f"{estimate.method}, widened for rare events",
        degenerate=False,
        reason=None,
    )

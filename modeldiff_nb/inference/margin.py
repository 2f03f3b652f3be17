"""The least difference that matters."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

from ..errors import InputError
from ..metrics.base import Metric
from ..stats.arrays import real_number
from ..stats.estimate import Estimate
from .result import RegionResult


class Margin(NamedTuple):
    """A size in the metric's units or, if `relative`, as a share of the baseline's figure."""

    size: float
    relative: bool

    def in_units(self, baseline_figure: float | None) -> float:
        return self.size * abs(baseline_figure or 0) if self.relative else self.size


def read_margin(margin: object) -> Margin | None:
    """Return the margin that a number, or text such as "1%", stands for."""
    if margin is None:
        return None
    if not isinstance(margin, str):
        return Margin(real_number("margin", margin, 0, math.inf, "[)"), False)
    text = margin.strip()
    try:
        size = real_number("margin", float(text.removesuffix("%")), 0, math.inf, "[)")
    except ValueError:
        raise InputError(
            f"margin must be a number of 0 or more, or a share such as '1%', but is {margin!r}.",
            "margin",
        ) from None
    return Margin(size / 100, True) if text.endswith("%") else Margin(size, False)


def lies_within(change: Estimate, margin: float | None) -> bool:
    """Return whether a whole interval is within the margin on either side of zero."""
    if margin is None or change.low is None or change.high is None:
        return False
    return -margin <= change.low and change.high <= margin


def beyond_margin(region: RegionResult, metric: Metric, margin: float | None) -> RegionResult:
    """Return a region as no finding if all that its interval allows is too small to matter."""
    change = metric.figure_change(region.effect)
    if region.significant and lies_within(change, margin):
        return replace(region, significant=False, note="its interval lies within the margin")
    return region

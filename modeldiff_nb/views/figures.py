"""A metric's figures as people know them: scores as scores, and each from → to."""

from __future__ import annotations

import math

from ..exploration.breakdown import Figures, in_figures
from ..inference.measurable import Measure
from ..metrics.base import Metric
from ..metrics.rows import BINARY, MULTICLASS, REGRESSION
from ..stats.arrays import ROUNDING
from ..stats.estimate import Estimate
from .formats.numbers import NOTHING, level, number, width_of

# A chart of calibration by task: its title, and those of its axes across and up.
CALIBRATION_TITLES = {
    BINARY: ("Calibration", "Mean predicted probability", "Share that are positive"),
    MULTICLASS: ("Calibration", "Mean probability of the predicted class", "Share that are right"),
    REGRESSION: ("Coverage", "Level of the quantile", "Share of outcomes at or below it"),
}


def from_to(before: float | None, after: float | None, is_rate: bool = False) -> str:
    """Return such as `17.1 → 14.9` or `61% → 11%`, in three digits or enough to differ."""
    if before is None or after is None:
        return NOTHING
    scale, sign = (100, "%") if is_rate else (1, "")
    first, second = scale * before, scale * after
    size, gap = max(abs(first), abs(second)), abs(second - first)
    if not size:
        return f"0{sign} → 0{sign}"
    # `number` shows a value down to the second digit of a width.
    width = size / 10 if gap < 1e-7 * size else min(size / 10, 10 * gap)
    if is_rate and gap >= 10 and min(first, second) >= 10:
        width = 10
    return f"{number(first, width=width)}{sign} → {number(second, width=width)}{sign}"


def signed_percent(share: float) -> str:
    """Return a relative change in two digits, such as `−13%` or `+0.42%`."""
    if abs(share) < ROUNDING:
        return "0%"
    decimals = min(max(1 - math.floor(math.log10(abs(100 * share))), 0), 6)
    return f"{100 * share:+,.{decimals}f}%".replace("-", "−")


def relative_with_interval(change: Estimate) -> str:
    """Return such as `−13%, 95% CI −15% to −10%`."""
    text = signed_percent(change.value or 0)
    if change.low is None or change.high is None or not width_of(change):
        return f"{text}, {'no variation' if change.degenerate else 'no interval'}"
    ends = f"{signed_percent(change.low)} to {signed_percent(change.high)}"
    return f"{text}, {level(change.confidence)} CI {ends}"


def direction_of(change: Estimate, metric: Metric) -> int:
    """Return 1 where a change in the figure is clearly worse, -1 where better, and else 0."""
    return -change.sign if metric.greater_is_better else change.sign


def known_figures(measure: Measure, metric: Metric) -> Figures:
    return in_figures(measure.baseline_loss, measure.candidate_loss, measure.delta, metric)


def figures_of(measure: Measure, metric: Metric) -> tuple[str, str]:
    """Return both models' figures on some rows, and the relative change where it has one."""
    before, after, _ = known_figures(measure, metric)
    if before is None or after is None:
        return NOTHING, ""
    relative = signed_percent(after / before - 1) if before > 0 else ""
    return from_to(before, after, metric.is_rate), relative


def move_of(measure: Measure, metric: Metric) -> str:
    """Return such as `14.5 → 34.2 (+136%)`."""
    figures, relative = figures_of(measure, metric)
    return f"{figures} ({relative})" if relative else figures


def harm_of(delta: float, metric: Metric) -> str:
    """Return a delta as `a rise in MAE of 0.31` or `a fall in recall of 4 points`."""
    size = float(f"{abs(delta):.2g}")
    amount = f"{100 * size:.2g} points" if metric.is_rate and size < 1 else number(size, width=size)
    return f"a {'fall' if metric.greater_is_better else 'rise'} in {metric.label} of {amount}"

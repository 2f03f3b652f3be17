"""One interval for the same rows, wherever the page shows them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ...inference.measurable import Measure
from ...stats.estimate import Estimate


@dataclass(frozen=True)
class Intervals:
    """A listed region has a bootstrap interval, and a part of a tree only a quick t interval.

    Several rules can pick the same rows, so rows are known by their figures.
    """

    _known: dict[str, Estimate] = field(default_factory=dict)

    def __contains__(self, measure: Measure) -> bool:
        return _figures(measure) in self._known

    def add(self, measure: Measure) -> None:
        self._known.setdefault(_figures(measure), measure.delta)

    def of(self, measure: Measure) -> Measure:
        return replace(measure, delta=self._known.get(_figures(measure), measure.delta))


def _figures(m: Measure) -> str:
    figures = m.rows, m.share, m.baseline_loss, m.delta.value, m.noise, m.delta.confidence
    return " ".join("-" if figure is None else f"{figure:.10g}" for figure in figures)

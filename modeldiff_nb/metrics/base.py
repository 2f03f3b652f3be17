"""What every metric knows."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

from ..stats.arrays import Floats
from ..stats.estimate import transformed
from .columns import Columns, PairedColumns, over_one_denominator
from .estimation import MetricComparison, Plan, UnitTotals
from .rows import ModelRows, PairedRows


@dataclass(frozen=True, kw_only=True)
class TableMetric(ABC):
    """A figure that the metrics table can show for both models.

    `label` names it in a sentence. It is in the table of the tasks in `listed_for`.
    """

    name: str
    label: str
    tasks: tuple[str, ...]
    listed_for: tuple[str, ...] = ()
    greater_is_better: bool = False

    @abstractmethod
    def plan(self, totals: UnitTotals) -> Plan:
        """Return how to estimate both models' figures and their difference on all rows."""


@dataclass(frozen=True, kw_only=True)
class Metric(TableMetric):
    """A metric that can also drive the search, be a slice's figure and be checked.

    Those steps work on a loss, where more is worse: a score's loss is 1 − score. `loss_label`
    names that loss, and `unit` names it in saved files.
    """

    loss_label: str
    unit: str
    aliases: tuple[str, ...] = ()
    uses_threshold: bool = False
    clips_probabilities: bool = False

    # Whether a row's paired columns are the same in every slice, so that totals merge exactly.
    additive: ClassVar[bool] = False
    # Whether the figure that people know is the square root of the loss.
    is_root: ClassVar[bool] = False
    least_loss: ClassVar[float] = 0

    @abstractmethod
    def columns(self, model: ModelRows, weights: Floats | None) -> Columns:
        """Return the columns whose totals give one model's loss on exactly these rows."""

    def paired_columns(self, pair: PairedRows) -> PairedColumns:
        """Return both models' columns on exactly these rows."""
        first, second = (self.columns(model, pair.weights) for model in pair.models)
        return over_one_denominator(first, second, pair.weights)

    def with_parameters(self, text: str) -> Metric:
        """Return the metric that `name:text` stands for."""
        raise ValueError(f"metric {self.name!r} takes no parameter, but got {text!r}.")

    def plan(self, totals: UnitTotals) -> Plan:
        before, after, gap = totals.tallies(self)
        if not self.greater_is_better:
            return Plan(before, after, gap, (self.least_loss, math.inf))
        before, after = (replace(t, sums=t.weights - t.sums) for t in (before, after))
        return Plan(before, after, replace(gap, sums=-gap.sums), (0, 1))

    def as_loss(self, table: Mapping[str, MetricComparison]) -> MetricComparison:
        """Return this metric's row of the table as a loss, on which the verdict rests."""
        row = table[self.name]
        if not self.greater_is_better:
            return row
        before, after = (transformed(e, lambda v: 1 - v) for e in (row.baseline, row.candidate))
        gap = transformed(row.difference, lambda v: 0.0 - v)
        test = row.test and replace(row.test, effect=gap)
        name = self.loss_label.replace(" ", "_")
        return MetricComparison(name, self.loss_label, False, before, after, gap, test)

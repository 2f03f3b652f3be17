"""Estimating metrics on all rows: each says what it needs, and one pass resamples for all."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..stats.arrays import Floats
from ..stats.estimate import Estimate, PairedTest
from ..stats.intervals import wilson_interval
from ..stats.resampling import COSTLY_RESAMPLES, Resampler, Statistic
from ..stats.units import Tally
from .columns import PairedColumns
from .rows import ModelRows, PairedRows, weighted

if TYPE_CHECKING:
    from .base import Metric, TableMetric

# A number that is estimated already, or a mean or another statistic that awaits resampling.
Quantity = Estimate | Tally | Statistic


@dataclass(frozen=True)
class MetricComparison:
    """One metric for both models.

    Attributes
    ----------
    name, label : str
        Its key in ``report.metrics``, and its name in a sentence.
    greater_is_better : bool
        Whether it is a score, not a loss.
    baseline, candidate, difference : Estimate
        Each model's figure, and the candidate's minus the baseline's.
    test : PairedTest or None
        A test of the difference, where one fits.
    ideal : float or None
        The best value of a figure that can be too high or too low, such as 0 for bias.

    Examples
    --------
    >>> report = md.compare_predictions(*md.datasets.make_example(4000))
    >>> report.metrics["roc_auc"].verdict
    'better'
    """

    name: str
    label: str
    greater_is_better: bool
    baseline: Estimate
    candidate: Estimate
    difference: Estimate
    test: PairedTest | None = None
    ideal: float | None = None

    @property
    def p_value(self) -> float | None:
        """The paired test's p-value, where the metric has one. It is not corrected."""
        return None if self.test is None else self.test.p_value

    @property
    def verdict(self) -> str:
        """Whether the difference's interval says "better", "worse" or "inconclusive"."""
        worse = self.difference.sign * (-1 if self.greater_is_better else 1)
        if self.ideal is not None and worse:
            (least, most), (nearest, furthest) = (
                _distances(estimate, self.ideal) for estimate in (self.baseline, self.candidate)
            )
            worse = (nearest > most) - (furthest < least)
        return {1: "worse", -1: "better", 0: "inconclusive"}[worse]


def _distances(estimate: Estimate, ideal: float) -> tuple[float, float]:
    """Return the least and the greatest distance from the ideal that an interval allows."""
    if estimate.low is None or estimate.high is None:
        return 0, math.inf
    below, above = ideal - estimate.high, estimate.low - ideal
    return max(below, above, 0), max(ideal - estimate.low, estimate.high - ideal)


@dataclass(frozen=True)
class Plan:
    """A metric's three numbers. `limits` bound each model's; a mean difference is also tested."""

    baseline: Quantity
    candidate: Quantity
    difference: Quantity
    limits: tuple[float, float] = (0, math.inf)
    test: PairedTest | None = None
    ideal: float | None = None


@dataclass(frozen=True)
class UnitTotals:
    """Sums over the units of resampling, which the metrics of one table share."""

    pair: PairedRows
    resampler: Resampler
    known_columns: Mapping[str, PairedColumns] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return self.pair.rows

    @property
    def is_simple_sample(self) -> bool:
        """Whether rows are independent and equal, as the classical methods assume."""
        return self.resampler.units.noun == "rows" and self.pair.weights is None

    @property
    def costly_resampler(self) -> Resampler:
        """The resampler for statistics that take long for each resample."""
        count = min(self.resampler.n_resamples, COSTLY_RESAMPLES)
        return replace(self.resampler, n_resamples=count)

    @cached_property
    def weights(self) -> Floats:
        return self.resampler.units.sums(self.pair.weights)

    @cached_property
    def confusion(self) -> Floats:
        """For two classes, the weights by outcome, each model's predicted label, and unit."""
        first, second = (model.predicted_labels.view(np.uint8) for model in self.pair.models)
        cells = 4 * self.pair.y.astype(np.uint8) + 2 * first + second
        return self.by_class(cells, 8).reshape(2, 2, 2, -1)

    def sums(self, values: NDArray[Any]) -> Floats:
        """Return each unit's weighted sum of the values."""
        return self.resampler.units.sums(weighted(values, self.pair.weights))

    def summed(self, metric: TableMetric) -> list[Floats]:
        """Return each unit's weighted sum of each of a metric's summands."""
        return [self.sums(values) for values in metric.summands(self.pair)]

    def by_score(self) -> list[tuple[ModelRows, UnitTotals]]:
        """Return each model's scores, with the totals of the entries that hold them."""
        return [(model, self) for model in self.pair.models]

    def approximation(self, metric: TableMetric) -> str | None:
        """Return how a metric's figures on these rows are approximated, if they are."""
        return None

    def by_class(
        self, classes: NDArray[Any], count: int, values: NDArray[Any] | None = None
    ) -> Floats:
        """Return the weighted sums of the values, or else the weights, by class and unit."""
        units, weights = self.resampler.units, self.pair.weights
        cells = classes.astype(np.intp)
        cells *= units.count
        cells += units.index
        summed = weights if values is None else weighted(values, weights)
        sums = np.bincount(cells, summed, count * units.count)
        return sums.reshape(count, -1).astype(np.float64)

    def tallies(self, metric: Metric) -> list[Tally]:
        """Return the baseline's loss, the candidate's and their difference."""
        columns = self.known_columns.get(metric.loss_label) or metric.paired_columns(self.pair)
        return metric.qualified(columns, self.pair.weights).tallies(
            self.resampler.units, self.pair.weights
        )

    def rate(self, tally: Tally) -> Tally | Estimate:
        """Return a share of rows, with Wilson's interval where that applies."""
        if not self.is_simple_sample or tally.reason:
            return tally
        successes, trials = round(tally.sums.sum()), round(tally.weights.sum())
        return wilson_interval(successes, trials, self.resampler.confidence)


def estimate_metrics(
    metrics: Sequence[TableMetric], totals: UnitTotals
) -> dict[str, MetricComparison]:
    """Return each metric by name, with one pass of resampling for each kind of quantity."""
    plans, resampler = [metric.plan(totals) for metric in metrics], totals.resampler
    figures = [quantity for plan in plans for quantity in (plan.baseline, plan.candidate)]
    gaps = [plan.difference for plan in plans]
    every = [q for plan in plans for q in (plan.baseline, plan.candidate, plan.difference)]
    means, tests, statistics = resampler.together(
        means=[q for q in figures if isinstance(q, Tally)],
        tests=[q for q in gaps if isinstance(q, Tally)],
        statistics=[q for q in every if isinstance(q, Statistic)],
    )

    def estimate(quantity: Quantity) -> Estimate:
        if isinstance(quantity, Estimate):
            return quantity
        return next(means if isinstance(quantity, Tally) else statistics)

    table = {}
    for metric, plan in zip(metrics, plans, strict=True):
        before, after = (
            clipped(estimate(q), *plan.limits) for q in (plan.baseline, plan.candidate)
        )
        gap, test = plan.difference, plan.test
        if isinstance(gap, Tally):
            resampled = next(tests)
            gap = resampled.effect
            test = resampled if test is None else replace(test, effect=gap)
        approximation = totals.approximation(metric)
        before, after, gap = (
            approximated(each, approximation) for each in (before, after, estimate(gap))
        )
        table[metric.name] = MetricComparison(
            metric.name,
            metric.label,
            metric.greater_is_better,
            before,
            after,
            gap,
            test,
            plan.ideal,
        )
    return table


def approximated(estimate: Estimate, approximation: str | None) -> Estimate:
    """Return an estimate whose method says how its value was approximated."""
    if approximation is None:
        return estimate
    return replace(estimate, method=f"{estimate.method}, {approximation}")


def clipped(estimate: Estimate, least: float, most: float) -> Estimate:
    if estimate.low is None or estimate.high is None:
        return estimate
    low, high = max(estimate.low, least), min(estimate.high, most)
    return replace(estimate, low=float(low), high=float(high))


def paired_statistics(
    function: Callable[..., Floats],
    before: Sequence[Floats],
    after: Sequence[Floats],
    rows: int,
    undefined: str = "",
) -> tuple[Statistic, Statistic, Statistic]:
    """Return a function of each model's column totals, and the difference of the two."""
    count = len(before)

    def difference(*totals: Floats) -> Floats:
        return function(*totals[count:]) - function(*totals[:count])

    return (
        Statistic(function, before, rows, undefined),
        Statistic(function, after, rows, undefined),
        Statistic(difference, [*before, *after], rows, undefined),
    )

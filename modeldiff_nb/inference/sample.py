"""The rows in memory on which regions are measured: all of them, or one side of the split."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from ..data.predictions.scored import Scored
from ..data.tables.derived import Source
from ..metrics.base import Metric, TableMetric, UnitTotals
from ..metrics.columns import PairedColumns
from ..metrics.rows import PairedRows, weighted
from ..rules.conditions import Conditions, select
from ..stats.arrays import Floats, Ints, Mask, count, effective_units, thinned
from ..stats.dependence.units import Tally, Units
from ..stats.resampling import Resampler
from ..threads import threads
from .measurable import Extremes, Measurable, Part, Result, UnitSums, among


@dataclass(frozen=True)
class Sample(Measurable):
    """The table's `rows` in memory (None for all), with a resampler of their units.

    Rows that are judged `beside_peers` make no allowance for a long memory.
    """

    scored: Scored
    rows: Ints | None
    resampler: Resampler
    beside_peers: bool = False

    def __len__(self) -> int:
        return len(self.scored.y if self.rows is None else self.rows)

    def narrowed(self, rows: Ints) -> Sample:
        """Return the sample of these of the table's rows. It shares this one's draws."""
        if self.rows is None and len(rows) == len(self):
            return self
        units = self.scored.dependence.units(self.scored.delta, self.resampler.seed, rows)
        return Sample(self.scored, rows, replace(self.resampler, units=units))

    def whole(self) -> Sample:
        """Return the sample of all the table's rows, with this one's settings."""
        if self.rows is None:
            return self
        units = self.scored.dependence.units(self.scored.delta, self.resampler.seed)
        return Sample(self.scored, None, replace(self.resampler, units=units))

    def with_metric(self, name: str) -> Self:
        scored = self.scored.with_metric(name)
        return self if scored is self.scored else replace(self, scored=scored)

    def each(self, work: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
        with threads(2) as pool:
            return list(pool.map(work, items))

    def own(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return this sample's entries of an array that covers the whole table."""
        return values if self.rows is None else values.take(self.rows, axis=0)

    def positions(self, rows: Ints) -> Ints:
        """Return where in the table some of this sample's rows are."""
        return rows if self.rows is None else self.rows.take(rows)

    def members(self, conditions: Conditions) -> Mask:
        return self.own(select(conditions, self.scored.table))

    @cached_property
    def columns(self) -> PairedColumns:
        """The metric's columns on these rows."""
        return self.scored.columns if self.rows is None else self.scored.columns_of(self.rows)

    @property
    def delta(self) -> Floats:
        return self.columns.delta

    @cached_property
    def weights(self) -> Floats | None:
        return None if self.scored.weights is None else self.own(self.scored.weights)

    @property
    def total(self) -> Tally:
        return self._everything.tally

    def part(self, members: Mask) -> Part:
        return self.part_at(np.flatnonzero(members))

    def part_at(self, rows: Ints) -> Part:
        if len(rows) == len(self):
            return self._everything
        units = self._units_of(rows)
        weights = None if self.weights is None else self.weights.take(rows)
        part = self._part(rows, self.scored.columns_of(self.positions(rows)), units, weights)
        return among(part, self._everything) if units.ways else part

    def count(self, members: Mask) -> int:
        return count(members)

    def totals(self, members: Mask, metrics: Sequence[TableMetric]) -> UnitTotals:
        scored = self.scored
        if self.rows is None and members.all():
            return UnitTotals(scored.pair, self.resampler, {scored.metric.loss_label: self.columns})
        return self.totals_at(np.flatnonzero(members))

    def totals_at(self, rows: Ints) -> UnitTotals:
        """Return what any metric needs to be estimated on some of this sample's rows."""
        resampler = replace(self.resampler, units=self._units_of(rows))
        return UnitTotals(self.scored.pair.take(self.positions(rows)), resampler)

    @property
    def identical(self) -> bool:
        return self.scored.identical

    def units_of(self, members: Mask | Ints) -> Ints:
        return self.resampler.units.index[members]

    def sums_by(
        self, source: Source | None, members: Mask, metric: Metric | None = None
    ) -> UnitSums:
        scored, rows = self.scored, self.positions(np.flatnonzero(members))
        groups, timeline = scored.dependence.groups, scored.dependence.timeline
        times = timeline.ranks if timeline else None
        units = {"groups": groups, "time_values": times}.get(str(source))
        units = np.zeros(len(rows), np.intp) if units is None else units.take(rows)
        return self.sums_of(units, rows, metric)

    def sums_of(self, units: Ints, rows: Ints, metric: Metric | None) -> UnitSums:
        """Return the sums of some of the table's rows, given each one's unit."""
        scored = self.scored
        weights = None if scored.weights is None else scored.weights.take(rows)
        columns = scored.columns if metric is None else metric.paired_columns(scored.pair)
        return UnitSums.of(units, columns.take(rows), weights)

    def sums_beyond(self, least: float) -> tuple[UnitSums, list[bool]] | None:
        before, after = self.columns.baseline > least, self.columns.candidate > least
        concerned = [bool(before.any()), bool(after.any())]
        return (self.sums_by(None, before | after), concerned) if any(concerned) else None

    def group_levels(self, feature: str, keys: Ints) -> list[Any]:
        column, groups = self.scored.table[feature], cast(Ints, self.scored.dependence.groups)
        values = np.empty(groups.max() + 1, column.values.dtype)
        values[groups] = column.values
        return [column.typed(value) for value in values[keys]]

    def class_sizes(self) -> Ints:
        y = self.own(self.scored.y)
        return np.bincount(y if self.weights is None else y[self.weights > 0], minlength=2)

    def extremes(self, part: Part, of: Callable[[PairedColumns], Floats], count: int) -> Extremes:
        values = weighted(of(self.columns), self.weights).take(part.rows)
        top = np.argpartition(values, -count)[-count:]
        top = top[np.argsort(-values[top])]
        positions = self.positions(part.rows[top])
        median = float(np.median(thinned(values)))
        return Extremes(values[top], self.scored.y[positions], positions, median)

    def confusions(self, part: Part) -> list[Ints]:
        return confusion_counts(self.scored.pair.take(self.positions(part.rows)))

    def decisions(self, members: Mask) -> Ints:
        return decision_counts(self.scored.pair.take(self.positions(np.flatnonzero(members))))

    def _broken_and_fixed(self, part: Part) -> tuple[int, int]:
        changes = self._changes.take(part.rows)
        return count(changes > 0), count(changes < 0)

    def _effective_rows(self, part: Part) -> int:
        if self.weights is None:
            return len(part.rows)
        return round(effective_units(self.weights.take(part.rows)))

    def _rest(self, part: Part) -> Part:
        outside = np.ones(len(self), bool)
        outside[part.rows] = False
        return self.part(outside)

    def _share_of_weight(self, part: Part) -> float:
        return share_of_weight(self.columns, self.weights, part.rows)

    def _units_of(self, rows: Ints) -> Units:
        return replace(self.resampler.units, index=self.resampler.units.index.take(rows))

    def _part(
        self, rows: Ints, columns: PairedColumns, units: Units, weights: Floats | None
    ) -> Part:
        metric, pair = self.scored.metric, self.scored.pair
        if pair.is_binary and metric.lacks_events(pair.y.take(positions := self.positions(rows))):
            columns = metric.with_unseen_events(columns, pair.take(positions))
        columns = metric.qualified(columns, weights)
        if metric.rests_on_budget(pair):
            columns = metric.allowing_for_budget(columns, pair.take(self.positions(rows)))
        sums, before = (units.sums(weighted(c, weights)) for c in (columns.delta, columns.baseline))
        totals = units.sums(columns.row_weights(weights))
        gap = Tally(sums, totals, len(rows), columns.reason, step=columns.steps[2])
        baseline, candidate, gap = metric.in_own_unit(
            replace(gap, sums=before), replace(gap, sums=before + sums, step=columns.steps[1]), gap
        )
        return Part(rows, gap, candidate, baseline.mean)

    @cached_property
    def _everything(self) -> Part:
        return self._part(np.arange(len(self)), self.columns, self.resampler.units, self.weights)

    @cached_property
    def _changes(self) -> NDArray[np.int8]:
        """1 where a row was broken, and -1 where it was fixed."""
        before, after = (
            (labels == self.scored.y).view(np.int8) for labels in self.scored.predicted_labels
        )
        return self.own(before - after)


def share_of_weight(columns: PairedColumns, weights: Floats | None, rows: Ints) -> float:
    """Return the share of a metric's denominator that lies in some of its entries."""
    row_weights = columns.row_weights(weights)
    if row_weights is None:
        return len(rows) / len(columns.baseline)
    return float(row_weights.take(rows).sum() / (row_weights.sum() or 1))


def confusion_counts(pair: PairedRows) -> list[Ints]:
    """Return each model's count of rows by true and predicted class, flattened."""
    return [_cross_counts(pair, pair.y, model.predicted_labels) for model in pair.models]


def decision_counts(pair: PairedRows) -> Ints:
    """Return the count of rows by the baseline's class and the candidate's, flattened."""
    return _cross_counts(pair, *(model.predicted_labels for model in pair.models))


def _cross_counts(pair: PairedRows, first: NDArray[Any], second: NDArray[Any]) -> Ints:
    classes = pair.baseline.class_count
    cells = first.astype(np.intp) * classes + second
    return np.bincount(cells, pair.counts, classes**2).astype(np.int64)


def whole_sample(
    scored: Scored, confidence: float, n_resamples: int, n_flips: int, seed: int
) -> Sample:
    """Return the sample of all rows."""
    units = scored.dependence.units(scored.delta, seed)
    return Sample(scored, None, Resampler(units, confidence, n_resamples, n_flips, seed))

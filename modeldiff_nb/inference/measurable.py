"""How a slice is measured from its sums by unit, wherever the rows lie."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from ..data.predictions.scored import Scored
from ..data.tables.derived import Source
from ..metrics.base import Metric, TableMetric, UnitTotals
from ..metrics.catalog import main_metrics
from ..metrics.columns import PairedColumns
from ..metrics.estimation import approximated
from ..metrics.rows import weighted
from ..rules.conditions import Conditions
from ..rules.partition import partition
from ..stats.arrays import ROUNDING, Floats, Ints
from ..stats.dependence.units import Tally
from ..stats.estimate import Estimate
from ..stats.resampling import Resampler, Statistic

# A choice of rows that `&`, `|` and `~` combine: in memory, a mask.
Members: TypeAlias = Any
Result = TypeVar("Result")
_AT_ONCE = 32  # Slices whose resampled totals are in memory together.


@dataclass(frozen=True)
class Measure:
    """How the two models fare on some rows, such as a region's `validation` rows.

    Attributes
    ----------
    rows : int
        The number of rows.
    share : float
        Their share of all the rows that were measured.
    delta : Estimate
        The candidate's loss minus the baseline's, with its interval.
    contribution : float
        What they add to the delta of all rows.
    noise : float or None
        The delta's standard error, widened by Student's factor where there are few units. None
        for a movement.
    baseline_loss, candidate_loss : float or None
        Each model's loss.
    broken, fixed : int or None
        For classifiers, the rows that only the baseline gets right, and only the candidate.
    effective_rows : int or None
        With weights, Kish's effective sample size.
    candidate : Estimate or None
        The candidate's own loss, with its interval.
    candidate_noise : float or None
        As `noise`, for the candidate's own loss.

    Examples
    --------
    >>> report = md.compare_predictions(*md.datasets.make_example(4000))
    >>> measure = report.all_rows.validation
    >>> measure.rows, measure.share, measure.candidate_loss < measure.baseline_loss
    (2000, 1.0, True)
    """

    rows: int
    share: float
    delta: Estimate
    contribution: float
    noise: float | None
    baseline_loss: float | None
    candidate_loss: float | None
    broken: int | None = None
    fixed: int | None = None
    effective_rows: int | None = None
    candidate: Estimate | None = None
    candidate_noise: float | None = None


class Part(NamedTuple):
    """Some of a sample's `rows`, with their deltas and the candidate's losses by unit.

    The rows are positions where they are in memory. `approximation` completes a method's name.
    """

    rows: Any
    tally: Tally
    candidate: Tally
    baseline_loss: float | None
    approximation: str | None = None


class Extremes(NamedTuple):
    """The highest of some `values`, from the top down, with those rows' `outcomes`.

    Rows in memory also tell their `positions`, and the `median` of all the values.
    """

    values: Floats
    outcomes: Floats
    positions: Ints | None = None
    median: float | None = None


class UnitSums(NamedTuple):
    """Each group or time that has some `rows`, by rising `keys`, with its sums of `loss_terms`.

    `before` and `after` add up the sizes of the two models' losses. The last three are the sums of
    squares and products of the baseline's loss, `base`, and the `gap` to the candidate's.
    """

    keys: Ints
    rows: Floats
    weight: Floats
    base: Floats
    gap: Floats
    before: Floats
    after: Floats
    base_squares: Floats
    products: Floats
    gap_squares: Floats

    @classmethod
    def of(cls, units: Ints, columns: PairedColumns, weights: Floats | None) -> UnitSums:
        """Return the sums of rows in memory, given each one's unit."""
        keys = np.flatnonzero(rows := np.bincount(units))
        sums = [rows, *(np.bincount(units, term) for term in loss_terms(columns, weights))]
        return cls(keys, *np.array([values.take(keys) for values in sums], np.float64))

    def merged(self, into: Ints) -> UnitSums:
        """Return the sums of larger units, given the one that each of these belongs to."""
        sums = np.array([np.bincount(into, values) for values in self[1:]], np.float64)
        return UnitSums(np.unique(into), *sums)


def loss_terms(columns: PairedColumns, weights: Floats | None) -> Iterator[Floats]:
    """Yield each row's part of the `UnitSums` from `weight` on."""
    base, after = (weighted(losses, weights) for losses in (columns.baseline, columns.candidate))
    gap = after - base
    yield from (np.zeros_like(base) + 1 if weights is None else weights, base, gap)
    yield from map(np.abs, (base, after))
    yield from (first * second for first, second in [(base, base), (base, gap), (gap, gap)])


class Measurable(ABC):
    """Rows that can be cut into slices and summed by unit, wherever they lie.

    This is all that validation, metrics and checks know of rows. `scored` holds the rows that are
    in memory: all of them, or a sample of a table in another engine.
    """

    scored: Scored
    resampler: Resampler

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def whole(self) -> Measurable:
        """Return all the table's rows, of which these may be some."""

    @abstractmethod
    def with_metric(self, name: str) -> Self:
        """Return the same rows and units under another metric."""

    @abstractmethod
    def members(self, conditions: Conditions) -> Members:
        """Return the rows that meet all the conditions."""

    @abstractmethod
    def count(self, members: Members) -> int:
        """Return how many rows these are."""

    @abstractmethod
    def part(self, members: Members) -> Part:
        """Return some rows' sums under the chosen metric."""

    @abstractmethod
    def totals(self, members: Members, metrics: Sequence[TableMetric]) -> UnitTotals:
        """Return what these metrics need to be estimated on some rows."""

    @property
    @abstractmethod
    def total(self) -> Tally:
        """The deltas of all rows."""

    @property
    @abstractmethod
    def identical(self) -> bool:
        """Whether the two models give the same predictions and make the same decisions."""

    def expect(  # noqa: B027
        self, families: Iterable[Sequence[Conditions]], metrics: Sequence[TableMetric] = ()
    ) -> None:
        """Announce rules that will be measured, each family's in any combination.

        An engine can then serve many from one scan. It changes no result.
        """

    def meeting_none(self, rules: Sequence[Conditions]) -> Members:
        """Return the rows outside all of these rules."""
        return ~union_of(map(self.members, rules)) if rules else self.members(())

    def each(self, work: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
        """Return the result of some work on these rows for each item."""
        return list(map(work, items))

    def levels(self, feature: str) -> list[tuple[Any, Conditions]]:
        """Return the label and the rule of each of a column's levels or bins."""
        return [(each.label, each.conditions) for each in partition(self.scored.table[feature])]

    def slice_metrics(self) -> list[TableMetric]:
        """Return the metrics that each finding shows on its own rows."""
        return main_metrics(self.scored.spec.task, self.scored.pair)

    def deltas(self, parts: Sequence[Part]) -> list[Estimate]:
        """Return each part's delta with the one interval that those rows have in every view."""
        batches = (parts[start : start + _AT_ONCE] for start in range(0, len(parts), _AT_ONCE))
        means = (e for batch in batches for e in self.resampler.means([p.tally for p in batch]))
        return [approximated(e, part.approximation) for e, part in zip(means, parts, strict=True)]

    def measures(self, several: Iterable[Members]) -> list[Measure]:
        """Return the figures of slices that are shown. Many cost little more than one."""

        def summed(members: Members) -> tuple[Measure, Part]:
            part = self.part(members)
            return self.measure(part), part._replace(rows=None)  # The positions take much memory.

        found = self.each(summed, several)
        deltas = self.deltas([part for _, part in found])
        return [replace(m, delta=delta) for (m, _), delta in zip(found, deltas, strict=True)]

    def quick_measure(self, members: Members) -> Measure:
        """Return the figures of a slice that is not shown, and so needs no resampling."""
        return self.measure(self.part(members))

    def measure(self, part: Part, delta: Estimate | None = None) -> Measure:
        """Return a part's figures. Without `delta` it gets a quick t interval, not to be shown."""
        tally, before = part.tally, part.baseline_loss
        has_labels = self.scored.pair.labelled and self.scored.has_decisions
        broken, fixed = self._broken_and_fixed(part) if has_labels else (None, None)
        # An equally good candidate moves predictions too, by more than any standard error shows.
        has_noise = not self.scored.metric.is_movement
        return Measure(
            rows=tally.rows,
            share=tally.rows / len(self),
            delta=approximated(delta or self.resampler.t_interval(tally), part.approximation),
            contribution=self._contribution(part),
            noise=self.resampler.noise(tally) if has_noise else None,
            baseline_loss=before,
            candidate_loss=None if before is None else before + (tally.mean or 0.0),
            broken=broken,
            fixed=fixed,
            effective_rows=None if self.scored.weights is None else self._effective_rows(part),
            candidate=approximated(self.resampler.t_interval(part.candidate), part.approximation),
            candidate_noise=self.resampler.noise(part.candidate) if has_noise else None,
        )

    def contrast(self, part: Part) -> Statistic:
        """Return the statistic that is a part's delta less that of the remaining rows."""

        def gap(sums: Floats, weights: Floats, all_sums: Floats, all_weights: Floats) -> Floats:
            rest = all_weights - weights
            rest = np.where(rest > ROUNDING * weights, rest, np.nan)
            return sums / weights - (all_sums - sums) / rest

        tally, total = part.tally, self.total
        metric = self.scored.metric
        if not metric.additive or metric.is_root or metric.rests_on_budget(self.scored.pair):
            rest = self._rest(part).tally
            total = Tally(tally.sums + rest.sums, tally.weights + rest.weights, len(self))
        return Statistic(gap, [tally.sums, tally.weights, total.sums, total.weights], len(self))

    def _contribution(self, part: Part) -> float:
        if self.scored.metric.additive:
            share = float(part.tally.sums.sum() / (self.total.weights.sum() or 1))
            if not self.scored.metric.is_root:
                return share
            # Squares add up, and a difference of squares is that of the roots times their sum.
            own, of_all = (
                (each.baseline_loss or 0) + (each.candidate.mean or 0)
                for each in (part, self.part(self.members(())))
            )
            return share * own / (of_all or 1)
        return (part.tally.mean or 0.0) * self._share_of_weight(part)

    @abstractmethod
    def units_of(self, members: Members) -> Ints:
        """Return the resampler's units that hold some rows, each at least once."""

    @abstractmethod
    def sums_by(
        self, source: Source | None, members: Members, metric: Metric | None = None
    ) -> UnitSums:
        """Return some rows' losses by "groups", by "time_values", or else as one unit.

        They are those of another `metric` if one is given, in which each row has its own.
        """

    @abstractmethod
    def sums_beyond(self, least: float) -> tuple[UnitSums, list[bool]] | None:
        """Return any rows with a greater loss as one unit, and whether each model has one."""

    @abstractmethod
    def group_levels(self, feature: str, keys: Ints) -> list[Any]:
        """Return the value that the feature of the groups has in each of these groups."""

    @abstractmethod
    def class_sizes(self) -> Ints:
        """Return how many rows are in each of two classes."""

    @abstractmethod
    def extremes(self, part: Part, of: Callable[[PairedColumns], Floats], count: int) -> Extremes:
        """Return a part's rows with the highest weighted values of a function of their losses."""

    @abstractmethod
    def confusions(self, part: Part) -> list[Ints]:
        """Return each model's count of a part's rows by true and predicted class, flattened."""

    @abstractmethod
    def decisions(self, members: Members) -> Ints:
        """Return the count of some rows by the baseline's class and the candidate's, flattened."""

    @abstractmethod
    def _broken_and_fixed(self, part: Part) -> tuple[int, int]: ...

    @abstractmethod
    def _effective_rows(self, part: Part) -> int: ...

    @abstractmethod
    def _rest(self, part: Part) -> Part: ...

    @abstractmethod
    def _share_of_weight(self, part: Part) -> float:
        """Return a part's share of what counts in the metric of all rows."""


def union_of(several: Iterable[Members]) -> Members:
    """Return the rows that are in any of one or more choices of rows."""
    return reduce(or_, several)


def among(part: Part, whole: Part) -> Part:
    """Return a slice that knows all rows, from which it can learn how groups and times vary."""
    return part._replace(
        tally=replace(part.tally, whole=whole.tally),
        candidate=replace(part.candidate, whole=whole.candidate),
    )

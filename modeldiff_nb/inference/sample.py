"""The rows on which regions are measured: all of them, or one side of the split."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from ..data.scored import Scored
from ..metrics.columns import PairedColumns
from ..metrics.rows import weighted
from ..rules.conditions import Conditions, select
from ..stats.arrays import Floats, Ints, Mask
from ..stats.estimate import Estimate
from ..stats.resampling import (
    ROUNDING,
    Resampler,
    Statistic,
    effective_units,
    standard_error,
    t_multiplier,
)
from ..stats.units import Tally, Units


@dataclass(frozen=True)
class Measure:
    """How some rows fare.

    `contribution` is what they add to the mean delta of all rows: their share of the weight
    times their delta.
    `noise` is the delta's standard error, widened by Student's factor where units are few.
    `effective_rows` is how many equal rows weighted ones are worth (Kish); None without weights.
    A classifier's `broken` rows are those that only the baseline gets right; `fixed`, the reverse.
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


class Part(NamedTuple):
    """Some of a sample's rows, with their deltas by unit and the baseline's loss on them."""

    rows: Ints
    tally: Tally
    baseline_loss: float | None


@dataclass(frozen=True)
class Sample:
    """The table's `rows` (None for all), with a resampler of their units."""

    scored: Scored
    rows: Ints | None
    resampler: Resampler

    def __len__(self) -> int:
        return len(self.scored.y if self.rows is None else self.rows)

    def narrowed(self, rows: Ints) -> Sample:
        """Return the sample of these of the table's rows. It shares this one's draws."""
        units = self.scored.dependence.units(self.scored.delta, self.resampler.seed, rows)
        return Sample(self.scored, rows, replace(self.resampler, units=units))

    def whole(self) -> Sample:
        """Return the sample of all the table's rows, with this one's settings."""
        units = self.scored.dependence.units(self.scored.delta, self.resampler.seed)
        return Sample(self.scored, None, replace(self.resampler, units=units))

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

    def part(self, mask: Mask) -> Part:
        return self.part_at(np.flatnonzero(mask))

    def part_at(self, rows: Ints) -> Part:
        if len(rows) == len(self):
            return self._everything
        units = replace(self.resampler.units, index=self.resampler.units.index.take(rows))
        weights = None if self.weights is None else self.weights.take(rows)
        return _part(rows, self.scored.columns_of(self.positions(rows)), units, weights)

    def measure(self, part: Part, delta: Estimate | None = None) -> Measure:
        """Return a part's figures. Without `delta` it gets a t interval, which is quick."""
        rows, tally, before = part
        delta = delta or self.resampler.t_interval(tally)
        if noise := standard_error(tally):
            noise *= t_multiplier(tally.weights, 0.95) / float(ndtri(0.975))
        after = broken = fixed = None
        weights = None if self.weights is None else self.weights.take(rows)
        effective = None if weights is None else round(effective_units(weights))
        if before is not None and tally.mean is not None:
            after = before + tally.mean
        if self._changes is not None:
            changes = self._changes.take(rows)
            broken, fixed = int(np.count_nonzero(changes > 0)), int(np.count_nonzero(changes < 0))
        contribution = float(tally.sums.sum() / (self.total.weights.sum() or 1))
        share = len(rows) / len(self)
        return Measure(
            len(rows), share, delta, contribution, noise, before, after, broken, fixed, effective
        )

    def contrast(self, tally: Tally) -> Statistic:
        """Return the statistic that is a part's mean delta less that of the remaining rows."""

        def gap(sums: Floats, weights: Floats, all_sums: Floats, all_weights: Floats) -> Floats:
            rest = all_weights - weights
            return sums / weights - (all_sums - sums) / np.where(
                rest > ROUNDING * weights, rest, np.nan
            )

        columns = [tally.sums, tally.weights, self.total.sums, self.total.weights]
        return Statistic(gap, columns, len(self))

    @cached_property
    def _everything(self) -> Part:
        return _part(np.arange(len(self)), self.columns, self.resampler.units, self.weights)

    @cached_property
    def _changes(self) -> NDArray[np.int8] | None:
        """1 where a row was broken, and -1 where it was fixed."""
        if self.scored.spec.is_regression:
            return None
        before, after = (
            (labels == self.scored.y).view(np.int8) for labels in self.scored.predicted_labels
        )
        return self.own(before - after)


def _part(rows: Ints, columns: PairedColumns, units: Units, weights: Floats | None) -> Part:
    sums = units.sums(weighted(columns.delta, weights))
    tally = Tally(sums, units.sums(columns.row_weights(weights)), len(rows))
    total = tally.weights.sum()
    baseline_loss = float(weighted(columns.baseline, weights).sum() / total) if total > 0 else None
    return Part(rows, tally, baseline_loss)


def whole_sample(
    scored: Scored, confidence: float, n_resamples: int, n_flips: int, seed: int
) -> Sample:
    """Return the sample of all rows."""
    units = scored.dependence.units(scored.delta, seed)
    return Sample(scored, None, Resampler(units, confidence, n_resamples, n_flips, seed))

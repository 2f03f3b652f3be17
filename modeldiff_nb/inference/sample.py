"""The rows on which regions are measured: all of them, or one side of the split."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from ..data.predictions import Scored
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
from ..stats.units import Tally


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
    """Some of a sample's rows, and their deltas by unit."""

    rows: Ints
    tally: Tally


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
    def delta(self) -> Floats:
        return self.own(self.scored.delta)

    @cached_property
    def weights(self) -> Floats | None:
        return None if self.scored.weights is None else self.own(self.scored.weights)

    @cached_property
    def total(self) -> Tally:
        return self.resampler.units.tally(self.delta, self.weights)

    def part(self, mask: Mask) -> Part:
        rows = np.flatnonzero(mask)
        if len(rows) == len(self):
            return Part(rows, self.total)
        return Part(rows, self.resampler.units.tally(self.delta, self.weights, rows))

    def measure(self, part: Part, delta: Estimate | None = None) -> Measure:
        """Return a part's figures. Without `delta` it gets a t interval, which is quick."""
        rows, tally = part
        delta = delta or self.resampler.t_interval(tally)
        if noise := standard_error(tally):
            noise *= t_multiplier(tally.weights, 0.95) / float(ndtri(0.975))
        before = after = broken = fixed = None
        weights = None if self.weights is None else self.weights.take(rows)
        effective = None if weights is None else round(effective_units(weights))
        if tally.mean is not None:
            before = float(np.average(self._baseline_loss.take(rows), weights=weights))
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
    def _baseline_loss(self) -> Floats:
        return self.own(self.scored.baseline_loss)

    @cached_property
    def _changes(self) -> NDArray[np.int8] | None:
        """1 where a row was broken, and -1 where it was fixed."""
        if self.scored.spec.is_regression:
            return None
        before, after = ((calls == self.scored.y).view(np.int8) for calls in self.scored.calls)
        return self.own(before - after)


def whole_sample(
    scored: Scored, confidence: float, n_resamples: int, n_flips: int, seed: int
) -> Sample:
    """Return the sample of all rows."""
    units = scored.dependence.units(scored.delta, seed)
    return Sample(scored, None, Resampler(units, confidence, n_resamples, n_flips, seed))

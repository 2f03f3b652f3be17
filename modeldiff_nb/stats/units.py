"""Units of resampling: rows, groups, time blocks, or random buckets of rows or groups.

Rows are reduced to one sum a unit before anything is resampled, so the cost of an interval does
not grow with the rows, and dependent rows get honest intervals from the same code.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Ints, stream
from .autocorrelation import SHORT_SERIES, politis_white_length

MOST_UNITS = 1000
FEWEST_TIME_BLOCKS, MOST_TIME_BLOCKS = 12, 48


@dataclass(frozen=True)
class Tally:
    """A weighted mean in parts: each unit's sum and weight, and the count of rows behind them.

    Whoever made it may know a `reason` why it can have no interval, or a `caution` for one.
    """

    sums: Floats
    weights: Floats
    rows: int
    reason: str | None = None
    caution: str | None = None

    @property
    def mean(self) -> float | None:
        total = self.weights.sum()
        return float(self.sums.sum() / total) if total > 0 else None


@dataclass(frozen=True)
class Units:
    """The unit of each row. `noun` says what is independent: rows, groups or time blocks."""

    index: Ints
    count: int
    noun: str
    bucketed: bool = False
    caution: str | None = None

    def __str__(self) -> str:
        return f"{self.noun} in {self.count:,} random buckets" if self.bucketed else self.noun

    def sums(self, values: Floats | None, rows: Ints | None = None) -> Floats:
        """Return each unit's sum of `values` (or its count), over all rows or those given."""
        index = self.index if rows is None else self.index[rows]
        if values is not None and rows is not None:
            values = values[rows]
        return np.bincount(index, values, self.count).astype(np.float64)

    def tally(
        self, values: Floats, weights: Floats | None = None, rows: Ints | None = None
    ) -> Tally:
        """Return the parts of the weighted mean of `values`, over all rows or those given."""
        if rows is not None:
            chosen = replace(self, index=self.index[rows])
            return chosen.tally(values[rows], None if weights is None else weights[rows])
        weighted = values if weights is None else values * weights
        return Tally(self.sums(weighted), self.sums(weights), len(values))


def row_units(n: int, seed: int) -> Units:
    """Return units for independent rows."""
    if n <= MOST_UNITS:
        return Units(np.arange(n), n, "rows")
    return Units(stream(seed, "buckets").integers(0, MOST_UNITS, n), MOST_UNITS, "rows", True)


def group_units(codes: Ints, seed: int) -> Units:
    """Return units that keep together the rows that share a non-negative code."""
    dense = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    groups = row_units(int(dense.max()) + 1, seed)
    return replace(groups, index=groups.index[dense], noun="groups")


def time_units(ranks: Ints, values: Floats) -> Units:
    """Return contiguous blocks, long enough for the autocorrelation of `values`.

    `ranks` orders the rows in time, and equal ranks share a block.
    """
    # Summing first reveals a slow drift that is too faint to see from one row to the next.
    fine = _blocks(ranks, MOST_UNITS)
    series = np.bincount(fine, values) / np.bincount(fine)
    # Separate blocks ignore the covariance across their edges, so they must outlast moving ones.
    affordable = int(len(series) / (3 * politis_white_length(series)))
    index = _blocks(ranks, int(np.clip(affordable, FEWEST_TIME_BLOCKS, MOST_TIME_BLOCKS)))
    caution = None
    if affordable < FEWEST_TIME_BLOCKS // 2 and len(series) > 2 * FEWEST_TIME_BLOCKS:
        caution = SHORT_SERIES
    return Units(index, int(index.max()) + 1, "time blocks", caution=caution)


def _blocks(ranks: Ints, count: int) -> Ints:
    sizes = np.bincount(ranks)
    block = (np.cumsum(sizes) - sizes) * count // len(ranks)
    occupied = np.bincount(block, sizes) > 0
    dense: Ints = (np.cumsum(occupied) - 1)[block][ranks]
    return dense

"""Which rows belong together: groups and times, and the units of resampling that follow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ...errors import InputTypeError
from ...stats.arrays import Floats, Ints, count
from ...stats.dependence.units import (
    FEWEST_STRETCHES,
    MOST_GROUP_BUCKETS,
    Units,
    group_units,
    panel_units,
    row_units,
    time_units,
)
from ..tables.columns import Column, read_column
from ..tables.horizons import step_length
from ..tables.times import mixed_zones_error, parse_times, written_zones
from ..tables.vectors import as_series

ResamplingUnit = Literal["rows", "groups", "time"]
# Overlapping windows tie each stretch to the next. One of three windows keeps 89% of its variance.
_OVERLAPPING_WINDOWS = 3


@dataclass(frozen=True)
class Timeline:
    """Each row's rank among the distinct times, and those times in order.

    Forecasts have each row's `steps` ahead, and it takes a `stretch` of so many times for them to
    be independent. That is 0 where there are too few cutoffs for any two to be.
    """

    ranks: Ints
    times: Column
    stretch: int | None = None
    steps: Ints | None = None

    @classmethod
    def of(cls, column: Column) -> Timeline:
        _, first_rows, ranks = np.unique(column.values, return_index=True, return_inverse=True)
        return cls(ranks, column.take(first_rows))

    @property
    def by_row(self) -> Column:
        return self.times.take(self.ranks)

    def with_horizons(self, horizons: Column) -> Timeline:
        """Return the timeline of forecasts that look so many steps ahead."""
        if horizons.kind != "number" or step_length(horizons.values, False) is None:
            return self
        steps = horizons.values.astype(np.int64)
        steps //= np.gcd.reduce(steps)
        reach, times = int(steps.max()), len(self.times.values)
        one_each = np.zeros(times, np.int64)
        one_each[self.ranks] = steps
        overlap = bool((one_each[self.ranks] != steps).any())
        has_few = times < (reach + FEWEST_STRETCHES - 1 if overlap else reach * FEWEST_STRETCHES)
        stretch = reach * _OVERLAPPING_WINDOWS if overlap else reach
        return replace(self, stretch=0 if has_few else stretch, steps=steps)

    def most_stretches(self, rows: Ints | slice) -> int | None:
        """Return how many independent stretches some rows can hold, if that is known."""
        if not self.stretch:
            return None if self.stretch is None else 1
        return max(count(np.bincount(self.ranks[rows]) > 0) // self.stretch, FEWEST_STRETCHES)

    def label(self, rank: int) -> str | float:
        """Return one of the distinct times as a JSON scalar."""
        time = self.times.typed(self.times.values[rank])
        if isinstance(time, pd.Timestamp):
            return time.isoformat().removesuffix("T00:00:00")
        return time if isinstance(time, int | float) else str(time)


@dataclass(frozen=True)
class Dependence:
    """Intervals respect both groups and times. The split follows groups, unless it is `by_time`.

    Where they were not passed but `found`, that maps each argument to its column, if it has one.
    `noun` is what the rows are, in a sentence.
    """

    groups: Ints | None = None
    timeline: Timeline | None = None
    by_time: bool = False
    found: Mapping[str, str | None] = field(default_factory=dict)
    noun: str = "rows"

    @property
    def is_panel(self) -> bool:
        return self.groups is not None and self.timeline is not None

    @property
    def independent(self) -> bool:
        return self.groups is None and self.timeline is None

    @property
    def follows_time(self) -> bool:
        return self.timeline is not None and (self.by_time or self.groups is None)

    @property
    def unit(self) -> ResamplingUnit:
        if self.independent:
            return "rows"
        return "time" if self.follows_time else "groups"

    def units(self, deltas: Floats, seed: int, rows: Ints | None = None) -> Units:
        """Return the units of all rows, or of those given."""
        chosen: Ints | slice = slice(None) if rows is None else rows
        if self.timeline is not None:
            times = time_units(
                self.timeline.ranks[chosen], deltas[chosen], self.timeline.most_stretches(chosen)
            )
            if self.groups is None:
                return times
            groups = group_units(self.groups[chosen], seed, MOST_GROUP_BUCKETS)
            return panel_units(groups, times, self.by_time)
        if self.groups is not None:
            return group_units(self.groups[chosen], seed)
        return row_units(len(deltas if rows is None else rows), seed, noun=self.noun)


def read_dependence(groups: Any, time_values: Any, noun: str = "rows") -> Dependence:
    """Return the dependence that the user's `groups` and `time_values` describe."""
    codes = None if groups is None else pd.factorize(as_series("groups", groups))[0]
    timeline = None if time_values is None else read_timeline(time_values)
    return Dependence(codes, timeline, noun=noun)


def read_timeline(time_values: Any) -> Timeline:
    """Return the order of numbers, dates, ISO date text, durations or ordered categories."""
    series = as_series("time_values", time_values)
    column = read_column("time_values", series)
    if not column.ordered:
        texts = series.astype(str)
        zoned = (written_zones(texts) != "").to_numpy()
        if zoned.any() and not zoned.all():
            raise mixed_zones_error("time_values", texts[zoned].iloc[0], texts[~zoned].iloc[0])
        dates = parse_times(texts, "ISO8601")
        if dates is None or dates.hasnans:
            raise InputTypeError(
                f"time_values holds values such as {series.iloc[0]!r}, whose order in time is not "
                "known. Pass numbers, or dates made with pd.to_datetime(..., format=...).",
                "time_values",
            )
        column = read_column("time_values", dates)
    return Timeline.of(column)

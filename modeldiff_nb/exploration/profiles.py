"""Delta along one feature, or over time: a few bars, whatever the row count."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..data.tables.columns import Column
from ..inference.sample import Sample
from ..rules.conditions import LOWER_BOUNDS, Condition, Conditions, wants_change
from ..rules.expressions import value_text
from ..search.binning import digitize
from ..search.thresholds import shorter_first
from ..stats.arrays import Ints, Mask
from ..stats.estimate import Estimate

_STOPS, _STOPS_A_BAR, _MOST_BARS = 96, 4, 24
MOST_LEVELS, _GRID_SAMPLE = 16, 20_000
_TIME_BARS, _KEPT_SCALES = 24, 16


@dataclass(frozen=True)
class ProfileBin:
    """Some neighbouring values or one level. `inside` is the share of its rows in the region."""

    label: str
    rows: int
    baseline_loss: float | None
    delta: Estimate
    inside: float


@dataclass(frozen=True)
class FeatureScale:
    """A feature's rows in slots.

    An ordered feature's slot i holds the values up to `stops[i]`, and one more slot those above.
    Otherwise slot i is the level `stops[i]`, and one more holds all other levels. The last slot
    of either holds the missing values.
    """

    column: Column
    stops: list[Any]
    slots: Ints

    @property
    def slots_a_bar(self) -> int:
        return _STOPS_A_BAR if self.column.ordered and len(self.stops) >= _MOST_BARS else 1

    @cached_property
    def bar_of_row(self) -> Ints:
        bars = np.arange(len(self.stops) + 1) // self.slots_a_bar
        return np.append(bars, bars[-1] + 1).astype(np.int16).take(self.slots)

    @cached_property
    def labels(self) -> list[str]:
        """The name of each bar. The missing values come last."""
        if not self.column.ordered:
            names = [stop if isinstance(stop, str) else value_text(stop) for stop in self.stops]
            return [*names, "(other)", "(missing)"]
        ends = self.stops[self.slots_a_bar - 1 :: self.slots_a_bar]
        if not ends:
            return ["(present)", "(missing)"]
        labels = [
            f"≤ {value_text(ends[0])}",
            *(f"{value_text(low)} to {value_text(high)}" for low, high in pairwise(ends)),
            f"> {value_text(ends[-1])}",
        ]
        # Whole numbers and levels are named by what a bar holds: "8 to 9" would claim the 8.
        present = ~self.column.missing
        values = pd.Series(self.column.values[present])
        countable = values.dtype.kind in "iu" or (
            values.dtype.kind == "f" and bool((values == values.round()).all())
        )
        extremes = values.groupby(self.bar_of_row[present]).agg(["min", "max"])
        for bar, least, most in zip(
            extremes.index, extremes["min"].to_numpy(), extremes["max"].to_numpy(), strict=True
        ):
            first, last = (value_text(self.column.typed(value)) for value in (least, most))
            if least == most:
                labels[bar] = first
            elif countable and 0 < bar < len(ends):
                labels[bar] = f"{first} to {last}"
        return [*labels, "(missing)"]

    def place(self, threshold: Any) -> float:
        """Return how many slots lie at or below a threshold; half a slot more if it cuts one."""
        stops = self.stops
        if self.column.kind == "category":
            rank = list(self.column.levels).index
            stops, threshold = [rank(stop) for stop in stops], rank(threshold)
        below = sum(bool(stop <= threshold) for stop in stops)
        return below if below and stops[below - 1] == threshold else below + 0.5


Scales = dict[tuple[str, tuple[int, ...] | None], FeatureScale]


@dataclass
class Profiler:
    """Answers questions about a sample's features, and remembers the last few scales."""

    sample: Sample
    _scales: Scales = field(default_factory=dict)

    def column(self, name: str) -> Column:
        column = self.sample.scored.table[name]
        return column if self.sample.rows is None else column.take(self.sample.rows)

    def levels(self, name: str) -> Ints:
        """Return the codes of the levels that a category has in the sample, commonest first."""
        column = self.column(name)
        counts = np.bincount(column.values.astype(np.intp) + 1)[1 : len(column.levels) + 1]
        return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]

    def scale(self, name: str, levels: tuple[int, ...] | None = None) -> FeatureScale:
        """Return a feature's scale. A category's has the codes `levels`, or else the commonest."""
        if (name, levels) not in self._scales:
            column = self.column(name)
            if column.ordered:
                scale = _ordered_scale(column)
            else:
                codes = self.levels(name)[:MOST_LEVELS] if levels is None else levels
                scale = _level_scale(column, list(codes))
            if len(self._scales) == _KEPT_SCALES:
                del self._scales[next(iter(self._scales))]
            self._scales[name, levels] = scale
        return self._scales[name, levels]

    def along(
        self, name: str, conditions: Conditions, levels: tuple[int, ...] | None = None
    ) -> list[ProfileBin]:
        """Return delta along a feature, among the rows that meet the other features' conditions."""
        scale = self.scale(name, levels)
        among = self.sample.members(tuple(c for c in conditions if c.feature != name))
        return self._bars(scale.bar_of_row, scale.labels, among, self.sample.members(conditions))

    def over_time(self, conditions: Conditions, since: Condition | None = None) -> list[ProfileBin]:
        """Return a region's delta over stretches of time with about as many rows each.

        With an onset, a stretch starts at it, and the earlier ones have no rows `inside`.
        """
        timeline = self.sample.scored.dependence.timeline
        if timeline is None:
            return []
        ranks = self.sample.own(timeline.ranks)
        sizes = np.bincount(ranks)
        present = np.flatnonzero(sizes)
        stretch = (np.cumsum(sizes) - sizes) * _TIME_BARS // len(ranks)
        inside = among = self.sample.members(conditions)
        if since is not None:
            among = self.sample.members(from_the_start(conditions, since.feature))
            inside = among & (later := self.sample.members((since,)))
            stretch[ranks[later].min(initial=len(sizes)) :] += 1
        used, firsts = np.unique(stretch[present], return_index=True)
        labels = [str(timeline.label(rank)) for rank in present[firsts]]
        return self._bars(np.searchsorted(used, stretch)[ranks], labels, among, inside)

    def _bars(
        self, bar_of_row: Ints, labels: list[str], among: Mask, inside: Mask
    ) -> list[ProfileBin]:
        rows = np.flatnonzero(among)
        bars = bar_of_row.take(rows).astype(np.int16)
        ends = np.cumsum(np.bincount(bars, minlength=len(labels)))
        rows_by_bar = np.split(rows.take(np.argsort(bars, kind="stable")), ends[:-1])
        return [self._bar(*bar, inside) for bar in zip(labels, rows_by_bar, strict=True)]

    def _bar(self, label: str, rows: Ints, inside: Mask) -> ProfileBin:
        part = self.sample.part_at(rows)
        delta = self.sample.resampler.t_interval(part.tally)
        share = np.count_nonzero(inside.take(rows)) / (len(rows) or 1)
        return ProfileBin(label, len(rows), part.baseline_loss, delta, float(share))


def from_the_start(conditions: Conditions, time: str) -> Conditions:
    """Return a rule that also holds before the harm: with no start, and no changed column."""
    kept = (c for c in conditions if c.feature != time or c.operator not in LOWER_BOUNDS)
    return tuple(condition for condition in kept if not wants_change(condition))


def _level_scale(column: Column, codes: list[int]) -> FeatureScale:
    slots = np.full(len(column.levels) + 2, len(codes), np.int16)
    slots[codes], slots[-1] = np.arange(len(codes)), len(codes) + 1
    return FeatureScale(column, [column.typed(code) for code in codes], slots[column.values])


def _ordered_scale(column: Column) -> FeatureScale:
    missing = column.missing
    seen = column.values[:: max(1, len(missing) // _GRID_SAMPLE)]
    seen = np.sort(seen[~missing[:: max(1, len(missing) // _GRID_SAMPLE)]])
    seen = seen[np.isfinite(seen)]
    distinct = np.unique(seen)
    if len(distinct) > _STOPS:
        distinct = np.unique(seen[np.arange(1, _STOPS + 1) * len(seen) // _STOPS - 1])
    lows = np.concatenate([distinct[:1], distinct[:-2]])
    stops = [
        _round(column, seen, low, value, high)
        for low, value, high in zip(lows, distinct[:-1], distinct[1:], strict=False)
    ]
    stops = list(dict.fromkeys(stops))
    if column.kind == "number":
        stops.sort()
        with np.errstate(over="ignore"):  # Thresholds take the column's own precision.
            edges = np.array(
                stops, column.values.dtype if column.values.dtype.kind == "f" else float
            )
        slots = digitize(column.values.astype(np.float64), edges.astype(np.float64))
    else:
        levels = column.levels.get_indexer(stops) if column.kind == "category" else None  # type: ignore[arg-type]
        edges = (
            np.array([s.to_numpy() for s in stops], column.values.dtype)
            if levels is None
            else levels
        )
        slots = np.searchsorted(edges, column.values).astype(np.uint8)
    slots[missing] = len(stops) + 1
    return FeatureScale(column, stops, slots)


def _round(column: Column, seen: np.ndarray, low: Any, value: Any, high: Any) -> Any:
    """Return the shortest threshold that splits the rows about as `value` does."""
    rank, below, above = np.searchsorted(seen, [value, low, high], "right")
    leeway = math.floor(min(rank - below or rank, above - rank, len(seen) / _STOPS) * 0.4)
    for candidates in shorter_first(column, value):
        for candidate in candidates:
            raw = candidate if column.kind == "number" else candidate.to_numpy()
            if abs(np.searchsorted(seen, np.asarray(raw), "right") - rank) <= leeway:
                return candidate
    return column.typed(value)

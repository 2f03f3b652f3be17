"""Delta along one feature, or over time: a few bars, whatever the row count."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from ..data.columns import Column
from ..inference.sample import Sample
from ..rules.conditions import Conditions
from ..rules.expressions import value_text
from ..search.binning import digitize
from ..search.thresholds import shorter_first
from ..stats.arrays import Ints, Mask
from ..stats.estimate import Estimate
from ..stats.units import Tally

_STOPS, _STOPS_A_BAR, _MOST_BARS = 96, 4, 24
_MOST_LEVELS, _GRID_SAMPLE = 16, 20_000
_TIME_BARS = 24


@dataclass(frozen=True)
class Bar:
    """Some neighbouring values or one level. `inside` is the share of its rows in the region."""

    label: str
    rows: int
    delta: Estimate
    inside: float


@dataclass(frozen=True)
class Scale:
    """A feature's rows in slots.

    An ordered feature's slot i holds the values up to `stops[i]`, and one more slot those above.
    Otherwise slot i is the level `stops[i]`, and one more holds all rarer levels. The last slot
    of either holds the missing values.
    """

    column: Column
    stops: list[Any]
    slots: Ints

    @property
    def slots_a_bar(self) -> int:
        return _STOPS_A_BAR if self.column.ordered and len(self.stops) >= _MOST_BARS else 1

    def labels(self) -> list[str]:
        """Return the name of each bar. The missing values come last."""
        texts = [value_text(stop) for stop in self.stops]
        if not self.column.ordered:
            return [
                *(s if isinstance(s, str) else value_text(s) for s in self.stops),
                "(other)",
                "(missing)",
            ]
        ends = texts[self.slots_a_bar - 1 :: self.slots_a_bar]
        if not ends:
            return ["(present)", "(missing)"]
        between = [f"{low} to {high}" for low, high in pairwise(ends)]
        return [f"≤ {ends[0]}", *between, f"> {ends[-1]}", "(missing)"]

    def place(self, threshold: Any) -> float:
        """Return how many slots lie at or below a threshold; half a slot more if it cuts one."""
        stops = self.stops
        if self.column.kind == "category":
            rank = list(self.column.levels).index
            stops, threshold = [rank(stop) for stop in stops], rank(threshold)
        below = sum(bool(stop <= threshold) for stop in stops)
        return below if below and stops[below - 1] == threshold else below + 0.5


@dataclass
class Profiler:
    """Answers questions about a sample's features, and remembers the last few scales."""

    sample: Sample
    _scales: dict[str, Scale] = field(default_factory=dict)

    def scale(self, name: str) -> Scale:
        if name not in self._scales:
            column = self.sample.scored.table[name]
            own = column if self.sample.rows is None else column.take(self.sample.rows)
            self._scales = dict(list(self._scales.items())[-15:])
            self._scales[name] = _ordered_scale(own) if own.ordered else _level_scale(own)
        return self._scales[name]

    def along(self, name: str, conditions: Conditions) -> list[Bar]:
        """Return delta along a feature, among the rows that meet the other features' conditions."""
        scale = self.scale(name)
        labels = scale.labels()
        bar_of_slot = np.append(
            np.arange(len(scale.stops) + 1) // scale.slots_a_bar, len(labels) - 1
        )
        among = self.sample.members(tuple(c for c in conditions if c.feature != name))
        return self._bars(
            bar_of_slot.take(scale.slots), labels, among, self.sample.members(conditions)
        )

    def over_time(self, conditions: Conditions) -> list[Bar]:
        """Return a region's delta over stretches of time with about as many rows each."""
        timeline = self.sample.scored.dependence.timeline
        if timeline is None:
            return []
        ranks = self.sample.own(timeline.ranks)
        sizes = np.bincount(ranks)
        present = np.flatnonzero(sizes)
        stretch = (np.cumsum(sizes) - sizes) * _TIME_BARS // len(ranks)
        used, firsts = np.unique(stretch[present], return_index=True)
        labels = [str(timeline.label(rank)) for rank in present[firsts]]
        inside = self.sample.members(conditions)
        return self._bars(np.searchsorted(used, stretch)[ranks], labels, inside, inside)

    def _bars(self, bar_of_row: Ints, labels: list[str], among: Mask, inside: Mask) -> list[Bar]:
        sample, units, count = self.sample, self.sample.resampler.units, len(labels)
        rows = np.flatnonzero(among)
        bars = bar_of_row.take(rows)
        cells = bars * units.count + units.index.take(rows)
        weights = None if sample.weights is None else sample.weights.take(rows)
        delta = sample.delta.take(rows) * (1 if weights is None else weights)
        sums, totals = (
            np.bincount(cells, values, count * units.count).reshape(count, -1).astype(np.float64)
            for values in (delta, weights)
        )
        sizes = np.bincount(bars, minlength=count).tolist()
        within = np.bincount(bars.compress(inside.take(rows)), minlength=count).tolist()
        return [
            Bar(
                label,
                n,
                sample.resampler.t_interval(Tally(sums[i], totals[i], n)),
                within[i] / (n or 1),
            )
            for i, (label, n) in enumerate(zip(labels, sizes, strict=True))
        ]


def _level_scale(column: Column) -> Scale:
    codes = column.values.astype(np.intp)
    counts = np.bincount(codes + 1, minlength=len(column.levels) + 1)[1 : len(column.levels) + 1]
    kept = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(counts))]
    slots = np.full(len(counts) + 2, len(kept), np.uint8)
    slots[kept], slots[-1] = np.arange(len(kept)), len(kept) + 1
    return Scale(column, [column.typed(code) for code in kept], slots[codes])


def _ordered_scale(column: Column) -> Scale:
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
    return Scale(column, stops, slots)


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

"""A feature's values in slots, at round thresholds to which a user can drag."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..data.tables.columns import Column
from ..rules.expressions import value_text
from ..search.selectors.binning import digitize
from ..search.selectors.thresholds import shorter_first
from ..stats.arrays import Ints, thinned

_STOPS, _STOPS_A_BAR, _MOST_BARS = 96, 4, 24
MOST_LEVELS = 16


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


def commonest_levels(column: Column) -> Ints:
    """Return the codes of the levels that a category has rows of, commonest first."""
    counts = np.bincount(column.values.astype(np.intp) + 1)[1 : len(column.levels) + 1]
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]


def scale_of(column: Column, levels: Sequence[int] | None = None) -> FeatureScale:
    """Return a feature's scale. A category's has the codes `levels`, or else the commonest."""
    if column.ordered:
        return _ordered_scale(column)
    codes = list(commonest_levels(column)[:MOST_LEVELS] if levels is None else levels)
    slots = np.full(len(column.levels) + 2, len(codes), np.int16)
    slots[codes], slots[-1] = np.arange(len(codes)), len(codes) + 1
    return FeatureScale(column, [column.typed(code) for code in codes], slots[column.values])


def _ordered_scale(column: Column) -> FeatureScale:
    missing = column.missing
    seen = np.sort(thinned(column.values)[~thinned(missing)])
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

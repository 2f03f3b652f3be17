"""Every one-term extension of a rule, summed at once from one histogram a feature."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..stats.arrays import Floats, Ints, Mask
from .binning import BINS, MISSING
from .terms import Rule, Space, Term, set_cost

# Two sums travel as one complex number, which halves the passes over the rows.
Sums = NDArray[np.complex128]

AT_MOST, ABOVE, EQUAL, UNEQUAL, BETWEEN = SHAPES = range(5)
_CHUNK = 32_768  # Rows at a time: their codes stay in the processor's cache.
_RANGE_GRID = 23
_RANGE_ENDS = np.triu_indices(_RANGE_GRID, 1)  # 253 pairs, so they fit one row of BINS.
_SHRINKAGE = 20  # Rows' worth of the parent's mean that a level's own mean must outweigh.


class Signal:
    """One number a row to search on, with the histograms of the rules asked about so far.

    Channel 0 sums weighted values and weights. Channel 1, where needed, sums squares and rows.
    """

    def __init__(
        self,
        space: Space,
        values: Floats,
        scope: Mask,
        weights: Floats | None = None,
        squares: bool = False,
    ) -> None:
        self.space, self.scope, self.values, self.weights = space, scope, values, weights
        self.most_rows = space.largest_share * np.count_nonzero(scope)
        self._channels = np.empty((1 + (squares or weights is not None), space.n), np.complex128)
        self._channels[0].real = values if weights is None else values * weights
        self._channels[0].imag = 1 if weights is None else weights
        if len(self._channels) > 1:
            self._channels[1].real, self._channels[1].imag = self._channels[0].real * values, 1
        self._known: dict[frozenset[Term], Sums] = {}

    def histogram(self, rule: Rule) -> Sums:
        """Return the sums over the rule's rows in scope, by channel, feature and bin."""
        key = frozenset(rule)
        if key not in self._known:
            self._known[key] = self._count(key, self.space.mask(rule) & self.scope)
        return self._known[key]

    def total(self, rule: Rule) -> Sums:
        """Return the sums over the rule's rows in scope, by channel."""
        for term in rule:
            if (parent := self._known.get(frozenset(rule) - {term})) is not None:
                return np.asarray(parent[:, term.feature, term.admits()].sum(axis=1))
        return np.asarray(self.histogram(rule)[:, 0].sum(axis=1))

    def _count(self, key: frozenset[Term], mask: Mask) -> Sums:
        for term in sorted(key):
            parent = self._known.get(key - {term})
            if parent is not None and parent[-1, 0].imag.sum() < 2 * np.count_nonzero(mask):
                shut_out = self.space.mask(tuple(key - {term})) & self.scope & ~mask
                return parent - self._sum(np.flatnonzero(shut_out))
        return self._sum(np.flatnonzero(mask))

    def _sum(self, rows: Ints) -> Sums:
        space, whole = self.space, len(rows) == self.space.n
        channels = self._channels if whole else self._channels.take(rows, axis=1)
        sums = np.zeros((len(channels), len(space.features), BINS), np.complex128)

        def add(table: Sums, codes: NDArray[Any], values: Sums) -> None:
            for start in range(0, len(rows), _CHUNK):
                part = slice(start, start + _CHUNK)
                chosen = codes[part] if whole else codes.take(rows[part])
                np.add.at(table, chosen.astype(np.intp), values[part])

        # Two features in one code halve the passes, once that outweighs clearing a large table.
        pairs = space.paired_codes if len(rows) > BINS**2 else []
        for channel, values in zip(sums, channels, strict=True):
            for index, codes in enumerate(pairs):
                joint = np.zeros((BINS, BINS), np.complex128)
                add(joint.ravel(), codes, values)
                channel[2 * index], channel[2 * index + 1] = joint.sum(axis=1), joint.sum(axis=0)
            for index in range(2 * len(pairs), len(space.features)):
                add(channel[index], space.features[index].codes, values)
        return sums


@dataclass(frozen=True)
class Layout:
    """What each (shape, feature, position) of a table of extensions stands for."""

    space: Space

    @cached_property
    def unordered(self) -> Ints:
        return np.flatnonzero([not feature.ordered for feature in self.space.features])

    @cached_property
    def sizes(self) -> Ints:
        return np.array([feature.size for feature in self.space.features])

    @cached_property
    def range_grid(self) -> Ints:
        """For each feature, the bins after which a range may start or end."""
        steps = np.arange(_RANGE_GRID) * (self.sizes[:, None] - 2) / (_RANGE_GRID - 1)
        return np.maximum(np.rint(steps), 0).astype(np.intp)

    @cached_property
    def extra_cost(self) -> Floats:
        """What each extension costs beyond one plain term; infinity where there is none."""
        cost = np.full((len(SHAPES), len(self.sizes), BINS), np.inf)
        for index, feature in enumerate(self.space.features):
            cuts = np.arange(1.0, feature.size)
            cost[:EQUAL, index, : len(cuts)] = (
                0 if feature.ordered else set_cost(cuts, feature.size)
            )
            # A hair more than a threshold, which should win where both pick the same rows.
            cost[EQUAL:BETWEEN, index, [*feature.points, MISSING]] = 1e-3
            if feature.ordered:
                cost[BETWEEN, index, : len(_RANGE_ENDS[0])] = self.space.penalty
        # Of two features that pick the same rows, the earlier column wins.
        return np.asarray(cost + 1e-6 * np.arange(len(self.sizes))[:, None])


class Extensions:
    """The sums of every rule that adds one term to `rule`, by shape, feature and position.

    Levels are sorted by their mean, so that the best set of them is a run at either end.
    A range adds two terms, and is only offered to start a rule.
    """

    def __init__(self, layout: Layout, signal: Signal, rule: Rule) -> None:
        self._layout, self.rule = layout, rule
        bins = signal.histogram(rule)
        parent = bins[:, 0].sum(axis=1)
        self._order = self._level_order(bins[0], parent[0])
        running = bins.copy()
        running[:, layout.unordered] = bins[:, layout.unordered[:, None], self._order]
        running = np.cumsum(running, axis=2)
        present = running[:, :, MISSING - 1, None]
        ranges = not rule and layout.space.max_depth > 1
        sums = np.zeros((len(bins), len(SHAPES) - (not ranges), *bins.shape[1:]), np.complex128)
        sums[:, AT_MOST], sums[:, ABOVE] = running, present - running
        sums[:, EQUAL], sums[:, UNEQUAL] = bins, present - bins
        sums[:, UNEQUAL, :, MISSING] = present[..., 0]
        if ranges:
            ends = np.take_along_axis(running, layout.range_grid[None], axis=2)
            starts, stops = _RANGE_ENDS
            sums[:, BETWEEN, :, : len(starts)] = ends[..., stops] - ends[..., starts]

        cost, rows = layout.extra_cost[: sums.shape[1]], sums[-1].imag
        usable = (rows >= layout.space.fewest) & (rows < parent[-1].imag) & (cost < np.inf)
        self.positions = np.flatnonzero(usable)
        chosen = sums.reshape(len(sums), -1).take(self.positions, axis=1)
        self.sums, self.weights = chosen[0].real, chosen[0].imag
        self.squares, self.rows = chosen[-1].real, chosen[-1].imag
        self.extra_cost = cost.take(self.positions)

    @property
    def features(self) -> Ints:
        """The feature that each extension adds a term on."""
        return self.positions // BINS % len(self._layout.sizes)

    def leaders(self, scores: Floats, count: int) -> Ints:
        """Return the best extensions, at most one for each feature and shape, best first."""
        ideas = self.positions // BINS
        starts = np.flatnonzero(np.diff(ideas, prepend=-1))
        if not len(starts):
            return starts
        stops = np.append(starts[1:], len(scores))
        best = np.argsort(-np.maximum.reduceat(scores, starts), kind="stable")[:count]
        return np.array([starts[i] + scores[starts[i] : stops[i]].argmax() for i in best])

    def extended(self, index: int) -> Rule:
        """Return the rule of one extension."""
        layout = self._layout
        idea, position = divmod(int(self.positions[index]), BINS)
        shape, feature = divmod(idea, len(layout.sizes))
        if shape == BETWEEN:
            start, stop = (int(layout.range_grid[feature, end[position]]) for end in _RANGE_ENDS)
            return Term(feature, ">", (start,)), Term(feature, "<=", (stop,))
        if position == MISSING or layout.space.features[feature].ordered:
            operator = ("<=", ">", "in", "not_in")[shape]
            return (*self.rule, Term(feature, operator, (position,)))
        order = self._order[np.searchsorted(layout.unordered, feature), : layout.sizes[feature]]
        levels = (
            order[: position + 1],
            order[position + 1 :],
            [position],
            order[order != position],
        )
        return (*self.rule, layout.space.level_term(feature, map(int, levels[shape])))

    def _level_order(self, bins: Sums, parent: complex) -> Ints:
        levels = bins[self._layout.unordered]
        excess = levels.real - levels.imag * (parent.real / parent.imag if parent.imag else 0)
        unused = np.arange(BINS) >= self._layout.sizes[self._layout.unordered, None]
        shrunken = np.where(unused, np.inf, excess / (levels.imag + _SHRINKAGE))
        return np.argsort(shrunken, axis=1, kind="stable")

"""Intervals and tests for units that share shocks: within a group, and within a time.

The variance has a part for the units' own scatter, and one for each way in which they are
clustered. These are the terms of the two-way cluster jackknife (MacKinnon, Nielsen and Webb, 2024).
Each part takes Student's factor for its own degrees of freedom (Banerjee, 1961), so that four
months count as four even beside a thousand series.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.optimize on first use
from scipy.special import stdtr, stdtrit

from .arrays import Floats, Ints, Mask, effective_units, norm
from .units import Way

_FEW_CLUSTERS = 5  # As for units, fewer give no useful variance alone.
_WELL_FILLED = 5  # With so many units expected, under 1% of clusters are empty by chance.
_USUAL_LEVEL = 0.05
_LEAST_P = 1e-12  # Far below any level, and within the range of Student's quantiles.


class Component(NamedTuple):
    """One part of a standard error. Its clusters may have been picked in so many `choices`.

    `alone` is the whole standard error, if these clusters were the only ones.
    """

    error: float
    df: float
    alone: float = 0.0
    choices: int = 1


def jackknife(of: Callable[..., Floats], columns: Floats) -> Component:
    """Return the standard error of a function of column totals, leaving out one row at a time.

    It is NaN where the function rests on a single row.
    """
    occupied = columns[columns.any(axis=1)]
    if (count := len(occupied)) < 2:
        return Component(0.0, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        left_out = of(*(occupied.sum(axis=0) - occupied).T)
    if not np.isfinite(left_out).all():
        return Component(math.nan, 0)
    influence = left_out - left_out.mean()
    spread = norm(influence)
    # Satterthwaite's count: near `count` for equal normal units, less where a few dominate.
    worth = min(count, 3 * effective_units((influence / spread) ** 2)) if spread else count
    return Component(spread * math.sqrt(1 - 1 / count), worth - 1)


def components(
    of: Callable[..., Floats], columns: Floats, ways: Sequence[Way], whole: Floats | None = None
) -> list[Component]:
    """Return the parts of the standard error. `whole` has the columns of the surrounding rows."""
    parts = [jackknife(of, columns)]
    for way in ways:
        outer, inner = _errors(of, columns, way.clusters)
        sizes = np.bincount(way.clusters, columns.any(axis=1))
        held = sizes > 0
        inside, outside = int(held.sum()), int((~held).sum())
        added = _beyond(outer.error, inner.error)
        if whole is not None and inside < _FEW_CLUSTERS:
            # So few clusters say little of how clusters vary, so the others are asked too.
            others, within = _errors(of, whole * ~held[way.clusters, None], way.clusters)
            if df := outer.df + others.df:
                own, borrowed = (outer.df / df) ** 0.5, (others.df / df * outside / inside) ** 0.5
                added = math.hypot(own * added, borrowed * _beyond(others.error, within.error))
                outer = Component(math.hypot(own * outer.error, borrowed * others.error), df)
        # Clusters that are well filled or else empty were picked by a rule, which saw their shocks.
        is_picked = way.is_shared and outside and sizes[held].mean() >= _WELL_FILLED
        parts.append(Component(added, outer.df, outer.error, _choices(held) if is_picked else 1))
    return [part for part in parts if part.error or part.alone > 0]


def _errors(of: Callable[..., Floats], columns: Floats, clusters: Ints) -> list[Component]:
    """Return the standard error over whole clusters, and over their units."""
    summed = np.column_stack([np.bincount(clusters, column) for column in columns.T]).astype(float)
    return [jackknife(of, summed), jackknife(of, columns)]


def _beyond(outer: float, inner: float) -> float:
    return outer * math.sqrt(1 - (inner / outer) ** 2) if outer > inner else 0.0


def _choices(held: Mask) -> int:
    """Return how many sets of clusters are like this one: runs, or any sets of its size."""
    places = np.flatnonzero(held)
    is_run = np.ptp(places) + 1 == len(places)
    return max(math.comb(len(held) + 1, 2), 0 if is_run else math.comb(len(held), len(places)))


def is_positive_in_each(columns: Floats, clusters: Ints) -> bool:
    """Return whether a mean, as sums and weights by unit, is clearly positive in every cluster."""
    for cluster in np.unique(clusters):
        own = columns[clusters == cluster]
        (total, weight), part = own.sum(axis=0), jackknife(np.divide, own)
        if not (part.df and total > weight * reach([part], _USUAL_LEVEL)):
            return False
    return True


def reach(parts: Sequence[Component], level: float) -> float:
    """Return the half-width of the interval that misses with this chance."""
    summed = math.hypot(*(part.error * stdtrit(part.df, level / 2) for part in parts))
    # A few clusters can hide their shocks by luck, so their own usual interval is the least.
    tail = max(level, _USUAL_LEVEL) / 2
    return max([summed, *(-part.alone * float(stdtrit(part.df, tail)) for part in parts)])


def p_value(value: float, parts: Sequence[Component]) -> float:
    """Return the level at which the interval just reaches zero.

    Picked clusters must also stand out by themselves, after Bonferroni's correction.
    """

    def excess(log_level: float) -> float:
        return reach(parts, math.exp(log_level)) - abs(value)

    p, least = _LEAST_P, math.log(_LEAST_P)
    if excess(0) >= 0:
        return 1.0
    if excess(least) > 0:
        p = math.exp(scipy.optimize.brentq(excess, least, 0))
    for part in parts:
        if part.choices > 1:
            p = max(p, 2 * part.choices * float(stdtr(part.df, -abs(value) / part.alone)))
    return min(p, 1.0)

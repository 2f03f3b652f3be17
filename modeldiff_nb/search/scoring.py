"""Scoring policies: which of many candidate regions the search follows first."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from ..stats.arrays import Floats


class ScoringPolicy(Protocol):
    """A function that scores many candidate regions at once; higher is more interesting.

    Each argument has one entry a region. `effect` is how far its mean delta goes in the direction
    searched (never negative), `share` its share of the rows, and `spread` the standard deviation
    of its deltas. Deltas are on an arbitrary scale, the same for all regions.
    """

    def __call__(self, effect: Floats, share: Floats, spread: Floats, /) -> Floats: ...


def balanced(effect: Floats, share: Floats, spread: Floats) -> Floats:
    """Weigh how bad a region is against how large: a z-score under equal variances."""
    return effect * np.sqrt(share)


def total_loss(effect: Floats, share: Floats, spread: Floats) -> Floats:
    """Favour the region with the most loss at stake."""
    return effect * share


def t_statistic(effect: Floats, share: Floats, spread: Floats) -> Floats:
    """Favour the region whose rows agree most."""
    return effect * np.sqrt(share) / np.maximum(spread, 1e-9 * effect + 1e-300)


POLICIES: dict[str, ScoringPolicy] = {p.__name__: p for p in (balanced, total_loss, t_statistic)}
IGNORE_SPREAD = (balanced, total_loss)

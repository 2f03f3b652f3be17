"""Scoring policies: which of many candidate regions the search follows first."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from ..stats.arrays import Floats


class ScoringPolicy(Protocol):
    """A function that scores many candidate regions at once; higher is more interesting.

    Each array has one entry a region. Deltas are on an arbitrary scale, the same for all regions,
    and their extremes are softened.

    Parameters
    ----------
    effect : ndarray
        How far the region's mean delta goes in the direction searched. It is never negative.
    share : ndarray
        The region's share of the rows.
    spread : ndarray
        The standard deviation of the region's deltas.

    Returns
    -------
    ndarray
        The scores.

    Examples
    --------
    >>> def severe_first(effect, share, spread):
    ...     return effect * share**0.25
    >>> config = md.ModelDiffConfig(scoring=severe_first)
    >>> report = md.compare_predictions(*md.datasets.make_example(), config=config)
    >>> report.regressions()[0].description
    'x1 > 0.6 and x2 ≤ −0.4'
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

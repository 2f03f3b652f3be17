"""Corrections for testing several regions. An untested region (None) stays out of the family."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import scipy  # loads scipy.stats on first use

from .arrays import Floats


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """Return q-values, which control the false discovery rate."""
    return _adjust(p_values, scipy.stats.false_discovery_control)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Return p-values adjusted to control the family-wise error rate."""

    def step_down(p: Floats) -> Floats:
        order = np.argsort(p, kind="stable")
        adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
        return np.minimum(adjusted, 1)[np.argsort(order)]

    return _adjust(p_values, step_down)


def _adjust(
    p_values: Sequence[float | None], correct: Callable[[Floats], Floats]
) -> list[float | None]:
    tested = [p for p in p_values if p is not None]
    if not tested:
        return list(p_values)
    adjusted = iter(correct(np.array(tested)))
    return [None if p is None else float(next(adjusted)) for p in p_values]

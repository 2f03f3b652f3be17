"""The two kinds of number that a comparison reports."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Estimate:
    """A number with its confidence interval, and how to get both again.

    Where no honest interval exists, `low` and `high` are None and `reason` says why; `value` is
    None too where the number itself is undefined. A `degenerate` interval has no width because
    the data has no variation, which is not certainty. `caution` is set where the interval is
    known to run narrow. `n` counts rows; `seed` and `n_resamples` are set where it resamples.
    """

    value: float | None
    low: float | None
    high: float | None
    confidence: float
    method: str
    n: int
    seed: int | None = None
    n_resamples: int | None = None
    reason: str | None = None
    degenerate: bool = False
    caution: str | None = None

    @property
    def sign(self) -> int:
        """1 or -1 where the whole interval lies on that side of zero, otherwise 0."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > 0) - (self.high < 0)


def without_interval(value: float | None, confidence: float, n: int, reason: str) -> Estimate:
    """Return an estimate that states why it has no interval."""
    return Estimate(value, None, None, confidence, "no interval", n, reason=reason)


def transformed(estimate: Estimate, monotone: Callable[[float], float]) -> Estimate:
    """Return the estimate of a monotone function of the same quantity."""
    if estimate.value is None:
        return estimate
    if estimate.low is None or estimate.high is None:
        return replace(estimate, value=monotone(estimate.value))
    low, high = sorted((monotone(estimate.low), monotone(estimate.high)))
    return replace(estimate, value=monotone(estimate.value), low=low, high=high)


@dataclass(frozen=True)
class PairedTest:
    """A two-sided test of candidate against baseline, beside the size of the difference.

    `p_value` is None where the data cannot be tested, and `note` then says why. McNemar's test
    also has an `odds_ratio`. An exact test over few units has the `smallest_p` that they allow.
    """

    statistic: float | None
    p_value: float | None
    method: str
    effect: Estimate
    odds_ratio: Estimate | None = None
    smallest_p: float | None = None
    note: str | None = None

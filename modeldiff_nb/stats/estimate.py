"""The two kinds of number that a comparison reports."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from scipy.special import ndtri, stdtr, stdtrit

from .arrays import ROUNDING, real_number


@dataclass(frozen=True)
class Estimate:
    """A number with its confidence interval, and how to get both again.

    Attributes
    ----------
    value : float or None
        The point estimate, or None where it is undefined.
    low, high : float or None
        The ends of the interval, or None where the data supports no interval.
    confidence : float
        The level of the interval.
    method : str
        How the interval was computed.
    n : int
        The number of rows.
    seed, n_resamples : int or None
        Set where the method resamples.
    reason : str or None
        Why the interval is absent or degenerate.
    degenerate : bool
        Whether the interval has no width because the data does not vary. That is not certainty.
    caution : str or None
        Why the interval may be too narrow, where that is known.

    Examples
    --------
    >>> rate = md.stats.wilson_interval(30, 40)
    >>> rate.value, round(rate.low, 2), round(rate.high, 2)
    (0.75, 0.6, 0.86)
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
        if self.low > 0:
            return 1
        return -1 if self.high < 0 else 0


def z_multiplier(confidence: float) -> float:
    """Return the standard errors on each side of a normal interval."""
    return float(ndtri((1 + confidence) / 2))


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

    Attributes
    ----------
    statistic, p_value : float or None
        None where the data cannot be tested.
    method : str
        The name of the test.
    effect : Estimate
        Candidate minus baseline.
    odds_ratio : Estimate or None
        Set by McNemar's test.
    smallest_p : float or None
        The least p-value that an exact test of so few observations can give.
    note : str or None
        Why there is no p-value, or why it may be too small.

    Examples
    --------
    >>> test = md.stats.sign_test([1, 2, 3])
    >>> test.method, test.effect.value
    ('exact sign test', 2.0)
    """

    statistic: float | None
    p_value: float | None
    method: str
    effect: Estimate
    odds_ratio: Estimate | None = None
    smallest_p: float | None = None
    note: str | None = None


def student_test(
    value: float, error: float, df: float, method: str, n: int, confidence: float
) -> PairedTest:
    """Test `value` against zero. With infinite degrees of freedom, `df`, it is the z test."""
    confidence = real_number("confidence", confidence)
    if error <= ROUNDING * abs(value):
        effect = Estimate(value, value, value, confidence, method, n)
        effect = replace(effect, degenerate=True, reason="the values do not vary")
        if value == 0:
            return PairedTest(0.0, 1.0, method, effect)
        return PairedTest(None, None, method, effect, note="the differences do not vary")
    margin = float(stdtrit(df, (1 + confidence) / 2)) * error
    effect = Estimate(value, value - margin, value + margin, confidence, method, n)
    statistic = value / error
    return PairedTest(statistic, float(2 * stdtr(df, -abs(statistic))), method, effect)

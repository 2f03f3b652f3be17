"""An interval and a test from an estimate, its standard error and Student's distribution."""

from __future__ import annotations

import math
from dataclasses import replace

from scipy.special import stdtr, stdtrit

from .arrays import real_number
from .estimate import Estimate, PairedTest
from .resampling import ROUNDING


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
    return PairedTest(statistic, float(2 * stdtr(df, -math.fabs(statistic))), method, effect)

"""How far a series remembers its past."""

from __future__ import annotations

import math

import numpy as np

from .arrays import Floats

SHORT_SERIES = "the series is short for its autocorrelation, so the interval may run narrow"


def autocovariances(series: Floats, lags: int) -> Floats:
    """Return the autocovariances at lags 0 to `lags`, with divisor n."""
    n = len(series)
    spectrum = np.fft.rfft(series - series.mean(), n + lags + 1)
    return np.fft.irfft(np.abs(spectrum) ** 2, n + lags + 1)[: lags + 1] / n


def politis_white_length(series: Floats) -> float:
    """Return the block length, at least 1, that best estimates the variance of the mean.

    Politis and White (2004), as corrected by Patton, Politis and White (2009).
    """
    n = len(series)
    if n < 8 or np.ptp(series) == 0:
        return 1.0
    run = max(5, int(math.log10(n)))
    longest = min(math.ceil(math.sqrt(n)) + run, n - 1)
    covariance = autocovariances(series / np.ptp(series), longest + run)
    quiet = np.abs(covariance[1:] / covariance[0]) < 2 * math.sqrt(math.log10(n) / n)
    first_quiet = next((k + 1 for k in range(longest) if quiet[k : k + run].all()), longest)
    lags = np.arange(1, min(2 * first_quiet, longest) + 1)
    tapered = np.minimum(1, 2 * (1 - lags / lags[-1])) * covariance[lags]
    long_run = covariance[0] + 2 * tapered.sum()
    if long_run <= 0:
        return 1.0
    length = (1.5 * n * (2 * (lags * tapered).sum() / long_run) ** 2) ** (1 / 3)
    return float(np.clip(length, 1, max(1, min(3 * math.sqrt(n), n / 3))))

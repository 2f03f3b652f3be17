"""Array types, seeded random streams, and checks on arguments."""

from __future__ import annotations

import math
import zlib
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

DEFAULT_SEED = 2026
DEFAULT_RESAMPLES = 10_000
MAX_RESAMPLES = 200_000


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Return a generator unrelated to `default_rng(seed)` and to every other purpose's."""
    key = zlib.crc32(purpose.encode())
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(key,)))


def whole_number(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    """Return `value` as an int, or raise an error that names the argument."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, but is {value!r}.")
    if not least <= int(value) <= most:
        wanted = f"at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise ValueError(f"{name} must be {wanted}, but is {int(value):,}.")
    return int(value)


def real_number(
    name: str, value: object, low: float = 0, high: float = 1, ends: str = "()"
) -> float:
    """Return `value` as a finite float in an interval whose `ends` are such as "(]"."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, but is {value!r}.")
    number = float(value)
    on_closed_end = (ends[0], number) == ("[", low) or (ends[1], number) == ("]", high)
    if not (low < number < high or on_closed_end):
        raise ValueError(f"{name} must be in {ends[0]}{low:g}, {high:g}{ends[1]}, but is {number}.")
    return number


def refuse_rows(name: str, bad: Mask, problem: str, fix: str) -> None:
    """Raise an error with the count and the first of the `bad` rows, if there are any."""
    if bad.any():
        rows = np.flatnonzero(bad.reshape(len(bad), -1).any(axis=1))
        count = f"{len(rows):,} row{'s' * (len(rows) > 1)}"
        raise ValueError(f"{name} has {problem} in {count}, first at position {rows[0]}. {fix}")

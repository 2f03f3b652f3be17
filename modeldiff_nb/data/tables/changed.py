"""Where the table that the candidate was given differs from X, beyond types and rounding."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...stats.arrays import Floats, Ints, Mask, thinned_rows
from .columns import Column
from .derived import CHANGE, CHANGED, DerivedColumn

BASELINE_ONLY, CANDIDATE_ONLY = "only the baseline has it", "only the candidate has it"
_FLOAT32 = 1e-6  # The relative error of a number that was held in 32 bits, or printed from them.
_GLANCE = 5000  # Rows that show how a column was rounded.
_FINE_STEP = 0.2  # Of the interquartile range. Coarser rounding loses what a model may need.
_CLOCK_STEPS = 1e3 * np.cumprod([1, 1000, 60, 60, 24])  # In microseconds, up to a day.
_TRUTHS = {"true": "1", "false": "0"}


def as_numbers(column: Column) -> Floats:
    """Return numbers, microseconds or level codes as floats, with NaN where they are missing."""
    values = column.values
    if column.kind in ("date", "duration"):
        values = values.astype(f"{values.dtype.kind}8[us]").astype(np.int64)
    return np.where(column.missing, np.nan, values.astype(np.float64))


@dataclass(frozen=True)
class ColumnPair:
    """One column of X, and the same column as the candidate was given it."""

    before: Column
    after: Column

    def values(self, rows: Ints) -> tuple[Floats, Floats]:
        """Return both on these rows, in the terms of X. What cannot be put in them is infinite."""
        before, after = self.before.take(rows), self.after.take(rows)
        if before.kind == after.kind != "category":
            return as_numbers(before), as_numbers(after)
        translated, present = np.full(len(rows), np.nan), ~after.missing
        distinct, codes = np.unique(after.values[present], return_inverse=True)
        given = pd.Series([after.typed(value) for value in distinct], dtype=object)
        translated[present] = _translated(given, before)[codes]
        return as_numbers(before), translated

    @cached_property
    def tolerances(self) -> tuple[float, float]:
        """The absolute and the relative difference that rounding alone can make."""
        if self.before.kind == "category":
            return 0.0, 0.0
        size, is_number = len(self.before.values), self.before.kind == "number"
        sides = [np.unique(v[np.isfinite(v)]) for v in self.values(thinned_rows(size, _GLANCE))]
        spread = float(np.ptp(np.quantile(sides[0], [0.25, 0.75]))) if len(sides[0]) else 0.0
        steps = 10.0 ** np.arange(-9, 10) if is_number else _CLOCK_STEPS
        used = [
            s for s in steps[steps <= _FINE_STEP * spread] if any(_on_grid(v, s) for v in sides)
        ]
        has_floats = "f" in (self.before.values.dtype.kind, self.after.values.dtype.kind)
        # A whole step is a change. Anything less may be rounding, or cutting off digits.
        return 0.999 * float(max(used, default=0)), _FLOAT32 * (is_number and has_floats)

    @cached_property
    def changed(self) -> Mask:
        """Whether each row's value differs."""
        suspected = np.ones(len(self.before.values), bool)
        if self.before.kind == self.after.kind and self.before.levels.equals(self.after.levels):
            suspected = self.before.values != self.after.values
        if len(rows := np.flatnonzero(suspected)):
            (old, new), (absolute, relative) = self.values(rows), self.tolerances
            suspected[rows] = ~np.isclose(new, old, relative, absolute, equal_nan=True)
        return suspected

    def flag(self) -> Column:
        """Return the feature "… changed"."""
        name, levels = self.before.name + CHANGED, pd.Index([False, True], dtype=object)
        codes = self.changed.view(np.int8)
        return DerivedColumn(name, "category", codes, levels, False, derived=CHANGE)


@dataclass(frozen=True)
class CandidateInputs:
    """The columns that both tables have, and for each other one why it cannot be compared."""

    pairs: Mapping[str, ColumnPair]
    unpaired: Mapping[str, str]

    @property
    def differing(self) -> dict[str, ColumnPair]:
        return {name: pair for name, pair in self.pairs.items() if pair.changed.any()}


def _on_grid(distinct: Floats, step: float) -> bool:
    """Return whether most values are whole steps. Damaged ones need not be."""
    steps = distinct[np.abs(distinct) < step * 2**53] / step  # Larger floats are all whole.
    return len(steps) > 2 and bool(np.mean(np.abs(steps - steps.round()) < 0.01) > 0.5)


def _translated(given: pd.Series[Any], like: Column) -> Floats:
    """Return values of any type as `as_numbers` gives those of a column."""
    if like.kind == "category":
        own = pd.Series(like.levels, dtype=object)
        if pd.api.types.infer_dtype(own) != pd.api.types.infer_dtype(given):
            own, given = _untyped(own), _untyped(given)
        codes = {level: code for code, level in enumerate(own)}
        return np.array([codes.get(level, np.inf) for level in given], np.float64)
    if like.kind == "number":
        numbers = _numbers(given).to_numpy(np.float64)
    else:
        texts = given.astype(str)
        times: Any = (
            pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
            - pd.Timestamp(0, tz="UTC")
            if like.kind == "date"
            else pd.to_timedelta(texts, errors="coerce")
        )
        numbers = (times / pd.Timedelta(1, "us")).to_numpy(np.float64)
    return np.where(np.isnan(numbers), np.inf, numbers)


def _numbers(values: pd.Series[Any]) -> pd.Series[Any]:
    return pd.to_numeric(values.astype(str).str.lower().replace(_TRUTHS), errors="coerce")


def _untyped(values: pd.Series[Any]) -> pd.Series[Any]:
    """Return levels so that 1, 1.0, "1" and True are the same, as are a date and its text."""
    numbers = _numbers(values)
    return numbers.astype(object).where(
        numbers.notna(), values.astype(str).str.removesuffix(" 00:00:00")
    )

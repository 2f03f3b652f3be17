"""A column's rows by level, or by bin where it holds many numbers or dates."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..data.tables.columns import Column, level_order
from ..errors import InputError, InputTypeError
from ..messages import quoted
from ..stats.arrays import Ints, thinned
from .conditions import MAX_LEVELS, Condition, Conditions, bind, column_mask
from .expressions import describe

MISSING_LABEL = "(missing)"
MOST_VALUES, _BINS = 24, 10  # Up to the hours of a day, each value is a level of its own.


class Stratum(NamedTuple):
    """One level or bin: what to call it, the conditions that select it, and its rows."""

    label: Any
    conditions: Conditions
    rows: Ints


def partition(column: Column) -> list[Stratum]:
    """Return the strata that have rows, in order, with the missing values last."""
    if column.kind == "other":
        raise InputTypeError(
            f"Column {quoted(column.name)} holds lists or other objects, which have no levels."
        )
    labelled, codes = _levels(column) if column.kind == "category" else _values_or_bins(column)
    if len(labelled) > MAX_LEVELS:
        raise InputError(
            f"Column {quoted(column.name)} has {len(labelled):,} levels, and the limit is "
            f"{MAX_LEVELS:,}. Group them first."
        )
    labelled.append((MISSING_LABEL, (bind(Condition(column.name, "is_missing"), column),)))
    codes = np.where(column.missing, len(labelled) - 1, codes).astype(np.uint16)
    ends = np.cumsum(np.bincount(codes, minlength=len(labelled)))
    rows = np.split(np.argsort(codes, kind="stable"), ends[:-1])
    return [Stratum(*named, own) for named, own in zip(labelled, rows, strict=True) if len(own)]


def _equal_to(column: Column, value: Any) -> tuple[Any, Conditions]:
    return value, (bind(Condition(column.name, "==", value), column),)


def _levels(column: Column) -> tuple[list[tuple[Any, Conditions]], Ints]:
    sizes = np.bincount(column.values.astype(np.intp) + 1, minlength=len(column.levels) + 1)[1:]
    levels = {code: column.typed(code) for code in np.flatnonzero(sizes)[: MAX_LEVELS + 1].tolist()}
    order = list(levels)
    if not column.ordered:
        order.sort(key=lambda code: level_order(levels[code]))
    place = np.zeros(len(sizes) + 1, np.uint16)
    place[order] = np.arange(len(order))
    return [_equal_to(column, levels[code]) for code in order], place[column.values]


def _values_or_bins(column: Column) -> tuple[list[tuple[Any, Conditions]], Ints]:
    present = column.values[np.isfinite(column.values)]
    sampled = np.sort(thinned(present))
    is_finite = len(present) + np.count_nonzero(column.missing) == len(column.values)
    if is_finite and len(np.unique(sampled)) <= MOST_VALUES:
        distinct = np.sort(pd.unique(present))
        if len(distinct) <= MOST_VALUES:
            labelled = [_equal_to(column, _readable(column, value)) for value in distinct]
            return labelled, np.searchsorted(distinct, column.values)
    edges = _round_edges(column, sampled)
    above = [bind(Condition(column.name, ">", edge), column) for edge in edges]
    below = [bind(Condition(column.name, "<=", edge), column) for edge in edges]
    rules = [(below[0],), *zip(above[:-1], below[1:], strict=True), (above[-1],)]
    codes = np.zeros(len(column.values), np.uint8)
    for condition in above:
        codes += column_mask(condition, column)
    return [(describe(rule), rule) for rule in rules], codes


def _readable(column: Column, value: Any) -> Any:
    """Return a number in the digits that its column's precision prints."""
    if column.kind != "number" or column.values.dtype.kind != "f":
        return column.typed(value)
    return int(value) if float(value).is_integer() and abs(value) < 2**53 else float(str(value))


def _round_edges(column: Column, sampled: np.ndarray) -> list[Any]:
    """Return the deciles, each rounded to a fifth or less of the way to its neighbours."""
    if not len(sampled):
        return [0]
    deciles = np.unique(sampled[np.linspace(0, len(sampled) - 1, _BINS + 1).astype(int)])
    values = [column.typed(value) for value in deciles]
    gaps = [high - low for low, high in pairwise(values)]
    edges = [
        _rounded(v, min(pair) / 5) for v, pair in zip(values[1:], pairwise(gaps), strict=False)
    ]
    return edges or values[:1]


def _rounded(value: Any, step: Any) -> Any:
    if isinstance(step, pd.Timedelta):
        unit = next((u for u in ("D", "h", "min", "s") if pd.Timedelta(1, u) <= 5 * step), "us")
        if getattr(value, "tz", None):
            return value.floor(unit, ambiguous=False, nonexistent="shift_forward")
        return value.floor(unit)
    rounded = round(value, -math.floor(math.log10(step)))
    return int(rounded) if rounded == int(rounded) and abs(rounded) < 2**53 else rounded

"""Conditions as an engine's expressions. They select the rows that `select` does in memory."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from operator import and_, ge, gt, le, lt
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from ..errors import InputError
from ..messages import listed
from ..rules.conditions import PRESENCE, Condition
from .sources.source import Field, Source

_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge}


def predicate(conditions: Iterable[Condition], source: Source) -> nw.Expr:
    """Return whether each row meets one or more bound conditions. It is never null."""
    tests: list[nw.Expr] = [_test(c.unordered(), source.field(c.feature)) for c in conditions]
    return reduce(and_, tests).fill_null(False)


def _test(condition: Condition, field: Field) -> nw.Expr:
    operator = condition.operator
    if operator in PRESENCE:
        return field.missing if operator == "is_missing" else ~field.missing
    column, values = field.values, [_value(value, field) for value in condition.values]
    if any(isinstance(value, float) for value in values):
        column, values = column.cast(nw.Float64), [float(value) for value in values]
    elif field.kind == "integer" and len(values) > 1:  # A narrow type may not hold every value.
        column = column.cast(nw.Int64)
    if operator in _COMPARISONS:
        test: nw.Expr = _COMPARISONS[operator](column, nw.lit(values[0]))
    else:
        equal = column == nw.lit(values[0]) if len(values) == 1 else column.is_in(values)
        test = equal if operator in ("==", "in") else ~equal
    # Engines order NaN above every number.
    lets_nan_in = field.is_float and operator in (">", ">=", "!=", "not_in")
    return test & ~column.is_nan() if lets_nan_in else test


def _value(value: Any, field: Field) -> Any:
    """Return a condition's value as the column holds it."""
    if field.is_temporal and isinstance(value, pd.Timestamp | pd.Timedelta):
        unit = pd.Timedelta(1, field.unit).value  # type: ignore[call-overload]
        own_unit = pd.Timedelta(1, value.unit).value
        ticks, remainder = divmod(int(value.asm8.view(np.int64)) * own_unit, unit)
        return ticks + 0.5 if remainder else ticks
    is_number = field.is_float or field.kind in ("integer", "boolean")
    if isinstance(value, int | float) and is_number:
        if field.kind == "float32":  # So that float32 0.1 is on the printed side of 0.1.
            with np.errstate(over="ignore"):
                return float(np.float32(value))
        return float(value) if field.is_float or isinstance(value, float) else int(value)
    if isinstance(value, str) and field.kind == "text":
        return value
    raise InputError(
        f"Column {field.name!r} is of the kind {field.kind!r}, which cannot be tested against "
        f"{listed([value])}. Give the column the type that the condition was made for.",
        "table",
    )

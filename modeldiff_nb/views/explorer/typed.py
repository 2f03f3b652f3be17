"""Conditions as the text that a user edits, and back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...data.tables.columns import Column, as_level
from ...data.tables.table import Table
from ...errors import InputError
from ...messages import printable, quoted, suggestion
from ...rules.conditions import ORDERING, PRESENCE, Condition, Conditions, as_conditions, one_of
from ...rules.expressions import value_text
from . import payload
from .packing import conditions_in, key_of

_EXAMPLES = {"date": "2024-03-07", "duration": "2 days or 90 min"}
_AS_TYPED = str.maketrans({"−": "-", "≤": "<=", "≥": ">=", "≠": "!="})


def as_typed(condition: Condition) -> payload.TypedCondition:
    values = [editable(value) for value in condition.values]
    key = key_of((condition,))
    return payload.TypedCondition(condition.feature, condition.operator, values, key)


def from_typed(conditions: Sequence[payload.TypedCondition], table: Table) -> Conditions:
    return as_conditions([_condition(typed, table) for typed in conditions])


def editable(value: Any) -> str:
    """Return a value as text that is read back exactly."""
    if isinstance(value, pd.Timestamp):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, pd.Timedelta):
        return str(value).removesuffix(" 00:00:00").removeprefix("0 days ")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_label(level: str) -> str:
    """Return a level as it stands alone. One that is blank is quoted, so that it can be seen."""
    return printable(level if level.strip() else value_text(level))


def as_searched(text: str) -> str:
    """Return text as a keyboard would give it, whatever its case."""
    return text.casefold().translate(_AS_TYPED)


def _condition(typed: payload.TypedCondition, table: Table) -> Condition:
    if typed.key is not None:
        return conditions_in(typed.key)[0]
    if typed.operator in PRESENCE:
        return Condition(typed.feature, typed.operator)
    values = [_parsed(text, table[typed.feature]) for text in typed.values]
    if typed.operator in ORDERING:
        return Condition(typed.feature, typed.operator, *values)
    return one_of(typed.feature, values, typed.operator not in ("==", "in"))


def _parsed(text: str, column: Column) -> Any:
    if column.kind == "category":
        return _level(text, column)
    plain = text.strip().replace("−", "-")
    try:
        if column.kind == "date":
            return pd.to_datetime(plain, format="ISO8601")
        if column.kind == "duration":
            return _duration(plain)
        return int(plain) if plain.lstrip("+-").isdigit() else float(plain)
    except ValueError:
        example = _EXAMPLES.get(column.kind, "1.5")
        raise InputError(
            f"{quoted(text)} is not a {column.kind}. Write it like {example}."
        ) from None


def _duration(text: str) -> pd.Timedelta:
    if not any(character.isalpha() or character == ":" for character in text):
        raise InputError("pandas would take a bare number as nanoseconds.")
    return pd.Timedelta(text)


def _level(text: str, column: Column) -> Any:
    if text in column.levels:
        return text
    levels = {editable(level): level for level in map(as_level, column.levels)}
    if text not in levels:
        raise InputError(f"{column.name} has no level {quoted(text)}. {suggestion(text, levels)}")
    return levels[text]

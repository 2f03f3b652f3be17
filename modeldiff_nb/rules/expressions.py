"""Conditions as words and as a pandas query."""

from __future__ import annotations

import json
import keyword
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..data.tables.derived import CHANGED, FORMULAS
from ..data.tables.table import Table
from ..messages import is_legible, kept_in_order
from ..stats.arrays import Mask
from .conditions import (
    LOWER_BOUNDS,
    ORDERING,
    PRESENCE,
    UPPER_BOUNDS,
    Condition,
    columns_read,
    numbered,
    select,
    wants_change,
)
from .sql import where

ALL_ROWS = "all rows"
_MOST_SHOWN = 12  # Levels in words: all the months, and few enough for a headline.
_WORDS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "not_in": "not in"}

# A query takes these for infinity even in backticks. pandas drops its own tag for local
# names from anywhere in a name, so with the tag at its end, the name is looked up as a column.
_PANDAS_NAMES, _PANDAS_TAG = ("inf", "Inf"), "__pd_eval_local_"


class Selection:
    """What anything that has `conditions` can do with them."""

    conditions: tuple[Condition, ...]

    @property
    def description(self) -> str:
        """The conditions in words. Each threshold is printed exactly as it is applied."""
        return describe(self.conditions)

    def mask(self, X: Any, y: Any = None) -> Mask:
        """Return whether each row meets all the conditions.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The rows to test. A condition on the groups or times needs their column, and one on
            the predictions needs both, under the names that `to_query` uses.
        y : array-like, optional
            Their labels, which a condition on ``true_class`` needs.

        Returns
        -------
        ndarray of bool
        """
        table = Table(X)
        return select(self.conditions, table if y is None else table.with_true_class(list(y)))

    def to_query(self) -> str:
        """Return an expression for `DataFrame.query` that selects the rows of `mask`.

        pandas 2 cannot parse a column name with a symbol such as `#` or `²`: use `mask` there.

        Returns
        -------
        str
        """
        terms = (_query(condition.unordered()) for condition in self.conditions)
        return " and ".join(terms) or "index.notna() or index.isna()"

    def to_sql(self, dialect: str | None = None) -> str:
        """Return a SQL `WHERE` expression that selects the rows of `mask`.

        A missing value must be NULL in the database: several of them order NaN above all numbers.

        Parameters
        ----------
        dialect : str, optional
            One of "bigquery", "duckdb", "mysql", "postgresql", "snowflake", "spark" and "sqlite".
            It needs the extra ``sql``. The default is standard SQL, written so that an engine
            that would select other rows gives an error instead. Name the dialect then.

        Returns
        -------
        str
        """
        return where(self.conditions, dialect)


def clauses(conditions: Sequence[Condition]) -> list[tuple[Condition, ...]]:
    """Return the conditions as they are read: one at a time, but a range's two ends together."""
    grouped: list[tuple[Condition, ...]] = []
    for condition in conditions:
        for i, (other, *rest) in enumerate(grouped):
            low, high = (other, condition) if other.operator in LOWER_BOUNDS else (condition, other)
            is_range = low.operator in LOWER_BOUNDS and high.operator in UPPER_BOUNDS
            if is_range and other.feature == condition.feature and not rest:
                grouped[i] = low, high
                break
        else:
            grouped.append((condition,))
    return grouped


def describe(conditions: Sequence[Condition]) -> str:
    """Return conditions in words, such as `20 < age ≤ 40 and plan = "basic"`."""
    return " and ".join(map(_clause, clauses(conditions))) or ALL_ROWS


def _clause(clause: tuple[Condition, ...]) -> str:
    *lower, condition = clause
    name = name_text(condition.feature)
    if (is_changed := wants_change(condition)) is not None:
        column = name_text(condition.feature.removesuffix(CHANGED))
        return f"{column} {'changed' if is_changed else 'unchanged'}"
    if condition.operator in PRESENCE:
        return f"{name} {condition.operator.replace('_', ' ')}"
    is_name = condition.derived and condition.derived.part and isinstance(condition.values[0], str)
    values = ", ".join(map(str if is_name else value_text, condition.values[:_MOST_SHOWN]))
    if more := len(condition.values[_MOST_SHOWN:]):
        values += f" and {more:,} more"
    if isinstance(condition.value, tuple):
        values = f"{{{values}}}"
    start = "".join(f"{value_text(c.value)} {'<' if c.operator == '>' else '≤'} " for c in lower)
    return f"{start}{name} {_WORDS.get(condition.operator, condition.operator)} {values}"


def value_text(value: Any) -> str:
    """Return a value in full, as a reader would write it."""
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, pd.Timestamp):
        text = value.tz_localize(None).isoformat(sep=" ").removesuffix(" 00:00:00")
        offset = value.isoformat()[-6:].removesuffix("+00:00")
        return f"{text} UTC{offset}" if value.tz else text
    if isinstance(value, pd.Timedelta):
        text = str(abs(value)).removesuffix(" 00:00:00").removeprefix("0 days ")
        return "−" * (value < pd.Timedelta(0)) + text
    return repr(value).removesuffix(".0").replace("-", "−")


def name_text(name: str) -> str:
    is_plain = name and name == name.strip() and all(map(is_legible, name))
    return kept_in_order(name) if is_plain else _quoted(name)


def _quoted(text: str) -> str:
    spelled = (json.dumps(c, ensure_ascii=not is_legible(c))[1:-1] for c in text)
    return kept_in_order('"' + "".join(spelled) + '"')


def _query_name(name: str) -> str:
    if name in _PANDAS_NAMES:
        return name + _PANDAS_TAG
    is_plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return name if is_plain else f"`{name.replace('`', '``')}`"


def _query(condition: Condition) -> str:
    derived, (name, *others) = condition.derived, map(_query_name, columns_read(condition))
    if derived and derived.from_predictions:
        column = FORMULAS[str(derived.source)].format(name, *others)
    else:
        column = f"{name}.astype({condition.cast!r})" if condition.cast else name
    if condition.operator in PRESENCE:
        return f"{name}.isna()" if condition.operator == "is_missing" else f"{name}.notna()"
    values = numbered(condition)
    if derived and derived.part:
        column += f".dt.tz_convert({derived.zone!r})" if derived.zone else ""
        column += ".dt.day_of_week" if derived.part == "weekday" else f".dt.{derived.part}"
        values = tuple(v - 1 for v in values) if derived.part == "weekday" else values
    literals = [_python(v.isoformat() if condition.value_type else v) for v in values]
    if condition.operator in ORDERING:
        return f"{column} {condition.operator} {literals[0]}"
    if others:  # A formula has no methods.
        test = f"({' or '.join(f'{column} == {literal}' for literal in literals)})"
    elif condition.value_type or condition.cast or any(type(v) is float for v in condition.values):
        # `==` parses dates and takes a float32 column's precision; `in` does neither.
        test = f"({' or '.join(f'{column}.eq({literal})' for literal in literals)})"
    elif len(literals) == 1:
        test = f"{column} == {literals[0]}"
    else:
        test = f"{column} in [{', '.join(literals)}]"
    return test if condition.operator in ("==", "in") else f"not ({test}) and {name}.notna()"


def _python(value: Any) -> str:
    """pandas looks for backticks and closing quotes itself, so spell out what would mislead it."""
    return repr(value).replace("\\\\", r"\x5c").replace("`", r"\x60")

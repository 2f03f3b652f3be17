"""Conditions as a SQL `WHERE` expression."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import InputError
from ..extras import import_extra
from ..messages import suggestion
from .conditions import PRESENCE, Condition

if TYPE_CHECKING:
    from sqlglot import exp

# Each dialect under its usual name, with sqlglot's name for it.
DIALECTS = {
    "bigquery": "bigquery",
    "duckdb": "duckdb",
    "mysql": "mysql",
    "postgresql": "postgres",
    "snowflake": "snowflake",
    "spark": "spark",
    "sqlite": "sqlite",
}
_WITH_INTERVAL_COLUMNS = ("duckdb", "postgres", "spark")
_OPERATORS = {"==": "=", "!=": "<>", "in": "IN", "not_in": "NOT IN"}


def where(conditions: Sequence[Condition], dialect: str | None = None) -> str:
    """Return the expression in a dialect, or else in standard SQL."""
    plain = [condition.unordered() for condition in conditions]
    if dialect is None:
        return " AND ".join(map(_standard, plain)) or "1 = 1"
    target = str(dialect).lower()
    target = DIALECTS.get(target, target)
    if target not in DIALECTS.values():
        raise InputError(
            f"dialect {dialect!r} is unknown. {suggestion(str(dialect), DIALECTS)}", "dialect"
        )
    import_extra("sqlglot", "sql", "SQL in a dialect")
    sql = " AND ".join(_test(c, target).sql(target) for c in plain) or "1 = 1"
    return _without_spark_variables(sql, plain) if target == "spark" else sql


def _without_spark_variables(sql: str, conditions: Sequence[Condition]) -> str:
    """Spark fills in `${name}` before it parses, even between quotes. Only text has an escape."""
    for name in (condition.feature for condition in conditions):
        if "${" in name:
            raise InputError(f"Spark SQL reads '${{' in column {name!r} as a variable. Rename it.")
    return sql.replace("${", r"$\u007b")


def _standard(condition: Condition) -> str:
    name = '"' + condition.feature.replace('"', '""') + '"'
    if condition.operator in PRESENCE:
        return f"{name} IS NULL" if condition.operator == "is_missing" else f"{name} IS NOT NULL"
    literals = ", ".join(map(_standard_literal, condition.values))
    if isinstance(condition.value, tuple):
        literals = f"({literals})"
    return f"{name} {_OPERATORS.get(condition.operator, condition.operator)} {literals}"


def _standard_literal(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, pd.Timedelta):
        return str(value.value)
    if isinstance(value, pd.Timestamp):
        value = value.isoformat(sep=" ")
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)


def _test(condition: Condition, dialect: str) -> exp.Expr:
    from sqlglot import exp

    column, operator = exp.column(condition.feature, quoted=True), condition.operator
    literals = [_literal(value, dialect) for value in condition.values]
    comparisons = {"<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}
    if comparison := (comparisons | {"==": exp.EQ, "!=": exp.NEQ}).get(operator):
        return comparison(this=column, expression=literals[0])
    test = column.is_(exp.null()) if operator in PRESENCE else column.isin(*literals)
    if operator in ("in", "is_missing"):
        return test
    return exp.Not(this=exp.paren(test))


def _literal(value: Any, dialect: str) -> exp.Expr:
    from sqlglot import exp

    if isinstance(value, pd.Timedelta):
        if dialect not in _WITH_INTERVAL_COLUMNS:
            return exp.convert(value.value)
        seconds = exp.Literal.string(f"{value.total_seconds():.6f}")
        return exp.Interval(this=seconds, unit=exp.var("SECOND"))
    if not isinstance(value, pd.Timestamp):
        return exp.convert(value)
    text = exp.Literal.string(value.isoformat(sep=" "))
    if dialect in ("sqlite", "mysql"):  # Casting there would drop the fraction of a second.
        return text
    return exp.cast(text, exp.DataType.build("TIMESTAMPTZ" if value.tz else "TIMESTAMPNTZ"))

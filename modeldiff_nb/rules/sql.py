"""Conditions as a SQL `WHERE` expression."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..data.tables.derived import FORMULAS
from ..errors import InputError
from ..extras import import_extra
from ..messages import suggestion
from .conditions import PRESENCE, Condition, numbered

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

# Each engine's weekday from 1 for Monday, and its clock in a named zone.
_WEEKDAYS = {
    "bigquery": "(MOD(EXTRACT(DAYOFWEEK FROM {0}) + 5, 7) + 1)",
    "duckdb": "EXTRACT(ISODOW FROM {0})",
    "mysql": "(WEEKDAY({0}) + 1)",
    "postgres": "EXTRACT(ISODOW FROM {0})",
    "snowflake": "DAYOFWEEKISO({0})",
    "spark": "(WEEKDAY({0}) + 1)",
    "sqlite": "((strftime('%w', {0}) + 6) % 7 + 1)",
}
_IN_ZONE = {
    "bigquery": "DATETIME({0}, '{1}')",
    "duckdb": "({0} AT TIME ZONE '{1}')",
    "postgres": "({0} AT TIME ZONE '{1}')",
    "snowflake": "CONVERT_TIMEZONE('{1}', {0})",
    "spark": "CONVERT_TIMEZONE('{1}', {0})",
}
_SQLITE_PARTS = {"hour": "%H", "day": "%d", "month": "%m"}

# A name that needs no quotes: in lower case, and not like the functions that take no brackets.
_BARE_NAME = re.compile(r"(?!current_|utc_|session_user|system_user)[a-z_][a-z0-9_]*")
# The reserved words of the engines that read names in double quotes.
_RESERVED = """
    add all alter analyse analyze and anti any array as asc asof asymmetric at authorization
    autoincrement between binary both by case cast check collate collation column columns commit
    concurrently connect constraint create cross default deferrable delete desc describe
    distinct do drop else end escape except exists false fetch for foreign freeze from full
    generated glob grant group having ilike in increment index initially inner insert intersect
    into is isnull join lambda lateral leading left like limit localtime localtimestamp map
    minus natural not nothing notnull null offset on only or order outer overlaps pivot
    pivot_longer pivot_wider placing positional primary qualify raise references returning
    revoke right rlike row rows sample select semi set show similar some start struct summarize
    symmetric sysdate table tablesample then to trailing transaction trigger true try_cast tuple
    union unique unpack unpivot update user using values variadic verbose when whenever where
    window with
"""
# True on the other engines, and an error on Spark, BigQuery and MySQL, which have no such cast.
_STANDARD_QUOTES_ONLY = "CAST(1 AS TEXT) = '1'"


def where(conditions: Sequence[Condition], dialect: str | None = None) -> str:
    """Return the expression in a dialect, or else in SQL that no engine misreads."""
    plain = [condition.unordered() for condition in conditions]
    if dialect is None:
        return _portable(plain)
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
    for name in (name for condition in conditions for name in _columns(condition)):
        if "${" in name:
            raise InputError(f"Spark SQL reads '${{' in column {name!r} as a variable. Rename it.")
    return sql.replace("${", r"$\u007b")


def _portable(conditions: Sequence[Condition]) -> str:
    """Return standard SQL, written to fail on an engine that would select other rows."""
    sql = " AND ".join(map(_standard, conditions)) or "1 = 1"
    values = [value for condition in conditions for value in numbered(condition)]
    quoted_names = any(_name(name) != name for c in conditions for name in _columns(c))
    if quoted_names or any(isinstance(v, str) and ("'" in v or "${" in v) for v in values):
        return f"{_STANDARD_QUOTES_ONLY} AND {sql}"
    if any(isinstance(value, str | pd.Timedelta) for value in values):
        # Only MySQL lacks this cast. It ignores case, and would compare a TIME with a number.
        return f"CAST({sql} AS BOOLEAN)"
    return sql


def _name(feature: str) -> str:
    if _BARE_NAME.fullmatch(feature) and feature not in _RESERVED.split():
        return feature
    return '"' + feature.replace('"', '""') + '"'


def _columns(condition: Condition) -> tuple[str, ...]:
    if (derived := condition.derived) is None:
        return (condition.feature,)
    return derived.columns if derived.from_predictions else (derived.stem(condition.feature),)


def _feature(condition: Condition, dialect: str, quoted: Callable[[str], str]) -> str:
    """Return a column's name, or the expression that works out a derived feature."""
    derived, names = condition.derived, [quoted(name) for name in _columns(condition)]
    if derived and derived.from_predictions:
        formula = FORMULAS[str(derived.source)].replace("/ 2", "/ 2.0")  # Not a whole division.
        return f"({formula.format(*names)})"
    if not (derived and derived.part):
        return names[0]
    moment = _local_time(names[0], derived.zone, dialect) if derived.zone else names[0]
    if derived.part == "weekday":
        return _WEEKDAYS[dialect].format(moment)
    if dialect == "sqlite":
        return f"CAST(strftime('{_SQLITE_PARTS[derived.part]}', {moment}) AS INTEGER)"
    return f"EXTRACT({derived.part.upper()} FROM {moment})"


def _local_time(name: str, zone: str, dialect: str) -> str:
    offset = pd.Timestamp(0, tz=zone).tzinfo.utcoffset(None)  # type: ignore[union-attr]
    if offset is None:
        if dialect not in _IN_ZONE:  # MySQL gives NULL unless its tables of zones are loaded.
            raise InputError(f"{dialect} may not know the time zone {zone!r}. Use mask.", "dialect")
        return _IN_ZONE[dialect].format(name, zone)
    # Engines differ on the sign of a zone such as '+01:00', so the offset is added to UTC.
    minutes = round(offset.total_seconds() / 60)
    if dialect == "sqlite":
        return f"datetime({name}, '{minutes:+} minutes')"
    if dialect == "mysql":
        seconds = f"UNIX_TIMESTAMP({name}) + {60 * minutes}"
        return f"(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL {seconds} SECOND)"
    interval = f"{minutes} MINUTE" if dialect == "bigquery" else f"'{minutes} minutes'"
    return f"({_IN_ZONE[dialect].format(name, 'UTC')} + INTERVAL {interval})"


def _standard(condition: Condition) -> str:
    name = _feature(condition, "postgres", _name)  # Other engines agree with it, or fail.
    if condition.operator in PRESENCE:
        return f"{name} IS NULL" if condition.operator == "is_missing" else f"{name} IS NOT NULL"
    literals = ", ".join(map(_standard_literal, numbered(condition)))
    if isinstance(condition.value, tuple):
        literals = f"({literals})"
    return f"{name} {_OPERATORS.get(condition.operator, condition.operator)} {literals}"


def _standard_literal(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, pd.Timedelta):
        return str(value.value)
    if isinstance(value, pd.Timestamp):
        # SQLite fails on a typed literal. Plain text it would compare letter by letter.
        return f"TIMESTAMP{' WITH TIME ZONE' if value.tz else ''} '{value.isoformat(sep=' ')}'"
    if not isinstance(value, str):
        return repr(value)
    # This is one backslash, whether or not the engine takes a backslash for an escape.
    return "'" + value.replace("'", "''").replace("\\", r"' || SUBSTR('\\', 1, 1) || '") + "'"


def _test(condition: Condition, dialect: str) -> exp.Expr:
    from sqlglot import exp

    column, operator = _operand(condition, dialect), condition.operator
    literals = [_literal(value, dialect) for value in numbered(condition)]
    comparisons = {"<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}
    if comparison := (comparisons | {"==": exp.EQ, "!=": exp.NEQ}).get(operator):
        return comparison(this=column, expression=literals[0])
    test = column.is_(exp.null()) if operator in PRESENCE else column.isin(*literals)
    if operator in ("in", "is_missing"):
        return test
    return exp.Not(this=exp.paren(test))


def _operand(condition: Condition, dialect: str) -> exp.Expr:
    """Return the column in the form in which the engine compares it as `mask` does."""
    from sqlglot import exp

    name = _feature(condition, dialect, lambda own: exp.column(own, quoted=True).sql(dialect))
    column, values = exp.var(name), numbered(condition)
    if dialect == "sqlite" and condition.value_type == "date":
        # Any ISO text becomes one layout in UTC. `datetime` would round the second's fraction.
        tail = f"substr({name}, 20)"
        second = f"datetime(substr({name}, 1, 19) || ltrim({tail}, '.0123456789'))"
        return exp.paren(exp.var(f"{second} || substr(printf('%.6f', '0' || {tail}), 2)"))
    if dialect == "mysql" and any(isinstance(value, str) for value in values):
        # As bytes, in the literal's character set: collations ignore case and trailing spaces.
        return exp.var(f"CAST(CAST({name} AS CHAR) AS BINARY)")
    if dialect == "mysql" and any(getattr(value, "tz", None) for value in values):
        return exp.var(f"UNIX_TIMESTAMP({name})")  # MariaDB ignores a literal's offset.
    return column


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
    if dialect == "sqlite":
        in_utc = value.tz_convert(None) if value.tz else value
        return exp.Literal.string(in_utc.isoformat(sep=" ", timespec="microseconds"))
    if dialect == "mysql":  # Casting there would drop the fraction of a second.
        return exp.Literal.number(f"{value.timestamp():.6f}") if value.tz else text
    return exp.cast(text, exp.DataType.build("TIMESTAMPTZ" if value.tz else "TIMESTAMPNTZ"))

"""SQL in each dialect: run where the database is embedded, and parsed where there is none."""

import sqlite3

import duckdb
import pytest
import sqlglot
from hypothesis import given, settings
from sqlglot import exp

import modeldiff_nb as md
from modeldiff_nb.rules.sql import DIALECTS, where

from .cases import TEXTS, rules
from .sql_cases import FRAME, ROWS, assert_sql_selects_the_same_rows


def queried(connection):
    return lambda expressions: [
        [i for (i,) in connection.execute(f"SELECT i FROM t WHERE {sql}").fetchall()]
        for sql in expressions
    ]


def test_duckdb():
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'America/New_York'")
    connection.from_arrow(ROWS).create("t")
    assert_sql_selects_the_same_rows("duckdb", queried(connection))


def test_sqlite():
    """It has no dates. They are text as pandas writes them, and durations are nanoseconds."""
    connection = sqlite3.connect(":memory:")
    written = FRAME.assign(
        day=FRAME["day"].astype("datetime64[us]"), wait=FRAME["wait"].dt.total_seconds() * 1e9
    )
    written.to_sql("t", connection, index_label="i")
    assert_sql_selects_the_same_rows("sqlite", queried(connection))
    connection.close()


@pytest.mark.parametrize("dialect", DIALECTS)
@settings(max_examples=25)
@given(rule=rules(FRAME))
def test_every_dialect_parses_back_to_the_same_names_and_texts(dialect, rule):
    rule = [*rule, md.Condition("text", "in", TEXTS)]
    (parsed,) = sqlglot.parse(f"SELECT 1 FROM t WHERE {where(rule, dialect)}", DIALECTS[dialect])
    # BigQuery reads a dot in a name as the path to a field.
    names = {".".join(part.name for part in c.parts) for c in parsed.find_all(exp.Column)}
    assert names == {condition.feature for condition in rule}
    texts = {literal.name.replace(r"\u007b", "{") for literal in parsed.find_all(exp.Literal)}
    assert texts >= set(TEXTS)


def test_a_name_that_spark_would_take_for_a_variable_is_refused():
    with pytest.raises(ValueError, match="as a variable"):
        where([md.Condition("${x}", "==", 1)], "spark")


def test_a_region_writes_the_dialect_that_is_asked_for(report):
    (pro,) = report.segments
    assert (pro.to_sql(), pro.to_sql("Spark")) == ("\"plan\" = 'pro'", "`plan` = 'pro'")
    with pytest.raises(ValueError, match="Did you mean 'snowflake'"):
        pro.to_sql("snowflak")

"""The comparison with memory that the SQL of every dialect must pass on its own database."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from hypothesis import given, settings
from hypothesis import strategies as st

import modeldiff_nb as md
from modeldiff_nb.data.tables.table import Table
from modeldiff_nb.rules.conditions import as_conditions, bind, select
from modeldiff_nb.rules.sql import where

from .cases import AWKWARD, COLUMNS, TEXTS, mixed, rules


def _with_nulls_and_doubles():
    """SQL knows no column's type, so a missing value must be NULL, and a number a double."""
    table = mixed().drop_columns([AWKWARD, "single", *COLUMNS.values()])
    numbers = mixed()[AWKWARD]
    table = table.append_column(AWKWARD, pc.if_else(pc.is_finite(numbers), numbers, None))
    return table.append_column("i", pa.array(range(len(table))))


ROWS = _with_nulls_and_doubles()
FRAME = ROWS.to_pandas().drop(columns="i")
EVERY_TEXT = [[md.Condition("text", "==", text)] for text in TEXTS]


def assert_sql_selects_the_same_rows(dialect, positions_where, left_out=()):
    """`positions_where` runs a list of WHERE expressions, and returns column `i` of each."""
    table = Table(FRAME)

    @settings(max_examples=3)
    @given(st.lists(rules(FRAME.drop(columns=list(left_out))), min_size=50, max_size=50))
    def compare(drawn):
        bound = [
            tuple(bind(c, table[c.feature]) for c in as_conditions(rule))
            for rule in [*EVERY_TEXT, *drawn]
        ]
        expressions = [where(rule, dialect) for rule in bound]
        for rule, sql, found in zip(bound, expressions, positions_where(expressions), strict=True):
            assert sorted(found) == np.flatnonzero(select(rule, table)).tolist(), sql

    compare()

import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeldiff_nb import Condition, SavedCheck
from tests.cases import HOSTILE

RNG = np.random.default_rng(0)
NAME = "O'Brien's \"size\" (m²)"
X = pd.DataFrame(
    {
        "n": RNG.choice([-1.5, 0, 0.1, 2, np.nan], 200),
        NAME: RNG.integers(0, 4, 200),
        "class": RNG.choice(np.array([*HOSTILE, None], object), 200),
        "day": pd.to_datetime(RNG.choice(["2024-03-06", "2024-03-07", "2024-03-08", None], 200)),
        NAME.replace("²", "2"): RNG.integers(0, 4, 200),
    }
)
VALUES = {name: list(X[name].dropna().unique()) for name in X}


@st.composite
def conditions(draw):
    name = draw(st.sampled_from(list(X)))
    ordering = [] if name == "class" else ["<=", ">"]
    operator = draw(
        st.sampled_from([*ordering, "==", "!=", "in", "not_in", "is_missing", "is_present"])
    )
    value = st.sampled_from(VALUES[name])
    if operator.endswith("in"):
        value = st.lists(value, min_size=1, max_size=3)
    return Condition(name, operator, None if operator.startswith("is_") else draw(value))


def holds(condition, value):
    if pd.isna(value) or condition.operator.startswith("is_"):
        return pd.isna(value) == (condition.operator == "is_missing")
    if condition.operator in ("<=", ">"):
        return (value <= condition.value) == (condition.operator == "<=")
    return (value in condition.values) == (condition.operator in ("==", "in"))


@settings(max_examples=150)
@given(st.lists(conditions(), max_size=3))
def test_mask_query_and_sql_select_the_same_rows(chosen):
    region = SavedCheck(conditions=chosen)
    expected = [i for i in X.index if all(holds(c, X.loc[i, c.feature]) for c in chosen)]
    assert list(np.flatnonzero(region.mask(X))) == expected
    if pd.__version__.startswith("2.") and any(c.feature == NAME for c in chosen):
        # pandas 2 has no way to spell "²" in a query. It must fail, and not pick other rows.
        with pytest.raises(SyntaxError):
            X.query(region.to_query())
    else:
        assert list(X.query(region.to_query()).index) == expected
    database = sqlite3.connect(":memory:")
    X.to_sql("t", database, index_label="i")
    sql = region.to_sql("sqlite" if any(c.value_type == "date" for c in chosen) else None)
    assert [i for (i,) in database.execute(f"SELECT i FROM t WHERE {sql} ORDER BY i")] == expected
    database.close()


def test_a_range_reads_as_one_clause():
    region = SavedCheck(conditions=[("n", "<=", 2), ("class", "!=", "a|b"), ("n", ">", -1.5)])
    assert region.description == '−1.5 < n ≤ 2 and class ≠ "a|b"'


def test_a_value_at_the_threshold_is_on_the_printed_side():
    table = pd.DataFrame({"f": np.array([0.1, 0.2], np.float32)})
    assert list(Condition("f", "<=", 0.1).apply(table)) == [True, False]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("n", "=<", 1), "operator '=<' is unknown"),
        (("n", ">", np.nan), "use 'is_missing'"),
        (("n", "in", 3), "must be a list"),
        (("n", "==", "three"), "Column 'n' holds numbers"),
        (("class", ">", 1), "Column 'class' holds unordered text"),
        (("dya", "is_missing"), "Did you mean 'day'"),
    ],
)
def test_a_bad_condition_names_the_cause(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Condition(*arguments).apply(X)


@pytest.mark.parametrize(
    "name", ["inf", "Inf", "nan", "index", "columns", "True", "None", "list", "Timestamp", "abs"]
)
def test_a_query_finds_a_column_whose_name_means_something_to_pandas(name):
    table = pd.DataFrame({name: [1, 2, np.nan, 4]})
    for conditions in ([(name, ">", 1)], [(name, "!=", 2)], [(name, "is_missing")], []):
        region = SavedCheck(conditions=conditions)
        assert list(table.query(region.to_query()).index) == list(table.index[region.mask(table)])


@pytest.mark.parametrize("name", ["東京\u3000本店", "Durée\u00a0(min)", "👩\u200d🔬", "a  b"])
def test_a_name_in_any_script_reads_as_written(name):
    assert SavedCheck(conditions=[(name, "==", name)]).description == f'{name} = "{name}"'


def test_only_a_character_that_hides_or_acts_is_spelled_out():
    region = SavedCheck(conditions=[("é\u202e", "==", "ü\n"), ("x ", ">", 1)])
    assert region.description == '"é\\u202e" = "ü\\n" and "x " > 1'


@pytest.mark.parametrize("text", ["03/05/2024", "3.5.2024 10:00", "24-03-05"])
def test_an_ambiguous_date_is_refused(text):
    with pytest.raises(ValueError, match="year first"):
        Condition("day", ">", text).apply(X)
    with pytest.raises(ValueError, match="year first"):
        Condition("day", "in", [text], value_type="date")
    assert Condition("day", ">", "03/25/2024", value_type="date").value.day == 25

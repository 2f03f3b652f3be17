"""Derived features select the same rows in SQL, in the engines and through the command."""

import sqlite3

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main

from .test_shapes import COLUMNS, QUICK, SHAPES, compared, sales

TESTS = {
    "weekday": ("in", ["Sunday", "Monday"]),
    "hour": ("<=", 2),
    "day": ("!=", 1),
    "month": ("==", "March"),
}


@pytest.mark.parametrize("zone", [None, "America/New_York", "-03:30"])
def test_parts_of_a_date_agree_everywhere(zone):
    moments = pd.date_range("1968-01-01", "1972-01-01", freq="431min", tz=zone, unit="us")
    table = pd.DataFrame({"at": moments, "y": 0.0, "old": np.arange(len(moments)), "new": 1.0})
    table.loc[::50, "at"] = pd.NaT
    suite = md.CheckSuite("regression", "mae")
    for part, test in TESTS.items():
        derived = {"part": part, "zone": zone}
        suite = suite.with_check([md.Condition(f"{part} of at", *test, derived=derived)])
    counts = [check.mask(table).sum() for check in suite.checks]
    assert counts[1] == (table["at"].dt.hour <= 2).sum()
    assert [len(table.query(check.to_query())) for check in suite.checks] == counts
    in_utc = table.assign(at=table["at"].dt.tz_convert("UTC")) if zone else table
    for engine in (duckdb.from_df(in_utc), pl.from_pandas(in_utc).lazy()):
        assert [
            o.support_count for o in md.check_table(suite, engine, **COLUMNS).outcomes
        ] == counts
    for dialect in (None, "duckdb"):
        found = [len(duckdb.from_df(in_utc).filter(c.to_sql(dialect)).df()) for c in suite.checks]
        assert found == counts
    if zone == "America/New_York":
        with pytest.raises(ValueError, match="time zone"):
            suite.checks[0].to_sql("sqlite")
        return
    connection = sqlite3.connect(":memory:")
    table.assign(at=table["at"].map(str, na_action="ignore")).to_sql("t", connection)
    queries = (f"SELECT count(*) FROM t WHERE {c.to_sql('sqlite')}" for c in suite.checks)
    assert [connection.execute(query).fetchone()[0] for query in queries] == counts
    connection.close()


@pytest.mark.parametrize("shape", ["weekday", "onset", "group", "size", "disasters"])
def test_an_engine_finds_and_checks_each_shape(shape):
    table, roles = sales(shape)[0], COLUMNS | SHAPES[shape][1]
    report = md.compare_table(pl.from_pandas(table).lazy(), **roles, config=QUICK)
    assert report.regressions(True)[0].description.startswith(SHAPES[shape][2])
    suite = compared(shape).export_checks()
    (memory,), (engine,) = (
        md.check_table(suite, rows, **roles).outcomes for rows in (table, duckdb.from_df(table))
    )
    assert (engine.status, engine.support_count) == ("fail", memory.support_count)
    assert engine.loss_delta == pytest.approx(memory.loss_delta)


@pytest.mark.parametrize("shape", ["weekday", "size"])
def test_the_command_runs_a_check_without_labels_on_a_csv(shape, tmp_path):
    data, checks, result = (str(tmp_path / name) for name in ("a.csv", "checks.json", "out.json"))
    table, suite = sales(shape, 1)[0].drop(columns="y"), compared(shape, None).export_checks()
    table.to_csv(data, index=False)
    suite.to_json(checks)
    flags = ["--data", data, "--baseline", "old", "--candidate", "new", "--json", result]
    assert main(["check", "--checks", checks, *flags]) == 1
    assert md.load_report(result).outcomes[0].support_count == suite.checks[0].mask(table).sum()

"""Folders and columns are read as their makers mean them."""

import datetime as dt
import sys
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

import modeldiff_nb as md
from modeldiff_nb.engines.sources.spark import _zone_for_pandas

from .cases import COLUMNS, assert_same_outcomes, columns_of, folder_of, scored, suite_of

PRO = [("plan", "==", "pro")]
SUITE = suite_of("binary", "log_loss", [PRO, [("x", ">", 0)]])


def test_a_delta_table_is_read_at_its_current_version(tmp_path, monkeypatch):
    table, path = scored("binary", 600), tmp_path / "my table"
    write_deltalake(path, table.assign(new=table["old"]), partition_by=["plan"])
    write_deltalake(path, table[:300], mode="overwrite")
    write_deltalake(path, table[300:].assign(added=1), mode="append", schema_mode="merge")
    DeltaTable(path).delete("x > 1")
    assert_same_outcomes(SUITE, path, table[table["x"] <= 1], **COLUMNS)
    for part in (tmp_path, path / "plan=pro", path / "*" / "*.parquet"):
        with pytest.raises(md.InputError, match=r"my table is a Delta table.*its whole folder"):
            md.check_table(SUITE, part, **COLUMNS)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(md.InputError, match="pip install deltalake"):
        md.check_table(SUITE, path, **COLUMNS)


@pytest.mark.parametrize(
    "feature", [{"delta.enableDeletionVectors": "true"}, {"delta.columnMapping.mode": "name"}]
)
def test_a_delta_feature_that_arrow_cannot_read_is_refused(tmp_path, feature):
    write_deltalake(tmp_path, scored("binary", 100), configuration=feature)
    with pytest.raises(md.InputError, match=r"Cannot read the Delta table.*scan_delta"):
        md.check_table(SUITE, tmp_path, **COLUMNS)


@pytest.mark.parametrize(
    ("marker", "kind"),
    [("metadata/00001-a.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")],
)
def test_other_versioned_tables_are_refused(tmp_path, marker, kind):
    folder_of(scored("binary", 100), tmp_path / "data")
    (tmp_path / marker).parent.mkdir()
    (tmp_path / marker).touch()
    for path in (tmp_path, tmp_path / "data", tmp_path / "**" / "*.parquet"):
        with pytest.raises(md.InputError, match=f"{kind} table.*current version, pass"):
            md.check_table(SUITE, path, **COLUMNS)


def test_only_folders_inside_the_table_are_columns(tmp_path):
    table, path = scored("binary", 600).assign(run=np.arange(600) % 3), tmp_path / "run=2" / "a=b"
    table.to_parquet(path, partition_cols=["plan"], index=False)
    for given in (path, path / "*", path / "**" / "*.parquet"):
        suite = suite_of("binary", "log_loss", [PRO, [("run", "==", 2)]])
        assert_same_outcomes(suite, given, table, **COLUMNS)
        with pytest.raises(md.InputError, match="no column 'a'"):
            md.check_table(suite_of("binary", "brier", [[("a", "==", "b")]]), given, **COLUMNS)


@pytest.mark.parametrize("writer", ["pyarrow", "polars", "duckdb"])
@pytest.mark.parametrize(
    "values",
    [
        ["a/b=c", "50% off+ü", None],
        [-1, 20, None],
        ["007", "7", "8"],
        [True, False, None],
        [dt.date(2024, 1, 2), dt.date(2024, 2, 1), None],
        [dt.datetime(2024, 1, 2, 3), dt.datetime(2024, 1, 2, 4), None],
    ],
)
def test_partition_names_and_values_are_decoded(tmp_path, writer, values):
    name = "Sales Region"
    rows = pa.table(scored("binary", 90)).append_column(name, pa.array(values * 30))
    if writer == "pyarrow":
        pq.write_to_dataset(rows, tmp_path, [name])
    elif writer == "polars":
        pl.from_arrow(rows).write_parquet(tmp_path, partition_by=name)
    else:
        duckdb.from_arrow(rows).query(
            "t", f"COPY t TO '{tmp_path}' (FORMAT parquet, PARTITION_BY (\"{name}\"))"
        )
    slices = [[(name, "==", values[0])], [(name, "!=", values[1])], [(name, "is_missing", None)]]
    assert_same_outcomes(suite_of("binary", "brier", slices), tmp_path, rows, **COLUMNS)


@pytest.mark.parametrize("frequency", ["M", "W", "Q-MAR", "h"])
def test_periods_are_dates(tmp_path, frequency):
    table = scored("binary", 300)
    table["period"] = table["day"].dt.to_period(frequency).mask(table["x"] > 1)
    suite = suite_of("binary", "brier", [[("period", ">=", pd.Timestamp("2024-04-01"))]])
    for lazy in (folder_of(table, tmp_path), pl.scan_parquet(tmp_path)):
        assert assert_same_outcomes(suite, lazy, table, **COLUMNS).outcomes[0].support_count


def test_decimals_are_the_nearest_floats(tmp_path):
    values = [Decimal(n) / 1000 for n in range(1001, 1301)]
    rows = pa.table(scored("binary", 300)).append_column(
        "d", pa.array(values, pa.decimal128(38, 25))
    )
    pq.write_table(rows, tmp_path / "rows.parquet")
    suite = suite_of("binary", "brier", [[("d", "in", [float(value) for value in values])]])
    for lazy in (tmp_path, pl.scan_parquet(tmp_path)):
        assert md.check_table(suite, lazy, **COLUMNS).outcomes[0].support_count == 300


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_a_list_of_probabilities_is_one_column_a_class(tmp_path, task):
    table, suite = scored(task, 300), suite_of(task, "log_loss", [PRO])
    lists = {
        name: [1 - table[name], table[name]]
        if task == "binary"
        else [table[f"{name}_{c}"] for c in "abc"]
        for name in ("old", "new")
    }
    frame = pl.from_pandas(table[["y", "plan"]]).with_columns(
        **{name: np.column_stack(parts) for name, parts in lists.items()}
    )
    frame.with_columns(pl.col("old").arr.to_list()).write_parquet(tmp_path / "rows.parquet")
    exact = md.check_table(suite, table, **columns_of(task)).outcomes[0]
    dense = {
        "type": pl.lit(1),
        "size": pl.lit(None, pl.Int32),
        "indices": pl.lit(None, pl.List(pl.Int32)),
    }
    vectors = frame.with_columns(new=pl.struct(**dense, values=pl.col("new").arr.to_list()))
    for lazy in (tmp_path, frame.lazy(), duckdb.from_arrow(vectors.to_arrow()), vectors.lazy()):
        found = md.check_table(suite, lazy, **COLUMNS).outcomes[0]
        assert found.loss_delta == pytest.approx(exact.loss_delta)
    ragged = frame.with_columns(pl.col("new").arr.to_list().list.head(1 + pl.int_range(300) % 2))
    with pytest.raises(md.InputError, match="'new' holds lists of 1, 2 values"):
        md.check_table(suite, ragged.lazy(), **COLUMNS)


@pytest.mark.parametrize(
    ("zone", "hours"),
    {
        "Z": 0,
        "UTC": 0,
        "+08": 8,
        "GMT+8": 8,
        "-0330": -3.5,
        "+05:30:00": 5.5,
        "Etc/GMT+8": -8,
    }.items(),
)
def test_the_zones_that_java_writes(zone, hours):
    moment = pd.Timestamp("2024-01-01", tz=_zone_for_pandas(zone))
    assert moment.utcoffset() == dt.timedelta(hours=hours)

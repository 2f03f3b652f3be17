import datetime as dt
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from modeldiff_nb.data.tables.table import Table
from tests.cases import compare, features, findings

X = features().assign(day=lambda X: pd.Timestamp("2024-01-01") + pd.to_timedelta(X.index % 50, "D"))
SHIFT = 2 * ((X.age > 60) & (X.plan == "pro")) + 2 * X.score.isna() + 2 * (X.day > "2024-02-15")


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, pa.Table.from_pandas, lambda X: X.convert_dtypes(dtype_backend="pyarrow")],
)
def test_polars_and_arrow_give_the_same_findings(convert):
    report, expected = compare(convert(X), SHIFT), compare(X, SHIFT)
    assert len(findings(expected)) == 3
    assert report.to_frame().equals(expected.to_frame())
    assert np.array_equal(
        report.regressions()[0].mask(convert(X)), expected.regressions()[0].mask(X)
    )


def test_what_a_feature_store_holds_is_used_or_named():
    step = np.arange(1200) % 12
    table = pa.table(
        {
            "price": pa.array([Decimal(int(s)) for s in step], pa.decimal128(9, 2)),
            "day": pa.array([dt.date(2024, 1, 1 + s) for s in step]),
            "code": pa.array(step.astype(str)).dictionary_encode(),
            "embedding": pa.array([[1.0, s] for s in step]),
            "record": pa.array([{"a": s} for s in step]),
            "nothing": pa.nulls(len(step)),
        }
    )
    for X in (table, table.to_pandas(types_mapper=pd.ArrowDtype), pl.from_arrow(table)):
        report = compare(X, 3 * (step > 8))
        assert findings(report) == ["price > 8"]
        assert set(report.search.skipped) == {"embedding", "record", "nothing"}
        assert len(report.rows(report.regressions()[0])) == 300


def test_polars_columns_are_read_as_by_way_of_arrow():
    moments = pl.Series([dt.datetime(2024, 1, 1), None, dt.datetime(2024, 7, 1, 12)])
    text = pl.Series(["b", None, "a"])
    table = pl.DataFrame(
        {
            "text": text,
            "no text": pl.Series([None] * 3, dtype=pl.String),
            "category": text.cast(pl.Categorical),
            "enum": text.cast(pl.Enum(["b", "c", "a"])),
            "flag": [True, None, False],
            "small": pl.Series([1, None, 3], dtype=pl.Int8),
            "single": pl.Series([0.1, None, 3], dtype=pl.Float32),
            "moment": moments,
            "zoned": moments.dt.replace_time_zone("Europe/Paris"),
            "day": moments.dt.date(),
            "time": moments.dt.time(),
            "duration": moments - moments[0],
            "bytes": text.cast(pl.Binary),
        }
    )
    ours, arrow = Table(table), Table(table.to_pandas())
    for name in table.columns:
        found, expected = (
            (c.kind, c.ordered, c.missing.tolist(), [str(c.typed(v)) for v in c.values[~c.missing]])
            for c in (ours[name], arrow[name])
        )
        assert found == expected
    assert list(ours["enum"].levels) == ["b", "c", "a"]
    wide = pl.Series("wide", [1, 2], dtype=pl.Int128).to_frame()
    assert Table(wide)["wide"].values.tolist() == [1, 2]


WITHOUT_PYARROW = """
import datetime as dt, sys
sys.modules["pyarrow"] = None
import numpy as np, polars as pl, modeldiff_nb as md

old, new, X, y = md.datasets.make_example(4000)
rows = np.arange(len(y))
X = pl.DataFrame({name: X[name].tolist() for name in X}).with_columns(
    tier=pl.col("plan").cast(pl.Enum(["basic", "plus", "pro"])),
    day=pl.Series([dt.date(2024, 1, 1) + dt.timedelta(int(i) // 10) for i in rows]),
    shop=pl.Series([f"s{i % 200}" for i in rows]).cast(pl.Categorical),
    gaps=pl.Series([None if i % 7 else i % 5 for i in rows]),
)
y = pl.Series(np.array(["no", "yes"])[y]).cast(pl.Categorical)
old, new = pl.Series(old), pl.DataFrame({"no": 1 - new, "yes": new})
report = md.compare_predictions(
    old, new, X, y, validation_strategy="group", groups=X["shop"], sample_weight=X["x3"].abs()
)
finding = report.regressions(significant_only=True)[0]
assert len(report.rows(finding)) == finding.mask(X).sum() > 0
result = md.evaluate_checks(
    report.export_checks(), old, new, X, y.to_frame(), time_values=X["day"],
    sample_weight=X["x3"].abs(),
)
assert result.headline.startswith("Fail")
assert md.compare(lambda X: old, lambda X: old, X, y).identical
"""


def test_polars_needs_no_pyarrow():
    run = subprocess.run([sys.executable, "-c", WITHOUT_PYARROW], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr

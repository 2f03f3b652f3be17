import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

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

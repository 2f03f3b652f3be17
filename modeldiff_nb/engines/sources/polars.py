"""A Polars LazyFrame."""

from __future__ import annotations

import importlib
import json
from collections.abc import Sequence
from typing import Any

import narwhals as nw

from ...data.tables.pairing import Frame
from .source import KEY_BITS, Source, read_fields
from .waiting import Query


class PolarsSource(Source):
    engine = "Polars"

    def __init__(self, frame: Any) -> None:
        pl = self._polars = importlib.import_module("polars")
        periods = {
            name: f"period[{json.loads(dtype.ext_metadata())['freq']}]"
            for name, dtype in frame.collect_schema().items()
            if hasattr(dtype, "ext_name") and dtype.ext_name() == "pandas.period"
        }
        schema = nw.from_native(frame).collect_schema()
        self.fields = read_fields(schema.names(), schema.dtypes())
        columns = []
        for position, (field, dtype) in enumerate(
            zip(self.fields.values(), schema.dtypes(), strict=True)
        ):
            column = pl.nth(position)
            if field.name in periods:
                column = column.ext.storage()
            elif dtype == nw.Decimal:  # Only the way through text always gives the nearest float.
                column = column.cast(pl.String).cast(pl.Float64 if field.is_float else pl.Int64)
            elif dtype == nw.Array:
                column = column.arr.to_list()
            elif field.kind == "date":
                column = column.dt.epoch(field.unit)
            elif field.kind == "duration":
                column = column.dt.cast_time_unit(field.unit).to_physical()
            elif field.kind == "float":
                column = column.cast(pl.Float64)
            elif dtype == nw.Categorical:  # Its codes depend on the order of reading.
                column = column.cast(pl.String)
            columns.append(column.alias(field.alias))
        self.frame = nw.from_native(frame.select(columns))
        self._read_periods(periods)

    def _frame_of(self, rows: Any) -> Frame:
        frame: Frame = nw.from_native(self._polars.from_arrow(rows).lazy())
        return frame

    def with_key(self, frame: Frame, name: str, columns: Sequence[str], seed: int) -> Frame:
        pl = self._polars
        key = pl.struct(columns).hash(seed).hash(seed) // 2 ** (64 - KEY_BITS)
        keyed: Frame = nw.from_native(
            frame.to_native().with_columns(key.cast(pl.Int64).alias(name))
        )
        return keyed

    def _query(self, frame: Frame) -> Query:
        # Polars hears the signal itself. Cancelling a background query can abort the process.
        return Query(lambda: frame.to_native().collect(engine="streaming"), lambda: None)

"""A table in another engine, and the little that differs between engines."""

from __future__ import annotations

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import narwhals as nw
import numpy as np
import pandas as pd

from ...data.tables.names import find_name
from ...data.tables.pairing import Frame, Keyed, key_columns, key_kind
from ...data.tables.table import as_frame
from ...errors import InputError
from ...extras import import_extra
from ...messages import listed, quoted
from .waiting import Query, result_of

Kind = Literal["integer", "float32", "float", "boolean", "text", "date", "duration", "other"]

KEY_BITS = 53
_NOT_A_TIME = np.iinfo(np.int64).min
_MOST_DIGITS = 18  # That a 64-bit integer always holds.
_SPARK_VECTOR = ["type", "size", "indices", "values"]  # As Spark ML writes one to Parquet.


class EngineLimitError(InputError):
    """Something that works on rows in memory, and cannot run in an engine."""


@dataclass(frozen=True)
class Field:
    """A column. Its `alias` is a name that no engine needs to quote.

    Dates and durations are whole numbers of their `unit`, so that no engine's rules for time
    zones come into play.
    """

    name: str
    alias: str
    kind: Kind
    unit: str = "us"
    zone: str | None = None

    @property
    def is_float(self) -> bool:
        return self.kind in ("float32", "float")

    @property
    def is_temporal(self) -> bool:
        return self.kind in ("date", "duration")

    @property
    def values(self) -> nw.Expr:
        """The column in the widest type of its kind."""
        column = nw.col(self.alias)
        if self.is_float:
            return column.cast(nw.Float64)
        if self.kind == "text":
            return column.cast(nw.String)
        return column.cast(nw.Int64) if self.kind == "boolean" else column

    @property
    def missing(self) -> nw.Expr:
        """Whether each value is null or NaN, which engines tell apart and pandas does not."""
        column = nw.col(self.alias)
        return column.is_nan().fill_null(True) if self.is_float else column.is_null()

    def as_series(self, values: nw.Series[Any]) -> pd.Series[Any]:
        """Return collected values in pandas, and dates as dates again."""
        if not self.is_temporal:
            return as_frame(values.to_frame().to_native()).iloc[:, 0].rename(self.name)
        ticks = values.fill_null(_NOT_A_TIME).to_numpy()
        kind = "datetime64" if self.kind == "date" else "timedelta64"
        series: pd.Series[Any] = pd.Series(ticks.view(f"{kind}[{self.unit}]"), name=self.name)
        return series.dt.tz_localize("UTC").dt.tz_convert(self.zone) if self.zone else series


class Source(ABC):
    """A lazy `frame` whose columns are the aliases of its `fields`."""

    engine: ClassVar[str]
    frame: Frame
    fields: dict[str, Field]
    label = "The table"
    shows_progress = False

    @property
    def held(self) -> list[str]:
        return list(self.fields)

    @abstractmethod
    def _frame_of(self, rows: Any) -> Frame:
        """Return an Arrow table as a frame in the same engine."""

    @abstractmethod
    def with_key(self, frame: Frame, name: str, columns: Sequence[str], seed: int) -> Frame:
        """Return the frame with a seeded hash of some columns, from 0 up to 2**KEY_BITS."""

    @abstractmethod
    def _query(self, frame: Frame) -> Query:
        """Return how to fetch a frame's rows, and how to stop that."""

    def field(self, name: str) -> Field:
        return self.fields[find_name(name, self.fields, self.label)]

    def aliases(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.field(name).alias for name in names))

    def can_join(self, other: Source) -> bool:
        return self.engine == other.engine

    def adopt(self, rows: pd.DataFrame) -> Self:
        """Return rows in memory as a source in the same engine, so that the two can be joined."""
        arrow = import_extra("pyarrow", "parquet", "Pairing rows in memory with an engine's")
        table = arrow.table({name: _as_arrow(arrow, rows[name]) for name in rows})
        other = copy.copy(self)
        other.fields = read_fields(table.column_names, nw.from_native(table).schema.dtypes())
        columns = {}
        for field, column in zip(other.fields.values(), table.columns, strict=True):
            if field.is_temporal:
                in_unit = arrow.timestamp if field.kind == "date" else arrow.duration
                column = column.cast(in_unit(field.unit)).cast(arrow.int64())
            columns[field.alias] = column
        other.frame = self._frame_of(arrow.table(columns))
        return other

    def _read_periods(self, types: Mapping[str, str | None]) -> None:
        """Turn the ordinals of these pandas types into each period's start, as memory does."""
        for field, dtype in ((self.fields[n], dtype) for n, dtype in types.items() if dtype):
            ordinals = self.distinct(nw.col(field.alias)).drop_nulls().to_numpy()
            periods = pd.PeriodIndex.from_ordinals(ordinals, freq=pd.PeriodDtype(dtype).freq)
            starts = self.adopt(pd.DataFrame({"ordinal": ordinals, "start": periods}))
            lookup = starts.frame.rename({"c0": "ordinal", "c1": f"{field.alias}_start"})
            self.frame = self.frame.join(
                lookup, how="left", left_on=field.alias, right_on="ordinal"
            )
            start = replace(starts.fields["start"], name=field.name, alias=f"{field.alias}_start")
            self.fields[field.name] = start

    def unpack(self, name: str) -> list[str]:
        """Give each entry of a column of lists a column. Return their names, or else its own."""
        field = self.fields[name]
        lists, dtype = nw.col(field.alias), self.frame.collect_schema()[field.alias]
        if isinstance(dtype, nw.Struct) and [f.name for f in dtype.fields] == _SPARK_VECTOR:
            is_dense = lists.struct.field("type") == 1
            lists, dtype = nw.when(is_dense).then(lists.struct.field("values")), nw.List(nw.Float64)
        if not isinstance(dtype, nw.List | nw.Array) or not dtype.inner.is_numeric():
            return [name]
        lengths = sorted(self.distinct(lists.list.len().fill_null(0)))
        if len(lengths) != 1 or not lengths[0]:
            raise InputError(
                f"Column {quoted(name)} holds lists of {listed(lengths)} values. Give every row "
                "one probability a class, in a list or a dense vector.",
                "table",
            )
        kind: Kind = "float32" if dtype.inner == nw.Float32 else "float"
        entries = [Field(f"{name}[{i}]", f"{field.alias}_{i}", kind) for i in range(lengths[0])]
        number = nw.Float32 if kind == "float32" else nw.Float64
        self.frame = self.frame.with_columns(
            lists.list.get(i).cast(number).alias(entry.alias) for i, entry in enumerate(entries)
        )
        del self.fields[name]
        self.fields |= {entry.name: entry for entry in entries}
        return [entry.name for entry in entries]

    def keyed(self, prefix: str, key: Sequence[str]) -> Keyed:
        """Return this table's key, beside its columns with a prefix to their aliases."""
        fields, parts = [self.field(name) for name in key], {}
        for alias, field in zip(key_columns(key), fields, strict=True):
            values = field.values // 1000 if field.unit == "ns" else field.values
            parts[alias] = nw.when(~field.missing).then(values)
        columns = {prefix + field.alias: nw.col(field.alias) for field in self.fields.values()}
        kinds = [key_kind(f.kind, not f.is_float, bool(f.zone)) for f in fields]
        return Keyed(self.frame.select(**parts, **columns), kinds)

    def collect(self, frame: Frame, purpose: str) -> nw.DataFrame[Any]:
        """Return a query's whole result, or raise an error."""
        try:
            rows = result_of(self._query(frame), purpose, self.shows_progress)
        except Exception as error:
            innermost = str(error).rpartition("\nCaused by: ")[2]  # Of a Java stack trace.
            cause = " ".join(re.split(r"\n\s+at ", innermost)[0].strip().splitlines()[:2])
            raise OSError(
                f"{self.engine} could not finish reading the table, so there is no result. "
                f"It said: {cause}"
            ) from error
        result: nw.DataFrame[Any] = nw.from_native(rows, eager_only=True)
        return result

    def distinct(
        self, values: nw.Expr, most: int | None = None, rows: Frame | None = None
    ) -> nw.Series[Any]:
        """Return the different values of all rows or of some, or at `most` so many of them."""
        query = (self.frame if rows is None else rows).select(values=values).unique()
        found = self.collect(query.head(most) if most else query, "Listing values")
        return found.get_column("values")

    def levels(self, name: str, most: int, rows: Frame | None = None) -> pd.Series[Any]:
        """Return a column's `distinct` values as memory holds them."""
        field = self.field(name)
        return field.as_series(self.distinct(nw.col(field.alias), most, rows))

    def as_pandas(self, rows: nw.DataFrame[Any], names: Sequence[str]) -> pd.DataFrame:
        """Return collected columns under their own names, and dates as dates again."""
        fields = ((name, self.fields[name]) for name in names)
        columns = {name: field.as_series(rows[field.alias]) for name, field in fields}
        return pd.DataFrame(columns, pd.RangeIndex(len(rows)), copy=False)


def _as_arrow(arrow: Any, series: pd.Series[Any]) -> Any:
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.astype(object).infer_objects()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    try:
        column = arrow.array(series, from_pandas=True)
    except arrow.ArrowException:  # Values of several types, which memory reads as levels.
        return arrow.array(series.astype("string"))
    is_plain = not (arrow.types.is_decimal(column.type) or arrow.types.is_null(column.type))
    return column if is_plain else arrow.array(series.astype("float64"), from_pandas=True)


def read_fields(names: Sequence[str], dtypes: Sequence[Any]) -> dict[str, Field]:
    """Return the fields of columns with these narwhals types."""
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(
            f"The table has two columns named {repeated!r}. Rename or drop one.", "table"
        )
    return {
        name: Field(
            name,
            f"c{position}",
            _kind(dtype),
            "ns" if getattr(dtype, "time_unit", None) == "ns" else "us",
            getattr(dtype, "time_zone", None),
        )
        for position, (name, dtype) in enumerate(zip(names, dtypes, strict=True))
    }


def _kind(dtype: Any) -> Kind:
    if isinstance(dtype, nw.Decimal) and not dtype.scale and dtype.precision <= _MOST_DIGITS:
        return "integer"
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() else "float32" if dtype == nw.Float32 else "float"
    kinds: dict[type, Kind] = {
        nw.Boolean: "boolean",
        nw.String: "text",
        nw.Categorical: "text",
        nw.Enum: "text",
        nw.Date: "date",
        nw.Datetime: "date",
        nw.Duration: "duration",
    }
    return kinds.get(dtype.base_type(), "other")

"""A table in another engine, and the little that differs between engines."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import narwhals as nw
import numpy as np
import pandas as pd

from ...data.tables.names import find_name
from ...data.tables.pairing import Frame, Keyed, key_columns, key_kind
from ...data.tables.table import as_frame
from ...errors import InputError
from .progress import Query, result_of

Kind = Literal["integer", "float32", "float", "boolean", "text", "date", "duration", "other"]

KEY_BITS = 53
_NOT_A_TIME = np.iinfo(np.int64).min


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
    def adopt(self, rows: Any) -> Source:
        """Return an Arrow table as a source in the same engine, so that the two can be joined."""

    @abstractmethod
    def with_key(self, frame: Frame, name: str, columns: Sequence[str], seed: int) -> Frame:
        """Return the frame with a seeded hash of some columns, from 0 up to 2**KEY_BITS."""

    @abstractmethod
    def _query(self, frame: Frame) -> Query:
        """Return how to fetch a frame's rows, and how to stop that."""

    def field(self, name: str) -> Field:
        return self.fields[find_name(name, self.fields, self.label)]

    def keyed(self, prefix: str, key: Sequence[str]) -> Keyed:
        """Return this table's key, beside its columns with a prefix to their aliases."""
        fields, parts = [self.field(name) for name in key], {}
        for alias, field in zip(key_columns(key), fields, strict=True):
            values = field.values // 1000 if field.unit == "ns" else field.values
            values = values.cast(nw.Int64) if field.kind == "integer" else values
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

    def as_pandas(self, rows: nw.DataFrame[Any], names: Sequence[str]) -> pd.DataFrame:
        """Return collected columns under their own names, and dates as dates again."""
        columns = {name: _series(rows, self.fields[name]) for name in names}
        return pd.DataFrame(columns, pd.RangeIndex(len(rows)), copy=False)


def _series(rows: nw.DataFrame[Any], field: Field) -> pd.Series[Any]:
    if not field.is_temporal:
        return as_frame(rows.select(field.alias).to_native())[field.alias]
    ticks = rows[field.alias].fill_null(_NOT_A_TIME).to_numpy()
    kind = "datetime64" if field.kind == "date" else "timedelta64"
    series: pd.Series[Any] = pd.Series(ticks.view(f"{kind}[{field.unit}]"))
    return series.dt.tz_localize("UTC").dt.tz_convert(field.zone) if field.zone else series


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

"""One column of any pandas type, reduced to one of five kinds."""

from __future__ import annotations

import datetime as dt
import math
import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from ...stats.arrays import Ints, Mask
from .times import mixed_zones_error

Kind = Literal["number", "date", "duration", "category", "other"]
Level = str | bool | int | float

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime64", "datetime", "date", "period"}
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$)|[a-z]I[Dd]$")


@dataclass(frozen=True)
class Column:
    """A feature's values: numbers, NumPy dates (in UTC if zoned), durations, or level codes.

    `cast` is the pandas type that the user's own column must be cast to before a query can
    compare it as we do. Lists and the like are of kind "other", and are only missing or present.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    levels: pd.Index[Any] = field(default_factory=lambda: pd.Index([], dtype=object))
    ordered: bool = True
    zone: dt.tzinfo | None = None
    cast: str | None = None

    @property
    def missing(self) -> Mask:
        if self.kind in ("category", "other"):
            return self.values < 0
        return np.asarray(np.isnan(self.values))

    def take(self, rows: Ints) -> Column:
        return replace(self, values=self.values.take(rows))

    def typed(self, raw: Any) -> Any:
        """Return one of `values` as users know it: a number, a level, a timestamp or a duration."""
        if self.kind == "category":
            return as_level(self.levels[raw])
        if self.kind == "date":
            moment = pd.Timestamp(raw)
            return moment.tz_localize("UTC").tz_convert(self.zone) if self.zone else moment
        return pd.Timedelta(raw) if self.kind == "duration" else as_level(raw)


def as_level(value: object) -> Level:
    """Return a value as a JSON scalar of its own type, or as its text if JSON has no such type."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, bool | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def level_order(level: Level) -> tuple[bool, Level]:
    """Return the key that sorts levels as scikit-learn does, with numbers before any text."""
    return isinstance(level, str), level


def is_id_name(name: str) -> bool:
    """Return whether a column is named like an identifier, as `user_id` and `userId` are."""
    return _ID_NAME.search(name) is not None


def read_column(name: str, series: pd.Series[Any]) -> Column:
    """Return the column that a Series holds. Plain numbers are not copied."""
    dtype = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        return read_column(name, pd.Series(series.to_numpy()))
    if isinstance(dtype, pd.CategoricalDtype):
        if types.infer_dtype(dtype.categories) in _DATES | {"timedelta64"}:
            return read_column(name, series.astype(object))
        codes = series.cat.codes.to_numpy()
        return _category(name, codes, dtype.categories, bool(dtype.ordered))
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
        values = series.to_numpy()
        return Column(name, "number", values.astype(np.float32) if dtype == np.float16 else values)

    try:
        inferred = "empty" if series.isna().all() else types.infer_dtype(series, skipna=True)
    except TypeError:  # An extension type that pandas itself cannot name.
        inferred = "mixed"
    if dtype.kind in "iuf" or inferred in _NUMBERS:
        return _number(name, series, inferred)
    if dtype.kind == "M" or inferred in _DATES:
        return _date(name, series)
    if dtype.kind == "m" or inferred in ("timedelta64", "timedelta"):
        durations = series.astype("timedelta64[ns]").to_numpy()
        cast = None if types.is_timedelta64_dtype(dtype) else "timedelta64[ns]"
        return Column(name, "duration", durations, cast=cast)
    ordered = inferred in ("interval", "time")
    try:
        codes, levels = pd.factorize(series, sort=ordered)
    except (TypeError, NotImplementedError):  # Lists, dicts and arrays cannot be hashed.
        codes = np.where(series.isna(), -1, 0).astype(np.int8)
        return Column(name, "other", codes, ordered=False)
    return _category(name, codes, levels, ordered)


def _number(name: str, series: pd.Series[Any], inferred: str) -> Column:
    if inferred == "integer" and series.dtype.kind in "iu" and not series.hasnans:
        return Column(name, "number", series.to_numpy(series.dtype.numpy_dtype))  # type: ignore[union-attr]
    is_float32 = series.dtype.kind == "f" and getattr(series.dtype, "itemsize", 8) == 4
    values = np.full(len(series), np.nan, np.float32 if is_float32 else np.float64)
    present = series.notna().to_numpy()
    values[present] = series[present].to_numpy(values.dtype)
    holds_objects = series.dtype.kind == "O" and inferred != "empty"
    return Column(name, "number", values, cast="Float64" if holds_objects else None)


def _date(name: str, series: pd.Series[Any]) -> Column:
    first = series.iloc[int(series.notna().to_numpy().argmax())]
    zone = getattr(first, "tzinfo", None)
    if isinstance(series.dtype, np.dtype | pd.DatetimeTZDtype) and series.dtype.kind == "M":
        cast = None
    else:
        cast = "datetime64[us, UTC]" if zone else "datetime64[us]"
        if isinstance(first, pd.Period):
            series = pd.Series(pd.PeriodIndex(series).to_timestamp())
        elif series.dtype == object:
            _refuse_missing_zones(name, series.dropna().tolist())
        series = series.astype(object)
    moments = pd.DatetimeIndex(pd.to_datetime(series, utc=True))
    return Column(name, "date", moments.tz_localize(None).to_numpy(), zone=zone, cast=cast)


def _refuse_missing_zones(name: str, moments: list[Any]) -> None:
    zoned = [getattr(moment, "tzinfo", None) is not None for moment in moments]
    if any(zoned) and not all(zoned):
        raise mixed_zones_error(name, moments[zoned.index(True)], moments[zoned.index(False)])


def _category(name: str, codes: NDArray[Any], levels: pd.Index[Any], ordered: bool) -> Column:
    if types.infer_dtype(levels) == "string":
        return Column(name, "category", codes, levels, ordered)
    originals = levels.tolist()
    scalars = [as_level(level) for level in originals]
    all_text = all(isinstance(scalar, str) for scalar in scalars)
    converted = any(new is not old for new, old in zip(scalars, originals, strict=True))
    cast = "str" if all_text and converted else None
    return Column(name, "category", codes, pd.Index(scalars, dtype=object), ordered, cast=cast)

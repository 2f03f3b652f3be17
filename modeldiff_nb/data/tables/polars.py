"""Polars data as pandas. Polars' own `to_pandas` needs pyarrow, which may be absent."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np
import pandas as pd


def polars_frame(frame: Any) -> pd.DataFrame:
    """Return a Polars DataFrame as a pandas one. Plain numbers are not copied."""
    return pd.DataFrame({series.name: polars_series(series) for series in frame}, copy=False)


def polars_series(series: Any) -> pd.Series[Any]:
    """Return a Polars Series as a pandas one, with its time zone and its levels' order."""
    pl = importlib.import_module("polars")
    dtype = series.dtype
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        ordered = dtype == pl.Enum
        text = series.cast(pl.String)
        levels = (dtype.categories if ordered else text.drop_nulls().unique().sort()).to_list()
        codes = text.cast(pl.Enum(levels)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        if dtype == pl.String:  # Equal texts share one object, and the code -1 takes the None.
            return pd.Series(np.array([*levels, None], dtype=object)[codes])
        return pd.Series(pd.Categorical.from_codes(codes, levels, ordered=ordered))
    if dtype.is_nested():
        return pd.Series(series.to_list(), dtype=object)
    if dtype == pl.Date:
        series = series.cast(pl.Datetime("ms"))
    elif dtype.is_integer() and (series.null_count() or "128" in str(dtype)):  # Not in NumPy.
        series = series.cast(pl.Float64)
    converted: pd.Series[Any] = pd.Series(series.to_numpy(), copy=False)
    if zone := getattr(dtype, "time_zone", None):
        converted = converted.dt.tz_localize("UTC").dt.tz_convert(zone)
    return converted

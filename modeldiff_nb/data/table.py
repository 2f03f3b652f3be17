"""The feature table, from whatever the user holds."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

import narwhals.stable.v1 as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse

from .columns import Column, read_column

MAX_COLUMNS = 10_000
TRUE_CLASS = "true_class"


class Table:
    """Named columns, each read on first use. The user's data is never changed."""

    def __init__(self, X: Any) -> None:
        frame = as_frame(X)
        if frame.shape[1] > MAX_COLUMNS:
            raise ValueError(
                f"X has {frame.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}. "
                "Pass only the columns that you would want to read in a finding."
            )
        names = pd.Index([str(name) for name in frame.columns], dtype=object)
        if names.has_duplicates:
            repeated = listed(names[names.duplicated()].unique())
            raise ValueError(f"X has duplicate column names: {repeated}. Rename or drop them.")
        self.frame = frame.copy(deep=False)
        self.frame.columns = names
        self.names: list[str] = names.tolist()
        self._columns: dict[str, Column] = {}

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            if name not in self.frame.columns:
                raise ValueError(f"X has no column {name!r}. {suggestion(name, self.names)}")
            self._columns[name] = read_column(name, self.frame[name])
        return self._columns[name]

    def with_true_class(self, labels: Any) -> Table:
        """Return this table with each row's true label as one more feature."""
        if TRUE_CLASS in self.names:
            raise ValueError(f"X already has a column {TRUE_CLASS!r}. Rename it.")
        return Table(self.frame.assign(**{TRUE_CLASS: pd.Categorical(labels)}))


def as_frame(X: Any) -> pd.DataFrame:
    """Return a pandas, Polars or Arrow table, or a 2-D array, as a DataFrame."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame("x0" if X.name is None else X.name)
    if issparse(X):
        raise TypeError("X is a sparse matrix. Pass a DataFrame of readable features instead.")
    native = nw.from_native(X, pass_through=True)
    if isinstance(native, nw.LazyFrame):
        raise TypeError("X is a lazy frame. Call .collect() on it first.")
    if isinstance(native, nw.DataFrame):
        return native.to_pandas()
    array = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim != 2:
        raise TypeError(
            f"X must be a DataFrame or a 2-D array, but is a {type(X).__name__} of shape "
            f"{array.shape}. For a single feature, pass X.reshape(-1, 1)."
        )
    return pd.DataFrame(array, columns=[f"x{i}" for i in range(array.shape[1])], copy=False)


def listed(values: Iterable[object], most: int = 8) -> str:
    """Return the first few values for a message."""
    items = list(values)
    shown = ", ".join(repr(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or lists them."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from {listed(by_folded.values())}."

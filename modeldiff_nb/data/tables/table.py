"""The feature table, from whatever the user holds."""

from __future__ import annotations

import copy
from typing import Any

import narwhals.stable.v1 as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ...errors import InputError, InputTypeError
from ...messages import listed, suggestion
from ...stats.arrays import UNLABELLED
from .columns import Column, read_column
from .polars import polars_frame
from .snapshot import Snapshot

MAX_COLUMNS = 10_000
TRUE_CLASS = "true_class"


class Table:
    """Named columns, each read on first use. The user's data is never changed.

    A later edit of that data either leaves the table as it was, or is refused: see `Snapshot`.
    """

    def __init__(self, X: Any) -> None:
        frame = as_frame(X)
        if frame.shape[1] > MAX_COLUMNS:
            raise InputError(
                f"X has {frame.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}. "
                "Pass only the columns that you would want to read in a finding.",
                "X",
            )
        names = pd.Index([str(name) for name in frame.columns], dtype=object)
        if names.has_duplicates:
            repeated = listed(names[names.duplicated()].unique())
            raise InputError(f"X has duplicate column names: {repeated}. Rename or drop them.", "X")
        frame = frame.copy(deep=False)
        frame.columns = names
        self._snapshot = Snapshot(frame, X)
        self._frame = self._snapshot.frame
        self.names: list[str] = names.tolist()
        self._columns: dict[str, Column] = {}

    @property
    def frame(self) -> pd.DataFrame:
        """All columns, on the user's index."""
        self._snapshot.verify()
        return self._frame

    def __len__(self) -> int:
        return len(self._frame)

    def __getitem__(self, name: str) -> Column:
        self._snapshot.spot_check(name)
        if name not in self._columns:
            if name not in self._frame.columns:
                raise InputError(f"X has no column {name!r}. {suggestion(name, self.names)}", "X")
            self._columns[name] = read_column(name, self._frame[name])
        return self._columns[name]

    def with_true_class(self, labels: Any) -> Table:
        """Return this table with each row's true label as one more feature."""
        if TRUE_CLASS in self.names:
            raise InputError(f"X already has a column {TRUE_CLASS!r}. Rename it.", "X")
        table = copy.copy(self)
        table.names, table._columns = [*self.names, TRUE_CLASS], dict(self._columns)
        table._frame = self._frame.copy(deep=False)
        table._frame[TRUE_CLASS] = pd.Categorical(labels)
        return table


def comes_from(value: Any, *packages: str) -> bool:
    """Return whether a value's class, or one that it inherits from, is from such a package."""
    return any(base.__module__.partition(".")[0] in packages for base in type(value).__mro__)


def as_frame(X: Any) -> pd.DataFrame:
    """Return a pandas, Polars or Arrow table, or a 2-D array, as a DataFrame."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame("x0" if X.name is None else X.name)
    frame = _converted(X)
    frame.attrs[UNLABELLED] = isinstance(frame.index, pd.RangeIndex)
    return frame


def _converted(X: Any) -> pd.DataFrame:
    if issparse(X):
        raise InputTypeError(
            "X is a sparse matrix. Pass a DataFrame of readable features instead.", "X"
        )
    native = nw.from_native(X, pass_through=True)
    if isinstance(native, nw.LazyFrame):
        raise InputTypeError("X is a lazy frame. Call .collect() on it first.", "X")
    if isinstance(native, nw.DataFrame):
        return polars_frame(X) if comes_from(X, "polars") else native.to_pandas()
    array = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim != 2:
        raise InputTypeError(
            f"X must be a DataFrame or a 2-D array, but is a {type(X).__name__} of shape "
            f"{array.shape}. For a single feature, pass X.reshape(-1, 1).",
            "X",
        )
    return pd.DataFrame(array, columns=[f"x{i}" for i in range(array.shape[1])], copy=False)

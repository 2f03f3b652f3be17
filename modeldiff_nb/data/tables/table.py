"""The feature table, from whatever the user holds."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, get_args

import narwhals.stable.v1 as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ...errors import InputError, InputTypeError
from ...messages import listed, option, quoted, suggestion
from ...stats.arrays import UNLABELLED
from .changed import CandidateInputs
from .columns import Column, read_column
from .derived import (
    CHANGE,
    CHANGED,
    Derived,
    Part,
    Source,
    date_part,
    derived_by_name,
    prediction_column,
)
from .horizons import HORIZON, TIME, cutoff_name, horizons
from .polars import polars_frame
from .snapshot import Snapshot

MAX_COLUMNS = 10_000
TRUE_CLASS = "true_class"


class Table:
    """Named columns, each read on first use. The user's data is never changed.

    `names` are the columns of X. Derived features can be asked for by name too: the parts of any
    date, and each of the `sources`, which maps to its name.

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
        self.sources: dict[Source, str] = {}
        self.unusable: dict[str, str] = {}  # Why each of some columns of X was left out.
        self.changes: CandidateInputs | None = None
        self._readers: dict[str, Callable[[], Column]] = {}
        self._columns: dict[str, Column] = {}
        self._parts: dict[tuple[str, Derived], Column] = {}

    @property
    def frame(self) -> pd.DataFrame:
        """All columns, on the user's index."""
        self._snapshot.verify()
        return self._frame

    @property
    def features(self) -> list[str]:
        """The names of the columns, and then those of the derived features."""
        own = list(dict.fromkeys([*self.names, *self.sources.values(), *self.flags]))
        dates = [name for name in own if self[name].kind == "date"]
        return list(dict.fromkeys([*own, *(f"{p} of {n}" for n in dates for p in get_args(Part))]))

    @property
    def flags(self) -> list[str]:
        """The names of the features "… changed", for the columns that differ somewhere."""
        names = (name + CHANGED for name in self.changes.differing) if self.changes else ()
        return [name for name in names if name not in self.names]

    def __len__(self) -> int:
        return len(self._frame)

    def __contains__(self, name: str) -> bool:
        return name in self._frame.columns or name in self._readers

    def __getitem__(self, name: str) -> Column:
        self._snapshot.spot_check(name)
        if name in self._readers:  # These are quick to work out, and large to keep for each model.
            return self._readers[name]()
        if name not in self._columns:
            if name not in self._frame.columns:
                if name in self.unusable:
                    raise InputError(f"Column {quoted(name)} {self.unusable[name]}", "X")
                if derived := derived_by_name(name):
                    return self.column(name, derived)
                cutoff = name == HORIZON and TIME in self and cutoff_name(self.names)
                if cutoff and (steps := horizons(self[TIME], self[cutoff])) is not None:
                    return Column(name, "number", steps)
                raise InputError(
                    f"X has no column {quoted(name)}. {suggestion(name, self.names)}", "X"
                )
            self._columns[name] = read_column(name, self._frame[name])
        return self._columns[name]

    def column(self, name: str, derived: Derived | None) -> Column:
        """Return a feature as a condition names it, which may have been made on another table."""
        if derived is None:
            return self[name]
        if derived.from_predictions:
            return self._from_predictions(name, derived)
        stem = derived.stem(name)
        if derived == CHANGE and name not in self:
            column = name.removesuffix(CHANGED)
            raise InputError(
                f"To tell where {column!r} changed, both models' tables must have it. Pass the "
                f"candidate's as {option('candidate_X')}.",
                "candidate_X",
            )
        if derived.source and stem not in self:
            if derived.source not in self.sources:
                fix = f"Add it, or pass it as {option(derived.source)}."
                raise InputError(f"X has no column {quoted(stem)}. {fix}", "X")
            stem = self.sources[derived.source]
        if derived.part is None:
            return self[stem]
        if (stem, derived) not in self._parts:
            self._parts[stem, derived] = date_part(self[stem], derived.part, derived.zone)
        return self._parts[stem, derived]

    def _from_predictions(self, name: str, derived: Derived) -> Column:
        if derived.source in self.sources:
            return self[self.sources[derived.source]]
        if not all(own in self.names and self[own].kind == "number" for own in derived.columns):
            raise InputError(
                f"X has no column {quoted(name)}. To work it out takes one predicted number a row "
                f"from each model, as in the columns {listed(derived.columns)} of X.",
                "X",
            )
        baseline, candidate = (self[own].values.astype(np.float64) for own in derived.columns)
        return prediction_column(name, derived, baseline, candidate)

    def with_source(self, source: Source, name: str, read: Callable[[], Column] | None) -> Table:
        """Return this table with a source of features: its own column, or else one to `read`."""
        table = copy.copy(self)
        table.sources = self.sources | {source: name}
        table._readers = self._readers | ({} if read is None else {name: read})
        return table

    def with_changes(self, changes: CandidateInputs | None) -> Table:
        """Return this table beside the one that the candidate was given."""
        table = copy.copy(self)
        flags = (
            {name + CHANGED: pair.flag for name, pair in changes.pairs.items()} if changes else {}
        )
        table.changes = changes
        table._readers = self._readers | {n: flag for n, flag in flags.items() if n not in self}
        return table

    def with_true_class(self, labels: Any) -> Table:
        """Return this table with each row's true label as one more feature."""
        if TRUE_CLASS in self.names:
            raise InputError(f"X already has a column {TRUE_CLASS!r}. Rename it.", "X")
        return self.with_column(TRUE_CLASS, pd.Categorical(labels))

    def with_column(self, name: str, values: Any) -> Table:
        """Return this table with one more feature."""
        table = copy.copy(self)
        table.names, table._columns = [*self.names, name], dict(self._columns)
        table._frame = self._frame.copy(deep=False)
        table._frame[name] = values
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

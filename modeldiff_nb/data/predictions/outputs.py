"""One model's output, as it was given."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...messages import listed, option
from ...metrics.lists import RankedLists
from ...stats.arrays import Floats
from ..tables.columns import Level
from ..tables.vectors import as_floats, as_series
from .class_columns import labels_from_names, shared_stems
from .labels import Labels, as_labels, in_order
from .layouts import split_predictions


@dataclass(frozen=True)
class Output:
    """One model's raw output, the argument it came from, and its columns' labels if known.

    Where the output is predicted `labels`, `values` says nothing. A fitted classifier also gives
    `own_labels`, the result of its `predict`. One with a tuned
    cut-off gives `threshold`: it predicts `threshold_label` from that probability of it upward.
    `precision` is the type that the values came in. Margins rise with the class `margin_of`.
    `quantiles`, `window` and `lists` are as in `ModelRows`.
    """

    name: str
    values: Floats
    columns: Labels | None = None
    own_labels: Any = None
    threshold: float | None = None
    threshold_label: Level | None = None
    column_names: tuple[str, ...] | None = None
    labels: pd.Series[Any] | None = None
    precision: type[np.floating[Any]] = np.float64
    quantiles: Mapping[float, Floats] = field(default_factory=dict)
    window: Mapping[str, Floats] = field(default_factory=dict)
    margin_of: Level | None = None
    lists: RankedLists | None = None

    @property
    def role(self) -> str:
        """Its name in a doubt, which reads the same from every entrance."""
        return "the " + self.name.removesuffix("_predictions")


def read_output(name: str, predictions: Any, classes: Any = None) -> Output:
    """Return the predictions in the argument called `name`."""
    columns = None if classes is None else as_labels(classes)
    if columns is not None and len(set(columns)) < len(columns):
        raise InputError(
            f"classes has duplicates: {listed(columns)}. List each label once.", "classes"
        )
    predictions, own_labels = split_predictions(name, predictions)
    try:
        values = as_floats(name, predictions, "Pass values, probabilities or predicted labels.")
    except TypeError:
        labels = as_series(name, predictions) if np.shape(predictions)[1:] in ((), (1,)) else None
        if (
            labels is None
            or pd.to_numeric(labels.astype(str), errors="coerce").notna().mean() > 0.5
        ):
            raise  # Numbers with a damaged cell.
        if labels.dtype.kind in "Mmc":
            raise
        return Output(name, np.zeros(len(labels)), columns, labels=labels)
    is_table = isinstance(predictions, pd.DataFrame)
    return Output(
        name,
        values,
        columns,
        own_labels,
        column_names=tuple(map(str, predictions.columns))
        if is_table and values.ndim == 2
        else None,
        precision=_precision(predictions),
    )


def _precision(predictions: Any) -> type[np.floating[Any]]:
    dtype = np.asarray(predictions).dtype
    return dtype.type if dtype in (np.float16, np.float32) else np.float64


def labels_in_names(outputs: Sequence[Output]) -> Labels:
    """Return the classes that the outputs name alike, for rows without outcomes."""
    if known := next((o.columns for o in outputs if o.columns and o.labels is None), None):
        return in_order(known) if any(o.column_names for o in outputs) else ()
    stems = shared_stems([output.column_names or () for output in outputs])
    if not stems:
        return ()
    return in_order(
        [int(stem) if stem.removeprefix("-").isdecimal() else stem for stem in stems[0]]
    )


def with_named_columns(outputs: Sequence[Output], seen: Labels) -> list[Output]:
    """Return the outputs with their columns' labels, or refuse names that contradict each other."""
    named = [_with_own_names(output, seen) if seen else output for output in outputs]
    stems = shared_stems([output.column_names or () for output in outputs])
    if stems and stems[0] != stems[1] and named[0].columns == named[1].columns:
        first, second = outputs
        raise InputError(
            f"{second.name} has the columns {listed(second.column_names or ())}, and {first.name} "
            f"has {listed(first.column_names or ())}. Put both in one order, and give its labels "
            f"with {option('classes')}.",
            second.name,
        )
    return named


def _with_own_names(output: Output, seen: Labels) -> Output:
    """Return the output with the labels that its columns' names give, unless `classes` does."""
    if output.column_names is None:
        return output
    if output.columns is None:
        return replace(output, columns=labels_from_names(output.name, output.column_names, seen))
    try:
        named = labels_from_names(output.name, output.column_names, output.columns)
    except ValueError:  # The names settle nothing, and classes does.
        return output
    if named not in (None, output.columns):
        raise InputError(
            f"classes lists {listed(output.columns)}, but the columns of {output.name} are named "
            f"{listed(output.column_names)}. Leave classes out, or put it in the columns' order.",
            "classes",
        )
    return output

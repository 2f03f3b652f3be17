"""One model's output, as it was given."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...doubts import Doubt
from ...errors import InputError
from ...messages import listed
from ...stats.arrays import Floats
from ..tables.columns import Level
from ..tables.vectors import as_floats, as_series
from .class_columns import labels_from_names
from .labels import Labels, as_labels


@dataclass(frozen=True)
class Output:
    """One model's raw output, the argument it came from, and its columns' labels if known.

    Where the output is predicted `labels`, `values` says nothing. A fitted classifier also gives
    `own_labels`, the result of its `predict`. One with a tuned
    cut-off gives `threshold`: it predicts `threshold_label` from that probability of it upward.
    """

    name: str
    values: Floats
    columns: Labels | None = None
    own_labels: Any = None
    threshold: float | None = None
    threshold_label: Level | None = None
    doubts: tuple[Doubt, ...] = ()
    column_names: tuple[str, ...] | None = None
    labels: pd.Series[Any] | None = None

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
    names = getattr(predictions, "column_names", getattr(predictions, "columns", None))
    if values.ndim == 1 or names is None:
        return Output(name, values, columns)
    return Output(name, values, columns, column_names=tuple(map(str, names)))


def with_named_columns(output: Output, seen: Labels) -> Output:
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

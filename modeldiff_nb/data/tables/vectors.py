"""Arguments that hold one value a row."""

from __future__ import annotations

import math
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ...errors import InputError, InputTypeError
from ...stats.arrays import Floats, refuse_rows
from .polars import polars_series
from .table import as_frame, comes_from

SEVERAL = (
    "Multi-label and multi-output models are compared one label or output at a time, or by one "
    "loss a row that you pass to compare_losses."
)


def refuse_several_outcomes(y: Any) -> None:
    """Refuse a matrix of outcomes, or a list of them in each cell."""
    if y is None:
        return
    is_matrix = math.prod(getattr(y, "shape", ())[1:]) > 1
    cells = () if len(getattr(y, "shape", ())) > 1 else islice(as_pandas(y), 100)
    if is_matrix or any(is_list_like(cell) and len(cell) != 1 for cell in cells):
        raise InputError(f"y holds several labels or outputs a row. {SEVERAL}", "y")


def _fix_for_missing(name: str) -> str:
    if name == "y":
        return (
            "Drop those rows only if labels are missing at random. If flagged rows were likelier "
            "to get one, that biases recall: label a random sample of the others too, and weight "
            "each labelled row by 1 / its chance of a label. Until labels arrive, use "
            "compare_unlabeled."
        )
    return "Drop or fill those rows."


def as_pandas(values: Any) -> Any:
    """Return a Polars or Arrow table or column as pandas, and anything else as it is."""
    if comes_from(values, "polars"):
        return as_frame(values) if hasattr(values, "columns") else polars_series(values)
    return values.to_pandas() if hasattr(values, "to_pandas") else values


def as_series(name: str, values: Any) -> pd.Series[Any]:
    """Return a vector or a one-column table as a Series without missing values."""
    values = as_pandas(values)
    if not isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if array.ndim != 1 and array.shape[1:] != (1,):
            raise InputError(
                f"{name} must hold one value a row, but has shape {array.shape}.", name
            )
        values = array.ravel()
    series: pd.Series[Any] = pd.Series(values, copy=False).infer_objects()
    refuse_rows(name, series.isna().to_numpy(), "a missing value (NaN)", _fix_for_missing(name))
    return series


def as_floats(name: str, values: Any, fix: str = "Pass numbers.") -> Floats:
    """Return a copy of a vector or a matrix as finite floats. One column counts as a vector."""
    try:
        if isinstance(values, pd.Series | pd.DataFrame) and values.isna().to_numpy().any():
            values = np.where(values.isna(), np.nan, values.to_numpy(object))
        raw = np.asarray(values)
        if raw.dtype.kind in "Mmc":
            raise TypeError(f"found {raw.dtype}")
        array = raw.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputTypeError(f"{name} must hold numbers ({error}). {fix}", name) from None
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must hold one value a row, but has shape {array.shape}.", name)
    refuse_rows(name, ~np.isfinite(array), "NaN or infinity", _fix_for_missing(name))
    return array[:, 0] if array.shape[1:] == (1,) else array


def as_vector(name: str, values: Any, fix: str = "Pass numbers.") -> Floats:
    """Return one finite float a row."""
    array = as_floats(name, values, fix)
    if array.ndim != 1:
        message = f"{name} must hold one value a row, but has shape {array.shape}."
        raise InputError(f"{message} {SEVERAL}", name)
    return array


def as_weights(sample_weight: Any) -> Floats | None:
    """Return weights with a mean of 1, or None where all rows count the same."""
    if sample_weight is None:
        return None
    weights = as_vector("sample_weight", sample_weight)
    refuse_rows("sample_weight", weights < 0, "a negative value", "Weights are 0 or more.")
    if not weights.any():
        raise InputError(
            "sample_weight is zero in every row. Give some rows a positive weight.", "sample_weight"
        )
    return None if np.ptp(weights) == 0 else weights / weights.mean()

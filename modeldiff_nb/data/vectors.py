"""Arguments that hold one value a row."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..stats.arrays import Floats, refuse_rows, same_length


def check_aligned(**arguments: Any) -> None:
    """Refuse arguments that differ in length, or whose index labels are in different orders."""
    given = {name: value for name, value in arguments.items() if value is not None}
    for name, value in given.items():
        if isinstance(value, str | dict | set) or not np.iterable(value) or iter(value) is value:
            raise TypeError(
                f"{name} must hold one value a row, but is a {type(value).__name__}. "
                "Pass an array, a list or a Series."
            )
    same_length(**given)
    indexed = [(n, v.index) for n, v in given.items() if isinstance(v, pd.Series | pd.DataFrame)]
    for name, index in indexed[1:]:
        owner, reference = indexed[0]
        if index.nlevels != reference.nlevels or index.equals(reference):
            continue
        if index.isin(reference).all() and reference.isin(index).all():
            raise ValueError(
                f"{name} has the same index labels as {owner} in another order. Pass "
                f"{name}.loc[{owner}.index] to pair by label, or {name}.to_numpy() by position."
            )


def as_series(name: str, values: Any) -> pd.Series[Any]:
    """Return a vector or a one-column table as a Series without missing values."""
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if not isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if array.ndim != 1 and array.shape[1:] != (1,):
            raise ValueError(f"{name} must hold one value a row, but has shape {array.shape}.")
        values = array.ravel()
    series: pd.Series[Any] = pd.Series(values, copy=False).infer_objects()
    refuse_rows(name, series.isna().to_numpy(), "a missing value (NaN)", "Drop or fill those rows.")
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
        raise TypeError(f"{name} must hold numbers ({error}). {fix}") from None
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must hold one value a row, but has shape {array.shape}.")
    refuse_rows(name, ~np.isfinite(array), "NaN or infinity", "Drop or fill those rows.")
    return array[:, 0] if array.shape[1:] == (1,) else array


def as_vector(name: str, values: Any, fix: str = "Pass numbers.") -> Floats:
    """Return one finite float a row."""
    array = as_floats(name, values, fix)
    if array.ndim != 1:
        raise ValueError(f"{name} must hold one value a row, but has shape {array.shape}.")
    return array


def as_weights(sample_weight: Any) -> Floats | None:
    """Return weights with a mean of 1, or None where all rows count the same."""
    if sample_weight is None:
        return None
    weights = as_vector("sample_weight", sample_weight)
    refuse_rows("sample_weight", weights < 0, "a negative value", "Weights are 0 or more.")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row. Give some rows a positive weight.")
    return None if np.ptp(weights) == 0 else weights / weights.mean()

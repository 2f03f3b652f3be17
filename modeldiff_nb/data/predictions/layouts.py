"""The ways in which libraries write probabilities: beside a label, or as one vector a cell."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ..tables.vectors import as_pandas, as_series

# What H2O, Spark ML, PyCaret and ONNX call the predicted label beside the probabilities.
_LABEL_NAMES = {"predict", "prediction", "prediction_label", "predicted_label", "output_label"}
_SPARK_VECTOR = {"type", "size", "indices", "values"}
# As a CSV file holds one. A class that is named after a range, such as "[1, 5]", is none.
_WRITTEN_VECTOR = re.compile(r"\[(\s*([01]\.\d+|[\d.]+[eE]-\d+)\s*[,\]]){2,}")


def split_predictions(name: str, predictions: Any) -> tuple[Any, pd.Series[Any] | None]:
    """Return the predictions with one number a cell, and any predicted labels beside them."""
    values, labels = as_pandas(predictions), None
    if isinstance(values, pd.DataFrame) and values.shape[1] > 1:
        for column in (c for c in values.columns if str(c).casefold() in _LABEL_NAMES):
            if values[column].dtype.kind != "f" or (values[column] % 1 == 0).all():
                labels, values = as_series(name, values[column]), values.drop(columns=column)
                break
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if getattr(values, "ndim", 1) == 1 and len(values) and _is_vector(next(iter(values))):
        values = _unpacked(name, values)
    return values, labels


def _is_vector(cell: Any) -> bool:
    if isinstance(cell, str):
        return _WRITTEN_VECTOR.fullmatch(cell) is not None
    return isinstance(cell, Mapping | list | tuple | np.ndarray) or hasattr(cell, "toArray")


def _unpacked(name: str, cells: Any) -> Any:
    try:
        rows = [_numbers(cell) for cell in cells]
        return pd.DataFrame(rows) if isinstance(rows[0], Mapping) else np.array(rows)
    except (TypeError, ValueError):
        raise InputError(
            f"{name} holds vectors, but not one of the same length in every row. Give each row "
            "one probability a class.",
            name,
        ) from None


def _numbers(cell: Any) -> Any:
    if isinstance(cell, str):
        return json.loads(cell)
    if hasattr(cell, "toArray"):
        return cell.toArray()
    if not isinstance(cell, Mapping) or cell.keys() != _SPARK_VECTOR:
        return cell
    if cell["type"] == 1:
        return cell["values"]
    dense = np.zeros(int(cell["size"]))
    dense[np.asarray(cell["indices"], int)] = cell["values"]
    return dense

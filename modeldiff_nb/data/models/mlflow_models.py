"""Models that MLflow has loaded with `mlflow.pyfunc.load_model`."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..tables.table import as_frame, comes_from
from .libraries import is_a, is_booster, plain_values

# Their wrappers only call `predict`, which gives a classifier's labels.
_OPEN_FLAVOURS = {"sklearn", "xgboost", "lightgbm", "catboost", "statsmodels"}


def is_pyfunc(model: Any) -> bool:
    return is_a(model, "PyFuncModel") and comes_from(model, "mlflow")


def inner_model(pyfunc: Any) -> Any:
    """Return the model inside, or else a function that gives the wrapper's own predictions."""

    def predict(X: Any) -> Any:
        if not isinstance(X, np.ndarray):  # A signature has no type for categories.
            X = pd.DataFrame({name: plain_values(values) for name, values in as_frame(X).items()})
        values = pyfunc.predict(X)
        if isinstance(values, dict):
            return next(iter(values.values())) if len(values) == 1 else pd.DataFrame(values)
        return values

    if not _OPEN_FLAVOURS & set(pyfunc.metadata.flavors):
        return predict
    model = pyfunc.get_raw_model()
    if is_booster(model) and comes_from(model, "xgboost"):
        model = model.copy()
        model.set_attr(best_iteration=None)  # MLflow serves all of its trees.
    return model


def signature_names(pyfunc: Any) -> list[str] | None:
    """Return the columns that a model's signature asks for, if it names any."""
    schema = pyfunc.metadata.get_input_schema()
    if schema is None or schema.is_tensor_spec() or not schema.has_input_names():
        return None
    return [str(name) for name in schema.input_names()]

"""Asking a fitted model for its predictions, and recording what it was."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import narwhals.stable.v1 as nw
import numpy as np
import pandas as pd

from .labels import Labels
from .losses import REGRESSION
from .predictions import Output, read_output
from .table import listed
from .vectors import check_aligned


class Adapter(ABC):
    """A wrapper that says how to get predictions from a model."""

    model: Any
    classes: Labels | None
    description: str

    @abstractmethod
    def predictions(self, X: Any) -> Any:
        """Return values or probabilities for `X`."""

    def __repr__(self) -> str:
        return f"{model_name(self.model)}, {self.description}"


@dataclass(frozen=True)
class ModelRecord:
    """What a report keeps of a model: its name, its adapter, and its own seeds."""

    name: str
    adapter: str | None = None
    random_state: dict[str, int] = field(default_factory=dict)


def model_name(model: Any) -> str:
    """Return a function's name or a model's class name."""
    owner = getattr(model, "__self__", None)
    name = str(getattr(model, "__name__", type(model).__name__))
    return f"{type(owner).__name__}.{name}" if hasattr(model, "__func__") else name


def record_model(model: Any) -> ModelRecord:
    """Return what a report says of a model."""
    adapter = None
    if isinstance(model, Adapter):
        model, adapter = model.model, model.description
    elif not hasattr(model, "predict") and not hasattr(model, "predict_proba"):
        adapter = "as a plain function"
    settings = (
        model.get_params() if hasattr(model, "get_params") else getattr(model, "__dict__", {})
    )
    seeds = {
        name: int(value)
        for name, value in settings.items()
        if name.endswith("random_state") and isinstance(value, Integral)
    }
    return ModelRecord(model_name(model), adapter, seeds)


def model_input(model: Any, X: Any, name: str = "The model") -> Any:
    """Return the model's own copy of `X`, in the type it came in, with the columns it knows."""
    if isinstance(X, np.ndarray):
        return X.copy()
    native = None if isinstance(X, pd.DataFrame) else nw.from_native(X, pass_through=True)
    if native is not None and not isinstance(native, nw.DataFrame):
        return X
    columns = list(X.columns if native is None else native.columns)
    wanted = getattr(getattr(model, "__self__", model), "feature_names_in_", None)
    if wanted is not None:
        # LightGBM stores names with underscores for spaces, and invents names for an array.
        known = {str(c).replace(" ", "_"): c for c in columns} | {str(c): c for c in columns}
        absent = [str(column) for column in wanted if column not in known]
        if not absent:
            columns = [known[column] for column in wanted]
        elif not len(absent) == len(wanted) == len(columns):
            raise ValueError(
                f"{name} was fitted on {listed(absent)}, which X lacks. Add them to X."
            )
    return X[columns].copy() if native is None else native.select(columns).to_native()


def predict(name: str, model: Any, X: Any, task: str | None, classes: Any) -> Output:
    """Return the output of the model in the argument called `name`."""
    if isinstance(model, Adapter):
        values, own_classes = model.predictions(X), model.classes
    else:
        method = _prediction_method(name, model, task)
        values = method(model_input(model, X, name))
        own_classes = None if task == REGRESSION else getattr(model, "classes_", None)
    label = f"{name}'s output"
    check_aligned(X=X if isinstance(X, pd.DataFrame) else range(len(X)), **{label: values})
    return read_output(label, values, classes if own_classes is None else own_classes)


def _prediction_method(name: str, model: Any, task: str | None) -> Any:
    found = f"{name} ({model_name(model)})"
    if task != REGRESSION and hasattr(model, "predict_proba"):
        return model.predict_proba
    if task != REGRESSION and hasattr(model, "decision_function"):
        raise TypeError(
            f"{found} has decision_function but no predict_proba, and a margin is not a "
            "probability. Calibrate it on separate rows: CalibratedModel(model, X_cal, y_cal)."
        )
    if hasattr(model, "predict"):
        if task == REGRESSION or (task is None and not hasattr(model, "classes_")):
            return model.predict
        raise TypeError(
            f"{found} has no predict_proba. If its predict gives probabilities, pass "
            "FunctionModel(model.predict)."
        )
    if callable(model):
        return model
    wanted = "predict" if task == REGRESSION else "predict_proba or predict"
    raise TypeError(
        f"{found} has no {wanted}. Pass a fitted model; for ready predictions, "
        "call compare_predictions."
    )

"""What the models of scikit-learn, LightGBM, XGBoost, CatBoost and statsmodels know of themselves.

None of these libraries is a dependency, so a model is recognised by its class's package.
"""

from __future__ import annotations

import importlib
import json
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import softmax

from ...errors import InputError, InputTypeError
from ...messages import listed
from ..tables.table import as_frame, comes_from

# These read pandas by name and category, and other tables by position or not at all.
_PANDAS_READERS = ("lightgbm", "xgboost", "catboost", "statsmodels")

_PROBABILITY_OBJECTIVES = (
    *("binary", "multiclass", "multiclassova", "cross_entropy"),
    *("binary:logistic", "reg:logistic", "multi:softprob", "multi:softmax"),
)
_MARGIN_OBJECTIVES = ("lambdarank", "rank_xendcg", "rank:", "binary:logitraw", "binary:hinge")


def is_a(model: Any, *class_names: str) -> bool:
    """Return whether a model's class, or one that it inherits from, has one of these names."""
    return any(base.__name__ in class_names for base in type(model).__mro__)


def is_booster(model: Any) -> bool:
    """Return whether a model is LightGBM's or XGBoost's own, without a scikit-learn wrapper."""
    return is_a(model, "Booster") and comes_from(model, "lightgbm", "xgboost")


def layers(model: Any, step: Literal[0, -1]) -> Iterator[Any]:
    """Yield a model and those that it wraps, by way of a pipeline's first or last `step`."""
    yield model
    if isinstance(model, partial):
        yield from layers(model.func, step)
    elif hasattr(model, "__self__"):
        yield from layers(model.__self__, step)
    elif is_a(model, "FrozenEstimator", "FixedThresholdClassifier", "TunedThresholdClassifierCV"):
        yield from layers(vars(model).get("estimator_", model.estimator), step)
    elif "best_estimator_" in getattr(model, "__dict__", ()):
        yield from layers(model.best_estimator_, step)
    elif is_a(model, "Pipeline"):
        steps = [stage for _, stage in model.steps if stage not in (None, "passthrough")]
        yield from layers(steps[step], step)


def reads_pandas(model: Any) -> bool:
    """Return whether other kinds of table must be converted to pandas for this model."""
    return any(comes_from(layer, *_PANDAS_READERS) for layer in layers(model, 0))


def feature_names(model: Any) -> list[str] | None:
    """Return the columns that a model was fitted on, or None if they had no names."""
    for layer in layers(model, 0):
        if is_booster(layer):
            names = layer.feature_name() if comes_from(layer, "lightgbm") else layer.feature_names
        elif comes_from(layer, "catboost"):
            names = layer.feature_names_
        else:
            names = getattr(layer, "feature_names_in_", None)
        if names is not None and len(names):
            return [str(name) for name in names]
    return None


def are_placeholders(names: list[str]) -> bool:
    """Return whether these are the names that LightGBM or CatBoost gives an array's columns."""
    return all(name in (str(i), f"Column_{i}") for i, name in enumerate(names))


def class_labels(model: Any) -> Any:
    """Return a fitted classifier's classes, or None. CatBoost's regressors have an empty list."""
    classes = getattr(model, "classes_", None)
    return classes if classes is not None and len(classes) else None


def decision_threshold(model: Any) -> tuple[float, Any] | None:
    """Return a classifier's own cut-off on a probability, and its `pos_label` if it has one."""
    for layer in layers(model, -1):
        if is_a(layer, "FixedThresholdClassifier", "TunedThresholdClassifierCV"):
            if layer.response_method == "decision_function":
                return None
            tuned = is_a(layer, "TunedThresholdClassifierCV")
            threshold = layer.best_threshold_ if tuned else layer.threshold
            return 0.5 if threshold == "auto" else float(threshold), vars(layer).get("pos_label")
        if is_a(layer, "CatBoostClassifier") and len(layer.classes_) == 2:
            threshold = float(layer.get_probability_threshold())
            return None if threshold == 0.5 else (threshold, None)
    return None


def booster_objective(booster: Any) -> str:
    """Return the name of the loss that a booster was trained with."""
    if comes_from(booster, "lightgbm"):
        return str(booster.dump_model(num_iteration=1).get("objective", "custom")).split()[0]
    return str(json.loads(booster.save_config())["learner"]["objective"]["name"])


def booster_output(booster: Any) -> Literal["probability", "margin", "value"]:
    """Return what kind of number a booster predicts."""
    objective = booster_objective(booster)
    if objective in _PROBABILITY_OBJECTIVES:
        return "probability"
    return "margin" if objective.startswith(_MARGIN_OBJECTIVES) else "value"


def booster_predictions(booster: Any, X: Any) -> Any:
    """Return a booster's values or probabilities for a table with its own columns."""
    if comes_from(booster, "lightgbm"):
        return booster.predict(X)
    matrix = as_dmatrix(booster, X)
    if booster_objective(booster) == "multi:softmax":  # Its predict gives labels.
        return softmax(booster.predict(matrix, output_margin=True), axis=1)
    return booster.predict(matrix)


def as_dmatrix(booster: Any, X: Any) -> Any:
    """Return the only kind of table that an XGBoost booster's `predict` takes."""
    xgboost = importlib.import_module("xgboost")
    if not isinstance(X, pd.DataFrame):
        names, types = booster.feature_names, booster.feature_types
        return xgboost.DMatrix(X, feature_names=names, feature_types=types, enable_categorical=True)
    return xgboost.DMatrix(X, feature_names=booster.feature_names, enable_categorical=True)


def is_statsmodels_result(model: Any) -> bool:
    """Return whether a model is what a statsmodels `fit` returns."""
    return comes_from(model, "statsmodels") and hasattr(model, "model")


def statsmodels_input(results: Any, X: Any, name: str) -> Any:
    """Return the table for a formula, or else the design matrix with any constant added."""
    model, frame = results.model, as_frame(X).reset_index(drop=True)
    if getattr(model, "formula", None) is not None:
        if isinstance(X, np.ndarray) and not X.dtype.names:
            raise InputTypeError(
                f"{name} has a formula, which needs named columns. Pass a DataFrame.", name
            )
        # A formula remembers its levels, and refuses a category that lists them otherwise.
        return frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
    # Some models list further parameters, such as a dispersion, after their columns.
    width = None if model.exog is None else model.exog.shape[1]
    wanted = [str(column) for column in model.exog_names[:width]]
    features = [column for column in wanted if column not in ("const", "Intercept")]
    fitted_by_name = not isinstance(model.data.orig_exog, np.ndarray)
    if fitted_by_name and not isinstance(X, np.ndarray):
        frame = frame.rename(columns=str)
        if absent := [column for column in features if column not in frame]:
            raise InputError(
                f"{name} was fitted on {listed(absent)}, which X lacks. Add them to X.", name
            )
    elif frame.shape[1] in (len(wanted), len(features)):
        frame = frame.set_axis(wanted if frame.shape[1] == len(wanted) else features, axis=1)
    else:
        raise InputError(
            f"{name} was fitted on {len(features)} columns, and X has {frame.shape[1]}. Without "
            "names on both sides, X must hold just those columns, in their order.",
            name,
        )
    return frame.reindex(columns=wanted, fill_value=1.0).to_numpy(float, na_value=np.nan)


def statsmodels_classes(results: Any) -> list[Any] | None:
    """Return the labels of a categorical response in the model's order, which may be unsorted."""
    model = results.model
    if is_a(model, "OrderedModel"):
        return list(model.labels)
    if model.data.orig_endog is None:
        return None
    response = pd.DataFrame(model.data.orig_endog)
    if response.shape[1] == 1:
        labels = pd.Categorical(response.iloc[:, 0]).categories
        return list(labels) if is_a(model, "MNLogit") else None
    # A formula turns text or booleans into one column a label, with names such as "y[no]".
    for variable, values in getattr(model.data, "frame", {}).items():
        if str(response.columns[0]).startswith(f"{variable}["):
            by_column = {f"{variable}[{label}]": label for label in pd.Series(values).unique()}
            if set(response.columns) <= set(by_column):
                return [by_column[column] for column in response.columns]
    return None


def statsmodels_problems(results: Any) -> Iterator[str]:
    """Yield the reasons why `predict(X)` may not be on the scale of the target."""
    model = results.model
    if any(getattr(model, name, None) is not None for name in ("offset", "exposure")):
        yield "was fitted with an offset or exposure, which its predictions here leave out"
    response = str(getattr(model, "formula", "")).partition("~")[0].strip()
    if "(" in response and not response.startswith(("Q(", "C(")):
        yield f"predicts {response}, which may be on another scale than y"

"""Asking a fitted model for its predictions, and recording what it was."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputTypeError
from ...messages import option
from ...metrics.rows import REGRESSION
from ...stats.arrays import check_aligned
from ..predictions.labels import Labels, as_labels
from ..predictions.outputs import Output, read_output
from ..tables.table import as_frame, comes_from
from ..tables.vectors import as_series
from . import boosting, libraries, mlflow_models
from .inputs import model_input, own_columns
from .statsmodels_results import (
    is_statsmodels_result,
    refuse_other_scales,
    statsmodels_classes,
)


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


def is_model(value: Any) -> bool:
    """Return whether a value is meant as a model or a function, and not as ready predictions."""
    if hasattr(value, "shape"):  # A table's columns may be called anything, "predict" included.
        return False
    methods = ("predict", "predict_proba", "decision_function")
    return callable(value) or any(hasattr(value, m) for m in methods) or not np.iterable(value)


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
    elif mlflow_models.is_pyfunc(model):
        inner, adapter = mlflow_models.inner_model(model), "loaded by MLflow"
        model = inner if hasattr(inner, "predict") else model
    elif not hasattr(model, "predict") and not hasattr(model, "predict_proba"):
        adapter = "as a plain function"
    settings = (
        model.get_params() if hasattr(model, "get_params") else getattr(model, "__dict__", {})
    )
    seeds = {
        name: int(value)
        for name, value in settings.items()
        if name.endswith(("random_state", "random_seed")) and isinstance(value, Integral)
    }
    return ModelRecord(model_name(model), adapter, seeds)


def predict(
    name: str,
    model: Any,
    X: Any,
    task: str | None,
    classes: Any,
    labels_suffice: bool = False,
    scores_suffice: bool = False,
) -> Output:
    """Return the output of the model in the argument called `name`.

    Where `labels_suffice` for the metric, a classifier without probabilities gives its labels.
    Where `scores_suffice`, it gives its margins, and any other model its plain predictions.
    """
    if isinstance(model, Adapter):
        own_classes = classes if model.classes is None else model.classes
        return _output(name, X, model.predictions(X), own_classes)
    if mlflow_models.is_pyfunc(model):
        if (wanted := mlflow_models.signature_names(model)) and not isinstance(X, np.ndarray):
            X = as_frame(X)
            X = X[libraries.fitted_columns(wanted, list(X.columns), name)]
        model = mlflow_models.inner_model(model)
    if comes_from(model, "statsmodels"):
        return _statsmodels_output(name, model, X, task, classes)
    model, X = _last_step(name, model, X)
    _refuse_other_jobs(name, model, scores_suffice)
    if scores_suffice and not hasattr(model, "predict_proba"):
        known = libraries.class_labels(model)
        if known is None:
            task = REGRESSION
        elif len(known) == 2 and hasattr(model, "decision_function"):
            margins = model.decision_function(model_input(model, X, name))
            return replace(_output(name, X, margins, known), margin_of=as_labels(known)[1])
    if libraries.is_booster(model):
        values = _booster_predictions(name, model, X, task)
        return _output(name, X, _normalised(model, values), classes)
    is_classifier = libraries.class_labels(model) is not None
    if labels_suffice and is_classifier and not hasattr(model, "predict_proba"):
        labels = as_series(f"{name}'s output", np.ravel(model.predict(model_input(model, X, name))))
        return replace(_output(name, X, np.zeros(len(labels)), None), labels=labels)
    values = _prediction_method(name, model, task)(model_input(model, X, name))
    own_classes = None if task == REGRESSION else libraries.class_labels(model)
    if own_classes is None:
        return _output(name, X, values, classes)
    return _with_decisions(_output(name, X, _normalised(model, values), own_classes), model, X)


def _last_step(name: str, model: Any, X: Any) -> tuple[Any, Any]:
    """Return the boosted model that ends a pipeline or a search, with the rows as it gets them."""
    last = libraries.final_layer(model)
    if not boosting.is_boosted(last) or not type(model).__module__.startswith("sklearn."):
        return model, X
    if hasattr(model, "best_estimator_"):
        return _last_step(name, model.best_estimator_, X)
    if not libraries.is_a(model, "Pipeline"):
        return model, X
    *transformers, final = (step for _, step in model.steps if step not in (None, "passthrough"))
    X = own_columns(model, X, name)
    for transformer in transformers:
        X = transformer.transform(X)
    return _last_step(name, final, X)


def _refuse_other_jobs(name: str, model: Any, scores_suffice: bool) -> None:
    """Raise an error for a model whose numbers are no predictions of y."""
    if not hasattr(model, "predict"):  # A function's numbers are its author's word.
        return
    last = libraries.final_layer(model)
    kind = boosting.output_kind(last) if boosting.is_boosted(last) else None
    if kind == "ranking" and not scores_suffice:
        job = "a ranker, whose scores only order the rows of a query"
        fix = f"Pass 'ranking' as {option('task')}, and each row's query as {option('groups')}"
    elif kind == "hazard":
        job = "a survival model, which predicts relative hazards"
        fix = "Pass each row's loss to compare_losses"
    elif libraries.is_a(last, "OutlierMixin"):
        job = "an outlier detector, which predicts -1 for an outlier and gives no probabilities"
        fix = "Pass CalibratedModel(model, X_cal, y_cal), or the labels model.predict(X) == -1"
    elif libraries.is_a(last, "ClusterMixin", "BaseMixture"):
        job = "a clustering, whose numbers name no classes"
        fix = "Pass a function that gives the label of each row's cluster"
    else:
        return
    raise InputTypeError(f"{name} ({model_name(last)}) is {job}. {fix}.", name)


def _normalised(model: Any, values: Any) -> Any:
    """Return probabilities that sum to 1, where each class was fitted against the rest."""
    last = libraries.final_layer(model)
    if boosting.is_boosted(last) and boosting.output_kind(last) == "one against the rest":
        return values / values.sum(axis=1, keepdims=True)
    return values


def _output(name: str, X: Any, values: Any, classes: Any) -> Output:
    label = f"{name}'s output"
    check_aligned(X=X if isinstance(X, pd.DataFrame) else range(np.shape(X)[0]), **{label: values})
    return read_output(label, values, classes)


def _with_decisions(output: Output, model: Any, X: Any) -> Output:
    """Add the labels that a classifier itself predicts, and the cut-off that gives them."""
    if not hasattr(model, "predict"):
        return output
    try:
        decisions = np.asarray(model.predict(model_input(model, X))).ravel()
    except NotImplementedError:
        return output
    classes = output.columns or ()
    if len(decisions) != len(output.values) or not set(as_labels(pd.unique(decisions))) <= set(
        classes
    ):
        return output  # This predict gives scores, not labels.
    output = replace(output, own_labels=decisions)
    cut_off = libraries.decision_threshold(model)
    if cut_off is None or output.values.shape[1:] != (2,):
        return output
    # A tuned model keeps its positive class private, so take the one that explains its decisions.
    threshold, pos_label = cut_off
    for column in (0,) if pos_label == classes[0] else (1, 0):
        if np.array_equal(output.values[:, column] >= threshold, decisions == classes[column]):
            return replace(output, threshold=threshold, threshold_label=classes[column])
    return output


def _booster_predictions(name: str, booster: Any, X: Any, task: str | None) -> Any:
    kind = boosting.output_kind(booster)
    if task != REGRESSION and (kind == "margin" or (kind == "value" and task is not None)):
        raise InputTypeError(
            f"{name} was trained with the objective {boosting.objective(booster)!r}, "
            "which gives no probabilities. If it gives log-odds, pass LogitModel(model.predict); "
            "otherwise CalibratedModel(model.predict, X_cal, y_cal), or task='regression'.",
            name,
        )
    return boosting.booster_predictions(booster, own_columns(booster, X, name))


def _statsmodels_output(name: str, results: Any, X: Any, task: str | None, classes: Any) -> Output:
    if not is_statsmodels_result(results):
        raise InputTypeError(
            f"{name} ({model_name(results)}) is not fitted. Pass what its fit() returns.", name
        )
    if libraries.is_a(results.model, "TimeSeriesModel"):
        raise InputTypeError(
            f"{name} is a time series model. Pass its forecasts to compare_forecasts.", name
        )
    refuse_other_scales(results, name)
    values = np.asarray(results.predict(model_input(results, X, name)))
    own_classes = None if task == REGRESSION else statsmodels_classes(results)
    if own_classes is not None and values.ndim == 1:
        # A binomial GLM of labels gives the probability of the first: of False, or of "no".
        values = np.column_stack([values, 1 - values])
    return _output(name, X, values, classes if own_classes is None else own_classes)


def _prediction_method(name: str, model: Any, task: str | None) -> Any:
    found = f"{name} ({model_name(model)})"
    is_classifier = libraries.class_labels(model) is not None
    if task != REGRESSION and hasattr(model, "predict_proba"):
        return model.predict_proba
    if task != REGRESSION and is_classifier and comes_from(model, "catboost"):
        return partial(model.predict, prediction_type="Probability")
    if task != REGRESSION and hasattr(model, "decision_function"):
        raise InputTypeError(
            f"{found} has decision_function but no predict_proba, and a margin is not a "
            "probability. Calibrate it on separate rows: CalibratedModel(model, X_cal, y_cal). "
            "Or pass a metric of labels or of order, such as metric='accuracy' or 'roc_auc'.",
            name,
        )
    if hasattr(model, "predict"):
        if task == REGRESSION or (task is None and not is_classifier):
            is_general = comes_from(model, "catboost") and not is_classifier
            return partial(boosting.catboost_values, model) if is_general else model.predict
        raise InputTypeError(
            f"{found} has no predict_proba. If its predict gives probabilities, pass "
            "FunctionModel(model.predict).",
            name,
        )
    if callable(model):
        return model
    wanted = "predict" if task == REGRESSION else "predict_proba or predict"
    raise InputTypeError(
        f"{found} has no {wanted}. Pass a fitted model, or its predictions.",
        name,
    )

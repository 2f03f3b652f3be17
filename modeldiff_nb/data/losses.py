"""Tasks, metrics, and the loss of each row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from ..stats.arrays import Floats, real_number, refuse_rows
from .labels import Labels
from .table import listed, suggestion
from .vectors import as_floats

BINARY, MULTICLASS, REGRESSION = "binary_classification", "multiclass_classification", "regression"
TASKS = (BINARY, MULTICLASS, REGRESSION)
CUSTOM = "custom:"

Target = NDArray[Any]  # Numbers, or each row's position among the labels.
CustomLoss = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class LossSpec:
    """What turns a prediction into a loss. Binary `labels` end with the positive.

    `thresholds`, where set, gives the baseline and the candidate each its own `threshold`.
    """

    task: str
    metric: str
    threshold: float = 0.5
    epsilon: float = 1e-15
    labels: Labels | None = None
    custom: CustomLoss | None = None
    thresholds: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.task not in TASKS:
            raise ValueError(f"task {self.task!r} is unknown. {suggestion(str(self.task), TASKS)}")
        fitting = [name for name, loss in LOSSES.items() if loss.regression == self.is_regression]
        if not self.metric.startswith(CUSTOM) and _family(self.metric) not in fitting:
            raise ValueError(
                f"metric {self.metric!r} is not one for {self.task}. Choose from "
                f"{listed(fitting)}, or pass a function that returns one loss a row."
            )
        real_number("threshold", self.threshold, ends="[]")
        if self.thresholds is not None and self.task != BINARY:
            raise ValueError(f"thresholds are for two classes, but task is {self.task!r}.")
        for threshold in self.thresholds or ():
            real_number("Each of thresholds", threshold, ends="[]")
        real_number("epsilon", self.epsilon, 0, 0.5)
        if _family(self.metric) == "pinball":
            _pinball_quantile(self.metric)

    @property
    def is_regression(self) -> bool:
        return self.task == REGRESSION

    @property
    def per_model(self) -> list[LossSpec]:
        """The baseline's and the candidate's own settings."""
        thresholds = self.thresholds or (self.threshold, self.threshold)
        return [replace(self, threshold=threshold, thresholds=None) for threshold in thresholds]

    def decisions(self, predictions: Floats) -> Target:
        """Return the class that each row is called."""
        if self.task == BINARY:
            return predictions >= self.threshold
        called: Target = predictions.argmax(axis=1)
        return called

    def losses(self, name: str, y: Target, predictions: Floats) -> Floats:
        """Return each row's loss for the predictions in the argument called `name`."""
        if self.custom is not None:
            losses = np.asarray(self.custom(y.copy(), predictions.copy()))
            if losses.shape not in ((len(y),), (len(y), 1)):
                raise ValueError(
                    f"metric returned shape {losses.shape} for {len(y):,} rows. "
                    "It must return one loss a row, not their mean."
                )
            return as_floats(f"The metric's loss for {name}", losses)
        if self.metric == "poisson_deviance":
            fix = "Poisson deviance needs counts of 0 or more and predictions above 0."
            refuse_rows("y", y < 0, "a negative value", fix)
            refuse_rows(name, predictions <= 0, "a value of 0 or less", fix)
        with np.errstate(over="ignore"):
            losses = LOSSES[_family(self.metric)].of_rows(self, y, predictions)
        refuse_rows(name, ~(losses < 1e100), "a loss too large to sum", "Check those predictions.")
        return losses


def _log_loss(spec: LossSpec, y: Target, p: Floats) -> Floats:
    p = np.clip(p, spec.epsilon, 1 - spec.epsilon)
    of_truth = np.where(y, p, 1 - p) if p.ndim == 1 else p[np.arange(len(y)), y]
    return -np.log(np.maximum(of_truth, spec.epsilon / 2))  # 1 - epsilon can round to 1.


def _brier(_: LossSpec, y: Target, p: Floats) -> Floats:
    if p.ndim == 1:
        return _squared_error(_, y, p)
    squares: Floats = np.einsum("ij,ij->i", p, p) - 2 * p[np.arange(len(y)), y] + 1
    return squares


def _misclassified(spec: LossSpec, y: Target, p: Floats) -> Floats:
    return np.not_equal(spec.decisions(p), y).astype(np.float64)


def _squared_error(_: LossSpec, y: Target, p: Floats) -> Floats:
    return np.square(p - y)


def _absolute_error(_: LossSpec, y: Target, p: Floats) -> Floats:
    return np.abs(p - y)


def _poisson_deviance(_: LossSpec, y: Target, p: Floats) -> Floats:
    deviance: Floats = 2 * (xlogy(y, y / p) - y + p)
    return deviance


def _pinball(spec: LossSpec, y: Target, p: Floats) -> Floats:
    quantile = _pinball_quantile(spec.metric)
    return np.maximum(quantile * (y - p), (1 - quantile) * (p - y))


def _pinball_quantile(metric: str) -> float:
    try:
        return real_number("quantile", float(metric.partition(":")[2] or 0.5))
    except ValueError:
        raise ValueError(
            f"metric {metric!r} needs a quantile between 0 and 1, as in 'pinball:0.9'."
        ) from None


@dataclass(frozen=True)
class Loss:
    """A built-in loss: its name in a sentence, its unit in saved files, and its formula."""

    label: str
    unit: str
    regression: bool
    of_rows: Callable[[LossSpec, Target, Floats], Floats]


_SQUARED = Loss("squared error", "mean_squared_error", True, _squared_error)
_ABSOLUTE = Loss("absolute error", "mean_absolute_error", True, _absolute_error)
LOSSES = {
    "log_loss": Loss("log loss", "mean_log_loss", False, _log_loss),
    "brier": Loss("Brier score", "mean_brier_loss", False, _brier),
    "accuracy": Loss("error rate", "misclassification_rate", False, _misclassified),
    "squared_error": _SQUARED,
    "mse": _SQUARED,
    "rmse": _SQUARED,
    "absolute_error": _ABSOLUTE,
    "mae": _ABSOLUTE,
    "poisson_deviance": Loss("Poisson deviance", "mean_poisson_deviance", True, _poisson_deviance),
    "pinball": Loss("pinball loss", "mean_pinball_loss", True, _pinball),
}


def _family(metric: str) -> str:
    return "pinball" if metric.startswith("pinball:") else metric


def as_thresholds(thresholds: Any) -> tuple[float, float] | None:
    """Return the baseline's and the candidate's threshold, if the user gave any."""
    if thresholds is None:
        return None
    if np.ndim(thresholds) != 1 or len(thresholds) != 2:
        raise TypeError(
            f"thresholds must be the baseline's and the candidate's, such as (0.5, 0.06), "
            f"but is {thresholds!r}."
        )
    baseline, candidate = (real_number("Each of thresholds", t, ends="[]") for t in thresholds)
    return baseline, candidate


def metric_name(metric: object) -> str:
    """Return the name under which a metric is reported and saved."""
    if callable(metric):
        function = getattr(metric, "func", metric)
        if str(getattr(function, "__module__", "")).startswith("sklearn.metrics"):
            raise TypeError(
                f"metric is scikit-learn's {getattr(function, '__name__', 'scorer')}, which gives "
                f"one number for all rows. Pass a name ({listed(LOSSES, 20)}), or a function "
                "that returns one loss a row."
            )
        return CUSTOM + getattr(function, "__name__", type(function).__name__)
    if not isinstance(metric, str):
        raise TypeError(f"metric must be a name or a function, but is {metric!r}.")
    return metric


def is_for_regression(metric: object) -> bool | None:
    """Return whether a metric is for regression, or None if its name does not say."""
    loss = LOSSES.get(_family(metric)) if isinstance(metric, str) else None
    return None if loss is None else loss.regression


def loss_label(metric: str) -> str:
    """Return the name in a sentence of the per-row loss behind a metric."""
    if metric.startswith(CUSTOM):
        return metric.removeprefix(CUSTOM)
    label = LOSSES[_family(metric)].label
    return f"{label} at {_pinball_quantile(metric):g}" if _family(metric) == "pinball" else label


def loss_unit(metric: str) -> str:
    """Return the unit of a check on this metric, as saved files name it."""
    return "mean_custom_loss" if metric.startswith(CUSTOM) else LOSSES[_family(metric)].unit

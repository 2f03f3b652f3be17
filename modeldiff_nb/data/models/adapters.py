"""Adapters for models that are not scikit-learn classifiers or regressors."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy  # loads scipy.optimize on first use
from scipy.special import expit, log_expit, softmax

from ...errors import InputError, InputTypeError
from ...messages import listed
from ...stats.arrays import Floats, Mask, check_aligned
from ..predictions.labels import Labels, as_labels, distinct_labels, encode_labels
from ..tables.table import as_frame
from ..tables.vectors import as_floats, as_series
from .asking import Adapter, model_name
from .inputs import model_input, own_columns
from .libraries import final_layer


class FunctionModel(Adapter):
    """A function from `X` to predictions. A bare function passed to `compare` is treated alike.

    Parameters
    ----------
    function : callable
        Returns a value, a probability or a row of class probabilities for each row of `X`.
    classes : sequence, optional
        The label of each column of a matrix. The default is the sorted labels.

    Examples
    --------
    >>> model = md.FunctionModel(lambda X: 2 * X["size"])
    >>> model.predictions(pd.DataFrame({"size": [1, 3]})).tolist()
    [2, 6]
    """

    description = "as a plain function"

    def __init__(self, function: Callable[[Any], Any], classes: Sequence[Any] | None = None):
        if not callable(function):
            raise InputTypeError(
                f"function must be callable, but is a {type(function).__name__}. "
                "Pass a method such as model.predict.",
                "function",
            )
        self.model = function
        self.classes = None if classes is None else as_labels(classes)

    def predictions(self, X: Any) -> Any:
        """Call the function on a copy of `X`.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The rows to predict.

        Returns
        -------
        array-like
            Whatever the function returns.
        """
        return self.model(model_input(self.model, X))


class LogitModel(FunctionModel):
    """A function from `X` to log-odds, which are turned into probabilities.

    Use it only where the output is a logit, as a logistic model's raw score is. For any other
    margin, use `CalibratedModel`.

    Parameters
    ----------
    function : callable
        Returns one logit a row for two classes, or one column a class for the softmax.
    classes : sequence, optional
        The label of each column of a matrix. The default is the sorted labels.

    Examples
    --------
    >>> model = md.LogitModel(lambda X: X["score"])
    >>> model.predictions(pd.DataFrame({"score": [0.0, 2.0]})).round(2).tolist()
    [0.5, 0.88]
    """

    description = "with logits turned into probabilities"

    def predictions(self, X: Any) -> Floats:
        """Predict probabilities.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The rows to predict.

        Returns
        -------
        ndarray
            One column a class; or, for one logit a row and no `classes`, the positive class's.
        """
        logits = as_floats(f"The output of {model_name(self.model)}", super().predictions(X))
        if logits.ndim == 2:
            return softmax(logits, axis=1)
        return expit(logits) if self.classes is None else expit(np.outer(logits, [-1, 1]))


class CalibratedModel(Adapter):
    """A margin model, turned into probabilities on calibration rows of its own.

    With more than two classes, each is calibrated against the rest and the rows are normalised.

    Parameters
    ----------
    model : estimator or callable
        Has `decision_function`, or is a function from `X` to margins.
    X : DataFrame or 2-D array
        The calibration rows: neither those it was trained on, nor those you compare on.
    y : array-like
        Their labels, with every class among them.
    method : {"platt", "isotonic"}, default "platt"
        A sigmoid [1]_, or any monotone curve [2]_, which needs about a thousand rows.

    References
    ----------
    .. [1] Platt, J. C. (1999). Probabilistic outputs for support vector machines and comparisons to
           regularized likelihood methods. In Advances in Large Margin Classifiers. MIT Press.
    .. [2] Zadrozny, B. and Elkan, C. (2002). Transforming classifier scores into accurate
           multiclass probability estimates. Proceedings of KDD 2002, 694-699.

    Examples
    --------
    >>> _, _, X, y = md.datasets.make_example(2000)
    >>> model = md.CalibratedModel(lambda X: X.x1 - X.x2, X[:1000], y[:1000])
    >>> model.predictions(X[1000:]).shape
    (1000, 2)
    """

    def __init__(self, model: Any, X: Any, y: Any, method: Literal["platt", "isotonic"] = "platt"):
        if method not in _FITS:
            raise InputError(f"method must be 'platt' or 'isotonic', but is {method!r}.", "method")
        if not hasattr(model, "decision_function") and not callable(model):
            raise InputTypeError(
                "model must have decision_function or be a function, but is a "
                f"{model_name(model)}.",
                "model",
            )
        check_aligned(X=as_frame(X), y=y)
        series = as_series("y", y)
        seen = distinct_labels(series)
        classes: Labels = as_labels(getattr(model, "classes_", seen))
        if len(seen) < max(2, len(classes)):
            raise InputError(f"y holds only {listed(seen)}. Calibrate on rows of every class.", "y")
        self.model, self.classes = _against_the_rest(model), classes
        self.description = f"calibrated by {method} scaling on {len(series):,} separate rows"
        self._rows = _row_hashes(own_columns(model, X))
        target, margins = encode_labels(series, classes), self._margins(X)
        calibrated = [1] if len(classes) == 2 else range(len(classes))
        if margins.shape[1] != len(calibrated):
            raise InputError(
                f"model gives {margins.shape[1]} margins a row for {len(classes)} classes. "
                "It must give one for two classes, and otherwise one a class.",
                "model",
            )
        self._curves = [
            _FITS[method](m, target == k) for k, m in zip(calibrated, margins.T, strict=True)
        ]

    def predictions(self, X: Any) -> Floats:
        """Predict calibrated probabilities.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The rows to predict, which must not be the calibration rows.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The columns follow `classes`.
        """
        self._refuse_calibration_rows(X)
        columns = [curve(m) for curve, m in zip(self._curves, self._margins(X).T, strict=True)]
        if len(columns) == 1:
            return np.column_stack([1 - columns[0], columns[0]])
        against_rest = np.column_stack(columns) + np.finfo(float).tiny
        normalised: Floats = against_rest / against_rest.sum(axis=1, keepdims=True)
        return normalised

    def _margins(self, X: Any) -> Floats:
        margins = getattr(self.model, "decision_function", self.model)(model_input(self.model, X))
        return as_floats("The model's margin", margins).reshape(len(margins), -1)

    def _refuse_calibration_rows(self, X: Any) -> None:
        rows = _row_hashes(own_columns(self.model, X))
        # Only rows that occur once count: coarse features repeat across any two samples.
        once, ours = (hashes.drop_duplicates(keep=False) for hashes in (rows, self._rows))
        shared = int(once.isin(ours).sum())
        if np.array_equal(rows, self._rows) or shared > 0.2 * min(len(rows), len(self._rows)):
            raise InputError(
                "X holds rows that CalibratedModel was calibrated on, which would flatter it. "
                "Calibrate on separate rows.",
                "X",
            )


def _against_the_rest(model: Any) -> Any:
    """Return a model whose margins are one a class, where an SVC's were one a pair of classes."""
    if getattr(final_layer(model), "decision_function_shape", None) == "ovo":
        model = copy.deepcopy(model)
        final_layer(model).decision_function_shape = "ovr"
    return model


def _row_hashes(X: Any) -> pd.Series[int]:
    return pd.util.hash_pandas_object(as_frame(X), index=False)


def _platt(margins: Floats, positive: Mask) -> Callable[[Floats], Floats]:
    # Platt (1999): targets just short of 0 and 1 keep the fit finite on separable rows.
    target = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
    centre, scale = margins.mean(), margins.std() or 1.0
    standard = (margins - centre) / scale

    def loss(line: Floats) -> tuple[float, Floats]:
        logits = line[0] * standard + line[1]
        residual = expit(logits) - target
        value = -np.mean(target * log_expit(logits) + (1 - target) * log_expit(-logits))
        return float(value), np.array([np.mean(residual * standard), residual.mean()])

    slope, intercept = scipy.optimize.minimize(
        loss, np.zeros(2), jac=True, method="BFGS", tol=1e-8
    ).x
    return lambda new: expit(slope * (new - centre) / scale + intercept)


def _isotonic(margins: Floats, positive: Mask) -> Callable[[Floats], Floats]:
    distinct, which, counts = np.unique(margins, return_inverse=True, return_counts=True)
    shares = np.bincount(which, positive) / counts
    # An outlier detector's margin falls as the outliers get likelier.
    rises = bool(np.cov(which, positive)[0, 1] >= 0)
    rates = scipy.optimize.isotonic_regression(shares, weights=counts, increasing=rises).x
    return lambda new: np.interp(new, distinct, rates)


_FITS = {"platt": _platt, "isotonic": _isotonic}

"""What a statsmodels `fit` returns: its design matrix, its classes and its limits."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, InputTypeError
from ..tables.table import as_frame, comes_from
from .libraries import fitted_columns, is_a, plain_values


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
        return pd.DataFrame({column: plain_values(values) for column, values in frame.items()})
    wanted = _design_names(results, name)
    features = [column for column in wanted if column not in ("const", "Intercept")]
    fitted_by_name = is_a(model.data, "PandasData") and not isinstance(
        model.data.orig_exog, np.ndarray
    )
    if not fitted_by_name or isinstance(X, np.ndarray):
        frame = frame.set_axis(range(frame.shape[1]), axis=1)
        features = wanted if frame.shape[1] == len(wanted) else features
    frame = frame[fitted_columns(features, list(frame.columns), name)].set_axis(features, axis=1)
    return frame.reindex(columns=wanted, fill_value=1.0).to_numpy(float, na_value=np.nan)


def _design_names(results: Any, name: str) -> list[str]:
    model = results.model
    # Some models list further parameters, such as a dispersion, after their columns.
    if model.exog is not None:
        return [str(column) for column in model.exog_names[: model.exog.shape[1]]]
    width = len(results.params) - getattr(model, "k_extra", 0)
    if model.exog_names is not None:
        return [str(column) for column in model.exog_names[:width]]
    if is_a(model.data, "PandasData"):
        raise InputError(
            f"{name} lost the names of its columns in remove_data(). Pass a function that gives "
            "it those columns in their order, such as lambda X: model.predict(add_constant(X)).",
            name,
        )
    return ["const" if i == model.data.const_idx else f"x{i}" for i in range(width)]


def statsmodels_classes(results: Any) -> list[Any] | None:
    """Return the labels of a categorical response in the model's order, which may be unsorted."""
    model = results.model
    if is_a(model, "OrderedModel"):
        return list(model.labels)
    if model.data.orig_endog is None:  # After remove_data(), only the labels' text is left.
        texts = pd.Series(list(getattr(model, "_ynames_map", {}).values()), dtype=str)
        return texts.tolist() if pd.to_numeric(texts, errors="coerce").isna().any() else None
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


def refuse_other_scales(results: Any, name: str) -> None:
    """Raise an error if `predict(X)` may not be on the scale of the target."""
    model = results.model
    if any(getattr(model, term, None) is not None for term in ("offset", "exposure")):
        raise InputError(
            f"{name} was fitted with an offset or exposure, which X alone does not give. Pass a "
            "function such as lambda X: model.predict(X, exposure=X['years']).",
            name,
        )
    response = str(getattr(model, "formula", "")).partition("~")[0].strip()
    if "(" in response and not response.startswith(("Q(", "C(")):
        raise InputError(
            f"{name} predicts {response}. If y is on that scale, pass model.predict; otherwise a "
            "function that turns its predictions back.",
            name,
        )

"""LightGBM, XGBoost and CatBoost: what their numbers mean, and which columns are categories."""

from __future__ import annotations

import importlib
import json
from typing import Any

import numpy as np
import pandas as pd
import scipy  # loads scipy.optimize on first use
from pandas.api.types import is_string_dtype
from scipy.special import softmax

from ...errors import InputError
from ..tables.table import comes_from
from .libraries import is_a, is_booster, plain_values

# The starts of the objectives' names, by what a model that was trained with one predicts.
_OUTPUTS = {
    "ranking": ("lambdarank", "rank_xendcg", "rank:"),
    "hazard": ("survival:cox", "Cox"),
    "margin": ("binary:logitraw", "binary:hinge", "cross_entropy_lambda"),
    "one against the rest": ("multiclassova", "MultiClassOneVsAll"),
    "probability": ("binary", "multiclass", "cross_entropy", "reg:logistic", "multi:"),
    "logarithm": ("Poisson", "Tweedie", "LogLinQuantile", "SurvivalAft"),
}


def is_boosted(model: Any) -> bool:
    """Return whether a model is of one of these libraries, with or without their wrappers."""
    return is_booster(model) or is_a(model, "LGBMModel", "XGBModel", "CatBoost")


def _booster(model: Any) -> Any:
    if is_booster(model):
        return model
    return model.booster_ if comes_from(model, "lightgbm") else model.get_booster()


def objective(model: Any) -> str:
    """Return the name of the loss that a model was trained with."""
    if comes_from(model, "catboost"):
        return str(model.get_all_params().get("loss_function", "custom"))
    booster = _booster(model)
    if comes_from(model, "lightgbm"):
        return str(booster.dump_model(num_iteration=1).get("objective", "custom")).split()[0]
    return str(json.loads(booster.save_config())["learner"]["objective"]["name"])


def output_kind(model: Any) -> str:
    """Return what a model predicts: a key of `_OUTPUTS`, or "value"."""
    name = objective(model)
    if is_a(model, "LGBMRanker", "XGBRanker", "CatBoostRanker") or (
        comes_from(model, "catboost")
        and importlib.import_module("catboost.core").is_ranking_metric(name)
    ):
        return "ranking"
    return next((kind for kind, starts in _OUTPUTS.items() if name.startswith(starts)), "value")


def booster_predictions(booster: Any, X: Any) -> Any:
    """Return a booster's values or probabilities, at its best iteration if it stopped early."""
    if comes_from(booster, "lightgbm"):
        return booster.predict(X)
    best = booster.attr("best_iteration")
    kind = json.loads(booster.save_config())["learner"]["gradient_booster"]["name"]
    trees = (0, 0) if best is None or kind == "gblinear" else (0, int(best) + 1)
    gives_labels = objective(booster) == "multi:softmax"
    values = booster.predict(
        as_dmatrix(booster, X), output_margin=gives_labels, iteration_range=trees
    )
    return softmax(values, axis=1) if gives_labels else values


def catboost_values(model: Any, X: Any) -> Any:
    """Return a CatBoost regressor's predictions on the scale of its target."""
    if is_a(model, "CatBoostRanker"):
        return model.predict(X)
    scale = "Exponent" if output_kind(model) == "logarithm" else "RawFormulaVal"
    values = model.predict(X, prediction_type=scale)
    return values[:, 0] if objective(model) == "RMSEWithUncertainty" else values


def as_dmatrix(booster: Any, X: Any) -> Any:
    """Return the only kind of table that an XGBoost booster's `predict` takes."""
    names, types = booster.feature_names, booster.feature_types
    if isinstance(X, pd.DataFrame) and any(dtype == "category" for dtype in X.dtypes):
        types = None
    return importlib.import_module("xgboost").DMatrix(
        X, feature_names=names, feature_types=types, enable_categorical=True
    )


def as_fitted(model: Any, frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return a model's columns as categories where it was fitted on those, and else as numbers.

    These libraries read a category by its position among the levels, and a number as it is.
    """
    if comes_from(model, "catboost"):
        categories, as_given = [], model.get_cat_feature_indices()
        as_given += model.get_text_feature_indices() + model.get_embedding_feature_indices()
    elif comes_from(model, "lightgbm"):
        categories, as_given = _lightgbm_categories(_booster(model), frame), []
    else:
        categories, as_given = _xgboost_categories(_booster(model), frame), []
    for position, (column, values) in enumerate(list(frame.items())):
        if position in categories:
            frame[column] = values.astype("category")
        elif position not in as_given and _holds_levels(values):
            try:
                frame[column] = pd.to_numeric(plain_values(values))
            except (TypeError, ValueError):
                raise InputError(
                    f"{name} was fitted on numbers in {column!r}, where X holds values such as "
                    f"{values.dropna().iloc[0]!r}. Give X the numbers that it was fitted on, or "
                    "pass its predictions.",
                    name,
                ) from None
    return frame


def _holds_levels(values: pd.Series[Any]) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype) or is_string_dtype(values.dtype)


def _xgboost_categories(booster: Any, frame: pd.DataFrame) -> list[int]:
    declared = [i for i, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    if declared and _knows_levels(booster):
        return declared
    # Without stored levels, numbers are the codes themselves, as they are in any array.
    of_frame = booster.feature_names is not None
    return [i for i in declared if of_frame and _holds_levels(frame.iloc[:, i])]


def _knows_levels(booster: Any) -> bool:
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    return bool(model.get("gbtree", model)["model"].get("cats", {}).get("enc"))


def _lightgbm_categories(booster: Any, frame: pd.DataFrame) -> list[int]:
    """LightGBM keeps each category's levels but not its column, so find the best match of each."""
    if not (kept := booster.pandas_categorical):
        return []
    described = booster.dump_model(num_iteration=1)
    fit = np.zeros((len(kept), frame.shape[1]))
    for position, (_, values) in enumerate(frame.items()):
        # A column that was constant is not described.
        seen = described["feature_infos"].get(described["feature_names"][position], {})
        for row, levels in enumerate(kept):
            if seen.get("min_value", 0) >= -1 and seen.get("max_value", 0) < len(levels):
                known = values.dropna().isin(levels)
                evidence = known.sum() / max(len(known), 1), bool(seen.get("values"))
                fit[row, position] = 1 + 2 * sum(evidence) + _holds_levels(values)
    return list(scipy.optimize.linear_sum_assignment(fit, maximize=True)[1])

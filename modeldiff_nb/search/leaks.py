"""Columns that repeat the outcome, or a model's prediction or error, under another name.

Rows chosen by one model's error favour the other model, even if the two are equally good.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.predictions.scored import Scored
from ..data.tables.columns import Column
from ..data.tables.horizons import CUTOFFS
from ..data.tables.table import TRUE_CLASS
from ..metrics.rows import HOLD_FIGURES, MODELS, REGRESSION
from ..stats.arrays import GLANCED_ROWS, Ints, thinned

_GLANCE = 64  # Nearly every pair differs at a glance, which is quick.
_DECIMALS = 6  # Rounding to more is within the precision of float32.
# Another forecast follows these two, and lies within so many of their median errors.
_FORECAST_CORRELATION, _FORECAST_ERRORS = 0.9, 5
_QUANTILE_NAME = re.compile(r"(q0\.|-(lo|hi)-)[\d.]+$")


def leaks(scored: Scored, columns: Iterable[Column], rows: Ints) -> dict[str, str]:
    """Return what each such column repeats, as judged on these rows."""
    found, suspects = {}, [c for c in columns if c.name != TRUE_CLASS]
    forecasts = _other_forecasts(scored, suspects, thinned(rows))
    for size in (_GLANCE, GLANCED_ROWS):
        chosen = thinned(rows, size)
        figures = list(_figures(scored, chosen)) if suspects else []
        found = {
            column.name: what
            for column in suspects
            for what in _repeated(column.take(chosen), figures, is_final=size > _GLANCE)
        }
        suspects = [column for column in suspects if column.name in found]
    return forecasts | found


def _other_forecasts(scored: Scored, columns: Iterable[Column], rows: Ints) -> dict[str, str]:
    """Return the other models and levels in a table of forecasts, which share their errors."""
    are_forecasts = scored.pair.baseline.quantiles or CUTOFFS[0] in scored.table
    if not (are_forecasts and scored.pair.labelled and scored.spec.task == REGRESSION):
        return {}
    own = pd.Series(scored.baseline[rows] + scored.candidate[rows]) / 2
    reach, ranks = _FORECAST_ERRORS * (own - scored.y[rows]).abs().median(), own.rank()

    def follows(values: pd.Series[Any]) -> bool:
        if not (values - own).abs().median() <= reach or min(values.nunique(), own.nunique()) < 3:
            return False
        return bool(values.rank().corr(ranks) > _FORECAST_CORRELATION)

    numbers = ((c.name, pd.Series(c.values[rows])) for c in columns if c.kind == "number")
    return {
        name: "another forecast"
        for name, values in numbers
        if _QUANTILE_NAME.search(name) or follows(values)
    }


def _figures(scored: Scored, rows: Ints) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the per-row figures that people keep beside predictions. Labels are not floats."""
    pair, is_regression = scored.pair.take(rows), scored.spec.is_regression
    has_outcomes = pair.labelled and scored.spec.task not in HOLD_FIGURES
    if has_outcomes:
        yield "the outcome", pair.y
    losses = scored.baseline_loss.take(rows), scored.candidate_loss.take(rows)
    for role, model, loss in zip(MODELS, pair.models, losses, strict=True):
        prediction, error = f"the {role}'s prediction", f"the {role}'s error"
        for values in np.vstack([each.T for each in model.outputs]):
            yield prediction, values
        if not is_regression:
            yield prediction, model.predicted_labels
        if not has_outcomes:
            continue
        yield error, loss
        if not is_regression:
            yield error, model.predicted_labels == pair.y
        if model.predictions.ndim == 1:
            gap = model.predictions - pair.y
            yield from ((error, values) for values in (gap, -gap, np.abs(gap), gap**2))
    if has_outcomes:
        for delta in (losses[1] - losses[0], losses[0] - losses[1]):
            yield "the difference in error", delta


def _repeated(column: Column, figures: list[tuple[str, NDArray[Any]]], is_final: bool) -> list[str]:
    """Return the name of the first figure that a column repeats, if any."""
    if column.kind not in ("number", "category") or column.missing.any():
        return []
    values = column.values.astype(np.float64)
    distinct = len(np.unique(values))
    if is_final and distinct < 2:
        return []
    steps = (10.0**-d for d in range(_DECIMALS) if np.allclose(values.round(d), values, 1e-7, 0))
    tolerance = next(steps, 10.0**-_DECIMALS) / 2 + 1e-6 * np.abs(values)
    for what, figure in figures:
        if figure.dtype.kind != "f":  # Labels can be spelled in any way.
            same = distinct == len(np.unique(figure)) and (
                distinct == len(np.unique(values + 1j * figure))
            )
        else:  # A flag can equal an error only by being its cause.
            same = column.kind == "number" and (distinct > 2 or not is_final)
            same = same and bool((np.abs(values - figure) <= tolerance).all())
        if same:
            return [what]
    return []

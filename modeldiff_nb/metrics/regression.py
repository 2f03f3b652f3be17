"""A regressor's metrics."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np
from scipy.special import xlogy

from ..stats.arrays import Floats, real_number, refuse_rows
from .base import Metric, TableMetric
from .estimation import MetricComparison, Plan, UnitTotals, paired_statistics
from .losses import MeanLoss
from .rows import REGRESSION, ModelRows

_REGRESSION = (REGRESSION,)


@dataclass(frozen=True, kw_only=True)
class RootMeanSquaredError(MeanLoss):
    """Slices and checks work on squared errors, whose means add up; views take the root."""

    is_root: ClassVar[bool] = True

    def plan(self, totals: UnitTotals) -> Plan:
        def root(errors: Floats, weight: Floats) -> Floats:
            return np.sqrt(errors / weight)

        before, after = ([tally.sums, tally.weights] for tally in totals.tallies(self)[:2])
        return Plan(*paired_statistics(root, before, after, totals.rows))

    def as_loss(self, table: Mapping[str, MetricComparison]) -> MetricComparison:
        # Either difference is zero exactly where the other is, so one test serves both.
        return replace(table[self.name], test=table[MSE.name].test)


@dataclass(frozen=True, kw_only=True)
class RSquared(TableMetric):
    def plan(self, totals: UnitTotals) -> Plan:
        def explained(errors: Floats, weight: Floats, first: Floats, second: Floats) -> Floats:
            return 1 - errors / (second - first**2 / weight)

        y = totals.pair.y
        centred = y - y[0] - np.mean(y - y[0])  # Exactly zero where y is constant.
        moments = [totals.sums(centred), totals.sums(centred**2)]
        before, after = ([t.sums, t.weights, *moments] for t in totals.tallies(MSE)[:2])
        statistics = paired_statistics(explained, before, after, totals.rows, "y is constant")
        return Plan(*statistics, (-math.inf, 1))


@dataclass(frozen=True, kw_only=True)
class Pinball(MeanLoss):
    def with_parameters(self, text: str) -> Metric:
        try:
            quantile = real_number("quantile", float(text or 0.5))
        except ValueError:
            raise ValueError(
                f"metric 'pinball:{text}' needs a quantile between 0 and 1, as in 'pinball:0.9'."
            ) from None
        label, losses = f"pinball loss at {quantile:g}", partial(_pinball, quantile=quantile)
        return replace(
            self, name=f"pinball:{text}", label=label, loss_label=label, row_losses=losses
        )


def _absolute_error(model: ModelRows) -> Floats:
    return np.abs(model.predictions - model.y)


def _squared_error(model: ModelRows) -> Floats:
    return np.square(model.predictions - model.y)


def _poisson_deviance(model: ModelRows) -> Floats:
    y, mean = model.y, model.predictions
    fix = "Poisson deviance needs counts of 0 or more and predictions above 0."
    refuse_rows("y", y < 0, "a negative value", fix)
    refuse_rows(model.name, mean <= 0, "a value of 0 or less", fix)
    deviance: Floats = 2 * (xlogy(y, y / mean) - y + mean)
    return deviance


def _pinball(model: ModelRows, quantile: float = 0.5) -> Floats:
    shortfall = model.y - model.predictions
    return np.maximum(quantile * shortfall, (quantile - 1) * shortfall)


MAE = MeanLoss(
    name="mae",
    aliases=("absolute_error",),
    label="MAE",
    loss_label="absolute error",
    unit="mean_absolute_error",
    tasks=_REGRESSION,
    listed_for=_REGRESSION,
    row_losses=_absolute_error,
)
MSE = MeanLoss(
    name="mse",
    aliases=("squared_error",),
    label="MSE",
    loss_label="squared error",
    unit="mean_squared_error",
    tasks=_REGRESSION,
    listed_for=_REGRESSION,
    row_losses=_squared_error,
)
METRICS = (
    MAE,
    MSE,
    RootMeanSquaredError(
        name="rmse",
        label="RMSE",
        loss_label=MSE.loss_label,
        unit=MSE.unit,
        tasks=_REGRESSION,
        listed_for=_REGRESSION,
        row_losses=_squared_error,
    ),
    RSquared(
        name="r2", label="R²", tasks=_REGRESSION, listed_for=_REGRESSION, greater_is_better=True
    ),
    MeanLoss(
        name="poisson_deviance",
        label="Poisson deviance",
        loss_label="Poisson deviance",
        unit="mean_poisson_deviance",
        tasks=_REGRESSION,
        row_losses=_poisson_deviance,
    ),
    Pinball(
        name="pinball",
        label="pinball loss at 0.5",
        loss_label="pinball loss at 0.5",
        unit="mean_pinball_loss",
        tasks=_REGRESSION,
        row_losses=_pinball,
    ),
)

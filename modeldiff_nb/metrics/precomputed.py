"""Figures that were computed elsewhere, one a row."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar

from ..stats.arrays import Floats
from .losses import MeanLoss
from .rows import PRECOMPUTED, ModelRows


@dataclass(frozen=True, kw_only=True)
class GivenFigure(MeanLoss):
    tasks: tuple[str, ...] = (PRECOMPUTED,)
    needs_outcomes: bool = False
    limits: ClassVar[tuple[float, float]] = (-math.inf, math.inf)


def _given_loss(model: ModelRows) -> Floats:
    return model.predictions


def _given_score(model: ModelRows) -> Floats:
    return 1 - model.predictions


GIVEN_LOSS = GivenFigure(
    name="loss", label="loss", loss_label="loss", unit="mean_loss", row_losses=_given_loss
)
GIVEN_SCORE = GivenFigure(
    name="score",
    label="score",
    loss_label="1 − score",
    unit="one_minus_mean_score",
    greater_is_better=True,
    row_losses=_given_score,
)
METRICS = (GIVEN_LOSS, GIVEN_SCORE)

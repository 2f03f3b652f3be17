"""How far the candidate's predictions moved from the baseline's. These need no outcomes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..errors import InputError
from ..stats.arrays import Floats
from .base import Metric
from .columns import Columns, PairedColumns
from .rows import CLASSIFICATION, TASKS, ModelRows, PairedRows


@dataclass(frozen=True, kw_only=True)
class Movement(Metric):
    """The mean `distance` from the baseline, whose own distance is zero."""

    distance: Callable[[ModelRows, ModelRows], Floats]
    needs_outcomes: bool = False
    additive: ClassVar[bool] = True
    is_movement: ClassVar[bool] = True

    def columns(self, model: ModelRows, weights: Floats | None) -> Columns:
        raise InputError(
            f"metric {self.name!r} compares two models, and has no figure for one.", "metric"
        )

    def paired_columns(self, pair: PairedRows) -> PairedColumns:
        distances = self.distance(*pair.models)
        return PairedColumns(np.zeros_like(distances), distances)


def _shift(baseline: ModelRows, candidate: ModelRows) -> Floats:
    """With several classes, this is the probability that moved between them (total variation)."""
    moves = np.abs(candidate.predictions - baseline.predictions)
    return moves if moves.ndim == 1 else moves.sum(axis=1) / 2


def _flipped(baseline: ModelRows, candidate: ModelRows) -> Floats:
    return np.not_equal(baseline.predicted_labels, candidate.predicted_labels).astype(np.float64)


PREDICTION_SHIFT = Movement(
    name="prediction_shift",
    label="prediction shift",
    loss_label="prediction shift",
    unit="mean_absolute_prediction_shift",
    tasks=TASKS,
    needs_probabilities=True,
    distance=_shift,
)
FLIP_RATE = Movement(
    name="flip_rate",
    label="flip rate",
    loss_label="flip rate",
    unit="flip_rate",
    tasks=CLASSIFICATION,
    is_rate=True,
    uses_threshold=True,
    distance=_flipped,
)
METRICS = (PREDICTION_SHIFT, FLIP_RATE)

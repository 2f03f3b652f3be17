"""Scores of how well a classifier orders its rows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..stats.arrays import Floats
from ..stats.auc import auc_caution, delong_from_gaps, placements, resampled_aucs
from ..stats.estimate import Estimate, without_interval
from ..stats.resampling import FEW_UNITS, Statistic
from .base import TableMetric
from .estimation import Plan, UnitTotals
from .rows import BINARY, weighted


@dataclass(frozen=True, kw_only=True)
class RocAuc(TableMetric):
    def plan(self, totals: UnitTotals) -> Plan:
        pair, confidence = totals.pair, totals.resampler.confidence
        positive = pair.y == 1
        if not totals.confusion.any(axis=(1, 2, 3)).all():
            nothing = without_interval(None, confidence, totals.rows, "y holds one class only")
            return Plan(nothing, nothing, nothing)
        placed = [placements(positive, model.predictions, pair.weights) for model in pair.models]
        aucs = [float(np.average(p, weights=weighted(positive, pair.weights))) for p in placed]
        estimates = _auc_estimates(totals, placed, aucs)
        before, after, *gap = (
            replace(estimate, caution=auc_caution(positive, auc) or estimate.caution)
            for estimate, auc in zip(estimates, (*aucs, 0.5), strict=False)
        )
        if not totals.is_simple_sample:
            return Plan(before, after, gap[0], (0, 1))
        test = delong_from_gaps(positive, placed[1] - placed[0], confidence)
        return Plan(before, after, test.effect, (0, 1), test)


def _auc_estimates(totals: UnitTotals, placed: list[Floats], aucs: list[float]) -> list[Estimate]:
    """Return each model's AUC and, unless rows are resampled one by one, their difference."""
    pair, resampler, rows = totals.pair, totals.resampler, totals.rows
    if totals.is_simple_sample and not resampler.units.bucketed and rows >= FEW_UNITS:
        costly = totals.costly_resampler
        return [
            costly.percentile(auc, resampled_aucs(pair.y == 1, m.predictions, costly.draws()), rows)
            for auc, m in zip(aucs, pair.models, strict=True)
        ]
    class_weights = totals.confusion.sum(axis=(1, 2))
    first, second = (totals.by_class(pair.y, 2, values) for values in placed)
    statistics = [
        _first_order_auc(sums, auc, class_weights, rows)
        for sums, auc in zip(
            (first, second, second - first), (*aucs, aucs[1] - aucs[0]), strict=True
        )
    ]
    return [
        replace(e, method=f"{e.method}, of DeLong's placement values") if e.low is not None else e
        for e in resampler.statistics(statistics)
    ]


def _first_order_auc(sums: Floats, auc: float, class_weights: Floats, rows: int) -> Statistic:
    """To first order, a resample's AUC moves by the sum of what each class's mean moves."""

    def resampled(low: Floats, high: Floats, negatives: Floats, positives: Floats) -> Floats:
        return high / positives + low / negatives - auc

    return Statistic(resampled, [*sums, *class_weights], rows)


METRICS = (
    RocAuc(
        name="roc_auc",
        label="ROC AUC",
        tasks=(BINARY,),
        listed_for=(BINARY,),
        greater_is_better=True,
    ),
)

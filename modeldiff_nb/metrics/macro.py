"""Scores that average over the classes, so that a rare class counts as much as a common one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..stats.arrays import Floats
from .base import TableMetric
from .estimation import Plan, UnitTotals, paired_statistics
from .rows import MULTICLASS

_MANY_CLASSES = 10  # Beyond this, a resample is costly.


@dataclass(frozen=True, kw_only=True)
class MacroAverage(TableMetric):
    """The mean, over the classes that occur or are predicted, of hits over a mix of two totals.

    `predicted_share` is the weight of the rows predicted as the class, against those that are it:
    1 gives precision, 0 recall and 0.5 F1.
    """

    predicted_share: float

    def from_totals(self, *totals: Floats) -> Floats:
        hits, predicted, actual = np.split(np.array(totals), 3)
        mix = self.predicted_share * predicted + (1 - self.predicted_share) * actual
        scores = hits / np.where(mix > 0, mix, 1)
        mean: Floats = scores.sum(axis=0) / (predicted + actual > 0).sum(axis=0)
        return mean

    def plan(self, totals: UnitTotals) -> Plan:
        y, classes = totals.pair.y, totals.pair.baseline.class_count
        actual = totals.by_class(y, classes)
        before, after = (
            [
                *totals.by_class(labels, classes, labels == y),
                *totals.by_class(labels, classes),
                *actual,
            ]
            for labels in (model.predicted_labels for model in totals.pair.models)
        )
        resampler = totals.costly_resampler if classes > _MANY_CLASSES else totals.resampler
        first, second, gap = (
            resampler.statistics([statistic])[0]
            for statistic in paired_statistics(self.from_totals, before, after, totals.rows)
        )
        return Plan(first, second, gap, (0, 1))


METRICS = tuple(
    MacroAverage(
        name=f"macro_{label.lower()}",
        label=f"macro {label}",
        tasks=(MULTICLASS,),
        listed_for=(MULTICLASS,),
        greater_is_better=True,
        predicted_share=share,
    )
    for label, share in {"precision": 1, "recall": 0, "F1": 0.5}.items()
)

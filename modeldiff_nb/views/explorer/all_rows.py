"""What the explorer learns from both sides of the split: a column by level, and the curves."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...checks.check import DEFAULT_MIN_SAMPLES, SavedCheck
from ...errors import InputError
from ...exploration import curves
from ...exploration.breakdown import breakdown
from ...inference.sample import Sample
from ...metrics.catalog import find_metric
from ...stats.estimate import transformed
from ..formats.text import printable
from . import payload
from .figures import pack_difference, pack_interval, pack_metric
from .packing import key_of
from .subject import Subject
from .typed import editable

_PAGE_LEVELS = 12


@dataclass(frozen=True)
class AllRows:
    subject: Subject
    _levels: dict[tuple[str, str], list[payload.Level]] = field(default_factory=dict, init=False)

    def breakdown(self, question: payload.BreakdownQuestion) -> payload.Breakdown:
        metric, search = find_metric(question.metric), question.search.lower()
        levels = self._levels_of(question.feature, question.metric)
        found = [level for level in levels if search in level.label.lower()]
        if question.order == "rows":
            found.sort(key=lambda level: -level.rows)
        elif question.order == "worst":
            sign = 1 if metric.greater_is_better else -1
            found.sort(key=lambda v: (v.change.value is None, sign * (v.change.value or 0)))
        found.sort(key=lambda level: level.label.lower() != search)
        pages = math.ceil(len(found) / _PAGE_LEVELS)
        page = max(0, min(question.page, pages - 1))
        return payload.Breakdown(
            feature=question.feature,
            metric=pack_metric(metric),
            matching=len(found),
            page=page,
            pages=pages,
            levels=found[page * _PAGE_LEVELS :][:_PAGE_LEVELS],
            checkable={v.id: v.key for v in found if v.rows >= DEFAULT_MIN_SAMPLES},
        )

    @cached_property
    def curves(self) -> payload.Curves:
        scored = self._whole.scored
        if lack := curves.why_no_calibration(scored):
            raise InputError(f"The curves need {lack}.")
        models = () if curves.why_no_thresholds(scored) else scored.pair.models
        operating = [curves.operating_curve(model, scored.weights) for model in models]
        prices = curves.prices_of(self.subject.metric)
        return payload.Curves(
            operating=[
                payload.OperatingCurve(
                    c.thresholds.tolist(),
                    c.true_positives.tolist(),
                    c.false_positives.tolist(),
                    c.own,
                )
                for c in operating
            ],
            false_positive_cost=prices.false_positive,
            false_negative_cost=prices.false_negative,
            reliability=[
                [
                    payload.ReliabilityBin(b.predicted, pack_interval(b.observed), b.observed.n)
                    for b in curve
                ]
                for curve in curves.reliability_curves(self._whole)
            ],
        )

    @cached_property
    def _whole(self) -> Sample:
        return self.subject.describer_under(self.subject.metric).sample.whole()

    def _levels_of(self, feature: str, name: str) -> list[payload.Level]:
        if (feature, name) not in self._levels:
            sample = replace(self._whole, scored=self.subject.describer_under(name).sample.scored)
            metric, levels = sample.scored.metric, []
            for stratum, before, after, harm in breakdown(sample, feature):
                change = transformed(harm, lambda v: 0.0 - v) if metric.greater_is_better else harm
                check = SavedCheck(conditions=stratum.conditions, metric=self.subject.other(name))
                levels.append(
                    payload.Level(
                        id=check.id,
                        key=key_of(check.conditions),
                        label=printable(editable(stratum.label)),
                        rows=len(stratum.rows),
                        share=len(stratum.rows) / len(sample),
                        change=pack_difference(before, after, change, metric),
                    )
                )
            self._levels[feature, name] = levels
        return self._levels[feature, name]

"""What the explorer learns from both sides of the split: a column by level, and the curves."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...checks.check import DEFAULT_MIN_SAMPLES, SavedCheck
from ...errors import InputError
from ...exploration import curves
from ...exploration.breakdown import breakdown
from ...inference.sample import Sample
from ...metrics.catalog import find_metric
from ...stats.arrays import Ints
from ...stats.estimate import transformed
from . import payload
from .figures import pack_difference, pack_interval, pack_metric
from .packing import key_of
from .subject import Subject
from .typed import as_label, as_searched, editable

_PAGE_LEVELS = 12
# A column's levels, and the ids of those that a check could judge on the rows it is tuned on.
_Levels = tuple[list[payload.Level], set[str]]


@dataclass(frozen=True)
class AllRows:
    subject: Subject
    _levels: dict[tuple[str, str], _Levels] = field(default_factory=dict, init=False)

    def breakdown(self, question: payload.BreakdownQuestion) -> payload.Breakdown:
        metric, search = find_metric(question.metric), as_searched(question.search)
        levels, judged = self._levels_of(question.feature, question.metric)
        found = [level for level in levels if search in as_searched(level.label)]
        if question.order == "rows":
            found.sort(key=lambda level: -level.rows)
        elif question.order == "worst":
            sign = 1 if metric.greater_is_better else -1
            found.sort(key=lambda v: (v.change.value is None, sign * (v.change.value or 0)))
        found.sort(key=lambda level: as_searched(level.label) != search)
        pages = math.ceil(len(found) / _PAGE_LEVELS)
        page = max(0, min(question.page, pages - 1))
        return payload.Breakdown(
            feature=question.feature,
            metric=pack_metric(metric),
            matching=len(found),
            page=page,
            pages=pages,
            levels=found[page * _PAGE_LEVELS :][:_PAGE_LEVELS],
            checkable={v.id: v.key for v in found if v.id in judged},
        )

    @cached_property
    def curves(self) -> payload.Curves:
        whole = self.subject.whole_under(self.subject.metric)
        scored = whole.scored
        if lack := curves.why_no_calibration(scored):
            raise InputError(f"The curves need {lack}.")
        models = () if curves.why_no_thresholds(scored) else scored.pair.models
        operating = [curves.operating_curve(model, scored.weights) for model in models]
        prices = curves.prices_of(self.subject.metric)
        return payload.Curves(
            of_quantiles=bool(scored.pair.baseline.quantiles),
            operating=[
                payload.OperatingCurve(
                    c.thresholds.tolist(),
                    c.true_positives.tolist(),
                    c.false_positives.tolist(),
                    c.own,
                )
                for c in operating
            ],
            log_from=curves.log_scale_from(operating),
            false_positive_cost=prices.false_positive,
            false_negative_cost=prices.false_negative,
            reliability=[
                [
                    payload.ReliabilityBin(b.predicted, pack_interval(b.observed), b.observed.n)
                    for b in curve
                ]
                for curve in curves.reliability_curves(whole)
            ],
        )

    def _levels_of(self, feature: str, name: str) -> _Levels:
        if (feature, name) not in self._levels:
            tuned_on = self.subject.describer_under(name).sample
            sample = self.subject.whole_under(name)
            metric, levels, judged = sample.scored.metric, [], set()
            places = np.full(len(sample), -1)
            places[slice(None) if tuned_on.rows is None else tuned_on.rows] = np.arange(
                len(tuned_on)
            )
            for stratum, before, after, harm in breakdown(sample, feature):
                change = transformed(harm, lambda v: 0.0 - v) if metric.greater_is_better else harm
                check = SavedCheck(conditions=stratum.conditions, metric=self.subject.other(name))
                own = places[stratum.rows]
                if _can_judge(tuned_on, own[own >= 0]):
                    judged.add(check.id)
                levels.append(
                    payload.Level(
                        id=check.id,
                        key=key_of(check.conditions),
                        label=as_label(editable(stratum.label)),
                        rows=len(stratum.rows),
                        share=len(stratum.rows) / len(sample),
                        change=pack_difference(before, after, change, metric),
                    )
                )
            self._levels[feature, name] = levels, judged
        return self._levels[feature, name]


def _can_judge(sample: Sample, rows: Ints) -> bool:
    if len(rows) < DEFAULT_MIN_SAMPLES:
        return False
    measure = sample.measure(sample.part_at(rows))
    enough = (measure.effective_rows or measure.rows) >= DEFAULT_MIN_SAMPLES
    return enough and measure.delta.value is not None

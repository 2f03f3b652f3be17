"""Both models' figures for each level or bin of a column."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from ..inference.measurable import Measurable, Part
from ..inference.sample import Sample
from ..rules.partition import Stratum, partition
from ..stats.estimate import Estimate, transformed


class LevelFigures(NamedTuple):
    """Each model's figure as people know it, and a `delta` in that unit: positive is worse."""

    stratum: Stratum
    baseline: float | None
    candidate: float | None
    delta: Estimate


def breakdown(sample: Sample, feature: str) -> Iterator[LevelFigures]:
    """Yield the figures of each of a column's levels, on the sample's rows."""
    scored, column = sample.scored, sample.scored.table[feature]
    metric = scored.metric
    for stratum in partition(column if sample.rows is None else column.take(sample.rows)):
        part = sample.part_at(stratum.rows)
        before, after, delta = _figures(sample, part)
        if delta.value is None and metric.needs_outcomes:  # One model may still have a figure.
            pair = scored.pair.take(sample.positions(stratum.rows))
            losses = (metric.columns(m, pair.weights).loss(pair.weights) for m in pair.models)
            before, after = (None if loss is None else metric.figure(loss) for loss in losses)
        yield LevelFigures(stratum, before, after, delta)


def _figures(sample: Measurable, part: Part) -> tuple[float | None, float | None, Estimate]:
    metric, losses = sample.scored.metric, (part.baseline_loss, part.candidate.mean)
    change = metric.figure_change(sample.resampler.t_interval(part.tally))
    before, after = (None if loss is None else metric.figure(loss) for loss in losses)
    worse_if_positive = (
        transformed(change, lambda v: 0.0 - v) if metric.greater_is_better else change
    )
    return before, after, worse_if_positive


def _by_level(sample: Measurable, feature: str) -> Iterator[tuple[Any, ...]]:
    """Yield each level's label, count of rows and figures."""
    if isinstance(sample, Sample):
        for stratum, *figures in breakdown(sample, feature):
            yield stratum.label, len(stratum.rows), *figures
        return
    levels = sample.levels(feature)
    sample.expect([conditions] for _, conditions in levels)
    for label, conditions in levels:
        if (part := sample.part(sample.members(conditions))).tally.rows:
            yield label, part.tally.rows, *_figures(sample, part)


def breakdown_frame(sample: Measurable, feature: str) -> pd.DataFrame:
    levels = list(_by_level(sample, feature))
    records = [
        (rows, before, after, delta.value, delta.low, delta.high, delta.reason or delta.caution)
        for _, rows, before, after, delta in levels
    ]
    figures = ["baseline", "candidate", "delta", "low", "high"]
    index = pd.Index([label for label, *_ in levels], name=feature)
    frame = pd.DataFrame(records, index, ["rows", *figures, "note"]).astype(
        dict.fromkeys(figures, float)
    )
    resampler = sample.resampler
    frame.attrs = {
        "metric": sample.scored.spec.metric,
        "confidence": resampler.confidence,
        "method": f"t interval over {resampler.units}, uncorrected",
        "seed": resampler.seed,
    }
    return frame

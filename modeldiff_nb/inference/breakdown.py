"""Both models' figures for each level or bin of a column."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ..rules.partition import Stratum, partition
from ..stats.estimate import Estimate, transformed
from .sample import Sample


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
        delta, losses = (
            sample.resampler.t_interval(part.tally),
            [part.baseline_loss, part.candidate.mean],
        )
        if delta.value is None and metric.needs_outcomes:  # One model may still have a figure.
            pair = scored.pair.take(sample.positions(stratum.rows))
            losses = [
                metric.columns(model, pair.weights).loss(pair.weights) for model in pair.models
            ]
        change = metric.figure_change(part.baseline_loss or 0, delta)
        before, after = (None if loss is None else metric.figure(loss) for loss in losses)
        worse_if_positive = (
            transformed(change, lambda v: 0.0 - v) if metric.greater_is_better else change
        )
        yield LevelFigures(stratum, before, after, worse_if_positive)


def breakdown_frame(sample: Sample, feature: str) -> pd.DataFrame:
    levels = list(breakdown(sample, feature))
    records = [
        (
            len(stratum.rows),
            before,
            after,
            delta.value,
            delta.low,
            delta.high,
            delta.reason or delta.caution,
        )
        for stratum, before, after, delta in levels
    ]
    figures = ["baseline", "candidate", "delta", "low", "high"]
    index = pd.Index([level.stratum.label for level in levels], name=feature)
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

"""What retraining with another seed does on its own, and whether a difference exceeds that."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtrit

from ..data.predictions.scored import Scored
from ..metrics.catalog import METRICS, is_computable
from ..metrics.estimation import MetricComparison
from ..rules.conditions import Conditions
from ..stats.arrays import Ints
from ..stats.resampling import standard_error
from .describing import Describer
from .measurable import Measure
from .result import Origin, RegionResult, Reseeding
from .sample import Sample

WITHIN_NOISE = "within retraining noise"
# A discovered region is where these two fits differ most, and it keeps that difference on any
# rows. So it is judged as the most extreme of this many independent regions.
_SELECTED_AMONG = 5


def reseeding(
    runs: Sequence[Sample], conditions: Conditions, level: float, selected: bool = False
) -> Reseeding | None:
    """Return what reseeding does on a slice. Each of `runs` pairs the baseline with one run."""
    if not runs:
        return None
    inside = runs[0].members(conditions)
    tallies = [tally for run in runs if (tally := run.part(inside).tally).mean is not None]
    if len(tallies) < 2:
        return None
    # The baseline is one more run, unless the region was chosen for where it happened to excel.
    deltas = [tally.mean or 0.0 for tally in tallies] + ([] if selected else [0.0])
    # A few runs can agree by luck, but not more closely than their rows' own scatter allows.
    from_rows = np.mean([(standard_error(tally) or 0) ** 2 for tally in tallies]) / 2
    spread = math.sqrt(max(np.var(deltas, ddof=1), from_rows))
    tail = level / 2 / (_SELECTED_AMONG if selected else 1)
    reach = float(stdtrit(len(deltas) - 1, 1 - tail)) * spread * math.sqrt(1 + 1 / len(deltas))
    centre = float(np.mean(deltas))
    return Reseeding(len(tallies), spread, centre - reach, centre + reach)


@dataclass(frozen=True)
class ReseedingDescriber(Describer):
    """Measures each region against further `runs` of the baseline too, at this `level`."""

    runs: Sequence[Sample] = field(default=(), kw_only=True)
    level: float = field(default=0.05, kw_only=True)

    def under(self, metric: str) -> Self:
        runs = [run.with_metric(metric) for run in self.runs]
        return replace(self, sample=self.sample.with_metric(metric), runs=runs)

    def region(self, conditions: Conditions, origin: Origin, measure: Measure) -> RegionResult:
        selected = origin == "discovered" and bool(conditions)
        found = reseeding(self.runs, conditions, self.level, selected)
        if found is None:
            return super().region(conditions, origin, measure)
        # A gate meets two other fits on other rows, so its noise is that of both.
        between_fits = (
            math.sqrt(2) * found.spread * float(stdtrit(found.runs, 0.975) / ndtri(0.975))
        )
        noise = math.hypot(measure.noise or 0, between_fits)
        region = super().region(conditions, origin, replace(measure, noise=noise))
        return replace(region, reseeding=found)


def describer_of(
    sample: Sample, discovery_rows: Ints | None, runs: Sequence[Scored], level: float
) -> Describer:
    """Return what measures regions on a sample, against the baseline's further runs if any."""
    if not runs:
        return Describer(sample, discovery_rows)
    paired = [replace(sample, scored=run) for run in runs]
    return ReseedingDescriber(sample, discovery_rows, runs=paired, level=level)


def beyond_reseeding(region: RegionResult) -> RegionResult:
    """Return a region as no finding if reseeding alone could have given its delta."""
    if region.significant and region.reseeding and region.reseeding.explains(region.effect.value):
        return replace(region, significant=False, note=WITHIN_NOISE)
    return region


def is_reseeding_noise(row: MetricComparison, runs: Sequence[Sample]) -> bool:
    """Return whether a metric got worse on all rows, but by no more than reseeding explains."""
    metric, gap = METRICS.get(row.name), row.difference
    if metric is None or row.verdict != "worse":
        return False
    scored = [run.with_metric(row.name) for run in runs if is_computable(metric, run.scored.pair)]
    found = reseeding(scored, (), 1 - gap.confidence)
    delta = metric.loss(row.candidate.value or 0) - metric.loss(row.baseline.value or 0)
    return found is not None and found.explains(delta)

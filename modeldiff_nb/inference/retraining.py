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
from ..stats.arrays import Ints, Mask
from ..stats.means import standard_error
from .describing import Describer
from .measurable import Measure
from .result import Origin, RegionResult, Reseeding
from .sample import Sample

WITHIN_NOISE = "within retraining noise"
# Row by row, a reseeded fit all but never lies so many standard deviations from the others.
_NO_RESEEDING = 3
# With fewer degrees of freedom, the most extreme of many slices could be any harm at all.
_LEAST_FREEDOM = 6


def reseeding(
    runs: Sequence[Sample], conditions: Conditions, level: float, chosen_for: Sample | None = None
) -> Reseeding | None:
    """Return what reseeding does on a slice. Each of `runs` pairs the baseline with one run.

    A slice that was `chosen_for` two fits is where they differ most, and it keeps that difference
    on any rows. So it is judged as the most extreme of all the slices of its size that fit side by
    side, with half of the level, whose other half goes to all rows.
    """
    if not runs:
        return None
    inside = runs[0].members(conditions)
    tallies = [tally for run in runs if (tally := run.part(inside).tally).mean is not None]
    if len(tallies) < 2:
        return None
    # The baseline is one more run, unless the region was chosen for where it happened to excel.
    # Its distance from itself says nothing of a move, though.
    is_a_run = chosen_for is None and not runs[0].scored.metric.is_movement
    deltas = [tally.mean or 0.0 for tally in tallies] + ([0.0] if is_a_run else [])
    # A few runs can agree by luck, but not more closely than their rows' own scatter allows.
    from_rows = np.mean([(standard_error(tally) or 0) ** 2 for tally in tallies]) / 2
    spread = math.sqrt(max(np.var(deltas, ddof=1), from_rows))
    errors = float(stdtrit(freedom := len(deltas) - 1, 1 - level / 2))
    if chosen_for is not None and _predicts_like_a_run(chosen_for, runs, inside):
        tail = level / 4 * tallies[0].rows / len(runs[0])
        errors = max(errors, float(stdtrit(max(freedom, _LEAST_FREEDOM), 1 - tail)))
    reach = errors * spread * math.sqrt(1 + 1 / len(deltas))
    centre = float(np.mean(deltas))
    return Reseeding(len(tallies), spread, centre - reach, centre + reach)


def _predicts_like_a_run(sample: Sample, runs: Sequence[Sample], inside: Mask) -> bool:
    """Return whether the candidate's predictions on a slice could be those of one more seed."""
    rows = runs[0].positions(np.flatnonzero(inside))
    fits = np.array([sample.scored.baseline[rows], *(run.scored.candidate[rows] for run in runs)])
    usual = fits.var(axis=0, ddof=1).mean() * (1 + 1 / len(fits))
    distance = np.mean((sample.scored.candidate[rows] - fits.mean(axis=0)) ** 2)
    return bool(distance <= _NO_RESEEDING**2 * usual)


@dataclass(frozen=True)
class ReseedingDescriber(Describer):
    """Measures each region against further `runs` of the baseline too, at this `level`."""

    runs: Sequence[Sample] = field(default=(), kw_only=True)
    level: float = field(default=0.05, kw_only=True)

    def under(self, metric: str) -> Self:
        runs = [run.with_metric(metric) for run in self.runs]
        return replace(self, sample=self.sample.with_metric(metric), runs=runs)

    def region(self, conditions: Conditions, origin: Origin, measure: Measure) -> RegionResult:
        chosen_for = self.sample if origin == "discovered" and conditions else None
        found = reseeding(self.runs, conditions, self.level, chosen_for)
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

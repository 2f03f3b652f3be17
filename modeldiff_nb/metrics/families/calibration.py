"""Whether predictions are right on average: bias and calibration."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...stats.arrays import Floats, Ints, thinned
from ...stats.dependence.units import Tally
from ...stats.estimate import Estimate
from ..base import Basis, TableMetric, UnitTotals
from ..estimation import Plan, approximated, widened
from ..rows import BINARY, CLASSIFICATION, REGRESSION, ModelRows, PairedRows

BINS = 10


@dataclass(frozen=True, kw_only=True)
class MeanPrediction(TableMetric):
    """The mean prediction, whose ideal is the mean outcome."""

    def summands(self, pair: PairedRows) -> list[Floats]:
        return [pair.baseline.predictions, pair.candidate.predictions, pair.y]

    def plan(self, totals: UnitTotals) -> Plan:
        before, after, outcomes = totals.summed(self)
        outcome = None
        if totals.pair.labelled and totals.weights.any():
            outcome = float(outcomes.sum() / totals.weights.sum())
        first, second, gap = _means(totals, before, after)
        return Plan(first, second, gap, (-math.inf, math.inf), ideal=outcome)


@dataclass(frozen=True, kw_only=True)
class Bias(TableMetric):
    """The mean of the prediction minus the outcome."""

    def summands(self, pair: PairedRows) -> list[Floats]:
        return [model.predictions - model.y for model in pair.models]

    def plan(self, totals: UnitTotals) -> Plan:
        before, after = totals.summed(self)
        first, second, gap = _means(totals, before, after)
        return Plan(first, second, gap, (-math.inf, math.inf), ideal=0.0)


def _means(totals: UnitTotals, before: Floats, after: Floats) -> list[Estimate]:
    tallies = (Tally(sums, totals.weights, totals.rows) for sums in (before, after, after - before))
    return [totals.resampler.t_interval(tally) for tally in tallies]


@dataclass(frozen=True, kw_only=True)
class CalibrationError(TableMetric):
    """The mean gap between probability and outcome, over ten bins of equally many rows.

    With several classes, the probability is that of the predicted class (Guo and others, 2017).
    Noise alone makes an absolute gap positive, so each interval is widened by that much.
    """

    rests_on: Basis = "scores"

    def plan(self, totals: UnitTotals) -> Plan:
        (before, first_noise), (after, second_noise) = (
            _signed_gaps(model, own) for model, own in totals.by_score()
        )
        first, second, gap = _means(totals, before, after)
        return Plan(
            _widened(first, first_noise, 0),
            _widened(second, second_noise, 0),
            _widened(gap, second_noise, first_noise),
            (0, 1),
        )


def _signed_gaps(model: ModelRows, totals: UnitTotals) -> tuple[Floats, float]:
    """Return each unit's part of the summed absolute gaps, and what noise adds to their mean."""
    probability, outcome = model.confidence
    bins = decile_bins(probability, totals.pair.counts)
    gaps = totals.by_class(bins, BINS, probability - outcome)
    sums, spread = gaps.sum(axis=1), gaps.std(axis=1) * math.sqrt(gaps.shape[1])
    could_be_noise = np.abs(sums) < 3 * spread
    noise = math.sqrt(2 / math.pi) * spread[could_be_noise].sum()  # A normal's mean absolute value.
    return (np.sign(sums)[:, None] * gaps).sum(axis=0), float(noise / totals.weights.sum())


def decile_bins(values: Floats, counts: Ints | None = None) -> Ints:
    """Return each value's bin, of ten with about as many rows each."""
    bins = np.zeros(len(values), np.uint8)
    for edge in _deciles(values, counts):
        bins += values > edge
    return bins


def _deciles(values: Floats, counts: Ints | None) -> Floats:
    shares = np.arange(1, BINS) / BINS
    if counts is None:
        return np.asarray(np.quantile(thinned(values), shares))
    order = np.argsort(values)
    through = np.cumsum(counts[order])
    return np.asarray(values[order[np.searchsorted(through, shares * through[-1])]])


def _widened(estimate: Estimate, down: float, up: float) -> Estimate:
    return approximated(widened(estimate, down, up), "widened for noise in each bin")


MEAN_PREDICTION = MeanPrediction(
    name="mean_prediction",
    role="aside",
    label="mean prediction",
    tasks=(BINARY, REGRESSION),
    listed_for=(BINARY,),
    main=True,
    needs_outcomes=False,
    needs_probabilities=True,
)
CALIBRATION_ERROR = CalibrationError(
    name="calibration_error",
    role="aside",
    label="calibration error",
    tasks=CLASSIFICATION,
    listed_for=CLASSIFICATION,
    needs_probabilities=True,
)
METRICS = (
    MEAN_PREDICTION,
    CALIBRATION_ERROR,
    Bias(name="bias", role="aside", label="bias", tasks=(REGRESSION,), listed_for=(REGRESSION,)),
)

"""A classifier's mistakes over the threshold, and the calibration of probabilities or quantiles."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.predictions.scored import Scored
from ..inference.sample import Sample
from ..metrics.base import UnitTotals
from ..metrics.estimation import clipped
from ..metrics.families.calibration import BINS, decile_bins
from ..metrics.families.cost import Cost
from ..metrics.rows import BINARY, CLASSIFICATION, ModelRows
from ..stats.arrays import Floats
from ..stats.dependence.units import Tally
from ..stats.estimate import Estimate

# Each thousandth, and for rare events every threshold of two digits from a millionth up.
_THRESHOLDS = np.union1d(
    np.arange(1001) / 1000, [float(f"{d}e{e}") for d in range(10, 100) for e in range(-7, -3)]
)
_SMALL_SCORE = 0.02  # With most scores below this, a linear axis leaves them no room.


@dataclass(frozen=True)
class OperatingCurve:
    """The shares of all weight that a model flags rightly and wrongly, from each threshold up.

    The thresholds rise from 0, and `own` is the position of the model's own among them.
    """

    thresholds: Floats
    true_positives: Floats
    false_positives: Floats
    own: int

    @property
    def precision(self) -> Floats:
        """NaN where nothing is flagged."""
        with np.errstate(invalid="ignore"):
            return self.true_positives / (self.true_positives + self.false_positives)

    @property
    def recall(self) -> Floats:
        """NaN where no row is positive."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.true_positives / self.true_positives[0])

    def cost(self, prices: Cost) -> Floats:
        missed = self.true_positives[0] - self.true_positives
        wrongly_flagged = self.false_positives
        return np.asarray(prices.false_negative * missed + prices.false_positive * wrongly_flagged)


@dataclass(frozen=True)
class ReliabilityBin:
    """Rows of like probability: their mean probability, and how often it came true."""

    predicted: float
    observed: Estimate


def why_no_calibration(scored: Scored) -> str | None:
    """Return what calibration curves need that these rows lack."""
    if scored.spec.task not in CLASSIFICATION and not scored.pair.baseline.quantiles:
        return f"a classifier or several quantiles, but task is {scored.spec.task!r}"
    if not scored.pair.labelled:
        return "each row's outcome, and this comparison has none"
    for model in scored.pair.models:
        if model.only_labels or model.raw:
            held = "raw scores" if model.raw else "predicted labels"
            return f"probabilities, but {model.name} holds {held}"
    return None


def why_no_thresholds(scored: Scored) -> str | None:
    """Return what curves over the threshold need that these rows lack."""
    if scored.spec.task != BINARY:
        return f"a classifier of two classes, but task is {scored.spec.task!r}"
    return why_no_calibration(scored)


def prices_of(metric: str) -> Cost:
    """Return a metric's costs. Any other metric counts both mistakes as 1."""
    family, _, prices = metric.partition(":")
    return Cost(*map(float, prices.split(","))) if family == "cost" else Cost(1, 1)


def operating_curve(model: ModelRows, weights: Floats | None) -> OperatingCurve:
    """Return a model's curve at round thresholds, and at its own."""
    thresholds = np.union1d(_THRESHOLDS, [model.threshold])
    last = np.searchsorted(thresholds, model.predictions, "right") - 1
    sums = np.bincount(2 * last + model.y, weights, 2 * len(thresholds)).reshape(-1, 2)
    flagged = np.cumsum(sums[::-1], axis=0)[::-1] / sums.sum()
    own = int(np.searchsorted(thresholds, model.threshold))
    return OperatingCurve(thresholds, flagged[:, 1], flagged[:, 0], own)


def log_scale_from(curves: Sequence[OperatingCurve]) -> float | None:
    """Return the power of ten at which a log axis should start, or None for a linear one."""

    def score_at(share: float) -> float:
        """Return the highest threshold at which every model still flags that share."""
        flagging = (c.thresholds[c.true_positives + c.false_positives >= share] for c in curves)
        return float(min((thresholds[-1] for thresholds in flagging), default=1))

    if score_at(0.25) >= _SMALL_SCORE:
        return None
    return float(f"1e{math.floor(math.log10(max(score_at(0.95), _THRESHOLDS[1])))}")


def reliability_curves(sample: Sample) -> list[list[ReliabilityBin]]:
    """Return each model's curve on a sample of all rows, in ten bins of about as many rows.

    With several classes, the probability is that of the predicted class. A quantile forecast
    has a point for each level: the share of outcomes at or below that quantile.
    """
    totals = UnitTotals(sample.scored.pair, sample.resampler)
    curve = _coverage if totals.pair.baseline.quantiles else _reliability
    return [curve(model, totals) for model in totals.pair.models]


def _coverage(model: ModelRows, totals: UnitTotals) -> list[ReliabilityBin]:
    return [
        _bin(level, Tally(totals.sums(model.y <= quantile), totals.weights, totals.rows), totals)
        for level, quantile in zip(sorted(model.quantiles), model.outputs, strict=True)
    ]


def _bin(predicted: float, observed: Tally, totals: UnitTotals) -> ReliabilityBin:
    rate = totals.rate(observed)
    estimate = totals.resampler.t_interval(rate) if isinstance(rate, Tally) else rate
    return ReliabilityBin(predicted, clipped(estimate, 0, 1))


def _reliability(model: ModelRows, totals: UnitTotals) -> list[ReliabilityBin]:
    probability, outcome = model.confidence
    bins = decile_bins(probability)
    weights, predicted, observed = (
        totals.by_class(bins, BINS, values) for values in (None, probability, outcome)
    )
    curve = []
    for i, rows in enumerate(np.bincount(bins, minlength=BINS).tolist()):
        if total := weights[i].sum():
            tally = Tally(observed[i], weights[i], rows)
            curve.append(_bin(float(predicted[i].sum() / total), tally, totals))
    return curve

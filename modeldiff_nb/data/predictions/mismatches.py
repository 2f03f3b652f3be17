"""Predictions that are not about these outcomes: of other rows, on another scale, or folded."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...doubts import CLEAR_Z, Doubt
from ...errors import InputError
from ...messages import option
from ...metrics.rows import ModelRows, Target
from ...stats.arrays import Floats, count
from ...stats.autocorrelation import variance_inflation
from .scored import Scored

# Shuffled outcomes pass this z-score in under 1% of runs, and a model of 20 positives mostly does.
_UNRELATED_Z = 2.5
_LEAST_LOSS = 0.01  # Of the variance of y. A model that is nearly constant loses by less.
# Where some rows are still in place, the predictions rise by under a quarter of what y does, and
# their error has half as much variance again as y.
_FAINT_SLOPE, _GROSS_LOSS = 0.25, 0.5
# On another scale, predictions correlate well with y, and most of their error is no noise.
_STRONG_CORRELATION, _SYSTEMATIC = 0.5, 0.7
# A series with fewer independent values wanders, so that nobody could know its mean beforehand.
_FEWEST_INDEPENDENT = 50


def association(y: Target, predictions: Floats) -> float:
    """Return the covariance of predictions and outcomes, as a z-score against shuffled rows."""
    centred = predictions - predictions.mean(axis=0)
    if predictions.ndim == 1:
        products, variance = centred * (y - y.mean()), centred.var() * y.var()
    else:
        shares = np.bincount(y, minlength=centred.shape[1]) / len(y)
        products = centred[np.arange(len(y)), y] - centred @ shares
        variance = np.mean(np.square(centred) @ shares - np.square(centred @ shares))
    return float(products.mean() * math.sqrt(len(y) / variance)) if variance > 0 else 0.0


def constant_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield a doubt if both models lose to a constant, for another cause than being weak.

    It rests on squared errors whatever the metric, since only the rows' pairing is in question.
    """
    if np.ptp(scored.y) == 0:
        return
    if all(_is_unrelated(scored, each) for each in (scored.baseline, scored.candidate)):
        cause = (
            "their predictions hardly follow y. Its rows may be in another order: pair them by an "
            f"ID with {option('key')}, or sort both alike"
        )
    elif all(_is_off_scale(scored, each) for each in (scored.baseline, scored.candidate)):
        cause = (
            "their predictions follow y on another scale, such as its logarithm or another unit. "
            "Put them on the scale of y"
        )
    else:
        return
    summary = "both models lose to a constant"
    message = f"Both models lose to a constant: {cause}."
    yield Doubt("input", message, summary=summary, subject=summary)


def _is_unrelated(scored: Scored, predictions: Floats) -> bool:
    y, centred = scored.y, predictions - predictions.mean(axis=0)
    # Each row's squared error beyond the mean's, with any bias taken out.
    if predictions.ndim == 1:
        variance, excess = y.var(), centred * (centred - 2 * (y - y.mean()))
    else:
        shares = np.bincount(y, minlength=centred.shape[1]) / len(y)
        products = centred[np.arange(len(y)), y] - centred @ shares
        variance, excess = 1 - shares @ shares, np.square(centred).sum(axis=1) - 2 * products
    if excess.mean() <= _LEAST_LOSS * variance:
        return False
    is_faint = (
        scored.spec.is_regression
        and excess.mean() > _GROSS_LOSS * variance
        and np.mean(centred * y) < _FAINT_SLOPE * variance
    )
    if not is_faint and association(y, predictions) > _UNRELATED_Z:
        return False
    independent = _independent_rows(scored, excess)
    return bool(excess.mean() * math.sqrt(independent) > _UNRELATED_Z * excess.std())


def _is_off_scale(scored: Scored, predictions: Floats) -> bool:
    # A quantile, or whatever a user's own loss asks for, is meant to lie off the mean.
    if not scored.spec.is_regression or scored.spec.metric.startswith(("pinball", "custom")):
        return False
    y, variance = scored.y, scored.y.var()
    covariance, bias = np.mean(predictions * (y - y.mean())), predictions.mean() - y.mean()
    # The squared error of the predictions' straight line in y, which leaves out their noise.
    systematic = bias**2 + (covariance - variance) ** 2 / variance
    return bool(
        systematic > _SYSTEMATIC * max(variance, np.square(predictions - y).mean())
        and np.abs(predictions - y).mean() > np.abs(y - y.mean()).mean()
        and covariance > _STRONG_CORRELATION * predictions.std() * y.std()
        and _independent_rows(scored, y) >= _FEWEST_INDEPENDENT
    )


def _independent_rows(scored: Scored, values: Floats) -> float:
    """Return how many independent values these are worth, in the order of time, groups or rows."""
    timeline, groups = scored.dependence.timeline, scored.dependence.groups
    keys = [key for key in (timeline.ranks if timeline else None, groups) if key is not None]
    return len(values) / max(1, variance_inflation(values[np.lexsort(keys)] if keys else values))


def refuse_confidences(models: Sequence[ModelRows], labelled: bool) -> None:
    """Refuse a two-class model's probability of whichever class it predicts."""
    unfolded = [model.predictions for model in models if model.predictions.min() < 0.5]
    truth = models[0].y if labelled else next(iter(unfolded), None)
    for model in models:
        if _is_folded(model.predictions, truth):
            raise InputError(
                f"{model.name} is never under 0.5, and looks like the probability of the "
                "predicted class, as PyCaret's prediction_score is. Pass that of the positive "
                "class: np.where(label == positive, score, 1 - score).",
                model.name,
            )


_EDGE = 0.55  # A fold at 0.5 leaves many values just above it, and none below.
_VAST_GAP = 0.25  # Between the mean prediction and the rate of positives: more than any drift.
# Scores that were only squeezed above 0.5 still have few positives among their lowest fifth.
_LOWEST, _FEW_POSITIVES = 0.2, 0.7
_SQUEEZED_TOP = 0.75  # A sigmoid that is applied twice stays below this.


def _is_folded(scores: Floats, truth: Floats | None) -> bool:
    if scores.min() < 0.5 or np.ptp(scores) == 0:
        return False
    has_edge = count(np.unique(scores) < _EDGE) > CLEAR_Z**2
    if truth is None:
        return bool(has_edge and scores.max() > _SQUEEZED_TOP)
    gaps = scores - truth
    if gaps.mean() <= CLEAR_Z * gaps.std() / math.sqrt(len(gaps)):
        return False
    lowest = truth[scores <= np.quantile(scores, _LOWEST)].mean()
    is_ranking = lowest < _FEW_POSITIVES * min(truth.mean(), 0.5)
    return bool(not is_ranking and (has_edge or gaps.mean() > _VAST_GAP))

"""Predictions that are not about these outcomes: of other rows, on another scale, or folded."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...doubts import CLEAR_Z, Doubt
from ...errors import InputError
from ...messages import option
from ...metrics.rows import MODELS, ModelRows, Target
from ...stats.arrays import Floats
from ...stats.auc import dense_ranks
from ...stats.dependence.autocorrelation import variance_inflation
from .scored import Scored

# Shuffled outcomes pass this z-score in under 1% of runs, and a model of 20 positives mostly does.
_UNRELATED_Z = 2.5
_LEAST_LOSS = 0.01  # Of the variance of y. A model that is nearly constant loses by less.
# Where some rows are still in place, the predictions rise by under a quarter of what y does, and
# their error has half as much variance again as y.
_FAINT_SLOPE, _GROSS_LOSS = 0.25, 0.5
# On another scale, predictions correlate well with y, and most of their error is no noise.
_STRONG_CORRELATION, _SYSTEMATIC = 0.5, 0.7
# A series wanders if a dozen stretches of it hold this share of its variance between them. Nobody
# could then have known its mean beforehand, so a forecast may well lose to that.
_STRETCHES, _WANDERING = 12, 0.6
_FEWEST_STEPS, _STEPS = 100, 20_000  # Enough to show a model's steps follow y's, and quick.
_ECHO = 0.4  # Steps that repeat one or two earlier ones correlate with those by more.
_REORDER = (
    f"Its rows may be in another order: pair them by an ID with {option('key')}, or sort both alike"
)


class _Agreement(NamedTuple):
    """Each row's product of centred prediction and outcome, and the variances of the three.

    `shuffled` is the variance that the products would have with the outcomes in a random order.
    """

    products: Floats
    predictions: float
    outcomes: float
    shuffled: float


def _agreement(y: Target, predictions: Floats) -> _Agreement:
    centred = predictions - predictions.mean(axis=0)
    if predictions.ndim == 1:
        spread, variance = float(centred.var()), float(y.var())
        return _Agreement(centred * (y - y.mean()), spread, variance, spread * variance)
    shares = np.bincount(y, minlength=centred.shape[1]) / len(y)
    return _Agreement(
        centred[np.arange(len(y)), y] - centred @ shares,
        centred.var(axis=0).sum(),
        1 - float(shares @ shares),
        np.mean(np.square(centred) @ shares - np.square(centred @ shares)),
    )


def association(y: Target, predictions: Floats) -> float:
    """Return the covariance of predictions and outcomes, as a z-score against shuffled rows."""
    products, *_, shuffled = _agreement(y, predictions)
    return float(products.mean() * math.sqrt(len(y) / shuffled)) if shuffled > 0 else 0.0


def link_to_outcomes(model: ModelRows) -> float:
    """Return a model's `association` with y. For a ranker, that of its places within queries."""
    if (lists := model.lists) is None:
        scores = dense_ranks(model.predictions) if model.raw else model.predictions
        return association(model.y, np.asarray(scores, np.float64))
    return association(lists.gain - lists.chance_gain, 1 / (1 + lists.place))


def order_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield a doubt if scores that only order the rows do so no better than chance, or worse."""
    links = {role: link_to_outcomes(m) for role, m in zip(MODELS, scored.pair.models, strict=True)}
    for role in (role for role, link in links.items() if link < -CLEAR_Z):
        yield Doubt(
            "predictions",
            f"The order of the {role} is clearly worse than a random one. Higher scores come "
            "first: if these are ranks or distances, pass their negatives.",
            subject=f"the reversed order of the {role}",
        )
    if all(abs(link) < _UNRELATED_Z for link in links.values()):
        message = f"Neither model clearly follows y better than a random order does. {_REORDER}."
        summary = "neither model beats a random order"
        yield Doubt("input", message, summary=summary, subject=summary)


def constant_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield a doubt if both models lose to a constant, for another cause than being weak.

    It rests on squared errors whatever the metric, since only the rows' pairing is in question.
    """
    if np.ptp(scored.y) == 0:
        return
    models = scored.baseline, scored.candidate
    if all(_is_unrelated(scored, each) for each in models):
        cause = f"their predictions hardly follow y. {_REORDER}"
    elif scored.spec.is_regression and all(_follows_only_the_trend(scored.y, p) for p in models):
        message = f"Neither model follows y from one row to the next. {_REORDER}."
        summary = "the outcomes may be in another order"
        yield Doubt("input", message, summary=summary, subject=summary)
        return
    elif all(_is_off_scale(scored, each) for each in models):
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
    y, is_regression = scored.y, scored.spec.is_regression
    if not is_regression and predictions.ndim == 1 and 0 < (rate := predictions.mean()) < 1:
        # Class weights inflate the probabilities of a rare class, and so their spread.
        predictions = predictions * min(1, y.var() / (rate * (1 - rate)))
    products, spread, variance, shuffled = _agreement(y, predictions)
    excess = spread - 2 * products.mean()  # The squared error beyond the mean's, without any bias.
    if excess <= _LEAST_LOSS * variance:
        return False
    is_faint = excess > _GROSS_LOSS * variance and products.mean() < _FAINT_SLOPE * variance
    if not (is_regression and is_faint) and association(y, predictions) > _UNRELATED_Z:
        return False
    if is_regression and all(_wanders(_in_order(scored, each)) for each in (y, predictions)):
        return bool(np.square(predictions - y[::-1]).mean() < _GROSS_LOSS * variance)
    # A sound model's outcomes rise one for one with it, so its covariance equals its own spread.
    inflation = max(1, variance_inflation(_in_order(scored, products)))
    error = math.sqrt(shuffled * inflation / len(y))
    return bool(spread - products.mean() > _UNRELATED_Z * error)


def _follows_only_the_trend(y: Floats, predictions: Floats) -> bool:
    """Return whether predictions step from row to row as widely as y, but not with it.

    That is left where two tables are sorted by date, each in its own order within a date. A
    forecast that repeats earlier outcomes takes the same steps, only later.
    """
    steps, predicted = np.diff(y[:_STEPS]), np.diff(predictions[:_STEPS])
    if len(steps) < _FEWEST_STEPS or not _FAINT_SLOPE * steps.var() < predicted.var() < steps.var():
        return False
    if not _wanders(y) or association(steps, predicted) > _UNRELATED_Z:
        return False
    spectra = np.fft.rfft([steps - steps.mean(), predicted], 2 * len(steps))
    covariances = np.fft.irfft(spectra[0].conj() * spectra[1]) / len(steps)
    return bool(covariances[: len(steps)].max() < _ECHO * steps.std() * predicted.std())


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
        and not _wanders(_in_order(scored, y - predictions * covariance / predictions.var()))
    )


def _wanders(values: Floats) -> bool:
    stretches = np.array_split(values, min(_STRETCHES, len(values)))
    return bool(np.var([stretch.mean() for stretch in stretches]) > _WANDERING * values.var())


def _in_order(scored: Scored, values: Floats) -> Floats:
    """Return the values by group and time, where those are known."""
    timeline, groups = scored.dependence.timeline, scored.dependence.groups
    keys = [key for key in (timeline.ranks if timeline else None, groups) if key is not None]
    return values[np.lexsort(keys)] if keys else values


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
    near = scores[scores < _EDGE]
    has_edge = len(near) > CLEAR_Z**2 and len(np.unique(near)) > 2  # Not just a tree's leaf.
    if truth is None:
        return bool(has_edge and scores.max() > _SQUEEZED_TOP)
    gaps = scores - truth
    if gaps.mean() <= CLEAR_Z * gaps.std() / math.sqrt(len(gaps)):
        return False
    lowest = truth[scores <= np.quantile(scores, _LOWEST)].mean()
    is_ranking = lowest < _FEW_POSITIVES * min(truth.mean(), 0.5)
    return bool(not is_ranking and (has_edge or gaps.mean() > _VAST_GAP))

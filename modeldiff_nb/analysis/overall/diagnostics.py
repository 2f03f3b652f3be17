"""Naming a model that is constant, never predicts a class, or is badly calibrated.

That is a doubt where it is the candidate's fault and bears on the chosen metric, else a note.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from scipy.special import logit

from ...data.predictions.doubts import is_constant
from ...data.predictions.scored import Scored
from ...doubts import CLEAR_Z, Doubt
from ...inference.measurable import Measurable
from ...messages import listed, option
from ...metrics.estimation import MetricComparison
from ...metrics.families.calibration import CALIBRATION_ERROR, MEAN_PREDICTION
from ...metrics.families.movement import FLIP_RATE
from ...metrics.rows import BINARY, HOLD_FIGURES, MODELS
from ...stats.estimate import z_multiplier

_ODDS_RATIO = 1.5  # Between the mean prediction and the mean outcome: 18% where it is 13%.
_LARGE_CALIBRATION_ERROR = 0.1  # Ten points: beyond what binning and noise give.
_WORSE_CALIBRATION = 1.5  # Times the baseline's error: more than two fits of one recipe differ by.


def diagnose(
    rows: Measurable, metrics: Mapping[str, MetricComparison]
) -> tuple[list[Doubt], list[str]]:
    """Return the doubts and the notes."""
    scored, remarks = rows.scored, list[Doubt | str]()
    if scored.spec.task not in HOLD_FIGURES and is_constant(scored.baseline):
        who = "Each model" if is_constant(scored.candidate) else "The baseline"
        remarks.append(f"{who} is a constant model: it gives every row the same prediction.")
    if scored.has_decisions:
        remarks += [*_classes_never_predicted(rows), *_miscalibration(scored, metrics)]
    doubts = [remark for remark in remarks if isinstance(remark, Doubt)]
    return doubts, [remark for remark in remarks if isinstance(remark, str)]


def _classes_never_predicted(rows: Measurable) -> Iterator[Doubt | str]:
    scored, labels = rows.scored, rows.scored.spec.labels or ()
    pair = rows.totals(rows.members(()), [FLIP_RATE]).pair
    before, after, outcomes = (
        np.bincount(each, pair.counts, len(labels))
        for each in (*(model.predicted_labels for model in pair.models), pair.y)
    )
    occurs = outcomes * pair.labelled > CLEAR_Z**2
    where = " at its threshold" if scored.spec.task == BINARY else ""
    if dropped := [labels[i] for i in np.flatnonzero((after == 0) & (before > CLEAR_Z**2))]:
        summary = f"the candidate never predicts {listed(dropped, 3)}"
        yield Doubt(
            "predictions",
            f"The candidate never predicts {listed(dropped)}{where}, and the baseline does. Check "
            f"its training rows, or give it a cut-off of its own with {option('thresholds')}.",
            summary=summary,
            subject=f"never predicting {listed(dropped)}",
        )
    for model, predicted in zip(MODELS, (before, after), strict=True):
        never = [labels[i] for i in np.flatnonzero(occurs & (predicted == 0))]
        if never := [label for label in never if label not in dropped]:
            yield f"The {model} never predicts {listed(never)}{where}."


def _miscalibration(
    scored: Scored, metrics: Mapping[str, MetricComparison]
) -> Iterator[Doubt | str]:
    found = {model: _wrong_mean(metrics, model) or _large_error(metrics, model) for model in MODELS}
    for model, evidence in found.items():
        if not evidence:
            continue
        message, error = (
            f"The {model} is badly calibrated: {evidence}.",
            metrics[CALIBRATION_ERROR.name],
        )
        # A fault that the baseline shares, as after a drift, is a note unless it undoes the model.
        is_new = (error.candidate.value or 0) > _WORSE_CALIBRATION * (error.baseline.value or 0)
        matters = model == MODELS[1] and scored.metric.needs_calibration
        if matters and (is_new or _loses_to_base_rate(scored)):
            yield Doubt(
                "predictions",
                f"{message} Recalibrate it, or compare its ranking alone by 'roc_auc'.",
                summary="the candidate is badly calibrated",
                subject="calibration",
                size=error.candidate.value,
            )
        else:
            yield message


def _loses_to_base_rate(scored: Scored) -> bool:
    model = scored.pair.candidate
    shares = np.bincount(scored.y, minlength=model.class_count) / len(scored.y)
    rates = shares if model.predictions.ndim == 2 else shares[1]
    constant = replace(model, predictions=np.broadcast_to(rates, model.predictions.shape))
    own, flat = (scored.metric.columns(m, scored.weights) for m in (model, constant))
    return (own.loss(scored.weights) or 0) > (flat.loss(scored.weights) or 0)


def _wrong_mean(metrics: Mapping[str, MetricComparison], model: str) -> str | None:
    mean, error = metrics.get(MEAN_PREDICTION.name), metrics.get(CALIBRATION_ERROR.name)
    if mean is None or error is None or mean.ideal is None:
        return None
    predicted, gaps = getattr(mean, model).value, getattr(error, model)
    if gaps.high is None or not 0 < mean.ideal < 1:
        return None
    # The calibration error's upper side shows the noise of the outcomes, with their dependence.
    standard_error = (gaps.high - gaps.value) / z_multiplier(gaps.confidence)
    is_large = abs(logit(predicted) - logit(mean.ideal)) > np.log(_ODDS_RATIO)
    if is_large and abs(predicted - mean.ideal) > CLEAR_Z * max(
        standard_error, _binomial_error(predicted, gaps.n)
    ):
        return (
            f"it predicts {predicted:.1%} on average, and {mean.ideal:.1%} of the rows are positive"
        )
    return None


def _binomial_error(rate: float, rows: int) -> float:
    return float(np.sqrt(rate * (1 - rate) / rows))


def _large_error(metrics: Mapping[str, MetricComparison], model: str) -> str | None:
    if CALIBRATION_ERROR.name not in metrics:
        return None
    error = getattr(metrics[CALIBRATION_ERROR.name], model)
    if (error.low or 0) > _LARGE_CALIBRATION_ERROR:
        return f"its probabilities are off by {100 * error.value:.0f} points on average"
    return None

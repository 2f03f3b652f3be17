"""Doubts about predictions that are valid, but probably not what was meant."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy  # loads scipy.optimize on first use

from ...doubts import CLEAR_Z, Doubt
from ...messages import listed, option
from ...metrics.rows import BINARY, MULTICLASS, PRECOMPUTED
from ...stats.arrays import Floats, Ints, count, stream
from ...stats.auc import placements
from .labels import MAX_CLASSES, as_labels
from .outputs import Output
from .predicted_labels import is_whole
from .scored import Scored

MODELS = ("baseline", "candidate")
_FLIPPED_AUC = 0.35
_SAMPLED_ROWS = 20_000  # Enough to show so gross a fault, and quick to sort.
_CLIPPED_SHARE = 0.1  # Of the overall difference.
_FEW_DECISIONS = 0.01  # Ties at the threshold in so few rows barely move the metrics table.


def prediction_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield what the predictions and labels alone give cause to doubt."""
    yield from scored.doubts
    if scored.spec.task == PRECOMPUTED:
        return
    if is_constant(scored.candidate) and not is_constant(scored.baseline):
        message = "The candidate is a constant model: it gives every row the same prediction."
        yield Doubt("predictions", message, summary="the candidate is a constant model")
    if not scored.pair.labelled:
        return
    messages = list(_copied_outcomes(scored))
    if scored.spec.task == BINARY:
        messages += _flipped_labels(scored)
    if scored.spec.task == MULTICLASS:
        messages += _permuted_classes(scored)
    if scored.metric.clips_probabilities:
        messages += _clipped_probabilities(scored)
    yield from (Doubt("predictions", message) for message in messages)


def inferred_task_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield a doubt if what was taken for regression could as well be classification."""
    predictions = scored.baseline, scored.candidate
    if not scored.spec.is_regression or not any(map(is_whole, predictions)):
        return
    if not is_whole(scored.y):
        are_labels = [set(pd.unique(each)) == {0, 1} for each in predictions]
        if any(are_labels) and scored.y.min() >= 0 and scored.y.max() <= 1:
            yield Doubt(
                "input",
                f"y looks like probabilities, and the predictions of {_named(are_labels)} like "
                "labels: they may have changed places. If not, pass task='regression'.",
            )
    elif (distinct := len(pd.unique(scored.y))) <= MAX_CLASSES:
        yield Doubt(
            "input",
            f"y has {distinct} different whole numbers, and the predictions are whole numbers too. "
            "They were scored as quantities, which is wrong if they are classes. Pass "
            "task='regression' or task='multiclass_classification'.",
        )


def own_decision_doubts(scored: Scored, outputs: Sequence[Output]) -> Iterator[Doubt]:
    """Yield a doubt for each classifier whose own `predict` differs from our decisions."""
    labels = pd.Index(scored.spec.labels or (), dtype=object)
    for model, output, ours in zip(MODELS, outputs, scored.predicted_labels, strict=True):
        if output.own_labels is None:
            continue
        codes, distinct = pd.factorize(np.ravel(output.own_labels))
        differing = count(labels.get_indexer(pd.Index(as_labels(distinct)))[codes] != ours)
        allowed = 0 if scored.metric.uses_threshold else _FEW_DECISIONS * len(ours)
        if differing > allowed:
            fix = (
                f" Pass {option('thresholds')} to set each model's own." if len(labels) == 2 else ""
            )
            yield Doubt(
                "predictions",
                f"In {differing:,} rows ({differing / len(ours):.1%}), the {model}'s own predict "
                "gives another class than its probabilities do here, as with ties or a rule of its "
                f"own. Accuracy, precision and recall are therefore not those of predict.{fix}",
            )


def is_constant(values: Floats) -> bool:
    return all(np.all(part == part[0]) for part in (values[:100], values))


def _copied_outcomes(scored: Scored) -> Iterator[str]:
    def is_exact(predictions: Floats) -> bool:
        if predictions.ndim == 1:
            return np.array_equal(predictions, scored.y)
        return bool(np.all(scored.pair.candidate.at_outcome(predictions) == 1))

    # A perfect baseline shows that the task is easy.
    if is_exact(scored.candidate) and not is_exact(scored.baseline):
        yield (
            "The candidate's predictions equal y in every row. Check that they are not the "
            "target's own column, and that the target has not leaked into the features."
        )


def _flipped_labels(scored: Scored) -> Iterator[str]:
    classes = np.flatnonzero(scored.y), np.flatnonzero(scored.y == 0)
    if not all(map(len, classes)):
        return
    sampled = [rows[:: 1 + len(rows) // _SAMPLED_ROWS] for rows in classes]
    rows = np.concatenate(sampled)
    positive = scored.y[rows] == 1
    null_error = math.sqrt(sum(1 / len(members) for members in sampled) / 12)  # Mann–Whitney.
    # An AUC far below chance needs less evidence than one that is only just below.
    limit = max(min(_FLIPPED_AUC, 0.5 - 2 * null_error), 0.5 - CLEAR_Z * null_error)
    aucs = (placements(positive, p[rows])[positive] for p in (scored.baseline, scored.candidate))
    if who := _named([auc.mean() < limit for auc in aucs]):
        yield (
            f"ROC AUC is far below 0.5 for {who}: the labels may be flipped. The predictions must "
            f"be probabilities of the positive label, {(scored.spec.labels or (0, 1))[1]!r}."
        )


def _permuted_classes(scored: Scored) -> Iterator[str]:
    labels, step = scored.spec.labels or (), 1 + len(scored.y) // _SAMPLED_ROWS
    for model, probabilities in zip(MODELS, (scored.baseline, scored.candidate), strict=True):
        columns = _better_column_order(scored.y[::step], probabilities[::step])
        if columns is not None:
            moved = [label for i, label in enumerate(labels) if columns[i] != i]
            yield (
                f"The {model}'s probabilities fit y far better with the columns of "
                f"{listed(moved)} in another order: its classes may be mixed up. Name the columns "
                f"after their labels, or pass {option('classes')}."
            )


def _better_column_order(y: Ints, probabilities: Floats) -> Ints | None:
    """Return the order of columns that half of the rows favour, if the other half confirms it."""
    classes = probabilities.shape[1]
    chooses = stream(0, "class order").random(len(y)) < 0.5
    class_size = np.bincount(y, minlength=classes)[y]
    centred = probabilities - probabilities.mean(axis=0)
    mean_by_class = np.zeros((classes, classes))
    np.add.at(mean_by_class, y[chooses], (centred / class_size[:, None])[chooses])
    _, columns = scipy.optimize.linear_sum_assignment(mean_by_class, maximize=True)
    rows = np.flatnonzero(~chooses)
    gains = (centred[rows, columns[y[rows]]] - centred[rows, y[rows]]) / class_size[rows]
    is_clear = gains.sum() > CLEAR_Z * math.sqrt(np.square(gains).sum()) and np.ptp(centred) > 1e-9
    return columns if is_clear else None


def _clipped_probabilities(scored: Scored) -> Iterator[str]:
    most = -math.log(scored.spec.epsilon)
    certain = [loss > 0.99 * most for loss in (scored.baseline_loss, scored.candidate_loss)]
    rows = np.flatnonzero(certain[0] | certain[1])
    if not (who := _named([bool(each.any()) for each in certain])):
        return
    weights = np.ones(len(scored.y)) if scored.weights is None else scored.weights
    parts = scored.delta * weights / weights.sum()
    if abs(added := parts[rows].sum()) > _CLIPPED_SHARE * abs(parts.sum()):
        yield (
            f"In {len(rows):,} of the rows, the true class gets a probability of 0 from {who}. "
            f"Each costs {most:.3g}, a figure set by epsilon, and together they add {added:+.3g} "
            f"to a mean difference of {parts.sum():+.3g}. The metric 'brier' is less fragile."
        )


def _named(concerned: Sequence[bool]) -> str:
    return " and ".join(f"the {name}" for name, it in zip(MODELS, concerned, strict=True) if it)

"""Doubts about predictions that are valid, but probably not what was meant."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy  # loads scipy.optimize on first use

from ...doubts import CLEAR_Z, IDENTICAL, Doubt
from ...messages import listed, option, quoted
from ...metrics.families.queries import QueryScore
from ...metrics.rows import BINARY, HOLD_FIGURES, MODELS, MULTICLASS, ModelRows
from ...stats.arrays import Floats, Ints, count, stream, thinned
from ...stats.auc import placements
from .loss_spec import LossSpec
from .mismatches import constant_doubts, order_doubts
from .outputs import Output
from .predicted_labels import is_whole, own_positions
from .scored import Scored

_FLIPPED_AUC = 0.35
_ROUNDING = 1e-5  # Of the predictions' spread: far less than any retraining moves them.


def prediction_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield what the predictions and labels alone give cause to doubt."""
    yield from scored.doubts
    metric, lists = scored.metric, scored.pair.baseline.lists
    if isinstance(metric, QueryScore) and lists and metric.ignores_order(lists):
        yield Doubt(
            "settings",
            f"No query has more than {metric.depth} items, so every order has the same "
            f"{metric.label}. Count fewer places, as in 'hit_rate:3', or use 'ndcg'.",
            subject=f"lists too short for {metric.label}",
        )
    if lists:
        yield from _copied_outcomes(scored)
        yield from order_doubts(scored)
    if scored.spec.task in HOLD_FIGURES:
        return
    if not metric.is_movement and _differ_only_by_rounding(scored):
        yield IDENTICAL
    before, after = (all(map(is_constant, model.outputs)) for model in scored.pair.models)
    if after and not before:
        yield Doubt(
            "predictions",
            "The candidate is a constant model: it gives every row the same prediction. Check "
            "that it was trained, and that its features reach it.",
            summary="the candidate is a constant model",
            subject="a constant candidate",
        )
    if scored.pair.labelled:
        yield from outcome_doubts(scored)


def outcome_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield what the predictions give cause to doubt beside the outcomes."""
    yield from _copied_outcomes(scored)
    find_mix_ups = {BINARY: _flipped_labels, MULTICLASS: _permuted_classes}.get(scored.spec.task)
    mix_ups = list(find_mix_ups(scored)) if find_mix_ups else []
    find_mismatches = order_doubts if scored.pair.has_raw_scores else constant_doubts
    yield from mix_ups or find_mismatches(scored)


def inferred_task_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield a doubt if what was taken for regression could be labels in the place of y."""
    y = scored.y
    if not scored.spec.is_regression or y.min() < 0 or y.max() > 1 or is_whole(y):
        return
    are_labels = [set(pd.unique(each)) == {0, 1} for each in (scored.baseline, scored.candidate)]
    if any(are_labels):
        yield Doubt(
            "input",
            f"y looks like probabilities, and the predictions of {named_models(are_labels)} like "
            f"labels: they may have changed places. If not, pass 'regression' as {option('task')}.",
            subject="outcomes that look like probabilities",
        )


def own_decision_doubts(scored: Scored, outputs: Sequence[Output]) -> Iterator[Doubt]:
    """Yield a doubt where the metric rests on decisions that are not the model's own."""
    spec = scored.spec
    # A threshold of the user's own is meant to differ from the model's.
    if spec.is_regression or spec.thresholds is not None or spec.threshold != LossSpec.threshold:
        return
    for model, output, ours in zip(MODELS, outputs, scored.predicted_labels, strict=True):
        if output.own_labels is None or not scored.metric.uses_threshold:
            continue
        if differing := count(own_positions(output, scored.spec.labels or ()) != ours):
            yield Doubt(
                "predictions",
                f"In {differing:,} rows ({differing / len(ours):.1%}), the {model}'s own predict "
                "gives another class than its probabilities do, by a rule of its own. To judge "
                "that rule, pass its predicted labels.",
                subject=f"the {model}'s own decisions",
                size=differing / len(ours),
            )


def is_constant(values: Floats) -> bool:
    return all(np.all(part == part[0]) for part in (values[:100], values))


def _differ_only_by_rounding(scored: Scored) -> bool:
    """Return whether the candidate is the baseline in fewer digits, as after a file or a cast."""
    baseline, candidate = scored.pair.models
    if baseline.threshold != candidate.threshold:
        return False
    near = (
        np.abs(after[rows] - before[rows]).max() <= _ROUNDING * before[rows].std()
        for rows in (slice(100), slice(None))
        for before, after in zip(baseline.outputs, candidate.outputs, strict=False)
    )
    return all(near) and not scored.identical


def _copied_outcomes(scored: Scored) -> Iterator[Doubt]:
    def is_exact(model: ModelRows) -> bool:
        if model.lists:
            return np.array_equal(model.lists.gain, model.lists.ideal)
        if model.predictions.ndim == 1:
            return np.array_equal(model.predictions, scored.y)
        return bool(np.all(model.at_outcome(model.predictions) == 1))

    # A perfect baseline shows that the task is easy.
    if is_exact(scored.pair.candidate) and not is_exact(scored.pair.baseline):
        match = (
            "order every query as y does" if scored.pair.candidate.lists else "equal y in every row"
        )
        yield Doubt(
            "predictions",
            f"The candidate's predictions {match}. Check that they are not the target's own "
            "column, and that the target has not leaked into the features.",
            subject="predictions equal to y",
        )


def _flipped_labels(scored: Scored) -> Iterator[Doubt]:
    classes = np.flatnonzero(scored.y), np.flatnonzero(scored.y == 0)
    if not all(map(len, classes)):
        return
    sampled = [thinned(rows) for rows in classes]
    rows = np.concatenate(sampled)
    positive = scored.y[rows] == 1
    null_error = math.sqrt(sum(1 / len(members) for members in sampled) / 12)  # Mann–Whitney.
    # An AUC far below chance needs less evidence than one that is only just below.
    limit = max(min(_FLIPPED_AUC, 0.5 - 2 * null_error), 0.5 - CLEAR_Z * null_error)
    aucs = (placements(positive, p[rows])[positive] for p in (scored.baseline, scored.candidate))
    if who := named_models([auc.mean() < limit for auc in aucs]):
        yield Doubt(
            "predictions",
            f"ROC AUC is far below 0.5 for {who}: the labels may be flipped. The predictions must "
            f"be probabilities of the positive label, {quoted((scored.spec.labels or (0, 1))[1])}.",
            subject=f"flipped labels of {who}",
        )


def _permuted_classes(scored: Scored) -> Iterator[Doubt]:
    labels = scored.spec.labels or ()
    for model, probabilities in zip(MODELS, (scored.baseline, scored.candidate), strict=True):
        columns = _better_column_order(thinned(scored.y), thinned(probabilities))
        if columns is not None:
            moved = [label for i, label in enumerate(labels) if columns[i] != i]
            yield Doubt(
                "predictions",
                f"The {model}'s probabilities fit y far better with the columns of "
                f"{listed(moved)} in another order: its classes may be mixed up. Name the columns "
                f"after their labels, or pass {option('classes')}.",
                subject=f"the {model}'s order of classes",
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


def named_models(concerned: Sequence[bool]) -> str:
    return " and ".join(f"the {name}" for name, it in zip(MODELS, concerned, strict=True) if it)

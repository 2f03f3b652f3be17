"""Reading two models' predictions for the same rows, and scoring them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...doubts import CLEAR_Z, Doubt
from ...errors import InputError, InputTypeError
from ...messages import listed, option
from ...metrics.base import Metric
from ...metrics.rows import BINARY, ModelRows, PairedRows, Target
from ...stats.arrays import Floats, count
from ..tables.table import Table
from ..tables.vectors import as_series, as_vector
from ..units.dependence import Dependence
from .budgets import within_budget
from .labels import (
    Labels,
    as_labels,
    binary_labels,
    distinct_labels,
    encode_labels,
    in_order,
    probabilities,
)
from .loss_spec import LossSpec
from .mismatches import refuse_confidences
from .operating_points import own_thresholds
from .outputs import Output, labels_in_names, with_named_columns
from .predicted_labels import (
    is_whole,
    one_hot,
    predicted_classes,
    stray_label_doubts,
    with_labels_recognised,
    with_own_cut,
)
from .scored import Scored, metric_columns


def score(
    table: Table,
    y: Any,
    outputs: Sequence[Output],
    spec: LossSpec,
    weights: Floats | None,
    dependence: Dependence,
    pos_label: object = None,
) -> Scored:
    """Return both models' losses. The labels are found in the data unless `spec` has them.

    `y` is None where the outcomes are not known.
    """
    given_thresholds = spec.thresholds is not None
    if spec.is_regression:
        target, predictions = _quantities(y, outputs, spec.task, pos_label)
        doubts = []
    else:
        series = None if y is None else as_series("y", y)
        seen = spec.labels or (() if series is None else distinct_labels(series))
        if not seen and pos_label in (None, *(named := labels_in_names(outputs))):
            seen = named
        outputs = with_named_columns(outputs, seen)
        outputs = with_labels_recognised(outputs, spec.task, seen)
        labels = spec.labels or _labels(seen, outputs, spec, pos_label)
        spec, binary = replace(spec, labels=labels), spec.task == BINARY
        target = np.zeros(len(table), np.int16) if series is None else encode_labels(series, labels)
        predictions = [_by_class(output, labels, spec) for output in outputs]
        doubts = [d for output in outputs for d in stray_label_doubts(output, seen)]
        if series is not None:
            doubts += [d for o in outputs for d in _unknown_classes(o, labels, target)]
        if binary and spec.thresholds is None and not spec.budget:
            cut = [with_own_cut(o, p, spec) for o, p in zip(outputs, predictions, strict=True)]
            spec = replace(spec, thresholds=own_thresholds(spec, cut))
    metric, thresholds = spec.definition, spec.thresholds or (spec.threshold, spec.threshold)
    baseline, candidate = (
        ModelRows(
            output.name,
            target,
            values,
            float(output.precision(threshold)),  # In float32, 0.7 is a little less than 0.7.
            spec.epsilon,
            _only_labels(output, values, metric),
            quantiles=output.quantiles,
            window=output.window,
            raw=_is_raw(output, spec),
            lists=output.lists,
        )
        for output, values, threshold in zip(outputs, predictions, thresholds, strict=True)
    )
    pair = PairedRows(baseline, candidate, weights, labelled=y is not None)
    if spec.task == BINARY and not pair.has_raw_scores:
        refuse_confidences(pair.models, pair.labelled)
    if pair.has_raw_scores and given_thresholds and not spec.budget:
        message = "Two thresholds need probabilities. Give raw scores a budget, such as 'top:2%'."
        raise InputError(message, "thresholds")
    if spec.budget:
        pair = within_budget(pair, spec.budget, table, dependence.timeline)
        spec = replace(spec, thresholds=(pair.baseline.threshold, pair.candidate.threshold))
    return Scored(table, spec, pair, metric_columns(metric, pair), dependence, tuple(doubts))


def _is_raw(output: Output, spec: LossSpec) -> bool:
    """Return whether an output is one score a row that is no probability, where such will do."""
    values, will_do = output.values, spec.budget or spec.definition.takes_raw_scores
    if not will_do or values.ndim > 1 or output.labels is not None:
        return False
    return bool(output.margin_of is not None or values.min() < 0 or values.max() > 1)


def _by_class(output: Output, labels: Labels, spec: LossSpec) -> Floats:
    if output.labels is not None:
        return one_hot(output, labels, spec.task == BINARY)
    if _is_raw(output, spec):
        return -output.values if output.margin_of == labels[0] else output.values
    return probabilities(output.name, output.values, output.columns, labels, spec.task == BINARY)


def _quantities(
    y: Any, outputs: Sequence[Output], task: str, pos_label: object
) -> tuple[Target, list[Floats]]:
    if pos_label is not None or any(output.columns for output in outputs):
        raise InputError(
            f"pos_label and classes are for classifiers, but task is {task!r}.", "pos_label"
        )
    for output in outputs:
        if output.labels is not None:
            raise InputTypeError(
                f"{output.name} must hold numbers, but holds {output.labels.iloc[0]!r}. For class "
                "labels, pass a classification task.",
                output.name,
            )
    predictions = [as_vector(output.name, output.values) for output in outputs]
    if y is None:
        return np.zeros(len(predictions[0])), predictions
    return as_vector("y", y, "For class labels, pass a classification task."), predictions


def _only_labels(output: Output, probabilities: Floats, metric: Metric) -> bool:
    """Zeros and ones are labels, except to a loss that scores them as certain probabilities."""
    if output.labels is not None:
        return True
    is_classifier = BINARY in metric.tasks
    return is_classifier and not metric.needs_calibration and _all_zero_or_one(probabilities)


def _all_zero_or_one(values: Floats) -> bool:
    return all(np.all((part == 0) | (part == 1)) for part in (values[:100], values))


def _unknown_classes(output: Output, labels: Labels, target: Target) -> Iterator[Doubt]:
    """Yield a doubt if a model gives no probability to classes that are more than a rarity."""
    known = (output.labels is None and output.columns) or labels
    unknown = [position for position, label in enumerate(labels) if label not in known]
    if unknown and (rows := count(np.isin(target, unknown))) > CLEAR_Z**2:
        yield Doubt(
            "predictions",
            f"There is no probability of {listed(labels[i] for i in unknown)} in {output.role}, "
            f"whose classes are {listed(known)}. If y codes them otherwise, give the label of "
            f"each column with {option('classes')}.",
            subject=f"classes unknown to {output.role}",
            size=rows / len(target),
        )


def _labels(seen: Labels, outputs: Sequence[Output], spec: LossSpec, pos_label: object) -> Labels:
    known = in_order({label for o in outputs for label in predicted_classes(o, seen)})
    if not (known or seen):  # Without outcomes or names, the columns' positions stand in.
        known = tuple(
            range(max(2, *(o.values.shape[-1] for o in outputs if o.values.ndim == 2), 2))
        )
        if pos_label is not None and spec.task == BINARY:
            return f"not {pos_label}", *as_labels([pos_label])
    if spec.task == BINARY:
        both_classes = all(o.values.ndim == 2 or o.labels is not None for o in outputs)
        either_will_do = both_classes and not spec.definition.needs_positive_label
        return binary_labels(known or seen, pos_label, either_will_do)
    if pos_label is not None:
        raise InputError(
            f"pos_label is for binary_classification, but task is {spec.task!r}.", "pos_label"
        )
    if not known:
        return seen
    # A model may never have met a rare class; it then gives that class no probability.
    return in_order({*known, *seen}) if set(known) & set(seen) else known


def could_be_labels(output: Output) -> bool:
    values = output.values
    return is_whole(values) if values.ndim == 1 else _all_zero_or_one(values)

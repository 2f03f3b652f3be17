"""Reading two models' predictions for the same rows, and choosing how to score them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...doubts import Doubt
from ...errors import InputError, InputTypeError
from ...messages import listed
from ...metrics.base import Metric
from ...metrics.catalog import tasks_of
from ...metrics.rows import BINARY, MULTICLASS, REGRESSION, ModelRows, PairedRows, Target
from ...stats.arrays import Floats
from ..tables.table import Table
from ..tables.vectors import as_series, as_vector
from ..units.dependence import Dependence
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
from .operating_points import own_thresholds
from .outputs import Output, with_named_columns
from .predicted_labels import (
    is_whole,
    one_hot,
    predicted_classes,
    stray_label_doubts,
    with_labels_recognised,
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
    if spec.is_regression:
        target, predictions = _quantities(y, outputs, spec.task, pos_label)
        doubts = []
    else:
        series = None if y is None else as_series("y", y)
        seen = spec.labels or (() if series is None else distinct_labels(series))
        outputs = [with_named_columns(output, seen) if seen else output for output in outputs]
        outputs = with_labels_recognised(outputs, spec.task, seen)
        labels = spec.labels or _labels(seen, outputs, spec, pos_label)
        spec, binary = replace(spec, labels=labels), spec.task == BINARY
        target = np.zeros(len(table), np.int16) if series is None else encode_labels(series, labels)
        predictions = [
            probabilities(o.name, o.values, o.columns, labels, binary)
            if o.labels is None
            else one_hot(o, labels, binary)
            for o in outputs
        ]
        doubts = [
            d for o in outputs for d in (*_unknown_classes(o, spec), *stray_label_doubts(o, seen))
        ]
        if binary and spec.thresholds is None:
            spec = replace(spec, thresholds=own_thresholds(spec, outputs))
    metric, thresholds = spec.definition, spec.thresholds or (spec.threshold, spec.threshold)
    baseline, candidate = (
        ModelRows(
            output.name,
            target,
            values,
            threshold,
            spec.epsilon,
            _only_labels(output, values, metric),
        )
        for output, values, threshold in zip(outputs, predictions, thresholds, strict=True)
    )
    pair = PairedRows(baseline, candidate, weights, labelled=y is not None)
    doubts += [doubt for output in outputs for doubt in output.doubts]
    return Scored(table, spec, pair, metric_columns(metric, pair), dependence, tuple(doubts))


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


def _unknown_classes(output: Output, spec: LossSpec) -> Iterator[Doubt]:
    known = (output.labels is None and output.columns) or spec.labels or ()
    if unknown := [label for label in spec.labels or () if label not in known]:
        yield Doubt(
            "predictions",
            f"There is no probability of {listed(unknown)} in {output.role}, whose classes are "
            f"{listed(known)}. Check that both models and y code the classes alike.",
        )


def _labels(seen: Labels, outputs: Sequence[Output], spec: LossSpec, pos_label: object) -> Labels:
    known = in_order(tuple({label for o in outputs for label in predicted_classes(o, seen)}))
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
    return in_order(tuple({*known, *seen})) if set(known) & set(seen) else known


def choose_task(y: Any, outputs: Sequence[Output], metric: object) -> str:
    """Return the task that the data makes plain, or ask for it."""
    widest = max(1 if o.values.ndim == 1 else o.values.shape[1] for o in outputs)
    if widest > 1:
        return BINARY if widest == 2 else MULTICLASS
    if len(tasks := tasks_of(metric)) == 1:
        return tasks[0]
    predicted = [output.labels for output in outputs if output.labels is not None]
    if y is None and predicted:
        return BINARY if pd.concat(predicted).nunique() <= 2 else MULTICLASS
    if y is None:
        within_unit = all(o.values.min() >= 0 and o.values.max() <= 1 for o in outputs)
        return BINARY if within_unit else REGRESSION
    series = as_series("y", y)
    distinct = series.unique()
    if tasks or predicted or series.dtype.kind not in "iuf":
        return BINARY if len(distinct) <= 2 else MULTICLASS
    if len(distinct) <= 2 and all(np.mean(np.abs(o.values - 0.5) <= 0.5) > 0.9 for o in outputs):
        return BINARY
    if len(distinct) <= 2 or (
        len(distinct) <= 20 and all(np.isin(o.values, distinct).all() for o in outputs)
    ):
        raise InputError(
            f"task cannot be told from the data: y has {len(distinct)} different values, but the "
            "predictions are not probabilities. Pass task='regression' for quantities, or a "
            "classification task for predicted labels.",
            "task",
        )
    return REGRESSION


def could_be_labels(output: Output) -> bool:
    values = output.values
    return is_whole(values) if values.ndim == 1 else _all_zero_or_one(values)

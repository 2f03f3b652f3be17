"""Reading two models' predictions for the same rows, and choosing how to score them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..messages import listed
from ..metrics.catalog import metric_name, tasks_of
from ..metrics.decisions import ACCURACY
from ..metrics.losses import LOG_LOSS, CustomLoss
from ..metrics.regression import MAE
from ..metrics.rows import BINARY, MULTICLASS, REGRESSION, ModelRows, PairedRows, Target
from ..stats.arrays import Floats
from .class_columns import labels_from_names
from .columns import Level
from .dependence import Dependence
from .doubts import Doubt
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
from .scored import Scored
from .table import Table
from .vectors import as_floats, as_series, as_vector


@dataclass(frozen=True)
class Output:
    """One model's raw output, the argument it came from, and its columns' labels if known.

    A fitted classifier also gives `own_labels`, the result of its `predict`. One with a tuned
    cut-off gives `threshold`: it predicts `threshold_label` from that probability of it upward.
    """

    name: str
    values: Floats
    columns: Labels | None = None
    own_labels: Any = None
    threshold: float | None = None
    threshold_label: Level | None = None
    doubts: tuple[Doubt, ...] = ()
    column_names: tuple[str, ...] | None = None


def read_output(name: str, predictions: Any, classes: Any = None) -> Output:
    """Return the predictions in the argument called `name`."""
    values = as_floats(name, predictions, "For a classifier, pass probabilities, not labels.")
    columns = None if classes is None else as_labels(classes)
    if columns is not None and len(set(columns)) < len(columns):
        raise ValueError(f"classes has duplicates: {listed(columns)}. List each label once.")
    names = getattr(predictions, "column_names", getattr(predictions, "columns", None))
    if values.ndim == 1 or names is None:
        return Output(name, values, columns)
    return Output(name, values, columns, column_names=tuple(map(str, names)))


def _with_named_columns(output: Output, seen: Labels) -> Output:
    """Return the output with the labels that its columns' names give, unless `classes` does."""
    if output.column_names is None:
        return output
    if output.columns is None:
        return replace(output, columns=labels_from_names(output.name, output.column_names, seen))
    try:
        named = labels_from_names(output.name, output.column_names, output.columns)
    except ValueError:  # The names settle nothing, and classes does.
        return output
    if named not in (None, output.columns):
        raise ValueError(
            f"classes lists {listed(output.columns)}, but the columns of {output.name} are named "
            f"{listed(output.column_names)}. Leave classes out, or put it in the columns' order."
        )
    return output


def score(
    table: Table,
    y: Any,
    outputs: Sequence[Output],
    spec: LossSpec,
    weights: Floats | None,
    dependence: Dependence,
    pos_label: object = None,
) -> Scored:
    """Return both models' losses. The labels are found in the data unless `spec` has them."""
    target: Target
    if spec.is_regression:
        if pos_label is not None or any(output.columns for output in outputs):
            raise ValueError("pos_label and classes are for classifiers, but task is 'regression'.")
        target = as_vector("y", y, "For class labels, pass a classification task.")
        predictions = [as_vector(output.name, output.values) for output in outputs]
    else:
        series = as_series("y", y)
        seen = spec.labels or distinct_labels(series)
        outputs = [_with_named_columns(output, seen) for output in outputs]
        labels = spec.labels or _labels(seen, outputs, spec.task, pos_label)
        spec, target = replace(spec, labels=labels), encode_labels(series, labels)
        binary = spec.task == BINARY
        predictions = [probabilities(o.name, o.values, o.columns, labels, binary) for o in outputs]
    if spec.task == BINARY and spec.thresholds is None:
        spec = _with_own_thresholds(spec, outputs)
    baseline, candidate = (
        ModelRows(output.name, target, values, threshold, spec.epsilon)
        for output, values, threshold in zip(
            outputs, predictions, spec.thresholds or [spec.threshold] * 2, strict=True
        )
    )
    pair = PairedRows(baseline, candidate, weights)
    doubts = [doubt for output in outputs for doubt in output.doubts]
    doubts += [doubt for output in outputs for doubt in _unknown_classes(output, spec)]
    return Scored(
        table, spec, pair, spec.definition.paired_columns(pair), dependence, tuple(doubts)
    )


def _with_own_thresholds(spec: LossSpec, outputs: Sequence[Output]) -> LossSpec:
    """Give each model with a tuned cut-off that one, and any other the common threshold."""

    def own(output: Output) -> float:
        if output.threshold is None:
            return spec.threshold
        if spec.labels and output.threshold_label == spec.labels[0]:
            return float(np.nextafter(1 - output.threshold, 1))  # Ties go to the other class.
        return output.threshold

    baseline, candidate = map(own, outputs)
    if baseline == candidate == spec.threshold:
        return spec
    return replace(spec, thresholds=(baseline, candidate))


def _unknown_classes(output: Output, spec: LossSpec) -> Iterator[Doubt]:
    known = output.columns or spec.labels or ()
    if unknown := [label for label in spec.labels or () if label not in known]:
        yield Doubt(
            "predictions",
            f"There is no probability of {listed(unknown)} in {output.name}, whose classes are "
            f"{listed(known)}. Check that both models and y code the classes alike.",
        )


def _labels(seen: Labels, outputs: Sequence[Output], task: str, pos_label: object) -> Labels:
    known = in_order(tuple({label for output in outputs for label in output.columns or ()}))
    if task == BINARY:
        both_columns = all(output.values.ndim == 2 for output in outputs)
        return binary_labels(known or seen, pos_label, both_columns)
    if pos_label is not None:
        raise ValueError(f"pos_label is for binary_classification, but task is {task!r}.")
    if not known:
        return seen
    # A model may never have met a rare class; it then gives that class no probability.
    return in_order(tuple({*known, *seen})) if set(known) & set(seen) else known


def choose_task(y: Any, outputs: Sequence[Output], metric: object) -> str:
    """Return the task that the data makes plain, or ask for it."""
    widest = max(1 if o.values.ndim == 1 else o.values.shape[1] for o in outputs)
    if widest > 1:
        return BINARY if widest == 2 else MULTICLASS
    if tasks := tasks_of(metric):
        return tasks[0]
    series = as_series("y", y)
    if series.dtype.kind not in "iuf":
        return BINARY
    distinct = series.unique()
    if len(distinct) <= 2 and all(np.mean(np.abs(o.values - 0.5) <= 0.5) > 0.9 for o in outputs):
        return BINARY
    if len(distinct) <= 2 or (
        len(distinct) <= 20 and all(np.isin(o.values, distinct).all() for o in outputs)
    ):
        raise ValueError(
            f"task cannot be told from the data: y has {len(distinct)} different values, but the "
            "predictions are not probabilities. Pass probabilities, or task='regression'."
        )
    return REGRESSION


def choose_spec(
    task: str,
    metric: str | CustomLoss | None,
    outputs: Sequence[Output],
    threshold: float,
    epsilon: float,
) -> LossSpec:
    """Return the loss to compare by, with the task's usual metric where none is given."""
    if metric is None and task == REGRESSION:
        metric = MAE.name
    elif metric is None:
        only_labels = any(((o.values == 0) | (o.values == 1)).all() for o in outputs)
        metric = ACCURACY.name if only_labels else LOG_LOSS.name
    custom = metric if callable(metric) else None
    return LossSpec(task, metric_name(metric), threshold, epsilon, custom=custom)

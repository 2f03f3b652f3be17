"""Reading two models' predictions for the same rows, and choosing how to score them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..messages import listed
from ..metrics.base import Metric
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
from .operating_points import own_thresholds
from .predicted_labels import (
    is_whole,
    one_hot,
    predicted_classes,
    stray_label_doubts,
    with_labels_recognised,
)
from .scored import Scored, metric_columns
from .table import Table
from .vectors import as_floats, as_series, as_vector


@dataclass(frozen=True)
class Output:
    """One model's raw output, the argument it came from, and its columns' labels if known.

    Where the output is predicted `labels`, `values` says nothing. A fitted classifier also gives
    `own_labels`, the result of its `predict`. One with a tuned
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
    labels: pd.Series[Any] | None = None


def read_output(name: str, predictions: Any, classes: Any = None) -> Output:
    """Return the predictions in the argument called `name`."""
    columns = None if classes is None else as_labels(classes)
    if columns is not None and len(set(columns)) < len(columns):
        raise ValueError(f"classes has duplicates: {listed(columns)}. List each label once.")
    try:
        values = as_floats(name, predictions, "Pass values, probabilities or predicted labels.")
    except TypeError:
        labels = as_series(name, predictions) if np.shape(predictions)[1:] in ((), (1,)) else None
        if (
            labels is None
            or pd.to_numeric(labels.astype(str), errors="coerce").notna().mean() > 0.5
        ):
            raise  # Numbers with a damaged cell.
        if labels.dtype.kind in "Mmc":
            raise
        return Output(name, np.zeros(len(labels)), columns, labels=labels)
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
    """Return both models' losses. The labels are found in the data unless `spec` has them.

    `y` is None where the outcomes are not known.
    """
    if spec.is_regression:
        target, predictions = _quantities(y, outputs, spec.task, pos_label)
        doubts = []
    else:
        series = None if y is None else as_series("y", y)
        seen = spec.labels or (() if series is None else distinct_labels(series))
        outputs = [_with_named_columns(output, seen) if seen else output for output in outputs]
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
        raise ValueError(f"pos_label and classes are for classifiers, but task is {task!r}.")
    for output in outputs:
        if output.labels is not None:
            raise TypeError(
                f"{output.name} must hold numbers, but holds {output.labels.iloc[0]!r}. For class "
                "labels, pass a classification task."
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
            f"There is no probability of {listed(unknown)} in {output.name}, whose classes are "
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
        raise ValueError(f"pos_label is for binary_classification, but task is {spec.task!r}.")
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
        raise ValueError(
            f"task cannot be told from the data: y has {len(distinct)} different values, but the "
            "predictions are not probabilities. Pass task='regression' for quantities, or a "
            "classification task for predicted labels."
        )
    return REGRESSION


def could_be_labels(output: Output) -> bool:
    values = output.values
    return is_whole(values) if values.ndim == 1 else _all_zero_or_one(values)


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
        only_labels = any(could_be_labels(output) for output in outputs)
        metric = ACCURACY.name if only_labels else LOG_LOSS.name
    custom = metric if callable(metric) else None
    return LossSpec(task, metric_name(metric), threshold, epsilon, custom=custom)

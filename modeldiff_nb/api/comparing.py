"""Comparing two models, or their predictions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from ..data.splits import SplitStrategy
from ..data.writing import PathLike
from ..metrics.losses import CustomLoss
from ..reports.report import ModelDiffReport, StabilityReport
from ..reports.suite import CheckSuite
from ..search.config import ModelDiffConfig, StabilityConfig
from .request import Request

_SHARED_ARGUMENTS = """
    X: a pandas, Polars or Arrow table, or a 2-D array, whose features regions are made of.
    y: the true value or label of each row.
    task: "binary_classification", "multiclass_classification" or "regression".
    metric: "log_loss", "brier" or "accuracy"; "mae", "mse", "rmse", "poisson_deviance" or such as
        "pinball:0.9"; or a function `(y, predictions)` that returns one loss a row.
        Both may be left out where the data makes them plain.
    config: a `ModelDiffConfig`. random_state: overrides its seed.
    validation_strategy: which rows find regions and which judge them: "random", "group" (with
        `groups`), "time" (with `time_values`), or "explicit" (with `discovery_indices` and
        `validation_indices`). Intervals then resample whole groups or time blocks.
    pos_label: the positive label. classes: the label of each probability column.
    sample_weight: how much each row counts in every mean.
    segments: `{"name": [conditions]}`, declared in advance and tested on all rows.
    slice_on_target: offer each row's true class as the feature `true_class`.
    progress: show a bar once the work has lasted two seconds.
    """


def compare(
    baseline: Any,
    candidate: Any,
    X: Any,
    y: Any,
    task: str | None = None,
    metric: str | CustomLoss | None = None,
    *,
    config: ModelDiffConfig | None = None,
    random_state: int | None = None,
    validation_strategy: SplitStrategy = "random",
    groups: Any = None,
    time_values: Any = None,
    discovery_indices: Any = None,
    validation_indices: Any = None,
    pos_label: Any = None,
    classes: Any = None,
    sample_weight: Any = None,
    segments: Mapping[str, Any] | None = None,
    slice_on_target: bool = False,
    progress: bool = True,
    thresholds: Any = None,
) -> ModelDiffReport:
    """Compare two fitted models row by row, and find where the candidate is worse or better.

    baseline, candidate: models with `predict_proba` (classifiers) or `predict` (regressors), plain
        functions, or adapters such as `LogitModel`. Each gets `X` in the type it came in, with only
        the columns in its `feature_names_in_`; the others can still appear in findings."""
    return Request(
        baseline,
        candidate,
        X,
        y,
        task,
        metric,
        config=config,
        random_state=random_state,
        validation_strategy=validation_strategy,
        groups=groups,
        time_values=time_values,
        discovery_indices=discovery_indices,
        validation_indices=validation_indices,
        pos_label=pos_label,
        classes=classes,
        sample_weight=sample_weight,
        segments=segments,
        slice_on_target=slice_on_target,
        progress=progress,
        thresholds=thresholds,
    ).report()


def compare_predictions(
    baseline_predictions: Any,
    candidate_predictions: Any,
    X: Any,
    y: Any,
    task: str | None = None,
    metric: str | CustomLoss | None = None,
    *,
    config: ModelDiffConfig | None = None,
    random_state: int | None = None,
    validation_strategy: SplitStrategy = "random",
    groups: Any = None,
    time_values: Any = None,
    discovery_indices: Any = None,
    validation_indices: Any = None,
    pos_label: Any = None,
    classes: Any = None,
    sample_weight: Any = None,
    segments: Mapping[str, Any] | None = None,
    slice_on_target: bool = False,
    progress: bool = True,
    thresholds: Any = None,
) -> ModelDiffReport:
    """Compare two models' predictions row by row, and find where the candidate is worse or better.

    baseline_predictions, candidate_predictions: values for a regressor. For a classifier, the
        positive class's probability, or one probability column a class."""
    return Request(
        baseline_predictions,
        candidate_predictions,
        X,
        y,
        task,
        metric,
        config=config,
        random_state=random_state,
        validation_strategy=validation_strategy,
        groups=groups,
        time_values=time_values,
        discovery_indices=discovery_indices,
        validation_indices=validation_indices,
        pos_label=pos_label,
        classes=classes,
        sample_weight=sample_weight,
        segments=segments,
        slice_on_target=slice_on_target,
        progress=progress,
        thresholds=thresholds,
        are_models=False,
    ).report()


def compare_stable(
    baseline: Any,
    candidate: Any,
    X: Any,
    y: Any,
    task: str | None = None,
    metric: str | CustomLoss | None = None,
    *,
    stability_config: StabilityConfig | None = None,
    known_checks: CheckSuite | PathLike | None = None,
    **options: Any,
) -> StabilityReport:
    """Compare two fitted models, and keep only the regions that repeated searches find again.

    stability_config: a `StabilityConfig`. Give it `n_folds` to cross-validate a small table.
    known_checks: a suite or its path, against which each regression gets its `triage`.
    All other arguments are those of `compare`:"""
    request = Request(baseline, candidate, X, y, task, metric, **options)
    return cast(StabilityReport, request.stable(stability_config, known_checks).report())


def compare_stable_predictions(
    baseline_predictions: Any,
    candidate_predictions: Any,
    X: Any,
    y: Any,
    task: str | None = None,
    metric: str | CustomLoss | None = None,
    *,
    stability_config: StabilityConfig | None = None,
    known_checks: CheckSuite | PathLike | None = None,
    **options: Any,
) -> StabilityReport:
    """Compare two models' predictions, and keep only the regions that repeated searches find again.

    stability_config: a `StabilityConfig`. Give it `n_folds` to cross-validate a small table.
    known_checks: a suite or its path, against which each regression gets its `triage`.
    All other arguments are those of `compare_predictions`:"""
    arguments = baseline_predictions, candidate_predictions, X, y, task, metric
    request = Request(*arguments, are_models=False, **options)
    return cast(StabilityReport, request.stable(stability_config, known_checks).report())


for _function in (compare, compare_predictions, compare_stable, compare_stable_predictions):
    _function.__doc__ = (_function.__doc__ or "") + _SHARED_ARGUMENTS

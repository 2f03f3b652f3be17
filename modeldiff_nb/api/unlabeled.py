"""Comparing predictions before their outcomes are known."""

from __future__ import annotations

from typing import Any, cast

from ..data.models import is_model
from ..metrics.catalog import find_metric, metric_name
from ..reports.changes import ChangeReport
from .request import Request

_NEEDS_OUTCOMES = ("y", "margin", "baseline_runs", "slice_on_target")


def compare_unlabeled(
    baseline_predictions: Any,
    candidate_predictions: Any,
    X: Any,
    task: str | None = None,
    metric: str | None = None,
    **options: Any,
) -> ChangeReport:
    """Find where the candidate's predictions moved much more than elsewhere, without any label.

    Regions are found on some rows and confirmed on others, one for each cause. They export as
    checks that `evaluate_checks` runs with ``y=None``.

    Parameters
    ----------
    baseline_predictions, candidate_predictions : array-like or model
        Values, probabilities or predicted labels, or the models that give them.
    X : DataFrame or 2-D array
        The features that regions are made of.
    task : {"binary_classification", "multiclass_classification", "regression"}, optional
        By default, numbers from 0 to 1 are taken for probabilities, and others for values.
    metric : {"prediction_shift", "flip_rate"}, optional
        The mean absolute move, or the share of decisions that flip. By default it is the first,
        unless there are only labels.
    **options
        The keywords of `compare_predictions` that need no outcome: the split, `sample_weight`,
        `segments`, `thresholds`, `classes`, `pos_label`, `config`, `random_state` and `progress`.

    Returns
    -------
    ChangeReport

    Examples
    --------
    >>> baseline, _, X, _ = md.datasets.make_example()
    >>> candidate = np.where(X["x3"] > 1, baseline / 2, baseline)
    >>> changes = md.compare_unlabeled(baseline, candidate, X)
    >>> changes.regions(significant_only=True)[0].description
    'x3 > 1'
    """
    refuse_without_outcomes(metric, **{name: options.pop(name, None) for name in _NEEDS_OUTCOMES})
    pair = baseline_predictions, candidate_predictions
    are_models = None if any(map(is_model, pair)) else False
    request = Request(
        *pair, X, None, task, metric, are_models=are_models, unlabeled=True, **options
    )
    return cast(ChangeReport, request.report())


def refuse_without_outcomes(metric: Any, **arguments: Any) -> None:
    """Raise an error if the metric needs outcomes, or if any of these arguments is given."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise ValueError(f"{name} is for a comparison with outcomes. Use compare_predictions.")
    if metric is not None and not find_metric(metric_name(metric)).is_movement:
        raise ValueError(
            f"metric {metric_name(metric)!r} needs outcomes. Pass y to compare_predictions, or "
            "choose 'prediction_shift' or 'flip_rate'."
        )

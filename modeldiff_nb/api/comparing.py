"""Comparing two models, their predictions, or their losses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..data.splits import SplitStrategy
from ..data.table import as_frame
from ..data.vectors import as_vector, check_aligned
from ..metrics.losses import CustomLoss
from ..metrics.precomputed import GIVEN_LOSS, GIVEN_SCORE
from ..metrics.rows import PRECOMPUTED
from ..reports.report import ModelDiffReport
from ..search.config import ModelDiffConfig
from .request import Request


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
    segments: Mapping[str, Any] | Sequence[str] | None = None,
    slice_on_target: bool = False,
    progress: bool = True,
    thresholds: tuple[float, float] | str | None = None,
    margin: float | str | None = None,
    baseline_runs: Any = None,
) -> ModelDiffReport:
    """Compare two fitted models row by row, and find where the candidate is worse or better.

    Parameters
    ----------
    baseline, candidate : model, function or adapter
        Each gets its own copy of `X`, with only the columns that it was fitted on; the others can
        still appear in findings. A classifier's own tuned threshold is used.
    X : DataFrame or 2-D array
        A pandas, Polars or Arrow table of the features that regions are made of.
    y : array-like
        The true value or label of each row.
    task : {"binary_classification", "multiclass_classification", "regression"}, optional
        It may be left out where the data makes it plain.
    metric : str, Cost or callable, optional
        For two classes, "log_loss" (the default), "brier", "accuracy", "balanced_accuracy",
        "recall", "precision", "specificity", "f1", "roc_auc", "average_precision" or a `Cost`.
        For several, the first four or "macro_f1". For regression, "mae" (the default), "mse",
        "rmse", "mape", "wape", "poisson_deviance" or such as "pinball:0.9". Or a function
        ``(y, predictions)`` that returns one loss a row.
    config : ModelDiffConfig, optional
        Settings of the search and the statistics.
    random_state : int, optional
        Overrides the seed of `config`.
    validation_strategy : {"random", "group", "time", "explicit"}, default "random"
        How rows are split into those that find regions and those that judge them.
    groups, time_values : array-like, optional
        For a group or a time split. Intervals then resample whole groups or blocks of time.
    discovery_indices, validation_indices : array-like, optional
        For an explicit split: positions or masks that hold every row once.
    pos_label : label, optional
        The positive one of two labels, where custom does not settle it.
    classes : list, optional
        The label of each probability column, if they are neither named nor in sorted order.
    sample_weight : array-like, optional
        How much each row counts in every figure.
    segments : dict or list of str, optional
        Regions that are declared in advance and tested on all rows: ``{"name": [conditions]}``,
        or columns, each level of which is one.
    slice_on_target : bool, default False
        Offer each row's true class as the feature ``true_class``.
    progress : bool, default True
        Show a bar once the work has lasted two seconds.
    thresholds : (float, float) or "same_rate", optional
        The probability from which the baseline and the candidate predict the positive class.
        "same_rate" sets the candidate's to flag as many discovery rows as the baseline does.
    margin : float or str, optional
        The least difference that matters: in the metric's units, or such as "1%" of the
        baseline's figure. With it, the verdict can be "equivalent".
    baseline_runs : list, optional
        Three or more further predictions, or models, from the baseline's recipe with other
        training seeds. The verdict and every finding must then exceed what reseeding does.

    Returns
    -------
    ModelDiffReport

    Examples
    --------
    >>> X = pd.DataFrame({"size": np.arange(2000) % 100})
    >>> y = X["size"] + np.random.default_rng(0).normal(size=2000)
    >>> report = md.compare(lambda X: X["size"] + 0.1, lambda X: X["size"].clip(0, 79.5), X, y)
    >>> report.verdict
    'worse'
    """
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
        margin=margin,
        baseline_runs=baseline_runs,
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
    segments: Mapping[str, Any] | Sequence[str] | None = None,
    slice_on_target: bool = False,
    progress: bool = True,
    thresholds: tuple[float, float] | str | None = None,
    margin: float | str | None = None,
    baseline_runs: Any = None,
) -> ModelDiffReport:
    """Compare two models' predictions row by row, and find where the candidate is worse or better.

    Parameters
    ----------
    baseline_predictions, candidate_predictions : array-like
        A regressor's values. For a classifier, the positive class's probability, one probability
        column a class, or predicted labels.
    X : DataFrame or 2-D array
        A pandas, Polars or Arrow table of the features that regions are made of.
    y : array-like
        The true value or label of each row.
    task : {"binary_classification", "multiclass_classification", "regression"}, optional
        It may be left out where the data makes it plain.
    metric : str, Cost or callable, optional
        For two classes, "log_loss" (the default), "brier", "accuracy", "balanced_accuracy",
        "recall", "precision", "specificity", "f1", "roc_auc", "average_precision" or a `Cost`.
        For several, the first four or "macro_f1". For regression, "mae" (the default), "mse",
        "rmse", "mape", "wape", "poisson_deviance" or such as "pinball:0.9". Or a function
        ``(y, predictions)`` that returns one loss a row.
    config : ModelDiffConfig, optional
        Settings of the search and the statistics.
    random_state : int, optional
        Overrides the seed of `config`.
    validation_strategy : {"random", "group", "time", "explicit"}, default "random"
        How rows are split into those that find regions and those that judge them.
    groups, time_values : array-like, optional
        For a group or a time split. Intervals then resample whole groups or blocks of time.
    discovery_indices, validation_indices : array-like, optional
        For an explicit split: positions or masks that hold every row once.
    pos_label : label, optional
        The positive one of two labels, where custom does not settle it.
    classes : list, optional
        The label of each probability column, if they are neither named nor in sorted order.
    sample_weight : array-like, optional
        How much each row counts in every figure.
    segments : dict or list of str, optional
        Regions that are declared in advance and tested on all rows: ``{"name": [conditions]}``,
        or columns, each level of which is one.
    slice_on_target : bool, default False
        Offer each row's true class as the feature ``true_class``.
    progress : bool, default True
        Show a bar once the work has lasted two seconds.
    thresholds : (float, float) or "same_rate", optional
        The probability from which the baseline and the candidate predict the positive class.
        "same_rate" sets the candidate's to flag as many discovery rows as the baseline does.
    margin : float or str, optional
        The least difference that matters: in the metric's units, or such as "1%" of the
        baseline's figure. With it, the verdict can be "equivalent".
    baseline_runs : list, optional
        Three or more further predictions, or models, from the baseline's recipe with other
        training seeds. The verdict and every finding must then exceed what reseeding does.

    Returns
    -------
    ModelDiffReport

    References
    ----------
    Benjamini and Hochberg (1995), "Controlling the false discovery rate", Journal of the Royal
    Statistical Society B 57(1).

    Examples
    --------
    >>> report = md.compare_predictions(*md.datasets.make_example())
    >>> report.regressions(significant_only=True)[0].description
    'x1 > 0.6 and x2 ≤ −0.4'
    """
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
        margin=margin,
        baseline_runs=baseline_runs,
        are_models=False,
    ).report()


def compare_losses(
    baseline_losses: Any,
    candidate_losses: Any,
    X: Any,
    greater_is_better: bool = False,
    **options: Any,
) -> ModelDiffReport:
    """Compare figures that were computed elsewhere, one a row, such as each query's NDCG.

    Its checks run with ``evaluate_checks(suite, baseline_losses, candidate_losses, X)``.

    Parameters
    ----------
    baseline_losses, candidate_losses : array-like
        Each model's figure for each row.
    X : DataFrame or 2-D array
        The features that regions are made of.
    greater_is_better : bool, default False
        Whether the figures are scores. Positive deltas mean worse either way.
    **options
        The keywords of `compare_predictions` that concern no label: the split, `sample_weight`,
        `segments`, `margin`, `baseline_runs`, `config`, `random_state` and `progress`.

    Returns
    -------
    ModelDiffReport

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"language": rng.choice(["de", "en", "fr"], 3000)})
    >>> old, new = rng.uniform(0.4, 0.9, (2, 3000))
    >>> new -= 0.2 * (X["language"] == "fr").to_numpy()
    >>> md.compare_losses(old, new, X, greater_is_better=True).regressions()[0].description
    'language = "fr"'
    """
    if not isinstance(greater_is_better, bool | np.bool_):
        raise TypeError(f"greater_is_better must be True or False, but is {greater_is_better!r}.")
    given = {"baseline_losses": baseline_losses, "candidate_losses": candidate_losses}
    check_aligned(X=as_frame(X), **given)
    before, after = (as_vector(name, values) for name, values in given.items())
    metric = GIVEN_SCORE if greater_is_better else GIVEN_LOSS
    return Request(
        before, after, X, None, PRECOMPUTED, metric.name, are_models=False, **options
    ).report()

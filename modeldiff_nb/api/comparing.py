"""Comparing models or their predictions on arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..analysis.comparison import analyse
from ..analysis.locations import InMemory
from ..analysis.settings import read_settings
from ..data.units.splits import SplitStrategy
from ..metrics.families.losses import CustomLoss
from ..reading.purpose import Purpose
from ..reports.suite import CheckSuite
from ..search.config import ModelDiffConfig, StabilityConfig
from ..storage.writing import PathLike


def compare(
    baseline: Any,
    candidate: Any,
    X: Any = None,
    y: Any = None,
    task: str | None = None,
    metric: str | CustomLoss | None = None,
    *,
    candidate_X: Any = None,
    config: ModelDiffConfig | None = None,
    random_state: int | None = None,
    validation_strategy: SplitStrategy | None = None,
    groups: Any = None,
    time_values: Any = None,
    history: Any = None,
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
    stability_config: StabilityConfig | None = None,
    known_checks: CheckSuite | PathLike | None = None,
    strict: bool = True,
) -> Any:
    """Compare two models row by row, and find where the candidate is worse or better.

    Parameters
    ----------
    baseline, candidate : model, function, adapter or array-like
        A fitted model, or its predictions: a regressor's values or, for a classifier, the positive
        class's probability, one probability column a class, or predicted labels. A model gets its
        own copy of `X`, with only the columns that it was fitted on, and a classifier's own tuned
        threshold is used. A quantile forecast has one column a level, for a metric such as
        "pinball:0.1,0.5,0.9". To rank several candidates, pass a dict of them by name.
    X : DataFrame or 2-D array, optional
        A pandas, Polars or Arrow table of the features that regions are made of. Without it, no
        feature is searched: a finding can name only groups, times, or the predictions themselves.
    y : array-like, optional
        The true value or label of each row. Without it, the report says where predictions moved.
    task : {"binary_classification", "multiclass_classification", "regression", "ranking"}, optional
        It may be left out where the data makes it plain. A ranking takes `groups` as queries and
        `y` as relevance, and its `metric` is "ndcg:10" (the default), "mrr" or "hit_rate:10".
    metric : str, Cost or callable, optional
        For two classes, "log_loss" (the default), "brier", "accuracy", "balanced_accuracy",
        "recall", "precision", "specificity", "f1", "roc_auc", "average_precision" or a `Cost`.
        For several, the first four or "macro_f1". For regression, "mae" (the default), "mse",
        "rmse", "mape", "wape", "poisson_deviance", "mase", "rmsse", or with a season or a level
        such as "mase:12" and "pinball:0.9". Or a function ``(y, predictions)`` that returns one
        loss a row. "loss" and "score" take the predictions as figures computed elsewhere. Three
        need no `y`: "prediction_shift", "flip_rate" and such as "mismatch_rate:1e-6".
    candidate_X : table, optional
        The same rows as the candidate was given them, as after a new feature pipeline. A candidate
        model is asked on it. The report then says which columns differ: see `input_changes`.
    config : ModelDiffConfig, optional
        Settings of the search and the statistics.
    random_state : int, optional
        Overrides the seed of `config`.
    validation_strategy : {"random", "group", "time", "explicit"}, optional
        How rows are split into those that find regions and those that judge them. By default it
        follows from the next four arguments, and without them it is random.
    groups, time_values : array-like, optional
        For a group or a time split. Intervals then resample whole groups or blocks of time.
    history : table or path, optional
        For "mase" and "rmsse": earlier outcomes, in columns named as `groups`, `time_values` and
        `y` are.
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
    thresholds : (float, float) or str, optional
        The probability from which the baseline and the candidate predict the positive class.
        "same_rate" sets the candidate's to flag as many discovery rows as the baseline does.
        Under a budget, "top:500", "top:2%" or "top:500/day", each model flags its own highest
        scores, and the default metric is "recall".
        A budget, "roc_auc" and "average_precision" take raw scores.
    margin : float or str, optional
        The least difference that matters: in the metric's units, or such as "1%" of the
        baseline's figure. With it, the verdict can be "equivalent".
    baseline_runs : list, optional
        Three or more further predictions, or models, from the baseline's recipe with other
        training seeds. The verdict and every finding must then exceed what reseeding does.
    stability_config : StabilityConfig, optional
        Repeat the search, and keep only the regions that recur.
    known_checks : CheckSuite or path, optional
        A suite whose accepted doubts, and the harms within its passing checks, trip no gate.
    strict : bool, default True
        A doubt is no pass. False lets a result pass despite its doubts.

    Returns
    -------
    ModelDiffReport
        A `ChangeReport` without `y`, a `StabilityReport` with `stability_config`, and a
        `Leaderboard` for a dict of candidates.

    References
    ----------
    Benjamini and Hochberg (1995), "Controlling the false discovery rate", Journal of the Royal
    Statistical Society B 57(1).

    Examples
    --------
    >>> X = pd.DataFrame({"size": np.arange(2000) % 100})
    >>> y = X["size"] + np.random.default_rng(0).normal(size=2000)
    >>> report = md.compare(lambda X: X["size"] + 0.1, lambda X: X["size"].clip(0, 79.5), X, y)
    >>> report.verdict
    'worse'
    """
    settings = read_settings(
        task,
        metric,
        config=config,
        random_state=random_state,
        validation_strategy=validation_strategy,
        pos_label=pos_label,
        segments=segments,
        slice_on_target=slice_on_target,
        thresholds=thresholds,
        margin=margin,
        stability_config=stability_config,
        known_checks=known_checks,
        strict=strict,
        progress=progress,
    )
    data = Purpose.to_compare(settings).read_arrays(
        X,
        y,
        baseline,
        candidate,
        candidate_X=candidate_X,
        baseline_runs=baseline_runs,
        groups=groups,
        time_values=time_values,
        history=history,
        sample_weight=sample_weight,
        classes=classes,
    )
    return analyse(data, settings, InMemory((discovery_indices, validation_indices)))

"""Comparing two models with repeated discovery."""

from __future__ import annotations

from typing import Any, cast

from ..data.writing import PathLike
from ..metrics.losses import CustomLoss
from ..reports.report import StabilityReport
from ..reports.suite import CheckSuite
from ..search.config import StabilityConfig
from .request import Request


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

    Parameters
    ----------
    baseline, candidate : model, function or adapter
        As for `compare`.
    X, y, task, metric
        As for `compare`.
    stability_config : StabilityConfig, optional
        How discovery is repeated. Give it ``n_folds`` to cross-validate a small table.
    known_checks : CheckSuite or path, optional
        The suite against which each regression gets its ``triage``.
    **options
        Any keyword of `compare`.

    Returns
    -------
    StabilityReport

    References
    ----------
    Meinshausen and Bühlmann (2010), "Stability selection", Journal of the Royal Statistical
    Society B 72(4).

    Examples
    --------
    >>> X = pd.DataFrame({"size": np.arange(2000) % 100})
    >>> y = X["size"] + np.random.default_rng(0).normal(size=2000)
    >>> models = lambda X: X["size"] + 0.1, lambda X: X["size"].clip(0, 79.5)
    >>> report = md.compare_stable(*models, X, y, stability_config=md.StabilityConfig(5))
    >>> report.regressions()[0].selection_frequency
    1.0
    """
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

    Parameters
    ----------
    baseline_predictions, candidate_predictions : array-like
        As for `compare_predictions`.
    X, y, task, metric
        As for `compare_predictions`.
    stability_config : StabilityConfig, optional
        How discovery is repeated. Give it ``n_folds`` to cross-validate a small table.
    known_checks : CheckSuite or path, optional
        The suite against which each regression gets its ``triage``.
    **options
        Any keyword of `compare_predictions`.

    Returns
    -------
    StabilityReport

    References
    ----------
    Meinshausen and Bühlmann (2010), "Stability selection", Journal of the Royal Statistical
    Society B 72(4).

    Examples
    --------
    >>> example, repeats = md.datasets.make_example(), md.StabilityConfig(n_resamples=5)
    >>> report = md.compare_stable_predictions(*example, stability_config=repeats)
    >>> report.regressions()[0].selection_frequency
    1.0
    """
    arguments = baseline_predictions, candidate_predictions, X, y, task, metric
    request = Request(*arguments, are_models=False, **options)
    return cast(StabilityReport, request.stable(stability_config, known_checks).report())

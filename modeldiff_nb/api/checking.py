"""Running saved checks."""

from __future__ import annotations

from typing import Any

from ..analysis.checking import prepared_suite, run_checks
from ..analysis.locations import InMemory
from ..checks.policy import CheckDecisionPolicy
from ..data.comparison_data import as_predictions
from ..metrics.families.losses import CustomLoss
from ..reading.purpose import Purpose
from ..reports.check_result import CheckEvaluationResult
from ..reports.suite import CheckSuite
from ..storage.writing import PathLike


def evaluate_checks(
    checks: CheckSuite | PathLike,
    baseline_predictions: Any,
    candidate_predictions: Any,
    X: Any = None,
    y: Any = None,
    decision_policy: CheckDecisionPolicy | None = None,
    *,
    candidate_X: Any = None,
    groups: Any = None,
    time_values: Any = None,
    history: Any = None,
    sample_weight: Any = None,
    classes: Any = None,
    metric: CustomLoss | None = None,
    thresholds: Any = None,
    strict: bool = True,
) -> CheckEvaluationResult:
    """Run a suite on two models, or on their predictions. Nothing is searched.

    Parameters
    ----------
    checks : CheckSuite or path
        The suite, which knows its task, metrics, labels and thresholds.
    baseline_predictions, candidate_predictions : array-like or model
        As `baseline` and `candidate` of `compare`.
    X : table, optional
        The features that the checks' conditions name, and any that a model needs.
    y : array-like, optional
        Each row's outcome. Leave it out only if no check needs one.
    decision_policy : CheckDecisionPolicy, optional
        Overrides the suite's own.
    candidate_X : table, optional
        The same rows as the candidate was given them, as after a new feature pipeline. A candidate
        model is asked on it. A check on "income changed" needs it.
    groups, time_values : array-like, optional
        Intervals and noise then come from whole groups or time blocks. Leaving out what the suite
        was made with raises a doubt.
    history : table or path, optional
        As for `compare`.
    sample_weight : array-like, optional
        Required by a suite from a weighted comparison.
    classes : list, optional
        The label of each probability column, if they are neither named nor in sorted order.
    metric : callable, optional
        The function itself, where the suite names a custom loss.
    thresholds : (float, float), "same_rate" or a budget, optional
        Overrides the suite's own, as for a new candidate with another operating point.
    strict : bool, default True
        A doubt is no pass. False lets a result pass despite its doubts.

    Returns
    -------
    CheckEvaluationResult

    Examples
    --------
    >>> suite = md.compare(*md.datasets.make_example()).export_checks()
    >>> md.evaluate_checks(suite, *md.datasets.make_example(random_state=1)).overall_status
    'fail'
    """
    suite = prepared_suite(checks, decision_policy, metric, sample_weight is not None)
    data = Purpose.to_check(suite, thresholds).read_arrays(
        X,
        y,
        *as_predictions(baseline_predictions, candidate_predictions),
        candidate_X=candidate_X,
        groups=groups,
        time_values=time_values,
        history=history,
        sample_weight=sample_weight,
        classes=classes,
    )
    return run_checks(suite, data, InMemory(), metric, thresholds, strict)

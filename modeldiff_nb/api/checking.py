"""Running saved checks."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..analysis.doubts import row_doubts
from ..analysis.overall import overall_metrics
from ..checks.doubts import check_doubts, settings_doubts
from ..checks.evaluation import evaluate
from ..checks.policy import CheckDecisionPolicy, check_level
from ..data.dependence import read_dependence
from ..data.predictions import read_output, score
from ..data.table import Table
from ..data.undeclared_dependence import dependence_doubts
from ..data.vectors import as_weights, check_aligned
from ..data.writing import PathLike
from ..inference.disagreement import disagreement_doubts
from ..inference.sample import whole_sample
from ..metrics.losses import CUSTOM, CustomLoss
from ..reports.check_result import CheckEvaluationResult
from ..reports.suite import CheckSuite, as_suite


def evaluate_checks(
    checks: CheckSuite | PathLike,
    baseline_predictions: Any,
    candidate_predictions: Any,
    X: Any,
    y: Any,
    decision_policy: CheckDecisionPolicy | None = None,
    *,
    groups: Any = None,
    time_values: Any = None,
    sample_weight: Any = None,
    classes: Any = None,
    metric: CustomLoss | None = None,
    thresholds: Any = None,
) -> CheckEvaluationResult:
    """Run a suite, or the suite in a file, on two models' predictions. Nothing is searched.

    The suite knows its task, metric and labels. `decision_policy` overrides its own.
    groups, time_values: intervals and noise then come from whole groups or time blocks.
    sample_weight: required by a suite from a weighted comparison.
    classes: the label of each probability column, if they are not in sorted order.
    metric: the function itself, where the suite names a custom loss.
    """
    suite = as_suite("checks", checks)
    if decision_policy is not None:
        suite = suite.with_decision_policy(decision_policy)
    if thresholds is not None:
        suite = replace(suite, thresholds=thresholds)
    if metric is not None and not (suite.metric.startswith(CUSTOM) and callable(metric)):
        raise ValueError(
            f"metric takes the function of a custom loss, and this suite's is {suite.metric!r}."
        )
    if suite.weighted and sample_weight is None:
        raise ValueError("This suite's tolerances are for weighted means. Pass sample_weight.")
    table = Table(X)
    if not len(table):
        raise ValueError("X has no rows. Pass the rows to check.")
    given = {
        "baseline_predictions": baseline_predictions,
        "candidate_predictions": candidate_predictions,
    }
    check_aligned(
        X=table.frame,
        y=y,
        **given,
        groups=groups,
        time_values=time_values,
        sample_weight=sample_weight,
    )
    outputs = [read_output(name, values, classes) for name, values in given.items()]
    weights = as_weights(sample_weight)
    dependence = read_dependence(groups, time_values, suite.resampling_unit == "time")
    scored = score(table, y, outputs, suite.loss_spec(metric), weights, dependence)
    policy = suite.decision_policy
    sample = whole_sample(
        scored.with_true_class() if suite.slice_on_target else scored,
        check_level(policy, len(suite.checks)),
        policy.n_bootstrap,
        policy.n_bootstrap,
        policy.random_state,
    )
    outcomes = evaluate(suite, sample)
    loss, metrics = overall_metrics(sample)
    doubts = [
        *row_doubts(scored),
        *disagreement_doubts(loss, metrics.values()),
        *settings_doubts(suite, scored),
        *check_doubts(suite, outcomes, sample),
    ]
    if policy.method == "confidence":  # An observed mean is the same however rows depend.
        doubts += dependence_doubts(scored)
    return CheckEvaluationResult(
        suite=suite,
        outcomes=outcomes,
        sample_count=len(table),
        weighted=weights is not None,
        doubts=tuple(doubts),
        _sample=sample,
    )

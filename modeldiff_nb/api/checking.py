"""Running saved checks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis.diagnostics import diagnose
from ..analysis.doubts import row_doubts
from ..analysis.overall import overall_metrics
from ..checks.doubts import check_doubts, custom_metrics, settings_doubts
from ..checks.drift import unchecked_levels
from ..checks.evaluation import CheckOutcome, evaluate
from ..checks.policy import CheckDecisionPolicy, check_level
from ..data.dependence import read_dependence
from ..data.doubts import Doubt
from ..data.operating_points import at_same_rate, is_same_rate
from ..data.predictions import read_output, score
from ..data.table import Table
from ..data.undeclared_dependence import dependence_doubts
from ..data.vectors import as_weights, check_aligned
from ..data.writing import PathLike
from ..inference.disagreement import disagreement_doubts
from ..inference.measurable import Measurable
from ..inference.sample import Sample, whole_sample
from ..metrics.losses import CustomLoss
from ..reports.check_result import CheckEvaluationResult
from ..reports.suite import CheckSuite, as_suite


def evaluate_checks(
    checks: CheckSuite | PathLike,
    baseline_predictions: Any,
    candidate_predictions: Any,
    X: Any,
    y: Any = None,
    decision_policy: CheckDecisionPolicy | None = None,
    *,
    groups: Any = None,
    time_values: Any = None,
    sample_weight: Any = None,
    classes: Any = None,
    metric: CustomLoss | None = None,
    thresholds: Any = None,
) -> CheckEvaluationResult:
    """Run a suite on two models' predictions. Nothing is searched.

    Parameters
    ----------
    checks : CheckSuite or path
        The suite, which knows its task, metrics, labels and thresholds.
    baseline_predictions, candidate_predictions : array-like
        As for `compare_predictions`.
    X : table
        The features that the checks' conditions name.
    y : array-like, optional
        Each row's outcome. Leave it out only if no check needs one.
    decision_policy : CheckDecisionPolicy, optional
        Overrides the suite's own.
    groups, time_values : array-like, optional
        Intervals and noise then come from whole groups or time blocks. Leaving out what the suite
        was made with raises a doubt.
    sample_weight : array-like, optional
        Required by a suite from a weighted comparison.
    classes : list, optional
        The label of each probability column, if they are neither named nor in sorted order.
    metric : callable, optional
        The function itself, where the suite names a custom loss.
    thresholds : (float, float) or "same_rate", optional
        Overrides the suite's own, as for a new candidate with another operating point.

    Returns
    -------
    CheckEvaluationResult

    Examples
    --------
    >>> suite = md.compare_predictions(*md.datasets.make_example()).export_checks()
    >>> md.evaluate_checks(suite, *md.datasets.make_example(random_state=1)).overall_status
    'fail'
    """
    suite, sample = read_for_checks(
        as_suite("checks", checks),
        baseline_predictions,
        candidate_predictions,
        X,
        y,
        decision_policy,
        groups=groups,
        time_values=time_values,
        sample_weight=sample_weight,
        classes=classes,
        metric=metric,
        thresholds=thresholds,
    )
    return run_checks(suite, sample, sample)


def read_for_checks(
    suite: CheckSuite,
    baseline_predictions: Any,
    candidate_predictions: Any,
    X: Any,
    y: Any,
    decision_policy: CheckDecisionPolicy | None,
    *,
    groups: Any,
    time_values: Any,
    sample_weight: Any,
    classes: Any,
    thresholds: Any,
    metric: CustomLoss | None = None,
) -> tuple[CheckSuite, Sample]:
    """Return the suite with these settings, and the rows as it scores them."""
    if decision_policy is not None:
        suite = suite.with_decision_policy(decision_policy)
    if thresholds is not None and not is_same_rate(thresholds):
        suite = replace(suite, thresholds=thresholds)
    if metric is not None and not (custom_metrics(suite) and callable(metric)):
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
    used = [check.metric or suite.metric for check in suite.checks] or [suite.metric]
    spec = replace(
        suite.loss_spec(metric), metric=suite.metric if suite.metric in used else used[0]
    )
    scored = score(table, y, outputs, spec, weights, dependence)
    if is_same_rate(thresholds):
        scored = at_same_rate(scored, np.arange(len(table)))
        suite = replace(suite, thresholds=scored.spec.thresholds)
    policy = suite.decision_policy
    sample = whole_sample(
        scored.with_true_class() if suite.slice_on_target else scored,
        check_level(policy, len(suite.checks)),
        policy.n_bootstrap,
        policy.n_bootstrap,
        policy.random_state,
    )
    return suite, sample


def run_checks(suite: CheckSuite, measured: Measurable, sample: Sample) -> CheckEvaluationResult:
    """Run a suite on the `measured` rows. Doubts come from those of them that are in memory."""
    outcomes = evaluate(suite, measured)
    doubts, notes = _remarks(suite, outcomes, sample)
    doubts += unchecked_levels(suite.checks, [o.support_count for o in outcomes], len(measured))
    if np.array_equal(sample.scored.baseline, sample.scored.candidate):
        rows = "every row" if len(sample) == len(measured) else "every sampled row"
        notes.append(f"The two models' predictions are the same in {rows}.")
    return CheckEvaluationResult(
        suite=suite,
        outcomes=outcomes,
        sample_count=len(measured),
        weighted=measured.scored.weights is not None,
        doubts=tuple(doubts),
        notes=tuple(notes),
        _sample=sample,
    )


def _remarks(
    suite: CheckSuite, outcomes: Sequence[CheckOutcome], sample: Sample
) -> tuple[list[Doubt], list[str]]:
    scored = sample.scored
    loss, metrics = overall_metrics(sample)
    model_doubts, notes = diagnose(scored, metrics)
    # A metric that has a check on all rows is judged there, by the tolerance that was chosen.
    guarded = {check.metric or suite.metric for check in suite.checks if not check.conditions}
    unguarded = [metric for name, metric in metrics.items() if name not in guarded]
    passed = all(each.status == "pass" or each.severity == "warn" for each in outcomes)
    doubts = [
        *row_doubts(scored),
        *disagreement_doubts(loss, unguarded, passed),
        *model_doubts,
        *settings_doubts(suite, scored),
    ]
    if suite.decision_policy.method == "confidence":  # Dependence leaves an observed mean as it is.
        doubts += dependence_doubts(scored)
    warn_only = {check.id for check in suite.checks if check.severity == "warn"}
    for doubt in check_doubts(suite, outcomes, sample):
        if doubt.check_id in warn_only:
            notes.append(doubt.message)
        else:
            doubts.append(doubt)
    return doubts, notes

"""Running a suite on rows that are read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..checks.check import accepted_harm
from ..checks.doubts import check_doubts, custom_metrics, settings_doubts
from ..checks.drift import unchecked_levels
from ..checks.evaluation import evaluate, running
from ..checks.outcome import CheckOutcome
from ..checks.policy import CheckDecisionPolicy, check_level
from ..checks.suite_data import OWN
from ..checks.tolerances import refuse_unfailing
from ..data.comparison_data import ONLY, ComparisonData
from ..data.predictions.budgets import as_budget
from ..data.predictions.doubts import own_decision_doubts
from ..data.predictions.operating_points import SAME_RATE, is_same_rate
from ..data.predictions.scored import Scored
from ..doubts import IDENTICAL, Doubt, after_acceptances
from ..errors import InputError
from ..inference.confined import on_own_units
from ..inference.disagreement import disagreement_doubts
from ..inference.measurable import Measurable
from ..inference.peers.doubts import broken_series_doubts
from ..inference.sample import Sample, whole_sample
from ..messages import option
from ..metrics.catalog import find_metric
from ..metrics.families.losses import CustomLoss
from ..reports.check_result import CheckEvaluationResult
from ..reports.suite import CheckSuite, as_suite
from ..storage.writing import PathLike
from .known import harmed_parts, other_harm_doubts
from .locations import InMemory
from .overall.diagnostics import diagnose
from .overall.doubts import row_doubts
from .overall.metrics import overall_metrics


def prepared_suite(
    checks: CheckSuite | PathLike,
    decision_policy: CheckDecisionPolicy | None,
    metric: CustomLoss | None,
    is_weighted: bool,
) -> CheckSuite:
    """Return the suite to run, or refuse arguments that do not fit it."""
    suite = as_suite("checks", checks)
    if metric is not None and not (custom_metrics(suite) and callable(metric)):
        raise InputError(
            f"metric takes the function of a custom loss, and this suite's is {suite.metric!r}.",
            "metric",
        )
    for check in suite.checks:
        refuse_unfailing(check, suite.metric)
    if suite.weighted and not is_weighted:
        raise InputError(
            f"This suite's tolerances are for weighted means. Pass {option('sample_weight')}.",
            "sample_weight",
        )
    return suite if decision_policy is None else suite.with_decision_policy(decision_policy)


def run_checks(
    suite: CheckSuite,
    data: ComparisonData,
    location: InMemory,
    metric: CustomLoss | None,
    thresholds: Any,
    strict: bool,
) -> CheckEvaluationResult:
    """Run a suite on all rows."""
    suite, scored = _scored(suite, data, location, metric, thresholds)
    scored, found = location.with_dependence(scored)
    policy, level = suite.decision_policy, check_level(suite.decision_policy, len(suite.checks))
    sample = whole_sample(
        scored, level, policy.n_bootstrap, policy.n_bootstrap, policy.random_state
    )
    measured = location.measurable(sample)
    finer = {}
    for check in suite.checks:  # One group is resampled by time or by row.
        with running(check):
            if (own := on_own_units(sample, check.conditions, location.measurable)) is not sample:
                finer[check.id] = location.measurable(own)
    outcomes = tuple(
        replace(o, _harmed_parts=partial(harmed_parts, check, suite, sample))
        for check, o in zip(suite.checks, evaluate(suite, measured, finer), strict=True)
    )
    doubts, notes = _remarks(suite, outcomes, sample, measured, location)
    doubts += unchecked_levels(suite.checks, [o.support_count for o in outcomes], len(measured))
    doubts += own_decision_doubts(scored, [data.baseline, data.candidates[ONLY]])
    judges_quality = any(not find_metric(o.metric or suite.metric).is_movement for o in outcomes)
    if judges_quality and scored.identical and measured.identical:
        doubts.insert(0, IDENTICAL)
    still_open, accepted = after_acceptances([*data.doubts, *doubts], suite.accepted)
    return CheckEvaluationResult(
        suite=suite,
        outcomes=outcomes,
        sample_count=len(measured),
        weighted=scored.weights is not None,
        doubts=still_open,
        strict=bool(strict),
        notes=(*accepted, *notes, *found, *data.notes),
        _sample=sample,
    )


def _scored(
    suite: CheckSuite,
    data: ComparisonData,
    location: InMemory,
    metric: CustomLoss | None,
    thresholds: Any,
) -> tuple[CheckSuite, Scored]:
    """Return the suite with the thresholds that apply, and the rows as it scores them."""
    if data.ranked:
        raise InputError("A suite runs on one candidate. Run it once for each.", "candidate")
    candidate = data.candidates[ONLY]
    if is_same_rate(thresholds) or as_budget(thresholds):
        kept = None if as_budget(suite.threshold_rule) else suite.thresholds
        suite = replace(suite, thresholds=kept, threshold_rule=thresholds)
    elif thresholds is not None:
        suite = replace(suite, thresholds=thresholds, threshold_rule=None)
    elif suite.threshold_rule == OWN and len(data.models_of(candidate)) == 2:
        suite = replace(suite, thresholds=None)
    used = [check.metric or suite.metric for check in suite.checks] or [suite.metric]
    spec = replace(
        suite.loss_spec(metric), metric=suite.metric if suite.metric in used else used[0]
    )
    dependence = replace(data.dependence, by_time=suite.resampling_unit == "time")
    scored = replace(data, dependence=dependence).scored(candidate, spec)
    if suite.threshold_rule == SAME_RATE:
        scored = location.at_same_rate(scored)
    suite = replace(suite, thresholds=scored.spec.thresholds)
    return suite, scored.with_true_class() if suite.slice_on_target else scored


def _remarks(
    suite: CheckSuite,
    outcomes: Sequence[CheckOutcome],
    sample: Sample,
    measured: Measurable,
    location: InMemory,
) -> tuple[list[Doubt], list[str]]:
    scored = sample.scored
    passed = all(each.status == "pass" or each.severity == "warn" for each in outcomes)
    # Only a pass is worth an engine's further scans.
    loss, metrics = overall_metrics(measured if passed else sample)
    conditions = [condition for check in suite.checks for condition in check.conditions]
    table = location.with_every_value(scored, conditions) if passed else scored.table
    model_doubts, notes = diagnose(measured if passed else sample, metrics)
    # A metric that has a check on all rows is judged there, by the tolerance that was chosen.
    guarded = {check.metric or suite.metric for check in suite.checks if not check.conditions}
    unguarded = [metric for name, metric in metrics.items() if name not in guarded]
    doubts = [
        *row_doubts(measured),
        *disagreement_doubts(loss, unguarded, passed),
        *model_doubts,
        *settings_doubts(suite, scored),
    ]
    if not scored.identical:
        checked = [check.conditions for check in suite.checks]
        accepted = [c.conditions for c in suite.checks if c.conditions and accepted_harm(c)]
        doubts += broken_series_doubts(sample, checked, accepted, location.measurable)
    warn_only = {check.id for check in suite.checks if check.severity == "warn"}
    of_checks = check_doubts(suite, outcomes, table, measured)
    for doubt in (*of_checks, *other_harm_doubts(suite, outcomes, sample)):
        if doubt.check_id in warn_only:
            notes.append(doubt.message)
        else:
            doubts.append(doubt)
    return doubts, notes

"""What each command does: read the file, call the library, write the results, apply the gates."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..api.candidates import compare_candidates
from ..api.checking import evaluate_checks
from ..api.comparing import compare_losses, compare_predictions
from ..api.stable import compare_stable_predictions
from ..api.unlabeled import compare_unlabeled
from ..checks.check import SavedCheck
from ..checks.policy import CheckDecisionPolicy
from ..data.doubts import DOUBT_KINDS, Doubt
from ..messages import short
from ..metrics.catalog import find_metric, tasks_of
from ..metrics.rows import PRECOMPUTED
from ..reports.changes import ChangeReport
from ..reports.check_result import CheckEvaluationResult
from ..reports.displayable import Displayable
from ..reports.leaderboard import Leaderboard
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite
from ..search.config import ModelDiffConfig, StabilityConfig
from .in_duckdb import check_in_duckdb, compare_in_duckdb, in_duckdb_or_memory
from .inputs import Inputs, for_check, for_comparison, is_leaderboard
from .messages import Result, refusals_with_flags, say, with_flags_in_remarks
from .outputs import check_extensible, check_outputs, deliver, export_checks, levels_text

_ONLY = "the candidate"


def compare(given: Namespace) -> int:
    """Run `compare` or `stability`, and return 1 if a gate trips."""
    known_path = getattr(given, "known_checks", None)
    outputs = [given.json, given.html, given.markdown]
    check_outputs([given.data, known_path], outputs, given.export_checks)
    SavedCheck(**_check_settings(given))
    _refuse_conflicts(given)
    config = _overridden(ModelDiffConfig(), given)
    check_extensible(given, config)
    known = None if known_path is None else CheckSuite.load(known_path)
    result: ModelDiffReport | Leaderboard = in_duckdb_or_memory(
        given.data,
        partial(compare_in_duckdb, given, config),
        partial(_compare_in_memory, given, config, known),
    )
    reports = result.reports if isinstance(result, Leaderboard) else {_ONLY: result}
    tables = [
        levels_text(report, column) for report in reports.values() for column in given.by or ()
    ]

    def export(path: Path) -> None:
        export_checks(_suite_of(list(reports.values()), given), path)

    deliver(result, [*_files(result, given), (given.export_checks, export)], tables)
    tripped = [reason for name, r in reports.items() for reason in _tripped_gates(name, r, given)]
    return _exit_code([*tripped, *_strict_gate(result.doubts, given)])


def _refuse_conflicts(given: Namespace) -> None:
    if (given.validation_strategy == "explicit") != (given.split_column is not None):
        raise ValueError(
            "--split-column and --validation-strategy explicit go together. Pass both."
        )
    if is_leaderboard(given) and (given.command != "compare" or not given.target or given.by):
        raise ValueError(
            "--candidate NAME=COLUMN needs the command compare and --target, and takes no --by. "
            "For one candidate, pass --candidate-pred."
        )
    if given.command == "stability" and given.target is None:
        raise ValueError("stability needs --target. Without outcomes, run compare.")


def _compare_in_memory(
    given: Namespace, config: ModelDiffConfig, known: CheckSuite | None
) -> ModelDiffReport | Leaderboard:
    inputs = for_comparison(given, known)
    with refusals_with_flags(inputs.features):
        result = _comparison(given, inputs, config, known)
    if not isinstance(result, Leaderboard):
        return _with_remarks(result, inputs)
    reports = {name: _with_remarks(report, inputs) for name, report in result.reports.items()}
    return replace(result, reports=reports)


def _comparison(
    given: Namespace, inputs: Inputs, config: ModelDiffConfig, known: CheckSuite | None
) -> ModelDiffReport | Leaderboard:
    """Call the function that the flags ask for."""
    options: dict[str, Any] = inputs.options | {
        "config": config,
        "validation_strategy": given.validation_strategy,
        "slice_on_target": given.slice_on_target,
        "progress": not given.quiet,
        "margin": given.margin,
    }
    baseline, X, y, scoring = inputs.baseline, inputs.X, inputs.y, (given.task, given.metric)
    if is_leaderboard(given):
        return compare_candidates(baseline, inputs.candidates, X, y, *scoring, **options)
    if given.command == "stability":
        options |= {
            "stability_config": _overridden(StabilityConfig(), given),
            "known_checks": known,
        }
        return compare_stable_predictions(baseline, inputs.candidate, X, y, *scoring, **options)
    if tasks_of(given.metric) == (PRECOMPUTED,):
        is_score = find_metric(given.metric).greater_is_better
        return compare_losses(baseline, inputs.candidate, X, is_score, **options)
    if y is None:
        return compare_unlabeled(baseline, inputs.candidate, X, *scoring, **options)
    return compare_predictions(baseline, inputs.candidate, X, y, *scoring, **options)


def _check_settings(given: Namespace) -> dict[str, Any]:
    names = (
        "max_loss_increase",
        "max_relative_increase",
        "limit",
        "min_samples",
        "metric",
        "severity",
    )
    return {name: getattr(given, f"check_{name}") for name in names}


def _suite_of(reports: Sequence[ModelDiffReport], given: Namespace) -> CheckSuite:
    """Return a suite with one check for each region in which any of the candidates is worse."""
    regions = {r.conditions: r for report in reports for r in report._worse_regions()}
    suite = reports[0].export_checks([])
    for region in regions.values():
        suite = suite.with_check(region, **_check_settings(given))
    return suite


def check(given: Namespace) -> int:
    """Run `check`, and return 0 only if a non-empty suite passes whole."""
    check_outputs([given.data, given.checks], [given.json, given.html, given.markdown, given.junit])
    if is_leaderboard(given):
        raise ValueError("check runs one candidate. Pass it as --candidate-pred.")
    suite = CheckSuite.load(given.checks)
    policy = _overridden(suite.decision_policy, given)
    result = in_duckdb_or_memory(
        given.data,
        partial(check_in_duckdb, given, suite, policy),
        partial(_check_in_memory, given, suite, policy),
    )
    deliver(
        result,
        [*_files(result, given), (given.junit, partial(result.to_junit_xml, strict=given.strict))],
    )
    code = _exit_code(_strict_gate(result.doubts, given))
    return code if result.overall_status == "pass" else 1


def _check_in_memory(
    given: Namespace, suite: CheckSuite, policy: CheckDecisionPolicy
) -> CheckEvaluationResult:
    inputs = for_check(given, suite)
    with refusals_with_flags(inputs.features):
        result = evaluate_checks(
            suite, inputs.baseline, inputs.candidate, inputs.X, inputs.y, policy, **inputs.options
        )
    return _with_remarks(result, inputs)


def _overridden(settings: Any, given: Namespace) -> Any:
    flags = {field.name: getattr(given, field.name, None) for field in fields(settings)}
    return replace(settings, **{name: value for name, value in flags.items() if value is not None})


def _with_remarks(result: Result, inputs: Inputs) -> Result:
    """Return the result with the reader's doubts and notes, and its own in terms of flags."""
    result = with_flags_in_remarks(result, inputs.features)
    doubts, notes = (*inputs.doubts, *result.doubts), (*inputs.notes, *result.notes)
    return replace(result, doubts=doubts, notes=notes)


def _files(
    result: Displayable, given: Namespace
) -> list[tuple[Path | None, Callable[[Path], object]]]:
    return [
        (given.json, result.to_json),
        (given.html, result.to_html),
        (given.markdown, result.to_markdown),
    ]


def _tripped_gates(name: str, report: ModelDiffReport, given: Namespace) -> list[str]:
    reasons, worse = [], report._worse_regions()
    if given.fail_on_significant_regression and report.is_worse_anywhere:
        where = f"for {worse[0].description}" if worse else "overall"
        did = (
            "moved much more than usual"
            if isinstance(report, ChangeReport)
            else "is significantly worse"
        )
        reasons.append(f"{name} {did} {where}")
    limit, rise = given.max_overall_regression, report.overall["absolute_delta"]
    if limit is not None and rise > limit:
        change = f"{report.loss.label} changed by {short(rise, signed=True)}, above {limit:g}"
        reasons.append(f"the overall {change}" if name == _ONLY else f"{name}'s overall {change}")
    return reasons


def _strict_gate(doubts: Sequence[Doubt], given: Namespace) -> list[str]:
    if not given.strict or not doubts:
        return []
    causes = dict.fromkeys(doubt.summary or DOUBT_KINDS[doubt.kind] for doubt in doubts)
    return [f"--strict allows no doubt, and {', and '.join(causes)}"]


def _exit_code(tripped: Sequence[str]) -> int:
    for reason in tripped:
        say("gate tripped", reason)
    return 1 if tripped else 0

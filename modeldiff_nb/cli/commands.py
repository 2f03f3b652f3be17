"""What each command does: read the file, call the library, write the results, apply the gates."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from ..api.checking import evaluate_checks
from ..api.comparing import compare_predictions
from ..api.stable import compare_stable_predictions
from ..checks.check import SavedCheck
from ..data.doubts import DOUBT_KINDS, Doubt
from ..reports.check_result import CheckEvaluationResult
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite
from ..search.config import ModelDiffConfig, StabilityConfig
from .inputs import Inputs, for_check, for_comparison
from .messages import refusals_with_flags, say, with_flags
from .outputs import check_outputs, deliver, export_checks, suite_to_extend

Result = TypeVar("Result", bound=ModelDiffReport | CheckEvaluationResult)


def compare(given: Namespace) -> int:
    """Run `compare` or `stability`, and return 1 if a gate trips."""
    known_path = getattr(given, "known_checks", None)
    outputs = [given.json, given.html, given.markdown, given.export_checks]
    check_outputs([given.data, known_path], outputs)
    tolerance, min_samples = given.check_max_loss_increase, given.check_min_samples
    SavedCheck(max_loss_increase=tolerance, min_samples=min_samples)
    if (given.validation_strategy == "explicit") != (given.split_column is not None):
        raise ValueError(
            "--split-column and --validation-strategy explicit go together. Pass both."
        )
    config = _overridden(ModelDiffConfig(), given)
    existing = suite_to_extend(given, config)
    known = None if known_path is None else CheckSuite.load(known_path)
    function: Callable[..., ModelDiffReport] = compare_predictions
    options: dict[str, Any] = {"config": config}
    if given.command == "stability":
        function = compare_stable_predictions
        options["stability_config"] = _overridden(StabilityConfig(), given)
        options["known_checks"] = known

    inputs = for_comparison(given, known)
    with refusals_with_flags(inputs.features):
        report = function(
            inputs.baseline,
            inputs.candidate,
            inputs.X,
            inputs.y,
            given.task,
            given.metric,
            validation_strategy=given.validation_strategy,
            slice_on_target=given.slice_on_target,
            progress=not given.quiet,
            **inputs.options,
            **options,
        )
    report = _with_remarks(report, inputs)

    def export(path: Path) -> None:
        export_checks(report.export_checks(None, tolerance, min_samples), existing, path)

    deliver(report, [*_files(report, given), (given.export_checks, export)])
    return _exit_code([*_tripped_gates(report, given), *_strict_gate(report.doubts, given)])


def check(given: Namespace) -> int:
    """Run `check`, and return 0 only if a non-empty suite passes whole."""
    check_outputs([given.data, given.checks], [given.json, given.html, given.markdown, given.junit])
    suite = CheckSuite.load(given.checks)
    policy = _overridden(suite.decision_policy, given)
    inputs = for_check(given, suite)
    with refusals_with_flags(inputs.features):
        result = evaluate_checks(
            suite, inputs.baseline, inputs.candidate, inputs.X, inputs.y, policy, **inputs.options
        )
    result = _with_remarks(result, inputs)
    deliver(result, [*_files(result, given), (given.junit, result.to_junit_xml)])
    code = _exit_code(_strict_gate(result.doubts, given))
    return code if result.overall_status == "pass" else 1


def _overridden(settings: Any, given: Namespace) -> Any:
    flags = {field.name: getattr(given, field.name, None) for field in fields(settings)}
    return replace(settings, **{name: value for name, value in flags.items() if value is not None})


def _with_remarks(result: Result, inputs: Inputs) -> Result:
    """Return the result with the reader's doubts and notes, and its own in terms of flags."""
    doubts = [replace(d, message=with_flags(d.message, inputs.features)) for d in result.doubts]
    notes = [with_flags(note, inputs.features) for note in result.notes]
    return replace(result, doubts=(*inputs.doubts, *doubts), notes=(*inputs.notes, *notes))


def _files(result: Result, given: Namespace) -> list[tuple[Path | None, Callable[[Path], object]]]:
    return [
        (given.json, result.to_json),
        (given.html, result.to_html),
        (given.markdown, result.to_markdown),
    ]


def _tripped_gates(report: ModelDiffReport, given: Namespace) -> list[str]:
    reasons = []
    if given.fail_on_significant_regression and report.is_worse_anywhere:
        found = report.regressions(significant_only=True)
        where = f"for {found[0].description}" if found else "overall"
        reasons.append(f"the candidate is significantly worse {where}")
    limit, rise = given.max_overall_regression, report.overall["absolute_delta"]
    if limit is not None and rise > limit:
        reasons.append(f"the overall {report.loss.label} changed by {rise:+.4g}, above {limit:g}")
    return reasons


def _strict_gate(doubts: Sequence[Doubt], given: Namespace) -> list[str]:
    if not given.strict or not doubts:
        return []
    causes = dict.fromkeys(DOUBT_KINDS[doubt.kind] for doubt in doubts)
    return [f"--strict allows no doubt, and {', and '.join(causes)}"]


def _exit_code(tripped: Sequence[str]) -> int:
    for reason in tripped:
        say("gate tripped", reason)
    return 1 if tripped else 0

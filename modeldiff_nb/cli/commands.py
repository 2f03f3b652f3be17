"""What each command does: call the library, write the results, apply the gates."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

from ..api.tables import check_table, compare_table
from ..checks.check import SavedCheck
from ..data.comparison_data import by_name
from ..doubts import DOUBT_KINDS, Doubt
from ..messages import short
from ..reports.changes import ChangeReport
from ..reports.displayable import Displayable
from ..reports.leaderboard import Leaderboard
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite
from ..search.config import ModelDiffConfig, StabilityConfig
from .outputs import check_extensible, check_outputs, deliver, export_checks, levels_text, say

_ONLY = "the candidate"


def compare(given: Namespace) -> int:
    """Run `compare` or `stability`, and return 1 if a gate trips."""
    known_checks = getattr(given, "known_checks", None)
    check_outputs([*_tables(given), known_checks], _views(given), given.export_checks)
    SavedCheck(**_check_settings(given))
    config = _overridden(ModelDiffConfig(), given)
    check_extensible(given, config)
    is_stable = given.command == "stability"
    result: ModelDiffReport | Leaderboard = compare_table(
        **_keywords(given, compare_table),
        config=config,
        stability_config=_overridden(StabilityConfig(), given) if is_stable else None,
    )
    reports = result.reports if isinstance(result, Leaderboard) else {_ONLY: result}
    tables = [
        levels_text(report, column, name)
        for name, report in reports.items()
        for column in given.by or ()
    ]

    def export(path: Path) -> None:
        export_checks(_suite_of(list(reports.values()), given), path)

    deliver(result, [*_files(result, given), (given.export_checks, export)], tables)
    tripped = [reason for name, r in reports.items() for reason in _tripped_gates(name, r, given)]
    return _exit_code([*tripped, *_strict_gate(result.doubts, given)])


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
    check_outputs([*_tables(given), given.checks], [*_views(given), given.junit])
    suite = CheckSuite.load(given.checks)
    policy = _overridden(suite.decision_policy, given)
    keywords: dict[str, Any] = {"checks": suite, "decision_policy": policy}
    result = check_table(**_keywords(given, check_table) | keywords)
    junit = given.junit, partial(result.to_junit_xml, strict=given.strict)
    deliver(result, [*_files(result, given), junit])
    code = _exit_code(_strict_gate(result.doubts, given))
    return code if result.overall_status == "pass" else 1


def _keywords(given: Namespace, function: Callable[..., Any]) -> dict[str, Any]:
    """Return a function's keywords from the flags, each of which is stored under such a name."""
    flags = vars(given) | {"candidate": given.candidate or _candidates(given.named_candidates)}
    if given.thresholds is not None and len(given.thresholds) == 1:
        flags["thresholds"] = given.thresholds[0]
    return {n: flags[n] for n in signature(function).parameters if flags.get(n) is not None}


def _candidates(texts: Sequence[str]) -> Any:
    """Return each candidate's columns by its name. A lone bare --candidate is --candidate-pred."""
    if len(texts) == 1 and "=" not in texts[0]:
        return texts[0]
    parts = (text.partition("=") for text in texts)
    return by_name(
        [(name, (columns or name).split(",")) for name, _, columns in parts], "--candidate"
    )


def _tables(given: Namespace) -> list[Path | None]:
    return [given.table, given.candidate_table, given.target_table]


def _views(given: Namespace) -> list[Path | None]:
    return [given.json, given.html, given.markdown]


def _overridden(settings: Any, given: Namespace) -> Any:
    flags = {field.name: getattr(given, field.name, None) for field in fields(settings)}
    return replace(settings, **{name: value for name, value in flags.items() if value is not None})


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

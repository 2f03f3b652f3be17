"""All that exists for the sake of older files, and of modeldiff-ml.

That is its names for our figures, the choice of the oldest format that can hold a file, and the
reading of files that lack newer fields.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from .data.storage import convert, plain
from .metrics.rows import MULTICLASS

if TYPE_CHECKING:
    from .inference.result import RegionResult
    from .reports.check_result import CheckEvaluationResult
    from .reports.report import ModelDiffReport
    from .reports.suite import CheckSuite
    from .rules.conditions import Condition

REPORT_VERSIONS = ("1.0", "1.1", "2.0")
SUITE_VERSIONS = ("1.0", "1.1", "2.0", "3.0")

# The metrics and operators that a reader of each format knows. These lists never grow.
_METRICS_OF_1 = (
    "log_loss",
    "brier",
    "accuracy",
    "mae",
    "absolute_error",
    "mse",
    "squared_error",
    "rmse",
)
_METRICS_OF_2 = (*_METRICS_OF_1, "poisson_deviance", "pinball", "custom")
_OPERATORS_OF_1 = ("<=", ">", "==", "!=")
_OPERATORS_OF_3 = ("<", ">=")

_REGION_KEYS = (
    "description",
    "validation_support",
    "validation_fraction",
    "validation_delta",
    "confidence_interval",
    "baseline_mean_loss",
    "candidate_mean_loss",
    "score",
)


def overall(report: ModelDiffReport) -> dict[str, Any]:
    """Both models' loss over all rows, and their difference with its interval and p-value."""
    before, gap = report.loss.baseline.value, report.loss.difference
    return {
        "baseline": before,
        "candidate": report.loss.candidate.value,
        "absolute_delta": gap.value,
        "relative_delta": gap.value / abs(before) if before and gap.value is not None else None,
        "confidence_interval": [gap.low, gap.high],
        "p_value": report.loss.p_value,
    }


def aggregate_metrics(report: ModelDiffReport) -> dict[str, dict[str, float | None]]:
    """Each model's metrics as bare numbers. `metrics` has them with their intervals."""
    return {
        model: {name: getattr(metric, model).value for name, metric in report.metrics.items()}
        for model in ("baseline", "candidate")
    }


def disagreement(report: ModelDiffReport) -> dict[str, float | None]:
    """How far the two models' predictions lie apart."""
    return report.prediction_diagnostics


def region_score(region: RegionResult) -> float:
    """`abs(mean delta) * sqrt(share of rows)` on the discovery rows."""
    return abs(region.discovery_delta or 0) * math.sqrt(region.discovery_fraction)


def report_keys(report: ModelDiffReport) -> dict[str, Any]:
    """Return the keys of a report's JSON that restate its fields as modeldiff-ml names them."""
    return {
        "overall": overall(report),
        "aggregate_metrics": aggregate_metrics(report),
        "sample_counts": {
            "total": report.sample_count,
            "discovery": report.discovery_count,
            "validation": report.validation_count,
        },
    }


def region_keys(region: RegionResult) -> dict[str, Any]:
    """Return the same for a region."""
    return {key: plain(getattr(region, key)) for key in _REGION_KEYS}


def report_version(report: ModelDiffReport, is_stable: bool) -> str:
    """Return the oldest format whose readers would show this report rightly."""
    conditions = (condition for segment in report.segments for condition in segment.conditions)
    if (
        report.metric.partition(":")[0] not in _METRICS_OF_2
        or report.thresholds is not None
        or report.margin is not None
        or report.reseeding is not None
        or any(condition.operator in _OPERATORS_OF_3 for condition in conditions)
    ):
        return "2.0"
    return "1.1" if is_stable else "1.0"


def suite_version(suite: CheckSuite) -> str:
    """Return the oldest format whose readers would run this suite rightly."""
    family = suite.metric.partition(":")[0]
    checks = suite.checks
    if (
        family not in _METRICS_OF_2
        or suite.thresholds is not None
        or any(c.metric or c.limit is not None or c.severity != "fail" for c in checks)
        or any(check.max_relative_increase is not None for check in checks)
        or any(c.operator in _OPERATORS_OF_3 for check in checks for c in check.conditions)
    ):
        return "3.0"
    if (
        suite.task == MULTICLASS
        or family not in _METRICS_OF_1
        or suite.labels not in (None, (0, 1))
        or suite.weighted
        or suite.slice_on_target
        or not all(check.conditions for check in suite.checks)
        or not all(_fits_format_1(c) for check in suite.checks for c in check.conditions)
    ):
        return "2.0"
    return "1.0" if suite.decision_policy == type(suite.decision_policy)() else "1.1"


def _fits_format_1(condition: Condition) -> bool:
    has_extras = condition.value_type or condition.order or condition.cast
    orders_text = condition.operator in ("<=", ">") and isinstance(condition.value, str | bool)
    return condition.operator in _OPERATORS_OF_1 and not has_extras and not orders_text


def result_version(result: CheckEvaluationResult) -> str:
    """Return the oldest format that can hold a check result."""
    return max(result.suite.schema_version, "2.0" if result.weighted else "1.0")


def upgraded_report(data: dict[str, Any]) -> dict[str, Any]:
    """Return a saved comparison with the fields that the first releases did not write."""
    if "doubts" in data:
        return data
    warnings = convert(data.get("warnings", []), list[str])
    notes = [warning for warning in warnings if warning.startswith("Not searched")]
    doubts = [{"kind": "unspecified", "message": w} for w in warnings if w not in notes]

    def with_metric(regions: Any) -> list[dict[str, Any]]:
        return [
            region
            | {"metric": data.get("metric")}
            | {key: with_metric(region.get(key, [])) for key in ("hot_spots", "alternatives")}
            for region in convert(regions, list[dict[str, Any]])
        ]

    lists = [
        key for key in ("regression_regions", "improvement_regions", "segments") if key in data
    ]
    return data | {"doubts": doubts, "notes": notes} | {k: with_metric(data[k]) for k in lists}


def upgraded_result(data: dict[str, Any]) -> dict[str, Any]:
    """Return a saved check result with the fields that the first releases did not write."""
    if "doubts" in data:
        return data
    suspect = convert(data.get("prediction_warnings"), list[str])
    doubts: list[dict[str, Any]] = [
        {"kind": "predictions", "message": message} for message in suspect
    ]
    for outcome in convert(data.get("checks"), list[dict[str, Any]]):
        if drift := outcome.get("drift"):
            doubts.append({"kind": "drift", "message": drift, "check_id": outcome.get("id")})
    return data | {"doubts": doubts}

"""The versions of saved files, and all that it takes to open the older ones."""

from __future__ import annotations

from typing import Any

from ..errors import InputError
from .strict_json import convert

REPORT_VERSIONS = ("1.0", "1.1", "2.0", "3.0")
SUITE_VERSIONS = ("1.0", "1.1", "2.0", "3.0", "4.0")  # Check results share these.
NOT_RUN = "not_run"  # The status in the outputs of a command that stopped early.
# In format 3.0, a relative tolerance on these was a share of 1 − score.
_SCORES_OF_3 = (
    *("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "macro_f1"),
    *("roc_auc", "average_precision", "score"),
)


def check_version(data: Any, known: tuple[str, ...]) -> None:
    """Refuse data that is no JSON object, or whose `schema_version` this release cannot read."""
    if not isinstance(data, dict):
        raise InputError(f"it must hold a JSON object, but holds a {type(data).__name__}.")
    if data.get("overall_status") == NOT_RUN:
        raise InputError(f"its run gave no result. {data.get('headline')}")
    if (version := data.get("schema_version")) not in known:
        raise InputError(
            f"schema_version {version!r} is not one that this release reads "
            f"({', '.join(known)}). If a newer release wrote it, upgrade modeldiff-nb."
        )


def migrated_report(data: dict[str, Any]) -> dict[str, Any]:
    """Return a saved report of any version in the newest format."""
    check_version(data, REPORT_VERSIONS)
    data = data | {"schema_version": REPORT_VERSIONS[-1]}
    if "doubts" in data or "regression_regions" not in data:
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


def migrated_suite(data: dict[str, Any]) -> dict[str, Any]:
    """Return a saved suite of any version in the newest format, in which it decides as before."""
    check_version(data, SUITE_VERSIONS)
    if data["schema_version"] >= "4.0" or not isinstance(checks := data.get("checks"), list):
        return data
    return data | {"checks": [_migrated_check(check, data.get("metric")) for check in checks]}


def _migrated_check(check: Any, suite_metric: object) -> Any:
    if not isinstance(check, dict):
        return check
    metric, is_relative = check.get("metric") or suite_metric, check.get("max_relative_increase")
    if metric == "rmse" and (is_relative or check.get("max_loss_increase")):
        limit = check.get("limit")  # A tolerance was in squared error, and only a limit an RMSE.
        squared = {"limit": limit * abs(limit)} if isinstance(limit, int | float) else {}
        return check | {"metric": "mse"} | squared
    return check | {"relative_to_loss": True} if is_relative and metric in _SCORES_OF_3 else check


def migrated_result(data: dict[str, Any]) -> dict[str, Any]:
    """Return a saved check result of any version in the newest format."""
    check_version(data, SUITE_VERSIONS)
    data = {"strict": False} | data  # Before 4.0, a doubt left the status as it was.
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

"""The versions of saved files, and all that it takes to open the older ones."""

from __future__ import annotations

import math
from collections.abc import Callable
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
    if data["schema_version"] < "3.0" and data.get("metric") == "rmse" and "all_rows" in data:
        try:
            data = _in_rmse(
                data, *(data["loss"][model]["value"] for model in ("baseline", "candidate"))
            )
        except (TypeError, LookupError, AttributeError, ArithmeticError) as error:
            raise InputError(f"its figures are damaged ({error!r}).") from None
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


def _in_rmse(data: Any, before: float, after: float) -> Any:
    """Return a part of an RMSE report whose slices were in squared error.

    A difference of squares is that of the roots times their sum. Where a difference was saved
    without its two figures, `before` and `after`, those of all rows, stand in.
    """

    def mapped(estimate: Any, function: Callable[[float], float]) -> Any:
        ends = {k: estimate.get(k) for k in ("value", "low", "high")} if estimate else {}
        return estimate and estimate | {k: function(v) for k, v in ends.items() if v is not None}

    def root(square: float) -> float:
        return math.sqrt(max(square, 0))

    def scaled(value: Any, by: float) -> Any:
        return value and value / (by or 1)

    if isinstance(data, list):
        return [_in_rmse(item, before, after) for item in data]
    if not isinstance(data, dict) or "feature" in data:
        return data
    if data.get("baseline_loss") is not None and "contribution" in data:
        square = data["baseline_loss"]
        first, second = root(square), root(data["candidate_loss"])
        return data | {
            "baseline_loss": first,
            "candidate_loss": second,
            "delta": mapped(data["delta"], lambda gap: root(square + gap) - first),
            "candidate": mapped(data.get("candidate"), root),
            "noise": scaled(data["noise"], first + second),
            "candidate_noise": scaled(data.get("candidate_noise"), 2 * second),
            "contribution": scaled(data["contribution"], before + after),
        }
    data = {key: _in_rmse(value, before, after) for key, value in data.items()}
    own = data["validation"] if "contrast" in data else {}
    both = (own.get("baseline_loss") or before) + (own.get("candidate_loss") or after)
    if found := data.get("reseeding"):
        data["reseeding"] = found | {k: scaled(found[k], both) for k in ("spread", "low", "high")}
    if own:
        data["discovery_delta"] = scaled(data.get("discovery_delta"), both)
        data["contrast"] = mapped(data.get("contrast"), lambda gap: scaled(gap, both))
    return data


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
    saved = convert(check.get("provenance", {}), dict[str, Any])
    has_squares = is_relative or check.get("max_loss_increase") or "noise" in saved
    if metric == "rmse" and has_squares and "unit" not in saved:
        return _as_squared_error(check)
    return check | {"relative_to_loss": True} if is_relative and metric in _SCORES_OF_3 else check


def _as_squared_error(check: dict[str, Any]) -> dict[str, Any]:
    """Return an RMSE check or outcome, of which all but the limit was in squared error."""
    limit = check.get("limit")
    squared = {"limit": limit * abs(limit)} if isinstance(limit, int | float) else {}
    return check | {"metric": "mse"} | squared


def migrated_result(data: dict[str, Any]) -> dict[str, Any]:
    """Return a saved check result of any version in the newest format."""
    check_version(data, SUITE_VERSIONS)
    if "strict" not in data:  # Before 4.0, a doubt left the status as it was.
        outcomes = [
            _as_squared_error(each)
            if (each.get("metric") or data.get("metric")) == "rmse"
            else each
            for each in convert(data.get("checks"), list[dict[str, Any]])
        ]
        data = data | {"strict": False, "checks": outcomes}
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

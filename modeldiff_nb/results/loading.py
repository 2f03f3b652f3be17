"""Reopening a saved report."""

from __future__ import annotations

from typing import Any

from ..analysis.comparison import Comparison
from ..analysis.forecasts import ForecastComparison
from ..analysis.runs import FoldComparison, SeedComparison
from ..analysis.stable import StableComparison
from ..data.losses import LossSpec
from ..data.storage import PathLike, check_version, convert, load
from ..search.config import ModelDiffConfig
from .experiments import FoldsReport, ForecastReport, SeedsReport
from .report import ModelDiffReport, StabilityReport

VERSIONS = ("1.0", "1.1")
_KINDS: dict[str, tuple[type, type]] = {
    "regions": (Comparison, ModelDiffReport),
    "stability_selection": (StableComparison, StabilityReport),
    "forecasts": (ForecastComparison, ForecastReport),
    "folds": (FoldComparison, FoldsReport),
    "seeds": (SeedComparison, SeedsReport),
}


def load_report(path: PathLike) -> Any:
    """Reopen a report that `to_json` or the command line saved, such as a CI artifact.

    It comes back as the type that it was, with every view that needs no rows.
    """
    return load(path, "report", _from_dict)


def _with_typed_doubts(data: dict[str, Any]) -> dict[str, Any]:
    """Sort the warnings of a report that was saved without `doubts` into doubts and notes."""
    if "doubts" in data:
        return data
    warnings = convert(data.get("warnings", []), list[str])
    notes = [warning for warning in warnings if warning.startswith("Not searched")]
    doubts = [{"kind": "unspecified", "message": w} for w in warnings if w not in notes]
    return data | {"doubts": doubts, "notes": notes}


def _from_dict(data: Any) -> Any:
    check_version(data, VERSIONS)
    if "checks" in data:
        raise ValueError("it holds checks. Use CheckSuite.load or CheckEvaluationResult.load.")
    if "prediction_diagnostics" in data and not {"verdict", "loss"} & data.keys():
        raise ValueError("modeldiff-ml wrote it, without intervals. Run the comparison again.")
    if (kind := str(data.get("analysis", "regions"))) not in _KINDS:
        raise ValueError(f"analysis {kind!r} is unknown. A newer release may read it.")
    stored, shown = _KINDS[kind]
    report = shown(**vars(convert(_with_typed_doubts(data), stored)))
    try:
        if isinstance(report, Comparison):
            LossSpec(report.task, report.metric)
            ModelDiffConfig(**report.configuration)
        report.to_html()  # Its fields have the right types; this shows that they fit together.
    except (LookupError, ArithmeticError, AttributeError) as error:
        raise ValueError(f"its fields do not fit together ({error!r}).") from None
    return report

"""The result of comparing two models, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..checks.drift import ColumnSummary
from ..data.dependence import ResamplingUnit
from ..data.doubts import Doubt
from ..data.models import ModelRecord
from ..data.storage import plain_fields
from ..inference.result import RegionResult
from ..inference.sample import Measure
from ..stats.estimate import Estimate
from .metrics import MetricComparison

TYPICAL_SHARE = 0.1


@dataclass(frozen=True)
class Search:
    """What was searched, and the family of p-values behind the q-values.

    `detectable` is about the least delta that a region with a tenth of the rows would have needed
    to be found and confirmed four times in five. `shortage` is set in its place where the
    validation rows hold too few groups, time blocks or rows to confirm a lone region.
    """

    features: tuple[str, ...]
    skipped: dict[str, str]
    fewest_rows: int
    p_values: tuple[float, ...]
    detectable: float | None
    shortage: str | None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Everything that a report says. It holds no model and no rows."""

    schema_version: str = "1.0"
    task: str
    metric: str
    labels: tuple[str | bool | int | float, ...] | None
    inferred: tuple[str, ...]
    weighted: bool
    slice_on_target: bool
    thresholds: tuple[float, float] | None = None
    resampling_unit: ResamplingUnit | None = None
    columns: dict[str, ColumnSummary] = field(default_factory=dict)
    identical: bool
    sample_count: int
    split: dict[str, Any]
    loss: MetricComparison
    metrics: dict[str, MetricComparison]
    prediction_diagnostics: dict[str, float | None]
    disagreement_rate: Estimate | None
    regression_regions: list[RegionResult]
    improvement_regions: list[RegionResult]
    segments: list[RegionResult]
    all_rows: RegionResult
    remainder: Measure | None
    search: Search
    models: dict[str, ModelRecord] = field(default_factory=dict)
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    configuration: dict[str, Any]

    def regressions(self, significant_only: bool = False) -> list[RegionResult]:
        """Return where the candidate is worse: significant first, then by the loss at stake."""
        return [r for r in self.regression_regions if r.significant or not significant_only]

    def improvements(self, significant_only: bool = False) -> list[RegionResult]:
        """Return where the candidate is better: significant first, then by the loss at stake."""
        return [r for r in self.improvement_regions if r.significant or not significant_only]

    @property
    def verdict(self) -> str:
        """Whether the candidate is "better", "worse" or "inconclusive" over all rows."""
        return self.loss.verdict

    @property
    def is_worse_anywhere(self) -> bool:
        """Whether the candidate is significantly worse overall, in a region or in a segment."""
        regions = [*self.regression_regions, *self.segments]
        return self.verdict == "worse" or any(r.significant and r.sign > 0 for r in regions)

    @property
    def warnings(self) -> list[str]:
        """The message of each doubt, and then the notes."""
        return [*map(str, self.doubts), *self.notes]

    @property
    def discovery_count(self) -> int:
        """How many rows the search saw."""
        return int(self.split["discovery_count"])

    @property
    def validation_count(self) -> int:
        """How many rows judged the regions."""
        return int(self.split["validation_count"])

    @property
    def overall(self) -> dict[str, Any]:
        """Both models' loss over all rows, and their difference with its interval and p-value."""
        before, gap = self.loss.baseline.value, self.loss.difference
        return {
            "baseline": before,
            "candidate": self.loss.candidate.value,
            "absolute_delta": gap.value,
            "relative_delta": gap.value / abs(before) if before and gap.value is not None else None,
            "confidence_interval": [gap.low, gap.high],
            "p_value": self.loss.p_value,
        }

    @property
    def aggregate_metrics(self) -> dict[str, dict[str, float | None]]:
        """Each model's metrics as bare numbers. `metrics` has them with their intervals."""
        return {
            model: {name: getattr(metric, model).value for name, metric in self.metrics.items()}
            for model in ("baseline", "candidate")
        }

    @property
    def disagreement(self) -> dict[str, float | None]:
        """How far the two models' predictions lie apart."""
        return self.prediction_diagnostics

    def to_dict(self) -> dict[str, Any]:
        """Return the report as JSON types."""
        counts = self.sample_count, self.discovery_count, self.validation_count
        return {
            "schema_version": self.schema_version,
            "verdict": self.verdict,
            "overall": self.overall,
            "warnings": self.warnings,
            "aggregate_metrics": self.aggregate_metrics,
            "sample_counts": dict(zip(("total", "discovery", "validation"), counts, strict=True)),
        } | plain_fields(self)

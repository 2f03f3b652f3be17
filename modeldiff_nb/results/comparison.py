"""A comparison's figures and findings."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..checks.drift import ColumnSummary
from ..data.models.asking import ModelRecord
from ..data.units.dependence import ResamplingUnit
from ..doubts import Doubt
from ..inference.margin import lies_within
from ..inference.measurable import Measure
from ..inference.reach import SearchSummary
from ..inference.result import Flip, RegionResult, Reseeding
from ..metrics.catalog import find_metric
from ..metrics.estimation import MetricComparison
from ..metrics.rows import MODELS
from ..rules.conditions import Condition, Conditions
from ..stats.estimate import Estimate
from ..storage.migrations import REPORT_VERSIONS
from ..storage.strict_json import SAVED


@dataclass(frozen=True)
class KnownHarm:
    """A finding, or with no conditions the overall harm, that passing checks account for."""

    conditions: tuple[Condition, ...]
    check_ids: tuple[str, ...]


@dataclass(frozen=True)
class OverallLimit:
    """The `most` that the command let the overall loss rise, and whether findings count too."""

    most: float
    is_only_gate: bool


@dataclass(frozen=True)
class InputChange:
    """A row of `input_changes`. For a column that cannot be compared, `change` says why."""

    column: str
    change: str
    share: float | None = None
    where: str | None = None
    delta: float | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
    """The data of a `ModelDiffReport`, whose docstring describes each field."""

    schema_version: str = REPORT_VERSIONS[-1]
    task: str
    metric: str
    labels: tuple[str | bool | int | float, ...] | None
    inferred: tuple[str, ...]
    weighted: bool
    slice_on_target: bool
    thresholds: tuple[float, float] | None = None
    threshold_rule: str | None = None
    resampling_unit: ResamplingUnit | None = None
    panel: bool = False
    dependence_found: bool = False
    columns: dict[str, ColumnSummary] = field(default_factory=dict)
    identical: bool
    sample_count: int
    split: dict[str, Any]
    loss: MetricComparison
    relative_change: Estimate | None = None
    margin: float | None = None
    reseeding: Reseeding | None = None
    metrics: dict[str, MetricComparison]
    prediction_diagnostics: dict[str, float | None]
    disagreement_rate: Estimate | None
    regression_regions: list[RegionResult]
    improvement_regions: list[RegionResult]
    segments: list[RegionResult]
    all_rows: RegionResult
    remainder: Measure | None
    search: SearchSummary
    models: dict[str, ModelRecord] = field(default_factory=dict)
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    known_harms: tuple[KnownHarm, ...] = ()
    _changed_inputs: tuple[InputChange, ...] | None = field(default=None, metadata=SAVED)
    strict: bool = True
    overall_limit: OverallLimit | None = None
    configuration: dict[str, Any]
    _saved_headline: str | None = field(default=None, compare=False)

    def regressions(self, significant_only: bool = False) -> list[RegionResult]:
        """Return where the candidate is worse, significant regions first.

        They are ordered by the end of the delta's interval that is nearer to no harm, relative to
        the baseline's loss there, times the square root of their share of the rows. Regions that
        are no worse than the remaining rows come after those that are.

        Parameters
        ----------
        significant_only : bool, default False
            Leave out the regions that validation did not confirm.

        Returns
        -------
        list of RegionResult
        """
        return [r for r in self.regression_regions if r.significant or not significant_only]

    def improvements(self, significant_only: bool = False) -> list[RegionResult]:
        """Return where the candidate is better, ordered as in `regressions`.

        Parameters
        ----------
        significant_only : bool, default False
            Leave out the regions that validation did not confirm.

        Returns
        -------
        list of RegionResult
        """
        return [r for r in self.improvement_regions if r.significant or not significant_only]

    @property
    def verdict(self) -> str:
        """Over all rows: "better", "worse", "inconclusive", or with a margin "equivalent"."""
        if lies_within(self.loss.difference, self.margin):
            return "equivalent"
        return "inconclusive" if self._is_within_noise() else self.loss.verdict

    @property
    def is_worse_anywhere(self) -> bool:
        """Whether it is significantly worse overall or in a region, beyond its `known_harms`."""
        return self._is_worse_overall or bool(self._worse_regions())

    @property
    def overall_status(self) -> str:
        """The gate: "fail" if it is worse anywhere, "inconclusive" in doubt, or else "pass"."""
        if self._is_over_limit or self._fails_on_harm:
            return "fail"
        return "inconclusive" if self.strict and self.doubts else "pass"

    @property
    def _is_over_limit(self) -> bool:
        limit = self.overall_limit
        return limit is not None and (self.loss.difference.value or 0) > limit.most

    @property
    def _fails_on_harm(self) -> bool:
        limit = self.overall_limit
        return self.is_worse_anywhere and not (limit and limit.is_only_gate)

    @property
    def _is_worse_overall(self) -> bool:
        is_worse = self.verdict == "worse" or self._is_worse_outside_findings
        return is_worse and not self._is_known(())

    @property
    def _is_worse_outside_findings(self) -> bool:
        """Whether gains in some regions hide a harm in the remaining rows."""
        rest, found = self.remainder, [*self.regression_regions, *self.segments]
        if rest is None or self.reseeding or any(r._is_harm for r in found):
            return False
        change = find_metric(self.metric).figure_change(rest.delta)
        return rest.delta.sign > 0 and not lies_within(change, self.margin)

    def _is_known(self, conditions: Conditions) -> bool:
        return any(harm.conditions == conditions for harm in self.known_harms)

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
    def sample_counts(self) -> dict[str, int]:
        """The `total` number of rows, and how many served for `discovery` and `validation`."""
        sides = {"discovery": self.discovery_count, "validation": self.validation_count}
        return {"total": self.sample_count} | sides

    @property
    def sampled_count(self) -> int | None:
        """How many of a table's `sample_count` rows were fetched, if they lay in another engine.

        The search, `rows`, `evaluate`, and the explorer's what-ifs, columns and curves see only
        those, and so do all charts but `plot_regions` and `plot_metrics`.
        """
        return self.split.get("sampled_count")

    @property
    def _is_sampled(self) -> bool:
        return self.sampled_count not in (None, self.sample_count)

    def _is_within_noise(self) -> bool:
        """Return whether reseeding the baseline explains the overall difference."""
        return self.reseeding is not None and self.reseeding.explains(self.loss.difference.value)

    def _worse_regions(self) -> list[RegionResult]:
        worse: dict[frozenset[Condition], RegionResult] = {}
        for region in [*self.regression_regions, *self.segments]:
            if region._is_harm and not self._is_known(region.conditions):
                worse.setdefault(frozenset(region.conditions), region)
        return list(worse.values())

    @property
    def overall(self) -> dict[str, Any]:
        """Both models' `loss` over all rows, such as 1 − recall, and its delta with its test."""
        before, gap = self.loss.baseline.value, self.loss.difference
        return {
            "loss": self.loss.label,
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
            for model in MODELS
        }

    @property
    def disagreement(self) -> dict[str, float | None]:
        """How far the two models' predictions lie apart."""
        return self.prediction_diagnostics

    @property
    def _listed_regions(self) -> list[RegionResult]:
        return [*self.regression_regions, *self.improvement_regions, *self.segments]


@dataclass(frozen=True, kw_only=True, repr=False)
class Changes(Comparison):
    """The data of a `ChangeReport`."""

    flips: tuple[Flip, ...] = ()

    def regions(self, significant_only: bool = False) -> list[RegionResult]:
        """Return where predictions moved much more than elsewhere, significant ones first.

        Parameters
        ----------
        significant_only : bool, default False
            Leave out the regions that validation did not confirm.

        Returns
        -------
        list of RegionResult
        """
        return self.regressions(significant_only)

    @property
    def verdict(self) -> str:
        """Whether the predictions are "changed" or "unchanged"."""
        return "unchanged" if self.identical else "changed"

    @property
    def _is_worse_outside_findings(self) -> bool:
        return False  # Some move is usual.

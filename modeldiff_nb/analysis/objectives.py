"""What is measured: the change in loss or, without outcomes, how far the predictions moved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from ..checks.suite_data import OWN
from ..data.comparison_data import ComparisonData
from ..data.predictions.budgets import as_budget
from ..data.predictions.outputs import Output
from ..data.predictions.scoring import could_be_labels
from ..diagnosis.findings import with_diagnosis
from ..doubts import IDENTICAL, Doubt
from ..errors import InputError
from ..inference.describing import RegionDescriber
from ..inference.margin import beyond_margin
from ..inference.measurable import Measurable, union_of
from ..inference.result import RegionResult
from ..inference.retraining import beyond_reseeding
from ..inference.sample import Sample
from ..inference.unlabelled.excess import excess_metric, with_excess
from ..inference.unlabelled.general_move import have_all_moved
from ..inference.unlabelled.movement import as_movement, flips, rank_by_move, stands_out
from ..inference.validation import rank_by_harm
from ..metrics.base import Metric
from ..metrics.catalog import find_metric, metric_name
from ..metrics.estimation import MetricComparison
from ..metrics.families.decisions import ACCURACY
from ..metrics.families.losses import LOG_LOSS, CustomLoss
from ..metrics.families.movement import FLIP_RATE, PREDICTION_SHIFT, Mismatch, Movement
from ..metrics.families.regression import MAE
from ..metrics.rows import BINARY, CLASSIFICATION, PRECOMPUTED, RANKING, REGRESSION
from ..reports.changes import ChangeReport
from ..reports.report import ModelDiffReport
from ..rules.conditions import select
from ..search.discovery import Proposal
from ..stats.arrays import Ints
from .known import with_known_checks
from .overall.doubts import claim_doubts, interval_doubts
from .proposers import OneSearch
from .settings import Settings


@dataclass(frozen=True)
class LossChange:
    """Looks for regions in which the candidate's loss is higher or lower."""

    settings: Settings

    def metric(self, task: str, outputs: Sequence[Output]) -> str | CustomLoss:
        """Return the metric that was asked for, or else the usual one for these outputs."""
        if task == RANKING:
            return self.settings.metric or "ndcg:10"
        if task == BINARY and as_budget(self.settings.thresholds):
            return self.settings.metric or "recall"
        if task == REGRESSION:
            return self.settings.metric or MAE.name
        only_labels = any(map(could_be_labels, outputs))
        return self.settings.metric or (ACCURACY if only_labels else LOG_LOSS).name

    def tested(self, whole: Sample, discovery_rows: Ints) -> Sample:
        """Return the rows as the search and the tests see them."""
        return whole

    def wanted(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        return list(proposals)

    def is_listed(self, region: RegionResult, metric: Metric) -> bool:
        """Return whether a tested region belongs in the report."""
        return True

    def finished(
        self, region: RegionResult, describer: RegionDescriber, margin: float | None
    ) -> RegionResult:
        """Return a tested region as a report shows it."""
        region = beyond_reseeding(beyond_margin(region, describer.sample.scored.metric, margin))
        is_local_finding = region.significant and region.conditions
        return describer.with_metrics(region) if is_local_finding else region

    def rank(self, region: RegionResult, all_rows: RegionResult) -> tuple[float, ...]:
        """Return the key by which a report lists its regions."""
        return rank_by_harm(region, all_rows.baseline_mean_loss)

    def doubts(
        self,
        loss: MetricComparison,
        all_rows: RegionResult,
        findings: Sequence[RegionResult],
        sample: Measurable,
    ) -> Iterator[Doubt]:
        """Yield what may undo the verdict or a finding. `sample` holds the validation rows."""
        yield from interval_doubts(all_rows, sample.scored)
        yield from claim_doubts(loss, findings, sample)

    def report(self, proposer: OneSearch, whole: Measurable, **fields: Any) -> ModelDiffReport:
        """Return the report that has these fields, as the gate judges it."""
        settings, rule = self.settings, self.settings.thresholds
        if rule is None and fields["thresholds"] is not None:
            rule = OWN
        fields |= {"threshold_rule": rule if isinstance(rule, str) else None}
        report = self._report(proposer, whole, strict=settings.strict, **fields)
        report = with_diagnosis(report, whole.scored, settings.config)
        if (known := settings.known_checks) is None:
            return report
        return with_known_checks(report, known, whole, report._live().sample.whole())

    def _report(self, proposer: OneSearch, whole: Measurable, **fields: Any) -> ModelDiffReport:
        if fields["identical"]:
            fields["doubts"] = (IDENTICAL, *fields["doubts"])
        return proposer.report(**fields)


class PredictionChange(LossChange):
    """Looks for regions whose predictions moved much more than is usual."""

    def metric(self, task: str, outputs: Sequence[Output]) -> str | CustomLoss:
        only_labels = task in CLASSIFICATION and any(map(could_be_labels, outputs))
        flags = only_labels or as_budget(self.settings.thresholds)
        return self.settings.metric or (FLIP_RATE if flags else PREDICTION_SHIFT).name

    def tested(self, whole: Sample, discovery_rows: Ints) -> Sample:
        scored = whole.scored
        excess = excess_metric(scored, cast(Movement, scored.metric), discovery_rows)
        return replace(whole, scored=with_excess(scored, excess))

    def wanted(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        return [proposal for proposal in proposals if proposal.sign > 0 and proposal.conditions]

    def is_listed(self, region: RegionResult, metric: Metric) -> bool:
        return stands_out(region, metric)

    def finished(
        self, region: RegionResult, describer: RegionDescriber, margin: float | None
    ) -> RegionResult:
        return beyond_reseeding(as_movement(region, describer))

    def rank(self, region: RegionResult, all_rows: RegionResult) -> tuple[float, ...]:
        return rank_by_move(region)

    def doubts(
        self,
        loss: MetricComparison,
        all_rows: RegionResult,
        findings: Sequence[RegionResult],
        sample: Measurable,
    ) -> Iterator[Doubt]:
        yield from ()  # No tail of moves can go the other way.

    def _report(self, proposer: OneSearch, whole: Measurable, **fields: Any) -> ModelDiffReport:
        report = ChangeReport(**fields, flips=flips(whole, whole.members(())))
        scored, found = whole.scored, report.regions(significant_only=True)
        if isinstance(scored.metric, Mismatch):  # One differing row is enough.
            moved_elsewhere = bool(report.loss.difference.value) and not found
        else:
            inside = [select(region.conditions, scored.table) for region in found]
            outside = ~union_of([np.zeros(len(scored.y), bool), *inside])
            moved_elsewhere = have_all_moved(scored, np.flatnonzero(outside))
        if not moved_elsewhere:
            return report
        everywhere = replace(
            report._live().with_metrics(report.all_rows),
            origin="discovered",
            direction="regression",
            significant=True,
        )
        unconfirmed = report.regions()[len(found) :]
        return replace(report, regression_regions=[*found, everywhere, *unconfirmed])


def choose_objective(data: ComparisonData, settings: Settings) -> LossChange:
    """Return what these rows allow, and refuse any setting that needs outcomes which they lack."""
    if data.y is not None or settings.task == PRECOMPUTED:
        return LossChange(settings)
    needs_outcomes = {
        "margin": settings.margin,
        "slice_on_target": settings.slice_on_target,
        "stability_config": settings.stability,
    }
    fix = "Pass the outcomes as y, or name their column as target (--target)"
    for name in (name for name, given in needs_outcomes.items() if given):
        raise InputError(f"{name} is for a comparison with outcomes. {fix}.", name)
    if data.ranked:
        raise InputError(f"Several candidates are ranked by their outcomes. {fix}.", "candidate")
    name = metric_name(settings.metric or PREDICTION_SHIFT.name)
    if not find_metric(name).is_movement:
        raise InputError(
            f"metric {name!r} needs outcomes. {fix}, or choose 'prediction_shift' or 'flip_rate'.",
            "metric",
        )
    if data.runs and isinstance(find_metric(name), Mismatch):
        raise InputError(
            "mismatch_rate asks whether two models are the same, which no two seeds are. Leave "
            "out baseline_runs, or choose 'prediction_shift'.",
            "baseline_runs",
        )
    return PredictionChange(settings)

"""The one path from scored rows to a comparison."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..checks.drift import summarise_columns
from ..checks.evaluation import members
from ..data.doubts import Doubt
from ..data.models import ModelRecord
from ..data.scored import Scored
from ..data.splits import SplitResult
from ..data.undeclared_dependence import dependence_doubts
from ..inference.describing import Describer
from ..inference.disagreement import disagreement_doubts
from ..inference.margin import Margin, beyond_margin
from ..inference.reach import RARE_SHARE, TYPICAL_SHARE, SearchSummary
from ..inference.recurrence import Stability
from ..inference.relative import relative_change
from ..inference.repeats import Tick, on_folds, on_subsamples
from ..inference.result import RegionResult
from ..inference.sample import Measure, Sample, whole_sample
from ..inference.stable import coverage, stable_region
from ..inference.validation import Validated, confirm_segments, validate
from ..messages import listed
from ..metrics.estimation import MetricComparison
from ..reports.report import ModelDiffReport, StabilityReport
from ..reports.suite import CheckSuite
from ..rules.conditions import Conditions
from ..search.config import ModelDiffConfig, StabilityConfig
from ..search.discovery import Discovery, Proposal, prepare
from ..stats.estimate import Estimate
from .diagnostics import diagnose
from .doubts import claim_doubts, row_doubts
from .overall import disagreement_rate, overall_metrics, prediction_diagnostics
from .power import Power
from .progress import progress_bar


@dataclass(frozen=True)
class Job:
    """A comparison's arguments, read and checked."""

    scored: Scored
    split: SplitResult
    config: ModelDiffConfig
    segments: Mapping[str, Conditions] = field(default_factory=dict)
    inferred: tuple[str, ...] = ()
    slice_on_target: bool = False
    models: dict[str, ModelRecord] = field(default_factory=dict)
    stability: StabilityConfig | None = None
    known_checks: CheckSuite | None = None
    doubts: tuple[Doubt, ...] = ()
    margin: Margin | None = None

    @property
    def folds(self) -> int | None:
        return self.stability.n_folds if self.stability else None


class _Overall(NamedTuple):
    """What needs no search, and so is worked out beside it."""

    loss: MetricComparison
    metrics: dict[str, MetricComparison]
    diagnostics: dict[str, float | None]
    disagreement_rate: Estimate | None
    relative_change: Estimate | None
    doubts: list[Doubt]
    notes: list[str]


def run(job: Job, progress: bool) -> ModelDiffReport:
    """Find regions on the discovery rows, validate them, and report them with the metrics."""
    scored, config = job.scored, job.config
    resamples = config.n_bootstrap, config.n_permutations
    whole = whole_sample(scored, config.confidence_level, *resamples, config.random_state)
    segments = _segments(job, whole)
    for check in job.known_checks.checks if job.known_checks else ():
        members(check, whole)  # A suite that does not fit is refused before the long work.

    with _workers() as (pool, side), progress_bar(job.stability, progress) as tick:
        pending = side.submit(_overall, whole)
        found, discovery = _discover(job, whole, pool, tick)
        describer = _validation_describer(job, whole)
        validated = validate(list(found), describer, config.significance_level)
        all_rows = describer.briefly((), "exploratory")
        segments = [
            replace(s, held_out=describer.briefly(s.conditions, "segment").validation)
            for s in segments
        ]
        tick()
        overall = pending.result()

    baseline_figure = overall.metrics[scored.metric.name].baseline.value
    margin = job.margin.in_units(baseline_figure) if job.margin else None
    segments = [
        Describer(whole).with_metrics(beyond_margin(s, scored.metric, margin)) for s in segments
    ]
    judged, remainder = _mattering(validated, margin, describer)
    regions = [_with_stability(region, found[proposal], job, whole) for proposal, region in judged]
    findings = [region for region in [*regions, *segments] if region.significant]
    conditions = [condition for region in [*regions, *segments] for condition in region.conditions]
    power = Power(describer.sample, len(validated.p_values), config.significance_level)
    report_type: Callable[..., ModelDiffReport] = ModelDiffReport
    if job.stability is not None:
        report_type = partial(StabilityReport, stability_configuration=job.stability.to_dict())
    return report_type(
        task=scored.spec.task,
        metric=scored.spec.metric,
        labels=scored.spec.labels,
        inferred=job.inferred,
        weighted=scored.weights is not None,
        slice_on_target=job.slice_on_target,
        thresholds=scored.spec.thresholds,
        resampling_unit=scored.dependence.unit,
        columns=summarise_columns(scored.table, conditions),
        identical=scored.identical,
        sample_count=len(whole),
        split=_split_record(job),
        loss=overall.loss,
        relative_change=overall.relative_change,
        margin=margin,
        metrics=overall.metrics,
        prediction_diagnostics=overall.diagnostics,
        disagreement_rate=overall.disagreement_rate,
        regression_regions=[region for region in regions if region.sign > 0],
        improvement_regions=[region for region in regions if region.sign < 0],
        segments=segments,
        all_rows=all_rows,
        remainder=remainder,
        search=_search_summary(discovery, validated.p_values, power, all_rows),
        models=job.models,
        doubts=(
            *job.doubts,
            *overall.doubts,
            *_design_doubts(job, all_rows),
            *claim_doubts(overall.loss, findings, describer.sample),
            *power.doubts(regions),
        ),
        notes=(*overall.notes, *_notes(job, discovery)),
        configuration=config.to_dict(),
        _describer=describer,
    )


def _mattering(
    validated: Validated, margin: float | None, describer: Describer
) -> tuple[list[tuple[Proposal, RegionResult]], Measure | None]:
    """Return the regions judged by the margin too, and how the rows outside all findings fare."""
    sample, judged = describer.sample, []
    for proposal, validated_region in validated.regions:
        region = beyond_margin(validated_region, sample.scored.metric, margin)
        if region.significant and region.conditions:
            region = describer.with_metrics(region)
        if region.significant or region.conditions:
            judged.append((proposal, region))
    judged.sort(key=lambda pair: not pair[1].significant)
    local = [region for _, region in judged if region.significant and region.conditions]
    if len(local) == sum(r.significant and bool(r.conditions) for _, r in validated.regions):
        return judged, validated.remainder
    if not local:
        return judged, None
    inside = np.any([sample.members(region.conditions) for region in local], axis=0)
    return judged, sample.measure(sample.part(~inside))


def _validation_describer(job: Job, whole: Sample) -> Describer:
    if job.folds:
        return Describer(whole, np.arange(len(whole)))
    return Describer(whole.narrowed(job.split.validation_indices), job.split.discovery_indices)


def _search_summary(
    discovery: Discovery, p_values: tuple[float, ...], power: Power, all_rows: RegionResult
) -> SearchSummary:
    shortage, noise = power.shortage(), all_rows.validation.noise
    typical, rare = (
        discovery.detectable(share, noise, all_rows.validation_support)
        if noise and not shortage
        else None
        for share in (TYPICAL_SHARE, RARE_SHARE)
    )
    return SearchSummary(
        discovery.feature_names,
        discovery.skipped,
        discovery.smallest_region,
        p_values,
        typical,
        shortage,
        rare,
    )


@contextmanager
def _workers() -> Iterator[tuple[Executor, Executor]]:
    """Yield threads for binning and one for the metrics. An interrupt waits for neither."""
    pools = ThreadPoolExecutor(2), ThreadPoolExecutor(1)
    try:
        yield pools
    finally:
        for pool in pools:
            pool.shutdown(wait=False, cancel_futures=True)


def _segments(job: Job, whole: Sample) -> list[RegionResult]:
    describer, bound = Describer(whole), {}
    for name, conditions in job.segments.items():
        try:
            whole.members(conditions)
        except ValueError as error:
            raise ValueError(f"Segment {name!r} cannot be used. {error}") from None
        bound[name] = describer.bound(conditions)
    return confirm_segments(bound, describer, job.config.significance_level)


def _overall(whole: Sample) -> _Overall:
    scored = whole.scored
    loss, metrics = overall_metrics(whole)
    model_doubts, notes = diagnose(scored, metrics)
    return _Overall(
        loss=loss,
        metrics=metrics,
        diagnostics=prediction_diagnostics(scored),
        disagreement_rate=disagreement_rate(whole),
        relative_change=relative_change(whole, loss),
        doubts=[
            *row_doubts(scored),
            *disagreement_doubts(loss, metrics.values()),
            *model_doubts,
            *dependence_doubts(scored),
        ],
        notes=notes,
    )


def _discover(
    job: Job, whole: Sample, pool: Executor, tick: Tick
) -> tuple[dict[Proposal, Stability | None], Discovery]:
    if job.stability and job.folds:
        recurring, discovery = on_folds(whole, job.split, job.config, job.stability, pool, tick)
        return dict(recurring), discovery
    discovery = prepare(job.scored, job.split.discovery_indices, job.config, pool)
    tick()
    if job.stability:
        return dict(on_subsamples(discovery, job.stability, tick)), discovery
    return dict.fromkeys(discovery.search(tick)), discovery


def _with_stability(
    region: RegionResult, stability: Stability | None, job: Job, whole: Sample
) -> RegionResult:
    if job.stability is None or stability is None:
        return region
    if job.folds and region.conditions:
        caution = "an out-of-fold interval ignores that the region was chosen, and may run narrow"
        effect = replace(region.effect, caution=caution)
        region = replace(region, validation=replace(region.validation, delta=effect))
    known = None if job.known_checks is None else job.known_checks.checks
    covered = coverage(region, known, whole, job.stability.known_coverage_threshold)
    return stable_region(region, stability, covered)


def _split_record(job: Job) -> dict[str, Any]:
    record = job.split.to_dict()
    if job.stability is None or not job.folds:
        return record
    rows = len(job.scored.y)
    return {
        "strategy": record["strategy"],
        "requested_discovery_fraction": None,
        "actual_discovery_fraction": 1 - 1 / job.folds,
        "discovery_count": rows,
        "validation_count": rows,
        "n_folds": job.folds,
        "random_state": job.stability.random_state,
    }


def _notes(job: Job, discovery: Discovery) -> Iterator[str]:
    if not job.folds:
        yield from job.split.notes
    dependence = job.scored.dependence
    if dependence.groups is not None and dependence.timeline is not None:
        used, ignored = ("time blocks", "groups") if dependence.follows_time else ("groups", "time")
        yield f"Intervals resample {used}, and ignore any further dependence through {ignored}."
    if discovery.skipped:
        reasons = dict.fromkeys(discovery.skipped.values())
        kinds = (
            f"{listed((n for n, r in discovery.skipped.items() if r == reason), 20)} ({reason})"
            for reason in reasons
        )
        yield f"Not searched: {'; '.join(kinds)}."


def _design_doubts(job: Job, all_rows: RegionResult) -> Iterator[Doubt]:
    if not job.folds:
        yield from job.split.doubts
    if (
        all_rows.effect.low is None
        and all_rows.effect.reason
        and job.scored.columns.denominator is not None
    ):
        yield Doubt("too_few_units", f"On the validation rows, {all_rows.effect.reason}.")
    if all_rows.effect.caution and not job.scored.identical:
        yield Doubt("too_few_units", f"On the validation rows, {all_rows.effect.caution}.")

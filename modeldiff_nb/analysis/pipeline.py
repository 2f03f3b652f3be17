"""The one path from scored rows to a comparison."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..checks.drift import summarise_columns
from ..checks.evaluation import members
from ..inference.describing import Describer, RegionDescriber
from ..inference.movement import flips
from ..inference.reach import RARE_SHARE, TYPICAL_SHARE, SearchSummary
from ..inference.recurrence import Stability
from ..inference.repeats import Tick, on_folds, on_subsamples
from ..inference.result import RegionResult
from ..inference.retraining import describer_of, reseeding
from ..inference.sample import Sample, whole_sample
from ..inference.stable import coverage, stable_region
from ..inference.validation import validate
from ..reports.changes import ChangeReport
from ..reports.report import ModelDiffReport, StabilityReport
from ..search.discovery import Extent, Proposal, prepare
from ..stats.arrays import Ints
from ..threads import threads
from .doubts import claim_doubts, design_doubts, design_notes
from .figures import overall_figures
from .findings import declared_segments, finished_regions, finished_segments
from .job import Job, SharedWork
from .power import Power
from .progress import progress_bar


def run(job: Job, progress: bool, shared: SharedWork | None = None) -> ModelDiffReport:
    """Find regions on the discovery rows, validate them, and report them with the metrics."""
    scored, config, shared = job.scored, job.config, shared or SharedWork(is_reused=False)
    whole = _whole_sample(job, shared)
    for check in job.known_checks.checks if job.known_checks else ():
        members(check, whole)  # A suite that does not fit is refused before the long work.
    tested_job = job.as_tested()
    tested = whole if tested_job is job else replace(whole, scored=tested_job.scored)
    segments = declared_segments(tested_job, tested)
    runs = [replace(whole, scored=run) for run in job.runs]
    measured = whole if job.table is None else job.table.whole

    with threads(2) as pool, threads(1) as side, progress_bar(job.searches, progress) as tick:
        pending = side.submit(overall_figures, measured, runs)
        found, extent = _discover(job, tested, shared, pool, tick)
        in_memory = _validation_describer(job, whole)
        judge = describer = _on_all_rows(job, in_memory)
        if tested is not whole:
            judge = _on_all_rows(tested_job, _validation_describer(job, tested))
        if job.table is not None:
            in_memory = replace(in_memory, table_rows=len(measured), table=job.table.whole)
        validated = validate(list(found), judge, config.significance_level)
        all_rows = describer.briefly((), "exploratory")
        tick()
        overall = pending.result()

    margin = job.margin and job.margin.in_units(overall.metrics[scored.metric.name].baseline.value)
    segments = finished_segments(segments, measured, describer, margin)
    judged, remainder = finished_regions(validated, describer, margin)
    regions = [_with_stability(region, found[proposal], job, whole) for proposal, region in judged]
    findings = [region for region in [*regions, *segments] if region.significant]
    conditions = [condition for region in [*regions, *segments] for condition in region.conditions]
    power = Power(describer.sample, len(validated.p_values), config.significance_level)
    report_type: Callable[..., ModelDiffReport] = ModelDiffReport
    if job.stability is not None:
        report_type = partial(StabilityReport, stability_configuration=job.stability.to_dict())
    if scored.metric.is_movement:
        report_type = partial(ChangeReport, flips=flips(measured, measured.members(())))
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
        identical=measured.identical,
        sample_count=len(measured),
        split=_split_record(job),
        loss=overall.loss,
        relative_change=overall.relative_change,
        margin=margin,
        reseeding=reseeding(runs, (), 1 - config.confidence_level),
        metrics=overall.metrics,
        prediction_diagnostics=overall.diagnostics,
        disagreement_rate=overall.disagreement_rate,
        regression_regions=[region for region in regions if region.sign > 0],
        improvement_regions=[region for region in regions if region.sign < 0],
        segments=segments,
        all_rows=all_rows,
        remainder=remainder,
        search=_search_summary(extent, validated.p_values, power, all_rows),
        models=job.models,
        doubts=(
            *job.doubts,
            *overall.doubts,
            *design_doubts(job, all_rows),
            *claim_doubts(overall.loss, findings, in_memory.sample),
            *power.doubts(regions),
        ),
        notes=(*overall.notes, *design_notes(job, extent)),
        configuration=config.to_dict(),
        _describer=in_memory,
    )


def _whole_sample(job: Job, shared: SharedWork) -> Sample:
    config, resamples = job.config, (job.config.n_bootstrap, job.config.n_permutations)
    # Every candidate gets the first one's units, so that they can be resampled together.
    if shared.resampler is None:
        first = whole_sample(job.scored, config.confidence_level, *resamples, config.random_state)
        shared.resampler = first.resampler
    return Sample(job.scored, None, shared.resampler)


def _validation_describer(job: Job, whole: Sample) -> Describer:
    sample = whole
    discovery_rows: Ints = np.arange(len(whole))
    if not job.folds:
        sample = whole.narrowed(job.split.validation_indices)
        discovery_rows = job.split.discovery_indices
    return describer_of(sample, discovery_rows, job.runs, job.config.significance_level)


def _on_all_rows(job: Job, in_memory: Describer) -> RegionDescriber:
    """Return what measures every validation row, where memory holds only a sample."""
    if job.table is None:
        return in_memory
    return RegionDescriber(job.table.validation, job.split.discovery_indices)


def _search_summary(
    extent: Extent, p_values: tuple[float, ...], power: Power, all_rows: RegionResult
) -> SearchSummary:
    shortage, noise = power.shortage(), all_rows.validation.noise
    typical, rare = (
        extent.detectable(share, noise, all_rows.validation_support)
        if noise and not shortage
        else None
        for share in (TYPICAL_SHARE, RARE_SHARE)
    )
    return SearchSummary(
        extent.feature_names,
        extent.skipped,
        extent.smallest_region,
        p_values,
        typical,
        shortage,
        rare,
    )


def _discover(
    job: Job, whole: Sample, shared: SharedWork, pool: Executor, tick: Tick
) -> tuple[dict[Proposal, Stability | None], Extent]:
    if job.stability and job.folds:
        recurring, discovery = on_folds(whole, job.split, job.config, job.stability, pool, tick)
        return dict(recurring), discovery.extent
    if shared.discovery is None:
        discovery = prepare(whole.scored, job.split.discovery_indices, job.config, pool)
        shared.discovery = discovery if shared.is_reused else None
    else:
        discovery = shared.discovery.of_other_models(whole.scored)
    tick()
    if job.stability:
        return dict(on_subsamples(discovery, job.stability, tick)), discovery.extent
    proposals = discovery.search(tick)
    if whole.scored.metric.is_movement:
        proposals = [
            proposal for proposal in proposals if proposal.sign > 0 and proposal.conditions
        ]
    return dict.fromkeys(proposals), discovery.extent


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
    if job.table is not None:
        validation = len(job.table.validation)
        return record | {
            "actual_discovery_fraction": 1 - validation / len(job.table.whole),
            "validation_count": validation,
            "sampled_count": len(job.scored.y),
        }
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

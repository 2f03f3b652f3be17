"""The one path from scored rows to a comparison."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..checks.drift import summarise_columns
from ..checks.evaluation import members
from ..inference.describing import Describer
from ..inference.peers.doubts import outlying_run_doubts, outlying_time_doubts
from ..inference.reach import RARE_SHARE, TYPICAL_SHARE, Reach, SearchSummary, reach_doubts
from ..inference.retraining import describer_of, reseeding
from ..inference.sample import Sample, whole_sample
from ..inference.validation import validate
from ..progress import progress_bar
from ..reports.report import ModelDiffReport
from ..search.config import MAX_REGIONS
from ..stability.recurrence import FOUND_ONCE
from ..threads import threads
from .findings.beyond_split import BeyondSplit
from .findings.confirming import (
    finished_regions,
    outside_findings,
)
from .findings.power import Power
from .findings.segments import declared_segments, finished_segments
from .job import Job
from .overall.doubts import design_notes
from .overall.figures import overall_figures
from .proposers import SharedWork


def run(job: Job, progress: bool, shared: SharedWork | None = None) -> ModelDiffReport:
    """Find regions on the discovery rows, validate them, and report them with the metrics."""
    scored, config, shared = job.scored, job.config, shared or SharedWork(is_reused=False)
    location, proposer, objective, settings = (
        job.location,
        job.proposer,
        job.objective,
        job.settings,
    )
    whole, sides, level = _whole_sample(job, shared), proposer.sides, config.significance_level
    for check in settings.known_checks.checks if settings.known_checks else ():
        members(check, whole)  # A suite that does not fit is refused before the long work.
    measured = location.with_overall_figures(whole)
    tested = objective.tested(whole, sides.discovery_indices)
    segments = declared_segments(job, tested)
    runs = [replace(whole, scored=run) for run in job.runs]

    def on_validation_rows(sample: Sample) -> Describer:
        rows = sample.narrowed(sides.validation_indices)
        return describer_of(rows, sides.discovery_indices, job.runs, level)

    with threads(2) as pool, threads(1) as side, progress_bar(proposer.searches, progress) as tick:
        pending = location.meanwhile(side, partial(overall_figures, measured, runs))
        found, extent = proposer.propose(tested, shared, pool, tick)
        at_hand = on_validation_rows(whole)
        describer = location.describer(at_hand)
        judge = describer if tested is whole else location.describer(on_validation_rows(tested))
        validated = validate(objective.wanted(found), judge, level)
        (all_rows,) = describer.briefly([()], "exploratory")
        tick()
        overall = pending()

    baseline_figure = overall.metrics[scored.metric.name].baseline.value
    margin = settings.margin and settings.margin.in_units(baseline_figure)
    segments = finished_segments(job, segments, whole, describer, margin)
    judged = finished_regions(job, validated, judge, describer, margin)
    regions = [proposer.annotated(region, found[proposal], whole) for proposal, region in judged]
    regions, further = BeyondSplit(job, whole, tested, margin).merged(regions)
    further = [proposer.annotated(finding, FOUND_ONCE, whole) for finding in further]
    regions = sorted([*regions, *further], key=lambda region: objective.rank(region, all_rows))
    findings = [region for region in [*regions, *segments] if region.significant]
    conditions = [condition for region in [*regions, *segments] for condition in region.conditions]
    # Under cross-validation, a region is sure to be found only if the plain split finds it.
    held_out = (
        at_hand.sample
        if sides is proposer.split
        else whole.narrowed(proposer.split.validation_indices)
    )
    reach = Reach(extent, held_out, level / proposer.tests_a_region)
    power = Power(location.measurable(held_out), len(validated.p_values), reach.level)
    harms = [region.conditions for region in findings if region.sign > 0]
    is_all_clear = not (power.shortage() or measured.identical or harms)
    may_pass = is_all_clear or settings.known_checks is not None
    return objective.report(
        proposer,
        measured,
        task=scored.spec.task,
        metric=scored.spec.metric,
        labels=scored.spec.labels,
        inferred=tuple(name for name in ("task", "metric") if getattr(settings, name) is None),
        weighted=scored.weights is not None,
        slice_on_target=settings.slice_on_target,
        thresholds=scored.spec.thresholds,
        resampling_unit=scored.dependence.unit,
        panel=scored.dependence.is_panel,
        dependence_found=bool(scored.dependence.found),
        columns=summarise_columns(scored.table, conditions),
        identical=measured.identical,
        sample_count=len(measured),
        split=location.split_record(sides),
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
        remainder=outside_findings(regions, describer.sample),
        search=_search_summary(reach, validated.p_values, power),
        models=job.models,
        doubts=(
            *job.doubts,
            *overall.doubts,
            *sides.doubts,
            *objective.doubts(overall.loss, all_rows, findings, describer.sample),
            *power.doubts(regions),
            *(reach_doubts(overall.loss, scored.metric) if is_all_clear else ()),
            *(outlying_time_doubts(location.measurable(tested), harms) if may_pass else ()),
            *(outlying_run_doubts(tested, harms) if may_pass else ()),
        ),
        notes=(*overall.notes, *job.notes, *sides.notes, *design_notes(scored, extent)),
        configuration=config.to_dict(),
        _describer=location.kept(at_hand, findings),
    )


def _whole_sample(job: Job, shared: SharedWork) -> Sample:
    config, resamples = job.config, (job.config.n_bootstrap, job.config.n_permutations)
    # Every candidate gets the first one's units, so that they can be resampled together.
    if shared.resampler is None:
        first = whole_sample(job.scored, config.confidence_level, *resamples, config.random_state)
        # Small enough to confirm a lone finding in the largest family of tests.
        least_p = config.significance_level / (2 * MAX_REGIONS + 2)
        shared.resampler = replace(first.resampler, least_p=least_p)
    return Sample(job.scored, None, shared.resampler)


def _search_summary(reach: Reach, p_values: tuple[float, ...], power: Power) -> SearchSummary:
    extent, shortage = reach.extent, power.shortage()
    scored = reach.validation.scored
    has_features = any(name in scored.table.names for name in extent.feature_names)
    has_reach = has_features and not shortage and not scored.metric.is_movement
    typical, rare = (
        reach.detectable(s) if has_reach else None for s in (TYPICAL_SHARE, RARE_SHARE)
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

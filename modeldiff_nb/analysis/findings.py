"""From tested regions to findings: those that also matter, and that reseeding does not explain."""

from __future__ import annotations

from dataclasses import replace

from ..inference.describing import Describer, RegionDescriber
from ..inference.margin import beyond_margin
from ..inference.measurable import Measurable, Measure, union_of
from ..inference.movement import as_movement, stands_out
from ..inference.result import RegionResult
from ..inference.retraining import beyond_reseeding, describer_of
from ..inference.sample import Sample
from ..inference.validation import Validated, confirm_segments
from ..rules.conditions import Conditions
from ..search.discovery import Proposal
from .job import Job


def declared_segments(job: Job, whole: Sample) -> list[RegionResult]:
    """Return the user's own regions, tested on all rows."""
    level = job.config.significance_level
    describer: RegionDescriber = describer_of(
        whole, None, job.runs, level / max(len(job.segments), 1)
    )
    if job.table is not None:
        describer = RegionDescriber(job.table.whole)
    bound = {}
    for name, conditions in job.segments.items():
        try:
            describer.sample.members(conditions)
        except ValueError as error:
            raise ValueError(f"Segment {name!r} cannot be used. {error}") from None
        bound[name] = describer.bound(conditions)
    return confirm_segments(bound, describer, level)


def finished_segments(
    segments: list[RegionResult],
    whole: Measurable,
    validation: RegionDescriber,
    margin: float | None,
) -> list[RegionResult]:
    """Return tested segments as a report lists them."""
    whole.expect(([s.conditions] for s in segments if s.significant), whole.slice_metrics())
    validation.sample.expect([segment.conditions] for segment in segments)
    return [_finished_segment(segment, whole, validation, margin) for segment in segments]


def _finished_segment(
    segment: RegionResult, whole: Measurable, validation: RegionDescriber, margin: float | None
) -> RegionResult:
    """Return a finished segment with its figures on the validation rows too."""
    on_all_rows = Describer(whole) if isinstance(whole, Sample) else RegionDescriber(whole)
    segment = _finished(segment, on_all_rows, margin)
    return replace(segment, held_out=validation.briefly(segment.conditions, "segment").validation)


def finished_regions(
    validated: Validated, describer: RegionDescriber, margin: float | None
) -> tuple[list[tuple[Proposal, RegionResult]], Measure | None]:
    """Return the regions as a report lists them, and how the rows outside all findings fare."""
    sample, metric = describer.sample, describer.sample.scored.metric
    sample.expect(([rule] for rule in _local_findings(validated.regions)), sample.slice_metrics())
    listed = [
        (proposal, region)
        for proposal, region in validated.regions
        if not metric.is_movement or stands_out(region, metric)
    ]
    regions = sample.each(lambda pair: (pair[0], _finished(pair[1], describer, margin)), listed)
    regions.sort(key=lambda pair: not pair[1].significant)
    findings, tested = (_local_findings(each) for each in (regions, validated.regions))
    if findings == tested and not metric.is_movement:
        return regions, validated.remainder
    if not findings:
        return regions, None
    inside = union_of(map(sample.members, findings))
    return regions, sample.measure(sample.part(~inside))


def _finished(
    region: RegionResult, describer: RegionDescriber, margin: float | None
) -> RegionResult:
    metric = describer.sample.scored.metric
    if metric.is_movement:
        return as_movement(region, describer)
    region = beyond_reseeding(beyond_margin(region, metric, margin))
    return describer.with_metrics(region) if region.significant and region.conditions else region


def _local_findings(regions: list[tuple[Proposal, RegionResult]]) -> list[Conditions]:
    return [region.conditions for _, region in regions if region.significant and region.conditions]

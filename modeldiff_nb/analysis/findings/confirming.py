"""From tested regions to findings: those that also matter, and that reseeding does not explain."""

from __future__ import annotations

from collections.abc import Iterable

from ...inference.describing import RegionDescriber
from ...inference.measurable import Measurable, Measure
from ...inference.result import RegionResult
from ...inference.validation import Validated
from ...rules.conditions import Conditions
from ...search.discovery import Proposal
from ..job import Job


def finished_regions(
    job: Job, validated: Validated, describer: RegionDescriber, margin: float | None
) -> list[tuple[Proposal, RegionResult]]:
    """Return the regions as a report lists them."""
    sample, objective = describer.sample, job.objective
    findings = _local_findings(region for _, region in validated.regions)
    sample.expect(([rule] for rule in findings), sample.slice_metrics())
    return sample.each(
        lambda pair: (pair[0], objective.finished(pair[1], describer, margin)),
        [pair for pair in validated.regions if objective.is_listed(pair[1], sample.scored.metric)],
    )


def outside_findings(regions: list[RegionResult], sample: Measurable) -> Measure | None:
    """Return how the rows outside all findings fare, if there are findings."""
    if not (findings := _local_findings(regions)):
        return None
    return sample.measures([sample.meeting_none(findings)])[0]


def _local_findings(regions: Iterable[RegionResult]) -> list[Conditions]:
    return [region.conditions for region in regions if region.significant and region.conditions]

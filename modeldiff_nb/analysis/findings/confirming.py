"""From tested regions to findings: those that also matter, and that reseeding does not explain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...inference.describing import RegionDescriber
from ...inference.measurable import Measurable, Measure
from ...inference.result import RegionResult
from ...inference.validation import Validated, decided
from ...rules.conditions import Conditions
from ...search.discovery import Proposal
from ..job import Job


def finished_regions(
    job: Job,
    validated: Validated,
    judge: RegionDescriber,
    describer: RegionDescriber,
    margin: float | None,
) -> list[tuple[Proposal, RegionResult]]:
    """Return the regions as a report lists them. The `judge` tested them."""
    sample, objective = describer.sample, job.objective
    findings = _local_findings(region for _, region in validated.regions)
    sample.expect(([rule] for rule in findings), sample.slice_metrics())

    def finished(pair: tuple[Proposal, RegionResult]) -> list[tuple[Proposal, RegionResult]]:
        proposal, tested = pair
        is_listed = objective.is_listed(tested, sample.scored.metric)
        regions = [objective.finished(tested, describer, margin)] if is_listed else []
        if tested._is_harm and not any(region.significant for region in regions):
            # A harm that is slight on average may still be grave in part of its rows.
            spots = _tested_hot_spots(tested, judge, len(validated.p_values), job)
            found = (objective.finished(spot, describer, margin) for spot in spots)
            regions += [spot for spot in found if spot.significant]
        return [(proposal, region) for region in regions]

    return [pair for pairs in sample.each(finished, validated.regions) for pair in pairs]


def _tested_hot_spots(
    region: RegionResult, judge: RegionDescriber, tests: int, job: Job
) -> Iterator[RegionResult]:
    """The discovery rows chose them too. Each pays for as many tests as all regions had."""
    rules = [spot.conditions for spot in region.hot_spots]
    for spot in judge.in_full(rules, "discovered") if rules else ():
        q_value = spot.p_value and min(spot.p_value * (tests + len(rules)), 1)
        yield decided(replace(spot, direction="regression"), q_value, job.config.significance_level)


def outside_findings(regions: list[RegionResult], sample: Measurable) -> Measure | None:
    """Return how the rows outside all findings fare, if there are findings."""
    if not (findings := _local_findings(regions)):
        return None
    return sample.measures([sample.meeting_none(findings)])[0]


def _local_findings(regions: Iterable[RegionResult]) -> list[Conditions]:
    return [region.conditions for region in regions if region.significant and region.conditions]

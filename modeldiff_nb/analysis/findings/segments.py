"""The user's own regions, which were declared in advance and so are tested on all rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...errors import blaming
from ...inference.confined import each_with_finer_units, is_confined
from ...inference.describing import RegionDescriber
from ...inference.result import RegionResult
from ...inference.retraining import describer_of
from ...inference.sample import Sample
from ...inference.validation import decided
from ...messages import quoted
from ...rules.conditions import Conditions
from ...stats.multiplicity import holm
from ..job import Job


def declared_segments(job: Job, whole: Sample) -> list[RegionResult]:
    """Return each segment with its test, and Holm's correction over the segments alone."""
    if not job.segments:
        return []
    rules = []
    on_all_rows = RegionDescriber(job.location.measurable(whole))
    for name, conditions in job.segments.items():
        with blaming("segments", f"Segment {quoted(name)} cannot be used. "):
            on_all_rows.sample.members(conditions)
        rules.append(on_all_rows.bound(conditions))
    tested: dict[Conditions, RegionResult] = {}
    for describer, own in _by_units(job, whole, rules):
        tested |= zip(own, describer.in_full(own, "segment"), strict=True)
    adjusted = holm([tested[rule].p_value for rule in rules])
    return [
        decided(replace(tested[rule], name=name), p_value, job.config.significance_level)
        for name, rule, p_value in zip(job.segments, rules, adjusted, strict=True)
    ]


def finished_segments(
    job: Job,
    segments: list[RegionResult],
    whole: Sample,
    validation: RegionDescriber,
    margin: float | None,
) -> list[RegionResult]:
    """Return tested segments as a report lists them, with their figures on the validation rows."""
    rules = [segment.conditions for segment in segments]
    describers: dict[Conditions, RegionDescriber] = {}
    findings = {segment.conditions for segment in segments if segment.significant}
    for describer, own in _by_units(job, whole, rules):
        rows = describer.sample
        rows.expect(([rule] for rule in own if rule in findings), rows.slice_metrics())
        describers |= dict.fromkeys(own, describer)
    validation.sample.expect([rule] for rule in rules)
    return [
        replace(
            job.objective.finished(segment, describers[segment.conditions], margin),
            held_out=held_out.validation,
        )
        for segment, held_out in zip(segments, validation.briefly(rules, "segment"), strict=True)
    ]


def _by_units(
    job: Job, whole: Sample, rules: Sequence[Conditions]
) -> Iterator[tuple[RegionDescriber, list[Conditions]]]:
    """Yield what measures each kind of unit, with the rules for it: one group needs finer ones."""
    measuring = job.location.measurable
    confined = [rule for rule in rules if is_confined(rule, whole.scored)]
    finer = each_with_finer_units(whole, list(map(measuring(whole).members, confined)), measuring)
    samples = dict.fromkeys(rules, whole) | dict(zip(confined, finer, strict=True))
    for sample in {id(each): each for each in samples.values()}.values():
        at_hand = describer_of(sample, None, job.runs, job.config.significance_level / len(rules))
        yield job.location.describer(at_hand), [rule for rule in samples if samples[rule] is sample]

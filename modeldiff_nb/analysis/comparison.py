"""One candidate or several against the baseline, through the one pipeline."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from ..data.comparison_data import ONLY, ComparisonData
from ..inference.confined import on_own_units
from ..inference.measurable import Measure
from ..inference.result import RegionResult
from ..inference.sample import Sample
from ..progress import progress_bar
from ..reports.leaderboard import Leaderboard
from ..reports.report import ModelDiffReport
from ..results.ranking import SharedFinding
from ..rules.conditions import select
from ..search.selectors.space import jaccard
from ..stats.arrays import Mask
from ..stats.confidence_set import model_confidence_set
from ..stats.resampling import Resampler
from ..threads import threads
from .job import Job, plan_jobs
from .locations import InMemory
from .pipeline import run
from .proposers import SharedWork
from .settings import Settings


def analyse(
    data: ComparisonData, settings: Settings, location: InMemory
) -> ModelDiffReport | Leaderboard:
    """Return the report on one candidate, or the ranking of several."""
    job_of = plan_jobs(data, settings, location)
    if data.ranked:
        return _ranking(list(data.candidates), job_of, settings)
    return run(job_of(ONLY), settings.progress)


def _ranking(names: list[str], job_of: Callable[[str], Job], settings: Settings) -> Leaderboard:
    """Return each candidate's report, best first, and every finding against every candidate."""
    shared, config = SharedWork(), settings.config
    reports: dict[str, ModelDiffReport] = {}
    totals = {}

    def compare(name: str) -> ModelDiffReport:
        job = job_of(name)
        report = run(job, False, shared)
        totals[name] = Sample(job.scored, None, cast(Resampler, shared.resampler)).total
        return _slimmed(report, reports.get(names[0], report)._describer.sample)

    with threads(2) as pool, progress_bar(len(names), settings.progress) as tick:
        # The first does the shared work, so the others can go two at a time.
        reports[names[0]] = compare(names[0])
        tick()
        for name, report in zip(names[1:], pool.map(compare, names[1:]), strict=True):
            reports[name] = report
            tick()
    ranked = dict(sorted(reports.items(), key=lambda item: item[1].loss.difference.value or 0))
    resampler, level = cast(Resampler, shared.resampler), 1 - config.confidence_level
    best = model_confidence_set([totals[name] for name in ranked], resampler, level)
    return Leaderboard(
        reports=ranked,
        best=[list(ranked)[position] for position in best],
        confidence=config.confidence_level,
        findings=_shared_findings(ranked, config.jaccard_threshold),
    )


def _slimmed(report: ModelDiffReport, first: Sample) -> ModelDiffReport:
    """Return a report that holds only its predictions, and shares all else with the `first`."""
    describer = report._describer
    sample, scored = describer.sample, describer.sample.scored
    y = first.scored.y if np.array_equal(scored.y, first.scored.y) else scored.y
    baseline, candidate = (replace(model, y=y) for model in scored.pair.models)
    pair = replace(scored.pair, baseline=baseline, candidate=candidate)
    units = sample.resampler.units
    if np.array_equal(units.index, first.resampler.units.index):
        units = replace(units, index=first.resampler.units.index)
    resampler = replace(sample.resampler, units=units)
    sample = replace(sample, scored=scored.with_columns(None, pair=pair), resampler=resampler)
    return replace(report, _describer=replace(describer, sample=sample))


def _shared_findings(reports: Mapping[str, ModelDiffReport], same: float) -> list[SharedFinding]:
    """Return each regression once, with how every candidate fares on its validation rows."""
    distinct: list[tuple[RegionResult, Mask, list[str]]] = []
    for name, report in reports.items():
        for region in (region for region in report._worse_regions() if region.conditions):
            rows = select(region.conditions, report._describer.sample.scored.table)
            found_in = next((names for _, own, names in distinct if jaccard(rows, own) > same), [])
            if not found_in:
                distinct.append((region, rows, found_in))
            if name not in found_in:
                found_in.append(name)
    measures = {
        name: list(_measures(report, [(region, rows) for region, rows, _ in distinct]))
        for name, report in reports.items()
    }
    return [
        SharedFinding(region.conditions, found_in, {n: own[i] for n, own in measures.items()})
        for i, (region, _, found_in) in enumerate(distinct)
    ]


def _measures(
    report: ModelDiffReport, findings: Sequence[tuple[RegionResult, Mask]]
) -> Iterator[Measure]:
    """Yield a candidate's figures on each finding's rows of the table, judged as that was."""
    kept = report._describer.sample
    sample = replace(kept, scored=replace(kept.scored))  # So that the report caches nothing.
    listed = {(r.conditions, r.origin): r.validation for r in report._listed_regions}
    for region, rows in findings:
        if own := listed.get((region.conditions, region.origin)):
            yield own
            continue
        judged_on = sample
        if region._far_shift is not None or on_own_units(sample, region.conditions) is not sample:
            judged_on = on_own_units(sample.whole(), region.conditions)
        yield from judged_on.measures([judged_on.own(rows)])

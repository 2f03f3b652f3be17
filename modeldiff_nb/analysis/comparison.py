"""One candidate or several against the baseline, through the one pipeline."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import cast

from ..data.comparison_data import ONLY, ComparisonData
from ..inference.sample import Sample
from ..reports.leaderboard import Leaderboard
from ..reports.report import ModelDiffReport
from ..results.ranking import SharedFinding
from ..search.space import jaccard
from ..stats.arrays import Mask
from ..stats.confidence_set import model_confidence_set
from ..stats.resampling import Resampler
from ..threads import threads
from .job import Job, plan_jobs
from .locations import InMemory
from .pipeline import run
from .progress import progress_bar
from .proposers import SharedWork
from .settings import Settings


def analyse(
    data: ComparisonData, settings: Settings, location: InMemory
) -> ModelDiffReport | Leaderboard:
    """Return the report on one candidate, or the ranking of several."""
    jobs = plan_jobs(data, settings, location)
    return _ranking(jobs, settings) if data.ranked else run(jobs[ONLY], settings.progress)


def _ranking(jobs: Mapping[str, Job], settings: Settings) -> Leaderboard:
    """Return each candidate's report, best first, and every finding against every candidate."""
    shared, config = SharedWork(), settings.config
    first, *others = jobs.values()
    compare, reports = partial(run, progress=False, shared=shared), {}
    with threads(2) as pool, progress_bar(len(jobs), settings.progress) as tick:
        # The first does the shared work, so the others can go two at a time.
        finished = chain([compare(first)], pool.map(compare, others))
        for name, report in zip(jobs, finished, strict=True):
            reports[name] = report
            tick()
    ranked = dict(sorted(reports.items(), key=lambda item: item[1].loss.difference.value or 0))
    resampler, level = cast(Resampler, shared.resampler), 1 - config.confidence_level
    losses = [Sample(jobs[name].scored, None, resampler).total for name in ranked]
    best = model_confidence_set(losses, resampler, level)
    return Leaderboard(
        reports=ranked,
        best=[list(ranked)[position] for position in best],
        confidence=config.confidence_level,
        findings=_shared_findings(ranked, config.jaccard_threshold),
    )


def _shared_findings(reports: Mapping[str, ModelDiffReport], same: float) -> list[SharedFinding]:
    """Return each regression once, with how every candidate fares on its validation rows."""
    samples = {name: report._describer.sample for name, report in reports.items()}
    findings: list[tuple[SharedFinding, Mask]] = []
    for name, report in reports.items():
        for region in (region for region in report._worse_regions() if region.conditions):
            rows = samples[name].members(region.conditions)
            known = next((f for f, mask in findings if jaccard(rows, mask) > same), None)
            if known is None:
                measures = {n: sample.measure(sample.part(rows)) for n, sample in samples.items()}
                findings.append((SharedFinding(region.conditions, [name], measures), rows))
            elif name not in known.found_in:
                known.found_in.append(name)
    return [finding for finding, _ in findings]

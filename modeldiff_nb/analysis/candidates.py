"""Several candidates against one baseline, through the one pipeline."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import cast

from ..inference.sample import Sample
from ..reports.leaderboard import Leaderboard, SharedFinding
from ..reports.report import ModelDiffReport
from ..search.config import ModelDiffConfig
from ..search.space import jaccard
from ..stats.arrays import MAX_RESAMPLES, Mask
from ..stats.confidence_set import model_confidence_set
from ..stats.resampling import Resampler
from ..threads import threads
from .job import Job, SharedWork
from .pipeline import run
from .progress import progress_bar

_USUAL_TESTS = 10  # In one candidate's family of regions.


def corrected_config(config: ModelDiffConfig, candidates: int) -> ModelDiffConfig:
    """Return settings under which the stated levels hold for all candidates at once.

    That is Bonferroni's correction. Findings get half of their level, since a reader takes them
    together with the verdicts.
    """
    if candidates == 1:
        return config
    level = config.significance_level / (2 * candidates)
    # With fewer resamples, no p-value could be small enough, and harm would pass for none.
    needed = min(math.ceil(2 * _USUAL_TESTS / level), MAX_RESAMPLES)
    return replace(
        config,
        confidence_level=1 - (1 - config.confidence_level) / candidates,
        significance_level=level,
        n_bootstrap=max(config.n_bootstrap, needed),
        n_permutations=max(config.n_permutations, needed),
    )


def rank_candidates(jobs: Mapping[str, Job], progress: bool) -> Leaderboard:
    """Return each candidate's report, best first, and every finding against every candidate."""
    shared, config = SharedWork(), next(iter(jobs.values())).config
    corrected = corrected_config(config, len(jobs))
    first, *others = (replace(job, config=corrected) for job in jobs.values())
    compare, reports = partial(run, progress=False, shared=shared), {}
    with threads(2) as pool, progress_bar(len(jobs), progress) as tick:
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

"""Giving each finding its onset and its suspect."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..data.predictions.scored import Scored
from ..data.tables.table import TRUE_CLASS
from ..inference.result import RegionResult
from ..metrics.rows import HOLD_FIGURES
from ..results.comparison import Comparison
from ..rules.conditions import select
from ..stats.arrays import stream
from .onsets import onset_of
from .suspects import judged_rows, learn_behaviour, suspect_of

Report = TypeVar("Report", bound=Comparison)


def with_diagnosis(report: Report, scored: Scored, seed: int) -> Report:
    """Return the report with what broke, as far as the rows in memory show it."""
    count = len(report.regression_regions)
    listed = [*report.regression_regions, *report.segments]
    listed = _diagnosed(listed, scored, report.search.features, seed)
    return replace(report, regression_regions=listed[:count], segments=listed[count:])


def _diagnosed(
    regions: Sequence[RegionResult], scored: Scored, searched: Collection[str], seed: int
) -> list[RegionResult]:
    """Return the regions, with what broke in those that are confirmed as worse."""
    regions, rng = list(regions), stream(seed, "diagnosis")
    if not (worse := [i for i, r in enumerate(regions) if r.significant and r.sign > 0]):
        return regions
    counted = np.ones(len(scored.y), bool) if scored.weights is None else scored.weights > 0
    harmed = {}
    for i in worse:
        since = onset_of(regions[i].conditions, scored, counted, rng)
        regions[i] = replace(regions[i], since=since)
        harmed[i] = counted & select([*regions[i].conditions, *filter(None, [since])], scored.table)
    if scored.spec.task in HOLD_FIGURES:  # A loss does not show how a model responds.
        return regions
    names = [name for name in scored.table.names if name in searched and name != TRUE_CLASS]
    if behaviour := learn_behaviour(scored, names, list(harmed.values()), counted, rng):
        for i, rows in harmed.items():
            regions[i] = replace(regions[i], suspect=suspect_of(behaviour, judged_rows(rows, rng)))
    return regions

"""Harm that goes with the size of the prediction, such as a cap or a wrong scale.

Any bug moves the prediction, which would therefore describe most bugs' worst rows, and explain
none. So it is searched apart, and named only where the columns describe the harm less well.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..stats.arrays import Floats, Mask
from .covering import MIN_RELATIVE_DELTA, Round
from .evidence import STRONG_Z, Evidence
from .subgroups import SAME_CAUSE_RATIO, SearchTask, Subgroup, union

_MOST_SEARCHES = 3  # For the top of the range, for its bottom, and to widen one of them.
_MIN_GAIN_RATIO = 1.25  # A rule on the columns says more about the cause, so it wins a near tie.


def with_prediction_causes(
    task: SearchTask, predictions: Sequence[Floats], causes: list[Subgroup], scope: Mask
) -> list[Subgroup]:
    """Return the regressions, with ranges of the prediction in place of rules that imitate them.

    The only feature of `task` is the mean of both models' `predictions`, which cover the table.
    """
    evidence, unclaimed = task.evidence, scope
    named: list[Subgroup] = []
    for _ in range(_MOST_SEARCHES):
        if (found := Round(task, 1, unclaimed).harmed()) is None:
            break
        inside, added, unclaimed = (
            found.mask & scope,
            found.mask & unclaimed,
            unclaimed & ~found.mask,
        )
        imitations = [c for c in causes if _imitates(evidence, c.mask & scope, inside)]
        others = [cause for cause in causes if cause not in imitations]
        free = scope & ~union(others, scope)
        own, rest = inside & free, unclaimed & free
        rivals = [union(imitations, free), *(cause.mask & free for cause in imitations)]
        is_better = all(_gain(evidence, own) > _MIN_GAIN_RATIO * _gain(evidence, r) for r in rivals)
        here, there = (evidence.relative_delta(rows) for rows in (added & free, rest))
        if not (
            (is_better or any(cause in named for cause in imitations))  # Or it widens a range.
            and here > max(SAME_CAUSE_RATIO * there, MIN_RELATIVE_DELTA)
            and evidence.z(evidence.delta, added & free) > STRONG_Z
            and _holds_by_baseline(task, predictions, found.mask, free)
            and 2 * evidence.total(evidence.delta, own) > evidence.total(evidence.delta, inside)
        ):
            break
        first = min(map(causes.index, imitations), default=len(others))
        causes, named = [*others[:first], found, *others[first:]], [*named, found]
    return causes


def _holds_by_baseline(
    task: SearchTask, predictions: Sequence[Floats], inside: Mask, free: Mask
) -> bool:
    """Return whether the rows that the baseline alone ranks in the same range are harmed too.

    Otherwise the range only picks the rows where a noisy candidate happened to stray.
    """
    evidence, (baseline, candidate) = task.evidence, (p.take(task.rows) for p in predictions)
    mean = (baseline + candidate) / 2
    ends = np.mean(mean < mean[inside].min()), np.mean(mean <= mean[inside].max())
    low, high = np.quantile(baseline, ends)
    rows = free & (baseline >= low) & (baseline <= high)
    is_slight = evidence.relative_delta(rows) < MIN_RELATIVE_DELTA
    return not is_slight and evidence.z(evidence.delta, rows) > STRONG_Z


def _imitates(evidence: Evidence, rows: Mask, inside: Mask) -> bool:
    """Return whether some rows are harmed only since many of them are `inside` the range."""
    within, outside = rows & inside, rows & ~inside
    shared, own, missed = (
        evidence.total(evidence.delta, m) for m in (within, outside, inside & ~rows)
    )
    if shared <= own:
        return False
    if evidence.z(evidence.delta, outside) < STRONG_Z:
        return True
    # A range that lies within these rows is only their hottest part.
    here, there = evidence.relative_delta(within), evidence.relative_delta(outside)
    return here > SAME_CAUSE_RATIO * there and 2 * missed > shared


def _gain(evidence: Evidence, rows: Mask) -> float:
    return max(evidence.mean(evidence.delta, rows), 0) ** 2 * evidence.weight(rows)

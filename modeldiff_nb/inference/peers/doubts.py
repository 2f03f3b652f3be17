"""Doubts about series, times or runs of rows that stand out, where no finding can say so."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...data.predictions.scored import Scored
from ...doubts import CLEAR_Z, Doubt
from ...rules.conditions import Conditions
from ...rules.expressions import describe
from ...stats.arrays import Ints
from ..confined import Measuring, names_unit, unit_column
from ..measurable import Measurable, UnitSums
from ..sample import Sample
from .changes import (
    loss_changes,
    loss_sums,
    stand_in,
)
from .outliers import FEWEST_GROUP_ROWS, few, many, outliers, outlying_groups

_DOUBT_LEVEL = 0.01  # Sound runs stay well under it, since tails are taken to be heavy.
_RUNS = 200  # A batch of a thousandth of the rows is then still a fifth of its run.


def broken_series_doubts(
    sample: Sample,
    checked: Sequence[Conditions],
    accepted: Sequence[Conditions],
    measuring: Measuring,
) -> Iterator[Doubt]:
    """Yield a doubt for a panel's outlying series, unless a `checked` rule picks them.

    The rows of a harm that is `accepted` do not count.
    """
    if not sample.scored.dependence.is_panel or sample.scored.metric.is_movement:
        return
    for found, _ in outlying_groups(sample, _DOUBT_LEVEL, measuring, accepted)[:1]:
        rows, place = measuring(sample), describe(found)
        unchecked = rows.members(found)
        for rule in checked:
            if any(names_unit(c, sample.scored, "groups") for c in rule):
                unchecked = unchecked & ~rows.members(rule)
        if rows.count(unchecked):
            yield Doubt(
                "predictions",
                f"The candidate is worse where {place}, far beyond how the other series differ, "
                "and no check picks those rows. Look at their predictions, or add a check.",
                subject=f"harm where {place}",
                size=rows.part(unchecked).tally.mean,
            )


def outlying_time_doubts(rows: Measurable, outside: Sequence[Conditions]) -> Iterator[Doubt]:
    """Yield a doubt for separate times that are far worse, `outside` some rules.

    No later rows could confirm those. A forecast is left out, since its luck follows its cutoffs.
    """
    timeline = rows.scored.dependence.timeline
    if timeline is None or timeline.steps is not None or not all(outside):
        return
    if len(timeline.times.values) * FEWEST_GROUP_ROWS > len(rows):
        return
    losses = loss_sums(rows, "time_values", rows.meeting_none(outside))
    if len(keys := _outlying(losses, rows.scored)):
        yield Doubt(
            "predictions",
            f"At {len(keys):,} of {len(losses.keys):,} times, the candidate stands out far "
            "beyond how the other times differ. See which with plot_time() or rows().",
            summary="some times stand out",
            subject="outlying times",
            size=len(keys) / len(losses.keys),
        )


def outlying_run_doubts(sample: Sample, outside: Sequence[Conditions]) -> Iterator[Doubt]:
    """Yield a doubt for runs of neighbouring rows that are far worse, as a broken batch is.

    No rule could name those. In a sorted table, runs differ for other reasons.
    """
    scored, rows = sample.scored, np.flatnonzero(sample.meeting_none(outside))
    count = min(_RUNS, len(rows) // FEWEST_GROUP_ROWS)
    if not count or _is_sorted_by_units(scored):
        return
    runs, metric = np.arange(len(rows)) * count // len(rows), stand_in(scored)
    if not len(keys := _outlying(sample.sums_of(runs, rows, metric), scored)):
        return
    worse, y = rows[np.isin(runs, keys)], scored.y
    if abs(y[worse].mean() - y.mean()) <= CLEAR_Z * y.std() / math.sqrt(len(worse)):
        yield Doubt(
            "predictions",
            f"In about {len(worse):,} rows that lie together, between positions {worse[0]:,} and "
            f"{worse[-1]:,}, the candidate stands out far beyond how other runs of rows differ. "
            "Check that batch of its predictions, or add the column that sets those rows apart.",
            summary="a run of rows stands out",
            subject="outlying runs of rows",
            size=len(worse) / len(sample),
        )


def _is_sorted_by_units(scored: Scored) -> bool:
    """Return whether most rows follow one of their own group, or of their own or the next time."""
    groups, timeline = scored.dependence.groups, scored.dependence.timeline
    if groups is not None and unit_column(scored, "groups") and np.mean(np.diff(groups) == 0) > 0.5:
        return True
    return timeline is not None and bool(np.mean(np.abs(np.diff(timeline.ranks)) <= 1) > 0.5)


def _outlying(losses: UnitSums, scored: Scored) -> Ints:
    changes = loss_changes(losses, scored)
    found = (outliers(losses, changes, FEWEST_GROUP_ROWS, n, _DOUBT_LEVEL)[0] for n in (many, few))
    return max(found, key=len)

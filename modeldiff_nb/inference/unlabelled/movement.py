"""Without outcomes: which rows' predictions moved much more than is usual, and which way."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...metrics.base import Metric
from ..describing import RegionDescriber
from ..measurable import Measurable, Members
from ..result import Flip, RegionResult

TWICE_AS_FAR = 0.1  # A finding with this share of the rows moves twice as far as the rest.
HIGH_RATE = 2.5  # Or, under a rate such as that of flips, has this many times the usual one.
_MOST_FLIPS = 6


def stands_out(judged: RegionResult, metric: Metric, clearly: bool = False) -> bool:
    """Return whether a region's excess, or with `clearly` its whole interval, is worth a finding.

    Any two fits differ most where they had few rows to learn from, as one over the root of their
    number. So a small region must move further than a broad one.
    """
    own = judged.outside or judged.validation
    # A broad bug raises what is usual, and another bug what the rest does. Either may hide this.
    excesses = [
        each.low if clearly else each.value for each in (own.delta, judged.contrast) if each
    ]
    if excesses[0] is None:
        return not clearly
    if metric.is_rate or judged._since:  # That they moved less before rules out a mere poor fit.
        return True
    log_ratio = max(excess for excess in excesses if excess is not None)
    return log_ratio > math.log1p(math.sqrt(TWICE_AS_FAR / (own.share or 1)))


def as_movement(judged: RegionResult, describer: RegionDescriber) -> RegionResult:
    """Return a region that was judged on its excess with its own movement as its figures."""
    (region,) = describer.in_full([judged.conditions], judged.origin)
    metric = describer.sample.scored.metric
    significant = judged._is_harm and stands_out(judged, metric, clearly=True)
    note = "it did not clearly move much more than the other rows"
    return replace(
        describer.with_metrics(region),
        direction="regression",
        name=judged.name,
        p_value=judged.p_value,
        q_value=judged.q_value,
        test_method=judged.test_method,
        _on_second_split=judged._on_second_split,
        significant=significant,
        note=None if significant else note,
        flips=flips(describer.sample, describer.sample.members(region.conditions)),
        hot_spots=describer.again(judged.hot_spots),
        alternatives=describer.again(judged.alternatives),
    )


def rank_by_move(region: RegionResult) -> tuple[bool, float]:
    """Findings come first, by how much further than the rest they moved, times `sqrt(share)`.

    That is the move which a reader sees. The excess is relative to the prediction's size, so it
    would put a small move of predictions near zero before a large one elsewhere.
    """
    beyond_rest = region.contrast and region.contrast.low
    return not region.significant, -(beyond_rest or 0) * math.sqrt(region.validation.share)


def flips(sample: Measurable, members: Members) -> tuple[Flip, ...]:
    """Return the most common changes of decision among some rows: for two classes, both."""
    if not (labels := sample.scored.spec.labels):
        return ()
    counts = sample.decisions(members)
    cells = [
        divmod(int(cell), len(labels))
        for cell in np.argsort(-counts, kind="stable")[: len(labels) + _MOST_FLIPS]
    ]
    changes = [
        Flip(labels[i], labels[j], int(counts[i * len(labels) + j])) for i, j in cells if i != j
    ]
    return tuple(flip for flip in changes[:_MOST_FLIPS] if flip.rows or len(labels) == 2)

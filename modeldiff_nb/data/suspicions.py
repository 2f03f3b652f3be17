"""Warnings about predictions that are valid, but probably not what was meant."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..stats.auc import placements
from .losses import BINARY
from .predictions import Scored

_FLIPPED_AUC = 0.35
_ROWS_FOR_AUC = 20_000
_CLIPPED_SHARE = 0.1  # Of the overall difference.
_MODELS = ("baseline", "candidate")


def suspicions(scored: Scored) -> Iterator[str]:
    if scored.spec.task == BINARY:
        yield from _flipped(scored)
    if scored.spec.metric == "log_loss":
        yield from _clipped(scored)


def _flipped(scored: Scored) -> Iterator[str]:
    # Some rows of each class show so gross a fault, and spare sorting them all.
    classes = np.flatnonzero(scored.y), np.flatnonzero(scored.y == 0)
    if not all(map(len, classes)):
        return
    rows = np.concatenate([rows[:: 1 + len(rows) // _ROWS_FOR_AUC] for rows in classes])
    positive = scored.y[rows] == 1
    aucs = (placements(positive, p[rows])[positive] for p in (scored.baseline, scored.candidate))
    if who := _named([auc.mean() < _FLIPPED_AUC for auc in aucs]):
        yield (
            f"ROC AUC is far below 0.5 for {who}: the labels may be flipped. The predictions must "
            f"be probabilities of the positive label, {(scored.spec.labels or (0, 1))[1]!r}."
        )


def _clipped(scored: Scored) -> Iterator[str]:
    most = -math.log(scored.spec.epsilon)
    certain = [loss > 0.99 * most for loss in (scored.baseline_loss, scored.candidate_loss)]
    rows = np.flatnonzero(certain[0] | certain[1])
    if not (who := _named([bool(each.any()) for each in certain])):
        return
    weights = np.ones(len(scored.y)) if scored.weights is None else scored.weights
    parts = scored.delta * weights / weights.sum()
    if abs(added := parts[rows].sum()) > _CLIPPED_SHARE * abs(parts.sum()):
        yield (
            f"In {len(rows):,} of the rows, the true class gets a probability of 0 from {who}. "
            f"Each costs {most:.3g}, a figure set by epsilon, and together they add {added:+.3g} "
            f"to a mean difference of {parts.sum():+.3g}. The metric 'brier' is less fragile."
        )


def _named(concerned: Sequence[bool]) -> str:
    return " and ".join(f"the {name}" for name, it in zip(_MODELS, concerned, strict=True) if it)

"""Each two-class model's threshold: its own, the user's, or one that matches the flag rates."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...metrics.rows import BINARY, weighted
from ...stats.arrays import Ints
from .loss_spec import LossSpec
from .outputs import Output
from .scored import Scored

SAME_RATE = "same_rate"


def is_same_rate(thresholds: object) -> bool:
    return isinstance(thresholds, str) and thresholds == SAME_RATE


def own_thresholds(spec: LossSpec, outputs: Sequence[Output]) -> tuple[float, float] | None:
    """Return each model's tuned cut-off or else the common threshold, if any is tuned."""

    def own(output: Output) -> float:
        if output.threshold is None:
            return spec.threshold
        if spec.labels and output.threshold_label == spec.labels[0]:
            return float(np.nextafter(1 - output.threshold, 1))  # Ties go to the other class.
        return output.threshold

    baseline, candidate = map(own, outputs)
    return None if baseline == candidate == spec.threshold else (baseline, candidate)


def at_same_rate(scored: Scored, rows: Ints) -> Scored:
    """Set the candidate's threshold so that it flags as many of these rows as the baseline."""
    if scored.spec.task != BINARY:
        raise InputError(
            f"thresholds are for two classes, but task is {scored.spec.task!r}.", "thresholds"
        )
    pair = scored.pair.take(rows)
    if pair.candidate.only_labels:
        raise InputError(
            f"thresholds='same_rate' needs probabilities, and {pair.candidate.name} holds labels.",
            "thresholds",
        )
    wanted = weighted(pair.baseline.predicted_labels, pair.weights).sum()
    scores, ranks = np.unique(pair.candidate.predictions, return_inverse=True)
    flagged = np.append(np.cumsum(np.bincount(ranks, pair.weights)[::-1])[::-1], 0)
    # With tied scores no threshold may flag exactly as many, so take the nearest.
    cuts = np.append(scores, min(np.nextafter(scores[-1], 2), 1))
    threshold = float(cuts[np.abs(flagged - wanted).argmin()])
    return scored.with_thresholds(pair.baseline.threshold, threshold)

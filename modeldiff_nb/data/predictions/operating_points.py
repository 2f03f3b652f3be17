"""Each two-class model's threshold: its own, the user's, or one that matches the flag rates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...metrics.rows import BINARY, weighted
from ...stats.arrays import Floats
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


def at_same_rate(scored: Scored) -> Scored:
    """Set the candidate's threshold so that it flags as many rows as the baseline.

    That takes no outcomes, so it can use all rows. On the very rows that are measured, the counts
    then agree, and the threshold adds no noise of its own.
    """
    if scored.spec.task != BINARY:
        raise InputError(
            f"thresholds are for two classes, but task is {scored.spec.task!r}.", "thresholds"
        )
    pair = scored.pair
    if pair.has_raw_scores:
        message = "thresholds='same_rate' needs probabilities. Give raw scores a budget: 'top:2%'."
        raise InputError(message, "thresholds")
    if pair.candidate.only_labels:
        raise InputError(
            f"thresholds='same_rate' needs probabilities, and {pair.candidate.name} holds labels.",
            "thresholds",
        )
    wanted = weighted(pair.baseline.predicted_labels, pair.weights).sum()
    threshold = matching_threshold(pair.candidate.predictions, pair.weights, wanted)
    matched = scored.with_thresholds(pair.baseline.threshold, threshold)
    # The rows hold the baseline's threshold in its scores' precision, and the spec as it was given.
    given = (scored.spec.thresholds or (scored.spec.threshold,))[0]
    return replace(matched, spec=replace(matched.spec, thresholds=(given, threshold)))


def matching_threshold(scores: Floats, weights: Floats | None, wanted: float) -> float:
    """Return the threshold that flags the weight nearest to the one that is wanted."""
    distinct, ranks = np.unique(scores, return_inverse=True)
    flagged = np.append(np.cumsum(np.bincount(ranks, weights)[::-1])[::-1], 0)
    cuts = np.append(distinct, min(np.nextafter(distinct[-1], 2), 1))
    return float(cuts[np.abs(flagged - wanted).argmin()])

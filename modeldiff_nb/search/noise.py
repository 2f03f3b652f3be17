"""How much noisier than the whole table some of its rows are, which is where harm hides."""

from __future__ import annotations

import math

import numpy as np

from ..stats.arrays import Floats, Ints, stream
from .subgroups import SearchTask

_NOISY_SHARE = 0.1  # An all-clear speaks of a tenth of the rows, so it assumes the noisiest tenth.


def noise_ratio(task: SearchTask, sample: Ints) -> float:
    """Return the deltas' spread in the noisiest bins of any one feature, over that in all rows.

    Half of the `sample` chooses the bins and the other half measures them, so that the noisiest
    by chance do not count.
    """
    _, residuals = task.evidence.residuals(task.evidence.delta, sample)
    chooses = stream(0, "noise").random(len(sample)) < 0.5
    choosing, measuring = np.square(residuals[chooses]), np.square(residuals[~chooses])
    if not (choosing.any() and measuring.any()):
        return 1.0
    variances = [measuring.mean()]
    for feature in task.space.features:
        codes = feature.codes.take(sample)
        inside = np.isin(codes[~chooses], _noisiest_bins(codes[chooses], choosing))
        if inside.any():
            variances.append(measuring[inside].mean())
    return math.sqrt(max(variances) / variances[0])


def _noisiest_bins(codes: Ints, squares: Floats) -> Ints:
    """Return the bins with the highest mean square, until they hold `_NOISY_SHARE` of the rows."""
    sizes = np.bincount(codes)
    order = np.argsort(-np.bincount(codes, squares) / np.maximum(sizes, 1), kind="stable")
    return order[: 1 + np.searchsorted(np.cumsum(sizes[order]), _NOISY_SHARE * len(codes))]

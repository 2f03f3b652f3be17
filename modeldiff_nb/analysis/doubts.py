"""Why a comparison's verdict or findings may not mean what they say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..data.doubts import Doubt
from ..data.scored import Scored
from ..data.suspect_predictions import prediction_doubts
from ..inference.result import RegionResult
from ..inference.sample import Sample
from ..inference.tails import overall_tail_doubts, tail_doubts
from ..metrics.estimation import MetricComparison


def row_doubts(scored: Scored) -> list[Doubt]:
    """Return the doubts that the rows raise, whatever is then asked of them."""
    return [*prediction_doubts(scored), *overall_tail_doubts(scored)]


def claim_doubts(
    loss: MetricComparison, findings: Sequence[RegionResult], sample: Sample
) -> Iterator[Doubt]:
    """Yield what may undo the verdict or a finding. `sample` holds the validation rows."""
    scored = sample.scored
    if sign := {"worse": 1, "better": -1}.get(loss.verdict):
        yield from tail_doubts(scored, np.arange(len(scored.y)), sign, "The overall verdict")
    fragile: list[Doubt] = []
    for region in findings:
        judged_on = sample.whole() if region.origin == "segment" else sample
        rows = judged_on.positions(np.flatnonzero(judged_on.members(region.conditions)))
        doubts = list(
            tail_doubts(scored, rows, region.sign, f"The finding in {region.description}")
        )
        if not doubts:
            return  # The models surely differ, and a lesser finding then decides nothing.
        fragile += doubts
    yield from fragile

"""What a search covered, so that no finding is not read as no harm."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from ..doubts import Doubt
from ..metrics.base import Metric, Score
from ..metrics.estimation import MetricComparison
from ..metrics.rows import BINARY
from ..search.discovery import Extent
from ..stats.arrays import effective_units
from .sample import Sample

TYPICAL_SHARE, RARE_SHARE = 0.1, 0.01
# To find a region 85 times in a hundred, and then to confirm it 95 times, is four times in five.
_TO_FIND, _TO_CONFIRM = float(ndtri(0.85)), float(ndtri(0.95))
_IN_THE_OUTCOMES_UNIT = ("mae", "wape", "mape", "mase")  # As every root is.
_ITERATIONS = 4  # The flips follow from the delta, and it from them. This settles both.
_MOST_RISE = 4.0  # Nobody is reassured that a loss has not risen by more than so many times itself.
_GRAVE_FALL = 1 / 3


@dataclass(frozen=True)
class SearchSummary:
    """What was searched, and the family of p-values behind the q-values.

    `detectable` is about the least delta that a region with a tenth of the rows would have needed
    to be found and confirmed four times in five, and `detectable_if_rare` is that for a
    hundredth. Each is None where no such harm is possible. `shortage` is set in their place
    where the validation rows hold too few groups, time blocks or rows to confirm a lone region.
    """

    features: tuple[str, ...]
    skipped: dict[str, str]
    fewest_rows: int
    p_values: tuple[float, ...]
    detectable: float | None
    shortage: str | None
    detectable_if_rare: float | None = None


@dataclass(frozen=True)
class Reach:
    """How small a harm a search of this `extent` finds, and the `validation` rows confirm."""

    extent: Extent
    validation: Sample
    level: float

    def detectable(self, share: float) -> float | None:
        """Return the least mean delta in one of the noisiest regions with this share of the rows.

        That is None if such regions are not searched, or the metric cannot get so much worse.
        """
        extent = self.extent
        if share * extent.rows < 2 * extent.smallest_region:  # Too often, fewer fall on its side.
            return None
        finding = math.sqrt(extent.penalty) + _TO_FIND, share * extent.rows / len(self.validation)
        confirming = float(ndtri(1 - self.level / 4)) + _TO_CONFIRM, share
        needed = max(z**2 / rows for z, rows in (finding, confirming))
        delta = 0.0
        for _ in range(_ITERATIONS):
            delta = self._least(needed, delta)
        return delta if 0 < delta < self._room else None

    def _least(self, needed: float, about: float) -> float:
        """Return the delta whose squared z-score on all validation rows would be as `needed`.

        A harm adds noise of its own, so this solves a quadratic. The answer is near `about`.
        """
        sample, each = self.validation, needed / self._counted
        if (noise := sample.resampler.noise(sample.total)) is None:
            return 0.0
        step, growth = self._own_variance(noise)
        if (free := 1 - each * growth) <= 0:
            return math.inf
        usual = needed * (noise * self.extent.noise_ratio) ** 2
        if sample.scored.metric.uses_threshold:
            # Noise flips decisions both ways, though it mends at most half of the mistakes.
            usual += each * step * min(2 * math.sqrt(self._loss * about), self._loss)
        own = each * step / 2
        return (own + math.sqrt(own**2 + free * usual)) / free

    def _own_variance(self, noise: float) -> tuple[float, float]:
        """Return a and b: noise that raises the loss by d adds a d + b d² to a row's variance."""
        sample, metric = self.validation, self.validation.scored.metric
        if metric.uses_threshold:
            return metric.largest_mistake(sample.columns), 0
        if isinstance(metric, Score):
            return 1, 0
        if metric.clips_probabilities:  # The log loss's slope varies as much as it curves.
            return 2, 2
        # A loss without a natural zero has only its spread for a size.
        size = noise * math.sqrt(self._counted) if metric.limits[0] < 0 else self._loss
        size *= self.extent.noise_ratio
        is_linear = metric.is_root or metric.name in _IN_THE_OUTCOMES_UNIT
        return (2 * size, 0.5) if is_linear else (4 * size, 2)

    @cached_property
    def _counted(self) -> float:
        """How many equal validation rows the metric rests on: for recall, the positives."""
        sample = self.validation
        weights = sample.columns.row_weights(sample.weights)
        counted = len(sample) if weights is None else effective_units(weights)
        if sample.scored.spec.task == BINARY and sample.scored.metric.rests_on == "scores":
            counted = min(counted, np.bincount(sample.own(sample.scored.y), minlength=2).min())
        return max(float(counted), 1.0)

    @cached_property
    def _loss(self) -> float:
        return abs(self.validation.part_at(np.arange(len(self.validation))).baseline_loss or 0)

    @property
    def _room(self) -> float:
        """By how much the baseline's loss can rise, or at most by what is useful to know."""
        least, most = self.validation.scored.metric.limits
        if least < 0:  # A loss of the user's own has no natural zero.
            return math.inf
        return most - self._loss if most == 1 else _MOST_RISE * self._loss


def reach_doubts(overall: MetricComparison, metric: Metric) -> Iterator[Doubt]:
    """Yield a doubt if the interval of the delta on all rows leaves room for a grave harm.

    That is a doubled loss, or a score that loses a third of its scale. A score that is lower than
    that can only lose all it has, which is in question once half of it looks lost.
    """
    loss, high = overall.baseline.value or 0, overall.difference.high or 0
    least, most = metric.limits
    if most == 1:
        looks_lost = 0 < 1 - loss <= min(high, 2 * (overall.difference.value or 0))
        is_grave = looks_lost or min(high, 1 - loss) >= _GRAVE_FALL
    else:  # A loss of the user's own has no natural zero, and so cannot double.
        is_grave = least == 0 and 0 < loss <= high
    if is_grave and not metric.is_movement:
        yield Doubt(
            "too_few_units",
            f"So few rows count towards the {metric.label} that a grave harm on all rows cannot be "
            "ruled out. Compare on more rows, or on a metric that uses them all.",
            subject=f"reach in {metric.label}",
        )

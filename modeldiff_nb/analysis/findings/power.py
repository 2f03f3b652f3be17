"""What the validation rows could have confirmed, so that no finding is not read as no harm."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...doubts import Doubt
from ...inference.measurable import Measurable
from ...inference.result import RegionResult
from ...messages import option, short
from ...rules.conditions import Conditions
from ...stats.arrays import count
from ...stats.dependence.clusters import is_positive_in_each
from ...stats.means import FEWEST_UNITS
from ...stats.replicates import FEWEST_FOR_TAIL

_REMEDIES = {"time blocks": "distinct times"}


@dataclass(frozen=True)
class Power:
    """Sign flips over k units give no p-value below 2 / 2**k, however large the harm."""

    sample: Measurable
    tests: int
    level: float

    @property
    def needed(self) -> int:
        """The units with which one region alone can be significant among these tests."""
        return max(FEWEST_UNITS, math.ceil(math.log2(2 * max(self.tests, 1) / self.level)))

    def shortage(self, conditions: Conditions = ()) -> str | None:
        """Return such as `only 5 groups`, if a region has too few."""
        units, tally = (
            self.sample.resampler.units,
            self.sample.part(self.sample.members(conditions)).tally,
        )
        spanned, noun = count(held := tally.weights > 0), units.noun
        if spanned < self.needed:
            return f"only {spanned} {noun[:-1] if spanned == 1 else noun}"
        # A few times are too few only for some of the groups: in all, they could be a mere shock.
        spans = [(len(np.unique(w.clusters[held])), len(np.unique(w.clusters))) for w in units.ways]
        if len(spans) > 1 and all(2 * own < every for own, every in spans):
            fewest = min(own for own, _ in spans)
            return f"only {fewest} of the groups or time blocks" if fewest < self.needed else None
        return None

    def _is_worse_throughout(self, conditions: Conditions) -> bool:
        """Return whether a slice of a panel is worse in each of its few groups or times."""
        ways = self.sample.resampler.units.ways
        short_ways = [way for way in ways if way.may_last or way.clusters.max() + 1 < self.needed]
        if len(ways) < 2 or not short_ways:
            return False
        columns = self.sample.part(self.sample.members(conditions)).tally.columns
        return any(is_positive_in_each(columns, way.clusters) for way in short_ways)

    def _panel_doubts(self, regions: Sequence[RegionResult]) -> Iterator[Doubt]:
        if any(region._is_harm for region in regions):
            return
        unconfirmed = {
            f"where {region.description}": (region.conditions, region.effect)
            for region in regions
            if region.conditions and region.sign > 0 and (region.q_value or 0) > self.level
        }
        if not (overall := self.sample.resampler.t_interval(self.sample.total)).sign:
            unconfirmed = {"on all rows": ((), overall), **unconfirmed}
        for place, (conditions, effect) in unconfirmed.items():
            if self._is_worse_throughout(conditions):
                yield Doubt(
                    "too_few_units",
                    f"The candidate is worse {place} in each of the panel's few groups or times, "
                    "but by amounts too unequal to confirm it for others. Compare on more, or "
                    f"pass only one of {option('groups')} and {option('time_values')} to judge "
                    "just these.",
                    subject=f"harm {place}",
                    size=effect.value,
                )
                return

    def doubts(self, regions: Sequence[RegionResult]) -> Iterator[Doubt]:
        noun = self.sample.resampler.units.noun
        if shortage := self.shortage():
            yield Doubt(
                "too_few_units",
                f"The validation rows hold {shortage}, and confirming a lone region takes "
                f"{self.needed}, however large its harm. Compare on more "
                f"{_REMEDIES.get(noun, noun)}, or lower {option('discovery_fraction')}.",
                subject=f"validation {noun}",
            )
        resampler = self.sample.resampler
        fewest = min(resampler.n_resamples, resampler.n_flips)
        is_coarse = resampler.too_few_resamples or 2 * self.tests / (fewest + 1) > self.level
        if is_coarse and fewest < FEWEST_FOR_TAIL:
            yield Doubt(
                "too_few_units",
                f"{fewest} resamples are too few to confirm a lone region, however large its "
                f"harm. Raise {option('n_bootstrap')} and {option('n_permutations')}.",
                subject="resamples",
            )
        yield from self._panel_doubts(regions)
        for region in regions:
            effect = region.effect
            looks_worse = effect.sign > 0 or (effect.low is None and (effect.value or 0) > 0)
            undecided = region.sign > 0 and not region.significant and looks_worse
            if undecided and (shortage := self.shortage(region.conditions)):
                yield Doubt(
                    "too_few_units",
                    f"The candidate looks worse where {region.description} "
                    f"({short(effect.value, True)}), but that spans {shortage} of the validation "
                    "rows: too few to confirm it. Compare on more rows there.",
                    subject=f"harm where {region.description}",
                    size=effect.value,
                )

"""What the validation rows could have confirmed, so that no finding is not read as no harm."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..doubts import Doubt
from ..inference.measurable import Measurable
from ..inference.result import RegionResult
from ..messages import option, short
from ..rules.conditions import Conditions
from ..stats.resampling import FEWEST_UNITS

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
        sample = self.sample
        count = int(np.count_nonzero(sample.part(sample.members(conditions)).tally.weights))
        noun = sample.resampler.units.noun
        return f"only {count} {noun[:-1] if count == 1 else noun}" if count < self.needed else None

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

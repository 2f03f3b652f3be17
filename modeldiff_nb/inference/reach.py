"""What a search covered, so that no finding is not read as no harm."""

from __future__ import annotations

from dataclasses import dataclass

TYPICAL_SHARE, RARE_SHARE = 0.1, 0.01


@dataclass(frozen=True)
class SearchSummary:
    """What was searched, and the family of p-values behind the q-values.

    `detectable` is about the least delta that a region with a tenth of the rows would have needed
    to be found and confirmed four times in five, and `detectable_if_rare` is that for a
    hundredth. `shortage` is set in their place where the validation
    rows hold too few groups, time blocks or rows to confirm a lone region.
    """

    features: tuple[str, ...]
    skipped: dict[str, str]
    fewest_rows: int
    p_values: tuple[float, ...]
    detectable: float | None
    shortage: str | None
    detectable_if_rare: float | None = None

"""A region that repeated discovery found, and how far known checks already guard it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from ..checks.check import SavedCheck
from ..inference.result import RegionResult
from ..inference.sample import Sample
from ..rules.conditions import Condition
from ..stats.arrays import count
from .recurrence import Stability

TriageStatus = Literal["new", "known", "partially_covered", "unclassified"]

_PASSING_OVERLAP = 0.1  # Any two slices share a few rows.


@dataclass(frozen=True)
class Coverage:
    """How much of a regression's rows the known checks hold, and which checks those are."""

    status: TriageStatus = "unclassified"
    known_coverage: float = 0.0
    matched_check_ids: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class StableRegionResult(RegionResult):
    """A region, with how it fared over repeated searches.

    It has every attribute and method of `RegionResult`.

    Attributes
    ----------
    stability
        The record behind `selection_frequency`, `sign_consistency` and the ranges.
    coverage
        The record behind `triage`, `known_coverage` and `matched_check_ids`.

    Examples
    --------
    >>> X, y = pd.DataFrame({"size": np.arange(2000) % 100}), np.zeros(2000)
    >>> baseline, candidate = np.random.default_rng(0).normal(size=(2, 2000))
    >>> candidate[X["size"] >= 80] += 5
    >>> repeats = md.StabilityConfig(n_resamples=3)
    >>> report = md.compare_stable_predictions(
    ...     baseline, candidate, X, y, "regression", stability_config=repeats
    ... )
    >>> region = report.regressions()[0]
    >>> region.selected_resamples, region.total_resamples, region.triage
    (3, 3, 'unclassified')
    """

    stability: Stability
    coverage: Coverage

    @property
    def triage(self) -> str:
        """Against `known_checks`, "known", "partially_covered" or "new"; else "unclassified"."""
        return self.coverage.status

    @property
    def known_coverage(self) -> float:
        """The share of its rows that the known checks hold."""
        return self.coverage.known_coverage

    @property
    def matched_check_ids(self) -> tuple[str, ...]:
        """The known checks that overlap it."""
        return self.coverage.matched_check_ids

    @property
    def selection_frequency(self) -> float:
        """The share of repeats that found it."""
        return self.stability.selection_frequency

    @property
    def selected_resamples(self) -> int:
        """How many repeats found it."""
        return self.stability.selected_resamples

    @property
    def total_resamples(self) -> int:
        """How many repeats there were."""
        return self.stability.total_resamples

    @property
    def sign_consistency(self) -> float:
        """The share of repeats whose left-out rows give its delta the same sign."""
        return self.stability.sign_consistency

    @property
    def mean_cluster_similarity(self) -> float | None:
        """Its mean Jaccard overlap with the regions that count as it."""
        return self.stability.mean_cluster_similarity

    @property
    def discovery_delta_range(self) -> tuple[float, float] | None:
        """The least and greatest delta with which a repeat found it."""
        return self.stability.discovery_delta_range

    @property
    def discovery_support_range(self) -> tuple[int, int] | None:
        """The least and greatest count of discovery rows that a repeat's form of it holds."""
        return self.stability.discovery_support_range

    @property
    def threshold_ranges(self) -> tuple[tuple[Condition, Condition], ...]:
        """The lowest and highest form of each of its thresholds."""
        return self.stability.threshold_ranges

    def to_dict(self) -> dict[str, Any]:
        """Return the region as JSON types.

        Returns
        -------
        dict
        """
        data = super().to_dict()
        return data | {"triage": data["coverage"]}


def stable_region(
    region: RegionResult, stability: Stability, coverage: Coverage
) -> StableRegionResult:
    """Return a validated region with how it fared over the repeats."""
    validated = {field.name: getattr(region, field.name) for field in fields(RegionResult)}
    return StableRegionResult(**validated, stability=stability, coverage=coverage)


def coverage(
    region: RegionResult, known: Sequence[SavedCheck] | None, sample: Sample, enough: float
) -> Coverage:
    """Return how far the known checks cover a regression's rows.

    A check on all rows covers only the "all rows" finding: it would not notice a local one.
    """
    if known is None or region.sign < 0:
        return Coverage()
    inside = sample.members(region.conditions)
    size, covered, matched = max(count(inside), 1), np.zeros_like(inside), []
    for check in known:
        if check.conditions or not region.conditions:
            mask = sample.members(check.conditions)
            covered |= (shared := mask & inside)
            if count(shared) >= _PASSING_OVERLAP * min(size, count(mask) or 1):
                matched.append(check.id)
    share = float(count(covered) / size)
    if share >= enough:
        return Coverage("known", share, tuple(matched))
    return Coverage("partially_covered" if share > 0 else "new", share, tuple(matched))

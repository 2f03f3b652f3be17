"""How regions are proposed: by one search, or by those that recur in subsamples or in folds."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np

from ..checks.check import SavedCheck
from ..data.units.splits import SplitResult
from ..errors import InputError
from ..inference.result import RegionResult
from ..inference.sample import Sample
from ..progress import Tick
from ..reports.report import ModelDiffReport, StabilityReport
from ..search.config import ModelDiffConfig, StabilityConfig
from ..search.discovery import Discovery, Extent, Proposal, prepare
from ..stability.recurrence import Stability
from ..stability.regions import coverage, stable_region
from ..stability.repeats import on_folds, on_subsamples
from ..stats.resampling import Resampler
from .settings import Settings

Found = dict[Proposal, Stability | None]


@dataclass
class SharedWork:
    """What comparisons of several candidates on the same rows need to do only once.

    Unless it `is_reused`, the binned rows are freed as soon as they have been searched.
    """

    resampler: Resampler | None = None
    discovery: Discovery | None = None
    is_reused: bool = True


@dataclass(frozen=True)
class OneSearch:
    """Searches the discovery rows of a `split` once."""

    split: SplitResult
    config: ModelDiffConfig
    tests_a_region: ClassVar[int] = 1  # They share the significance level.

    @property
    def sides(self) -> SplitResult:
        """The rows on which regions count as found, and those on which they are judged."""
        return self.split

    @property
    def searches(self) -> int | None:
        """How often discovery is repeated, if it is."""
        return None

    def propose(
        self, whole: Sample, shared: SharedWork, pool: Executor, tick: Tick
    ) -> tuple[Found, Extent]:
        if shared.discovery is None:
            discovery = prepare(whole.scored, self.split.discovery_indices, self.config, pool)
            shared.discovery = discovery if shared.is_reused else None
        else:
            discovery = shared.discovery.of_other_models(whole.scored)
        tick()
        return self._search(discovery, tick), discovery.extent

    def _search(self, discovery: Discovery, tick: Tick) -> Found:
        return dict.fromkeys(discovery.search(tick))

    def annotated(
        self, region: RegionResult, stability: Stability | None, whole: Sample
    ) -> RegionResult:
        """Return a validated region with what its search knows of it."""
        return region

    def report(self, **fields: Any) -> ModelDiffReport:
        return ModelDiffReport(**fields)


@dataclass(frozen=True)
class Subsamples(OneSearch):
    """Keeps the regions that recur in subsamples, and triages them against `known` checks."""

    stability: StabilityConfig
    known: Sequence[SavedCheck] | None

    @property
    def searches(self) -> int:
        return self.stability.n_folds or self.stability.n_resamples

    def _search(self, discovery: Discovery, tick: Tick) -> Found:
        return dict(on_subsamples(discovery, self.stability, tick))

    def annotated(
        self, region: RegionResult, stability: Stability | None, whole: Sample
    ) -> RegionResult:
        covered = coverage(region, self.known, whole, self.stability.known_coverage_threshold)
        return stable_region(region, cast(Stability, stability), covered)

    def report(self, **fields: Any) -> ModelDiffReport:
        return StabilityReport(**fields, stability_configuration=self.stability.to_dict())


@dataclass(frozen=True)
class CrossValidation(Subsamples):
    """Cross-validates, so that every row serves both to find regions and to judge them."""

    tests_a_region: ClassVar[int] = 2

    @property
    def sides(self) -> SplitResult:
        rows = np.arange(len(self.split.discovery_indices) + len(self.split.validation_indices))
        record = {
            "actual_discovery_fraction": 1 - 1 / self.searches,
            "n_folds": self.searches,
            "random_state": self.stability.random_state,
        }
        return SplitResult(rows, rows, self.split.strategy, None, metadata=record)

    def propose(
        self, whole: Sample, shared: SharedWork, pool: Executor, tick: Tick
    ) -> tuple[Found, Extent]:
        found, discovery = on_folds(whole, self.split, self.config, self.stability, pool, tick)
        return dict(found), discovery.extent

    def annotated(
        self, region: RegionResult, stability: Stability | None, whole: Sample
    ) -> RegionResult:
        if region.conditions:
            caution = "an out-of-fold interval ignores that the region was chosen"
            effect = replace(region.effect, caution=f"{caution}, and may run narrow")
            region = replace(region, validation=replace(region.validation, delta=effect))
        return super().annotated(region, stability, whole)


def choose_proposer(split: SplitResult, config: ModelDiffConfig, settings: Settings) -> OneSearch:
    stability, known = settings.stability, settings.known_checks
    if stability is None:
        return OneSearch(split, config)
    if stability.n_folds and split.strategy == "explicit":
        message = "n_folds makes its own folds. Drop it, or the explicit split."
        raise InputError(message, "stability_config")
    kind = CrossValidation if stability.n_folds else Subsamples
    return kind(split, config, stability, None if known is None else known.checks)
